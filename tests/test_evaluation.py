"""Scores, margins and the paired test agree with their definitions."""

import math
import random
import re
from collections import Counter
from statistics import mean, stdev

import pytest

from allyouneed import toy
from allyouneed.evaluation import margins, paired_bootstrap, score


def damage(line, rng):
    words = []
    for word in line.removesuffix(".").split():
        miscased = word[0].swapcase() + word[1:]
        faults = ["", f"{word} {word}", word[:-1] + "s", miscased]
        words.append(rng.choice(faults) if rng.random() < 0.2 else word)
    return " ".join(" ".join(words).split()) + "."


@pytest.fixture(scope="module")
def corpus():
    rng, references = random.Random(0), [pair[1] for pair in toy.pairs(300)]
    return [damage(line, rng) for line in references], references


def totals(pairs, n):
    """The n-grams that match, and those of each side."""
    hits = ours = theirs = 0
    for pair in pairs:
        a, b = (
            Counter(tuple(s[i : i + n]) for i in range(len(s) - n + 1))
            for s in pair
        )
        hits += (a & b).total()
        ours, theirs = ours + a.total(), theirs + b.total()
    return hits, ours, theirs


def bleu(pairs):
    pairs = [[re.findall(r"\w+|[.,]", s) for s in pair] for pair in pairs]
    counts = [totals(pairs, n) for n in (1, 2, 3, 4)]
    penalty = min(1, math.exp(1 - counts[0][2] / counts[0][1]))
    return 100 * penalty * math.prod(h / of for h, of, _ in counts) ** 0.25


def chrf(pairs):
    pairs = [["".join(s.split()) for s in pair] for pair in pairs]
    counts = [totals(pairs, n) for n in range(1, 7)]
    p = mean(hits / ours for hits, ours, _ in counts)
    r = mean(hits / theirs for hits, _, theirs in counts)
    return 100 * 5 * p * r / (4 * p + r)


def test_scores_are_the_formulas_over_the_whole_corpus(corpus):
    pairs = list(zip(*corpus, strict=True))
    assert score(*corpus)[:2] == pytest.approx((bleu(pairs), chrf(pairs)))


def test_a_short_translation_pays_the_brevity_penalty():
    assert round(score(["a b c d"], ["a b c d e f"]).bleu, 2) == 60.65


def test_two_encodings_of_a_letter_are_one():
    found = score(["Die Eule ist mu\u0308de."], ["Die Eule ist m\u00fcde."])
    assert round(found.bleu) == 100


def test_lists_of_different_lengths_are_refused():
    with pytest.raises(ValueError, match="1 translations and 2 references"):
        score(["a"], ["a", "b"])


def test_the_tokenisation_changes_the_score_and_the_signature(corpus):
    names = "none", "13a", "char"
    found = [score(*corpus, name) for name in names]
    assert found[0].bleu < found[1].bleu < found[2].bleu
    for name, scores in zip(names, found, strict=True):
        assert f"tok:{name}" in scores.signature


def test_a_margin_is_half_the_bootstraps_interval(corpus):
    hundred = [side[:100] for side in corpus]
    rng, pairs = random.Random(0), list(zip(*hundred, strict=True))
    drawn = sorted(bleu(rng.choices(pairs, k=100)) for _ in range(400))
    margin, _ = margins(*hundred, "13a")
    assert margin == pytest.approx((drawn[-11] - drawn[10]) / 2, rel=0.15)
    assert margin != pytest.approx(stdev(drawn), rel=0.15)
    of_all, _ = margins(*corpus, "13a")
    assert margin / of_all == pytest.approx(math.sqrt(3), rel=0.15)


def test_the_paired_test_detects_a_difference_within_the_margin(corpus):
    translations, references = corpus
    clipped = [
        line if n % 20 else line.rpartition(" ")[0]
        for n, line in enumerate(translations)
    ]
    drop = score(*corpus).bleu - score(clipped, references).bleu
    assert 0 < drop < margins(*corpus)[0]
    assert paired_bootstrap(clipped, translations, references)[0] < 0.05
    assert paired_bootstrap(clipped, clipped, references) == (1, 1)
