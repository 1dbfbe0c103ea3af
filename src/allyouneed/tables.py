"""Sentence pairs from a corpus in one file, as it was downloaded or saved."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from ._data import records, rows, structured
from ._data.aligned import aligned
from ._data.archives import Source, sources_in
from ._data.columns import Wish, choose, described
from ._data.layout import table_pairs
from ._data.memories import xml_records
from ._data.reading import Reading
from .files import Pair
from .tokenizer import normalize

__all__ = ["read_pairs"]

_SHEETS = ".xlsx", ".xlsm", ".xls", ".ods"
_XML = ".tmx", ".xliff", ".xlf", ".sdlxliff", ".mqxliff", ".mxliff", ".xml"
_RECORDS = {
    **dict.fromkeys(_XML, xml_records),
    **dict.fromkeys([".jsonl", ".ndjson"], structured.json_lines),
    **dict.fromkeys([".po", ".pot"], structured.po_records),
    ".json": structured.json_records,
    ".parquet": structured.parquet_records,
}
_UNREAD = re.compile(
    r"\.(apkg|arrow|db|docx?|epub|feather|html?|mo|numbers|odt|pdf|pkl|pptx?"
    r"|properties|resx|rtf|sdltm|sgm|sqlite|srt|strings|tbx|vtt|xlsb|ya?ml)"
)


def read_pairs(
    path: str | Path,
    *,
    columns: Sequence[str | int] | None = None,
    encoding: str = "utf-8",
    languages: str | None = None,
) -> Iterator[Pair]:
    """Pairs from TSV, CSV, a spreadsheet, JSON, Parquet, TMX, XLIFF or PO.

    The file's suffix gives the format, and an unknown suffix means TSV. Text
    may be compressed, or in a zip, which may also hold two aligned files.
    `columns` picks the source and the target by name, or by number from 1.
    Without it, `languages` such as "de-en" picks the columns in those. Given
    to `train`, `evaluate` or `score`, it takes the model's by default.
    """
    return Reading(partial(_pairs, path, columns, encoding), languages)


def _pairs(
    path: str | Path,
    columns: Sequence[str | int] | None,
    encoding: str,
    languages: str | None,
) -> Iterator[Pair]:
    names = [normalize(str(column)) for column in columns or []]
    different = {name.casefold() for name in names}
    if columns is not None and not len(names) == len(different) == 2:
        raise ValueError(
            "--columns takes two columns, such as English,German."
        )
    wish = Wish(names, languages.split("-") if languages else [])
    source, *others = sources_in(path)
    if others:
        return aligned(*_two_files([source, *others], wish), encoding)
    suffix = source.inner.suffix.lower()
    if _UNREAD.fullmatch(suffix):
        raise ValueError(
            f"{source.name} is a {suffix} file, which we don't read. Save its "
            "pairs as TSV, CSV, a spreadsheet, JSON, TMX, XLIFF or PO."
        )
    if suffix in (*_SHEETS, ".parquet") and source.inner != source.path:
        raise ValueError(f"Unpack {source.name} first.")
    if suffix in _SHEETS:
        return table_pairs(rows.sheet_rows(source), wish, source.name, "sheet")
    if suffix in _RECORDS:
        read = partial(_RECORDS[suffix], source, encoding)
        return records.record_pairs(read, wish, source.name, suffix in _XML)
    found = rows.text_rows(source, encoding, suffix == ".csv")
    return table_pairs(
        found, wish, source.name, "csv" if suffix == ".csv" else "tsv"
    )


def _two_files(members: list[Source], wish: Wish) -> tuple[Source, Source]:
    """Of files whose names differ only in a side's name, as OPUS's do."""
    names = [re.split("([./_-])", str(member.inner)) for member in members]
    start = len(os.path.commonprefix(names))
    end = len(os.path.commonprefix([name[start:][::-1] for name in names]))
    sides = ["".join(name[start : len(name) - end]) for name in names]
    columns = {m: described(s) for m, s in zip(members, sides, strict=True)}
    if any(
        not c.language and c.role is None and c.name != "id"
        for c in columns.values()
    ):
        listed = ", ".join(member.member for member in members[:8])
        raise ValueError(
            f"{members[0].path} holds {listed}. That is neither one table nor "
            "a file for each language: unpack it, and name the files to read."
        )
    columns = {m: c._replace(is_text=True) for m, c in columns.items()}
    columns = records.english_first(columns, wish)
    source, target = choose([*columns.values()], wish, members[0].path)
    return [*columns][source], [*columns][target]
