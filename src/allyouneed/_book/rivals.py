"""The checks and the toy task that the rivals' chapters share."""

import random
import re
from typing import Any

import torch
from torch import Tensor

from allyouneed import toy
from allyouneed._run.step import Learner
from allyouneed._run.team import Team
from allyouneed.architectures import Model
from allyouneed.batching import Batch, Example, pad
from allyouneed.optim import linear_schedule
from allyouneed.recipe import Recipe
from allyouneed.search import beam_search
from allyouneed.tokenizer import BOS, EOS, PAD

from .exercises import close

_FIRST_WORD = 4  # after the special tokens


@torch.no_grad()
def faults(model: Model) -> list[str]:
    """The checks that a model fails. It needs 12 tokens or more."""
    model.eval()
    sources = [[5, 9, 4, 11, 6, 7, 10, 8, EOS], [7, 5, EOS], [8, 4, 6, 9, EOS]]
    source = pad(sources)
    target = torch.tensor([[BOS, 6, 11, 8, 4, 9, 5, 7, 7, 10, 6, 4]] * 3)
    whole = model(source, target)

    changed = model(source, target.index_fill(1, torch.tensor([3]), 5))
    alone = torch.cat([model(pad([s]), target[:1]) for s in sources])
    state: Any = model.encode(source)
    pieces = target.tensor_split([1, 4, 5, 6], dim=1)
    parts = [model.decode(piece, state) for piece in pieces]
    together = beam_search(model, source, 3, extra_length=3)
    apart = [beam_search(model, pad([s]), 3, 0.6, 3)[0] for s in sources]

    passed = {
        "future": torch.equal(changed[:, :3], whole[:, :3])
        and not close(changed[:, 4], whole[:, 4]),
        "padding": close(alone, whole),
        "cache": close(model.embedding.logits(torch.cat(parts, 1)), whole),
        "search": all(
            a.tokens == b.tokens and abs(a.score - b.score) < 1e-3
            for a, b in zip(together, apart, strict=True)
        ),
    }
    return [name for name, holds in passed.items() if not holds]


def words(text: str) -> list[str]:
    """A toy sentence's words, as its alignment counts them."""
    return re.findall(r"\w+", text.lower())


_WORDS = sorted({w for pair in toy.pairs(2000) for w in words(" ".join(pair))})
_TOKENS = {word: token for token, word in enumerate(_WORDS, _FIRST_WORD)}
TOY_VOCABULARY = _FIRST_WORD + len(_WORDS)


def _example(sentence: toy.Sentence) -> Example:
    sides = words(sentence.source), words(sentence.target)
    return Example(*([*map(_TOKENS.__getitem__, s), EOS] for s in sides))


def _examples(rng: random.Random, depth: int, count: int) -> list[Example]:
    return [_example(toy.sentence(rng, depth)) for _ in range(count)]


def learn_toy(model: Model, steps: int) -> Model:
    """Train on toy sentences of up to three clauses, a token to a word."""
    recipe = Recipe(label_smoothing=0.0, weight_decay=0.0)
    learner = Learner(model, recipe, Team(torch.device("cpu")))
    rng = random.Random(0)
    for step in range(steps):
        rate = linear_schedule(step + 1, 10, step / steps, recipe.decay_share)
        learner.step([_examples(rng, step % 3, 32)], rate)
    return model.eval()


@torch.no_grad()
def toy_accuracy(model: Model, clauses: int) -> float:
    """The share of next words that are right, in fresh toy sentences."""
    batch = Batch.of(_examples(random.Random(1), clauses - 1, 200))
    right = model(batch.source, batch.target_in).argmax(-1) == batch.target_out
    return float(right[batch.target_out != PAD].float().mean())


@torch.no_grad()
def toy_attention(model: Any, sentence: toy.Sentence) -> list[Tensor]:
    """Each attention's weights: (target words, source words and EOS)."""
    batch = Batch.of([_example(sentence)])
    record: list[Tensor] = []
    model.decode(batch.target_in, model.encode(batch.source), record)
    return [weights[0, :-1] for weights in record]
