"""The checks of "T5 and BART" name likely mistakes."""

import pytest
import torch

from allyouneed._book.exercises import WrongAnswer
from allyouneed._book.exercises.t5_and_bart import (
    check_corrupt,
    check_sloping_bias,
)


def giving(source, target):
    return lambda *_: (source.split(), target.split())


def offsets(length):
    return torch.arange(length) - torch.arange(length)[:, None]


@pytest.mark.parametrize(
    ("check", "answer", "words"),
    [
        (check_corrupt, giving("a <0> <0> d e f g", "b c"), "more sentinels"),
        (check_corrupt, giving("a <0> e f g", "<0> b c d"), "before `stop`"),
        (check_corrupt, giving("a <0> d e f g", "<0> b c"), "marks the end"),
        (check_corrupt, lambda *_: None, "of type NoneType"),
        (
            check_sloping_bias,
            lambda s, n: s[:, None, None] * offsets(n).abs(),
            "farthest keys",
        ),
        (
            check_sloping_bias,
            lambda s, n: -s[:, None, None] * offsets(n),
            "be negative",
        ),
    ],
)
def test_a_mistake_is_named(check, answer, words):
    with pytest.raises(WrongAnswer, match=words):
        check(answer)
