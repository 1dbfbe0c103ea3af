"""Train a tiny GPT-2 on this package's code; write results/own-source.json.

It takes about two minutes on one core.
"""

import argparse
import lzma
import math
import time

import torch

from allyouneed._book.pretraining import (
    draw_windows,
    next_token_loss,
    own_source,
    pretrain,
)
from allyouneed.descendants.gpt2 import GPT2
from lib.provenance import RESULTS, write_result

LENGTH, BATCH, PROMPT = 128, 12, b"def "
CONFIG = {
    "vocab_size": 256,
    "n_positions": LENGTH,
    "n_embd": 96,
    "n_layer": 3,
    "n_head": 4,
    "resid_pdrop": 0.0,
}


@torch.no_grad()
def bits_per_byte(model, windows):
    losses = [
        next_token_loss(model, part) * len(part) for part in windows.split(16)
    ]
    return round(sum(losses).item() / len(windows) / math.log(2), 3)


def samples(model, count):
    prompts = torch.tensor([list(PROMPT)] * count)
    new = LENGTH - len(PROMPT)
    rows = model.generate(prompts, max_new_tokens=new, temperature=0.7, seed=0)
    return [bytes(row).decode(errors="replace") for row in rows.tolist()]


def compressed_bits(known, text):
    """What LZMA spends on a byte of `text`, once it has read `known`."""
    extra = len(lzma.compress(known + text)) - len(lzma.compress(known))
    return round(8 * extra / len(text), 3)


def longest_copy(sample, known):
    """The most bytes in a row that a sample shares with the known text."""
    text, longest = sample.encode(), 0
    for start in range(len(text)):
        while start + longest < len(text):
            if text[start : start + longest + 1] not in known:
                break
            longest += 1
    return longest


def run(steps):
    torch.manual_seed(0)
    known, held_out = own_source()
    tokens, unseen = (torch.tensor(list(text)) for text in (known, held_out))
    watched = {
        "training": draw_windows(tokens, 32, LENGTH + 1),
        "held_out": draw_windows(unseen, 32, LENGTH + 1),
    }
    model = GPT2(CONFIG)

    def batch_loss():
        return next_token_loss(model, draw_windows(tokens, BATCH, LENGTH + 1))

    curve, written, began = [], {}, time.process_time()
    for step, _ in enumerate(pretrain(model, batch_loss, steps), 1):
        if step in (1, 10, 25) or step % 50 == 0:
            bits = {k: bits_per_byte(model, w) for k, w in watched.items()}
            curve.append({"step": step} | bits)
        if step in (25, 200):
            written[step] = samples(model, 1)
    seconds = time.process_time() - began
    written[steps] = samples(model, 8)
    everything = unseen.unfold(0, LENGTH + 1, LENGTH)
    return {
        "config": CONFIG,
        "parameters": sum(p.numel() for p in model.parameters()),
        "steps": steps,
        "tokens_per_step": BATCH * LENGTH,
        "processor_seconds": round(seconds, 1),
        "bytes": {"training": len(known), "held_out": len(held_out)},
        "curve": curve,
        "bits_per_byte": bits_per_byte(model, everything),
        "lzma_bits_per_byte": compressed_bits(known, held_out),
        "samples": written,
        "longest_copies": [longest_copy(s, known) for s in written[steps]],
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=1000)
    steps = parser.parse_args().steps
    torch.set_num_threads(1)
    write_result(RESULTS / "own-source.json", run(steps), seed=0)
