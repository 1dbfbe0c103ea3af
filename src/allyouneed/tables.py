"""Sentence pairs from TSV and CSV files, as people really save them."""

import contextlib
import csv
import itertools
import re
import statistics
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from ._support.messages import say
from ._support.places import placed
from .files import Pair, read_lines
from .tokenizer import normalize

__all__ = ["read_pairs"]

_Row = tuple[int, list[str]]
_HEAD = 100  # rows from which a table's layout is judged


def _csv_rows(
    lines: Iterable[str], delimiter: str, path: Path
) -> Iterator[_Row]:
    ended = (f"{line}\n" for line in lines)
    reader = csv.reader(
        ended, delimiter=delimiter, skipinitialspace=True, strict=True
    )
    number = 1
    try:
        for cells in reader:
            yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(
            f"Line {number} of {path} is not valid CSV ({error}). Look there "
            "for a quotation mark that is unclosed, or not doubled."
        ) from error


def _delimiter(head: list[str], path: Path) -> str:
    """The one under which most rows are equally wide.

    `csv.Sniffer` goes by counts, and sentences are full of commas.
    """

    def rows_alike(delimiter: str) -> int:
        widths: Counter[int] = Counter()
        with contextlib.suppress(ValueError):
            for _, cells in _csv_rows(head, delimiter, path):
                widths[len(cells)] += len(cells) > 1
        return max(widths.values(), default=0)

    return max("\t;,", key=rows_alike)  # on a tie, the rarer in sentences


def _is_csv(path: Path) -> bool:
    return path.name.lower().endswith((".csv", ".csv.gz"))


def _rows(path: Path, encoding: str) -> Iterator[_Row]:
    """The rows that have anything in them."""
    lines = read_lines(path, encoding=encoding)
    rows: Iterator[_Row]
    if _is_csv(path):
        head = list(itertools.islice(lines, _HEAD))
        lines = itertools.chain(head, lines)
        rows = _csv_rows(lines, _delimiter(head, path), path)
    else:  # a corpus's quotation marks are text, and often unpaired
        rows = enumerate((line.split("\t") for line in lines), start=1)
    return (row for row in rows if "".join(row[1]).strip())


def _named(
    head: list[_Row], names: Sequence[str], path: Path
) -> tuple[int, list[int]]:
    """The rows that precede the pairs, and the columns with these names."""
    wanted = [name.casefold() for name in names]
    for place, (number, cells) in enumerate(head):
        labels = [normalize(cell).casefold() for cell in cells]
        if all(name in labels for name in wanted):
            if any(labels.count(name) > 1 for name in wanted):
                raise ValueError(
                    f"Line {number} of {path} has two columns of one name. "
                    "Rename one, or give --columns as numbers."
                )
            return place + 1, [labels.index(name) for name in wanted]
    widest = max(head, key=lambda row: len(_filled(row)))
    seen = ", ".join(normalize(cell)[:40] for cell in widest[1] if cell)
    raise ValueError(
        f"{path} has no header with the columns {' and '.join(names)}. Line "
        f"{widest[0]} has: {seen}. Correct --columns."
    )


def _filled(row: _Row) -> list[int]:
    return [column for column, cell in enumerate(row[1]) if cell.strip()]


def _unnamed(
    head: list[_Row], columns: list[int], path: Path
) -> tuple[int, list[int]]:
    """The rows that precede the pairs, and the columns if none are given."""
    wide = [row for row in head if len(_filled(row)) > 1]
    used = sorted({column for row in wide for column in _filled(row)})
    chosen = columns or used[:2] or [0, 1]
    if columns and used and max(columns) > used[-1]:
        raise ValueError(
            f"{path} has no column {max(columns) + 1}. Correct --columns."
        )
    table = [_cells(row, chosen) for row in wide]
    for side in zip(*table[1:], strict=True):
        if not columns and len(side) > 1 and all(map(str.isdigit, side)):
            raise ValueError(
                f"Line {wide[1][0]} of {path} has the number {side[0]} where "
                "a sentence belongs, and so do the next. Choose the columns "
                "with --columns, by header name or by number."
            )
    label = re.compile(r"\w+([ -]\(?\w+\)?)?")
    labels = [all(map(label.fullmatch, cells)) for cells in table]
    if not any(labels[:1]) or sum(labels[1:]) >= len(labels[1:]) / 4:
        return 0, chosen
    say(
        f"Line {wide[0][0]} of {path} looks like a header, so the pairs are "
        f"read from below it: {' to '.join(table[0])}."
    )
    return head.index(wide[0]) + 1, chosen


def _cells(row: _Row, columns: list[int]) -> list[str]:
    cells = row[1]
    return [cells[c].strip() if c < len(cells) else "" for c in columns]


def read_pairs(
    path: str | Path,
    *,
    columns: Sequence[str | int] | None = None,
    encoding: str = "utf-8",
) -> Iterator[Pair]:
    """Pairs from a tab-separated file, or from CSV if it is named `.csv`.

    `columns` picks the source and the target by header name, or by number
    from 1. The default is the first two.
    """
    path, names = Path(path), [normalize(str(c)) for c in columns or []]
    different = {name.casefold() for name in names}
    if columns is not None and not len(names) == len(different) == 2:
        raise ValueError(
            "--columns takes two columns, such as English,German."
        )
    rows, is_csv = _rows(path, encoding), _is_csv(path)
    head = list(itertools.islice(rows, _HEAD))
    if not head:
        return
    if all(re.fullmatch("[1-9][0-9]*", name) for name in names):
        skip, chosen = _unnamed(head, [int(n) - 1 for n in names], path)
    else:
        skip, chosen = _named(head, names, path)
    widths = [len(cells) for _, cells in head]
    width = widths[skip - 1] if skip else statistics.mode(widths)
    for row in itertools.chain(head[skip:], rows):
        number, cells = row
        if len(cells) == 1 and (width == 1 or not is_csv):
            raise ValueError(
                f"Line {number} of {path} has one column. Each line needs a "
                "sentence, a tab and its translation, or in a file named "
                ".csv, a comma or a semicolon between them."
            )
        if is_csv and "".join(cells[max(width, 2) :]).strip():
            raise ValueError(
                f"Line {number} of {path} has {len(cells)} cells, but the "
                f"table has {width}. Put quotation marks around a sentence "
                "that contains the separator."
            )
        source, target = _cells(row, chosen)
        yield placed(source, target, (path, number))
