"""Checks for the exercises of "From the paper's recipe to ours"."""

import math
from collections.abc import Callable
from typing import Any

import torch

from allyouneed._book.exercises import exercise, expect
from allyouneed._book.exercises._answers import number


@exercise
def check_seeds_needed(seeds_needed: Callable[[float, float], Any]) -> None:
    """How many seeds of each recipe bring the margin down to a difference."""
    for deviation, difference in (0.5, 0.3), (0.7, 0.15):
        found = number(seeds_needed(deviation, difference))
        ratio = 2 * deviation / difference
        expect(found.is_integer(), "Seeds come whole. Round up.")
        expect(
            found != math.ceil(ratio**2),
            "That would do if only one of the two means were uncertain.",
        )
        expect(
            found not in (math.ceil(ratio), math.ceil(ratio * 2**0.5)),
            "The margin falls with the root of the number of seeds.",
        )
        expect(
            found == math.ceil(2 * ratio**2),
            "Set the margin equal to the difference, solve, and round up.",
        )


@exercise
def check_luck(luck: Callable[[float, int], Any]) -> None:
    """How far the best of some equal recipes lies above their true score."""
    for deviation, tries in (0.5, 10), (2.0, 3):
        found = number(luck(deviation, tries))
        draws = deviation * torch.randn(50_000, tries)
        expect(
            abs(found) > 0.1 * deviation,
            "That is the luck of an average run. We keep the best one.",
        )
        expect(
            not math.isclose(found, draws.abs().amax(1).mean(), rel_tol=0.05),
            "That counts bad luck too. The best is the highest.",
        )
        expect(
            math.isclose(found, draws.amax(1).mean(), rel_tol=0.08),
            "Take the highest of `tries` normal draws, and average that over "
            "some thousands of repeats.",
        )
