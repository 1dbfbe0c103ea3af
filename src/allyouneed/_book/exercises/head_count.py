"""Checks for the exercises of "How many heads?"."""

from collections.abc import Callable
from typing import Any

import torch

from allyouneed._book.exercises import exercise, expect, expect_shape
from allyouneed._book.exercises._answers import matrix, number


@exercise
def check_ring(ring: Callable[[int], Any]) -> None:
    """Keys in a plane, each of which is its own best match."""
    for n in 3, 16, 50:
        keys = matrix(ring(n))
        expect_shape(keys, (n, 2))
        scores = keys @ keys.T
        own = scores.diag()
        best_other = scores.fill_diagonal_(-torch.inf).amax(1)
        expect(
            torch.pdist(keys).min() > 1e-5 * keys.abs().max(),
            f"Of {n} keys, two are in the same place.",
        )
        expect(
            (own > best_other).all(),
            f"Of {n} keys, one matches another at least as well as itself. "
            "A longer key in much the same direction will do that.",
        )


@exercise
def check_stored(tokens: Any) -> None:
    """The length at which 16 heads' weights outnumber their inputs."""
    found = number(tokens)
    expect(found != 8, "That counts the queries alone.")
    expect(found != 384, "That is for one head. Each has its own table.")
    expect(found == 24, "A table has n² weights. Q, K and V are n × 128 each.")
