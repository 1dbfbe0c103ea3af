"""Train on little text with no recipe named, and write results/NAME.json.

`thousand-pairs` is the first 1,000 pairs of raw Multi30k. `fine-tuning` is
300 pairs of Tatoeba (see bundled.py), from scratch and from the caption model
that `multi30k.py ten-minutes` leaves. Each run holds out its own validation.
"""

import argparse
import random

import torch

from allyouneed import Translator
from allyouneed.corpus import hold_out, load_corpus
from lib.bundling.data import read_tatoeba
from lib.measure import measured_run, scores
from lib.provenance import RESULTS, ROOT, write_result

RUNS = ROOT / "runs"


def thousand_pairs():
    pairs = load_corpus("multi30k", "train")[:1000]
    translator, facts = measured_run(pairs, RUNS / "thousand", device="cpu")
    found = {
        split: scores(translator, load_corpus("multi30k", split))
        for split in ("validation", "test")
    }
    return {"pairs": len(pairs)} | found | facts


def fine_tuning():
    rest, test = hold_out(read_tatoeba(), 1000)
    test = list(dict(test).items())  # one reference for each source
    pairs, captions = random.Random(0).sample(rest, 300), RUNS / "ten-minutes"
    result = {
        "pairs": len(pairs),
        "untouched": {"test": scores(Translator.load(captions, "cpu"), test)},
    }
    for name, init in [("fine-tuned", captions), ("from-scratch", None)]:
        translator, facts = measured_run(
            pairs, RUNS / name, init=init, device="cpu"
        )
        result[name] = {"test": scores(translator, test)} | facts
    return result


if __name__ == "__main__":
    runs = {"thousand-pairs": thousand_pairs, "fine-tuning": fine_tuning}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=runs)
    name = parser.parse_args().name
    torch.set_num_threads(1)
    write_result(RESULTS / f"{name}.json", runs[name](), seed=0)
