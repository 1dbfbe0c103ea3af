"""Puts a passage's marks back, around the matching words of its translation."""

import re
from collections.abc import Iterator

import numpy as np

from .alignment import Alignment
from .passages import Passage, Span

# Only before a word, since a line that began with "-" would become a list.
GAP = re.compile(r' (?=[^\W\d_]|["„“«(])|(?<=[、-鿿])(?=[ぁ-鿿])')


def best_run(gains: np.ndarray) -> tuple[int, int]:
    """The start and the end of the non-empty run with the largest sum."""
    sums = np.concatenate([[0], gains.cumsum()])
    end = 1 + int((sums[1:] - np.minimum.accumulate(sums[:-1])).argmax())
    return int(sums[:end].argmin()), end


def placed(
    span: Span, source: str, links: list[Alignment], units: np.ndarray
) -> Iterator[tuple[int, int, str]]:
    """The marks within a span that covers these (start, end) of a translation.

    Each has its place, and a rank among those of that place.
    """
    is_free, (start, _), (_, end) = (
        np.ones(len(units), bool),
        units[0],
        units[-1],
    )
    first = sum(int((link.targets[:, 0] < start).sum()) for link in links)

    def gains(start: int, end: int) -> np.ndarray:
        every = np.concatenate([link.gains(start, end) for link in links])
        return every[first : first + len(units)]

    for each in span.inner:
        words = source[each.start : each.end].strip()
        before = source[span.start : each.start].strip()
        after = source[each.end : span.end].strip()
        if words and is_free.any():
            run = best_run(
                np.where(is_free, gains(each.start, each.end), -1e6)
            )
            a, b = run if before or after else (0, len(units))
            is_free[a:b] = False
            inner = sorted(
                placed(each, source, links, units[a:b]), key=lambda m: m[:2]
            )
            yield units[a, 0], 2, each.before
            yield from (
                (at, 2 * (at < units[b - 1, 1]), m) for at, _, m in inner
            )
            yield units[b - 1, 1], 0, each.after
        elif words or not after:  # with no unit left, it keeps its own words
            yield end, 3, " " * bool(words) + each.around(words)
        elif not before:
            yield start, 1, each.around("")
        else:  # a point follows the word that it touched, or precedes the next
            follows = source[each.start - 1] != " "
            at = each.start - follows
            unit = units[gains(at, at + 1).argmax()]
            yield unit[int(follows)], 1, each.around("")


def break_lines(passage: Passage, text: str, letters: list[str]) -> None:
    """At about the same shares of the text's length as in the source."""
    gaps, source = [gap.span() for gap in GAP.finditer(text)], passage.text
    for done, (place, part) in enumerate(passage.breaks, start=1):
        if not gaps:
            letters[-1] += part.raw * (part.kind == "break")
            continue
        wanted = place / len(source) * len(text)
        bonus = 12 * (source[place - 1] in ",.!?")  # for a pause after a pause
        usable = gaps[: max(1, len(gaps) - len(passage.breaks) + done)]
        costs = [
            abs(a - wanted) - bonus * (text[a - 1] in ",.!?")
            for a, _ in usable
        ]
        (a, b), *gaps = gaps[costs.index(min(costs)) :]
        letters[a] = part.raw + letters[a] * (a == b)


def written(passage: Passage, text: str, links: list[Alignment]) -> str:
    """A passage's translation, with its source's marks, atoms and breaks."""
    letters = [passage.escapes.get(c) or passage.escape(c) for c in text] + [
        ""
    ]
    for name, raw in passage.atoms.items():
        places = [found.start() for found in re.finditer(name, text)]
        for at in places:  # once, however often the model wrote it
            letters[at : at + 2] = raw * (at == places[0]), ""
        letters[-2] += f" {raw}" * (not places)
    break_lines(passage, text, letters)
    if links:
        units = np.concatenate([link.targets for link in links])
        marks = placed(passage.whole, passage.text, links, units)
        for at, _, mark in sorted(marks, key=lambda m: m[:2])[::-1]:
            letters[at] = mark + letters[at]
    return "".join(letters)
