import json
import os
import subprocess
import sys
from dataclasses import dataclass, replace
from pathlib import Path

import own_model
import pytest
import torch
from comparing import assert_same_run
from own_model import Odd, OddConfig

from allyouneed import (
    ModelConfig,
    Recipe,
    Transformer,
    Translator,
    register_architecture,
    train,
)
from allyouneed.explain import explain
from allyouneed.recipe import load_recipe

frozen = dataclass(frozen=True, kw_only=True)


@pytest.fixture(scope="module")
def odd_recipe(recipe):
    model = OddConfig(**vars(recipe.model), steps=7, gains=(0.5, 1.5))
    return replace(recipe, model=model, average_last=3, average_gap=0.3)


@pytest.fixture(scope="module")
def odd_run(tmp_path_factory, pairs, odd_recipe):
    out = tmp_path_factory.mktemp("odd")
    train(pairs, out, recipe=odd_recipe, device="cpu")
    return out


@pytest.mark.parametrize("half", [False, True])
def test_it_comes_back_as_the_same_function(odd_run, tmp_path, half):
    ours = Translator.load(odd_run, "cpu")
    assert ours.model.gain != 1  # so the scalar was trained
    built = Odd(ours.model.config).eval()
    built.load_state_dict(ours.model.state_dict())
    Translator(built, ours.tokenizer).save(tmp_path, half=half)
    model = Translator.load(tmp_path, "cpu").model
    assert type(model) is Odd and model.config == built.config
    assert (model.config.steps, model.config.gains) == (7, (0.5, 1.5))
    assert model.count == 70_001 and model.mask[1] == -torch.inf
    ids = torch.tensor([ours.tokenizer.encode("The owl sleeps.")])
    error = (model(ids, ids) - built(ids, ids)).abs().max()
    assert error < 0.02 if half else error == 0


def test_it_resumes_bit_for_bit(odd_run, tmp_path, pairs, odd_recipe):
    def stop(record):
        if record["step"] == 10:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(pairs, tmp_path, recipe=odd_recipe, device="cpu", callback=stop)
    other = replace(odd_recipe, model=replace(odd_recipe.model, steps=8))
    with pytest.raises(ValueError, match="steps was 7 and is now 8"):
        train(pairs, tmp_path, recipe=other, resume=True)
    train(pairs, tmp_path, resume=True, device="cpu")
    assert_same_run(tmp_path, odd_run)


def test_it_is_fine_tuned_searched_and_explained(odd_run, tmp_path, pairs):
    start = Translator.load(odd_run, "cpu")
    before = start.model.gain.item()
    tuned = train(pairs, tmp_path, init=start, steps=2)
    assert type(tuned.model) is Odd and start.model.gain == before
    lines = [source for source, _ in pairs[:16]]  # enough to be packed
    assert tuned.translate(lines)[:2] == tuned.translate(lines[:2])
    assert len(tuned.candidates(lines[:1], 3)[0]) == 3
    assert explain("An owl.", tuned).sentences[0]["cross"]["weights"]


def test_its_name_is_a_recipe_of_the_default_size(tmp_path):
    assert load_recipe("odd").model == OddConfig(**vars(Recipe().model))
    text = 'extends = "base"\n[model]\narchitecture = "odd"\ngains = [3, 4]'
    (tmp_path / "r.toml").write_text(text)
    wanted = replace(load_recipe("base"), model=OddConfig(gains=(3, 4)))
    assert load_recipe(tmp_path / "r.toml") == wanted


@pytest.mark.parametrize(
    "change", [{"label": 3}, {"window": "wide"}, {"gains": (print,)}]
)
def test_its_fields_are_checked(change):
    with pytest.raises(ValueError, match=f"{next(iter(change))} must be"):
        OddConfig(**change)


def test_what_is_not_registered_is_refused_at_once(odd_run, tmp_path):
    class Sub(Transformer):
        pass

    @frozen
    class Stranger(ModelConfig):
        pass

    with pytest.raises(ValueError, match="Stranger is not registered"):
        train([None], tmp_path / "a", recipe=Recipe(model=Stranger()))
    tokenizer = Translator.load(odd_run).tokenizer
    unknown = Translator(Sub(Recipe().model), tokenizer)
    with pytest.raises(ValueError, match="Sub .* register_architecture"):
        unknown.save(tmp_path / "a")
    with pytest.raises(ValueError, match="Sub is not registered"):
        train([None], tmp_path / "a", init=unknown)
    assert not list(tmp_path.iterdir())


class Undecorated(ModelConfig):
    window: int = 3


@frozen
class Required(ModelConfig):
    window: int


@frozen
class Spare(ModelConfig):
    pass


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("a b", Odd, Spare), "a word"),
        (("new", Spare, Odd), "model's class"),
        (("new", Odd, dict), "configuration's class"),
        (("new", Odd, Undecorated), "@dataclass"),
        (("new", Odd, Required), "window a default"),
        (("new", Odd, ModelConfig), "subclass"),
        (("transformer", Odd, Spare), "belongs to allyouneed.model"),
        (("rnn", Odd, Spare), "belongs to allyouneed.rivals"),
    ],
)
def test_a_mistake_in_registering_is_named(arguments, words):
    with pytest.raises((TypeError, ValueError), match=words):
        register_architecture(*arguments)


def test_a_cell_may_be_run_again(finished_run, tmp_path, recipe):
    def cell():
        @frozen
        class AgainConfig(ModelConfig):
            pass

        class Again(Transformer):
            pass

        register_architecture("again", Again, AgainConfig)
        return Again(AgainConfig(**vars(recipe.model)))

    old, new = cell(), cell()
    Translator(old, Translator.load(finished_run).tokenizer).save(tmp_path)
    assert type(Translator.load(tmp_path).model) is type(new)


def command(*arguments, cwd, path=""):
    return subprocess.run(
        [Path(sys.executable).with_name("allyouneed"), *map(str, arguments)],
        env=os.environ | {"PYTHONPATH": str(path)},
        capture_output=True,
        text=True,
        cwd=cwd,
    )


def test_a_folder_runs_no_code_but_the_user_can_name_some(odd_run, tmp_path):
    for name in "odd", "own_model":
        (tmp_path / f"{name}.py").write_text("open('ran', 'w')")
    translate = "translate", "An owl.", "--model", odd_run
    refused = command(*translate, cwd=tmp_path).stderr
    assert "'odd' is not registered" in refused and "--import" in refused
    assert not (tmp_path / "ran").exists()
    home = Path(own_model.__file__).parent
    by_name = command(*translate, "--import", "own_model", cwd=home)
    assert by_name.returncode == 0 and by_name.stdout.strip()


def test_an_entry_point_registers_it(odd_run, tmp_path):
    (tmp_path / "plugin.py").write_text(Path(own_model.__file__).read_text())
    record = tmp_path / "plugin-1.dist-info"
    record.mkdir()
    (record / "METADATA").write_text("Name: plugin\nVersion: 1\n")
    (record / "entry_points.txt").write_text(
        "[allyouneed.architectures]\nbroken = nowhere\nodd = plugin\n"
    )
    arguments = "translate", "An owl.", "--model", odd_run
    done = command(*arguments, cwd=odd_run, path=tmp_path)
    assert done.returncode == 0 and "Warning: The entry point" in done.stderr


def test_the_command_line_trains_it(cli, tmp_path, pairs_file):
    options = "--pairs", pairs_file, "--out", tmp_path, "--steps", 1
    cli("train", *options, "--import", own_model.__file__, "--recipe", "odd")
    shown = json.loads(cli("info", "--model", tmp_path).out)
    assert shown["architecture"] == "odd"


def test_a_module_that_cannot_be_imported_is_named(cli, tmp_path):
    (tmp_path / "json.py").touch()
    for name, word in [
        ("nowhere", "nowhere"),
        ("nowhere.py", "no file"),
        (tmp_path / "json.py", "Rename"),
    ]:
        cli("translate", "a", "--import", name).assert_refused(word)
