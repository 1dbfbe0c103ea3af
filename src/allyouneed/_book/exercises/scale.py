"""Checks for the exercises of "What the square root is for"."""

import math
from typing import Any

from allyouneed._book.exercises import exercise, expect
from allyouneed._book.exercises._answers import number


@exercise
def check_limit(limit: Any) -> None:
    """The entropy over 16 keys, when wide scores are divided by d_k."""
    found = number(limit)
    expect(found != 16, "That is a number of keys. Give it in bits.")
    expect(abs(found - math.log(16)) > 0.05, "That is in nats. Give bits.")
    expect(
        abs(found - 4) < 0.05,
        "The scores had a deviation of √d_k. What is it after the division?",
    )


@exercise
def check_power(power: Any) -> None:
    """The power of d_k by which unscaled queries' gradients grow."""
    found = number(power)
    expect(
        found != 0.5,
        "That holds for a torn query, or for the mean square. Allow for how "
        "few are torn, and take the root.",
    )
    expect(found != 0, "That holds for the mean size. Square first.")
    expect(
        abs(found - 0.25) < 0.01,
        "Multiply the share of torn queries by the square of their gradient, "
        "and take the root.",
    )
