"""The options that several commands share, and the data that they name."""

import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from ..files import Pair, read_parallel


def option(metavar: str, help: str, *names: str) -> Any:
    return Option(*names, metavar=metavar, help=help, show_default=False)


Folder = Annotated[
    Path | None, option("DIR", "A model folder. Default: the bundled model.")
]
Beam = Annotated[
    int | None, option("N", "Beam width; 1 is greedy. Default: the model's.")
]
Device = Annotated[
    str | None,
    option("NAME", "cpu, cuda, cuda:N or mps. Default: the fastest."),
]
Threads = Annotated[
    int | None, option("N", "CPU threads. Default: one for each core.")
]
Encoding = Annotated[
    str, option("NAME", "The encoding of the text read. Default: utf-8.")
]

Corpus = Annotated[
    list[str] | None, option("NAME", "toy, multi30k or multi30k-tok.")
]
Languages = Annotated[
    str | None, option("XX-YY", "The direction of --corpus. Default: en-de.")
]
Source = Annotated[
    list[Path] | None, option("FILE", "Sentences, one on each line.")
]
Target = Annotated[
    list[Path] | None, option("FILE", "Their translations, line by line.")
]
Pairs = Annotated[
    list[Path] | None,
    option("FILE", "Sentences and translations, as TSV or a .csv file."),
]
Columns = Annotated[
    str | None,
    option("A,B", "The two columns of --pairs, by header name or number."),
]


def own_files(
    sources: list[Path] | None,
    targets: list[Path] | None,
    tables: list[Path] | None,
    columns: str | None,
    encoding: str,
) -> list[Iterable[Pair]]:
    """The pairs of each corpus in the user's files, yet to be read."""
    from ..tables import read_pairs

    sources, targets, tables = sources or [], targets or [], tables or []
    if len(sources) != len(targets):
        raise ValueError(
            "Each --source needs a --target, in the same order, and each "
            "--validation-source a --validation-target."
        )
    for path in (*sources, *targets, *tables):
        if not path.expanduser().exists():  # before the others are read
            raise FileNotFoundError(
                f"There is no file {path}. Check the path."
            )
    names = None if columns is None else columns.split(",")
    aligned = zip(sources, targets, strict=True)
    return [
        *(read_parallel(*both, encoding=encoding) for both in aligned),
        *(
            read_pairs(path, columns=names, encoding=encoding)
            for path in tables
        ),
    ]


def named_corpora(
    names: list[str] | None, split: str, languages: str | None
) -> list[Iterable[Pair]]:
    from ..corpus import load_corpus

    if languages and not names:
        raise ValueError("--languages is for --corpus. Leave it out.")
    return [load_corpus(n, split, languages or "en-de") for n in names or []]


def joined(corpora: list[Iterable[Pair]]) -> Iterator[Pair]:
    if not corpora:
        raise ValueError(
            "Name the data: --corpus NAME, or --source FILE --target FILE, "
            "or --pairs FILE."
        )
    return itertools.chain.from_iterable(corpora)


def check_columns(columns: str | None, *tables: list[Path] | None) -> None:
    if columns is not None and not any(tables):
        raise ValueError("--columns is for --pairs. Leave it out.")
