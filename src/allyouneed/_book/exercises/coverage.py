"""Checks for the exercises of "Said twice, or not at all"."""

from collections.abc import Callable
from typing import Any

from allyouneed._book.exercises import exercise, expect
from allyouneed._book.exercises._answers import number, text


@exercise
def check_stutters(stutters: Callable[[str], Any]) -> None:
    """The pairs of neighbouring words that have come before in the text."""
    expect(
        number(stutters("a man and a dog")) == 0,
        "A word may come twice. Count pairs of neighbours.",
    )
    expect(
        number(stutters("red hat and red hat")) != 2,
        "A pair's first appearance is no repeat.",
    )
    expect(
        number(stutters("red hat , red hat or red hat")) != 1,
        "A pair that comes three times is repeated twice.",
    )
    for sentence, wanted in [
        ("red hat and red hat", 1),
        ("in a hat in a hat in a hat", 5),
        ("dog", 0),
    ]:
        found = number(stutters(sentence))
        expect(
            found == wanted,
            f"For {sentence!r} that gives {found:g}. Neighbouring pairs "
            "overlap: n words have n − 1.",
        )


@exercise
def check_cheat(cheat: Any) -> None:
    """A wrong translation of "the dog sees the cat" that has neither fault."""
    words = text(cheat).lower().split()
    expect({"hund", "katze"} <= {*words}, "That omits hund or katze.")
    expect(
        all(words.count(word) <= 1 for word in {*words} - {"der", "die"}),
        "That repeats a word.",
    )
    expect(
        words != ["der", "hund", "sieht", "die", "katze"],
        "That is the right translation. Make it a wrong one.",
    )
