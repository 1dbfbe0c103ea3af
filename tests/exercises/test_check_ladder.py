"""The checks name mistakes. The solutions show that they can pass."""

import pytest
import torch

from allyouneed._book.exercises import WrongAnswer
from allyouneed._book.exercises.ladder import check_luck


def furthest(deviation, tries):
    return deviation * torch.randn(9999, tries).abs().amax(1).mean()


@pytest.mark.parametrize(
    ("check", "answer", "complaint"),
    [
        (check_luck, lambda s, tries: 0, "average run"),
        (check_luck, furthest, "bad luck"),
        (check_luck, lambda s, tries: s, "thousands"),
    ],
)
def test_a_wrong_answer_is_diagnosed(check, answer, complaint):
    with pytest.raises(WrongAnswer, match=complaint):
        check(answer)
