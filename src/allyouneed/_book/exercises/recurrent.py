"""Checks for the exercises of "A recurrent rival"."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from allyouneed._book.exercises import close, exercise, expect, expect_shape
from allyouneed._book.exercises._answers import items, number


@exercise
def check_coverage(coverage: Callable[[Tensor], Any]) -> None:
    """The weight that each source position has had before each step."""
    weights = torch.randn(5, 4).softmax(-1)
    found = coverage(weights.clone())
    expect_shape(found, (5, 4))
    across = weights.cumsum(1)
    expect(
        not close(found, across) and not close(found, across - weights),
        "That adds along the source. Which axis counts the steps?",
    )
    expect(
        not close(found, weights.cumsum(0)),
        "A step's own weights are counted. They aren't known until the "
        "coverage has been used: what should the first row be?",
    )
    expect(
        not close(found, weights.sum(0).expand(5, 4)),
        "Every row counts all the steps, later ones too: the future leaks.",
    )
    expect(
        close(found, weights.cumsum(0) - weights),
        "Row t should be the sum of the rows of weights before row t.",
    )


@exercise
def check_second_step(answer: Any) -> None:
    """Intra-attention's weights, when the scores repeat."""
    numbers = items(answer, "a list of three weights")
    found = torch.tensor([number(weight) for weight in numbers])
    expect(len(found) == 3, "Give a weight for each of the three positions.")
    expect(
        abs(found.sum() - 1) < 0.02,
        f"These sum to {found.sum():.2f}. What comes after the division?",
    )
    expect(
        not close(found, torch.tensor([0.8, 0.1, 0.1]), 0.01),
        "Those are the first step's weights. The second has a history.",
    )
    expect(
        close(found, torch.full((3,), 1 / 3), 0.01),
        "Divide each position's number by its own number of the first step.",
    )
