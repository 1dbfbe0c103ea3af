"""The checks name each likely mistake, and accept other right answers."""

import re

import pytest
import torch
from torch.nn import functional

from allyouneed._book.exercises import WrongAnswer
from allyouneed._book.exercises.training import (
    check_first_step,
    check_perplexity,
)


def loss(logits, labels, ignore_index=0, **options):
    return functional.cross_entropy(
        logits.mT, labels, ignore_index=ignore_index, **options
    )


@pytest.mark.parametrize(
    ("check", "answers", "complaint"),
    [
        (check_perplexity, [loss], "the cross-entropy"),
        (check_perplexity, [lambda *a: 2 ** loss(*a)], "natural"),
        (
            check_perplexity,
            [lambda *a: loss(*a, ignore_index=-1).exp()],
            "padding too",
        ),
        (
            check_perplexity,
            [lambda *a: loss(*a, reduction="none").mean().exp()],
            "real tokens, without",
        ),
        (
            check_perplexity,
            [lambda *a: loss(*a, label_smoothing=0.1).exp()],
            "smoothing",
        ),
        (
            check_perplexity,
            [lambda *a: loss(*a, reduction="sum").exp()],
            "one mean",
        ),
        (check_first_step, [1], "with the correction"),
        (check_first_step, [5], "square root"),
        (check_first_step, [0.1], "m alone"),
        (check_first_step, [3.16], "default"),
        (check_first_step, [0.5], "Start from"),
    ],
)
def test_a_mistake_is_named(check, answers, complaint):
    with pytest.raises(WrongAnswer, match=re.escape(complaint)):
        check(*answers)


@pytest.mark.parametrize(
    ("check", "answer"),
    [
        (check_perplexity, lambda *a: loss(*a).exp().item()),
        (check_first_step, -0.71),
        (check_first_step, torch.tensor(0.707)),
    ],
)
def test_another_form_is_accepted(check, answer, capsys):
    check(answer)
    assert capsys.readouterr().out == "Correct.\n"
