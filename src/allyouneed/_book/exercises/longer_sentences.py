"""Checks for the exercises of "Longer than any in training"."""

import math
import re
from typing import Any

from allyouneed._book.exercises import exercise, expect
from allyouneed._book.exercises._answers import items, number, text


@exercise
def check_hands(hands: Any) -> None:
    """The sinusoids of width 128 that finish a turn in 20 positions."""
    found = number(hands)
    wanted = sum(2 * math.pi * 10_000 ** (i / 64) <= 20 for i in range(64))
    expect(found != 2 * wanted, "A sine and its cosine are one hand.")
    expect(found != 64 - wanted, "Those are the ones that don't.")
    expect(
        found == wanted,
        "Hand i, counted from 0, turns by 1 / 10000^(2i / 128) at each "
        "position, and a whole turn is 2π.",
    )


@exercise
def check_twins(twins: Any) -> None:
    """Two sentences with the same words in another order."""
    found = items(twins, "a list of two sentences")
    expect(len(found) == 2, f"That has {len(found)}, and needs two sentences.")
    one, other = (re.findall(r"\w+|\S", text(s)) for s in found)
    expect(one != other, "Those are the same sentence.")
    expect(
        sorted(one) == sorted(other),
        "The model can still see which tokens are there, and how often. "
        "Capitals and punctuation count too.",
    )
