"""Checks for the exercises of "Better, at a quarter of the cost?"."""

import math
from typing import Any

from allyouneed._book.exercises import exercise, expect
from allyouneed._book.exercises._answers import number


@exercise
def check_counted(counted: Any) -> None:
    """The operations of the paper's base run, at six a parameter and token."""
    found, wanted = number(counted), 6 * 63e6 * 25_000 * 100_000
    for factor, complaint in {
        1 / 3: "That is the forward pass alone.",
        1 / 2: "A multiplication and its addition are two operations.",
        2: "A source token and a target token pass through the parameters "
        "once between them, each through its own half.",
        1e-5: "That is one step.",
    }.items():
        expect(
            not math.isclose(found, factor * wanted, rel_tol=0.1), complaint
        )
    expect(
        math.isclose(found, wanted, rel_tol=0.1),
        "Multiply the operations for each parameter and token by the "
        "parameters, and by all the target tokens of the run.",
    )


@exercise
def check_handicap(handicap: Any) -> None:
    """The multiple of the steps that makes up 2 BLEU, at 5 a doubling."""
    found = number(handicap)
    expect(
        not math.isclose(found, 0.4, abs_tol=0.02),
        "That is the number of doublings. What multiple of the steps is it?",
    )
    expect(
        not math.isclose(found, 1.4, abs_tol=0.02),
        "BLEU rises with the logarithm of the steps, not in step with them.",
    )
    expect(
        math.isclose(found, 2**0.4, abs_tol=0.03),
        "Find the share of a doubling that the gap is worth, and then double "
        "that many times.",
    )
