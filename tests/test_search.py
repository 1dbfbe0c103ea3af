import itertools
import math

import pytest
import torch

from allyouneed import ModelConfig, Transformer
from allyouneed._book.checks import randomize
from allyouneed.batching import pad
from allyouneed.search import beam_search, n_best_search
from allyouneed.tokenizer import BOS, EOS

BATCH = pad([[5, EOS], [5, 6, 4, 5, EOS]])


def random_model(distort, **changes):
    """A model with three ordinary tokens, whose logits are distorted."""
    torch.manual_seed(0)
    sizes = {"d_model": 16, "d_ff": 32, "heads": 2, "vocab_size": 7}
    config = ModelConfig(
        encoder_layers=1, decoder_layers=2, **sizes, **changes
    )
    model = randomize(Transformer(config)).double().eval()
    logits = model.embedding.logits
    model.embedding.logits = lambda x: distort(logits(x))
    return model


@torch.no_grad()
def every_target(model, source, limit):
    for length in range(1, limit + 1):
        bodies = list(map(list, itertools.product([4, 5, 6], repeat=length)))
        targets = pad([b + [EOS] * (length < limit) for b in bodies])
        shifted = pad([[BOS, *b] for b in bodies])[:, : targets.size(1)]
        log_p = model(pad([source] * len(bodies)), shifted).log_softmax(-1)
        scores = log_p.gather(2, targets[..., None]).sum((1, 2)).tolist()
        for score, body in zip(scores, bodies, strict=True):
            yield score, targets.size(1), body


@pytest.mark.parametrize("words", list(itertools.permutations([4, 5, 6], 2)))
def test_a_beam_that_drops_nothing_finds_the_best_of_all_targets(words):
    model, source = random_model(lambda z: 3 * (10 * z).sin()), [*words, EOS]
    everything = list(every_target(model, source, limit=5))
    for alpha, n in itertools.product([0, 0.6, 2], [1, 5]):
        scored = ((s / ((5 + m) / 6) ** alpha, t) for s, m, t in everything)
        scores, tokens = zip(*sorted(scored, reverse=True)[:n], strict=True)
        [found] = n_best_search(model, pad([source]), n, 400, alpha, 2)
        assert tuple(h.tokens for h in found) == tokens
        assert [h.score for h in found] == pytest.approx(scores, abs=1e-3)


@pytest.mark.parametrize(
    ("positions", "lengths"),
    [("sinusoidal", [2 + 50, 5 + 50]), ("learned", [9, 9])],
)
def test_a_model_that_never_ends_is_cut_off(positions, lengths):
    model = random_model(
        lambda z: z.index_fill(-1, torch.tensor([EOS]), -1e4),
        positions=positions,
        max_positions=9,
    )
    assert [len(h.tokens) for h in beam_search(model, BATCH)] == lengths


def test_scores_of_nan_are_an_error():
    with pytest.raises(FloatingPointError, match="not finite"):
        beam_search(random_model(lambda z: z * math.nan), BATCH)
