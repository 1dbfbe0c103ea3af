"""Train on Multi30k with one thread, and write results/NAME.json."""

import argparse

import torch
from measure import measured_run, scores
from provenance import RESULTS, ROOT, write_result

from allyouneed.corpus import load_corpus
from allyouneed.recipe import load_recipe

# name: corpus, recipe, minutes (or the recipe's steps)
RUNS = {
    "default": ("multi30k-tok", "default", None),
    "ten-minutes": ("multi30k", "default", 10),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=RUNS)
    name = parser.parse_args().name
    corpus, recipe, minutes = RUNS[name]
    torch.set_num_threads(1)
    translator, facts = measured_run(
        load_corpus(corpus, "train"),
        ROOT / "runs" / name,
        validation=load_corpus(corpus, "validation"),
        recipe=load_recipe(recipe),
        minutes=minutes,
        seed=0,
        device="cpu",
    )
    tokenize = "none" if corpus == "multi30k-tok" else "13a"
    found = {
        split: scores(translator, load_corpus(corpus, split), tokenize)
        for split in ("validation", "test")
    }
    result = {"corpus": corpus, **found, **facts}
    write_result(RESULTS / f"{name}.json", result, seed=0)
