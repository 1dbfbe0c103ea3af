"""Counts the operators that Python launches.

On a GPU their number limits a small model's speed. Counting needs no GPU.
"""

from collections.abc import Callable
from typing import Any

from torch.utils._python_dispatch import TorchDispatchMode


class _Counter(TorchDispatchMode):  # type: ignore[no-untyped-call]
    count = 0

    def __torch_dispatch__(
        self, operator: Any, _: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        # Neither a view nor a mark for the profiler launches a kernel.
        is_view = operator.is_view or "_unsafe_view" in operator.name()
        self.count += not is_view and operator.namespace == "aten"
        return operator(*args, **(kwargs or {}))


def operators_in(work: Callable[[], object]) -> int:
    """How many operators, views aside, a call of `work` dispatches."""
    counter = _Counter()  # type: ignore[no-untyped-call]
    with counter:
        work()
    return counter.count
