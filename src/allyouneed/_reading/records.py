"""Formats whose fields have names: JSON Lines, Parquet and TMX."""

import itertools
import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from .._support.messages import say
from .._support.places import placed
from .archives import MAX_UNPACKED, Source, check_size
from .names import holds_text, matches, names_a_side, words_of
from .rows import HEAD, as_text

Record = tuple[int, dict[str, Any]]  # its line, and its fields


def json_records(source: Source, encoding: str) -> Iterator[Record]:
    for number, line in enumerate(source.lines(encoding), start=1):
        if line.strip():
            try:
                yield number, {**json.loads(line)}
            except (ValueError, TypeError, RecursionError) as error:
                raise ValueError(
                    f"Line {number} of {source.name} is not a JSON object. "
                    'Each line needs one, such as {"en": "...", "de": "..."}.'
                ) from error


def parquet_records(source: Source) -> Iterator[Record]:
    try:
        import pyarrow
        from pyarrow import parquet
    except ImportError as error:
        raise ModuleNotFoundError(
            "Reading Parquet needs the extra `parquet`: pip install pyarrow"
        ) from error
    try:
        with parquet.ParquetFile(source.path, buffer_size=1 << 20) as file:
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            unpacked = sum(group.total_byte_size for group in groups)
            check_size(
                source.path, unpacked, source.path.stat().st_size, MAX_UNPACKED
            )
            batches = (batch.to_pylist() for batch in file.iter_batches(1024))
            yield from enumerate(itertools.chain.from_iterable(batches), 1)
    except (pyarrow.ArrowException, OSError) as error:
        raise ValueError(
            f"{source.path} is not a whole Parquet file. Fetch it again."
        ) from error


def source_first(names: Iterable[str]) -> list[str]:
    """Put the likely source first, since the order of keys says nothing."""

    def rank(name: str) -> tuple[bool, bool, bool]:
        words = set(words_of(name))
        is_target = bool(words & {"target", "tgt", "trg", "output"})
        is_source = bool(words & {"source", "src", "input"})
        return is_target, not is_source, not words & {"en", "eng", "english"}

    return sorted(names, key=rank)


def choose(
    names: list[str],
    wanted: Sequence[str],
    languages: Sequence[str],
    name: object,
) -> list[str]:
    """Two of the names: those wanted, or else the only two, in order."""
    found = []
    for each in wanted or languages:
        numbered = each.isdecimal() and 1 <= int(each) <= len(names)
        found.append([int(each) - 1] if numbered else matches(each, names))
    if found and all(len(f) == 1 for f in found) and found[0] != found[1]:
        return [names[i] for [i] in found]
    sides = names if len(names) == 2 else list(filter(names_a_side, names))
    if wanted or len(sides) != 2:
        raise ValueError(
            f"{name} has {', '.join(names) or 'no text'}. Choose two of them "
            "with --columns."
        )
    say(
        f"The pairs of {name} are read as {' to '.join(sides)}. See --columns."
    )
    return sides


def flattened(fields: dict[str, Any]) -> dict[str, Any]:
    """Flatten nested fields, such as Hugging Face datasets' `translation`."""
    inner = fields.get("translation")
    return inner if isinstance(inner, dict) else fields


def record_pairs(
    records: Iterable[Record],
    wanted: Sequence[str],
    languages: Sequence[str],
    name: object,
    in_order: bool,
) -> Iterator[tuple[str, str]]:
    rows = ((number, flattened(fields)) for number, fields in records)
    if not (head := list(itertools.islice(rows, HEAD))):
        return
    fullest = sorted((fields for _, fields in head), key=len, reverse=True)
    names = list(dict.fromkeys(itertools.chain.from_iterable(fullest)))
    if not (in_order or any(map(str.isdecimal, wanted))):
        names = source_first(names)
    if not wanted and len(names) > 2:
        columns = {n: [fields.get(n) for _, fields in head] for n in names}
        names = [
            n
            for n, cells in columns.items()
            if holds_text([cell for cell in cells if isinstance(cell, str)])
        ]
    chosen = choose(names, wanted, languages, name)
    for number, fields in itertools.chain(head, rows):
        source, target = (text_in(fields, c, number, name) for c in chosen)
        yield placed(source, target, (name, number))


def text_in(
    fields: dict[str, Any], key: str, number: int, name: object
) -> str:
    value = fields.get(key)
    text = as_text(value).strip()
    # JSON can hold half of a surrogate pair, which UTF-8 can't encode.
    broken = text.encode(errors="replace").decode() != text
    if broken or isinstance(value, list | dict | bytes):
        raise ValueError(
            f"Line {number} of {name} has no plain text in {key}."
        )
    return text
