"""`allyouneed translate`."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from .._support.lines import decoded
from ..files import read_lines
from .options import (
    Beam,
    Device,
    Encoding,
    Folder,
    Imports,
    Threads,
    option,
)
from .process import print_blocks, set_up


def translate_command(
    text: Annotated[
        list[str] | None, Argument(help="Sentences, each in quotes.")
    ] = None,
    model: Folder = None,
    file: Annotated[
        Path | None, option("FILE", "Sentences, one on each line.", "--input")
    ] = None,
    beam: Beam = None,
    batch_size: Annotated[
        int | None,
        option("N", "Sentences searched together. Default: 64; 512 on a GPU."),
    ] = None,
    paragraphs: Annotated[
        bool, Option("--paragraphs", help="Split each line into sentences.")
    ] = False,
    source_language: Annotated[
        str, option("XX", "Whose rules --paragraphs follows. Default: en.")
    ] = "en",
    encoding: Encoding = "utf-8",
    device: Device = None,
    threads: Threads = None,
    imports: Imports = None,
    candidates: Annotated[
        int | None, option("N", "Print the N best and their scores, as JSON.")
    ] = None,
    temperature: Annotated[
        float | None, option("T", "Sample at this temperature; 1 is plain.")
    ] = None,
    top_p: Annotated[
        float | None, option("P", "Sample from tokens that hold this mass.")
    ] = None,
    seed: Annotated[
        int | None, option("N", "Fixes the samples. Default: 0.")
    ] = None,
) -> None:
    """Translate sentences, a file, or else standard input."""
    if text and file:
        raise ValueError("Give sentences or --input, not both.")
    given = {"temperature": temperature, "top_p": top_p, "seed": seed}
    sampling: Any = {k: v for k, v in given.items() if v is not None}
    if sampling.keys() == {"seed"}:
        raise ValueError("--seed is for sampling: add --temperature 1.")
    if sampling and (beam is not None or candidates is not None):
        raise ValueError("Sampling takes neither --beam nor --candidates.")
    if paragraphs and candidates is not None:
        raise ValueError("--candidates is for sentences, not --paragraphs.")
    set_up(threads, imports)
    from .._support.documents import Document, as_they_arrive, in_blocks
    from .._support.limits import usual_batch_size
    from ..translator import Translator

    translator = Translator.load(model, device)
    document = Document(translator, source_language if paragraphs else None)
    usual = usual_batch_size(translator.model.embedding.weight.device, 1)
    size = 8 * max(batch_size or usual, 64)  # enough for sorting to pay
    if text:
        lines, all_there = iter(text), True
    elif file:
        lines = read_lines(file, encoding=encoding)
        if all_there := file.expanduser().is_file():  # and not a pipe
            document.check(read_lines(file, encoding=encoding))
    else:
        # Detached, or Python would wait at its exit to close it.
        stdin = sys.stdin.detach()  # type: ignore[union-attr]
        lines = decoded(stdin, "standard input", encoding)
        all_there = stdin.seekable()
    blocks = (in_blocks if all_there else as_they_arrive)(lines, size)
    done = 0

    def search(sentences: list[str]) -> list[str]:
        nonlocal done
        start, done = done, done + len(sentences)
        options: Any = {"batch_size": batch_size}
        if sampling:
            return translator.sample(
                sentences, start=start, **sampling, **options
            )
        if candidates is None:
            return translator.translate(sentences, beam=beam, **options)
        found = translator.candidates(
            sentences, candidates, beam=beam, **options
        )
        lists = ([candidate._asdict() for candidate in each] for each in found)
        return [json.dumps(each, ensure_ascii=False) for each in lists]

    print_blocks(document.translate(blocks, search))
