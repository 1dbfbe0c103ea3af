"""Carries words past a published vocabulary that lacks one of their letters.

T5 has no ğ, so it reads "Erdogan", and its translation gets "Erdoğan" back.
"""

import re
import unicodedata
from collections.abc import Iterable

from ..tokenizer import UNK, Tokenizer
from .check import LITERAL

WORD = re.compile(r"\w+")
Swaps = tuple[tuple[str, str], ...]


def respellings(text: str, tokenizer: Tokenizer) -> Swaps:
    """Each word with an unknown accented letter, and the word without it."""

    def known(letter: str) -> str:
        unknown = UNK in tokenizer.encode(letter)
        return unicodedata.normalize("NFD", letter)[0] if unknown else letter

    words = set() if text.isascii() else set(WORD.findall(text))
    both = ((word, "".join(map(known, word))) for word in sorted(words))
    new = ((word, plain) for word, plain in both if plain not in words)
    return tuple(swap for swap in new if UNK not in tokenizer.encode(swap[1]))


def swapped(text: str, swaps: Iterable[tuple[str, str]]) -> str:
    words = dict(swaps)
    return WORD.sub(lambda m: words.get(m[0], m[0]), text) if words else text


def unread(text: str, translation: str, tokenizer: Tokenizer) -> list[str]:
    """The words that the model read as UNK, but for literals that were kept."""
    rest = LITERAL.sub(lambda m: " " if m[0] in translation else m[0], text)
    return [word for word in rest.split() if UNK in tokenizer.encode(word)]
