"""What the rules for text need to know about a language."""

import re

from .._data.languages import language_of

# They write 1,234.5. We take any other language to write 1.234,5.
DECIMAL_POINT = re.compile(
    "am|ar|bn|cy|en|ga|gu|he|hi|ja|km|kn|ko|ml|mr|ms|mt|my|ne|pa|si|sw|ta"
    "|te|th|tl|ur|zh"
)


def decimal_mark(language: str | None) -> str | None:
    return language and ("." if DECIMAL_POINT.fullmatch(language) else ",")


def source_and_target(
    pair: str | None, source: str | None
) -> tuple[str | None, str | None]:
    """From a model's pair, such as en-de, and what the user says of a text."""
    known, target = map(language_of, pair.split("-") if pair else [None] * 2)
    if source and not (language_of(source) or len(source) == 3):
        raise ValueError(f"Name the language by a code like de, not {source}.")
    if source and known and language_of(source) != known:
        raise ValueError(
            f"This model translates {pair}, and not from {source}. Choose "
            "another model, or leave the source language out."
        )
    return language_of(source) or known, target
