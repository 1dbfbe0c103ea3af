"""Splits a line into sentences, and joins their translations again."""

import itertools
import re
from collections.abc import Iterable

import sentencex

from .literals import LITERAL

MARKS = '"“”„«»()[]'
UNSPACED_ENDS = "。！？」』"


def masked(match: re.Match[str]) -> str:
    """Mask an address, so that its dots and question marks end no sentence."""
    whole = match.lastgroup in ("address", "placeholder")
    return "X".ljust(len(match[0]), "x") if whole else match[0]


def cuts(text: str, language: str) -> list[int]:
    """The places at which sentences begin, after the first."""
    lengths = map(len, sentencex.segment(language, text))
    found = list(itertools.accumulate(lengths))[:-1]
    # Without a space, as in Main.Java, an ASCII mark isn't an end.
    return [i for i in found if not "!" <= text[i - 1] <= "~"]


def cuts_within_marks(text: str, language: str) -> list[int]:
    """sentencex leaves a quotation whole, however many sentences it has."""
    places = [i for i, character in enumerate(text) if character not in MARKS]
    if len(places) == len(text):
        return []
    bare, found = "".join(text[i] for i in places), []
    for cut in cuts(bare, language):
        end = places[cut - 1]
        # In '"Stop!" Ann said', the sentence goes on.
        speech = re.search(r"[!?]\W$", text[max(0, end - 2) : end])
        if not (speech or bare[cut].islower()):
            found.append(end + 1)
    return found


def split_sentences(line: str, language: str) -> list[str]:
    """`line` is normalised. A language that sentencex lacks gets general rules."""
    language, text = language.partition("_")[0], LITERAL.sub(masked, line)
    places = {*cuts(text, language), *cuts_within_marks(text, language)}
    edges = itertools.pairwise([0, *sorted(places), len(line)])
    return [part for a, b in edges if (part := line[a:b].strip())]


def join_sentences(sentences: Iterable[str]) -> str:
    spaced = (s + " " * (s[-1] not in UNSPACED_ENDS) for s in sentences if s)
    return "".join(spaced).rstrip(" ")
