"""A translator's scores on a test set, as `allyouneed evaluate` gives them."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ._support.places import place_of, placed, report
from ._support.writing import new_file, write_atomically
from .evaluation import margins, paired_bootstrap, score
from .tokenizer import normalize
from .translator import Translator

__all__ = ["Report", "evaluate"]


@dataclass(frozen=True)
class Report:
    """Scores, each with half the width of its 95% confidence interval."""

    bleu: float
    chrf: float
    signature: str
    bleu_margin: float
    chrf_margin: float
    sentences: int  # that were scored
    translations: list[str] = field(repr=False)  # one for each pair given
    # For a comparison: the other model's report, and the paired bootstrap's
    # p-values for the differences.
    against: "Report | None" = None
    bleu_p: float | None = None
    chrf_p: float | None = None


def evaluate(
    translator: Translator,
    pairs: Iterable[tuple[str, str | Sequence[str]]],
    *,
    beam: int | None = None,
    tokenize: str | None = None,
    against: Translator | None = None,
    output: str | Path | None = None,
    paragraphs: bool | None = None,
    repair: bool | None = None,
) -> Report:
    """Translate the sources, and score the translations by BLEU and chrF.

    A pair's second side is a reference or a list of them. Pairs with an empty
    side are not scored. `against` is a second model to compare with. `output`
    names a new file, which gets a line for each pair.

    `paragraphs` and `repair` are as for `translate`. They are on by default,
    except for multi30k-tok, which is also scored without further tokenising,
    to match published figures.
    """
    score(["a"], ["a"], tokenize)  # which refuses a bad name at once
    path = None if output is None else new_file(output)
    models = [translator] if against is None else [translator, against]
    pairs = list(pairs)
    origins = {str(place_of(pair, 0)[0]) for pair in pairs}
    ordinary = origins != {"multi30k-tok"}
    tokenize = tokenize or (None if ordinary else "none")
    options: Any = {
        "paragraphs": ordinary if paragraphs is None else paragraphs,
        "repair": ordinary if repair is None else repair,
    }
    sources, references = _test_set(pairs)
    for model, (number, pair) in itertools.product(
        models, enumerate(pairs, 1)
    ):
        # Refuse a line that is too long at once, and name its place in the
        # file.
        line = place_of(pair, number)[1]
        model.check([normalize(pair[0])], start=line - 1, **options)
    wanted = list(references.values())
    reports, systems = [], []
    for model in models:
        lines = model.translate(sources, beam=beam, **options)
        systems.append(found := [lines[i] for i in references])
        scores = score(found, wanted, tokenize)
        spread = margins(found, wanted, tokenize)
        reports.append(Report(*scores, *spread, len(found), lines))
    if path:
        text = "".join(f"{line}\n" for line in reports[0].translations)
        write_atomically(path, text.encode())
    if against is None:
        return reports[0]
    bleu_p, chrf_p = paired_bootstrap(systems[0], systems[1], wanted, tokenize)
    return replace(
        reports[0], against=reports[1], bleu_p=bleu_p, chrf_p=chrf_p
    )


def _test_set(
    pairs: Iterable[tuple[str, str | Sequence[str]]],
) -> tuple[list[str], dict[int, list[str]]]:
    """All the sources, and the references of those that can be scored."""
    sources: list[str] = []
    references, lost = {}, []
    for number, pair in enumerate(pairs, start=1):
        if isinstance(pair, str) or len(pair) != 2:
            raise TypeError(
                f"Item {number} is not (source, reference), nor (source, "
                "[reference, ...])."
            )
        source, place = normalize(pair[0]), place_of(pair, number)
        given = [pair[1]] if isinstance(pair[1], str) else pair[1]
        targets = [text for text in given if normalize(text)]
        if source and targets:
            references[len(sources)] = targets
        elif source or targets:
            lost.append(placed(source, "", place))
        sources.append(source)
    report("left out, with an empty side", len(lost), lost)
    return sources, references
