"""The manual's map of the model is true, and its examples do what it says."""

import copy
import re
from pathlib import Path

import pytest
import torch

from allyouneed import toy
from allyouneed.explain import without_heads

PAGE = Path(__file__).parents[1] / "book/manual/looking-inside.md"
TEXT = PAGE.read_text(encoding="utf-8")


def test_the_map_names_real_parts(small):
    [tree], path = re.findall("```text\n(.*?)```", TEXT, re.S), []
    for line in tree.splitlines():
        name, kind, *_ = line.split()
        path[line.index(name) // 2 :] = [name]
        assert type(small.model.get_submodule(".".join(path))).__name__ == kind


def test_the_examples_run():
    exec("".join(re.findall("```python(.*?)```", TEXT, re.S)), found := {})
    [hidden], config = found["seen"], found["model"].config
    assert hidden.shape == (1, len(found["pieces"]), config.d_ff)
    assert hidden.min() < 0 < found["active"] < 1
    target = found["tokenizer"].pieces(found["batch"].target_out[0])
    assert found["aligned"][target.index("▁Hund")] == "▁dog"
    assert found["ablated"] < found["whole"] != found["swapped"]


def test_heads_that_are_off_add_nothing_and_come_back(small):
    pairs, name = toy.pairs(5), "decoder.layers.0.cross_attention"
    before, zeroed = small.score(pairs), copy.deepcopy(small)
    layer = zeroed.model.get_submodule(name).sublayer
    with torch.no_grad():
        layer.output.weight.chunk(layer.heads, dim=1)[1].zero_()
    with without_heads(small.model, {name: [1]}):
        assert small.score(pairs) == zeroed.score(pairs) != before
    assert small.score(pairs) == before


@pytest.mark.parametrize(
    "heads, words",
    [
        ({"decoder.layers.9.cross_attention": [0]}, "but encoder.layers.0"),
        ({"encoder.layers.0.self_attention": [-1]}, "has heads 0 to 3"),
    ],
)
def test_a_head_that_is_not_there_is_refused(small, heads, words):
    with (
        pytest.raises(ValueError, match=words),
        without_heads(small.model, heads),
    ):
        pass
