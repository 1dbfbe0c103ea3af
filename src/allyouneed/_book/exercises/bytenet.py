"""Checks for the exercises of "ByteNet"."""

import itertools
from collections.abc import Callable, Iterable
from typing import Any

from allyouneed._book.exercises import exercise, expect
from allyouneed._book.exercises._answers import integers, number


@exercise
def check_visible(visible: Callable[[list[int], int], Any]) -> None:
    """The distances back that a stack of causal convolutions can see."""
    wanted_kind = "a set of whole numbers"
    for dilations, kernel in ([1, 2, 4], 2), ([1, 4, 16], 3), ([2, 2], 3):
        answer = visible(list(dilations), kernel)
        listed = list(answer) if isinstance(answer, Iterable) else answer
        plain = answer.tolist() if hasattr(answer, "tolist") else listed
        found = set(integers(plain, wanted_kind))
        taps = [range(0, kernel * gap, gap) for gap in dilations]
        wanted = set(map(sum, itertools.product(*taps)))
        if found == wanted:
            continue
        expect(0 in found, "An output also sees its own place, at distance 0.")
        expect(
            found != set(itertools.chain(*taps)),
            "Those are the layers' own taps. A route takes one from each.",
        )
        expect(
            found != set(range(max(wanted) + 1)),
            f"With dilations {dilations} the far end is right, but is there "
            "a route to every place before it?",
        )
        expect(
            False,
            f"That is wrong for dilations {dilations} and a kernel of "
            f"{kernel}. A layer steps back by 0 to kernel - 1 dilations.",
        )


@exercise
def check_kept(answer: Any) -> None:
    """The vectors that the default decoder keeps for one hypothesis."""
    mistakes = {
        5000: "That is every input of every layer. Are the oldest read again?",
        10: "That serves the next token, but the one after it reads the "
        "places in between. How far back does each window reach?",
        25: "That counts the newest token, which arrives with the next call.",
        15: "That counts each window's taps. How far back does each reach?",
    }
    found = number(answer)
    for wrong, complaint in mistakes.items():
        expect(found != wrong, complaint)
    expect(
        found == 20, "Add up how far back each of the five windows reaches."
    )
