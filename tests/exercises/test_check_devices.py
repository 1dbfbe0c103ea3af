import pytest
import torch

from allyouneed._book.exercises import WrongAnswer
from allyouneed._book.exercises.devices import check_last_count, check_stalled


@pytest.mark.parametrize(
    ("check", "answers", "words"),
    [
        (check_last_count, ["2048"], "one number"),
        (check_last_count, [256], "bfloat16's"),
        (check_last_count, [1024], "still exact"),
        (check_last_count, [65_504], "range"),
        (check_stalled, [2, 1], "float32"),
        (check_stalled, [1, 0], "shrink"),
        (check_stalled, [1, 0.25], "nearest"),
        (check_stalled, [1, 1], "first rounded away"),
    ],
)
def test_a_wrong_answer_is_diagnosed(check, answers, words):
    with pytest.raises(WrongAnswer, match=words):
        check(*answers)


def test_the_count_may_be_a_tensor(capsys):
    check_last_count(torch.tensor(2048, dtype=torch.float16))
    assert capsys.readouterr().out == "Correct.\n"
