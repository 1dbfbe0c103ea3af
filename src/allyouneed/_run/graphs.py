"""Forward and backward passes that are replayed from CUDA graphs.

A graph is a recording of kernel launches, with their shapes and addresses. So
batches are padded to a few shapes, and each shape is recorded once.
"""

import itertools
from collections.abc import Hashable, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.amp.grad_scaler import GradScaler

from ..batching import Batch
from ..device import mixed_precision
from ..loss import Objective
from ..tokenizer import BOS, EOS, PAD
from .joining import Group, width


def rounded_up(size: int) -> int:
    """The next of 4, 8, ..., 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, ..."""
    unit = max(4, 1 << max(0, size.bit_length() - 3))
    return -(-size // unit) * unit


def padded(group: Group, max_length: int | None) -> Tensor:
    """A batch's three tensors as one, of a rounded (3, rows, width)."""
    columns = rounded_up(width(group))
    columns = min(columns, max_length or columns)
    ids = np.full((3, rounded_up(len(group)), columns), PAD, np.int64)
    source, target_in, target_out = ids
    source[:, 0] = EOS  # a padding row needs a key to attend to
    for table, side in zip(
        (source, target_out), zip(*group, strict=True), strict=True
    ):
        real = np.arange(columns) < np.array([*map(len, side)])[:, None]
        tokens = itertools.chain.from_iterable(side)
        table[: len(group)][real] = np.fromiter(tokens, np.int64)
    target_in[:, 0] = BOS
    target_in[:, 1:] = np.where(target_out == EOS, PAD, target_out)[:, :-1]
    return torch.from_numpy(ids)


class Replayer:
    """Finds the gradients of a loss, with one launch for each batch.

    The loss must not read a tensor's values, nor keep state between calls.
    """

    def __init__(self, objective: Objective, max_length: int | None) -> None:
        self.objective, self.max_length = objective, max_length
        self.parameters = list(objective.parameters())
        self.device = self.parameters[0].device
        # Every graph reads and writes these, so they are never replaced.
        self.gradients = [torch.zeros_like(p) for p in self.parameters]
        self.weight = torch.zeros((), device=self.device)
        self.total = torch.zeros((), device=self.device)
        self.graphs: dict[Hashable, tuple[Tensor, torch.cuda.CUDAGraph]] = {}
        # No graph keeps memory between replays, so all can share one pool.
        self.pool = torch.cuda.graph_pool_handle()
        self.stream = torch.cuda.Stream(self.device)  # type: ignore[no-untyped-call]

    def __call__(
        self,
        groups: Sequence[Group],
        weight: float,
        precision: torch.dtype,
        scaler: GradScaler,
    ) -> Tensor:
        """Set each `grad` to `weight` times the gradient; return the loss."""
        consistency = getattr(self.objective, "consistency", 0)
        torch._foreach_zero_([*self.gradients, self.total])
        self.weight.copy_(scaler.scale(self.weight.fill_(weight)))
        with torch.cuda.device(self.device):
            for group in groups:
                ids = padded(group, self.max_length)
                key = ids.shape, precision, consistency
                if key in self.graphs:
                    slot, graph = self.graphs[key]
                    slot.copy_(ids.pin_memory(), non_blocking=True)
                    graph.replay()
                else:
                    self.graphs[key] = self.run_and_record(ids, precision)
        for parameter, gradient in zip(
            self.parameters, self.gradients, strict=True
        ):
            parameter.grad = gradient
        return self.total

    def one_pass(self, ids: Tensor, precision: torch.dtype) -> None:
        with mixed_precision(self.device, precision):
            loss = self.objective(Batch(*ids))
        found = torch.autograd.grad(loss * self.weight, self.parameters)
        torch._foreach_add_(self.gradients, found)
        self.total += loss.detach()

    def run_and_record(
        self, ids: Tensor, precision: torch.dtype
    ) -> tuple[Tensor, torch.cuda.CUDAGraph]:
        """Run a real pass, which recording requires, and then record one."""
        slot, graph = ids.to(self.device), torch.cuda.CUDAGraph()
        self.stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(self.stream):
            self.one_pass(slot, precision)
        with torch.cuda.graph(graph, self.pool, self.stream):
            self.one_pass(slot, precision)
        torch.cuda.current_stream().wait_stream(self.stream)
        return slot, graph
