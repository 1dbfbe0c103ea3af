"""Checks for the exercises of "The loss"."""

import math
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from torch.overrides import TorchFunctionMode

from allyouneed._book.exercises import close, exercise, expect, expect_shape
from allyouneed._book.exercises._answers import near, number
from allyouneed.tokenizer import PAD

_TARGET = [5, 2, 7, PAD, 5, 8, 3, PAD, PAD, 4, 6]
_REAL, _VOCABULARY = 8, 40


def _inputs() -> tuple[Tensor, Tensor, Tensor]:
    hidden = torch.randn(len(_TARGET), 3, dtype=torch.double)
    weight = torch.randn(_VOCABULARY, 3, dtype=torch.double)
    return hidden, weight, torch.tensor(_TARGET)


def _loss(
    logits: Tensor, target: Tensor, smoothing: float, ignore: int = PAD
) -> Tensor:
    return functional.cross_entropy(
        logits,
        target,
        ignore_index=ignore,
        reduction="sum",
        label_smoothing=smoothing,
    )


@exercise
def check_floor(floor: Any, perplexity: Any) -> None:
    """The least smoothed loss, and the perplexity of a model that has it."""
    share = 0.1 / 37_000
    right = 0.9 + share
    least = -right * math.log(right) - 36_999 * share * math.log(share)
    floor = number(floor, "floor")
    expect(
        floor != 0,
        "A loss of 0 needs log p = 0 wherever q is not 0, and q is nowhere "
        "0. At which p had the smoothed curve its lowest point?",
    )
    expect(
        not near(floor, -math.log(right), 0.15),
        "That floor counts the right token alone. Each of the 36,999 others "
        "adds a term too.",
    )
    expect(
        not near(floor, least / math.log(2)),
        "That floor is in bits. Our logarithms are natural.",
    )
    expect(
        near(floor, least),
        "That is not the floor. Find the best p, and put it into -Σ q log p.",
    )
    perplexity = number(perplexity, "perplexity")
    expect(
        not near(perplexity, math.exp(least), 0.02),
        "The floor is right. But perplexity is e to the plain loss, not the "
        "smoothed one: it asks about the right token alone.",
    )
    expect(
        near(perplexity, 1 / right, 0.002),
        "The floor is right, and the perplexity is not, to two decimals. "
        "What probability does this model give to the right token?",
    )


@exercise
def check_bias_gradient(bias_gradient: Callable[..., Any]) -> None:
    """The summed loss's gradient for a bias on the logits."""
    hidden, weight, target = _inputs()
    logits = hidden @ weight.T

    def by_autograd(smoothing: float, ignore: int = PAD) -> Tensor:
        bias = torch.zeros(_VOCABULARY, dtype=torch.double, requires_grad=True)
        loss = _loss(logits + bias, target, smoothing, ignore)
        return torch.autograd.grad(loss, bias)[0]

    found, wanted = (
        bias_gradient(logits.clone(), target, 0.2),
        by_autograd(0.2),
    )
    expect(
        not isinstance(found, Tensor) or found.shape != logits.shape,
        "That has a row for each position, as the logits' gradient does. "
        "One bias serves all the positions: what does it receive from them?",
    )
    expect_shape(found, (_VOCABULARY,))
    for mistaken, complaint in [
        (-wanted, "The sign is reversed. A gradient points uphill."),
        (by_autograd(0.0), "That is the gradient with no smoothing."),
        (by_autograd(0.2, -1), "The positions of padding have been counted."),
        (wanted / _REAL, "That belongs to the mean loss, and ours is a sum."),
    ]:
        expect(not close(found, mistaken), complaint)
    total = found.sum().item()
    expect(
        abs(total) < 1e-4,
        f"The entries add up to {total:.2f}. What does each p add up to, and "
        "each q?",
    )
    expect(
        close(found, wanted),
        "That is not what autograd finds. Start from the gradient for the "
        "logits of one position.",
    )


class _Widest(TorchFunctionMode):
    """Notes the most rows of any tensor that is as wide as the vocabulary."""

    rows = 0

    def __torch_function__(
        self, func: Any, types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        result = func(*args, **kwargs or {})
        if isinstance(result, Tensor) and _VOCABULARY in result.shape:
            self.rows = max(self.rows, result.numel() // _VOCABULARY)
        return result


@exercise
def check_validation_loss(validation_loss: Callable[..., Any]) -> None:
    """The summed loss, in chunks, with nothing kept for a backward pass."""
    hidden, weight, target = _inputs()
    logits = hidden @ weight.T
    wanted = _loss(logits, target, 0.2)
    with _Widest() as widest:
        answer = validation_loss(
            hidden, weight.requires_grad_(), target, 0.2, 4
        )
    found = number(answer, "The loss")
    parts = zip(torch.split(logits, 4), torch.split(target, 4), strict=True)
    means = sum(_loss(z, y, 0.2) / (y != PAD).sum() for z, y in parts)
    for mistaken, complaint in [
        (wanted / _REAL, "That is the mean over the tokens, not the sum."),
        (means, "That adds up each chunk's mean, not its sum."),
        (_loss(logits, target, 0.0), "That is the loss with no smoothing."),
        (_loss(logits, target, 0.2, -1), "Padding has been counted."),
        (
            _loss(logits[:8], target[:8], 0.2),
            "The last chunk is missing: 4 rows at a time don't divide 11.",
        ),
    ]:
        expect(not near(found, float(mistaken), 1e-5), complaint)
    expect(
        near(found, wanted.item(), 1e-5),
        f"That gives {found:.3f} where `plain_loss` gives {wanted:.3f}.",
    )
    expect(
        widest.rows <= 4,
        f"The value is right, but with a chunk of 4 it made {widest.rows} "
        "rows as wide as the vocabulary at once. Split before multiplying.",
    )
    expect(
        not getattr(answer, "requires_grad", False),
        "The value is right, but autograd was recording, so it has kept "
        "every chunk's log-probabilities for a backward pass.",
    )
