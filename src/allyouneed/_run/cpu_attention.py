"""Keeps attention in float32 while a CPU trains in bfloat16.

PyTorch's fused attention for CPUs has so slow a backward pass in bfloat16 that
it would cancel the gain of every other product. Autocast has no setting for
one function, and the model knows nothing of number formats.
"""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from torch.overrides import TorchFunctionMode


def widened(value: Any) -> Any:
    narrow = isinstance(value, Tensor) and value.dtype == torch.bfloat16
    return value.float() if narrow else value


class Float32Attention(TorchFunctionMode):
    def __torch_function__(
        self,
        func: Callable[..., Any],
        types: Sequence[type],
        args: Sequence[Any] = (),
        kwargs: dict[str, Any] | None = None,
    ) -> Any:
        kwargs = kwargs or {}
        if func is not functional.scaled_dot_product_attention:
            return func(*args, **kwargs)
        kwargs = {name: widened(value) for name, value in kwargs.items()}
        with torch.autocast("cpu", enabled=False):
            return func(*map(widened, args), **kwargs)
