"""Checks for the exercises of "Feed-forward, residuals and norms"."""

import math
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from . import close, exercise, expect, expect_shape
from ._answers import matrix, number


@exercise
def check_copier(w1: Any, w2: Any) -> None:
    """Weights with which a feed-forward layer returns its input."""
    w1, w2 = matrix(w1), matrix(w2)
    expect(
        (w1.shape, w2.shape) != ((8, 4), (4, 8)),
        "Those are transposed, as `nn.Linear` stores them. In the equation, "
        "x is a row and stands on the left.",
    )
    expect_shape(w1, (4, 8))
    expect_shape(w2, (8, 4))
    x = torch.randn(50, 4)
    found = (x @ w1).relu() @ w2
    expect(
        not close(found, x.relu()),
        "Positive numbers get through, but the ReLU turns negative ones into "
        "zero. What could a second detector for each number look for?",
    )
    expect(
        not close(found, x.abs()),
        "Negative numbers come back positive. What should their detectors "
        "write?",
    )
    example = [round(n, 2) for n in x[0].tolist()]
    result = [round(n, 2) for n in found[0].tolist()]
    expect(close(found[0], x[0]), f"The layer turns {example} into {result}.")
    expect(close(found, x), "Some vectors come back, but not all.")


@exercise
def check_rms_norm(rms_norm: Callable[..., Any]) -> None:
    """RMSNorm over the last axis, with 1e-5 under the root."""

    def rms(x: Tensor, axis: int | None = -1) -> Tensor:
        return (x.square().mean(axis, keepdim=True) + 1e-5).sqrt()

    # Equal sizes, so that a wrong axis runs and can be recognised.
    x, gain = 3 * torch.randn(6, 6, 6) + 2, torch.rand(6) + 0.5
    found = rms_norm(x.clone(), gain)
    expect_shape(found, (6, 6, 6))
    centred = x - x.mean(-1, keepdim=True)
    expect(not close(found, x / rms(x)), "The gain is missing.")
    spread = "That divides by the spread around the mean, not around zero."
    axis = "Each token is normalised by itself. Which axis holds its numbers?"
    for mistake, complaint in [
        (centred / rms(centred), "That subtracts the mean, like layer norm."),
        (x / rms(centred), spread),
        (x / x.std(-1, keepdim=True), spread),
        (x / rms(x) ** 2, "That divides by the mean square, not its root."),
        (
            x / rms(x) / 6**0.5,
            "That divides by the vector's length, which grows with d_model: "
            "a sum where there should be a mean.",
        ),
        *((x / rms(x, other), axis) for other in (0, 1, None)),
        (
            x / rms(x)[..., 0],
            "Tokens are divided by one another's sizes. `keepdim=True` keeps "
            "the axes lined up.",
        ),
    ]:
        expect(not close(found, gain * mistake), complaint)
    expect(
        close(found, gain * x / rms(x)),
        "Before the gain, each token's numbers should have a mean square of "
        "one.",
    )
    tiny = x / 1000
    expect(
        close(rms_norm(tiny.clone(), gain), gain * tiny / rms(tiny)),
        "That is right for ordinary vectors, but not for very small ones. Is "
        "the constant there, and under the root?",
    )


@exercise
def check_dropout_variance(dropout_variance: Callable[..., Any]) -> None:
    """The variance of a 1 after dropout, as a function of the rate."""
    for r in 0.3, 0.1, 0.6:
        found = number(dropout_variance(r))
        for mistake, complaint in [
            (r * (1 - r), "The survivors are scaled up. By how much?"),
            (r, "Scaling a number scales its variance by the square."),
            (1 / (1 - r), "That is the mean square. What must come off it?"),
            ((1 - r) / r, "The rate is the chance of being dropped."),
            (
                math.sqrt(r / (1 - r)),
                "That is the standard deviation, not the variance.",
            ),
        ]:
            expect(not math.isclose(found, mistake, rel_tol=0.02), complaint)
        expect(
            math.isclose(found, r / (1 - r), rel_tol=0.02),
            f"At a rate of {r} you give {found:.3f}. The number takes one of "
            "two values: which, and how often?",
        )
