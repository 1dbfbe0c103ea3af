"""The kinds of model that can be trained, saved and loaded.

A model folder names its architecture, and the name is looked up here. So a
folder can never choose code to run.
"""

import importlib
from typing import Any, NamedTuple

from torch import Tensor, nn

from .config import BaseConfig, ModelConfig
from .embedding import TiedEmbedding
from .model import SearchState, Transformer

__all__ = [
    "Architecture",
    "BaseModel",
    "Model",
    "build_model",
    "find_architecture",
    "register_architecture",
]


class BaseModel(nn.Module):
    """What a model starts from, if not from `Transformer`."""

    def __init__(self, config: BaseConfig) -> None:
        super().__init__()
        self.config = config
        self.max_length = config.max_length
        self.embedding = TiedEmbedding(config.vocab_size, config.d_model)

    def encode(self, source: Tensor) -> SearchState:
        """Read (batch, source length) token ids."""
        raise NotImplementedError

    def decode(self, target: Tensor, state: Any) -> Tensor:
        """Read (rows, new tokens) more, giving (rows, new tokens, d_model)."""
        raise NotImplementedError

    def forward(self, source: Tensor, target: Tensor) -> Tensor:
        return self.embedding.logits(self.decode(target, self.encode(source)))


Model = Transformer | BaseModel


class Architecture(NamedTuple):
    """A model's class and its configuration's, under their name."""

    name: str
    model: type[Any]
    config: type[BaseConfig]


_REGISTERED: list[Architecture] = [
    Architecture("transformer", Transformer, ModelConfig)
]
_RIVALS = ("rnn", "convs2s", "bytenet")  # each registers itself on import


def register_architecture(
    name: str, model: type[Model], config: type[BaseConfig]
) -> None:
    """Let `train`, `save` and `load` work with `model(config)`."""
    _REGISTERED.append(Architecture(name, model, config))


def find_architecture(key: str | BaseConfig) -> Architecture:
    """The architecture of this name, or of this configuration."""
    if key in _RIVALS:
        importlib.import_module(f"allyouneed.rivals.{key}")
    for found in _REGISTERED[::-1]:
        if key == found.name or type(key) is found.config:
            return found
    raise ValueError(f"The architecture {key!r} is not registered.")


def build_model(config: BaseConfig) -> Model:
    """A new model of whichever architecture the configuration belongs to."""
    model: Model = find_architecture(config).model(config)
    return model
