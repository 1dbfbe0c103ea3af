"""Searches again for the sentences whose translations fail the check.

Another translation replaces the model's own only if it passes the whole check.
"""

import re
from collections.abc import Callable

from . import check
from .check import LITERAL, Marks
from .engine import Answer, Engine, Sentence

NUMBERS = "37 58 64 29 83 46 72 95 51 68"  # which nearly any model copies
# In turn: whether to give a literal a stand-in, knowing what has been lost.
ATTEMPTS: dict[str, Callable[[str, list[str]], bool]] = {
    "separators, or the rest of the beam": lambda literal, lost: False,
    "stand-ins for what is lost": lambda literal, lost: any(
        x in literal for x in lost
    ),
    "stand-ins for all": lambda literal, lost: True,
}


def converted(amount: str, marks: Marks) -> str:
    """1,234.5 becomes 1.234,5 for German. A version, such as 1.2.3, stays."""
    other = amount.translate(str.maketrans(",.", ".,"))
    differ = all(marks) and marks[0] != marks[1]
    return (
        other
        if differ and not any(check.unmatched(amount, other, marks))
        else amount
    )


def with_stand_ins(
    text: str, chosen: set[str], marks: Marks
) -> tuple[str, dict[str, str]]:
    """The text with simple literals for the chosen, and what each stands for."""
    numbers = (n for n in NUMBERS.split() if n not in text)
    names, real = (n for n in check.STAND_INS if n not in text), {}

    def stand_in(found: re.Match[str]) -> str:
        # Replacing a 1 or a time would change the grammar around it.
        if found["time"] or found[0] not in chosen - {"1"}:
            return found[0]
        name = next(numbers if found["number"] else names, found[0])
        real[name] = (
            converted(found[0], marks) if found["number"] else found[0]
        )
        return (
            name
            if found["number"]
            else " " * text[: found.start()][-1:].isalnum() + name
        )

    return LITERAL.sub(stand_in, text), real


def restored(text: str, real: dict[str, str]) -> str:
    return re.sub(
        r"X[A-Z]|\d+(?:[.,]\d+)*", lambda m: real.get(m[0], m[0]), text
    )


def repaired(
    engine: Engine,
    sentences: list[Sentence],
    answers: list[Answer],
    beam: int,
    marks: Marks,
) -> list[Answer]:
    answers, faulty, tried = list(answers), {}, set()
    for i, (sentence, answer) in enumerate(
        zip(sentences, answers, strict=True)
    ):
        lost, added = check.differences(sentence.text, answer.text, marks)
        # Any other number that is added may stand for words of the source.
        if lost or any(each in sentence.text for each in added):
            faulty[i] = lost
    for replaces in ATTEMPTS.values():
        tries = {}
        for i, lost in faulty.items():
            source = sentences[i].text
            chosen = {
                m[0] for m in LITERAL.finditer(source) if replaces(m[0], lost)
            }
            text, real = with_stand_ins(source, chosen, marks)
            copied = re.findall(check.NUMBER, " ".join(lost))
            real = {n: converted(n, marks) for n in copied} | real
            if (i, text) not in tried:
                tried.add((i, text))
                tries[i] = sentences[i]._replace(text=text), real
        beams = engine.search([each for each, _ in tries.values()], beam, beam)
        for (i, (_, real)), others in zip(tries.items(), beams, strict=True):
            for answer in (a for a in others if not a.faults):
                text = restored(answer.text, real)
                if check.passes(sentences[i].text, text, marks):
                    answers[i] = answer._replace(text=text)
                    del faulty[i]
                    break
    return answers
