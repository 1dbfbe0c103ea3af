"""What the name of a column, or its cells, say about it."""

import re
from collections.abc import Sequence

from ..tokenizer import normalize

CODES = (
    "af am ar az be bg bn bs ca cs cy da de el en eo es et eu fa fi fr ga gl "
    "gu ha he hi hr hu hy is it ja ka kk km kn ko lo lt lv mk ml mn mr ms mt "
    "my nb ne nl nn pa pl ps pt ro ru si sk sl sq sr sv sw ta te th tl tr uk "
    "ur uz vi xh yo zh zu eng deu ger fra spa ita por rus ukr jpn zho cmn"
)
ROLES = (
    "source target src tgt trg translation original reference english german "
    "deutsch englisch french spanish italian portuguese russian chinese japanese"
)
KNOWN = frozenset(f"{CODES} {ROLES}".split())
# A number, or a key such as msg_001, menu.open or a web address.
NOT_TEXT = re.compile(
    r"[-+]?[\d.,]+%?|(?=.*(\d|\w[_./:]+\w))[!-~]*[\w/]", re.A
)


def words_of(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", normalize(name).casefold())


def names_a_side(name: str) -> bool:
    """Whether it names a language or a side, like en-US or "Source text"."""
    words = words_of(name)
    if {"id", "lang", "language", "url", "score"} & set(words):
        return False
    # Among other words, a code such as "it" or "am" may be just a word.
    known = set(words) & KNOWN
    return bool(known - set(CODES.split()) if " " in name.strip() else known)


def matches(wanted: str, names: Sequence[str]) -> list[int]:
    """The columns named `wanted`, or else with it as a word (en in en-US)."""
    wanted = wanted.casefold()
    exact = [
        i for i, n in enumerate(names) if normalize(n).casefold() == wanted
    ]
    loose = [i for i, n in enumerate(names) if wanted in words_of(n)]
    return exact or [i for i in loose if names_a_side(names[i])]


def holds_text(cells: Sequence[str]) -> bool:
    """Whether cells hold more than numbers, keys or one repeated code."""
    filled = [cell.strip() for cell in cells if cell.strip()]
    if len(filled) > 2 and len(set(filled)) == 1 and filled[0] in KNOWN:
        return False
    return not all(len(c) < 500 and NOT_TEXT.fullmatch(c) for c in filled)
