"""The Transformer of "Attention Is All You Need", exported from its book."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .config import ModelConfig
    from .model import Transformer
    from .recipe import Recipe
    from .tokenizer import Tokenizer
    from .training import train
    from .translator import Translator

__all__ = [
    "ModelConfig",
    "Recipe",
    "Tokenizer",
    "Transformer",
    "Translator",
    "train",
]

# Imported on first use, so that `allyouneed --help` doesn't wait for torch.
_MODULES = {
    "ModelConfig": "config",
    "Recipe": "recipe",
    "Tokenizer": "tokenizer",
    "Transformer": "model",
    "Translator": "translator",
    "train": "training",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = importlib.import_module(f".{_MODULES[name]}", __name__)
    return getattr(module, name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
