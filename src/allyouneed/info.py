"""What a model folder says about its model."""

import dataclasses
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

__all__ = ["ModelInfo"]


@dataclass(frozen=True, kw_only=True)
class ModelInfo:
    """Where a model comes from. What isn't known is None."""

    languages: str | None = None  # such as "en-de"
    terms: tuple[str, ...] = ()  # of its data, and of any parent model
    version: str | None = None  # of the package that made it
    data: dict[str, Any] | None = None
    validation: dict[str, Any] | None = None
    training: dict[str, Any] | None = None
    fine_tuned_from: dict[str, Any] | None = None

    def __post_init__(self) -> None:
        codes = r"[A-Za-z]\w+-[A-Za-z]\w+"
        if self.languages is not None and not re.fullmatch(
            codes, self.languages
        ):
            raise ValueError(
                "languages must be the source's code and the target's, such "
                f"as en-de or pt_BR-en, not {self.languages!r}."
            )
        terms = [self.terms] if isinstance(self.terms, str) else self.terms
        object.__setattr__(
            self, "terms", tuple(dict.fromkeys(map(str, terms)))
        )

    @classmethod
    def of(cls, saved: Mapping[str, Any]) -> Self:
        """From JSON, ignoring any fields that a later version has added."""
        names = (field.name for field in dataclasses.fields(cls))
        return cls(**{name: saved[name] for name in names if name in saved})
