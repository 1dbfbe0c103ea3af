"""Checks for the exercise of "Published weights"."""

from collections.abc import Mapping
from typing import Any

from allyouneed._book.exercises import exercise, expect
from allyouneed.descendants._base import rename

_THEIRS = {
    "self_attention.sublayer.output": "self_attn.out_proj",
    "self_attention.norm": "norm1",
    "feed_forward.sublayer.hidden": "linear1",
    "feed_forward.sublayer.output": "linear2",
    "feed_forward.norm": "norm2",
}


@exercise
def check_names(names: Any) -> None:
    """From the names of our encoder layer to those of PyTorch's."""
    expect(
        isinstance(names, Mapping)
        and names
        and all(isinstance(x, str) and x for x in [*names, *names.values()]),
        "Give a dictionary from strings to strings.",
    )
    expect(
        "norm1" not in names,
        "That goes the wrong way. The keys are our names.",
    )
    for part, theirs in _THEIRS.items():
        for ending in "weight", "bias":
            ours = f"{part}.{ending}"
            found = rename(ours, names)
            expect(found != ours, f"Nothing renames {ours}.")
            expect(
                found == f"{theirs}.{ending}",
                f"That takes {ours} to {found}. PyTorch numbers the parts in "
                "the order in which they run, and a dot leads into a part.",
            )
