"""The checks name mistakes. The solutions show that they can pass."""

import math

import pytest

from allyouneed._book.exercises import WrongAnswer
from allyouneed._book.exercises.attention_ablations import (
    check_layers,
    check_limit,
)


@pytest.mark.parametrize(
    ("check", "answer", "complaint"),
    [
        (check_layers, 12, "middle token"),
        (check_layers, 25, "gaps"),
        (check_layers, 5, "each layer"),
        (check_limit, 16, "number of keys"),
        (check_limit, math.log(16), "nats"),
        (check_limit, 0, "deviation"),
    ],
)
def test_a_wrong_answer_is_diagnosed(check, answer, complaint):
    with pytest.raises(WrongAnswer, match=complaint):
        check(answer)
