"""The checks of "Attention and masks" name each likely mistake."""

import re

import pytest
import torch

from allyouneed._book.exercises import WrongAnswer
from allyouneed._book.exercises.attention import check_overscaled, check_shifts

WRONG = [
    (check_overscaled, "small", "one number"),
    (check_overscaled, 0.99, "saturation"),
    (check_overscaled, 0.25, "standard deviation"),
    (check_overscaled, 1 / 1024, "can't sum to 1"),
    (check_shifts, lambda output, a, b: output + a + b, "depends on a"),
    (check_shifts, lambda output, a, b: output, "ignores b"),
    (check_shifts, lambda output, a, b: output + 3 * b, "add up to"),
    (check_shifts, lambda output, a, b: None, "not a tensor"),
]
RIGHT = [
    (check_overscaled, torch.tensor(0.066)),
    (check_shifts, lambda output, a, b: output.add_(b)),
]


@pytest.mark.parametrize("case", WRONG, ids=lambda case: case[-1])
def test_a_mistake_is_named(case):
    check, *answers, complaint = case
    with pytest.raises(WrongAnswer, match=re.escape(complaint)):
        check(*answers)


@pytest.mark.parametrize("case", RIGHT, ids=lambda case: case[0].__name__)
def test_another_form_of_the_answer_is_accepted(case, capsys):
    check, *answers = case
    check(*answers)
    assert capsys.readouterr().out == "Correct.\n"
