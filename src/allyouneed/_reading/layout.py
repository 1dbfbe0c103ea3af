"""Finds the header and the two columns in a table's rows, and gives pairs."""

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from .._support.messages import say, warn
from .._support.places import placed
from ..tokenizer import normalize
from .names import holds_text, matches, names_a_side
from .rows import HEAD, Row

ENDS_A_SENTENCE = re.compile(r"[.!?…。！？।؟][\"'”“’»«)\s]*$")
ONE_OR_TWO_WORDS = re.compile(r"\w+([ -]\(?\w+\)?)?")


def filled(row: Row) -> list[int]:
    return [column for column, cell in enumerate(row[1]) if cell.strip()]


def cells_of(row: Row, columns: Iterable[int]) -> list[str]:
    cells = row[1]
    return [cells[c].strip() if c < len(cells) else "" for c in columns]


def named(
    head: list[Row], names: Sequence[str], name: object
) -> tuple[int, list[int]]:
    """How many rows precede the pairs, and the columns with these names."""
    for place, (number, cells) in enumerate(head):
        found = [matches(wanted, cells) for wanted in names]
        if all(found) and found[0] != found[1]:
            if any(len(columns) > 1 for columns in found):
                raise ValueError(
                    f"Line {number} of {name} has two columns of one name. "
                    "Rename one, or give --columns as numbers."
                )
            return place + 1, [column for [column] in found]
    widest = max(head, key=lambda row: len(filled(row)))
    seen = ", ".join(normalize(cell)[:40] for cell in widest[1] if cell)
    raise ValueError(
        f"{name} has no header with the columns {' and '.join(names)}. Line "
        f"{widest[0]} has: {seen}. Correct --columns."
    )


def is_header(first: list[str], below: list[list[str]]) -> bool:
    """Whether `first` names languages, or has labels unlike the rows below."""

    def no_sentence(cell: str) -> bool:
        return 0 < len(cell.split()) <= 5 and not ENDS_A_SENTENCE.search(cell)

    if all(no_sentence(cell) and names_a_side(cell) for cell in first):
        return True
    return any(
        all(map(like, first))
        and sum(all(map(like, cells)) for cells in below) < len(below) / 4
        for like in (no_sentence, ONE_OR_TWO_WORDS.fullmatch)
    )


def text_columns(wide: list[Row], used: list[int], name: object) -> list[int]:
    """The columns that hold text below the first row, a possible header."""
    sides = zip(*(cells_of(row, used) for row in wide[1:]), strict=True)
    others = [
        c for c, s in zip(used, sides, strict=False) if not holds_text(s)
    ]
    text = [column for column in used if column not in others]
    if len(text) >= 2 or len(wide) < 3:  # two rows are too few to tell
        return text if len(text) >= 2 else used
    [sample] = cells_of(wide[1], others[:1])
    raise ValueError(
        f"Column {others[0] + 1} of {name} has numbers or keys, such as "
        f"{sample!r}, and there are no two columns of sentences. Choose the "
        "columns with --columns, by header name or by number."
    )


def unnamed(
    head: list[Row], columns: list[int], name: object, is_csv: bool
) -> tuple[int, list[int]]:
    """How many rows precede the pairs, and the columns: given or guessed."""
    wide = [row for row in head if len(filled(row)) > 1]
    if not wide:
        return 0, columns or [0, 1]
    used = sorted({column for row in wide for column in filled(row)})
    if columns and max(columns) > used[-1]:
        raise ValueError(
            f"{name} has no column {max(columns) + 1}. Correct --columns."
        )
    text = columns or text_columns(wide, used, name)
    sides = [c for c in text if names_a_side(*cells_of(wide[0], [c]))]
    chosen = text[:2]
    if len(sides) == 2 and is_header(cells_of(wide[0], sides), []):
        chosen = sides
    first, *below = (cells_of(row, chosen) for row in wide)
    which = (
        f"{chosen[0] + 1} and {chosen[1] + 1} of the {used[-1] + 1} columns"
    )
    if is_header(first, below):
        say(
            f"Line {wide[0][0]} of {name} looks like a header, so the pairs "
            f"are read from below it: {' to '.join(first)}."
        )
        return head.index(wide[0]) + 1, chosen
    if is_csv and len(text) > 2 and is_cut_at_commas(wide, text):
        raise ValueError(
            f"The pairs of {name} would be {which}: {first[0]!r} and "
            f"{first[1]!r}. Put quotation marks around sentences that contain "
            "the separator, or if that is right, say so with --columns."
        )
    if len(used) > 2 and not columns:
        say(f"The pairs of {name} are {which}. See --columns.")
    return 0, chosen


def is_cut_at_commas(wide: list[Row], text: list[int]) -> bool:
    ends = [
        [bool(ENDS_A_SENTENCE.search(c)) for c in cells_of(row, text) if c]
        for row in wide
    ]
    return sum(e[-1:] > e[:1] for e in ends) >= len(wide) / 2


def usual_width(rows: list[Row]) -> int:
    """The largest common row width. A few rows may have a note in addition."""
    widths = Counter(filled(row)[-1] + 1 for row in rows)
    common = [
        w for w, count in widths.items() if count > max(1, len(rows) / 4)
    ]
    return max(common or [min(widths, default=0)])


def table_pairs(
    rows: Iterable[Row],
    names: list[str],
    languages: list[str],
    name: object,
    kind: str,
) -> Iterator[tuple[str, str]]:
    """`kind` is tsv, csv or sheet."""
    rows = (row for row in rows if "".join(row[1]).strip())
    if not (head := list(itertools.islice(rows, HEAD))):
        return
    headers = [r for r in head if all(matches(x, r[1]) for x in languages)]
    if languages and not names and len(headers) == 1:
        names = languages
    if all(re.fullmatch("[1-9][0-9]*", each) for each in names):
        numbers = [int(each) - 1 for each in names]
        skip, chosen = unnamed(head, numbers, name, kind == "csv")
    else:
        skip, chosen = named(head, names, name)
    width = len(head[skip - 1][1]) if skip else usual_width(head)
    if kind == "csv" and not skip:  # CSV writes empty cells too
        [(width, _)] = Counter(len(cells) for _, cells in head).most_common(1)
    slipped = []
    for row in itertools.chain(head[skip:], rows):
        number, cells = row
        if len(cells) == 1 and (width == 1 or kind == "tsv"):
            raise ValueError(
                f"Line {number} of {name} has one column. Each line needs a "
                "sentence, a tab and its translation, or in a file named "
                ".csv, a comma or a semicolon between them."
            )
        surplus = cells[max(width, max(chosen) + 1) :]
        if kind == "sheet" or not "".join(surplus).strip():
            source, target = cells_of(row, chosen)
            yield placed(source, target, (name, number))
        elif kind == "tsv":  # skip it: large corpora have a few such rows
            slipped.append(number)
        else:
            raise ValueError(
                f"Line {number} of {name} has {len(cells)} cells, but the "
                f"table has {width}. Put quotation marks around a sentence "
                "that contains the separator."
            )
    if slipped:
        warn(
            f"Left out {len(slipped):,} of the lines of {name}, which have "
            f"more tabs than the others: line {', '.join(map(str, slipped[:20]))}"
            f"{' and more' * (len(slipped) > 20)}."
        )
