"""Settles a run's recipe, vocabulary and data before its first step."""

import hashlib
import itertools
from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple

import safetensors.torch
import torch

from .._support.folder import weights_of
from .._support.messages import warn
from ..architectures import find_architecture
from ..files import Pair
from ..info import ModelInfo
from ..recipe import Recipe
from ..tokenizer import Tokenizer
from ..translator import Translator
from .audit import audit, draw_sample
from .checkpoint import Checkpoint, Tensors
from .description import described
from .guard import CHECKPOINT, has_checkpoint
from .packing import DATA, Data, Text
from .run import Inputs, Length, Run
from .sizing import sized_recipe, tuning_recipe, with_shape


class Plan(NamedTuple):
    run: Run
    data: Data
    weights: Tensors | None = None  # of a model to fine-tune
    saved: Tensors | None = None  # of a checkpoint to go on from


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
    weights = weights_of(start.model, torch.float32) if start else None
    if kind := start.model if start else recipe and recipe.model:
        find_architecture(kind)  # before any time is spent on the data
    given = None if validation is None else Text(validation, "validation")
    text = Text(pairs, "training")
    judged = given.summary if given else "held out"
    inputs = Inputs(text.summary, judged, checksum(weights))
    info = described(
        info or ModelInfo(), text, start, saved.run if saved else None
    )
    if saved:
        run = resumed(out, saved.run, recipe, seed, length, inputs)
        if run.length != saved.run.length:  # those were for the old end
            saved.tensors["averaged"] = torch.tensor(0)
        data = reloaded(out, saved, text, given)
        return Plan(replace(run, info=info), data, saved=saved.tensors)
    recipe, data = prepared(text, given, recipe, start)
    length = length or Length("steps", recipe.steps)
    return Plan(Run(recipe, seed, length, inputs, info), data, weights)


def checksum(weights: Tensors | None) -> str | None:
    if weights is None:
        return None
    digest = hashlib.sha256(safetensors.torch.save(weights)).hexdigest()
    return f"a model with checksum {digest[:16]}"


def prepared(
    text: Text,
    given: Text | None,
    recipe: Recipe | None,
    start: Translator | None,
) -> tuple[Recipe, Data]:
    """A new run's recipe and data."""
    sample, held = draw_sample(text, hold=not given)
    if start:
        recipe = recipe or tuning_recipe(text.size)
        recipe = with_shape(recipe, start.model.config)
        tokenizer = start.tokenizer
    else:
        recipe = recipe or sized_recipe(text.size, sample)
        texts = itertools.chain.from_iterable(sample)
        tokenizer = Tokenizer.train(texts, recipe.model.vocab_size)
        if (different := len(set(sample))) < 900:
            warn(
                "This corpus is too small to learn a language from. A model "
                f"will learn its {different} different training pairs by "
                "heart, and translate little else. Find thousands more, or "
                "fine-tune a model with --init."
            )
    del sample  # the audit needs its room
    data = audit(text, given or held, tokenizer, recipe.max_length)
    return recipe, with_lengths_of(start, data)


def reloaded(
    out: Path, saved: Checkpoint, text: Text, given: Text | None
) -> Data:
    """A resumed run's data: as it was stored, or else prepared again."""
    if data := Data.load(out / DATA, saved.tokenizer):
        return data
    validation = given or draw_sample(text, hold=True)[1]
    limit = saved.run.recipe.max_length
    data = audit(text, validation, saved.tokenizer, limit)
    tuned = saved.run.inputs.init and (out / "config.json").exists()
    return with_lengths_of(
        Translator.load(out, "cpu") if tuned else None, data
    )


def with_lengths_of(start: Translator | None, data: Data) -> Data:
    known = (start.familiar_length or 0) if start else 0
    return data._replace(familiar_length=max(known, data.familiar_length))


def resumed(
    out: Path,
    then: Run,
    recipe: Recipe | None,
    seed: int,
    length: Length | None,
    inputs: Inputs,
) -> Run:
    """The saved run. What isn't named again is its own; only its end moves."""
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
            if name == "architecture":  # which explains all the rest
                return
