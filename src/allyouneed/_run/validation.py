"""Scoring a model on held-out pairs, and keeping the best one."""

import copy
import math
import sys
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from .._data.packing import Data
from .._support.messages import say, warn
from .._support.saving import folder_files, write_together
from ..batching import Batch, encode_pairs, group_by_length
from ..evaluation import score
from ..files import Pair
from ..loss import Objective
from ..translator import Translator
from .description import checksum, completed, usual_lengths
from .guard import resumable
from .run import Run
from .step import Learner


@torch.no_grad()
def validate(
    translator: Translator, pairs: list[Pair], tokens: int, beam: int = 1
) -> dict[str, float]:
    """BLEU and chrF, and the loss per token without smoothing or dropout."""
    model = translator.model.eval()
    objective, device = Objective(model, 0.0), model.embedding.weight.device
    examples, _ = encode_pairs(pairs, translator.tokenizer, sys.maxsize)
    groups = group_by_length(examples, tokens, np.random.default_rng(0))
    loss = sum(objective(Batch.of(group).to(device)) for group in groups)
    sources, references = zip(*pairs, strict=True)
    with warnings.catch_warnings():  # early models set off many warnings
        warnings.filterwarnings("ignore", module="allyouneed")
        translations = translator.translate(
            sources,
            beam=beam,
            batch_size=256 // beam,
            paragraphs=False,
            repair=False,
        )
        scores = score(translations, references)
    return {
        "validation_loss": float(loss) / sum(len(e.target) for e in examples),
        "validation_bleu": scores.bleu,
        "validation_chrf": scores.chrf,
    }


def judged(translator: Translator, run: Run, data: Data) -> dict[str, float]:
    tokens = run.recipe.batch_tokens // run.recipe.micro_batches
    scores = validate(translator, data.validation, tokens, run.validation_beam)
    loss, bleu, chrf = scores.values()
    say(
        f"Step {run.step:,}: validation loss {loss:.2f}, BLEU {bleu:.1f}, "
        f"chrF {chrf:.1f}"
    )
    if not math.isfinite(loss):
        raise FloatingPointError(
            "The validation loss is no longer finite. Train again with a "
            "lower learning rate or a longer warm-up."
        )
    return scores


def is_the_start(kept: Translator, run: Run) -> bool:
    return bool(run.inputs.init) and checksum(kept.model) == run.inputs.init


def is_a_narrow_win(
    out: Path, run: Run, data: Data, scores: dict[str, float]
) -> bool:
    """Whether fine-tuning lowered the loss, with chrF behind only by noise."""
    noise = 5 / math.sqrt(len(data.validation))  # 0.7 on fifty sentences
    behind = run.best_chrf - scores["validation_chrf"]
    if not (run.inputs.init and 0 < behind < noise):
        return False
    kept = Translator.load(out, "cpu")
    if not is_the_start(kept, run) or len(kept.tokenizer) != len(
        data.tokenizer
    ):
        return False
    tokens = run.recipe.batch_tokens // run.recipe.micro_batches
    before = validate(kept, data.validation, tokens)["validation_loss"]
    return scores["validation_loss"] < 0.99 * before


def validate_and_keep(
    out: Path, run: Run, learner: Learner, data: Data
) -> tuple[dict[str, float], float]:
    """Validate, keep the best model in `out`, and return (scores, best chrF).

    chrF tells models apart where BLEU is stuck at zero: on a few sentences, or
    in a script without spaces.
    """
    model, recipe, best = learner.model, run.recipe, run.best_chrf
    if run.done >= 1 and learner.average.count > 1:
        say(f"Averaging the last {learner.average.count} checkpoints.")
        model = copy.deepcopy(model)
        model.load_state_dict(learner.average.weights)
        if best < 0 or not is_the_start(Translator.load(out, "cpu"), run):
            best = -1.0  # keep the average, whatever its score
    search = recipe.beam, recipe.length_penalty
    translator = Translator(model, data.tokenizer, *search)
    translator.familiar_length, translator.length_ratio = usual_lengths(
        run, data
    )
    scores = judged(translator, run, data)
    if is_a_narrow_win(out, run, data, scores):
        best = scores["validation_chrf"]
    if scores["validation_chrf"] >= best:
        translator.info = completed(run, data, scores, str(learner.precision))
        with resumable(out):
            write_together(out, folder_files(translator))
    return scores, max(scores["validation_chrf"], best)


def chrf_to_beat(out: Path, run: Run, learner: Learner, data: Data) -> float:
    """Before the first step, the chrF of the model in `out`, if any."""
    if run.best_chrf < 0 and not run.inputs.init:
        return run.best_chrf
    try:
        kept = Translator.load(out, learner.team.device)
    except (ValueError, FileNotFoundError) as error:
        cause = str(error).partition(" Restore")[0]
        warn(f"{cause} The checkpoint's model takes its place.")
        unjudged = replace(run, best_chrf=-1.0)
        return validate_and_keep(out, unjudged, learner, data)[1]
    if run.best_chrf >= 0:
        return run.best_chrf
    # The model that is being fine-tuned wins a tie.
    return math.nextafter(judged(kept, run, data)["validation_chrf"], math.inf)
