"""Checks for the exercises of "Subwords"."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

from allyouneed.tokenizer import BOS, EOS, PAD, UNK, Tokenizer

from . import exercise, expect
from ._answers import integers, items, text

_MERGES = "in", "ing", "ink", "dr", "▁dr", "▁drink", "▁s"


@exercise
def check_pieces(answer: Any) -> None:
    """The pieces of "rinsing sinks" under the chapter's seven merges."""
    if isinstance(answer, str):
        answer = answer.split()
    given = items(answer, "a list of pieces")
    pieces = [text(piece).replace("_", "▁") for piece in given]
    joined = "".join(pieces)
    expect(
        joined.replace("▁", "") == "rinsingsinks",
        f"Joined up, those pieces spell {joined!r}.",
    )
    expect(
        joined == "▁rinsing▁sinks",
        "The mark ▁ stands at the front of each word, the first included, "
        "and nowhere else.",
    )
    for piece in pieces:
        expect(
            len(piece) == 1 or piece in _MERGES,
            f"None of the seven merges makes {piece!r}. What no merge joins "
            "stays apart.",
        )
    for left, right in pairwise(pieces):
        expect(
            left + right not in _MERGES,
            f"There is a merge left to make: {left!r} and {right!r}.",
        )


@exercise
def check_to_ids(to_ids: Callable[..., Any]) -> None:
    """Looking pieces up, with bytes for those that the vocabulary lacks."""
    vocabulary = {"▁s": 260, "ink": 261, "ing": 262, "s": 263, "▁": 264}

    def ids(*pieces: str) -> list[int]:
        found = to_ids(list(pieces), dict(vocabulary))
        return integers(found, "a flat list of ids")

    expect(
        ids("▁s", "ink", "s") == [260, 261, 263],
        "A piece that is in the vocabulary should give its own id, and "
        "nothing else.",
    )
    for character in "öx½🙂":
        found, spelled = ids(character), list(character.encode())
        expect(
            found and found != [UNK],
            f"{character!r} isn't in the vocabulary, and has been lost.",
        )
        expect(
            found != spelled,
            "Those are the bytes themselves. Which tokens have the first "
            "ids, ahead of the bytes?",
        )
        expect(
            len(found) == len(spelled),
            f"In UTF-8, {character!r} is {len(spelled)} bytes, and you give "
            f"{len(found)} id(s). A character's number in Unicode is not its "
            "bytes.",
        )
        expect(
            found == [4 + byte for byte in spelled],
            f"{found} are not the ids of the bytes of {character!r}.",
        )
    expect(
        ids("▁", "x", "ing", "x") == [264, *ids("x"), 262, *ids("x")],
        "Each piece is right alone, but in a list they must keep their order.",
    )


@exercise
def check_two_spellings(one: Any, other: Any, tokenizer: Tokenizer) -> None:
    """Two lists of ids that both decode to "Wasser </s>"."""
    spellings = [integers(ids, "a flat list of ids") for ids in (one, other)]
    for name, ids in zip(("first", "second"), spellings, strict=True):
        expect(
            all(0 <= token < len(tokenizer) for token in ids),
            f"The ids of this vocabulary run from 0 to {len(tokenizer) - 1}.",
        )
        expect(
            EOS not in ids,
            f"The {name} list has EOS in it. That token is shown as </s>, "
            "but what does it decode to?",
        )
        expect(
            not {PAD, UNK, BOS} & set(ids),
            f"The {name} list has a special token in it, which spells "
            "nothing. Do without them.",
        )
        expect(
            tokenizer.decode(ids) == "Wasser </s>",
            f"The {name} list decodes to {tokenizer.decode(ids)!r}.",
        )
    expect(
        spellings[0] != spellings[1],
        "The two lists are the same. Which tokens can spell any text at all?",
    )
