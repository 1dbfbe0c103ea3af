"""Checks for the exercises of "Batches and masks"."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor

from allyouneed.batching import Batch, Example, causal_mask, pad, padding_mask
from allyouneed.tokenizer import BOS, EOS, PAD

from . import close, exercise, expect, expect_shape
from ._answers import integers, items

_LENGTHS, _BUDGET = [1, 2, 2, 3, 4, 6, 7], 12


@exercise
def check_shift(shift: Callable[..., Any]) -> None:
    """From targets padded with BOS and EOS in place to those of a `Batch`."""
    targets = [[5, EOS], [7, 8, 9, EOS], [6, 4, EOS]]
    batch = Batch.of([Example([EOS], target) for target in targets])
    padded = pad([[BOS, *target] for target in targets])
    given = padded.clone()
    found = shift(given)
    expect(
        isinstance(found, tuple | list) and len(found) == 2,
        "Return two tensors: what the decoder reads, and what it predicts.",
    )
    for each in found:
        expect_shape(each, tuple(batch.target_in.shape))
    read, owed = found
    expect(
        not close(read, owed),
        "Each position is asked for the token that it reads: nothing is "
        "shifted.",
    )
    expect(
        not (owed[:, 0] == BOS).any(),
        "The decoder is asked to predict BOS. Are the two the wrong way "
        "round?",
    )
    expect(
        close(owed, batch.target_out) or close(given, padded),
        "Your function changed `padded`, and the answers with it. A slice "
        "shares its numbers with the tensor that it was cut from.",
    )
    expect(
        close(owed, batch.target_out),
        "The answers should be each target, then its EOS, then padding.",
    )
    expect(
        not (read == EOS).any(),
        "The shorter rows still read their EOS, as slicing removes only the "
        "last column. What does `Batch.of` have in that place?",
    )
    expect(
        close(read, batch.target_in),
        "The decoder should read BOS, then each target, then padding.",
    )


@exercise
def check_front_mask(front_mask: Callable[..., Any]) -> None:
    """The decoder's mask for padding at the front. Padded rows are free."""
    tokens = torch.tensor(
        [[PAD, PAD, BOS, 7, 8], [BOS, 5, 6, 7, 8], [PAD, BOS, 9, 4, 5]]
    )
    mask, shape = front_mask(tokens.clone()), (3, 1, 5, 5)
    if isinstance(mask, Tensor):
        expect(
            mask.dim() != 3,
            "With three axes, the sentences would line up with the heads. "
            "The weights are (batch, heads, queries, keys).",
        )
        sizes = zip(mask.shape[::-1], shape[::-1], strict=False)
        if mask.dim() <= 4 and all(size in (1, full) for size, full in sizes):
            mask = mask.expand(shape)
    expect_shape(mask, shape)
    expect(mask.dtype == torch.bool, "A mask holds True and False.")

    past, real = causal_mask(5, 5), padding_mask(tokens)
    asking = real.mT

    def amounts_to(other: Tensor) -> bool:
        return not ((mask != other) & asking).any()

    expect(
        not amounts_to(~(past & real)),
        'That is the right mask inside out. Here True means "may attend".',
    )
    expect(
        not amounts_to(past | real),
        "A key gets through if either mask allows it. How many must?",
    )
    expect(
        not close(mask, past & asking),
        "The padding can't look, but it can be looked at. Is the mask over "
        "keys or queries?",
    )
    expect(
        not (mask & asking & ~real).any(),
        "A real token can see the padding, which now lies in its past.",
    )
    expect(not (mask & asking & ~past).any(), "A token can see its future.")
    expect(
        amounts_to(past & real),
        "Too much is hidden. A real token may see itself and every real "
        "token before it.",
    )


@exercise
def check_groups(answer: Any) -> None:
    """The groups of the chapter's seven lengths, in any order."""
    groups = sorted(
        sorted(integers(group, "a list of lengths for each group"))
        for group in items(answer, "a list of groups")
    )
    flat = [length for group in groups for length in group]
    expect(
        all(groups) and sorted(flat) == _LENGTHS,
        "Each of the seven lengths belongs in one group, and no group is "
        "empty.",
    )
    for group in groups:
        size = len(group) * max(group)
        expect(
            size <= _BUDGET,
            f"Once padded, {group} is {size} tokens. The budget counts the "
            "padding too.",
        )
    expect(flat == _LENGTHS, "Short and long are mixed. What comes first?")
    for group, following in pairwise(groups):
        expect(
            (len(group) + 1) * following[0] > _BUDGET,
            f"{group} has room for the next example. A group may use the "
            "whole budget.",
        )
