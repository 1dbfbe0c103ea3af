"""Markdown, as CommonMark with GitHub's tables."""

import itertools
import re
from collections.abc import Iterator
from typing import Any

from ..passages import Kind, Part
from . import html
from .inline import inline_parts, parser, with_newlines

FRONT_MATTER = re.compile(r"(?s)(---|\+\+\+)\n\w[^\n]*[:=].*?\n\1\n")
# A task's box, a footnote's label, or the kind of one of GitHub's alerts.
LABEL = re.compile(r"\[[ xX]\] +|\[\^[^]]+\]: +|\[![A-Z]+\]\s*")
FOOTNOTE = re.compile(r"(\[\^[^]\s]+\])")
KINDS: tuple[Kind, Kind] = "text", "point"
IMAGE = re.compile(r"(!\[)([^][]+)(\]\([^\n]*\))")


def paragraph(content: str, env: Any) -> list[Part]:
    if image := IMAGE.fullmatch(content):  # which has only its description
        return [
            Part("layout", image[1]),
            *inline_parts(image[2], env),
            Part("layout", image[3]),
        ]
    if content.startswith("$$"):  # an equation
        return [Part("layout", content)]
    label = (LABEL.match(content) or [""])[0]
    found = [Part("layout", label)]
    for part in inline_parts(content[len(label) :], env):
        is_plain = part.kind == "text" and not part.text
        pieces = FOOTNOTE.split(part.raw) if is_plain else []
        found += (
            map(Part, itertools.cycle(KINDS), pieces) if pieces else [part]
        )
    return found


def parts(source: str) -> Iterator[Part]:
    """The parser gives each block's lines, and its text is found in those."""
    front = (FRONT_MATTER.match(source) or [""])[0]
    source, env, done = source[len(front) :], {}, 0  # type: ignore[var-annotated]
    starts = [0, *(newline.end() for newline in re.finditer("\n", source))]
    yield Part("layout", front)
    tokens = parser().parse(source, env)
    for before, token in itertools.pairwise(tokens[:1] + tokens):
        if (
            token.type not in ("inline", "html_block")
            or not token.content.strip()
        ):
            continue
        lines = [line.lstrip() for line in token.content.strip().split("\n")]
        if before.type in ("th_open", "td_open"):
            lines = [lines[0].replace("|", "\\|")]
        at, gaps = max(done, starts[token.map[0]]), []
        for line in lines:
            at = source.index(line, at)
            gaps.append(source[done:at])
            done = at = at + len(line)
        content = "\n".join(lines)
        found = (
            paragraph(content, env)
            if token.type == "inline"
            else html.parts(content)
        )
        yield Part("layout", gaps[0])
        yield from with_newlines(found, gaps[1:])
    yield Part("layout", source[done:])
