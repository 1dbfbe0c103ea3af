"""The checks of "Why attention?" name each likely mistake."""

import re

import pytest
import torch

from allyouneed._book.exercises import WrongAnswer
from allyouneed._book.exercises.why_attention import check_mean_context


def pooled(pool):
    return lambda states, memory: pool(memory).expand_as(states)


WRONG = [
    (check_mean_context, lambda s, m: m.mean(1), "m target positions"),
    (check_mean_context, pooled(lambda m: m.sum(1, True)), "the sum"),
    (check_mean_context, pooled(lambda m: m.mean(0)), "over the batch"),
    (check_mean_context, pooled(lambda m: m.mean(-1, True)), "Which axis"),
    (check_mean_context, pooled(lambda m: m[:, -1:]), "count equally"),
]
RIGHT = [
    (
        check_mean_context,
        lambda s, m: torch.zeros_like(s) + m.mean(1)[:, None],
    ),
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
