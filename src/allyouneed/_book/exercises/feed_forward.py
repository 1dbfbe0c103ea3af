"""Checks for the exercises of "Is attention all you need?"."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from allyouneed._book.exercises import exercise, expect
from allyouneed._book.exercises._answers import items, number
from allyouneed.attention import attention


@exercise
def check_depth(depth: Any) -> None:
    """The layers of attention alone that weigh as much as the base model."""
    found = number(depth)
    expect(found != 18, "A decoder layer has two attentions.")
    expect(found != 12, "An encoder layer has only one attention.")
    expect(
        found == 14,
        "Count the weights of an encoder layer and a decoder layer together, "
        "with and without. The base model has six of each.",
    )


def _column(answer: Any) -> Tensor:
    found = items(answer, "a list of two numbers")
    expect(len(found) == 2, f"That has {len(found)} numbers, and needs two.")
    return torch.tensor([[number(item)] for item in found])


@exercise
def check_bend(keys: Any, values: Callable[[float], Any]) -> None:
    """Two keys and two values that make a ReLU of attention."""
    for s in 2.0, -2.0, 0.5, -0.5, 0.1, -0.1, 0.03, -0.03, 0.0:
        its = _column(values(s))
        found = float(attention(torch.tensor([[s]]), _column(keys), its))
        hint = (
            "Near zero the softmax is undecided. Make it sharper."
            if abs(s) < 2
            else "One key should win when s is positive, and the other when "
            "it is negative, both by a wide margin."
        )
        expect(
            abs(found - max(0, s)) < 0.01,
            f"For s = {s:g} that gives {found:.3f}. {hint}",
        )
        opposite = _column(values(-s))
        expect(
            torch.allclose(its, -opposite),
            "The values do the bending. Let each be a multiple of s.",
        )
