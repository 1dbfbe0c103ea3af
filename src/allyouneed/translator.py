"""Text in, text out: a model with its tokenizer and its search."""

import re
from collections.abc import Callable, Iterable
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

from . import __version__
from ._support.folder import (
    blaming,
    model_folder,
    read_config,
    read_model,
    read_tokenizer,
    write_folder,
)
from ._support.limits import MAX_BEAM, batches, check_search, encode_line
from ._support.packed import packed
from ._support.places import place_of
from ._support.sampling import Sampler
from ._support.scoring import log_probabilities
from .architectures import Model
from .batching import Batch, Example, pad
from .device import choose_device
from .files import Pair
from .info import ModelInfo
from .search import Hypothesis, beam_search, n_best_search
from .tokenizer import Tokenizer, normalize

__all__ = ["Candidate", "Translator"]

_Found = list[list[Hypothesis]]


def _presentable(translation: str, source: str) -> str:
    """No control characters, and the source if nothing else is left."""
    visible = re.sub(r"[\x00-\x1f\x7f-\x9f\ufffd]", "", translation)
    return normalize(visible) or normalize(source)


class Candidate(NamedTuple):
    """A translation, and its log-probability over the length penalty."""

    text: str
    score: float


class Translator:
    """A model, its tokenizer and its search settings: text in, text out.

    `info` says what is known of the model: see `ModelInfo`.
    """

    def __init__(
        self,
        model: Model,
        tokenizer: Tokenizer,
        beam: int = 4,
        length_penalty: float = 0.6,
    ) -> None:
        check_search(beam, length_penalty)
        self.model = model
        self.tokenizer = tokenizer
        self.beam = beam
        self.length_penalty = length_penalty
        self.info = ModelInfo()
        # The most tokens in nearly any training source, if that is known.
        self.familiar_length: int | None = None

    @classmethod
    def load(
        cls,
        folder: str | Path | None = None,
        device: str | torch.device | None = None,
    ) -> Self:
        """Open a model folder, or the bundled English-German model.

        With no `device`, the fastest one on this machine is used.
        """
        device = choose_device(device)
        folder = model_folder(folder)
        config = read_config(folder)
        model = read_model(folder, config).to(device).eval()
        tokenizer = read_tokenizer(folder, model.config.vocab_size)
        with blaming(folder / "config.json"):
            search = config["beam"], config["length_penalty"]
            translator = cls(model, tokenizer, *search)
            translator.info = ModelInfo.of(config.get("info", {}))
            if length := config.get("familiar_length"):
                translator.familiar_length = int(length)
        return translator

    def save(self, folder: str | Path, *, half: bool = False) -> None:
        """Write a model folder; with `half`, in float16 at half the size."""
        settings = {
            "beam": self.beam,
            "length_penalty": self.length_penalty,
            "familiar_length": self.familiar_length,
            "info": asdict(self.info)
            | {"version": self.info.version or __version__},
        }
        dtype = torch.float16 if half else torch.float32
        folder = Path(folder).expanduser()
        write_folder(folder, self.model, self.tokenizer, settings, dtype)

    def translate(
        self,
        lines: Iterable[str],
        *,
        beam: int | None = None,
        batch_size: int | None = None,
    ) -> list[str]:
        """One translation for each line, in order. A blank line stays blank.

        `beam` is the model's own by default, and 1 is greedy search.
        `batch_size` is how many sentences are searched together: by default
        64 on a CPU and 512 on a GPU, or fewer if the beam is wide.
        """
        width = self.beam if beam is None else beam

        def search(model: Model, source: Tensor, _: object) -> _Found:
            found = beam_search(model, source, width, self.length_penalty)
            return [[best] for best in found]

        found = self._search(lines, search, width, batch_size)
        return [best.text for [best] in found]

    def candidates(
        self,
        lines: Iterable[str],
        n: int = 4,
        *,
        beam: int | None = None,
        batch_size: int | None = None,
    ) -> list[list[Candidate]]:
        """For each line, its n best translations, best first and all different.

        The beam is widened to `n` if it is narrower. The first candidate is
        what `translate` gives with that beam. A blank line has one, blank.
        """
        if not isinstance(n, int) or not 1 <= n <= MAX_BEAM:
            raise ValueError(f"n must be from 1 to {MAX_BEAM}, not {n!r}.")
        width = self.beam if beam is None else beam
        check_search(width, self.length_penalty)
        width = max(width, n)

        def search(model: Model, source: Tensor, _: object) -> _Found:
            alpha = self.length_penalty
            return n_best_search(model, source, width, width, alpha)

        lines = _listed(lines)
        found = self._search(lines, search, width, batch_size)
        # Other tokens may spell the same text, and leave a line with too few.
        few = [i for i, c in enumerate(found) if c[0].text and len(c) < n]
        width = min(4 * width, MAX_BEAM)
        wider = self._search(
            [lines[i] for i in few], search, width, batch_size
        )
        for i, more in zip(few, wider, strict=True):
            rest = (c for c in more if c.score < found[i][0].score)
            found[i] = _distinct([*found[i], *rest])
        return [each[:n] for each in found]

    def sample(
        self,
        lines: Iterable[str],
        *,
        temperature: float = 1.0,
        top_p: float = 1.0,
        seed: int = 0,
        start: int = 0,
        batch_size: int | None = None,
    ) -> list[str]:
        """One translation for each line, drawn a token at a time.

        A line's draws depend only on `seed` and on its place in the text. For
        a text that is given in parts, `start` counts the earlier lines.
        """
        sampler = Sampler(temperature, top_p=top_p)
        if min(seed, start) < 0:
            raise ValueError("seed and start must be 0 or more.")

        def search(model: Model, source: Tensor, places: list[int]) -> _Found:
            generators = [_generator(seed, start + i) for i in places]

            def draw(log_p: Tensor, rows: Tensor) -> Tensor:
                return sampler(log_p, [generators[r] for r in rows.tolist()])

            return n_best_search(model, source, 1, beam=1, adjust=draw)

        found = self._search(lines, search, 1, batch_size)
        return [drawn.text for [drawn] in found]

    def score(
        self, pairs: Iterable[Pair], *, per_token: bool = False
    ) -> list[float]:
        """The natural log of the probability of each target, given its source.

        The end token counts. Longer targets score lower, so to filter a corpus
        take the mean `per_token`.
        """
        examples, limit = [], self.model.max_length
        for number, pair in enumerate(pairs, start=1):
            if isinstance(pair, str) or len(pair) != 2:
                raise TypeError("Give a list of pairs: [(source, target)].")
            _, line = place_of(pair, number)
            sides = (encode_line(s, line, self.tokenizer, limit) for s in pair)
            examples.append(Example(*sides))
        model, device = self.model.eval(), self.model.embedding.weight.device
        scores = [0.0] * len(examples)
        for places in batches([s + t for s, t in examples], None, device, 1):
            batch = Batch.of([examples[i] for i in places]).to(device)
            totals = log_probabilities(model, batch).tolist()
            for i, total in zip(places, totals, strict=True):
                scores[i] = total / (
                    len(examples[i].target) if per_token else 1
                )
        return scores

    def _search(
        self,
        lines: Iterable[str],
        search: Callable[[Model, Tensor, list[int]], _Found],
        beam: int,
        batch_size: int | None,
    ) -> list[list[Candidate]]:
        """Sort the lines into batches, search, and put the answers back."""
        check_search(beam, self.length_penalty)
        if batch_size is not None and batch_size < 1:
            raise ValueError(
                f"batch_size must be at least 1, not {batch_size}."
            )
        lines, limit = _listed(lines), self.model.max_length
        sources = [
            encode_line(line, number, self.tokenizer, limit)
            for number, line in enumerate(lines, start=1)
        ]
        answers = [[Candidate("", 0.0)] for _ in sources]
        model, device = self.model.eval(), self.model.embedding.weight.device
        if len(sources) >= 16:  # enough to repay rearranging the matrices
            model = packed(model)
        for places in batches(sources, batch_size, device, beam):
            source = pad([sources[i] for i in places]).to(device)
            found = search(model, source, places)
            for i, each in zip(places, found, strict=True):
                texts = ((self.tokenizer.decode(t), s) for t, s in each)
                answers[i] = _distinct(
                    Candidate(_presentable(text, lines[i]), score)
                    for text, score in texts
                )
        return answers


def _listed(lines: Iterable[str]) -> list[str]:
    if isinstance(lines, str):
        raise TypeError("Give a list of sentences, even for one: [text].")
    return list(lines)


def _distinct(candidates: Iterable[Candidate]) -> list[Candidate]:
    """The best for each text, best first."""
    best: dict[str, Candidate] = {}
    for candidate in sorted(candidates, key=lambda c: -c.score):
        best.setdefault(candidate.text, candidate)
    return list(best.values())


def _generator(*keys: int) -> torch.Generator:
    mixed = np.random.SeedSequence(keys).generate_state(1)[0]
    return torch.Generator().manual_seed(int(mixed))
