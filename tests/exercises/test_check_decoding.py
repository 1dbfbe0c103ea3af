"""The checks name each likely mistake."""

import re

import pytest

from allyouneed._book.exercises import WrongAnswer
from allyouneed._book.exercises.decoding import check_trap, check_twins

EVEN = {"x": 0.5, "y": 0.5}


@pytest.mark.parametrize(
    ("check", "answers", "complaint"),
    [
        (check_trap, [{"a": EVEN}], "first words"),
        (check_trap, [{"": ["a"]}], "map words"),
        (check_trap, [{"": {"a": 0.5, "b": 0.4}}], "sum to 0.9"),
        (check_trap, [{"": EVEN, "x": EVEN, "xy": EVEN}], "Nothing leads"),
        (check_trap, [{"": {"a": 0.6, "b": 0.4}}], "Both find"),
        (check_trap, [{"": {"a": 0.6, "b": 0.4}, "a": EVEN}], "does better"),
        (
            check_twins,
            ["The cat sleeps.", "The cat sleeps ."],
            "same sentence",
        ),
        (check_twins, ["The cat sleeps.", "The cat eats."], "same words"),
        (check_twins, ["a x a y a", "a y a x a"], "runs of 3"),
        (check_twins, ["a b", "b a"], "no 4-gram"),
    ],
)
def test_a_mistake_is_named(check, answers, complaint):
    with pytest.raises(WrongAnswer, match=re.escape(complaint)):
        check(*answers)
