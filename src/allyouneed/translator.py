"""Text in, text out: a model with its tokenizer and its search."""

import re
from collections.abc import Iterable
from importlib.resources import files
from pathlib import Path
from typing import Self

import torch

from ._support.folder import (
    blaming,
    read_config,
    read_model,
    read_tokenizer,
    write_folder,
)
from ._support.limits import batches, check_search, encode_line
from ._support.packed import packed
from .architectures import Model
from .batching import pad
from .device import choose_device
from .search import beam_search
from .tokenizer import Tokenizer, normalize

__all__ = ["Translator"]

_BUNDLED = Path(str(files("allyouneed") / "bundled"))


def _presentable(translation: str, source: str) -> str:
    """No control characters, and the source if nothing else is left."""
    visible = re.sub(r"[\x00-\x1f\x7f-\x9f\ufffd]", "", translation)
    return normalize(visible) or normalize(source)


class Translator:
    """A model, its tokenizer and its search settings: text in, text out."""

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
        if str(folder) == "bundled" and not Path("bundled").exists():
            folder = None
        folder = _BUNDLED if folder is None else Path(folder).expanduser()
        config = read_config(folder)
        model = read_model(folder, config).to(device).eval()
        tokenizer = read_tokenizer(folder, model.config.vocab_size)
        with blaming(folder / "config.json"):
            search = config["beam"], config["length_penalty"]
            translator = cls(model, tokenizer, *search)
            if length := config.get("familiar_length"):
                translator.familiar_length = int(length)
        return translator

    def save(self, folder: str | Path, *, half: bool = False) -> None:
        """Write a model folder; with `half`, in float16 at half the size."""
        settings = {
            "beam": self.beam,
            "length_penalty": self.length_penalty,
            "familiar_length": self.familiar_length,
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
        beam = self.beam if beam is None else beam
        check_search(beam, self.length_penalty)
        if batch_size is not None and batch_size < 1:
            raise ValueError(
                f"batch_size must be at least 1, not {batch_size}."
            )
        if isinstance(lines, str):
            raise TypeError("Give a list of sentences, even for one: [text].")
        lines, limit = list(lines), self.model.max_length
        sources = [
            encode_line(line, number, self.tokenizer, limit)
            for number, line in enumerate(lines, start=1)
        ]
        translations = [""] * len(sources)
        model, device = self.model.eval(), self.model.embedding.weight.device
        if len(sources) >= 16:  # enough to repay rearranging the matrices
            model = packed(model)
        for chosen in batches(sources, batch_size, device, beam):
            source = pad([sources[i] for i in chosen]).to(device)
            found = beam_search(model, source, beam, self.length_penalty)
            for i, hypothesis in zip(chosen, found, strict=True):
                text = self.tokenizer.decode(hypothesis.tokens)
                translations[i] = _presentable(text, lines[i])
        return translations
