"""Checks for the exercises of "Who needs warm-up?"."""

from typing import Any

from allyouneed._book.exercises import exercise, expect
from allyouneed._book.exercises._answers import number


@exercise
def check_sublayers(sublayers: Any) -> None:
    """The pushes that leave a millionth of the variety, norm before."""
    found = number(sublayers)
    expect(found < 100_000, "Variety is a share of the squared size.")
    expect(found > 30, "With the norm before, nothing is halved.")
    expect(900 <= found <= 1100, "After n pushes, about 1/n² is left.")


@exercise
def check_weight(alpha: Any) -> None:
    """The least weight that keeps a tenth of the variety, twelve deep."""
    found = number(alpha)
    expect(found.is_integer(), "Give a whole number.")
    expect(found >= 7, "That leaves less than a tenth. Did you weight x?")
    expect(found == 7, "That is enough, but so is a smaller weight.")
