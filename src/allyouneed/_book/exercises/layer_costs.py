"""Checks for the exercises of "The cost of a layer"."""

import math
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from torch.utils.flop_counter import FlopCounterMode

from allyouneed._book.exercises import close, exercise, expect, expect_shape
from allyouneed._book.exercises._answers import number


@exercise
def check_half_way(half_way: Callable[[int, int], Any]) -> None:
    """The length at which the n² term is half of an encoder layer's work."""
    for d, d_ff in (512, 2048), (96, 200):
        found = number(half_way(d, d_ff))
        mistakes = {
            2 * d: "That leaves out the feed-forward layer.",
            d_ff: "That leaves out attention's four projections.",
            2 * d + d_ff / 2: "How many matrices has a feed-forward layer?",
            4 * d + 2 * d_ff: "That is twice the length. Scoring the keys is "
            "one product with n² in it: is there another?",
        }
        for mistaken, complaint in mistakes.items():
            expect(not math.isclose(found, mistaken), complaint)
        expect(
            math.isclose(found, 2 * d + d_ff),
            "Count one token's multiplications, and set those that grow with "
            "n equal to those that don't.",
        )


@exercise
def check_separable(
    separable: Callable[[Tensor, Tensor, Tensor], Any],
) -> None:
    """A convolution along positions, channel by channel, and then a matrix."""
    n, d = 9, 16
    for k in 3, 5:
        x, taps, w = torch.randn(n, d), torch.randn(k, d), torch.randn(d, d)
        with FlopCounterMode(display=False) as counter:
            found = separable(x.clone(), taps.clone(), w.clone())
        expect_shape(found, (n, d))
        centred, behind, mixed_first = (
            functional.pad(rows, (0, 0, front, k - 1 - front)).unfold(0, k, 1)
            for rows, front in [(x, k // 2), (x, k - 1), (x @ w, k // 2)]
        )
        expect(
            not close(found, (behind * taps.T).sum(2) @ w),
            "Each position reads only those before it. Centre the taps on it.",
        )
        expect(
            not close(found, (mixed_first * taps.T).sum(2)),
            "That mixes the channels first. The taps come before the matrix.",
        )
        expect(
            close(found, (centred * taps.T).sum(2) @ w),
            "The first row of `taps` is for the earliest neighbour, and "
            "beyond either end there are zeros.",
        )
        expect(
            counter.get_total_flops() // 2 < 2 * n * d**2,
            "The numbers are right, but they cost what a full convolution "
            "does. How often must a position meet the matrix?",
        )
