"""Checks for the exercises of "BART"."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from allyouneed._book.exercises import close, exercise, expect, expect_shape
from allyouneed._book.exercises._answers import items


@exercise
def check_shuffle(shuffle: Callable[..., Any]) -> None:
    """Sentences in a given order."""
    text = "a b . c . d e f ."
    for order, wanted, backwards in [
        ([1, 2, 0], "c . d e f . a b .", "d e f . a b . c ."),
        ([0, 2, 1], "a b . d e f . c .", ""),
    ]:
        found = items(shuffle(text.split(), order), "a list of words")
        expect(
            all(isinstance(word, str) for word in found),
            "Return one flat list of words, not a list of sentences.",
        )
        expect(
            found.count(".") == 3,
            "Each of the sentences should keep its own full stop.",
        )
        expect(
            found != backwards.split(),
            "The sentences have moved the wrong way. `order` says which one "
            "comes at each place, not where each one goes.",
        )
        expect(
            found == wanted.split(),
            f"For {text!r} in the order {order}, that gives "
            f"{' '.join(found)!r}. A sentence ends with its full stop.",
        )


@exercise
def check_merged_bias(
    merged_bias: Callable[[Tensor, Tensor, Tensor], Any],
) -> None:
    """The output bias that does the work of the value bias too."""
    value, weight, output = torch.randn(6), torch.randn(6, 6), torch.randn(6)
    found = merged_bias(value.clone(), weight.clone(), output.clone())
    expect_shape(found, output.shape)
    for wrong, complaint in [
        (value + output, "What do the values go through after being mixed?"),
        (weight @ value, "The output's own bias has been lost."),
        (
            value @ weight + output,
            "nn.Linear stores its weight as (outputs, inputs).",
        ),
    ]:
        expect(not close(found, wrong), complaint)
    expect(
        close(found, weight @ value + output),
        "If every value gains the same vector, what does a mixture of them "
        "gain, when its weights sum to 1?",
    )
