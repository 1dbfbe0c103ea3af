"""Candidates, scores, samples, comparisons, callbacks and a model's info."""

import json
import math
from collections import Counter

import pytest
import torch
from sacrebleu.metrics import BLEU
from tensorboard.backend.event_processing.event_accumulator import (
    EventAccumulator,
)

import allyouneed
from allyouneed import Translator, evaluate, toy, train
from allyouneed.batching import Batch, encode_pairs
from allyouneed.corpus import load_corpus
from allyouneed.monitor import read_log
from allyouneed.tokenizer import BOS, EOS

pytestmark = pytest.mark.usefixtures("small_by_default")
PAIRS = toy.pairs(12)
LINES = [source for source, _ in PAIRS]


def write(path, lines):
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return path


@pytest.mark.parametrize("n", [1, 3, 12])
def test_candidates_differ_and_begin_with_the_translation(small, n):
    lines = ["A dog runs.", "", *LINES[:3]]
    found = small.candidates(lines, n=n)
    best = small.translate(lines, beam=max(n, small.beam))
    assert [each[0].text for each in found] == best
    assert found.pop(1) == [("", 0.0)]
    for each in found:
        texts, scores = zip(*each, strict=True)
        assert len(set(texts)) == n and list(scores) == sorted(scores)[::-1]


def test_a_candidates_score_is_its_log_probability_over_the_penalty(small):
    [[best, *_]] = small.candidates(["A dog runs."])
    [log_p] = small.score([("A dog runs.", best.text)])
    length = len(small.tokenizer.encode(best.text)) + 1
    penalty = ((5 + length) / 6) ** small.length_penalty
    assert best.score == pytest.approx(log_p / penalty, abs=1e-4)


def test_scores_are_those_of_each_pair_alone(small):
    pairs = [*toy.pairs(70), ("A dog.", ""), ("", "")]
    totals, means = small.score(pairs), small.score(pairs, per_token=True)
    examples, _ = encode_pairs(pairs, small.tokenizer, 999)
    for example, total, mean in zip(examples, totals, means, strict=True):
        source, target_in, target_out = Batch.of([example])
        log_p = small.model(source, target_in).log_softmax(-1)
        wanted = log_p.gather(2, target_out[..., None])
        assert total == pytest.approx(wanted.sum().item(), abs=2e-3)
        assert mean == pytest.approx(wanted.mean().item(), abs=1e-3)


def test_scores_tell_true_pairs_from_slipped_ones(cli, tmp_path):
    slipped = [(LINES[i - 1], target) for i, (_, target) in enumerate(PAIRS)]
    table = write(tmp_path / "a", map("\t".join, PAIRS + slipped))
    lines = cli("score", "--pairs", table, "--per-token").out.splitlines()
    rows = [line.split("\t") for line in lines]
    assert [tuple(row[1:]) for row in rows] == PAIRS + slipped
    scores = [float(row[0]) for row in rows]
    assert all(a > b for a, b in zip(scores[:12], scores[12:], strict=True))
    write(table, ["A dog.\tEin Hund.", "", "A cat.\t" + "ja " * 2000])
    cli("score", "--pairs", table).assert_refused("Line 3", "1024")


def test_samples_depend_on_the_seed_and_the_place_alone(small):
    state = torch.get_rng_state()
    drawn = small.sample(LINES, seed=1)
    assert torch.equal(state, torch.get_rng_state())
    assert drawn == small.sample(LINES, seed=1, batch_size=5)
    assert drawn[7:] == small.sample(LINES[7:], seed=1, start=7)
    assert drawn != small.sample(LINES, seed=2)
    greedy = small.translate(LINES, beam=1)
    assert small.sample(LINES, temperature=0) == greedy != drawn
    assert small.sample(LINES, top_p=1e-6) == greedy


def test_samples_follow_the_models_probabilities(small):
    line, count = "Hello!", 400
    source = torch.tensor([[*small.tokenizer.encode(line), EOS]])
    [(text, times)] = Counter(
        small.sample([line] * count, temperature=0.8)
    ).most_common(1)
    ids = [BOS, *small.tokenizer.encode(text), EOS]
    log_p = (small.model(source, torch.tensor([ids[:-1]])) / 0.8).log_softmax(
        2
    )
    p = log_p[0, range(len(ids) - 1), ids[1:]].sum().exp().item()
    assert times < count
    assert abs(times - count * p) < 4 * math.sqrt(count * p * (1 - p))


def test_the_command_line_gives_what_python_does(cli, small):
    lines = [""] * 510 + LINES[:4]  # so that they fall into two blocks
    text = "\n".join(lines).encode()
    done = cli("translate", "--top-p", 0.95, "--seed", 3, stdin=text)
    assert done.out.splitlines() == small.sample(lines, top_p=0.95, seed=3)
    [line] = cli("translate", "--candidates", 2, LINES[0]).out.splitlines()
    [wanted] = small.candidates(LINES[:1], 2)
    assert json.loads(line) == [candidate._asdict() for candidate in wanted]


@pytest.mark.parametrize(
    ("options", "word"),
    [
        ("--candidates 0", "from 1"),
        ("--temperature -1", "temperature"),
        ("--temperature nan", "temperature"),
        ("--top-p 0", "top_p"),
        ("--top-p 0.9 --beam 2", "--beam"),
        ("--top-p 0.9 --seed -1", "seed"),
        ("--seed 1", "--temperature"),
    ],
)
def test_a_wrong_option_is_named(cli, options, word):
    cli("translate", "a", *options.split()).assert_refused(word)


def test_several_references_in_any_form(cli, small, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    found, first = small.translate(LINES), [t for _, t in PAIRS]
    second = [*found[:6], *first[:6]]
    rows = list(zip(LINES, first, second, strict=True))
    for name, lines in {"en": LINES, "a": first, "b": second}.items():
        write(tmp_path / name, lines)
    write(tmp_path / "t", map("\t".join, [("en", "a", "b"), *rows]))
    wanted = BLEU().corpus_score(found, [first, second]).score
    assert wanted > BLEU().corpus_score(found, [first]).score
    for data in [
        "--source en --target a --target b",
        "--source en --target a --source ./en --target b",
        "--pairs t --columns en,a,b",
    ]:
        report = json.loads(cli("evaluate", *data.split(), "--json").out)
        assert report["bleu"] == pytest.approx(wanted)
        assert "nrefs:2" in report["signature"] and report["sentences"] == 12
    report = evaluate(small, [(source, rest) for source, *rest in rows])
    assert report.bleu == pytest.approx(wanted)


def test_saved_translations_line_up_and_overwrite_nothing(cli, tmp_path):
    source = write(tmp_path / "en", ["A dog.", "", "A cat.", "A horse."])
    target = write(tmp_path / "de", ["Ein Hund.", "", "", "Ein Pferd."])
    data = "evaluate", "--source", source, "--target", target, "--output"
    assert "on 2 sentences" in cli(*data, tmp_path / "out").out
    saved = (tmp_path / "out").read_text("utf-8")
    assert saved == cli("translate", "--input", source).out
    cli(*data, target).assert_refused("exists")
    cli(*data, tmp_path / "no/out").assert_refused("no folder")


def test_a_callback_gets_each_record(tmp_path, pairs, recipe):
    records = []
    train(pairs, tmp_path, recipe=recipe, callback=records.append)
    assert records == read_log(tmp_path) and len(records) == 2


def test_tensorboard_and_a_callback_from_the_command_line(
    cli, tmp_path, pairs_file, recipe_file
):
    hook = write(tmp_path / "hook.py", ["def show(r): print(r['step'])"])
    out = tmp_path / "run"
    options = "train", "--pairs", pairs_file, "--recipe", recipe_file, "--out"
    options += out, "--resume", "--tensorboard", out / "board"
    assert cli(*options, "--callback", f"{hook}:show").out == "5\n10\n"
    cli(*options, "--callback", "json").assert_refused("module:name")
    events = EventAccumulator(str(out / "board")).Reload()
    found = [(e.step, e.value) for e in events.Scalars("validation/loss")]
    logged = [(r["step"], r["validation_loss"]) for r in read_log(out)]
    assert found == [pytest.approx(point) for point in logged]


def test_a_folder_says_what_it_is(cli, tmp_path, recipe):
    pairs = load_corpus("toy", "test", "de-en")[:120]
    train(pairs, tmp_path, recipe=recipe, terms="Ours alone.")
    info = json.loads(cli("info", "--model", tmp_path).out)["info"]
    assert (info["languages"], info["terms"]) == ("de-en", ["Ours alone."])
    assert (info["data"]["corpora"], info["data"]["pairs"]) == (["toy"], 100)
    best = max(record["validation_chrf"] for record in read_log(tmp_path))
    assert info["validation"]["chrf"] == pytest.approx(best, abs=1e-3)
    assert cli("--version").out == f"allyouneed {info['version']}\n"
    assert info["version"] == allyouneed.__version__


def test_it_names_no_file_and_guesses_no_language(
    cli, tmp_path, pairs_file, recipe_file
):
    options = "train", "--pairs", pairs_file, "--recipe", recipe_file, "--out"
    cli(*options, tmp_path)
    assert Translator.load(tmp_path).info.languages is None
    assert "pairs.tsv" not in (tmp_path / "config.json").read_text()
    options += tmp_path, "--resume", "--steps", 40, "--languages"
    cli(*options, "English").assert_refused("en-de")
    cli(*options, "en-de")
    assert Translator.load(tmp_path).info.languages == "en-de"
