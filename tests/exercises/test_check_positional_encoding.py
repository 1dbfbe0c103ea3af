"""The checks of "Positional encoding" name each likely mistake."""

import re

import pytest
import torch

from allyouneed._book.exercises import WrongAnswer
from allyouneed._book.exercises.positional_encoding import check_best_step


def fit(inputs, outputs):
    return torch.linalg.lstsq(inputs, outputs).solution


WRONG = [
    (check_best_step, lambda x: fit(x[1:], x[:-1]), "backwards"),
    (check_best_step, lambda x: fit(x[:-1], x[1:]).T, "transpose"),
    (check_best_step, lambda x: fit(x, x), "to itself"),
    (
        check_best_step,
        lambda x: torch.linalg.lstsq(x[:-1], x[1:]),
        "not a tensor",
    ),
]
RIGHT = [
    (check_best_step, lambda x: (x[:-1].pinverse() @ x[1:]).float()),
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
