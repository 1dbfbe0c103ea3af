"""`allyouneed train`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from .data import (
    check_columns,
    direction,
    joined,
    named_corpora,
    own_files,
    reading_direction,
)
from .options import (
    Columns,
    Corpus,
    Device,
    Encoding,
    Imports,
    Languages,
    Pairs,
    Source,
    Target,
    Threads,
    option,
)
from .process import import_named, set_up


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
            "default, record, minute, base, big, rnn, convs2s, bytenet, a "
            "registered architecture, or a TOML file. "
            "Default: one sized to the corpus.",
        ),
    ] = None,
    init: Annotated[
        str | None,
        option(
            "DIR|NAME",
            "Fine-tune this model folder, this Marian or T5 "
            "model on the hub, or bundled.",
        ),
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
    imports: Imports = None,
    tensorboard: Annotated[
        Path | None, option("DIR", "Write TensorBoard's logs here.")
    ] = None,
    callback: Annotated[
        str | None, option("MODULE:NAME", "Call this with each log record.")
    ] = None,
    terms: Annotated[
        str | None, option("TEXT", "The terms of the data, to be recorded.")
    ] = None,
) -> None:
    """Train a model, and leave it in a folder."""
    check_columns(columns, pairs, validation_pairs)
    languages = direction(languages, out) or direction(None, init)
    order = reading_direction(languages, *filter(None, [init, out]))
    own = own_files(source, target, pairs, columns, encoding, order)
    given = validation_source, validation_target, validation_pairs
    judged = own_files(*given, columns, encoding, order)
    training = joined(named_corpora(corpus, "train", languages) + own)
    if not own and not judged:
        judged = named_corpora(corpus, "validation", languages)
    set_up(threads, imports)
    from ..monitor import TensorBoard
    from ..training import train

    callbacks: list[Any] = [TensorBoard(tensorboard)] if tensorboard else []
    callbacks += [named_function(callback)] if callback else []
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
        callback=lambda record: [each(record) for each in callbacks],
        languages=languages,
        terms=terms,
    )


def named_function(name: str) -> Any:
    module, _, attribute = name.rpartition(":")
    function = module and getattr(import_named(module), attribute, None)
    if not callable(function):
        raise ValueError(f"{name} is no function. Write it as module:name.")
    return function
