import pytest

from allyouneed._book.exercises import WrongAnswer
from allyouneed._book.exercises.many_devices import (
    check_halved,
    check_own_loss,
)


def tokens_of(group):
    return sum(len(example.target) for example in group)


@pytest.mark.parametrize(
    ("answers", "words"),
    [
        ([2, 1], "rate times the gradient"),
        ([0.5, 0.5], "divide it by"),
        ([0.5, 2], "root"),
    ],
)
def test_halved(answers, words):
    with pytest.raises(WrongAnswer, match=words):
        check_halved(*answers)


@pytest.mark.parametrize(
    ("slip", "words"),
    [
        ("all groups", "more than one process"),
        ("one group", "by none"),
        ("no factor", "2 times too small"),
        ("means", "mean of the means"),
        ("own tokens", "its own tokens"),
        ("float", "as a tensor"),
    ],
)
def test_own_loss(slip, words):
    def own_loss(mean_loss, groups, rank, size):
        slips = {"all groups": groups, "one group": [groups[rank]]}
        own = slips.get(slip, groups[rank::size])
        summed = sum(mean_loss(group) * tokens_of(group) for group in own)
        return {
            "means": sum(map(mean_loss, own)) / len(own),
            "own tokens": summed / sum(map(tokens_of, own)),
            "float": summed.item(),
        }.get(slip, summed / sum(map(tokens_of, groups)))

    with pytest.raises(WrongAnswer, match=words):
        check_own_loss(own_loss)
