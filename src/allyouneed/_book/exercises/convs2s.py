"""Checks for the exercises of "ConvS2S"."""

import math
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from allyouneed._book.exercises import close, exercise, expect, expect_shape
from allyouneed._book.exercises._answers import number


@exercise
def check_step(step: Callable[[Tensor, Tensor, Tensor], Any]) -> None:
    """One token through a causal convolution, and the cache after it."""
    for kernel in 3, 5:
        window, w = torch.randn(kernel, 4), torch.randn(kernel * 4, 6)
        found = step(window[:-1].clone(), window[-1].clone(), w)
        expect(
            isinstance(found, tuple | list) and len(found) == 2,
            "Return two things: the output, and the next step's `recent`.",
        )
        output, recent = found
        expect_shape(output, (6,))
        for wrong in window.flip(0), window.roll(1, 0):
            expect(
                not close(output, wrong.flatten() @ w),
                "The window is out of order. Where does the newest token go?",
            )
        expect(
            close(output, window.flatten() @ w),
            "The output is the window's vectors, end to end, times `w`.",
        )
        expect_shape(recent, (kernel - 1, 4))
        expect(
            not close(recent, window[:-1]),
            "The cache hasn't moved on. Which vector will never be read again?",
        )
        expect(
            close(recent, window[1:]),
            "The cache should hold the layer's latest inputs, oldest first.",
        )


@exercise
def check_gain(answer: Any) -> None:
    """The gain that a gate which is half open needs, after dropout."""
    gain = number(answer)
    mistakes = {
        4: "That is right without dropout. What does dropout do to variance?",
        4 / 0.8: "Dropout scales up what it keeps. Does the variance fall?",
        2 * 0.8: "Halving a number does more than halve its variance.",
        4 * 0.8**2: "The kept numbers grow by 1 / 0.8, but fewer are left.",
    }
    for wrong, complaint in mistakes.items():
        expect(not math.isclose(gain, wrong, rel_tol=0.01), complaint)
    expect(
        math.isclose(gain, 3.2, rel_tol=0.01),
        "Find what dropout multiplies the variance by, and what the gate "
        "does. The gain must undo both.",
    )
