"""The Transformer of "Attention Is All You Need", exported from its book.

To learn from   plain, the whole model in one file
To use it       translator, training, reports, recipe, architectures, cli
Text            tokenizer, batching, corpus, toy, files, tables
The model       attention, multihead, embedding, layers, config, model
Learning        loss, optim, search, evaluation, device, monitor, info
Beyond          explain, export, long_attention, rivals, descendants

Private: _run has the parts of a training run, _data the readers and the audit,
_translating the way from a document to its translation, _commands the command
line, _published the Marian and T5 translators, _support other plumbing, and
_book the chapters' drawings and checks.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .architectures import register_architecture
    from .config import ModelConfig
    from .model import Transformer
    from .recipe import Recipe
    from .reports import evaluate
    from .tokenizer import Tokenizer
    from .training import train
    from .translator import Translator

__version__ = "0.2.0"
__all__ = [
    "ModelConfig",
    "Recipe",
    "Tokenizer",
    "Transformer",
    "Translator",
    "train",
    "evaluate",
    "register_architecture",
]

# Imported on first use, so that `allyouneed --help` doesn't wait for torch.
_MODULES = {
    "ModelConfig": "config",
    "Recipe": "recipe",
    "Tokenizer": "tokenizer",
    "Transformer": "model",
    "Translator": "translator",
    "train": "training",
    "evaluate": "reports",
    "register_architecture": "architectures",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = importlib.import_module(f".{_MODULES[name]}", __name__)
    return getattr(module, name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
