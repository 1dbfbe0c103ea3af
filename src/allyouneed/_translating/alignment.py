"""Which words of a source each word of its translation stands for."""

import re
from typing import NamedTuple, cast

import numpy as np
import torch

from ..model import Transformer, attention_maps
from ..tokenizer import BOS, Tokenizer
from .check import LITERAL
from .engine import Engine, Sentence
from .passages import Passage

UNIT = re.compile(
    rf"{LITERAL.pattern} | [^\W\d]+(?:[-'’][^\W\d]+)* | \S", re.X
)


class Alignment(NamedTuple):
    """Of one sentence. A unit is a word, a literal or a punctuation mark."""

    sources: np.ndarray  # (source units, 2): where each starts and ends
    targets: np.ndarray  # (target units, 2)
    weights: np.ndarray  # (target units, source units); rows sum to 1
    is_word: np.ndarray  # (target units,)

    def gains(self, start: int, end: int) -> np.ndarray:
        """By how much over half each target unit stands for source[start:end].

        Punctuation gains only if it certainly does.
        """
        starts, ends = self.sources.T
        shares: np.ndarray = self.weights @ ((ends > start) & (starts < end))
        is_sure = self.is_word | (shares > 0.99)
        shares[~is_sure] /= 3
        shares -= 0.5
        return shares


def membership(
    text: str, units: np.ndarray, tokenizer: Tokenizer
) -> np.ndarray:  # (units, tokens): 1 where the token spells part of the unit
    ends = np.array(
        [0] + [len(tokenizer.encode(text[:e])) for e in units[:, 1]]
    )
    tokens = np.arange(len(tokenizer.encode(text)))
    first = np.minimum(ends[:-1], ends[1:] - 1)  # two units may share a token
    return np.where(
        (first[:, None] <= tokens) & (tokens < ends[1:, None]), 1, 0
    )


@torch.inference_mode()
def cross_attention(engine: Engine, source: Sentence, text: str) -> np.ndarray:
    """(target tokens, source tokens), as each target token is to be written."""
    written = engine.tokenizer.target.encode(text)
    device = engine.model.embedding.weight.device
    ids = engine.encode(source), [BOS, *written[:-1]]
    inputs = (torch.tensor([side], device=device) for side in ids)
    blocks = attention_maps(cast(Transformer, engine.model), *inputs).cross
    # Early blocks attend to the word just translated, and not the next.
    weights = torch.cat(blocks[len(blocks) // 2 :]).mean((0, 1)).float()
    return weights[:, len(source.prompt) : -1].cpu().numpy()


def has_attention(model: object) -> bool:
    return isinstance(model, Transformer) or hasattr(model, "stacks")


def align(
    engine: Engine, passage: Passage, source: Sentence, text: str, start: int
) -> Alignment:
    """By cross-attention, where a mark falls inside the sentence and the
    model has any. Otherwise, by the words' places in the sentence."""
    found = [list(UNIT.finditer(side)) for side in (source.text, text)]
    sources, targets = (np.array([m.span() for m in side]) for side in found)
    apart = targets.mean(1)[:, None] / len(text) - sources.mean(1) / len(
        source.text
    )
    weights = np.exp(-20 * np.abs(apart)) * 1e-6
    inside = range(source.start + 1, source.start + len(source.text))
    is_needed = not (source.is_copied or passage.edges.isdisjoint(inside))
    if is_needed and has_attention(engine.model):
        rows = membership(text, targets, engine.tokenizer.target)
        columns = membership(source.text, sources, engine.tokenizer)
        weights += rows @ cross_attention(engine, source, text) @ columns.T
    # A name, a number or a comma that is in both stands for itself.
    read, written = (np.array([m[0] for m in side]) for side in found)
    telling = np.array([len(w) > 3 or not w.isalpha() for w in written])
    same = (written[:, None] == read) & telling[:, None]
    weights *= same | ~same.any(1, keepdims=True)
    weights /= weights.sum(1, keepdims=True)
    is_word = np.array([any(map(str.isalnum, word)) for word in written])
    return Alignment(sources + source.start, targets + start, weights, is_word)
