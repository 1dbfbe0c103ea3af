"""Train the bundled model on raw Multi30k and Tatoeba, on the fastest device.

It needs deu-eng.zip from www.manythings.org/anki in the current folder, or
at the path in ALLYOUNEED_TATOEBA. There are three cycles, each from the
weights of the one before, and the model is widened for the last. Its length
penalty is then chosen on validation data. A run that was stopped goes on, and
torchrun can start one process for each core. The model is left in
runs/bundled/half. With --score, test the one in the package.
"""

import argparse
import json
import os
import sys
from collections import defaultdict
from dataclasses import replace
from functools import partial
from importlib.metadata import version

import torch
from sacrebleu.metrics import BLEU

from allyouneed import Tokenizer, Transformer, Translator, train
from allyouneed.device import choose_device
from allyouneed.files import read_lines
from allyouneed.info import ModelInfo
from allyouneed.recipe import load_recipe
from lib.bundling.copying import copying_scores
from lib.bundling.data import EVERYDAY, MIXES, Data
from lib.bundling.widening import widened
from lib.measure import measured_run, scores
from lib.provenance import RESULTS, ROOT, write_result

FOLDER = ROOT / "runs/bundled"
CYCLES = range(len(MIXES))
LENGTH_PENALTIES = 0.6, 1.0, 1.25, 1.5, 1.75, 2.0


def bleu_against_all(translator, pairs):
    """BLEU when each source has every one of its translations to match."""
    references = defaultdict(list)
    for source, target in pairs:
        references[source].append(target)
    most = max(map(len, references.values()))
    padded = [r + [None] * (most - len(r)) for r in references.values()]
    metric = BLEU()
    found = metric.corpus_score(
        translator.translate(references), list(zip(*padded, strict=True))
    )
    return {
        "bleu": round(found.score, 2),
        "signature": str(metric.get_signature()),
        "sentences": len(references),
    }


def all_scores(translator, data, split):
    copying = partial(copying_scores, translator, split, data.words, data.seen)
    return {
        f"multi30k_{split}": scores(translator, data.multi30k[split]),
        f"tatoeba_{split}": bleu_against_all(translator, data.tatoeba[split]),
        f"copying_{split}": copying(repair=False),
        f"repaired_{split}": copying(repair=True),
    }


def untrained(data, shape):
    """A model whose vocabulary comes from the corpora as they were written."""
    tokenizer = Tokenizer.train(data.vocabulary_text(), shape.vocab_size)
    torch.manual_seed(0)
    model = Transformer(replace(shape, vocab_size=len(tokenizer)))
    translator = Translator(model, tokenizer)
    terms = read_lines(ROOT / "src/allyouneed/bundled/TERMS.txt")
    translator.info = ModelInfo(terms=tuple(terms))  # each cycle inherits them
    return translator


def facts_path(cycle):
    return FOLDER / f"cycle-{cycle}.json"


def cycle_recipe(cycle):
    recipe = load_recipe(ROOT / "experiments/recipes/bundled.toml")
    if cycle < CYCLES[-1]:
        return recipe
    # The narrow model now underfits, and its gradients are noisy.
    return replace(
        recipe,
        model=replace(recipe.model, d_model=192, d_ff=768, heads=6),
        steps=2000,
        batch_tokens=5400,
        adam_rate=0.006,
        muon_rate=0.01,
        muon_rounds=3,
        decay_share=0.9,
    )


def starting_model(data, cycle, shape):
    if not cycle:
        return untrained(data, shape)
    translator = Translator.load(FOLDER / f"cycle-{cycle - 1}", "cpu")
    if translator.model.config.d_model < shape.d_model:
        torch.manual_seed(cycle)
        shape = replace(shape, vocab_size=len(translator.tokenizer))
        translator.model = widened(translator.model, shape)
    return translator


def train_cycle(data, cycle, device):
    recipe = cycle_recipe(cycle)
    start = FOLDER / f"start-{cycle}"
    starting_model(data, cycle, recipe.model).save(start)
    pairs = data.training_pairs(cycle)
    translator, facts = measured_run(
        pairs,
        FOLDER / f"cycle-{cycle}",
        validation=data.multi30k["validation"] + data.tatoeba["validation"],
        recipe=recipe,
        init=start,
        seed=cycle,
        device=device,
        resume=True,
        languages="en-de",
    )
    translator.save(FOLDER / "half", half=True)
    saved = Translator.load(FOLDER / "half", device)
    result = {
        "pairs": {
            "multi30k": len(data.captions),
            "tatoeba": len(data.everyday),
            "after_changes": len(pairs),
        },
        "processes": int(os.environ.get("WORLD_SIZE", 1)),
        **MIXES[cycle]._asdict(),
        "faker": version("faker"),
        **all_scores(saved, data, "validation"),
        **facts,
    }
    write_result(facts_path(cycle), result, seed=cycle, device=device)


def choose_length_penalty(data, device):
    """Keep the one with the best mean BLEU on the two validation sets."""
    translator, trials = Translator.load(FOLDER / "half", device), []
    for alpha in LENGTH_PENALTIES:
        translator.length_penalty = alpha
        captions = scores(translator, data.multi30k["validation"])
        everyday = bleu_against_all(translator, data.tatoeba["validation"])
        trials.append(
            {
                "length_penalty": alpha,
                "multi30k": captions["bleu"],
                "tatoeba": everyday["bleu"],
            }
        )
    best = max(trials, key=lambda trial: trial["multi30k"] + trial["tatoeba"])
    translator.length_penalty = best["length_penalty"]
    # Training saw only the augmented pairs, and not where they came from.
    translator.info.data["corpora"] = ["multi30k", "tatoeba"]
    translator.save(FOLDER / "half", half=True)
    return trials


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--score", action="store_true")
    options = parser.parse_args()
    to_do = [cycle for cycle in CYCLES if not facts_path(cycle).exists()]
    if os.environ.get("RANK", "0") != "0":  # the leader sends the data
        for cycle in to_do:
            train([], FOLDER / f"cycle-{cycle}")
        sys.exit()
    data = Data()
    if options.score:
        translator = Translator.load(device="cpu")
        result = all_scores(translator, data, "test")
        result["everyday"] = dict(
            zip(EVERYDAY, translator.translate(EVERYDAY), strict=True)
        )
        write_result(RESULTS / "bundled-scores.json", result, seed=0)
    else:
        device = choose_device()
        for cycle in to_do:
            train_cycle(data, cycle, device)
        cycles = [json.loads(facts_path(c).read_text()) for c in CYCLES]
        trials = choose_length_penalty(data, device)
        result = {"cycles": cycles, "search_validation": trials}
        write_result(RESULTS / "bundled.json", result, seed=0, device=device)
