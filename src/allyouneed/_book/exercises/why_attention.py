"""Checks for the exercises of "Why attention?"."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from . import close, exercise, expect, expect_shape
from ._answers import number


@exercise
def check_mean_context(context: Callable[..., Any]) -> None:
    """A context that is the plain mean of the memory, at every step."""
    # With equal lengths a wrong axis runs, and so can be recognised.
    for m, n in (3, 3), (3, 5):
        states, memory = torch.randn(2, m, 4), torch.randn(2, n, 4)
        found = context(states, memory)
        expect(
            getattr(found, "shape", None) not in [(2, 4), (2, 1, 4)],
            "That is one vector for each source. `forward` needs a context "
            "at each of the m target positions.",
        )
        expect_shape(found, (2, m, 4))
        for mistake, complaint in [
            (
                memory.sum(1, keepdim=True),
                "That is the sum, which grows with the source.",
            ),
            (
                states.mean(1, keepdim=True),
                "That averages the decoder's states, and not the memory.",
            ),
            (
                memory[:, :m].mean(0, keepdim=True),
                "That averages over the batch, and mixes the sentences.",
            ),
            (
                memory[:, :m].mean(2, keepdim=True),
                "That averages the d numbers of a row. Which axis runs over "
                "the source's tokens?",
            ),
        ]:
            expect(not close(found, mistake.expand_as(states)), complaint)
        expect(
            close(found, memory.mean(1, keepdim=True).expand_as(states)),
            "Every row of the memory should count equally, whatever the "
            "decoder's state.",
        )


@exercise
def check_additive_weights(additive_weights: Callable[..., Any]) -> None:
    """The weights of additive attention, for one sentence."""
    w, u, v = torch.randn(6, 6) / 2, torch.randn(6, 6) / 2, torch.randn(6)

    def sums(asking: Tensor, offered: Tensor) -> Tensor:
        return asking[:, None] + offered[None]

    for m, n in (3, 5), (4, 4):
        states, memory = torch.randn(m, 6), torch.randn(n, 6)
        found = additive_weights(states, memory, w, u, v)
        expect_shape(found, (m, n))
        inside = sums(states @ w, memory @ u)
        scores = inside.tanh() @ v
        swapped = sums(states @ u, memory @ w).tanh() @ v
        for mistake, complaint in [
            (scores, "Those are the scores. What turns them into weights?"),
            (
                scores.softmax(0),
                "The columns sum to 1, not the rows. Among what does one "
                "state choose?",
            ),
            (
                (inside @ v).softmax(1),
                "Every state gets the same weights. Is the tanh around the "
                "whole sum?",
            ),
            (
                ((memory @ u).tanh() @ v).softmax(0).expand(m, n),
                "Every state gets the same weights. Is the tanh around the "
                "whole sum?",
            ),
            (swapped.softmax(1), "W and U have changed places."),
        ]:
            expect(not close(found, mistake), complaint)
        expect(
            close(found, scores.softmax(1)),
            "Those are not the equation's weights. Each pair of a state and "
            "a row needs its own sum, then the tanh, then the product with v.",
        )


@exercise
def check_layers_needed(fixed: Any, widening: Any) -> None:
    """How many convolutions carry token 0 to place 26."""
    fixed, widening = number(fixed), number(widening)
    expect(
        fixed != 9,
        "With fixed gaps: a state reads three places, but one is its own. "
        "How far does the news move in a layer?",
    )
    expect(
        fixed == 13,
        f"With fixed gaps, {fixed:g} layers carry the news to place "
        f"{2 * fixed:g}.",
    )
    expect(
        widening <= 3,
        "With widening gaps, fewer layers will do. The furthest place that "
        "a state reads is two gaps back.",
    )
    expect(
        widening == 3,
        "With widening gaps, that is too few. Add up how far each layer can "
        "move the news.",
    )
