"""A recurrent translator: LSTMs with additive attention, or with none.

The setting `attention` chooses how the decoder reads the source:

- "none": through one vector only (Cho et al., 2014).
- "additive": also through additive attention (Bahdanau, Cho and Bengio, 2014).
- "intra": likewise, but a source position is penalised for the attention that
  it has had (Sankaran et al., 2016; Paulus, Xiong and Socher, 2017).

It departs from those sources in these ways:

- The units are LSTMs. Cho's and Bahdanau's models have GRUs.
- Each stack has two layers by default, not one. Each LSTM, and the attention,
  is in a pre-norm residual connection. None starts at zero, since all that
  the attention knows of word order comes from the LSTMs.
- The one vector is made from the memory's first and last rows, and is added to
  every target embedding. In the sources it sets the decoder's first state.
- There is no input feeding (Luong, Pham and Manning, 2015). As in Wu et al.
  (2016), the decoder's first layer makes the queries, and only the layers
  above it read the result. So attention serves all positions in one call, but
  a query doesn't know what earlier ones found.
- The memory is projected to d_model, not left as two states side by side.
- The output is a norm and the tied embedding, not a maxout layer and a matrix.
- Intra-attention has additive scores and the penalty alone. Paulus's model has
  bilinear scores, attention to the decoder's past, copying from the source,
  and reinforcement learning.
"""

__all__ = ["RecurrentConfig", "Recurrent"]

from dataclasses import dataclass
from typing import Any, Literal

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..architectures import BaseModel, register_architecture
from ..config import BaseConfig, require
from ..layers import Dropout, Residual
from ..model import SearchState
from ..tokenizer import PAD
from ._base import Cache, State


def _lstm(d_model: int, d_state: int) -> nn.LSTM:
    """With a forget bias of 1, so that the cell at first keeps its content."""
    lstm = nn.LSTM(d_model, d_state, batch_first=True)
    bias_of_f = lstm.get_parameter("bias_ih_l0")[d_state : 2 * d_state]
    nn.init.ones_(bias_of_f)
    return lstm


def _read_out(d_state: int, d_model: int) -> nn.Module:
    """A hidden state is much smaller than an embedding, so norm it first."""
    linear = nn.Linear(d_state, d_model, bias=False)
    nn.init.xavier_uniform_(linear.weight)
    return nn.Sequential(nn.LayerNorm(d_state), linear)


def _backwards(x: Tensor, lengths: Tensor) -> Tensor:
    """Reverse each sentence of (batch, length, d). Padding stays last."""
    places = torch.arange(x.size(1), device=x.device)
    mirrored = lengths[:, None] - 1 - places
    order = torch.where(mirrored >= 0, mirrored, places)
    return x.gather(1, order[..., None].expand_as(x))


class _BothWays(nn.Module):
    """A bidirectional LSTM.

    Each sentence is reversed within its own length. Otherwise the leftward
    LSTM would read the padding first, and its states would vary by batch.
    """

    def __init__(self, d_model: int, d_state: int) -> None:
        super().__init__()
        self.rightwards = _lstm(d_model, d_state // 2)
        self.leftwards = _lstm(d_model, d_state // 2)
        self.output = _read_out(d_state, d_model)

    def forward(self, x: Tensor, lengths: Tensor) -> Tensor:
        before, _ = self.rightwards(x)
        after, _ = self.leftwards(_backwards(x, lengths))
        states = torch.cat([before, _backwards(after, lengths)], dim=-1)
        output: Tensor = self.output(states)
        return output


class _OneWay(nn.Module):
    """An LSTM that reads the target, going on from where it last stopped."""

    def __init__(self, d_model: int, d_state: int) -> None:
        super().__init__()
        self.lstm = _lstm(d_model, d_state)
        self.output = _read_out(d_state, d_model)

    def forward(self, x: Tensor, cache: Cache) -> Tensor:
        start = None  # zeros
        if self in cache:
            start = cache[self].transpose(0, 1).contiguous().chunk(2)
        states, end = self.lstm(x, start)
        cache[self] = torch.cat(end).transpose(0, 1)  # (rows, 2, d_state)
        output: Tensor = self.output(states)
        return output


def _penalize(
    scores: Tensor,  # (rows, new tokens, source length)
    used: Tensor | None,  # (rows, 1, source length); None at the start
) -> tuple[Tensor, Tensor]:
    """Intra-attention's scores, and the next call's `used`.

    From each score, subtract log Σ exp of its position's earlier scores.
    That sum needs no earlier weights, so all steps are computed at once.
    """
    history = scores if used is None else torch.cat([used, scores], dim=1)
    totals = history.logcumsumexp(dim=1)
    earlier = totals[:, :-1]
    if used is None:  # the first step has no penalty
        earlier = functional.pad(earlier, (0, 0, 1, 0))
    return scores - earlier, totals[:, -1:]


class _AdditiveAttention(nn.Module):
    """Attention with the scores tanh(query + key) · v."""

    def __init__(self, d_model: int, intra: bool) -> None:
        super().__init__()
        self.intra = intra
        self.query = nn.Linear(d_model, d_model)
        self.key = nn.Linear(d_model, d_model, bias=False)
        self.v = nn.Parameter(torch.randn(d_model) / d_model**0.5)
        self.output = nn.Linear(d_model, d_model, bias=False)
        for linear in self.query, self.key, self.output:
            nn.init.xavier_uniform_(linear.weight)

    def forward(
        self,
        x: Tensor,  # (rows, new tokens, d_model)
        keys: Tensor,  # (sentences, source length, d_model), from self.key
        memory: Tensor,  # (sentences, source length, d_model)
        mask: Tensor,  # (sentences, 1, source length)
        cache: Cache,
        record: list[Tensor] | None = None,
    ) -> Tensor:
        # All the hypotheses of a sentence query the same keys.
        queries = self.query(x).view(len(keys), -1, 1, x.size(2))
        scores = (queries + keys[:, None]).tanh_() @ self.v
        if self.intra:
            wide = torch.promote_types(scores.dtype, torch.float32)
            by_row = scores.to(wide).view(*x.shape[:2], -1)
            by_row, cache[self] = _penalize(by_row, cache.get(self))
            scores = by_row.view(scores.shape)
        weights = scores.masked_fill(~mask, -torch.inf).softmax(dim=-1)
        if record is not None:
            record.append(weights)
        output: Tensor = self.output(weights @ memory)
        return output.view(x.shape)


@dataclass(frozen=True, kw_only=True)
class RecurrentConfig(BaseConfig):
    """The shape of a recurrent model, by default of 1.9M parameters."""

    vocab_size: int = 4000
    encoder_layers: int = 2
    decoder_layers: int = 2
    d_model: int = 128
    d_state: int = 240  # in the encoder, half for each direction
    dropout: float = 0.1
    attention: Literal["none", "additive", "intra"] = "additive"

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self, "d_state", self.d_state >= 1, "at least 1")
        wanted = "even, as the encoder's two directions share it"
        require(self, "d_state", self.d_state % 2 == 0, wanted)


def _residual(sublayer: nn.Module, config: RecurrentConfig) -> Residual:
    norm = nn.LayerNorm(config.d_model)
    return Residual(sublayer, norm, config.dropout, norm_before=True)


class Recurrent(BaseModel):
    """An encoder-decoder of LSTMs, with or without attention."""

    def __init__(self, config: RecurrentConfig) -> None:
        super().__init__(config)
        d_model, d_state = config.d_model, config.d_state
        self.dropout = Dropout(config.dropout)
        self.encoder = nn.ModuleList(
            _residual(_BothWays(d_model, d_state), config)
            for _ in range(config.encoder_layers)
        )
        self.encoder_norm = nn.LayerNorm(d_model)
        self.summary = nn.Linear(2 * d_model, d_model, bias=False)
        self.decoder = nn.ModuleList(
            _residual(_OneWay(d_model, d_state), config)
            for _ in range(config.decoder_layers)
        )
        self.decoder_norm = nn.LayerNorm(d_model)
        self.attention: Residual | None = None
        if config.attention != "none":
            looking = _AdditiveAttention(d_model, config.attention == "intra")
            self.attention = _residual(looking, config)

    def encode(self, source: Tensor) -> SearchState:
        """Read (batch, source length) token ids."""
        mask = source != PAD
        lengths = mask.sum(1)
        x = self.dropout(self.embedding(source))
        for layer in self.encoder:
            x = layer(x, lengths=lengths)
        memory = self.encoder_norm(x)
        last = memory[torch.arange(len(x), device=x.device), lengths - 1]
        summary = self.summary(torch.cat([memory[:, 0], last], dim=-1))
        if self.attention is None:
            return State(summary)
        keys = self.attention.get_submodule("sublayer.key")(memory)
        return State(summary, keys, memory, mask[:, None])

    def decode(
        self,
        target: Tensor,  # (rows, new tokens)
        state: Any,
        record: list[Tensor] | None = None,
    ) -> Tensor:  # (rows, new tokens, d_model)
        """Read further target tokens. Attention's weights go to `record`."""
        summary, *rest = state.source
        summary = summary.repeat_interleave(len(target) // len(summary), 0)
        x = self.dropout(self.embedding(target) + summary[:, None])
        first, *others = self.decoder
        x = first(x, cache=state.cache)
        if self.attention is not None:
            keys, memory, mask = rest
            source = {"keys": keys, "memory": memory, "mask": mask}
            x = self.attention(x, **source, cache=state.cache, record=record)
        for layer in others:
            x = layer(x, cache=state.cache)
        hidden: Tensor = self.decoder_norm(x)
        return hidden


register_architecture("rnn", Recurrent, RecurrentConfig)
