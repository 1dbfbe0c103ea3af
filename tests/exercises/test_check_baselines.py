"""The checks name mistakes. The solutions show that they can pass."""

import pytest
import torch

from allyouneed._book.exercises import WrongAnswer
from allyouneed._book.exercises.baselines import check_step, check_visible


def newest_first(recent, x, w):
    return torch.cat([x, recent.flatten()]) @ w, recent


def stale(recent, x, w):
    return torch.cat([recent.flatten(), x]) @ w, recent


def single_layers(dilations, kernel):
    return {i * gap for gap in dilations for i in range(kernel)}


@pytest.mark.parametrize(
    ("check", "answer", "complaint"),
    [
        (check_step, newest_first, "out of order"),
        (check_step, stale, "hasn't changed"),
        (check_step, lambda *given: stale(*given)[0], "two things"),
        (check_visible, single_layers, "single layers"),
        (check_visible, lambda d, k: range((k - 1) * sum(d) + 1), "route"),
        (check_visible, lambda d, k: 8, "set of whole numbers"),
    ],
)
def test_a_wrong_answer_is_diagnosed(check, answer, complaint):
    with pytest.raises(WrongAnswer, match=complaint):
        check(answer)
