"""The checks name mistakes. The solutions show that they can pass."""

import pytest

from allyouneed._book.exercises import WrongAnswer
from allyouneed._book.exercises.table_3 import check_smoothed


@pytest.mark.parametrize(
    ("check", "answer", "complaint"),
    [
        (check_smoothed, 4.67 * 0.8, "rises"),
        (check_smoothed, 4.67 * 1.2, "inverse"),
        (check_smoothed, 5.47, "geometric mean"),
    ],
)
def test_a_wrong_answer_is_diagnosed(check, answer, complaint):
    with pytest.raises(WrongAnswer, match=complaint):
        check(answer)
