"""The checks name mistakes. The solutions show that they can pass."""

import pytest

from allyouneed._book.exercises import WrongAnswer
from allyouneed._book.exercises.race import check_half_way


@pytest.mark.parametrize(
    ("check", "answer", "complaint"),
    [
        (check_half_way, lambda d, d_ff: 2 * d, "leaves out the feed-forward"),
        (check_half_way, lambda d, d_ff: d_ff, "four projections"),
        (
            check_half_way,
            lambda d, d_ff: 2 * d + d_ff / 2,
            "How many matrices",
        ),
        (check_half_way, lambda d, d_ff: 4 * d + 2 * d_ff, "twice the length"),
        (check_half_way, lambda d, d_ff: d, "Count one token"),
    ],
)
def test_a_wrong_answer_is_diagnosed(check, answer, complaint):
    with pytest.raises(WrongAnswer, match=complaint):
        check(answer)
