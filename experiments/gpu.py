"""Check, train and time the package on a GPU, and write results/gpu.json.

It needs only the core dependencies and multi30k-tok. On a CPU it runs scaled
down, on the toy corpus, to test this program and for nothing else.
"""

import argparse
import multiprocessing
import sys
import tempfile
import time
import warnings
from dataclasses import replace
from functools import partial
from pathlib import Path

import contestants as c
import torch
from measure import measured_run, scores, speed, spread
from provenance import RESULTS, ROOT, write_result

from allyouneed import Tokenizer, Transformer, Translator, toy
from allyouneed.batching import Batch, encode_pairs, pad
from allyouneed.corpus import load_corpus
from allyouneed.device import choose_device, training_precision
from allyouneed.loss import Objective
from allyouneed.recipe import load_recipe
from allyouneed.search import beam_search

DEADLINE = time.monotonic() + 7.5 * 60


def agreement(device):
    """The bundled model on the device, against the same on the CPU."""
    pairs = toy.pairs(32)

    def outcome(where, precision=torch.float32):
        translator = Translator.load(device=where)
        examples, _ = encode_pairs(pairs, translator.tokenizer, 256)
        model, batch = translator.model, Batch.of(examples).to(where)
        with torch.autocast(where.type, precision, precision != torch.float32):
            loss = Objective(model, 0.1)(batch)
        loss.backward()
        gradient = torch.cat([p.grad.flatten() for p in model.parameters()])
        lines = translator.translate([source for source, _ in pairs])
        return loss.item(), gradient.cpu(), lines

    loss, gradient, lines = outcome(c.CPU)
    found = {}
    for precision in {torch.float32, training_precision(device)}:
        its_loss, its_gradient, its_lines = outcome(device, precision)
        errors = {
            "loss_error": abs(its_loss / loss - 1),
            "gradient_error": float(
                torch.dist(its_gradient, gradient) / gradient.norm()
            ),
        }
        same = sum(a == b for a, b in zip(lines, its_lines, strict=True))
        tolerance = 1e-3 if precision == torch.float32 else 0.1
        agrees = all(e < tolerance for e in errors.values()) and same >= 30
        found[str(precision)] = errors | {"same_of_32": same, "agrees": agrees}
    return found


def timed(work, device, rounds):
    def finished_work():
        done = work()
        if device.type != "cpu":
            torch.accelerator.synchronize(device)
        return done

    finished_work()
    return spread([speed(finished_work) for _ in range(rounds)])


def waits_in_a_step(examples, recipe, device):
    work = c.our_training(examples, recipe, 1, device)
    work()
    with warnings.catch_warnings(record=True, action="always") as caught:
        torch.cuda.set_sync_debug_mode("warn")
        work()
        torch.cuda.set_sync_debug_mode("default")
    return sum("called a synchronizing" in str(w.message) for w in caught)


def time_size(examples, recipe, device, steps, rounds):
    """Target tokens a second in training; sentences a second in decoding."""
    adam, time_it = (
        replace(recipe, optimizer="adam"),
        partial(timed, device=device, rounds=rounds),
    )
    model = (
        Transformer(replace(recipe.model, zero_init=False)).to(device).eval()
    )
    source = pad([e.source for e in examples[:64]]).to(device)
    found = {
        "ours": time_it(c.our_training(examples, recipe, steps, device)),
        "ours with Adam": time_it(
            c.our_training(examples, adam, steps, device)
        ),
        "nn.Transformer": time_it(
            c.plain_training(examples, adam, steps, device)
        ),
        # Random weights seldom end a sentence, so stop at the source's length.
        "decoding": time_it(
            lambda: len(beam_search(model, source, 4, 0.6, 0))
        ),
    }
    ours, plain = found["ours with Adam"], found["nn.Transformer"]
    found["ratio"] = round(ours["median"] / plain["median"], 2)
    if device.type == "cuda":
        found["waits_in_a_step"] = waits_in_a_step(examples, recipe, device)
    return found


def time_compiled(examples, recipe, device, steps, rounds):
    learner = c.our_learner(replace(recipe, optimizer="adam"), device)
    for layer in [
        *learner.model.encoder.layers,
        *learner.model.decoder.layers,
    ]:
        layer.compile(dynamic=True)
    return timed(c.stepping(learner, examples, recipe, steps), device, rounds)


def before_the_deadline(task, *arguments):
    """Compilation may fail, or take minutes: give it a process of its own."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        try:
            left = max(0, DEADLINE - time.monotonic())
            return pool.apply_async(task, arguments).get(left)
        except Exception as error:
            return {"failed": repr(error)[:300]}


def scaled_down(recipe):
    model = replace(recipe.model, d_model=32, d_ff=64, vocab_size=512)
    model = replace(model, encoder_layers=1, decoder_layers=1)
    return replace(recipe, model=model, batch_tokens=400)


def main(device, out):
    small = device.type == "cpu"
    corpus = "toy" if small else "multi30k-tok"
    pairs = load_corpus(corpus, "train")[: 500 if small else None]
    minute = ROOT / "experiments/recipes/gpu-minute.toml"
    recipes = {n: load_recipe(n) for n in ("default", "base", minute)}
    if small:
        recipes = {n: scaled_down(recipe) for n, recipe in recipes.items()}
    result = {
        "scaled_down": small,
        "precision": str(training_precision(device)),
    }

    def note(name, value):  # at once, in case a later part fails
        result[name] = value
        write_result(out, result, seed=0, device=device)

    note("agreement", agreement(device))
    with tempfile.TemporaryDirectory() as folder:
        translator, facts = measured_run(
            pairs,
            folder,
            validation=load_corpus(corpus, "validation"),
            recipe=recipes.pop(minute),
            minutes=0.01 if small else 0.8,  # the rest is for the tokenizer
            device=device,
        )
    test = load_corpus(corpus, "test")[: 20 if small else None]
    note("training", {"test": scores(translator, test, "none"), **facts})
    texts = (text for pair in pairs for text in pair)
    tokenizer = Tokenizer.train(texts, recipes["default"].model.vocab_size)
    examples, _ = encode_pairs(pairs, tokenizer, 256)
    steps = {"default": 2 if small else 20, "base": 1 if small else 2}
    work = {n: (examples, r, device, steps[n], 3) for n, r in recipes.items()}
    for name, arguments in work.items():
        note(name, time_size(*arguments))
    if device.type == "cuda":
        torch.cuda.empty_cache()
        for name, arguments in work.items():
            compiled = before_the_deadline(time_compiled, *arguments)
            note(f"{name}, compiled, with Adam", compiled)
    if not all(found["agrees"] for found in result["agreement"].values()):
        sys.exit(f"{device} and the CPU disagree: {result['agreement']}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", help="by default the fastest")
    parser.add_argument("--out", type=Path, help="the results file")
    options = parser.parse_args()
    device = choose_device(options.device)
    if device.type == "cpu" and options.out is None:
        (ROOT / "runs").mkdir(exist_ok=True)
        options.out = ROOT / "runs/gpu-scaled-down.json"
    main(device, options.out or RESULTS / "gpu.json")
