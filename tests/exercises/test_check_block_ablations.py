"""The checks name mistakes. The solutions show that they can pass."""

import pytest

from allyouneed._book.exercises import WrongAnswer
from allyouneed._book.exercises.block_ablations import check_depth, check_twins


@pytest.mark.parametrize(
    ("check", "answer", "complaint"),
    [
        (check_depth, 18, "two attentions"),
        (check_depth, 12, "only one"),
        (check_depth, 7, "six of each"),
        (check_twins, "a b", "list of two"),
        (check_twins, ["a b"], "needs two"),
        (check_twins, ["a b", "a  b"], "same sentence"),
        (check_twins, ["Dogs see cats", "Cats see dogs"], "Capitals"),
    ],
)
def test_a_wrong_answer_is_diagnosed(check, answer, complaint):
    with pytest.raises(WrongAnswer, match=complaint):
        check(answer)
