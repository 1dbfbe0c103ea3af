"""The checks of "Tokens and embeddings" name each likely mistake."""

import re

import pytest
import torch

from allyouneed._book.exercises import WrongAnswer
from allyouneed._book.exercises.embeddings import check_own_logit, check_pieces

WRONG = [
    (check_pieces, "r in s ing s ink s", "front of each word"),
    (check_pieces, "▁ r in sing ▁s ink s", "makes 'sing'"),
    (check_pieces, "▁ r in s in g ▁s ink s", "'in' and 'g'"),
    (check_pieces, "▁ r in s ing", "spell '▁rinsing'"),
    (check_pieces, 8, "list of pieces"),
    (check_own_logit, lambda d: 1, "multiply the row"),
    (check_own_logit, lambda d: d, "too large"),
    (check_own_logit, lambda d: 0, "square"),
    (check_own_logit, lambda d: "itself", "one number"),
]
RIGHT = [
    (check_pieces, "_ r in s ing _s ink s"),
    (check_own_logit, lambda d: torch.tensor(d).sqrt()),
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
