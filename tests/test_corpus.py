import random

import pytest

from allyouneed import toy
from allyouneed.corpus import hold_out, load_corpus


def sources(pairs):
    return {source for source, _ in pairs}


def test_holding_out_leaks_nothing_loses_nothing_and_ignores_order():
    corpus = [(a, b + end) for a, b in toy.pairs(300) for end in ("", "!")]
    rest, held = hold_out(corpus, sources=50)
    assert not sources(rest) & sources(held)
    assert len(held) == 100 and sorted(rest + held) == sorted(corpus)
    shuffled = random.Random(0).sample(corpus, len(corpus))
    assert sorted(hold_out(shuffled, sources=50)[1]) == sorted(held)


def test_the_toy_splits_share_no_source():
    splits = [load_corpus("toy", s) for s in ("train", "validation", "test")]
    assert len(sources(sum(splits, []))) == sum(
        len(sources(s)) for s in splits
    )
    assert load_corpus("toy", "test", "de-en")[0] == splits[2][0][::-1]


def test_an_unknown_split_is_refused_with_the_choices():
    with pytest.raises(ValueError, match="validation"):
        load_corpus("toy", "dev")
