"""Checks for the exercises of "Batching and subwords"."""

from itertools import pairwise
from typing import Any

from . import exercise, expect
from ._answers import integers, items

_LENGTHS, _BUDGET = [1, 2, 2, 3, 4, 6, 7], 12


@exercise
def check_groups(answer: Any) -> None:
    """The groups of the chapter's seven lengths, in any order."""
    groups = sorted(
        sorted(integers(group, "a list of lengths for each group"))
        for group in items(answer, "a list of groups")
    )
    flat = [length for group in groups for length in group]
    expect(
        all(groups) and sorted(flat) == _LENGTHS,
        "Each of the seven lengths belongs in one group, and no group is "
        "empty.",
    )
    for group in groups:
        size = len(group) * max(group)
        expect(
            size <= _BUDGET,
            f"Once padded, {group} is {size} tokens. The budget counts the "
            "padding too.",
        )
    expect(
        flat == _LENGTHS, "Short and long examples are mixed. Sort them first."
    )
    for group, following in pairwise(groups):
        expect(
            (len(group) + 1) * following[0] > _BUDGET,
            f"{group} has room for the next example. A group may use the "
            "whole budget.",
        )
