"""The rows of tab-separated files, CSV files and spreadsheets."""

import contextlib
import csv
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator

import python_calamine

from .._support.messages import warn
from .archives import Source, listing

Row = tuple[int, list[str]]  # its line, and its cells
HEAD = 100  # rows from which a table's layout is judged
MAX_SHEET = 10**9  # bytes, unpacked: a spreadsheet is read whole
QUOTED = re.compile(r'"(?:[^"]|"")*+"')


def csv_rows(
    lines: Iterable[str], delimiter: str, name: object
) -> Iterator[Row]:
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
            f"Line {number} of {name} is not valid CSV ({error}). Look there "
            "for a quotation mark that is unclosed, or not doubled."
        ) from error


def delimiter_of(head: list[str]) -> str:
    """The delimiter that gives the most rows the same number of cells.

    `csv.Sniffer` counts characters, and is misled by the commas in sentences.
    """

    def rows_alike(delimiter: str) -> int:
        widths: Counter[int] = Counter()
        with contextlib.suppress(ValueError):
            for _, cells in csv_rows(head, delimiter, ""):
                widths[len(cells)] += len(cells) > 1
        return max(widths.values(), default=0)

    return max("\t;,", key=rows_alike)  # ties go to the rarest in text


def is_escaped(cell: str) -> bool:
    """Whether a spreadsheet has quoted it, and doubled the marks within."""
    return '""' in cell[1:-1] and QUOTED.fullmatch(cell) is not None


def quotes_as_csv(head: list[str]) -> bool:
    """Whether a TSV file's quotation marks are CSV quoting, and not text.

    In a corpus they are text, and often unpaired. A spreadsheet puts them
    around every cell, or around each cell that needs them.
    """
    cells = [
        cell for line in head for cell in line.split("\t") if cell.strip()
    ]
    if any('"' in cell.strip('"').replace('""', "") for cell in cells):
        return False
    quoted = [cell for cell in cells if QUOTED.fullmatch(cell)]
    with_commas = [cell for cell in cells if "," in cell]
    return any(map(is_escaped, quoted)) or (
        len(quoted) > 3 and quoted in (cells, with_commas)
    )


def unescaped(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if is_escaped(cell) else cell


def text_rows(source: Source, encoding: str, is_csv: bool) -> Iterator[Row]:
    rest = source.lines(encoding)
    head = list(itertools.islice(rest, HEAD))
    lines = itertools.chain(head, rest)
    if is_csv or quotes_as_csv(head):
        delimiter = delimiter_of(head) if is_csv else "\t"
        yield from csv_rows(lines, delimiter, source.name)
        return
    for number, line in enumerate(lines, start=1):
        cells = line.split("\t")
        yield number, list(map(unescaped, cells)) if '""' in line else cells


def sheet_rows(source: Source) -> Iterator[Row]:
    """The rows of the first sheet that has anything on it."""
    if source.path.suffix.lower() != ".xls":  # the others are zips
        listing(source.path, MAX_SHEET)
    try:
        with python_calamine.load_workbook(source.path) as book:
            sheets = map(book.get_sheet_by_name, book.sheet_names)
            filled = [sheet for sheet in sheets if sheet.height]
    except python_calamine.CalamineError as error:
        raise ValueError(
            f"{source.path} can't be read as a spreadsheet ({error})."
        ) from error
    if others := ", ".join(sheet.name for sheet in filled[1:]):
        warn(f"Only the first sheet of {source.path} is read, not {others}.")
    for sheet in filled[:1]:
        for number, row in enumerate(sheet.to_python(False), start=1):
            yield number, list(map(as_text, row))


def as_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else str(value)
