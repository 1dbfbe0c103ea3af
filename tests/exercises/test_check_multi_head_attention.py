"""The checks of "Multi-head attention" name each likely mistake."""

import re

import pytest
import torch

from allyouneed._book.exercises import WrongAnswer
from allyouneed._book.exercises.multi_head_attention import (
    check_head,
    check_idle_bias,
)

WORD, POSITION = torch.eye(8).split(4, dim=1)
STEP = torch.ones(3).diag(1)

WRONG = [
    (check_head, WORD @ STEP, WORD, "sharp"),
    (check_head, 20 * POSITION @ STEP, POSITION, "every order"),
    (check_head, WORD, 20 * WORD @ STEP, "what a token seeks"),
    (check_head, WORD, WORD, "point the way"),
    (check_head, WORD.T, WORD.T, "(8, d_k)"),
    (check_head, "water", WORD, "matrix of numbers"),
    (check_idle_bias, "query", "key to key"),
    (check_idle_bias, "value", "sum to one"),
    (check_idle_bias, "output", "added to the output"),
    (check_idle_bias, 1, "a string"),
]
RIGHT = [
    (check_head, 9 * torch.eye(8)[:, 2:3], torch.eye(8)[:, 3:4]),
    (check_idle_bias, "K"),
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
