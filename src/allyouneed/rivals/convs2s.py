"""ConvS2S: gated convolutions, with attention in every layer of the decoder.

The model is that of Gehring et al. (2017). It has no norms between layers.
It keeps the variance steady by multiplying every sum by √0.5, and by its
initial weights. Positions are learned, so `max_positions` limits a sentence.

It departs from the source in these ways:

- It has 4 and 3 layers of 160 channels. Their English to German model has 15
  in each stack, of 512 to 2,048 channels.
- Embeddings are tied, and multiplied by √d_model. Theirs are separate, and
  start small.
- Attention's scores are divided by √d_model, since our vectors are larger.
- Each stack ends with a layer norm, which keeps its output on the scale of
  the embeddings. There is no weight normalisation.
- The encoder's gradient isn't divided by the number of attentions, since Muon
  and Adam set the size of a step themselves.
- It trains with our recipes, not with Nesterov momentum and clipped gradients.
"""

__all__ = ["Convolution", "GatedConvolution", "ConvS2SConfig", "ConvS2S"]

import math
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..architectures import BaseModel, register_architecture
from ..attention import attention_weights
from ..batching import padding_mask
from ..config import BaseConfig, require
from ..embedding import LearnedPositions
from ..layers import Dropout
from ..model import SearchState
from ._base import State


class Convolution(nn.Module):
    """A linear layer over windows that end at each position, or centre on it.

    `gap` is the dilation. A centred window reads padding as zeros, so every
    layer needs the mask. The matrix is in an `nn.Linear`, so Muon trains it.
    """

    def __init__(
        self, d_in: int, d_out: int, kernel: int, causal: bool, gap: int = 1
    ) -> None:
        super().__init__()
        self.linear = nn.Linear(kernel * d_in, d_out)
        self.causal = causal
        self.offsets = range(0, kernel * gap, gap)

    def forward(
        self,
        x: Tensor,  # (batch, length, d_in)
        mask: Tensor | None = None,  # (batch, 1, 1, length), if centred
        cache: dict[nn.Module, Tensor] | None = None,  # if causal
    ) -> Tensor:  # (batch, length, d_out)
        length, span = x.size(1), self.offsets[-1]
        if not self.causal:
            x = x if mask is None else x * mask[:, 0].mT
            x = functional.pad(x, (0, 0, span // 2, span - span // 2))
        elif cache is not None and self in cache:
            x = torch.cat([cache[self], x], dim=1)
        else:
            x = functional.pad(x, (0, 0, span, 0))
        if cache is not None:
            cache[self] = x[:, length:]  # all that later windows will reach
        windows = torch.cat([x[:, i : i + length] for i in self.offsets], -1)
        output: Tensor = self.linear(windows)
        return output


def _start(linear: nn.Linear, gain: float) -> nn.Linear:
    """Draw weights that multiply the variance of their input by `gain`."""
    nn.init.normal_(linear.weight, std=math.sqrt(gain / linear.in_features))
    nn.init.zeros_(linear.bias)
    return linear


class GatedConvolution(Convolution):
    """A convolution to twice the width, of which half gates the other half.

    `kept` is the share of its input that dropout lets through. A half-open
    gate quarters the variance, and dropout multiplies it by 1 / kept, so the
    weights start with a gain of 4 · kept.
    """

    def __init__(
        self, width: int, kernel: int, causal: bool, kept: float = 1.0
    ) -> None:
        super().__init__(width, 2 * width, kernel, causal)
        _start(self.linear, gain=4 * kept)

    def forward(
        self,
        x: Tensor,  # (batch, length, width)
        mask: Tensor | None = None,
        cache: dict[nn.Module, Tensor] | None = None,
    ) -> Tensor:  # (batch, length, width)
        return functional.glu(super().forward(x, mask, cache))


def _sum(a: Tensor, b: Tensor) -> Tensor:
    """A sum with the variance of one of its parts, if they are unrelated."""
    return (a + b) * math.sqrt(0.5)


@dataclass(frozen=True, kw_only=True)
class ConvS2SConfig(BaseConfig):
    """The shape of a ConvS2S model, by default of 1.9M parameters."""

    vocab_size: int = 4000
    encoder_layers: int = 4
    decoder_layers: int = 3
    d_model: int = 128  # of the embeddings, and of attention
    channels: int = 160  # the width of the convolutions
    kernel: int = 3
    dropout: float = 0.1
    max_positions: int = 256

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in "channels", "kernel", "max_positions":
            require(self, name, getattr(self, name) >= 1, "at least 1")
        require(self, "kernel", self.kernel % 2 == 1, "odd, to have a centre")

    @property
    def max_length(self) -> int:
        return self.max_positions


class _Stack(nn.Module):
    """The parts that the encoder and the decoder both have."""

    def __init__(
        self, config: ConvS2SConfig, layers: int, causal: bool
    ) -> None:
        super().__init__()
        d_model, channels = config.d_model, config.channels
        kept = 1 - config.dropout
        self.positions = LearnedPositions(config.max_positions, d_model)
        self.widen = _start(nn.Linear(d_model, channels), gain=kept)
        self.layers = nn.ModuleList(
            GatedConvolution(channels, config.kernel, causal, kept)
            for _ in range(layers)
        )
        self.narrow = _start(nn.Linear(channels, d_model), gain=1)
        self.norm = nn.LayerNorm(d_model)


class _Attention(nn.Module):
    """One decoder layer's attention to the source: a single head.

    An even average of n unrelated values has 1/n of their variance, so the
    result is multiplied by √n, where n doesn't count the padding.
    """

    def __init__(self, channels: int, d_model: int) -> None:
        super().__init__()
        self.query = _start(nn.Linear(channels, d_model), gain=1)
        self.output = _start(nn.Linear(d_model, channels), gain=1)

    def forward(
        self,
        x: Tensor,  # (rows, new tokens, channels)
        embedded: Tensor,  # (rows, new tokens, d_model)
        state: State,
        record: list[Tensor] | None = None,
    ) -> Tensor:  # (rows, new tokens, channels)
        keys, values, mask = state.source
        queries = _sum(self.query(x), embedded)
        # All the hypotheses of a sentence query the same keys.
        queries = queries.view(len(keys), -1, keys.size(2))
        weights = attention_weights(queries, keys, mask)
        if record is not None:
            record.append(weights)
        context = (weights @ values) * mask.sum(-1, keepdim=True).sqrt()
        output: Tensor = self.output(context)
        return output.view(x.shape)


class ConvS2S(BaseModel):
    """Gated convolutions, with attention in every layer of the decoder."""

    def __init__(self, config: ConvS2SConfig) -> None:
        super().__init__(config)
        self.dropout = Dropout(config.dropout)
        self.encoder = _Stack(config, config.encoder_layers, causal=False)
        self.decoder = _Stack(config, config.decoder_layers, causal=True)
        self.attentions = nn.ModuleList(
            _Attention(config.channels, config.d_model)
            for _ in range(config.decoder_layers)
        )

    def encode(self, source: Tensor) -> SearchState:
        """Read (batch, source length) token ids."""
        stack, mask = self.encoder, padding_mask(source)
        e = self.dropout(stack.positions(self.embedding(source)))
        x = stack.widen(e)
        for layer in stack.layers:
            x = _sum(x, layer(self.dropout(x), mask))
        z = stack.norm(stack.narrow(x))
        return State(z, _sum(z, e), mask[:, 0])

    def decode(
        self,
        target: Tensor,  # (rows, new tokens)
        state: Any,
        record: list[Tensor] | None = None,
    ) -> Tensor:  # (rows, new tokens, d_model)
        """Read further target tokens. Attention's weights go to `record`."""
        stack = self.decoder
        g = self.dropout(stack.positions(self.embedding(target), state.length))
        state.length += target.size(1)
        x = stack.widen(g)
        for layer, attend in zip(stack.layers, self.attentions, strict=True):
            h = layer(self.dropout(x), cache=state.cache)
            x = _sum(x, _sum(h, attend(h, g, state, record)))
        hidden: Tensor = stack.norm(stack.narrow(self.dropout(x)))
        return hidden


register_architecture("convs2s", ConvS2S, ConvS2SConfig)
