"""Checks for the exercises of "Attention and masks"."""

from collections.abc import Callable
from numbers import Real
from typing import Any

import torch
from torch import Tensor

from . import close, exercise, expect, expect_shape


@exercise
def check_overscaled(largest: Any) -> None:
    """The largest of 16 weights, when scores are divided by d_k = 1024."""
    if isinstance(largest, Tensor) and largest.numel() == 1:
        largest = largest.item()
    expect(isinstance(largest, Real), "Give one number, between 0 and 1.")
    expect(largest <= 1, "The weights sum to 1, so none can be above it.")
    expect(
        largest >= 0.06,
        "Sixteen weights that small can't sum to 1. The divisor shrinks the "
        "scores, not the weights.",
    )
    expect(
        largest < 0.5,
        "That is a softmax near saturation, which takes widely spread scores. "
        "Does a larger divisor widen or narrow the spread?",
    )
    expect(
        largest < 0.08,
        "That takes scores that differ noticeably. What is their standard "
        "deviation, once √d_k has been divided by d_k?",
    )


@exercise
def check_shifts(shifted: Callable[[Tensor, Tensor, Tensor], Any]) -> None:
    """The output after adding `a` to every key and `b` to every value."""
    output, (a, b) = torch.randn(3, 8), torch.randn(2, 8)
    found = shifted(output.clone(), a, b)
    expect_shape(found, (3, 8))
    expect(
        close(found, shifted(output.clone(), 2 * a + 1, b)),
        "Your answer depends on a. What does a add to each score in one row, "
        "and does that change the row's softmax?",
    )
    expect(
        not close(found, output),
        "Your answer ignores b, but the output is made of the values.",
    )
    expect(
        close(found, output + b),
        "The share of b is wrong. Each value brings b times its weight: what "
        "do the weights add up to?",
    )
