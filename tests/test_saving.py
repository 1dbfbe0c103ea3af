"""Saving writes all or nothing, harms nothing, and loads as it was."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from comparing import assert_same_run, contents
from torch import nn

from allyouneed import Tokenizer, Translator, train
from allyouneed.embedding import SinusoidalPositions
from allyouneed.export import export_ctranslate2
from allyouneed.monitor import read_log


class Shifted(SinusoidalPositions):
    def forward(self, x, start=0):
        return super().forward(x, start + 1)


def first_attention(model):
    return model.encoder.layers[0].self_attention


CHANGES = {
    "part": lambda m: setattr(m.decoder, "positions", Shifted()),
    "setting": lambda m: setattr(first_attention(m).sublayer, "heads", 2),
    "flag": lambda m: setattr(first_attention(m), "norm_before", False),
    "method": lambda m: setattr(
        m.embedding, "logits", lambda x: -x @ m.embedding.weight.T
    ),
    "hook": lambda m: m.encoder.register_forward_hook(lambda *a: a[2] * 1.1),
    "layer": lambda m: m.encoder.layers.pop(-1),
    "weight": lambda m: setattr(m, "extra", nn.Parameter(torch.ones(1))),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_changed_model_is_refused(small, tmp_path, change):
    CHANGES[change](small.model)
    with pytest.raises(ValueError, match="register_architecture"):
        small.save(tmp_path / "a")
    with pytest.raises(ValueError):
        export_ctranslate2(small, tmp_path / "a")
    assert not list(tmp_path.iterdir())


def test_a_harmless_change_is_saved_and_the_model_left_alone(small, tmp_path):
    small.model.encoder.register_forward_hook(lambda *_: None)
    small.model.double().train().encoder.eval()
    state = torch.get_rng_state()
    small.save(tmp_path)
    assert small.model.training and not small.model.encoder.training
    assert torch.equal(state, torch.get_rng_state())


def test_what_would_not_load_is_not_saved(small, tmp_path):
    other = Tokenizer.train(["a few other words"], 300)
    with pytest.raises(ValueError, match="don't belong"):
        Translator(small.model, other).save(tmp_path)
    small.model.embedding.weight.data[9, 0] = 1e6
    with pytest.raises(ValueError, match="not finite in float16"):
        small.save(tmp_path, half=True)
    assert not list(tmp_path.iterdir())


def test_only_a_saved_model_is_replaced(small, run_folder, tmp_path):
    (theirs := tmp_path / "theirs").mkdir()
    (theirs / "config.json").write_text('{"model_type": "bert"}')
    for folder, words in (run_folder, "training run"), (theirs, "config.json"):
        before = contents(folder)
        with pytest.raises(FileExistsError, match=words):
            small.save(folder)
        assert contents(folder) == before
    Translator.load(run_folder).save(ours := tmp_path / "ours")
    (ours / "notes.txt").write_text("Mine.")
    small.save(ours)
    assert len(Translator.load(ours).tokenizer) == len(small.tokenizer)
    assert len(contents(ours)) == 4 and contents(ours)["notes.txt"] == b"Mine."


@pytest.mark.parametrize("failing", range(7))
def test_a_failure_leaves_one_whole_model(
    small, finished_run, tmp_path, monkeypatch, failing
):
    old, renames = Translator.load(finished_run), iter(range(99))
    old.save(tmp_path)

    def replace(path, target, real=Path.replace):
        if next(renames) == failing:
            raise OSError("Disk full")
        return real(path, target)

    with monkeypatch.context() as patch, pytest.raises(OSError):
        patch.setattr(Path, "replace", replace)
        small.save(tmp_path)
    found, wanted = Translator.load(tmp_path), old if failing < 4 else small
    assert bytes(found.tokenizer) == bytes(wanted.tokenizer)
    assert found.model.embedding.weight.equal(wanted.model.embedding.weight)
    old.save(tmp_path)
    assert len(contents(tmp_path)) == 3


def test_explain_replaces_only_its_own_page(cli, tmp_path):
    (notes := tmp_path / "notes.txt").write_text("Mine.")
    cli("explain", "A dog.", "--out", notes).assert_refused("exists")
    assert notes.read_text() == "Mine."
    for text in "A dog.", "A cat.":
        assert cli("explain", text, "--out", tmp_path / "a.html").status == 0


@pytest.mark.parametrize("by_name", [True, False])
def test_output_into_the_input_is_refused(tmp_path, by_name):
    (path := tmp_path / "a").write_text("A dog.\n")
    command = [sys.executable, "-m", "allyouneed", "translate"]
    command += ["--input", path] * by_name
    with path.open("a") as out, path.open() as source:
        streams = {"stdin": source, "stdout": out, "stderr": subprocess.PIPE}
        done = subprocess.run(command, timeout=120, **streams)
    assert b"into the input" in done.stderr and path.read_text() == "A dog.\n"


@pytest.mark.parametrize("line", [b'{"step": 5, "lo}', b"\xff\0", b"{}", b"7"])
def test_a_run_resumes_beside_a_damaged_log(run_folder, pairs, line):
    log = run_folder / "log.jsonl"
    log.write_bytes(line + b"\n" + log.read_bytes())
    with pytest.warns(UserWarning, match="Line 1 of .*log.jsonl is damaged"):
        train(pairs, run_folder, resume=True, steps=11)
    assert [record["step"] for record in read_log(run_folder)] == [5, 10, 11]


@pytest.mark.parametrize("name", ["model.safetensors", "config.json"])
def test_a_lost_model_is_made_again(run_folder, finished_run, pairs, name):
    (run_folder / name).unlink()
    with pytest.warns(UserWarning, match=f"{name} is missing. The checkpoint"):
        train(pairs, run_folder, resume=True, device="cpu")
    assert_same_run(run_folder, finished_run)


@pytest.mark.parametrize(
    "change", [{"familiar_length": 1e999}, {"info": {"languages": 5}}]
)
def test_an_impossible_setting_gets_one_message(cli, run_folder, change):
    config = json.loads((run_folder / "config.json").read_text())
    (run_folder / "config.json").write_text(json.dumps(config | change))
    cli("translate", "--model", run_folder, "a").assert_refused("config.json")


@pytest.mark.parametrize("field", ["vocab_size", "encoder_layers"])
def test_an_absurd_recipe_is_refused(cli, tmp_path, field):
    (tmp_path / "r.toml").write_text(f"[model]\n{field} = 10000000000")
    options = "--recipe", tmp_path / "r.toml", "--out", tmp_path / "run"
    cli("train", "--corpus", "toy", *options).assert_refused(field, "at most")
