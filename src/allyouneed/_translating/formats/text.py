"""Plain text: indents, tabs, list markers, and prose that is hard-wrapped."""

import itertools
import re
from collections.abc import Iterator

from ..passages import Part
from .inline import inline_parts, with_newlines

MARGIN = re.compile(r"(?:[^\S\n]|>+(?= ))*")
MARKER = re.compile(
    r"(?:(?:[-*+•–—]|#{1,6}|\(?(?:\d{1,3}|[a-z])\)|\d{1,3}\.|\[[ xX]\]) +)*"
)
ENDED = re.compile(r"""[.!?…:][\s"'”“’»«)\]*]*(</\w+>)*$""")


def margin(line: str) -> str:
    return (MARGIN.match(line) or [""])[0]


def marker(line: str) -> str:
    return (MARKER.match(line, len(margin(line))) or [""])[0]


def continued(lines: list[str]) -> list[bool]:
    """For each line, whether the next goes on with its paragraph.

    Text is wrapped if most of its full lines end within a sentence, and the
    next line then mostly begins in lower case. That is not so of a word list,
    nor of a corpus with a sentence to a line.
    """
    bodies = [line[len(margin(line)) :] for line in lines]
    followed = [
        i for i in range(len(lines) - 1) if bodies[i] and bodies[i + 1]
    ]
    lengths = sorted(len(lines[i]) for i in followed)
    width = lengths[len(lengths) * 9 // 10] if lengths else 0
    full = {
        i
        for i in followed
        if len(lines[i]) + len(bodies[i + 1].split()[0]) >= 0.7 * width
        and "\t" not in bodies[i] + bodies[i + 1]
        and not (bodies[i][0] == "#" or bodies[i][-1] == "\\")
        and not marker(lines[i + 1])
    }
    unended = {i for i in full if not ENDED.search(lines[i])}
    lower = sum(bodies[i + 1][0].islower() for i in unended)
    joins = [False] * len(lines)
    if not (30 <= width <= 130 and len(full) <= 2 * len(unended) <= 4 * lower):
        return joins
    for is_full, group in itertools.groupby(
        range(len(lines)), full.__contains__
    ):
        run = list(group)
        starts = bodies[run[0]][len(marker(lines[run[0]])) :][:1]
        if is_full and unended.intersection(run) and not starts.islower():
            while run and not ENDED.search(lines[run[-1] + 1]):
                run.pop()
            for i in run:
                joins[i] = True
    return joins


def paragraph(lines: list[str]) -> Iterator[Part]:
    yield Part("layout", start := margin(lines[0]) + marker(lines[0]))
    bodies = [lines[0][len(start) :]] + [
        x[len(margin(x)) :] for x in lines[1:]
    ]
    newlines = [f"\n{margin(line)}" for line in lines[1:]]
    for tabs, cell in enumerate(re.split(r"(\t\s*)", "\n".join(bodies))):
        if tabs % 2:
            yield Part("layout", cell)
            continue
        for part in with_newlines(inline_parts(cell), newlines):
            yield part._replace(kind="break") if part.kind == "soft" else part


def parts(text: str, paragraphs: bool) -> Iterator[Part]:
    """Without `paragraphs`, each line is taken whole, as it is."""
    lines = [
        line.rstrip(" ") if line.strip() else "" for line in text.split("\n")
    ]
    joins = (
        continued(lines) if paragraphs and lines[1:] else [False] * len(lines)
    )
    ends = [i + 1 for i, is_joined in enumerate(joins) if not is_joined]
    for start, end in itertools.pairwise([0, *ends]):
        yield Part("layout", "\n" * bool(start))
        if paragraphs:
            yield from paragraph(lines[start:end])
        else:
            yield Part("text", lines[start].strip())
