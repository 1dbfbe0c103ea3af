from dataclasses import replace
from pathlib import Path

import pytest

from allyouneed import Recipe
from allyouneed.recipe import load_recipe


def test_a_file_changes_only_what_it_names(tmp_path):
    path = tmp_path / "mine.toml"
    text = '\ufeffextends = "base"\r\nwarmup = 8000\r\n[model]\r\ndropout = 0'
    path.write_bytes(text.encode())
    base = load_recipe("base")
    model = replace(base.model, dropout=0)
    assert load_recipe(path) == replace(base, warmup=8000, model=model)


def test_the_recipes_of_the_experiments_load():
    paths = list(Path(__file__).parents[1].glob("experiments/recipes/*.toml"))
    assert paths
    assert all(load_recipe(path) != Recipe() for path in paths)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("steps = ", ["line 1|end of document"]),
        ("stpes = 5", ["stpes", "Try steps"]),
        ("dropout = 0.3", ["below the line"]),
        ("[model]\nwarmup = 5", ["above the line"]),
        ("model = 3", ["model must be"]),
        ('extends = "huge"', ["huge", "base"]),
        ('steps = "many"', ["steps", "whole number"]),
        ("steps = 2.5", ["steps", "whole number"]),
        ("steps = true", ["steps", "whole number"]),
        ("warmup = 0", ["warmup", "above 0"]),
        ("adam_rate = nan", ["adam_rate", "a number"]),
        ("label_smoothing = 1", ["label_smoothing", "below 1"]),
        ('optimizer = "sgd"', ["sgd", "muon"]),
        ("average_last = 80", ["average_last", "fit"]),
        ("micro_batches = 99999", ["micro_batches", "batch_tokens"]),
        ("[model]\nheads = 5", ["128", "5"]),
        ("[model]\nd_ff = -1", ["d_ff", "at least 1"]),
        ('[model]\npositions = "learned"\nmax_positions = 9', ["max_length"]),
    ],
)
def test_an_impossible_recipe_is_refused(tmp_path, text, words):
    path = tmp_path / "mine.toml"
    path.write_text(text)
    for word in ["mine.toml", *words]:
        with pytest.raises(ValueError, match=word):
            load_recipe(path)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[model]\nvocab_size = 50", ["vocab_size", "256 bytes"]),
        ("max_length = 2", ["max_length"]),
        ("[model]\nd_ff = 1_000_000_000_000", ["memory", "smaller"]),
    ],
)
def test_a_recipe_that_cannot_be_trained_leaves_no_folder(
    cli, tmp_path, pairs_file, text, words
):
    recipe, out = tmp_path / "mine.toml", tmp_path / "run"
    recipe.write_text(text)
    outcome = cli(
        "train", "--pairs", pairs_file, "--recipe", recipe, "--out", out
    )
    outcome.assert_refused(*words)
    assert not out.exists()
