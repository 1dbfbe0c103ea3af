"""The checks from embeddings to positional encoding name each mistake."""

import re

import pytest
import torch

from allyouneed._book.exercises import WrongAnswer
from allyouneed._book.exercises.attention import check_overscaled, check_shifts
from allyouneed._book.exercises.embeddings import check_own_logit, check_pieces
from allyouneed._book.exercises.multi_head_attention import (
    check_head,
    check_idle_bias,
)
from allyouneed._book.exercises.positional_encoding import check_best_step
from allyouneed._book.exercises.why_attention import check_mean_context


def pooled(pool):
    return lambda states, memory: pool(memory).expand_as(states)


WORD, POSITION = torch.eye(8).split(4, dim=1)


STEP = torch.ones(3).diag(1)


def fit(inputs, outputs):
    return torch.linalg.lstsq(inputs, outputs).solution


WRONG = [
    (check_pieces, "r in s ing s ink s", "front of each word"),
    (check_pieces, "▁ r in sing ▁s ink s", "makes 'sing'"),
    (check_pieces, "▁ r in s in g ▁s ink s", "'in' and 'g'"),
    (check_pieces, "▁ r in s ing", "spell '▁rinsing'"),
    (check_pieces, 8, "list of pieces"),
    (check_own_logit, lambda d: 1, "multiply the row"),
    (check_own_logit, lambda d: d, "too large"),
    (check_own_logit, lambda d: 0, "square"),
    (check_own_logit, lambda d: "itself", "one number"),
    (check_mean_context, lambda s, m: m.mean(1), "m target positions"),
    (check_mean_context, pooled(lambda m: m.sum(1, True)), "the sum"),
    (check_mean_context, pooled(lambda m: m.mean(0)), "over the batch"),
    (check_mean_context, pooled(lambda m: m.mean(-1, True)), "Which axis"),
    (check_mean_context, pooled(lambda m: m[:, -1:]), "count equally"),
    (check_overscaled, "small", "one number"),
    (check_overscaled, 0.99, "saturation"),
    (check_overscaled, 0.25, "standard deviation"),
    (check_overscaled, 1 / 1024, "can't sum to 1"),
    (check_shifts, lambda output, a, b: output + a + b, "depends on a"),
    (check_shifts, lambda output, a, b: output, "ignores b"),
    (check_shifts, lambda output, a, b: output + 3 * b, "add up to"),
    (check_shifts, lambda output, a, b: None, "not a tensor"),
    (check_head, WORD @ STEP, WORD, "sharp"),
    (check_head, 20 * POSITION @ STEP, POSITION, "every order"),
    (check_head, WORD, 20 * WORD @ STEP, "what a token seeks"),
    (check_head, WORD, WORD, "point the way"),
    (check_head, WORD.T, WORD.T, "(8, d_k)"),
    (check_head, "water", WORD, "matrix of numbers"),
    (check_idle_bias, "query", "key to key"),
    (check_idle_bias, "value", "sum to one"),
    (check_idle_bias, "output", "added to the output"),
    (check_idle_bias, 1, "a string"),
    (check_best_step, lambda x: fit(x[1:], x[:-1]), "backwards"),
    (check_best_step, lambda x: fit(x[:-1], x[1:]).T, "transpose"),
    (check_best_step, lambda x: fit(x, x), "to itself"),
    (
        check_best_step,
        lambda x: torch.linalg.lstsq(x[:-1], x[1:]),
        "not a tensor",
    ),
]
RIGHT = [
    (check_pieces, "_ r in s ing _s ink s"),
    (check_own_logit, lambda d: torch.tensor(d).sqrt()),
    (
        check_mean_context,
        lambda s, m: torch.zeros_like(s) + m.mean(1)[:, None],
    ),
    (check_overscaled, torch.tensor(0.066)),
    (check_shifts, lambda output, a, b: output.add_(b)),
    (check_head, 9 * torch.eye(8)[:, 2:3], torch.eye(8)[:, 3:4]),
    (check_idle_bias, "K"),
    (check_best_step, lambda x: (x[:-1].pinverse() @ x[1:]).float()),
]


@pytest.mark.parametrize("case", WRONG, ids=lambda case: case[-1])
def test_a_mistake_is_named(case):
    check, *answers, complaint = case
    with pytest.raises(WrongAnswer, match=re.escape(complaint)):
        check(*answers)


@pytest.mark.parametrize("case", RIGHT, ids=lambda case: case[0].__name__)
def test_another_form_of_the_answer_is_accepted(case, capsys):
    check, *answers = case
    check(*answers)
    assert capsys.readouterr().out == "Correct.\n"
