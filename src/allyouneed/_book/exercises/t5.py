"""Checks for the exercises of "T5"."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from allyouneed._book.exercises import close, exercise, expect, expect_shape
from allyouneed._book.exercises._answers import items


@exercise
def check_corrupt(corrupt: Callable[..., Any]) -> None:
    """The source and the target of span corruption."""
    for spans, source, target in [
        ([(1, 3)], "a <0> d e f g", "<0> b c <1>"),
        ([(0, 3), (4, 5)], "<0> d <1> f g", "<0> a b c <1> e <2>"),
        ([(1, 2), (5, 7)], "a <0> c d e <1>", "<0> b <1> f g <2>"),
    ]:
        pair = items(corrupt(list("abcdefg"), spans), "a source and a target")
        expect(len(pair) == 2, "Return two lists: a source and a target.")
        found, owed = (items(side, "a list of strings") for side in pair)
        given = f"For the words a to g and the spans {spans}"
        expect(
            sum(str(word).startswith("<") for word in found) <= len(spans),
            "The source has more markers than spans, and so gives away how "
            "long each span is.",
        )
        expect(
            found == source.split(),
            f"{given}, the source is {found}. A span ends before `stop`, and "
            "counts places in the original words.",
        )
        expect(
            owed != target.split()[:-1],
            "The target stops after its last span. What marks the end?",
        )
        expect(
            owed == target.split(),
            f"{given}, the target is {owed}. It should hold only the markers "
            "and what they hide.",
        )


@exercise
def check_sloping_bias(sloping_bias: Callable[[Tensor, int], Any]) -> None:
    """A bias that falls in proportion to distance."""
    slopes = torch.tensor([0.5, 0.25, 0.125])
    for length in 3, 5:
        found = sloping_bias(slopes.clone(), length)
        expect_shape(found, (3, length, length))
        places = torch.arange(length)
        signed = slopes[:, None, None] * (places - places[:, None])
        expect(
            not close(found, signed.abs()),
            "That favours the farthest keys. A bias is added to the scores.",
        )
        expect(
            not close(found, signed) and not close(found, -signed),
            "Keys on one side gain by being far away. Can a distance be "
            "negative?",
        )
        expect(
            close(found, -signed.abs()),
            "A query's own place should get 0, and each step away should cost "
            "that head's slope. The heads are the first axis.",
        )


@exercise
def check_fold_gain(fold_gain: Callable[[Tensor, Tensor], Any]) -> None:
    """A linear layer's weight that has taken in the gain before it."""
    for outputs in 4, 6:
        gain, weight = torch.rand(4) + 0.5, torch.randn(outputs, 4)
        found = fold_gain(gain.clone(), weight.clone())
        expect_shape(found, weight.shape)
        expect(
            outputs != 4 or not close(found, weight * gain[:, None]),
            "That scales the outputs. Which axis of the weight meets the "
            "inputs?",
        )
        expect(
            not close(found, weight / gain),
            "That undoes the gain. The weight has to do its work instead.",
        )
        expect(
            close(found, weight * gain),
            "`x @ answer.T` should equal `(gain * x) @ weight.T` for every x.",
        )
