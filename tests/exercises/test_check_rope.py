"""Wrong answers to the exercises of "RoPE and grouped-query attention"."""

import pytest
import torch

from allyouneed._book.exercises import WrongAnswer
from allyouneed._book.exercises.rope import check_pool_heads, check_to_halves


def to_neighbours(w, d_k):
    return w.view(-1, 2, d_k // 2, len(w)).transpose(1, 2).flatten(0, 2)


@pytest.mark.parametrize(
    ("check", "answer", "complaint"),
    [
        (
            check_to_halves,
            lambda w, _: torch.cat([w[::2], w[1::2]]),
            "head to",
        ),
        (check_to_halves, to_neighbours, "other way"),
        (
            check_pool_heads,
            lambda w, h, g: w.view(h // g, -1, w.size(1)).mean(0),
            "in turn",
        ),
    ],
)
def test_a_check_names_the_mistake(check, answer, complaint):
    with pytest.raises(WrongAnswer, match=complaint):
        check(answer)
