"""Checks for the exercises of "Whisper"."""

import math
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from allyouneed._book.exercises import close, exercise, expect, expect_shape
from allyouneed._book.exercises._answers import number


@exercise
def check_parts(parts: Callable[[Tensor, int], Any]) -> None:
    """A recording as a batch of equal parts."""
    for length, count in (10, 3), (12, 3), (5, 2):
        samples = torch.rand(length) + 1
        found = parts(samples.clone(), 4)
        shape = tuple(getattr(found, "shape", ()))
        expect(
            shape != (count - 1, 4),
            "The end of the recording is lost when it doesn't fill a part.",
        )
        expect(
            shape != (count + 1, 4),
            "There is a part of nothing but silence, and Whisper would find "
            "words in it. What if the samples fill their parts exactly?",
        )
        expect_shape(found, (count, 4))
        expect(
            close(found.flatten()[:length], samples),
            "Read row by row, the parts should begin with the recording.",
        )
        expect(not found.flatten()[length:].any(), "Silence is zeros.")


@exercise
def check_louder(rise: Any) -> None:
    """What ten times the samples adds to the log-mel spectrogram."""
    found = number(rise)
    for wrong, complaint in [
        (0.25, "That would be ten times the power. How is power computed?"),
        (1, "Power is a square, and the last step of log_mel divides."),
        (2, "That is the rise of the logarithm. What is the last step?"),
    ]:
        expect(not math.isclose(found, wrong, abs_tol=0.01), complaint)
    expect(
        math.isclose(found, 0.5, abs_tol=0.01),
        "Follow the factor through: the power, its logarithm to base 10, and "
        "the shift and scale.",
    )
