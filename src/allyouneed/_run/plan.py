"""Settles a run's recipe, vocabulary and data before its first step."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple

import torch

from .._data.audit import AT_RANDOM, IN_RUNS, audit, draw_sample
from .._data.packing import DATA, Data, Text
from .._data.reading import expect
from .._published.growing import grown_model, with_characters
from .._published.tokenizer import PublishedTokenizer
from .._support.direction import direction_of
from .._support.messages import warn
from .._support.opening import has_published_tokens, in_languages
from .._support.saving import check_rebuildable, folder_files, weights_of
from ..architectures import find_architecture
from ..files import Pair
from ..info import ModelInfo
from ..recipe import Recipe
from ..tokenizer import Tokenizer
from ..translator import Translator
from .checkpoint import Checkpoint, Tensors
from .description import checksum, described
from .growing import grown_tokenizer, grown_weights
from .guard import CHECKPOINT, has_checkpoint
from .run import Inputs, Length, Run
from .sizing import sized_recipe, tuning_recipe, with_shape


class Plan(NamedTuple):
    run: Run
    data: Data
    saved: Tensors | None = None  # of a checkpoint to go on from
    # Of a model to fine-tune: its weights, and its folder's files.
    weights: Tensors | None = None
    files: dict[str, bytes] | None = None


def make_plan(
    out: Path,
    pairs: Iterable[Pair],
    validation: Iterable[Pair] | None = None,
    recipe: Recipe | None = None,
    init: Translator | str | Path | None = None,
    seed: int = 0,
    length: Length | None = None,
    resume: bool = False,
    info: ModelInfo | None = None,
) -> Plan:
    found = has_checkpoint(out, resume)
    saved = Checkpoint.load(out / CHECKPOINT) if found else None
    start = (
        Translator.load(init, "cpu") if isinstance(init, str | Path) else init
    )
    # These two refuse an unknown model before any time is spent on the data.
    if start:
        check_rebuildable(start.model)
    elif recipe:
        find_architecture(recipe.model)
    known = (info, start and start.info, saved and saved.run.info)
    for each, pairs_given in itertools.product(
        filter(None, known), (pairs, validation)
    ):
        expect(pairs_given, direction_of(vars(each)))
    given = None if validation is None else Text(validation, "validation")
    text = Text(pairs, "training")
    judged = given.summary if given else IN_RUNS
    if not given and saved and saved.run.inputs.validation_data == AT_RANDOM:
        judged = AT_RANDOM
    inputs = Inputs(
        text.summary, judged, checksum(start.model) if start else None
    )
    info = described(
        info or ModelInfo(), text, start, saved.run if saved else None
    )
    if saved:
        run = resumed(out, saved.run, recipe, seed, length, inputs)
        prompted = saved.tokenizer.target is not saved.tokenizer
        if prompted and info.languages != run.info.languages:
            raise ValueError(
                f"The run in {out} can't be resumed: its languages were "
                f"{run.info.languages} and are now {info.languages}."
            )
        if run.length != saved.run.length:  # restart the checkpoint average
            saved.tensors["averaged"] = torch.tensor(0)
        data = Data.load(out / DATA, saved.tokenizer)
        if data is None:
            held = given or draw_sample(text, judged, bool(run.inputs.init))[1]
            data = audit(text, held, saved.tokenizer, run.recipe.max_length)
        return Plan(replace(run, info=info), data, saved.tensors)
    sample, sources = draw_sample(text, judged, bool(start))
    weights = files = None
    if start:
        weights = weights_of(start.model, torch.float32)
        if isinstance(start.tokenizer, PublishedTokenizer):
            start = in_languages(start, info.languages, training=True)
            old: Any = start.tokenizer
            tokenizer: Any = with_characters(
                old, itertools.chain(text, given or ())
            )
            shape: Any
            shape, weights = grown_model(
                start.model.config, weights, old, tokenizer
            )
        else:
            tokenizer = grown_tokenizer(start.tokenizer, sample, text.size)
            weights = grown_weights(weights, start.tokenizer, tokenizer)
            shape = replace(start.model.config, vocab_size=len(tokenizer))
        files = folder_files(start)
        recipe = recipe or tuning_recipe(text.size, start, tokenizer)
        recipe = with_shape(recipe, shape)
        if recipe.both_directions and has_published_tokens(start):
            raise ValueError(
                "A published model reads and writes different tokens, so it "
                "can't learn both directions. Set both_directions = 0."
            )
    else:
        recipe = recipe or sized_recipe(text.size, sample)
        tokenizer = new_tokenizer(sample, recipe)
    del sample  # to free memory for the audit
    data = audit(text, given or sources, tokenizer, recipe.max_length)
    length = length or Length("steps", recipe.steps)
    run = Run(recipe, seed, length, inputs, info)
    return Plan(run, data, None, weights, files)


def new_tokenizer(sample: list[Pair], recipe: Recipe) -> Tokenizer:
    if (different := len(set(sample))) < 900:
        warn(
            "This corpus is too small to learn a language from. A model will "
            f"learn its {different} different training pairs by heart, and "
            "translate little else. Find thousands more, or fine-tune a model "
            "with --init."
        )
    texts = itertools.chain.from_iterable(sample)
    return Tokenizer.train(texts, recipe.model.vocab_size)


def resumed(
    out: Path,
    then: Run,
    recipe: Recipe | None,
    seed: int,
    length: Length | None,
    inputs: Inputs,
) -> Run:
    """The saved run, keeping omitted settings. Only its length may change."""
    recipe = recipe or then.recipe
    if then.inputs.init:
        recipe = with_shape(recipe, then.recipe.model)
    if not length and recipe.steps != then.recipe.steps:
        length = Length("steps", recipe.steps)
    inputs = inputs._replace(init=inputs.init or then.inputs.init)
    now = replace(then, recipe=recipe, seed=seed, inputs=inputs)
    if differences := "; ".join(changes(then, now)):
        raise ValueError(
            f"The run in {out} can't be resumed: {differences}. Repeat its "
            "settings, or train into a new folder."
        )
    now = replace(now, length=length or then.length)
    if now.length != then.length and now.done >= 1:
        raise ValueError(
            f"The run in {out} has passed that length already. Give a "
            "greater one, or none to keep its own."
        )
    return now


def changes(then: Run, now: Run) -> Iterator[str]:
    def settings(run: Run) -> Iterator[tuple[str, Any]]:
        yield "architecture", find_architecture(run.recipe.model).name
        yield from asdict(run.recipe.model).items()
        for name, value in vars(run.recipe).items():
            if name not in ("model", "steps"):
                yield name, value
        yield "seed", run.seed
        for name, value in run.inputs._asdict().items():
            yield name.replace("_", " "), value

    for (name, old), (_, new) in zip(*map(settings, (then, now)), strict=True):
        if old != new:
            yield f"{name} was {old} and is now {new}"
            if name == "architecture":  # the other differences follow from it
                return
