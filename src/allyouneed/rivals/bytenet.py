"""ByteNet: dilated convolutions, with the decoder stacked on the encoder.

The model is that of Kalchbrenner et al. (2016). It has no attention and no
positional encoding. At step t the decoder reads its last token beside column t
of the memory, which is the encoder's output at that position. The memory is
`stretch` times as long as the source. Past its end the decoder reads zeros.

It departs from the source in these ways:

- Its tokens are subwords. ByteNet was designed for characters, where work that
  grows only linearly with the length matters much more.
- It has 6 and 5 blocks with d = 128, not 30 in each stack with d = 800.
- The dilations run from 1 to 4 and repeat, not from 1 to 16.
- The output is a linear layer, a norm and the tied embedding, not a further
  convolution, a ReLU and a matrix of its own.
- It trains with our optimiser and label smoothing. Every block has dropout,
  and an output matrix that starts at zero.
"""

__all__ = ["ByteNetConfig", "ByteNet"]

import math
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..architectures import BaseModel, register_architecture
from ..config import BaseConfig, require
from ..layers import Dropout
from ..model import SearchState
from ..tokenizer import PAD
from ._base import Cache, State
from .convs2s import Convolution


@dataclass(frozen=True, kw_only=True)
class ByteNetConfig(BaseConfig):
    """The shape of a ByteNet, by default of 1.9M parameters."""

    vocab_size: int = 4000
    encoder_layers: int = 6
    decoder_layers: int = 5
    d_model: int = 128  # inside a block; between blocks it is twice this
    kernel: int = 3
    max_dilation: int = 4  # after which the dilation returns to 1
    stretch: float = 1.2  # columns of memory for each source token
    dropout: float = 0.1

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self, "kernel", self.kernel >= 1, "at least 1")
        require(self, "kernel", self.kernel % 2 == 1, "odd, to have a centre")
        allowed = self.max_dilation in [2**power for power in range(10)]
        require(self, "max_dilation", allowed, "a power of 2, up to 512")
        require(self, "stretch", 1 <= self.stretch <= 4, "from 1 to 4")


def _dilations(layers: int, largest: int) -> list[int]:
    """1, 2, 4 and so on to `largest`, over and over."""
    return [2 ** (layer % largest.bit_length()) for layer in range(layers)]


def _norm_and_relu(width: int) -> nn.Module:
    return nn.Sequential(nn.LayerNorm(width), nn.ReLU(inplace=True))


class _Block(nn.Module):
    """Halve the width, convolve, double it again, and add to the input."""

    def __init__(
        self, config: ByteNetConfig, dilation: int, causal: bool
    ) -> None:
        super().__init__()
        d = config.d_model
        self.narrow = nn.Sequential(
            _norm_and_relu(2 * d), nn.Linear(2 * d, d), _norm_and_relu(d)
        )
        self.convolution = Convolution(d, d, config.kernel, causal, dilation)
        output = nn.Linear(d, 2 * d, bias=False)
        nn.init.zeros_(output.weight)
        self.widen = nn.Sequential(
            _norm_and_relu(d), output, Dropout(config.dropout)
        )

    def forward(
        self,
        x: Tensor,  # (batch, length, 2 · d_model)
        mask: Tensor | None = None,
        cache: Cache | None = None,
    ) -> Tensor:
        update = self.convolution(self.narrow(x), mask, cache)
        output: Tensor = x + self.widen(update)
        return output


def _blocks(config: ByteNetConfig, layers: int, causal: bool) -> nn.ModuleList:
    dilations = _dilations(layers, config.max_dilation)
    return nn.ModuleList(_Block(config, gap, causal) for gap in dilations)


def _stretched(source: Tensor, stretch: float) -> tuple[Tensor, Tensor]:
    """The source padded to `stretch` times its length, and a mask.

    The mask comes from each sentence's own length. It is True for the columns
    of dynamic unfolding, and False for those that only fill up the batch.
    """
    own = ((source != PAD).sum(1, keepdim=True) * stretch).round()
    width = math.ceil(source.size(1) * stretch)
    longer = functional.pad(source, (0, width - source.size(1)), value=PAD)
    return longer, torch.arange(width, device=source.device) < own


def _columns(memory: Tensor, start: int, count: int) -> Tensor:
    """`count` columns of the memory from `start`, and zeros past its end."""
    columns = memory[:, start : start + count]
    return functional.pad(columns, (0, 0, 0, count - columns.size(1)))


def _ending(d_model: int) -> nn.Module:
    narrow = nn.Linear(2 * d_model, d_model, bias=False)
    return nn.Sequential(narrow, nn.LayerNorm(d_model))


class ByteNet(BaseModel):
    """Dilated convolutions, the decoder stacked on the encoder's output."""

    def __init__(self, config: ByteNetConfig) -> None:
        super().__init__(config)
        self.stretch = config.stretch
        self.dropout = Dropout(config.dropout)
        self.widen = nn.Linear(config.d_model, 2 * config.d_model, bias=False)
        self.encoder = _blocks(config, config.encoder_layers, causal=False)
        self.encoder_end = _ending(config.d_model)
        self.decoder = _blocks(config, config.decoder_layers, causal=True)
        self.decoder_end = _ending(config.d_model)

    def encode(self, source: Tensor) -> SearchState:
        """Read (batch, source length) token ids."""
        source, own = _stretched(source, self.stretch)
        x = self.widen(self.dropout(self.embedding(source)))
        for block in self.encoder:
            x = block(x, own[:, None, None])
        return State(self.encoder_end(x) * own[..., None])

    def decode(self, target: Tensor, state: Any) -> Tensor:
        """Read (rows, new tokens) more, giving (rows, new tokens, d_model)."""
        [memory], (rows, new) = state.source, target.shape
        below = _columns(memory, state.length, new)
        below = below.repeat_interleave(rows // len(memory), dim=0)
        state.length += new
        x = torch.cat([self.dropout(self.embedding(target)), below], dim=-1)
        for block in self.decoder:
            x = block(x, cache=state.cache)
        hidden: Tensor = self.decoder_end(x)
        return hidden


register_architecture("bytenet", ByteNet, ByteNetConfig)
