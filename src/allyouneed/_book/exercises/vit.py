"""Checks for the exercises of "ViT"."""

from collections.abc import Callable
from typing import Any

import torch
from torch.nn import functional

from allyouneed._book.exercises import close, exercise, expect, expect_shape
from allyouneed._book.exercises._answers import number


@exercise
def check_assemble(assemble: Callable[..., Any]) -> None:
    """A picture, from its patches."""
    for channels, side, rows, columns in (3, 2, 4, 5), (1, 3, 2, 2):
        picture = torch.randn(channels, rows * side, columns * side)
        patches = functional.unfold(picture, side, stride=side).T.contiguous()
        found = assemble(patches.clone(), side, rows, columns)
        expect_shape(found, picture.shape)
        expect(
            not close(found, patches.view(picture.shape)),
            "A reshape alone keeps the numbers in their order, and so smears "
            "each patch along a row of pixels. Some axes must change places.",
        )
        expect(
            close(found[:, :side, :side], picture[:, :side, :side]),
            "The first patch is not whole. Its numbers run by channel, then "
            "by row, then by column. Which two axes make up the height?",
        )
        expect(
            close(found, picture),
            "The first patch is right, and others are out of place. They "
            "come row by row.",
        )


@exercise
def check_growth(feed_forward: Any, scores: Any, embedding: Any) -> None:
    """How three costs grow when a patch's side is halved."""
    expect(
        number(feed_forward) != 2,
        "The patches double in number down the picture, and also across it.",
    )
    expect(
        number(feed_forward) == 4,
        "The feed-forward layers do the same work for each token. How many "
        "more tokens are there?",
    )
    expect(
        number(scores) == 16,
        "There is a score for each pair of tokens, not for each token.",
    )
    expect(
        number(embedding) == 1,
        "There are more patches to embed, but how many numbers has each?",
    )
