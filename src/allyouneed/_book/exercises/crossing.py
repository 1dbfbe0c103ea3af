"""Checks for the exercises of "Self-attention, or many heads?"."""

from collections.abc import Callable
from typing import Any

from allyouneed._book.exercises import exercise, expect
from allyouneed._book.exercises._answers import number


@exercise
def check_interaction(interaction: Callable[..., Any]) -> None:
    """How far the effect of one change depends on another."""
    expect(
        number(interaction(20, 21, 24, 25)) == 0,
        "Changes worth 1 and 4 alone, and 5 together, don't interact.",
    )
    found = number(interaction(20, 21, 24, 32))
    expect(found != -7, "Subtract the other way round.")
    expect(
        found == 7,
        "The second change is worth 4 alone, and 11 after the first. "
        f"That gives {found:g}.",
    )


@exercise
def check_layers(layers: Any) -> None:
    """The centred windows of three that join the ends of 25 tokens."""
    found = number(layers)
    expect(found != 12, "That is for the middle token to hear of both ends.")
    expect(found != 25, "Count the gaps between the tokens.")
    expect(found == 24, "How many places can news travel in one layer?")
