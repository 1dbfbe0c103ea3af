"""The direction in which a file of pairs is read for a model."""

import contextlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .folder import model_folder, read_config
from .opening import published_languages


def direction_of(info: Mapping[str, Any]) -> str | None:
    """A model's languages, or its parent's."""
    parent = info.get("fine_tuned_from") or {}
    languages: str | None = info.get("languages") or parent.get("languages")
    return languages


def model_direction(name: str | Path | None) -> str | None:
    """The same for a folder or a name, without loading its weights."""
    if languages := published_languages(name):
        return languages
    with contextlib.suppress(OSError, ValueError, AttributeError):
        return direction_of(read_config(model_folder(name)).get("info", {}))
    return None
