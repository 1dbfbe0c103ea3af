"""The checks name each likely mistake, and accept other right answers."""

import re

import pytest

from allyouneed._book.exercises import WrongAnswer
from allyouneed._book.exercises.encoder_decoder import check_edits


@pytest.mark.parametrize(
    ("check", "answers", "complaint"),
    [
        (check_edits, ["abd"], "(a)"),
        (check_edits, ["d"], "(b)"),
        (check_edits, ["bcd"], "(c)"),
        (check_edits, ["b"], "(d)"),
        (check_edits, [2], "as a string"),
    ],
)
def test_a_mistake_is_named(check, answers, complaint):
    with pytest.raises(WrongAnswer, match=re.escape(complaint)):
        check(*answers)


@pytest.mark.parametrize(
    ("check", "answer"), [(check_edits, "D, B"), (check_edits, {"b", "d"})]
)
def test_another_form_is_accepted(check, answer, capsys):
    check(answer)
    assert capsys.readouterr().out == "Correct.\n"
