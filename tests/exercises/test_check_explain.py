"""Plausible wrong answers to the exercises of "Looking at attention"."""

import pytest

from allyouneed._book.exercises import WrongAnswer
from allyouneed._book.exercises import explain as checks


def normalised(x):
    return x / x.sum(-1, keepdim=True)


WRONG = [
    ("entropy", lambda w: -(w * w.log2()).sum(-2), "Which axis"),
    ("entropy", lambda w: (w * w.log2()).sum(-1), "negative"),
    ("entropy", lambda w: -(w * w.log()).sum(-1), "nats"),
    ("entropy", lambda w: -(w * w.log2()).sum(-1), "masked key"),
    ("entropy", lambda w: 1.0, "not a tensor"),
    ("shares", lambda w, v: w * v.norm(dim=1), "should sum to 1"),
    ("shares", lambda w, v: normalised(w * (v * v).sum(1)), "squared"),
    ("shares", lambda w, v: w, "length of its value"),
]


@pytest.mark.parametrize("name, answer, words", WRONG)
def test_a_wrong_answer_is_told_why(name, answer, words):
    with pytest.raises(WrongAnswer, match=words):
        getattr(checks, f"check_{name}")(answer)
