"""The limits that keep a search's time and memory within bounds."""

import math
from collections.abc import Iterator

import torch

from ..tokenizer import EOS

MAX_SOURCE_TOKENS = 1024
MAX_BEAM = 256


def check_search(beam: int, length_penalty: float) -> None:
    if not isinstance(beam, int) or not 1 <= beam <= MAX_BEAM:
        raise ValueError(f"beam must be from 1 to {MAX_BEAM}, not {beam!r}.")
    if not 0 <= length_penalty <= 5:  # the stopping rule needs it not below 0
        raise ValueError(
            f"length_penalty must be from 0 to 5, not {length_penalty!r}."
        )


def checked(ids: list[int], line: int, model_limit: int | None) -> list[int]:
    """A long sentence is refused, as truncating it would lose text."""
    limit = min(model_limit or math.inf, MAX_SOURCE_TOKENS)
    if len(ids) > limit:
        raise ValueError(
            f"Line {line} has a sentence of {len(ids)} tokens, and the "
            f"limit is {limit}. Put each sentence on a line of its own, or "
            "end each with a full stop."
        )
    return ids


def extra_length(source: int, ratio: float | None) -> int:
    """The paper's 50 extra tokens, or more if training targets were long."""
    wordy = min((ratio or 0) * (source + 5), MAX_SOURCE_TOKENS)
    return max(50, math.ceil(wordy) - source)


def usual_batch_size(device: torch.device, beam: int) -> int:
    most_hypotheses = 2560
    return min(64 if device.type == "cpu" else 512, most_hypotheses // beam)


def batches(
    sources: list[list[int]], size: int | None, device: torch.device, beam: int
) -> Iterator[list[int]]:
    """The indices of the sources, grouped by length to save padding.

    Blank ones are left out, as a model would invent a sentence for them.
    """
    # Sentences of more tokens than this go in batches smaller than `size`.
    long = 128 if size or device.type == "cpu" else 32
    size = size or usual_batch_size(device, beam)
    order = [i for i, source in enumerate(sources) if source != [EOS]]
    order.sort(key=lambda i: len(sources[i]))
    batch: list[int] = []
    for i in order:
        if len(batch) * max(len(sources[i]), long) >= size * long:
            yield batch
            batch = []
        batch.append(i)
    if batch:
        yield batch
