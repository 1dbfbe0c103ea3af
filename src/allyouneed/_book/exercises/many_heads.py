"""Checks for the exercises of "Many heads"."""

from collections.abc import Callable
from itertools import permutations
from typing import Any

import torch

from allyouneed.attention import attention_weights

from . import close, exercise, expect, expect_shape
from ._answers import matrix, number, text

_DRINKING, _WATER = 2, 3


@exercise
def check_head(w_query: Any, w_key: Any) -> None:
    """A head in which "drinking" finds "water", in any order of the words."""
    w_query, w_key = matrix(w_query), matrix(w_key)
    expect(
        len(w_query) == 8 and w_query.shape == w_key.shape,
        f"The shapes are {tuple(w_query.shape)} and {tuple(w_key.shape)}. "
        "Both should be (8, d_k), with a row for each number of a token.",
    )
    tables = []
    for order in permutations(range(4)):  # the running sentence comes first
        x = torch.cat([torch.eye(4)[list(order)], torch.eye(4)], dim=1)
        places = torch.tensor(order).argsort()
        weights = attention_weights(x @ w_query, x @ w_key)
        tables.append(weights[places][:, places])
    by_word = torch.stack(tables)  # (order, asking word, word read)
    found = by_word[:, _DRINKING, _WATER]
    if found.min() >= 0.9:
        return
    others = by_word[:, _DRINKING, :_WATER].amax(1)
    expect(
        not (found > others + 1e-6).all(),
        f'"water" comes first, but with a weight as low as {found.min():.2f}. '
        "What makes a softmax sharp?",
    )
    expect(
        found[0] < 0.9,
        "That works in the running sentence, but not in every order of its "
        "words. Which half of a token's vector are you matching?",
    )
    expect(
        by_word[:, _WATER, _DRINKING].min() < 0.5,
        'It is "water" that finds "drinking". Which matrix says what a token '
        "seeks?",
    )
    expect(
        False,
        f'"drinking" gives "water" a weight as low as {found.min():.2f}. Its '
        'query must point the way of the key of "water", and of no other.',
    )


@exercise
def check_messages(messages: Callable[..., Any]) -> None:
    """What each head adds to the output."""
    found, w_o = torch.randn(3, 5, 4), torch.randn(12, 12)
    answer = messages(found, w_o)
    if isinstance(answer, list | tuple) and len(answer) == 3:
        for message in answer:
            expect_shape(message, (5, 12))
        answer = torch.stack(answer)
    expect(
        getattr(answer, "shape", None) != (5, 12),
        "That is one message for all the heads. Keep the terms of the sum "
        "apart.",
    )
    expect_shape(answer, (3, 5, 12))
    expect(
        not close(answer, found @ w_o.T.reshape(3, 4, 12)),
        "That cuts W^O into columns. In a product, what do the columns of "
        "the left matrix meet?",
    )
    expect(
        not close(answer, found @ w_o.view(4, 3, 12).transpose(0, 1)),
        "That deals the rows of W^O out in turn. In the joined vector, a "
        "head's numbers stand side by side.",
    )
    wanted = found @ w_o.view(3, 4, 12)
    expect(
        close(answer.sum(0), wanted.sum(0)),
        "The messages don't add up to the joined heads times W^O.",
    )
    expect(
        close(answer, wanted),
        "The sum is right, but message i should depend on head i alone.",
    )


@exercise
def check_one_matrix(one_matrix: Callable[..., Any]) -> None:
    """The matrix A for which X A Xᵀ is a head's scores, scaled or not."""
    w_q, w_k = torch.randn(2, 8, 2)
    found = one_matrix(w_q, w_k)
    expect(
        getattr(found, "shape", None) != (2, 2),
        "That is d_k by d_k, and A has to fit a whole token on each side. "
        "What is the transpose of X W^K?",
    )
    expect_shape(found, (8, 8))
    wanted = [w_q @ w_k.T, w_q @ w_k.T / 2**0.5]
    expect(
        not any(close(found.T, each) for each in wanted),
        "That gives the scores transposed: the keys ask, and the queries "
        "answer.",
    )
    expect(
        any(close(found, each) for each in wanted),
        "X A Xᵀ is not Q Kᵀ. Write Q and K out, and see what stands between "
        "X and Xᵀ.",
    )


@exercise
def check_rank(answer: Any) -> None:
    """The highest rank of that matrix in the paper's base model."""
    rank = number(answer)
    expect(
        rank != 512,
        "That is the matrix's size. Its rank is limited by the narrowest "
        "place that a vector passes through.",
    )
    expect(rank != 8, "That is the number of heads. How wide is one head?")
    expect(
        rank == 64,
        "A product's rank is at most that of either factor. What shape is "
        "one head's W^Q?",
    )


@exercise
def check_idle_bias(answer: Any) -> None:
    """The projection whose bias can't change the output."""
    name = text(answer).strip().lower()
    complaints = {
        "query": "A bias b on the queries adds b·k to a score, and that "
        "differs from key to key.",
        "value": "The weights sum to one, so a bias on the values arrives "
        "whole in the result. It could be moved, but not dropped.",
        "output": "A bias on the output is added to the output.",
    }
    for wrong, complaint in complaints.items():
        expect(name not in (wrong, wrong[0], wrong + "s"), complaint)
    expect(
        name in ("key", "k", "keys"),
        'Answer "query", "key", "value" or "output".',
    )
