"""Swaps a sentence's literals for simple ones, which a model can copy.

The real ones are put back into the translation.
"""

import itertools
import re
from collections.abc import Iterator

from .literals import EMOJI, LITERAL, Literal, literals_in, values

EDGE = rf"(?:{EMOJI}|[._*…-]{{4,}})"
EDGES = re.compile(rf"((?:{EDGE} ?)*+)(.*?)( ?(?:{EDGE})*+)")
# No digit twice, since a model loses count in a run of one digit.
DIGITS = "4837261950"
NUMBERS = "37", "58", "64", "29", "83", "46", "72", "95", "51", "68"


class Disguise:
    """A sentence whose literals are replaced by stand-ins.

    With `shaped`, each stand-in looks like its literal. Otherwise all are
    small numbers, which nearly any model copies.
    """

    def __init__(self, sentence: str, shaped: bool) -> None:
        edges = EDGES.fullmatch(sentence)
        self.before, core, self.after = (
            edges.groups() if edges else ("", sentence, "")
        )
        self.swaps: list[tuple[Literal, str]] = []
        literals = [each for each in literals_in(core) if is_hard(each)]
        unused = (n for n in NUMBERS if n not in core)
        for index, literal in enumerate(literals[: len(NUMBERS)]):
            stand_in = shaped_like(literal, index) if shaped else ""
            stand_in = stand_in or next(unused, literal.text)
            self.swaps.append((literal, stand_in))
        for (_, text, start), stand_in in reversed(self.swaps):
            core = core[:start] + stand_in + core[start + len(text) :]
        self.text = core

    def restored(self, translation: str) -> str | None:
        """The translation with the real literals, or None if one is lost."""
        waiting = list(self.swaps)

        def real(match: re.Match[str]) -> str:
            for literal, stand_in in waiting:
                if is_same(match, stand_in):
                    waiting.remove((literal, stand_in))
                    return in_the_form_of(match[0], literal)
            return match[0]

        text = LITERAL.sub(real, translation)
        return None if waiting else f"{self.before}{text}{self.after}"


def is_hard(literal: Literal) -> bool:
    """Whether to replace it. Replacing a 1 or a time changes the grammar."""
    return literal.kind != "time" and literal.text != "1"


def shaped_like(literal: Literal, index: int) -> str:
    if literal.kind != "number":
        return f"{{{'xyzabcdefg'[index]}}}"
    if len(literal.text) <= 2:
        return ""
    digits = itertools.islice(itertools.cycle(DIGITS[:-1]), index, None)
    return with_digits(literal.text, digits)


def with_digits(form: str, digits: Iterator[str]) -> str:
    return re.sub(r"\d", lambda _: next(digits), form)


def is_same(match: re.Match[str], stand_in: str) -> bool:
    if match.lastgroup == "number" and not stand_in.startswith("{"):
        same_start = match[0][0].isdigit() == stand_in[0].isdigit()
        return same_start and bool(values(match[0]) & values(stand_in))
    return match[0] == stand_in


def in_the_form_of(written: str, literal: Literal) -> str:
    """A number keeps the separators that the model gave its stand-in."""
    digits = re.findall(r"\d", literal.text)
    shaped = literal.kind == "number" and len(digits) > 1
    if shaped and len(re.findall(r"\d", written)) == len(digits):
        number = with_digits(written, iter(digits))
        signed = {text[0].isdigit() for text in (number, literal.text)}
        if len(signed) == 1 and values(number) & values(literal.text):
            return number
    return literal.text
