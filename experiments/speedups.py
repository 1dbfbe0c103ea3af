"""Undo each speed-up in turn, time the rest, and write speedups-PART.json.

Leave the machine otherwise idle. Training is the default recipe on
multi30k-tok; decoding is the bundled model on Multi30k's validation set.
"""

import argparse
import random
from functools import partial

import torch

from allyouneed import Recipe, Tokenizer, Translator
from allyouneed._book.unoptimised import DECODING, TRAINING
from allyouneed.batching import encode_pairs
from allyouneed.corpus import load_corpus
from lib import contestants as c
from lib.provenance import RESULTS, write_result
from lib.turns import take_turns

# Many short rounds, so that those compared lie seconds apart.
STEPS, SENTENCES = 1, 128


def without(change, set_up):
    work = set_up()

    def plainly():
        with (TRAINING | DECODING)[change]():
            return work()

    return plainly


def random_batches(examples, recipe):
    """As many real tokens in each part of a step, of any lengths."""
    learner, rng = c.our_learner(recipe), random.Random(0)
    mean = sum(len(e.target) for e in examples) / len(examples)
    count = round(recipe.batch_tokens / recipe.micro_batches / mean)

    def step():
        parts = range(recipe.micro_batches)
        groups = [rng.sample(examples, count) for _ in parts]
        return learner.step(groups, 0.1)[1]

    return lambda: sum(step() for _ in range(STEPS))


def unsorted_decoding(lines):
    translator = Translator.load(device="cpu")
    batches = [lines[i : i + 64] for i in range(0, len(lines), 64)]
    return lambda: sum(
        len(translator.translate(b, beam=c.BEAM)) for b in batches
    )


def training():
    recipe, pairs = Recipe(), load_corpus("multi30k-tok", "train")
    texts = (text for pair in pairs for text in pair)
    tokenizer = Tokenizer.train(texts, recipe.model.vocab_size)
    examples, _ = encode_pairs(pairs, tokenizer, recipe.max_length)
    train = partial(c.our_training, examples, recipe, STEPS)
    variants = {
        "everything": train,
        "grouping by length": partial(random_batches, examples, recipe),
        "keeping freed memory": (train, 1, False),
        **{name: partial(without, name, train) for name in TRAINING},
    }
    return take_turns(variants, rounds=21)


def decoding():
    lines = [s for s, _ in load_corpus("multi30k", "validation")[:SENTENCES]]
    decode = partial(c.our_decoding, None, lines, 64)
    variants = {
        "everything": decode,
        "sorting by length": partial(unsorted_decoding, lines),
        **{name: partial(without, name, decode) for name in DECODING},
    }
    # As a Python caller has it: one thread, and the allocator as it comes.
    untuned = {name: (set_up, 1, False) for name, set_up in variants.items()}
    return take_turns(untuned, rounds=41)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (training, decoding)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    part = parser.parse_args().part
    torch.set_num_threads(1)
    result = {part: parts[part]()}
    write_result(RESULTS / f"speedups-{part}.json", result, seed=0)
