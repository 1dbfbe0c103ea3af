"""Small aids for the chapters' proofs."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

import torch
from torch import nn

_Module = TypeVar("_Module", bound=nn.Module)


@torch.no_grad()
def randomize(module: _Module) -> _Module:
    """Redraw every weight: a branch left at zero would pass any check."""
    for parameter in module.parameters():
        spread = parameter.size(-1) ** -0.5 if parameter.dim() > 1 else 0.3
        parameter.normal_(std=spread)
    for part in module.modules():
        if isinstance(part, nn.LayerNorm):
            part.weight.add_(1)
    return module


@contextmanager
def refused(kind: type[Exception], *words: str) -> Iterator[None]:
    """Assert that a block fails with these words, and print its message."""
    try:
        yield
    except kind as error:
        for word in words:
            assert word in str(error), f"{word!r} is not in: {error}"
        print(f"{type(error).__name__}: {error}")
    else:
        raise AssertionError(f"No {kind.__name__} was raised.")
