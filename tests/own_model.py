"""A reader's model, with every habit that our own models don't have."""

from __future__ import annotations

from dataclasses import dataclass

import torch
from torch import nn

from allyouneed import ModelConfig, Transformer, register_architecture


@dataclass(frozen=True, kw_only=True)
class OddConfig(ModelConfig):
    steps: int = 0  # a name that the recipe has too
    label: str = "mine"
    gains: tuple[float, ...] = (1.0, 2.0)
    window: int | None = None


class Odd(Transformer):
    def __init__(self, config):
        super().__init__(config)
        first, other = self.encoder.layers[0], self.decoder.layers[0]
        other.feed_forward = first.feed_forward  # shared weights
        self.gain = nn.Parameter(torch.tensor(1.0))
        self.unused = nn.Linear(2, 2)
        self.table = torch.linspace(*config.gains, config.d_model)
        self.register_buffer("shift", self.table.sin(), persistent=False)
        self.register_buffer("count", torch.tensor(70_001))
        self.register_buffer("mask", torch.tensor([0, -torch.inf]))
        self.encoder.register_forward_hook(lambda _, __, memory: memory * 2)

    def decode(self, target, state, record=None):
        hidden = super().decode(target, state, record)
        return self.gain * hidden * self.table + self.shift


register_architecture("odd", Odd, OddConfig)
