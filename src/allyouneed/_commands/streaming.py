"""Reading input that is endless, or being typed."""

import contextlib
import queue
import threading
from collections.abc import Iterable, Iterator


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
