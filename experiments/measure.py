"""One training run, with the figures that the chapters report of it."""

import dataclasses
import resource
import sys
import time

from allyouneed import train
from allyouneed.evaluation import score
from allyouneed.monitor import read_log


def peak_memory_mb():
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return round(peak / (2**20 if sys.platform == "darwin" else 2**10))


def measured_run(pairs, out, *, recipe, **options):
    """Train, and return the translator and the facts of the run."""
    began, processor = time.perf_counter(), time.process_time()
    translator = train(pairs, out, recipe=recipe, **options)
    log = read_log(out)
    return translator, {
        "recipe": dataclasses.asdict(recipe),
        "parameters": sum(p.numel() for p in translator.model.parameters()),
        "steps": log[-1]["step"],
        "target_tokens": log[-1]["target_tokens"],
        "wall_seconds": round(time.perf_counter() - began, 1),
        "processor_seconds": round(time.process_time() - processor, 1),
        "peak_memory_mb": peak_memory_mb(),
        "log": [
            {name: round(value, 3) for name, value in record.items()}
            for record in log
            if record["loss"] is not None
        ],
    }


def scores(translator, pairs, tokenize="13a"):
    sources, references = zip(*pairs, strict=True)
    found = score(translator.translate(sources), references, tokenize)
    return {
        "bleu": round(found.bleu, 2),
        "chrf": round(found.chrf, 2),
        "signature": found.signature,
        "beam": translator.beam,
    }
