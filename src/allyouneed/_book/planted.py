"""The sound code around the faults of "Planted bugs"."""

import itertools
from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn

from allyouneed.batching import Batch, Example, endless_groups
from allyouneed.config import ModelConfig
from allyouneed.loss import Objective
from allyouneed.model import DecoderState, Transformer
from allyouneed.optim import linear_schedule
from allyouneed.tokenizer import BOS, EOS

Build = Callable[[ModelConfig], Transformer]
Parts = Sequence[Sequence[Example]]
Predict = Callable[[list[int]], dict[int, float]]
Translate = Callable[[list[str]], list[str]]


def rebuilt(build: Build, model: Transformer) -> Transformer:
    """Another implementation of a model, with the same weights."""
    other = build(model.config).to(model.embedding.weight.dtype)
    other.load_state_dict(model.state_dict())
    return other.eval()


def through_layers(
    model: Transformer, x: Tensor, mask: Tensor, state: DecoderState
) -> Tensor:
    """Run the decoder's layers, with their caches, and its final norm."""
    for layer, *caches in zip(
        model.decoder.layers, state.caches, state.memory_caches, strict=True
    ):
        x = layer(x, state.memory, mask, state.memory_mask, *caches)
    output: Tensor = model.decoder.norm(x)
    return output


def with_norm(kind: type[nn.LayerNorm]) -> Build:
    """A builder of Transformers whose every norm is of this class."""

    def build(config: ModelConfig) -> Transformer:
        model = Transformer(config)
        for part in list(model.modules()):
            if isinstance(getattr(part, "norm", None), nn.LayerNorm):
                part.norm = kind(config.d_model)
        return model

    return build


def sound_update(run: "Run", parts: Parts) -> float:
    """One update from a batch in parts; returns the loss per token."""
    run.step += 1
    run.adam.zero_grad()
    tokens = sum(len(example.target) for part in parts for example in part)
    mean = 0.0
    for part in parts:
        loss = run.objective(Batch.of(part)) / tokens
        loss.backward()
        mean += loss.item()
    run.adam.param_groups[0]["lr"] = run.rate(run.step)
    run.adam.step()
    return mean


class Run:
    """A short training run: a model, Adam, and a count of the steps."""

    length = 240

    def __init__(
        self, model: Transformer, examples: Sequence[Example]
    ) -> None:
        self.model = model
        self.examples = examples
        self.objective = Objective(model, smoothing=0.1)
        self.adam = torch.optim.Adam(
            model.parameters(), betas=(0.9, 0.98), eps=1e-9, fused=True
        )
        self.step = 0

    def rate(self, step: int) -> float:
        """The learning rate: it rises, holds, and falls to zero."""
        done = min((step - 1) / self.length, 1)
        return 0.01 * linear_schedule(step, 30, done, decay=0.3)

    def train(
        self,
        steps: int,
        parts: int = 1,
        update: Callable[["Run", Parts], float] = sound_update,
    ) -> list[float]:
        """Go on for some steps, and return the loss at each."""
        self.model.train()
        groups = endless_groups(self.examples, 400, seed=0, skip=self.step)
        return [
            update(self, [group[i::parts] for i in range(parts) if group[i:]])
            for group in itertools.islice(groups, steps)
        ]


def predictor(model: Transformer, source: list[int]) -> Predict:
    """From the tokens so far to the 30 likeliest next, with their log p."""
    with torch.no_grad():
        encoded = model.encode(torch.tensor([source]))

    @torch.no_grad()
    def predict(tokens: list[int]) -> dict[int, float]:
        layers = model.config.decoder_layers
        state = DecoderState(encoded.memory, encoded.memory_mask, layers)
        state.memory_caches = encoded.memory_caches
        hidden = model.decode(torch.tensor([[BOS, *tokens]]), state)
        log_p = model.embedding.logits(hidden[0, -1]).log_softmax(-1)
        if not tokens:
            log_p[EOS] = -torch.inf  # as in Search: no empty translation
        best = log_p.topk(30)
        return dict(zip(best[1].tolist(), best[0].tolist(), strict=True))

    return predict


def as_received(pairs: Sequence[tuple[str, str]]) -> tuple[str, list[str]]:
    """A text to translate, as found in the wild, and its references."""
    sources, references = map(list, zip(*pairs, strict=True))
    sources[12] = sources[12].replace(" ", "\u2028", 1)
    sources[33] = references[33] = ""
    return "".join(f"{line}\n" for line in sources), references
