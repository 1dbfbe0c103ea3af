"""Checks for the exercise of "Why attention?"."""

from collections.abc import Callable
from typing import Any

import torch

from . import close, exercise, expect, expect_shape


@exercise
def check_mean_context(context: Callable[..., Any]) -> None:
    """A context that is the plain mean of the memory, at every step."""
    # With equal lengths a wrong axis runs, and so can be recognised.
    for m, n in (3, 3), (3, 5):
        states, memory = torch.randn(2, m, 4), torch.randn(2, n, 4)
        found = context(states, memory)
        expect(
            getattr(found, "shape", None) not in [(2, 4), (2, 1, 4)],
            "That is one vector for each source. `forward` needs a context "
            "at each of the m target positions.",
        )
        expect_shape(found, (2, m, 4))
        for mistake, complaint in [
            (
                memory.sum(1, keepdim=True),
                "That is the sum, which grows with the source.",
            ),
            (
                states.mean(1, keepdim=True),
                "That averages the decoder's states, and not the memory.",
            ),
            (
                memory[:, :m].mean(0, keepdim=True),
                "That averages over the batch, and mixes the sentences.",
            ),
            (
                memory[:, :m].mean(2, keepdim=True),
                "That averages the d numbers of a row. Which axis runs over "
                "the source's tokens?",
            ),
        ]:
            expect(not close(found, mistake.expand_as(states)), complaint)
        expect(
            close(found, memory.mean(1, keepdim=True).expand_as(states)),
            "Every row of the memory should count equally, whatever the "
            "decoder's state.",
        )
