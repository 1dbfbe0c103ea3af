"""Plausible wrong answers to the exercises of "Train a GPT"."""

import pytest

from allyouneed._book.exercises import WrongAnswer
from allyouneed._book.exercises.train_a_gpt import (
    check_bits,
    check_document_mask,
)


def same_count_of_ends(tokens, end):
    count = (tokens == end).cumsum(0)
    return count[:, None] == count


@pytest.mark.parametrize(
    ("check", "answer", "complaint"),
    [
        (check_bits, 0.75, "natural"),
        (check_bits, 4.33, "whole token"),
        (check_document_mask, same_count_of_ends, "future"),
        (
            check_document_mask,
            lambda tokens, end: same_count_of_ends(tokens, end).tril(),
            "next document",
        ),
    ],
)
def test_a_check_names_the_mistake(check, answer, complaint):
    with pytest.raises(WrongAnswer, match=complaint):
        check(answer)
