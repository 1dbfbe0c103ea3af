"""The toy grammar as word ids, and short experiments with `plain` on it."""

import re
from collections.abc import Iterable

import torch

from .. import plain, toy
from ..evaluation import score

SENTENCE = "I hope that the cat finds the mouse."
TRANSLATION = "Ich hoffe, dass die Katze die Maus findet."


def words(text: str) -> list[str]:
    return re.findall(r"\w+|\S", text)


pairs = [pair for pair in toy.pairs(10_000) if pair[0] != SENTENCE]
found = {word for pair in pairs for text in pair for word in words(text)}
vocabulary = ["<pad>", "<unk>", "<s>", "</s>", *sorted(found)]
ids = {word: number for number, word in enumerate(vocabulary)}


def encode(text: str) -> list[int]:
    return [ids[word] for word in words(text)]


def decode(tokens: Iterable[int]) -> str:
    text = " ".join(vocabulary[token] for token in tokens)
    return re.sub(r" ([,.])", r"\1", text)


held_out = pairs[-100:]
examples = [
    (encode(source), encode(target)) for source, target in pairs[:-100]
]


def new_model(seed: int = 0, **changes: float) -> plain.Transformer:
    """An untrained model for this vocabulary. `changes` go to its Config."""
    torch.manual_seed(seed)
    config = plain.Config(len(vocabulary), **changes)  # type: ignore[arg-type]
    return plain.Transformer(config)


def translate(model: plain.Transformer, text: str) -> str:
    return decode(plain.greedy(model, encode(text)))


def bleu(model: plain.Transformer) -> float:
    """Of greedy translations of the 100 held-out sentences."""
    translations = [translate(model, source) for source, _ in held_out]
    return score(translations, [target for _, target in held_out]).bleu
