"""Tells our model folders from published checkpoints and names on the hub."""

import contextlib
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from ..tokenizer import Tokenizer

if TYPE_CHECKING:
    from ..translator import Translator


def is_published(name: str | Path | None) -> bool:
    """Whether transformers wrote this folder, or the hub may have this name.

    A path into a folder that exists is never sent to the hub.
    """
    if name is None:
        return False
    folder = Path(name).expanduser()
    if not folder.exists():
        hub_name = r"\w[\w.-]*/\w[\w.-]*"
        shaped = isinstance(name, str) and re.fullmatch(hub_name, name)
        return bool(shaped) and not folder.parent.exists()
    with contextlib.suppress(OSError, ValueError, TypeError):
        return "model_type" in json.loads(
            (folder / "config.json").read_bytes()
        )
    return False


@contextlib.contextmanager
def with_the_extra() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        if error.name != "tokenizers":
            raise
        raise ModuleNotFoundError(
            "A published translator needs the extra `descendants`: pip "
            "install 'allyouneed[descendants]'"
        ) from error


def open_published(name: str | Path) -> "Translator":
    with with_the_extra():
        from .._published.importing import imported

        return imported(name)


def published_languages(name: str | Path | None) -> str | None:
    """The pair of a published translator, or of a fine-tuned one."""
    if name and is_published(name):
        with with_the_extra():
            from .._published.importing import small_files

            return small_files(name)[1].languages
    with contextlib.suppress(OSError, ValueError, TypeError, KeyError):
        path = Path(name or "bundled", "config.json").expanduser()
        config = json.loads(path.read_bytes())
        if config["architecture"] == "published":
            languages: str | None = config["info"]["languages"]
            return languages
    return None


def open_tokenizer(data: bytes) -> Tokenizer:
    """From what `bytes(tokenizer)` gave."""
    if not data.startswith(b"PK"):  # a zip archive
        return Tokenizer(data)
    with with_the_extra():
        from .._published.tokenizer import PublishedTokenizer

        return PublishedTokenizer.unpack(data)


def has_published_tokens(translator: "Translator") -> bool:
    return translator.tokenizer.target is not translator.tokenizer


def in_languages(
    translator: "Translator", languages: str | None, training: bool = False
) -> "Translator":
    """A published translator set to this pair; ours only if it is its own."""
    known = translator.info.languages
    if languages is None or languages == known:
        return translator
    if not has_published_tokens(translator):
        which = f"translates only {known}" if known else "has one direction"
        raise ValueError(f"This model {which}. Leave out --languages.")
    with with_the_extra():
        from .._published.languages import for_languages

    return for_languages(translator, languages, training)
