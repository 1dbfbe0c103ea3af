"""A document's text apart from its layout and marks, and the two joined again.

A format gives a list of parts, whose `raw` strings add up to the document.
"""

import itertools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from ..tokenizer import normalize
from .check import STAND_INS

# layout  ends a passage: a blank line, a list's marker, <p>
# open    with close, goes around words: **, <a href="...">
# point   stands between words: a comment, an image
# atom    is a word that must not change: `code`
# break   takes the place of a space: <br>, a newline in wrapped text
# soft    is a break that may be left out
Kind = Literal[
    "text", "layout", "open", "close", "point", "atom", "break", "soft"
]
MAX_DEPTH = 100
Escape = Callable[[str], str]


class Part(NamedTuple):
    kind: Kind
    raw: str
    text: str = ""  # what an escape such as &amp; stands for

    @property
    def is_read(self) -> bool:
        has_text = bool((self.text or self.raw).strip())
        return has_text and self.kind in ("text", "atom")


@dataclass
class Span:
    """A pair of marks around text[start:end], or a point if that is empty."""

    start: int
    end: int
    before: str = ""
    after: str = ""
    inner: list["Span"] = field(default_factory=list)

    def around(self, words: str) -> str:
        """All its marks, the innermost around these words."""
        for i, span in enumerate(self.inner):
            words = words + span.around("") if i else span.around(words)
        return self.before + words + self.after


class Passage:
    """Text that is translated as a whole, with the marks that it had."""

    def __init__(self, parts: list[Part], line: int, escape: Escape) -> None:
        self.line, self.escape, self.text = line, escape, ""
        self.atoms: dict[str, str] = {}  # by the stand-in that the model reads
        self.escapes: dict[str, str] = {}  # as the source has them
        self.breaks: list[tuple[int, Part]] = []
        self.edges: set[int] = set()  # where a mark stands
        self.raw = "".join(part.raw for part in parts)
        names = (name for name in STAND_INS if name not in self.raw)
        opened, strays = [Span(0, 0)], 0
        for part, following in itertools.pairwise([*parts, Part("point", "")]):
            here = len(self.text)
            if part.kind in ("open", "close", "point"):
                self.edges.add(here)
            if part.kind == "text":
                self.add(part.text or part.raw)
                if part.text.strip() and part.text != part.raw:
                    self.escapes[part.text] = part.raw
            elif part.kind in ("break", "soft"):
                self.breaks.append((here, part))
                self.add(" ")
            elif part.kind == "atom" and (name := next(names, None)):
                self.atoms[name] = part.raw
                self.add(" " * self.text[-1:].isalnum() + name)
            elif part.kind != "close":
                # Of the spaces on both sides of a point, the text keeps one.
                is_apart = part.kind == "point" and self.text.endswith(" ")
                is_apart &= (
                    following.kind != "point" and following.raw.isspace()
                )
                raw = part.raw + " " * is_apart
                opened[-1].inner.append(span := Span(here, here, raw))
                opened += [span] * (part.kind == "open")
            else:
                opened[-1].end, opened[-1].after = here, part.raw
                if len(opened) == 1:  # it was opened in an earlier passage
                    opened.insert(0, Span(0, 0, inner=[opened[0]]))
                    strays += 1
                opened.pop()
            if len(opened) + strays > MAX_DEPTH:
                raise ValueError(
                    f"Line {line} has over {MAX_DEPTH} nested tags."
                )
        for span in opened:
            span.end = len(self.text)
        self.whole, self.text = opened[0], self.text.rstrip()

    def add(self, text: str) -> None:
        """Soft hyphens go, since they would split a word's tokens."""
        bar = "|" * (self.text[-1:] not in ("", " "))  # keeps a first space
        text = text.replace("\N{SOFT HYPHEN}", "")
        self.text += normalize(f"{bar}{text}|")[len(bar) : -1]


def passages(
    parts: Iterable[Part], line: int, escape: Escape
) -> Iterator[str | Passage]:
    """The layout as strings, and between them what is to be translated."""
    for _, group in itertools.groupby(parts, lambda p: p.kind == "layout"):
        run = [piece for part in group for piece in edges_apart(part)]
        raw = "".join(part.raw for part in run)
        if words := [i for i, part in enumerate(run) if part.is_read]:
            # Spaces and breaks at either end stay exactly as they are.
            for i in *range(words[0]), *range(words[-1] + 1, len(run)):
                if run[i].kind not in ("open", "close"):
                    run[i] = Part("point", run[i].raw)
        yield Passage(run, line, escape) if words else raw
        line += raw.count("\n")


def edges_apart(part: Part) -> list[Part]:
    if part.kind != "text" or part.text or not part.raw.strip():
        return [part] * bool(part.raw)
    return [Part("text", x) for x in part.raw.partition(part.raw.strip()) if x]
