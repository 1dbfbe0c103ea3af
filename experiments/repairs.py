"""What splitting and repair are worth to the bundled model, on validation.

It needs newstest2013, as fine_tuning.py does.
"""

import functools
import warnings

import torch
from fine_tuning import news

from allyouneed import Translator
from allyouneed.corpus import load_corpus
from allyouneed.evaluation import score
from lib.provenance import RESULTS, write_result


def in_threes(lines):
    return [" ".join(lines[i : i + 3]) for i in range(0, len(lines), 3)]


def bleu(translations, references, case=str):
    sides = ([*map(case, side)] for side in (translations, references))
    return round(score(*sides).bleu, 2)


def measured(translate, captions, articles):
    sources, references = zip(*captions, strict=True)
    alone, threes = translate(sources), in_threes(references)
    return {
        "captions": bleu(alone, references),
        "alone, scored in threes": bleu(in_threes(alone), threes),
        "three to a line": bleu(translate(in_threes(sources)), threes),
        "uncased": bleu(alone, references, str.lower),
        "in capitals, uncased": bleu(
            translate(map(str.upper, sources)), references, str.lower
        ),
        "in title case, uncased": bleu(
            translate(map(str.title, sources)), references, str.lower
        ),
        "news": bleu(
            translate(s for s, _ in articles), [t for _, t in articles]
        ),
    }


if __name__ == "__main__":
    articles = news(2013)[::3]
    torch.set_num_threads(1)
    warnings.filterwarnings("ignore", module="allyouneed")
    model, captions = Translator.load(), load_corpus("multi30k", "validation")
    result = {
        "captions": len(captions),
        "news": len(articles),
        "beam": model.beam,
    }
    for name, on in ("off", False), ("on", True):
        options = {"paragraphs": on, "repair": on}
        translate = functools.partial(model.translate, **options)
        result[name] = measured(translate, captions, articles)
    write_result(RESULTS / "repairs.json", result, seed=0)
