"""Score T5-small on raw Multi30k test 2016, with our layers and our search.

It needs the extra `descendants`, and takes a few minutes on one thread.
"""

import time

import torch
from transformers import AutoTokenizer

from allyouneed.corpus import load_corpus
from allyouneed.descendants import from_pretrained
from lib.measure import scores
from lib.provenance import RESULTS, write_result

NAME = "google-t5/t5-small"
PREFIX = "translate English to German: "
BATCH_SIZE = 32


class T5Translator:
    """T5 as `scores` wants a translator, with the paper's search settings."""

    beam, alpha, extra_length = 4, 0.6, 50

    def __init__(self):
        self.model = from_pretrained(NAME)
        self.tokenizer = AutoTokenizer.from_pretrained(NAME)

    def translate_batch(self, lines):
        texts = [PREFIX + line for line in lines]
        batch = self.tokenizer(texts, padding=True, return_tensors="pt")
        ids = self.model.generate(
            **batch,
            beam=self.beam,
            alpha=self.alpha,
            max_new_tokens=batch.input_ids.size(1) + self.extra_length,
        )
        return self.tokenizer.batch_decode(ids, skip_special_tokens=True)

    def translate(self, lines):
        ordered, found = sorted(lines, key=len), {}
        for start in range(0, len(ordered), BATCH_SIZE):
            some = ordered[start : start + BATCH_SIZE]
            found.update(zip(some, self.translate_batch(some), strict=True))
        return [found[line] for line in lines]


if __name__ == "__main__":
    torch.set_num_threads(1)
    translator, pairs = T5Translator(), load_corpus("multi30k", "test")
    began = time.process_time()
    result = {
        "checkpoint": NAME,
        "sentences": len(pairs),
        "length_penalty": translator.alpha,
        "multi30k_test": scores(translator, pairs),
        "processor_seconds": round(time.process_time() - began, 1),
    }
    write_result(RESULTS / "t5.json", result, seed=0)
