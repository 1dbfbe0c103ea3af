"""What a trained model's folder says about it."""

from dataclasses import asdict, replace

import numpy as np

from .. import __version__
from .._support.places import Corpus
from ..info import ModelInfo
from ..translator import Translator
from .packing import Data, Text
from .run import Run


def described(
    given: ModelInfo, text: Text, start: Translator | None, saved: Run | None
) -> ModelInfo:
    """What is known before training, from the user and from the inputs."""
    corpora = [origin for origin in text.origins if isinstance(origin, Corpus)]
    found = {getattr(origin, "languages", None) for origin in text.origins}
    # Not the starting model's: fine-tuning may teach it other languages.
    languages = found.pop() if len(found) == 1 else None
    earlier = saved.info if saved else ModelInfo()
    parent = start.info if start else ModelInfo()
    sources: list[ModelInfo | Corpus] = [parent, earlier, *corpora, given]
    summary = {"languages": parent.languages, "data": parent.data}
    return ModelInfo(
        languages=given.languages or earlier.languages or languages,
        terms=tuple(term for source in sources for term in source.terms),
        data={"corpora": sorted({corpus.name for corpus in corpora})},
        fine_tuned_from=summary if start else earlier.fine_tuned_from,
    )


def completed(
    run: Run, data: Data, scores: dict[str, float], precision: str
) -> ModelInfo:
    """All of it, for the model that has just been validated."""
    source_tokens, target_tokens = (
        np.diff(data.examples.bounds).sum(0).tolist()
    )
    amounts = {
        "pairs": len(data.examples),
        "source_tokens": source_tokens,
        "target_tokens": target_tokens,
        "checksum": run.inputs.training_data.split()[-1],
    }
    validation = {k.partition("_")[2]: round(v, 3) for k, v in scores.items()}
    return replace(
        run.info,
        version=__version__,
        data=(run.info.data or {}) | amounts,
        validation={"pairs": len(data.validation), "beam": 1, **validation},
        training={
            "step": run.step,
            "seed": run.seed,
            "precision": precision,
            "recipe": asdict(run.recipe),
        },
    )
