"""Following a training run."""

import json
from pathlib import Path
from typing import Any

from .files import read_lines

__all__ = ["read_log"]


def read_log(folder: str | Path) -> list[dict[str, Any]]:
    """The records in the `log.jsonl` of a training run."""
    lines = read_lines(Path(folder) / "log.jsonl")
    # A run that was killed may have left half a line.
    return [json.loads(line) for line in lines if line.endswith("}")]
