"""Translating input that is long, endless, or being typed."""

import contextlib
import itertools
import queue
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from .messages import say

Item = TypeVar("Item")


def in_blocks(lines: Iterable[Item], size: int) -> Iterator[list[Item]]:
    remaining = iter(lines)
    while block := list(itertools.islice(remaining, size)):
        yield block


def as_they_arrive(lines: Iterable[str], size: int) -> Iterator[list[str]]:
    """Blocks that end when the input pauses, so a typed line is answered.

    A text stream can't say whether it has a line ready, so a thread reads it.
    """
    arrived: queue.Queue[str | Exception | None] = queue.Queue(size)

    def read() -> None:
        try:
            for line in lines:
                arrived.put(line)
            arrived.put(None)
        except Exception as error:
            arrived.put(error)

    threading.Thread(target=read, daemon=True).start()
    while True:
        items = [arrived.get()]
        with contextlib.suppress(queue.Empty):
            while len(items) < size and isinstance(items[-1], str):
                items.append(arrived.get(timeout=0.02))
        if block := [item for item in items if isinstance(item, str)]:
            yield block
        if isinstance(items[-1], Exception):
            raise items[-1]
        if items[-1] is None:
            return


def translated(
    blocks: Iterable[list[str]],
    translate: Callable[[list[str], int], list[str]],  # (lines, earlier count)
    total: int | None,
) -> Iterator[list[str]]:
    """The translated lines, a block at a time."""
    translate([], 0)  # which refuses bad options at once
    done, due = 0, 0.0
    for block in blocks:
        yield translate(block, done)
        done += len(block)
        if done >= 512 and time.monotonic() > due:
            due = time.monotonic() + 5
            say(
                f"Translated {done:,}{f' of {total:,}' if total else ''} lines."
            )
