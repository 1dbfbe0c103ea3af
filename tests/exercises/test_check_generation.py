"""Plausible wrong answers to the exercises of "Sampling and the KV cache"."""

import math

import pytest

from allyouneed._book.exercises import WrongAnswer
from allyouneed._book.exercises.generation import (
    check_min_p,
    check_temperature,
)


@pytest.mark.parametrize(
    ("check", "answer", "complaint"),
    [
        (check_temperature, 0.5, "above 1"),
        (check_temperature, 3, "power"),
        (
            check_min_p,
            lambda x, s: x.masked_fill(x.exp() < s, -math.inf),
            "own likeliest",
        ),
        (
            check_min_p,
            lambda x, s: x.masked_fill(x < s * x.amax(1, True), -math.inf),
            "logarithms",
        ),
        (check_min_p, lambda x, s: x * (x > -2), "Nothing is"),
    ],
)
def test_a_check_names_the_mistake(check, answer, complaint):
    with pytest.raises(WrongAnswer, match=complaint):
        check(answer)
