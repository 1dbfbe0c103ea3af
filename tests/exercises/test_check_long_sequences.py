"""Plausible wrong answers to the exercises of "Long sequences"."""

import pytest
import torch

from allyouneed._book.exercises import WrongAnswer
from allyouneed._book.exercises.long_sequences import check_fading, check_merge


def merged_unshifted(outputs, log_sums):
    return (outputs * log_sums.exp()).sum(0) / log_sums.exp().sum(0)


def hidden_too_late(q, k, v, decay):
    ages = torch.arange(len(q))[:, None] - torch.arange(len(q))
    return (q @ k.T * decay**ages * (ages >= 0)) @ v


@pytest.mark.parametrize(
    ("check", "answer", "complaint"),
    [
        (check_merge, lambda outputs, _: outputs.mean(0), "counts the same"),
        (check_merge, merged_unshifted, "overflows"),
        (check_merge, lambda outputs, _: outputs, "shape"),
        (check_fading, lambda q, k, v, _: (q @ k.T).tril() @ v, "Nothing"),
        (check_fading, hidden_too_late, "overflows"),
    ],
)
def test_a_check_names_the_mistake(check, answer, complaint):
    with pytest.raises(WrongAnswer, match=complaint):
        check(answer)
