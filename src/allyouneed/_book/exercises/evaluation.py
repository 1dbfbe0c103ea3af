"""Checks for the exercises of "BLEU and chrF"."""

import random
from collections.abc import Callable
from typing import Any

from sacrebleu.metrics.bleu import BLEU

from allyouneed.tokenizer import normalize

from . import exercise, expect
from ._answers import items, number, text


@exercise
def check_twins(one: Any, other: Any) -> None:
    """Two different sentences that score 100 against each other."""
    one, other = normalize(text(one)), normalize(text(other))
    bleu = BLEU(force=True)
    expect(
        bleu.tokenizer(one) != bleu.tokenizer(other),
        "Once split into words, those are the same sentence.",
    )
    found = bleu.corpus_score([one], [[other]])
    expect(
        min(found.sys_len, found.ref_len) >= 4,
        "A sentence of fewer than four words has no 4-gram to match.",
    )
    expect(
        found.counts[0] == found.sys_len == found.ref_len,
        "To score 100 both ways they need the same words, equally often. "
        "Only the order may differ.",
    )
    for n, hit, of in zip(
        (1, 2, 3, 4), found.counts, found.totals, strict=True
    ):
        expect(
            hit == of,
            f"Only {hit} of the {of} runs of {n} words match. What must "
            "stand on both sides of a part, if moving it is to go unseen?",
        )


@exercise
def check_matches(matches: Callable[..., Any]) -> None:
    """Clipped matches against several references."""

    def found(words: str, references: list[str], n: int) -> float:
        return number(matches(list(words), [list(r) for r in references], n))

    repeated = found("aaaaa", ["abc", "aab"], 1)
    expect(repeated != 5, "Repeating a word pays again: nothing is clipped.")
    expect(
        repeated != 3,
        "That adds the references' counts up, so with more references a "
        "word could be repeated more often.",
    )
    expect(
        repeated == 2,
        "A word that one reference has once, and another twice, may be "
        f"matched twice. You count {repeated:g}.",
    )
    expect(
        found("ab", ["ax", "yb"], 1) == 2,
        "Different words may be matched in different references. Is one "
        "reference being chosen for the whole sentence?",
    )
    expect(
        found("a", ["aa", "aab"], 1) == 1,
        "A word can't be matched more often than the translation has it.",
    )
    expect(
        [found("abcabd", ["abxab", "cbca"], n) for n in (2, 3, 4)]
        == [4, 1, 0],
        "Single words are right, but longer n-grams are not.",
    )


@exercise
def check_paired_draw(paired_draw: Callable[..., Any]) -> None:
    """One draw of the paired bootstrap."""
    size, rng, draws = 30, random.Random(0), []
    given = [[[name, str(i)] for i in range(size)] for name in "abr"]
    for _ in range(20):
        found = paired_draw(*map(list, given), rng)
        found = items(
            list(found) if isinstance(found, zip) else found, "three lists"
        )
        expect(
            len(found) == 3,
            "Return three lists: the first system's sentences, the second's, "
            "and the references.",
        )
        places = []
        for drawn, side in zip(found, given, strict=True):
            drawn = items(drawn, "a list of sentences")
            expect(
                all(sentence in side for sentence in drawn),
                "Each list should hold sentences of the one that was given "
                "in its place.",
            )
            expect(
                len(drawn) == size,
                f"The test set has {size} sentences, and the draw "
                f"{len(drawn)}. The spread of a score depends on that number.",
            )
            places.append([side.index(sentence) for sentence in drawn])
        expect(
            places[0] == places[1] == places[2],
            "The three lists are out of step. Both systems and the "
            "references need the same sentences, in the same order.",
        )
        draws.append(tuple(sorted(places[0])))
    expect(
        any(len(set(draw)) < size for draw in draws),
        "Every sentence is drawn once, so every draw scores the same. Draw "
        "with replacement.",
    )
    expect(len(set(draws)) > 1, "Every call gives the same draw. Use `rng`.")


@exercise
def check_bleu_lost(answer: Any) -> None:
    """The share of BLEU lost at nine tenths of the length."""
    lost = number(answer)
    if 0 < lost < 1:
        lost *= 100
    for mistake, complaint in [
        (89.5, "That is the share that is kept."),
        (10.0, "Close, but the penalty is not a straight line."),
        (9.5, "The exponent has r / c in it. Is that 1.1, or a little more?"),
    ]:
        expect(abs(lost - mistake) > 0.06, complaint)
    expect(
        abs(lost - 10.5) <= 0.06,
        "Only the brevity penalty changes. Work it out for c = 0.9 r, and "
        "give the loss in per cent, to one decimal place.",
    )
