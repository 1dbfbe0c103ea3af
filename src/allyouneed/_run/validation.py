"""Trying a model on held-out pairs, and keeping the best one."""

import copy
import math
import sys
from pathlib import Path

import numpy as np
import torch

from .._support.messages import say
from ..batching import Batch, encode_pairs, group_by_length
from ..evaluation import score
from ..files import Pair
from ..loss import Objective
from ..translator import Translator
from .description import completed
from .guard import resumable
from .packing import Data
from .run import Run
from .step import Learner


@torch.no_grad()
def validate(
    translator: Translator, pairs: list[Pair], tokens: int
) -> dict[str, float]:
    """Greedy scores, and the loss per token without smoothing or dropout."""
    model = translator.model.eval()
    objective, device = Objective(model, 0.0), model.embedding.weight.device
    examples, _ = encode_pairs(pairs, translator.tokenizer, sys.maxsize)
    groups = group_by_length(examples, tokens, np.random.default_rng(0))
    loss = sum(objective(Batch.of(group).to(device)) for group in groups)
    sources, references = zip(*pairs, strict=True)
    translations = translator.translate(sources, beam=1, batch_size=256)
    scores = score(translations, references)
    return {
        "validation_loss": float(loss) / sum(len(e.target) for e in examples),
        "validation_bleu": scores.bleu,
        "validation_chrf": scores.chrf,
    }


def validate_and_keep(
    out: Path, run: Run, learner: Learner, data: Data
) -> tuple[dict[str, float], float]:
    """The model's scores, and the chrF of the best one, which is in `out`.

    chrF tells models apart where BLEU is stuck at zero: on a few sentences,
    or in a script without spaces.
    """
    model, recipe, best = learner.model, run.recipe, run.best_chrf
    if run.done >= 1 and learner.average.count > 1:
        say(f"Averaging the last {learner.average.count} checkpoints.")
        model = copy.deepcopy(model)
        model.load_state_dict(learner.average.weights)
        best = -1.0  # the recipe asks for this very model
    search = recipe.beam, recipe.length_penalty
    translator = Translator(model, data.tokenizer, *search)
    tokens = recipe.batch_tokens // recipe.micro_batches
    scores = validate(translator, data.validation, tokens)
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
    if chrf >= best:
        translator.info = completed(run, data, scores, str(learner.precision))
        translator.familiar_length = data.familiar_length
        with resumable(out):
            translator.save(out)
    return scores, max(chrf, best)
