"""Pairs that are read only once their direction is known."""

from collections.abc import Callable, Iterator


class Reading(Iterator[tuple[str, str]]):
    def __init__(
        self,
        read: Callable[[str | None], Iterator[tuple[str, str]]],
        languages: str | None,
    ) -> None:
        self.read, self.languages = read, languages
        self.pairs: Iterator[tuple[str, str]] | None = None

    def __next__(self) -> tuple[str, str]:
        self.pairs = self.pairs or self.read(self.languages)
        return next(self.pairs)


def expect(pairs: object, languages: str | None) -> None:
    """Read a file in a model's direction, unless it was given another."""
    if isinstance(pairs, Reading):
        pairs.languages = pairs.languages or languages
