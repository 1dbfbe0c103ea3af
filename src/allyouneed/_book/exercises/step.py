"""Checks for the exercises of "One training step"."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from allyouneed._book.exercises import close, exercise, expect, expect_shape
from allyouneed._book.exercises._answers import near, number
from allyouneed._book.exercises._small_model import (
    NINE,
    THREE,
    small_model,
    weights_of,
)
from allyouneed.batching import Batch, Example
from allyouneed.loss import Objective


@exercise
def check_step_in_parts(step_in_parts: Callable[..., Any]) -> None:
    """One update from several micro-batches, twice running."""
    objective = Objective(small_model(), 0.1)
    weights = list(objective.parameters())
    optimizer = torch.optim.SGD(weights, lr=0.01)
    updates: list[None] = []
    optimizer.register_step_post_hook(lambda *_: updates.append(None))
    passes: list[int] = []
    objective.register_forward_pre_hook(
        lambda _, inputs: passes.append(len(inputs[0].source))
    )

    def gradient(group: list[Example]) -> Tensor:
        parts = torch.autograd.grad(objective(Batch.of(group)), weights)
        return torch.cat([part.flatten() for part in parts])

    previous = None
    for _ in range(2):
        three, nine = gradient(THREE), gradient(NINE)
        before, wanted = weights_of(objective), (three + nine) / 12
        updates.clear()
        passes.clear()
        step_in_parts(objective, optimizer, [THREE, NINE])
        expect(
            len(updates) == 1,
            f"The optimiser took {len(updates)} steps for two micro-batches. "
            "How many updates are they to make between them?",
        )
        expect(
            sorted(passes) == [1, 2],
            "Each micro-batch needs one forward pass of its own, or no "
            "memory is saved.",
        )
        found = (before - weights_of(objective)) / 0.01
        expect(found.any(), "No weight moved. Was there a gradient to use?")
        expect(
            previous is None or not close(found, wanted + previous),
            "The first step is right, but the second used the first's "
            "gradient as well as its own. `backward` adds to what is there.",
        )
        expect(
            not close(found, nine / 12) and not close(found, nine / 9),
            "Only the last micro-batch counts. What became of the first "
            "one's gradient?",
        )
        means = three / 3 + nine / 9
        expect(
            not close(found, means) and not close(found, means / 2),
            "Each micro-batch is divided by its own tokens, so a token in "
            "the small one has three times the say.",
        )
        ratio = found.norm() / wanted.norm()
        expect(
            near(ratio.item(), 1, 1e-4) or not close(found / ratio, wanted),
            f"The direction is right, but the step is {ratio:.2f} times as "
            "long as the plain one. The objective is a sum: over what?",
        )
        expect(
            close(found, wanted),
            "The update is not that of one batch of all 12 target tokens.",
        )
        previous = found


@exercise
def check_stalled(from_one: Any, from_zero: Any) -> None:
    """Where a bfloat16 weight ends after 1,000 updates of 0.001."""
    from_one = number(from_one, "from_one")
    expect(
        not near(from_one, 2),
        "2 is what float32 gives. Here every sum is rounded before the next: "
        "which bfloat16 number is nearest to 1.001?",
    )
    expect(
        near(from_one, 1, 0.001),
        "Take the first update alone. Is 1.001 nearer to 1, or to 1 + 1/128?",
    )
    from_zero = number(from_zero, "from_zero")
    expect(
        from_zero != 0,
        "from_one is right. But the gaps shrink with the numbers, and near "
        "0 they are far finer than 0.001.",
    )
    expect(
        not near(from_zero, 0.25, 0.05),
        "From 0.25 on, an update is smaller than a gap. But a sum goes to "
        "the nearest number: how much of a gap must an update cover?",
    )
    expect(
        near(from_zero, 0.5),
        "from_one is right. The gap is 1/128 from 1 to 2, half that from 0.5 "
        "to 1, and so on. Where is an update first rounded away?",
    )


@exercise
def check_clipped(clipped: Callable[..., Any]) -> None:
    """Scaled gradients, unscaled and held to a greatest norm."""
    factor, limit = 1024.0, 2.0
    shapes = [(3, 4), (5,)]
    direction = torch.randn(17, dtype=torch.double)
    direction /= direction.norm()

    def run(norm: float) -> Tensor:
        first, second = torch.split(direction * norm * factor, [12, 5])
        found = clipped([first.view(3, 4), second], factor, limit)
        expect(
            isinstance(found, list | tuple) and len(found) == 2,
            "Return a list, with a tensor for each gradient.",
        )
        for gradient, shape in zip(found, shapes, strict=True):
            expect_shape(gradient, shape)
        return torch.cat([gradient.flatten() for gradient in found]).double()

    long, short = run(10), run(0.5)
    expect(
        not near(long.norm().item(), limit / factor),
        "A gradient of norm 10 comes back with a norm of limit / factor. "
        "Is the limit meant for the scaled gradient, or for the true one?",
    )
    expect(
        close(long / long.norm(), direction),
        "Clipping has turned the gradient. All its numbers, in all the "
        "tensors, have to shrink by one factor.",
    )
    expect(
        close(long, direction * limit),
        f"With a limit of 2, a gradient of true norm 10 comes back with a "
        f"norm of {long.norm():.3g}.",
    )
    expect(
        close(short, direction * 0.5),
        f"A gradient of true norm 0.5 is within the limit of 2, but comes "
        f"back with a norm of {short.norm():.3g}. It needs unscaling only.",
    )
