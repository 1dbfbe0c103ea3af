import dataclasses

import pytest

from allyouneed import ModelConfig


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"heads": 6}, "512.*6"),
        ({"norm": "pre"}, "norm.*'after' or 'before'"),
        ({"dropout": 10}, "dropout"),
        ({"d_ff": 4096 / 2}, "d_ff.*whole number"),
    ],
)
def test_a_bad_value_is_refused_by_name(change, words):
    with pytest.raises(ValueError, match=words):
        ModelConfig(**change)
    with pytest.raises(ValueError, match=words):
        dataclasses.replace(ModelConfig(), **change)


def test_a_configuration_is_frozen():
    with pytest.raises(dataclasses.FrozenInstanceError):
        ModelConfig().d_model = 1024


def test_every_divisor_of_the_width_is_a_valid_number_of_heads():
    for power in range(10):
        ModelConfig(heads=2**power)
