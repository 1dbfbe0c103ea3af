"""Pairs from formats whose fields have names, such as JSON and TMX."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from .columns import Column, Wish, by_rule, choose, described, words_of
from .languages import language_of
from .places import placed
from .rows import HEAD, as_text


class Record(NamedTuple):
    line: int
    fields: dict[str, Any]
    source: str | None = None  # the field that the file calls the source


def surveyed(
    records: Iterable[Record], are_languages: bool
) -> dict[tuple[str, ...], Column]:
    """The columns, each with the keys that it has in different records.

    Keys such as en-US and en-GB are one column, unless they stand side by side.
    """
    cells: dict[str, list[str]] = defaultdict(list)
    shapes, sources = Counter[tuple[str, ...]](), Counter[str | None]()
    for _, fields, source in records:
        shapes[tuple(fields)] += 1
        sources[source] += 1
        for key, value in fields.items():
            if len(cells[key]) < HEAD:
                is_text = isinstance(value, str | list)  # a list is refused
                cells[key].append(str(value) if is_text else "")

    def together(*keys: str) -> int:
        return sum(n for shape, n in shapes.items() if set(keys) <= set(shape))

    [(source, _), *_] = sources.most_common() or [(None, 0)]
    found: dict[tuple[str, ...], Column] = {}
    for key in dict.fromkeys(sum(sorted(shapes, key=len, reverse=True), ())):
        column = described(key, cells[key])
        if are_languages:
            column = column._replace(language=language_of(key), is_text=True)
        alike = (
            keys
            for keys, other in found.items()
            if column.language and column.language == other.language
            if 2 * together(key, keys[0]) <= together(key)
        )
        if same := next(alike, None):
            found = {(*k, key) if k == same else k: found[k] for k in found}
        else:
            found[key,] = column
    codes = [keys for keys in found if source in keys] or [
        keys
        for keys, c in found.items()
        if source and c.language == language_of(source)
    ]
    return found | {keys: found[keys]._replace(role=0) for keys in codes[:1]}


def english_first(columns: dict[Any, Column], wish: Wish) -> dict[Any, Column]:
    """The order of keys, or of a zip's files, says nothing."""
    if wish.columns or any(s[1:] for s in by_rule([*columns.values()], wish)):
        return columns
    return dict(sorted(columns.items(), key=lambda kc: kc[1].language != "en"))


def record_pairs(
    read: Callable[[], Iterator[Record]],
    wish: Wish,
    name: object,
    are_languages: bool = False,
) -> Iterator[tuple[str, str]]:
    """Where a later record may bring another field, all are read twice."""
    records = read()
    if not (head := list(itertools.islice(records, HEAD))):
        return
    found = surveyed(head, are_languages)
    if are_languages or not all(by_rule([*found.values()], wish)):
        found = surveyed(read(), are_languages)
    found = english_first(found, wish)
    chosen = choose([*found.values()], wish, name)
    # Of a language's variants, the one that was asked for comes first.
    asked = [words_of(x) for x in (*wish.columns, *wish.languages)]
    sides = [
        sorted([*found][i], key=lambda k: words_of(k) not in asked)
        for i in chosen
    ]
    for record in itertools.chain(head, records):
        source, target = (text_in(record, keys, name) for keys in sides)
        yield placed(source, target, (name, record.line))


def text_in(record: Record, keys: list[str], name: object) -> str:
    key = next((key for key in keys if key in record.fields), keys[0])
    text = as_text(value := record.fields.get(key)).strip()
    # JSON can hold half of a surrogate pair, which UTF-8 can't encode.
    broken = text.encode(errors="replace").decode() != text
    if broken or isinstance(value, list | dict | bytes):
        raise ValueError(
            f"Line {record.line} of {name} has no plain text in {key}."
        )
    return text
