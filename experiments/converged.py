"""Train the Transformer and its two closest rivals until they stop improving,
and write results/converged.json. No test set is used.

The runs go side by side, to fill a GPU, so their times mean nothing.
"""

import itertools
import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace

import torch

from allyouneed.corpus import load_corpus
from allyouneed.device import choose_device
from allyouneed.recipe import load_recipe
from lib.measure import measured_run, scores
from lib.provenance import RESULTS, ROOT, write_result

STEPS = 3000
BATCH_TOKENS = 4320  # so that a run reads the corpus about 30 times
RECIPES, DROPOUTS, SEEDS = ("default", "rnn", "convs2s"), (0.2, 0.3), (0, 1)


def run(name, dropout, seed):
    torch.set_num_threads(1)
    recipe = load_recipe(name)
    recipe = replace(
        recipe,
        model=replace(recipe.model, dropout=dropout),
        steps=STEPS,
        batch_tokens=BATCH_TOKENS,
        validate_every=STEPS // 6,
    )
    validation = load_corpus("multi30k-tok", "validation")
    translator, facts = measured_run(
        load_corpus("multi30k-tok", "train"),
        ROOT / f"runs/converged/{name}-{dropout}-{seed}",
        validation=validation,
        recipe=recipe,
        seed=seed,
        resume=True,
    )
    facts["log"] = [r for r in facts["log"] if "validation_loss" in r]
    found = scores(translator, validation, "none")
    return {"name": name, "seed": seed, "validation": found, **facts}


if __name__ == "__main__":
    runs = list(itertools.product(RECIPES, DROPOUTS, SEEDS))
    spawn, finished = multiprocessing.get_context("spawn"), []
    with ProcessPoolExecutor(min(len(runs), os.cpu_count()), spawn) as pool:
        for future in [pool.submit(run, *arguments) for arguments in runs]:
            finished.append(future.result())
            path, result = RESULTS / "converged.json", {"runs": finished}
            write_result(path, result, seed=SEEDS, device=choose_device())
