"""A translator's scores on a test set, as `allyouneed evaluate` gives them."""

from collections.abc import Iterable
from typing import Any

from ._support.limits import encode_line
from ._support.messages import warn
from ._support.places import place_of, placed, report
from .evaluation import margins, score
from .files import Pair
from .tokenizer import normalize
from .translator import Translator

__all__ = ["evaluate"]


def evaluate(
    translator: Translator,
    pairs: Iterable[Pair],
    *,
    beam: int | None = None,
    tokenize: str = "13a",
) -> dict[str, Any]:
    """BLEU and chrF, with their margins."""
    score(["a"], ["a"], tokenize)  # which refuses a bad name at once
    kept: list[Pair] = []
    lost: list[Pair] = []
    limit = translator.model.max_length
    for number, pair in enumerate(pairs, start=1):
        sides, place = list(map(normalize, pair)), place_of(pair, number)
        encode_line(sides[0], place[1], translator.tokenizer, limit)
        if all(sides):
            kept.append(pair)
        elif any(sides):
            lost.append(placed(*pair, place))
    report("left out, with an empty side", len(lost), lost)
    references = [target for _, target in kept]
    translations = translator.translate((s for s, _ in kept), beam=beam)
    scores = score(translations, references, tokenize)
    unspaced = sum(" " not in r and not r.isascii() for r in references)
    if unspaced > len(kept) / 2 and tokenize not in ("char", "zh"):
        warn(
            "The references have few spaces. Go by chrF, or add --tokenize "
            "char, or zh for Chinese."
        )
    bleu_margin, chrf_margin = margins(translations, references, tokenize)
    spread = {"bleu_margin": bleu_margin, "chrf_margin": chrf_margin}
    return scores._asdict() | spread | {"sentences": len(kept)}
