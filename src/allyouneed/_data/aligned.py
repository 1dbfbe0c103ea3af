"""Pairs from two files in which line n translates line n."""

import itertools
from collections.abc import Iterator

from .archives import Source
from .places import placed


def aligned(
    source: Source, target: Source, encoding: str
) -> Iterator[tuple[str, str]]:
    files = source.lines(encoding), target.lines(encoding)
    sources, targets, surplus, name = 0, 0, False, source.name
    for first, second in itertools.zip_longest(*files):
        sources += first is not None
        targets += second is not None
        if sources == targets:
            yield placed(first, second, (name, sources))
        elif (first or second or "").strip():  # editors add blank last lines
            surplus = True
    if surplus:
        raise ValueError(
            f"{name} has {sources} lines but {target.name} has {targets}. "
            "Each line needs its translation on the same line of the other "
            "file."
        )
