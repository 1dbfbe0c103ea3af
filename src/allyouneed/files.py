"""Lines and sentence pairs from text files."""

import gzip
import itertools
import zlib
from collections.abc import Iterator
from pathlib import Path

from ._support.lines import decoded
from ._support.places import placed

__all__ = ["Pair", "read_lines", "read_parallel"]

Pair = tuple[str, str]


def read_lines(path: str | Path, *, encoding: str = "utf-8") -> Iterator[str]:
    """The lines of a text file, gzipped if its name ends in `.gz`.

    Unlike `str.splitlines`, it doesn't split at U+2028, U+0085 or a form
    feed. Those occur inside sentences, and would put two files out of step.
    """
    path = Path(path).expanduser()
    if not path.exists():
        raise FileNotFoundError(f"There is no file {path}. Check the path.")
    packed = path.suffix.lower() == ".gz"
    try:
        with gzip.open(path) if packed else path.open("rb") as file:
            yield from decoded(file, path, encoding)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise ValueError(
            f"{path} is not a whole gzip file. Fetch it again, or "
            "drop the .gz from its name if it is plain text."
        ) from error


def read_parallel(
    source: str | Path, target: str | Path, *, encoding: str = "utf-8"
) -> Iterator[Pair]:
    """Pairs from two files in which line n translates line n."""
    files = (read_lines(path, encoding=encoding) for path in (source, target))
    sources, targets, surplus = 0, 0, False
    for first, second in itertools.zip_longest(*files):
        sources += first is not None
        targets += second is not None
        if sources == targets:
            yield placed(first, second, (source, sources))
        elif (first or second or "").strip():  # editors add blank last lines
            surplus = True
    if surplus:
        raise ValueError(
            f"{source} has {sources} lines but {target} has {targets}. Each "
            "line needs its translation on the same line of the other file."
        )
