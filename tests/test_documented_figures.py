"""The figures in the README and the manual are those of the results files."""

import dataclasses
import json
import re
from pathlib import Path

import pytest

from allyouneed import Translator
from allyouneed._book.results import result
from allyouneed._run.sizing import SIZES
from allyouneed.corpus import load_corpus
from allyouneed.evaluation import score
from allyouneed.recipe import load_recipe

ROOT = Path(__file__).parents[1]
CARD = "book/manual/bundled-model.md"


@pytest.mark.parametrize(
    ("page", "name", "key"),
    [
        ("README.md", "default", "test"),
        ("README.md", "record", "test"),
        ("README.md", "ten-minutes", "test"),
        ("README.md", "an-hour", "test"),
        ("README.md", "bundled-scores", "multi30k_test"),
        (CARD, "bundled-scores", "multi30k_test"),
        (CARD, "bundled-scores", "tatoeba_test"),
    ],
)
def test_a_page_quotes_the_measured_bleu(page, name, key):
    bleu = f"{result(name)[key]['bleu']:.1f}"
    assert bleu in (ROOT / page).read_text(encoding="utf-8")


def test_the_readme_quotes_the_gpus_run_and_the_bundled_model():
    page = " ".join((ROOT / "README.md").read_text(encoding="utf-8").split())
    gpu = result("gpu")
    seconds, bleu = gpu["minute"]["run_seconds"], gpu["minute"]["test"]["bleu"]
    assert f"**{seconds:.0f} seconds**, to {bleu:.1f} BLEU" in page
    assert f"it is {gpu['default_size']['ratios']['ours']:.1f} times" in page
    source, shown = re.search(r'\(\["(.*?)"\]\) # (.*?) ```', page).groups()
    assert str(Translator.load(device="cpu").translate([source])) == shown


def test_the_recipe_minute_is_the_run_that_was_measured():
    run = result("gpu")["minute"]
    measured = run["recipe"] | {"steps": run["steps"]}
    assert dataclasses.asdict(load_recipe("minute")) == measured


@pytest.mark.slow
@pytest.mark.multi30k
def test_the_bundled_model_scores_what_is_recorded():
    sources, references = zip(*load_corpus("multi30k", "test"), strict=True)
    bleu = score(Translator.load().translate(sources), references).bleu
    recorded = result("bundled-scores")["multi30k_test"]["bleu"]
    assert bleu == pytest.approx(recorded, abs=0.2)


@pytest.mark.slow
@pytest.mark.multi30k
def test_the_record_model_scores_what_is_recorded(cli):
    model = "--model", ROOT / "experiments/results/record"
    data = "--corpus", "multi30k-tok", "--tokenize", "none"
    found = json.loads(cli("evaluate", *model, *data, "--json").out)
    recorded = result("record")
    assert found["bleu"] == pytest.approx(recorded["test"]["bleu"], abs=0.2)
    now = dataclasses.asdict(load_recipe("record"))
    assert recorded["recipe"] == now


@pytest.mark.parametrize("model", ["baseline", "rnn", "convs2s"])
def test_the_readme_quotes_the_long_race(model):
    runs = (result(f"grid/{model}-converged-{seed}") for seed in (0, 1))
    bleu = sum(run["bleu"] for run in runs) / 2
    assert f"{bleu:.1f}" in (ROOT / "README.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("model", ["t5-small", "t5-base"])
def test_the_readme_quotes_the_papers_test_set(model):
    bleu = result(f"newstest/{model}")["bleu"]
    assert f" {bleu:.1f}" in (ROOT / "README.md").read_text(encoding="utf-8")


def test_the_manual_quotes_the_exports_speed_and_bleu():
    page = (ROOT / "book/manual/command-line.md").read_text(encoding="utf-8")
    found = result("benchmark-decoding")
    for engine, bleu in found["bleu"].items():
        speed = found["batches"][engine]["median"]
        alone = 1000 / found["one_sentence"][engine]["median"]
        assert f"| {speed:.0f} | {alone:.0f} | {bleu:.1f} |" in page


def test_the_card_quotes_what_the_bundled_model_writes():
    page = (ROOT / CARD).read_text(encoding="utf-8")
    table = page.partition("## Where it fails")[2]
    rows = [line.split("|") for line in table.splitlines() if "|" in line][2:]
    sources = (row[2].strip() for row in rows)
    found = Translator.load(device="cpu").translate(sources, repair=False)
    assert len(rows) >= 5 and found == [row[3].strip() for row in rows]


def test_the_card_quotes_what_the_bundled_model_keeps():
    page = (ROOT / CARD).read_text(encoding="utf-8").casefold()
    scores = result("bundled-scores")
    for kind, found in scores["copying_test"].items():
        shares = found["percent"], scores["repaired_test"][kind]["percent"]
        assert (
            "| {} | {:g}% | {:g}% |".format(kind.casefold(), *shares) in page
        )


def test_the_manual_quotes_the_sizes_and_the_cost_of_preparing():
    page = (ROOT / "book/manual/own-text.md").read_text(encoding="utf-8")
    for _, vocabulary, dropout, steps in SIZES:
        assert f"| {vocabulary:,} | {dropout:g} | {steps:,} |" in page
    for run in result("scale")["runs"]:
        costs = (
            f"{c['processor_seconds']:.0f} s | {c['peak_memory_mb']:,} MB"
            for c in (run["preparing"], run["resuming"])
        )
        assert f"| {run['text_mb']:,} MB | {' | '.join(costs)} |" in page


def test_the_manual_quotes_the_layouts_and_the_repairs():
    page = (ROOT / "book/manual/documents.md").read_text(encoding="utf-8")
    layouts = result("layouts")
    for name, on in layouts["on"].items():
        assert f"| {name} | {layouts['off'][name]:.1f} | {on:.1f} |" in page
    models = [result(f"repairs/{n}")["repairs"] for n in ("bundled", "t5-small")]
    for step in models[0]:
        counts = ("{better} : {worse}".format(**m[step]) for m in models)
        assert f"| {step[0].upper()}{step[1:]} | {' | '.join(counts)} |" in page


def test_the_manual_quotes_the_fine_tuning():
    page = (ROOT / "book/manual/own-text.md").read_text(encoding="utf-8")
    for run in result("fine-tuning")["runs"]:
        for test in run["news"], run["captions"]:
            assert f"| {test['bleu']:.1f}, {test['chrf']:.1f} |" in page
