"""Sentence pairs from a corpus in one file, as it was downloaded or saved."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from ._reading import records, rows
from ._reading.aligned import aligned
from ._reading.archives import Source, sources_in
from ._reading.layout import table_pairs
from ._reading.tmx import tmx_records
from .files import Pair
from .tokenizer import normalize

__all__ = ["read_pairs"]

_SHEETS = ".xlsx", ".xlsm", ".xls", ".ods"
_TABLES = ".tsv", ".csv", ".tmx", ".txt", ".tab"


def read_pairs(
    path: str | Path,
    *,
    columns: Sequence[str | int] | None = None,
    encoding: str = "utf-8",
    languages: str | None = None,
) -> Iterator[Pair]:
    """Pairs from TSV, CSV, TMX, JSON Lines, Parquet or a spreadsheet.

    The file's suffix gives the format, and an unknown suffix means TSV. Text
    may be compressed, or in a zip, which may also hold two aligned files.
    `columns` picks the source and the target by name, or by number from 1.
    Without it, `languages` such as "de-en" orders fields with those names.
    """
    names = [normalize(str(column)) for column in columns or []]
    different = {name.casefold() for name in names}
    if columns is not None and not len(names) == len(different) == 2:
        raise ValueError(
            "--columns takes two columns, such as English,German."
        )
    order = languages.split("-") if languages else []
    source, *others = sources_in(path)
    if others:
        files = _by_language([source, *others])
        chosen = records.choose(
            records.source_first(files), names, order, path
        )
        yield from aligned(files[chosen[0]], files[chosen[1]], encoding)
        return
    suffix = source.inner.suffix.lower()
    if suffix in (*_SHEETS, ".parquet") and source.inner != source.path:
        raise ValueError(f"Unpack {source.name} first.")
    if suffix in _SHEETS:
        found = rows.sheet_rows(source)
        yield from table_pairs(found, names, order, source.name, "sheet")
        return
    if suffix == ".tmx":
        fields = tmx_records(source)
    elif suffix in (".jsonl", ".ndjson", ".json"):
        fields = records.json_records(source, encoding)
    elif suffix == ".parquet":
        fields = records.parquet_records(source)
    else:
        kind = "csv" if suffix == ".csv" else "tsv"
        found = rows.text_rows(source, encoding, kind == "csv")
        yield from table_pairs(found, names, order, source.name, kind)
        return
    in_order = suffix == ".tmx"  # which names its source language
    yield from records.record_pairs(
        fields, names, order, source.name, in_order
    )


def _by_language(members: list[Source]) -> dict[str, Source]:
    """Files whose names differ only in a language's code, as OPUS's do."""
    files, stems = {}, set()
    for member in members:
        name = str(member.inner).removesuffix(".txt")
        found = re.fullmatch(r"(|.*[./_-]+?)([a-z]{2,3}(_[A-Z]\w+)?)", name)
        if found and f".{found[2]}" not in _TABLES:
            stems.add(found[1])
            files[found[2]] = member
    if len(stems) != 1 or len(files) != len(members):
        listed = ", ".join(member.member for member in members[:8])
        raise ValueError(
            f"{members[0].path} holds {listed}. That is neither one table nor "
            "a file for each language: unpack it, and name the files to read."
        )
    return files
