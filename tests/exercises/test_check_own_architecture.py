"""The checks name mistakes. The solutions show that they can pass."""

import pytest

from allyouneed._book.exercises import WrongAnswer
from allyouneed._book.exercises.own_architecture import check_failing


@pytest.mark.parametrize(
    ("check", "answer", "complaint"),
    [
        (check_failing, "future", "causal mask"),
        (check_failing, "padding", "comes last"),
        (check_failing, "search", "alone and in a batch"),
        (check_failing, "rotate", "Name future"),
        (check_failing, 3, "a string"),
    ],
)
def test_a_wrong_answer_is_diagnosed(check, answer, complaint):
    with pytest.raises(WrongAnswer, match=complaint):
        check(answer)
