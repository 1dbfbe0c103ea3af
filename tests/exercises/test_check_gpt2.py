"""Plausible wrong answers to the exercises of "GPT-2"."""

import pytest

from allyouneed._book.exercises import WrongAnswer
from allyouneed._book.exercises.gpt2 import check_parameters, check_score


def picked(logits, ids):
    return logits.log_softmax(-1).gather(2, ids[..., None])[..., 0]


@pytest.mark.parametrize(
    ("check", "answer", "complaint"),
    [
        (
            check_score,
            lambda z, ids, mask: (picked(z, ids) * mask).sum(1),
            "Which token",
        ),
        (
            check_score,
            lambda z, ids, mask: picked(z, ids[:, 1:]).sum(1),
            "padding",
        ),
        (
            check_parameters,
            lambda v, p, d, n: (2 * v + p) * d + 12 * d * d * n,
            "tied",
        ),
        (
            check_parameters,
            lambda v, p, d, n: (v + p) * d + 16 * d * d * n,
            "cross-attention",
        ),
    ],
)
def test_a_check_names_the_mistake(check, answer, complaint):
    with pytest.raises(WrongAnswer, match=complaint):
        check(answer)
