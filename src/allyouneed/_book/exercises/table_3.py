"""Checks for the exercises of "Table 3, in miniature"."""

import math
from collections.abc import Callable
from typing import Any

from allyouneed._book.exercises import exercise, expect
from allyouneed._book.exercises._answers import number


@exercise
def check_smoothed(perplexity: Any) -> None:
    """A perplexity of 4.67, once a fifth of all belief is given away."""
    found = number(perplexity)
    expect(found > 4.67, "The right token gets less, so the perplexity rises.")
    expect(
        abs(found - 4.67 * 1.2) > 0.02,
        "Each probability is multiplied by 0.8. What is its inverse?",
    )
    expect(
        abs(found - 4.67 / 0.8) < 0.02,
        "Perplexity is one over the geometric mean of the right tokens' "
        "probabilities.",
    )


@exercise
def check_by_chance(by_chance: Callable[[int, int], Any]) -> None:
    """The chance that at least so many of some fair tosses are heads."""
    expect(
        not math.isclose(number(by_chance(3, 4)), 4 / 16),
        "That is the chance of exactly so many. Add the chances of more.",
    )
    for agreeing, rows, chance in (
        (3, 4, 5 / 16),
        (0, 3, 1),
        (9, 10, 11 / 1024),
    ):
        found = number(by_chance(agreeing, rows))
        expect(
            math.isclose(found, chance, rel_tol=1e-3),
            f"At least {agreeing} of {rows} should have a chance of "
            f"{chance:.4f}, and you gave {found:.4f}.",
        )
