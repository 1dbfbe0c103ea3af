"""Checks for the exercises of "Tokens and embeddings"."""

import math
from collections.abc import Callable
from itertools import pairwise
from numbers import Real
from typing import Any

from torch import Tensor

from . import exercise, expect
from ._answers import items, text

_MERGES = "in", "ing", "ink", "dr", "▁dr", "▁drink", "▁s"


@exercise
def check_pieces(answer: Any) -> None:
    """The pieces of "rinsing sinks" under the chapter's seven merges."""
    if isinstance(answer, str):
        answer = answer.split()
    given = items(answer, "a list of pieces")
    pieces = [text(piece).replace("_", "▁") for piece in given]
    joined = "".join(pieces)
    expect(
        joined.replace("▁", "") == "rinsingsinks",
        f"Joined up, those pieces spell {joined!r}.",
    )
    expect(
        joined == "▁rinsing▁sinks",
        "The mark ▁ stands at the front of each word, the first included, "
        "and nowhere else.",
    )
    for piece in pieces:
        expect(
            len(piece) == 1 or piece in _MERGES,
            f"None of the seven merges makes {piece!r}. What no merge joins "
            "stays apart.",
        )
    for left, right in pairwise(pieces):
        expect(
            left + right not in _MERGES,
            f"There is a merge left to make: {left!r} and {right!r}.",
        )


@exercise
def check_own_logit(own_logit: Callable[[int], Any]) -> None:
    """The logit that an untrained embedding gives to its own token."""
    for d_model in (64, 512):
        found = own_logit(d_model)
        if isinstance(found, Tensor) and found.numel() == 1:
            found = found.item()
        expect(isinstance(found, Real), "Return one number.")
        expect(
            abs(found - 1) > 0.2,
            "That is a row's dot product with itself. What does `forward` "
            "multiply the row by?",
        )
        expect(
            abs(found / d_model - 1) > 0.2,
            "That is too large by a factor. How large are the entries of E, "
            "and does `logits` scale them too?",
        )
        expect(
            abs(found / math.sqrt(d_model) - 1) < 0.2,
            "In the dot product of a row with itself, every term is a square. "
            "How many terms are there, and how large is each?",
        )
