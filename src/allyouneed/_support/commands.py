"""The commands. Each imports what it needs, so `--help` waits for nothing."""

import functools
import gc
import importlib
import json
import os
import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ..files import read_lines
from .lines import decoded
from .options import (
    Beam,
    Columns,
    Corpus,
    Device,
    Encoding,
    Folder,
    Languages,
    Pairs,
    Source,
    Target,
    Threads,
    check_columns,
    joined,
    named_corpora,
    option,
    own_files,
)

app = typer.Typer(
    help="Train and run the Transformer of 'Attention Is All You Need'.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def set_up_cpu(threads: int | None) -> None:
    if "torch" not in sys.modules:
        # Importing it makes many objects that last as long as the process.
        # Keep the garbage collector from searching them, now and at exit.
        gc.disable()
        importlib.import_module("torch")
        gc.freeze()
        gc.enable()
    import torch

    from ..device import keep_freed_memory

    keep_freed_memory()
    if threads is not None:
        if not 1 <= threads <= 1024:
            raise ValueError(
                f"--threads must be from 1 to 1024, not {threads}."
            )
        torch.set_num_threads(threads)


@app.command("translate")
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
) -> None:
    """Translate sentences, a file, or else standard input."""
    if text and file:
        raise ValueError("Give sentences or --input, not both.")
    set_up_cpu(threads)
    from ..translator import Translator
    from .documents import Document, as_they_arrive, in_blocks
    from .limits import usual_batch_size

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
    search = functools.partial(
        translator.translate, beam=beam, batch_size=batch_size
    )
    try:
        for block in document.translate(blocks, search):
            typer.echo("\n".join(block).encode())  # UTF-8, whatever the locale
    except BrokenPipeError:
        # Or Python would try to flush the same output again, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)  # as a shell reports a closed pipe


@app.command("train")
def train_command(
    out: Annotated[Path, option("DIR", "A new folder for the model.")],
    corpus: Corpus = None,
    languages: Languages = None,
    source: Source = None,
    target: Target = None,
    pairs: Pairs = None,
    validation_source: Source = None,
    validation_target: Target = None,
    validation_pairs: Pairs = None,
    columns: Columns = None,
    encoding: Encoding = "utf-8",
    recipe: Annotated[
        str | None,
        option(
            "NAME|FILE",
            "default, record, base, big, rnn, convs2s, bytenet, or a TOML "
            "file. Default: one sized to the corpus.",
        ),
    ] = None,
    init: Annotated[
        str | None, option("DIR", "Fine-tune this model folder, or bundled.")
    ] = None,
    minutes: Annotated[
        float | None, option("M", "Train for this long.")
    ] = None,
    steps: Annotated[
        int | None, option("N", "Train for N steps. Default: the recipe's.")
    ] = None,
    seed: Annotated[int, option("N", "Fixes all chance. Default: 0.")] = 0,
    resume: Annotated[
        bool, Option("--resume", help="Go on with the run in --out.")
    ] = False,
    device: Device = None,
    threads: Threads = None,
) -> None:
    """Train a model, and leave it in a folder."""
    check_columns(columns, pairs, validation_pairs)
    own = own_files(source, target, pairs, columns, encoding)
    given = validation_source, validation_target, validation_pairs
    judged = own_files(*given, columns, encoding)
    training = joined(named_corpora(corpus, "train", languages) + own)
    if not own and not judged:
        judged = named_corpora(corpus, "validation", languages)
    from ..training import train

    set_up_cpu(threads)
    train(
        training,
        out,
        validation=joined(judged) if judged else None,
        recipe=recipe,
        init=init,
        steps=steps,
        minutes=minutes,
        seed=seed,
        device=device,
        resume=resume,
    )


@app.command("evaluate")
def evaluate_command(
    model: Folder = None,
    corpus: Corpus = None,
    languages: Languages = None,
    source: Source = None,
    target: Target = None,
    pairs: Pairs = None,
    columns: Columns = None,
    encoding: Encoding = "utf-8",
    beam: Beam = None,
    tokenize: Annotated[
        str | None,
        option(
            "NAME",
            "How BLEU finds words: 13a, intl, char, zh or none. Default: "
            "13a, but none for multi30k-tok.",
        ),
    ] = None,
    as_json: Annotated[
        bool, Option("--json", help="Print one JSON object.")
    ] = False,
    device: Device = None,
    threads: Threads = None,
) -> None:
    """Score a model on your pairs, or on the test split of a corpus."""
    from ..reports import evaluate
    from ..translator import Translator

    tokenize = tokenize or ("none" if corpus == ["multi30k-tok"] else "13a")
    check_columns(columns, pairs)
    own = own_files(source, target, pairs, columns, encoding)
    data = list(joined(named_corpora(corpus, "test", languages) + own))
    set_up_cpu(threads)
    translator = Translator.load(model, device)
    found = evaluate(translator, data, beam=beam, tokenize=tokenize)
    report = (
        "BLEU {bleu:.2f} ± {bleu_margin:.2f} ({signature})\n"
        "chrF {chrf:.2f} ± {chrf_margin:.2f}\n"
        "± is half of the 95% confidence interval, on {sentences} sentences."
    )
    typer.echo(
        (json.dumps(found) if as_json else report.format(**found)).encode()
    )


@app.command("explain")
def explain_command(
    text: Annotated[list[str], Argument(help="Sentences, each in quotes.")],
    out: Annotated[Path, option("PAGE.html", "The file to write.")],
    model: Folder = None,
    device: Device = None,
    threads: Threads = None,
) -> None:
    """Write a page that shows what a model attends to."""
    from ..explain import explain
    from ..translator import Translator

    set_up_cpu(threads)
    explain(text, Translator.load(model, device)).save(out)


@app.command("export")
def export_command(
    format: Annotated[str, option("NAME", "ctranslate2.")],
    out: Annotated[Path, option("DIR", "A new folder for the export.")],
    model: Folder = None,
) -> None:
    """Write a model in the format of another engine."""
    if format != "ctranslate2":
        raise ValueError(f"--format must be ctranslate2, not {format!r}.")
    from ..export import export_ctranslate2
    from ..translator import Translator

    export_ctranslate2(Translator.load(model, "cpu"), out)
