"""BLEU and chrF of translations, with their margins, by sacreBLEU.

Scores are computed over the whole corpus, not averaged over sentences. Both
sides are first normalised as the tokenizer does it, so that two encodings of
a letter count as one; the signature says if that changed anything. Two scores
are comparable only if they share a test set and a signature.
"""

__all__ = ["References", "Scores", "score", "margins", "paired_bootstrap"]

from collections.abc import Sequence
from itertools import zip_longest
from typing import Any, NamedTuple

from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF
from sacrebleu.significance import PairedTest

from allyouneed._support.references import (
    normalising,
    suitable_tokenizer,
    warn_if_tokenised,
)

from .tokenizer import normalize


class Scores(NamedTuple):
    """Corpus scores from 0 to 100, and how the BLEU was computed."""

    bleu: float
    chrf: float
    signature: str


def _check_tokenize(tokenize: str) -> None:
    if tokenize not in ("13a", "intl", "char", "zh", "none"):
        raise ValueError(
            f"tokenize must be 13a, intl, char, zh or none, not {tokenize!r}."
        )


References = Sequence[str | Sequence[str]]


def _columns(references: References) -> list[Any]:
    """sacreBLEU wants all the first references, then all the second."""
    rows = ([r] if isinstance(r, str) else r for r in references)
    return list(zip_longest(*(map(normalize, row) for row in rows)))


def _metrics(
    tokenize: str | None, references: References
) -> tuple[BLEU, CHRF]:
    tokenize = tokenize or suitable_tokenizer(_columns(references)[0])
    _check_tokenize(tokenize)
    return BLEU(tokenize=tokenize, force=True), CHRF()


def score(
    translations: Sequence[str],
    references: References,
    tokenize: str | None = None,
) -> Scores:
    """sacreBLEU's BLEU and chrF for plain text.

    For each translation, `references` has a string or a list of strings.
    `tokenize` is 13a, intl, char, zh, or none for text already tokenised. By
    default it suits the references' script: where that has no spaces between
    words, as in Chinese or Thai, BLEU counts characters.
    """
    if not references or len(translations) != len(references):
        raise ValueError(
            f"There are {len(translations)} translations and "
            f"{len(references)} references. Scoring needs one of each for "
            "every sentence, and at least one sentence."
        )
    bleu, chrf = _metrics(tokenize, references)
    ours, theirs = list(map(normalize, translations)), _columns(references)
    warn_if_tokenised(ours, theirs[0], tokenize)
    return Scores(
        bleu.corpus_score(ours, theirs).score,
        chrf.corpus_score(ours, theirs).score,
        f"{bleu.get_signature()}{normalising([*translations, *references])}",
    )


def _draws(sentences: int) -> int:
    """sacreBLEU holds every draw at once, so a large test set gets fewer."""
    return max(100, min(1000, 5_000_000 // sentences))


def margins(
    translations: Sequence[str],
    references: References,
    tokenize: str | None = None,
) -> tuple[float, float]:
    """Half the width of the 95% interval, for BLEU and for chrF.

    The interval comes from resampling the sentences (the bootstrap of Koehn,
    2004). It covers the choice of test sentences, and not the variation
    between training runs.
    """
    given = list(map(normalize, translations)), _columns(references)
    bleu, chrf = (
        metric.corpus_score(*given, n_bootstrap=_draws(len(translations)))._ci
        for metric in _metrics(tokenize, references)
    )
    return float(bleu), float(chrf)


def paired_bootstrap(
    translations: Sequence[str],
    baseline: Sequence[str],
    references: References,
    tokenize: str | None = None,
) -> tuple[float, float]:
    """The p-values of two systems' differences in BLEU and in chrF.

    Both systems are scored on the same resampled sentences, so this can
    detect a difference that is smaller than either system's margin.
    """
    both = baseline, translations
    systems: list[Any] = [("", list(map(normalize, s))) for s in both]
    metrics = {str(m): m for m in _metrics(tokenize, references)}
    draws = _draws(len(translations))
    test = PairedTest(systems, metrics, _columns(references), "bs", draws)
    results: list[Any] = list(test()[1].values())[1:]  # after the names
    # Where the two tie, sacreBLEU's count of larger differences can be 0.
    bleu, chrf = (1.0 if a.score == b.score else b.p_value for a, b in results)
    return bleu, chrf
