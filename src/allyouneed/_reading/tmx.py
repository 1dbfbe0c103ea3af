"""The units of a translation memory (TMX), in constant memory."""

from collections.abc import Iterator
from typing import Any
from xml.parsers import expat

from .archives import Source
from .lines import MAX_LINE
from .records import Record

MARKUP = {"bpt", "ept", "it", "ph", "ut"}  # the codes of the original file


class Units:
    """Expat, unlike ElementTree, gives line numbers and reports entities."""

    def __init__(self, name: object) -> None:
        self.name = name
        self.parser = parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = (
            self.start,
            self.end,
        )
        parser.CharacterDataHandler = self.characters
        parser.EntityDeclHandler = parser.SkippedEntityHandler = self.entity
        self.ready: list[Record] = []
        self.unit: dict[str, str] = {}
        self.line, self.first, self.language = 0, "", ""
        self.text: str | None = None  # of the segment that is open
        self.markup = 0  # how many such elements are open

    def fault(self, what: str) -> ValueError:
        line = self.parser.CurrentLineNumber
        return ValueError(f"Line {line} of {self.name} {what}.")

    def entity(self, *_: Any) -> None:
        raise self.fault(
            "defines or uses an XML entity. Those can expand without limit, "
            "and are refused: export the file again without them"
        )

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "header":
            self.first = attributes.get("srclang", "").lower()
        elif tag == "tu":
            self.unit, self.line = {}, self.parser.CurrentLineNumber
        elif tag == "tuv":
            code = attributes.get("xml:lang") or attributes.get("lang", "")
            self.language = code.lower()
        elif tag == "seg":
            self.text = ""
        self.markup += tag in MARKUP

    def characters(self, text: str) -> None:
        if self.text is not None and not self.markup:
            self.text += text
            if len(self.text) > MAX_LINE:
                raise self.fault(f"has over {MAX_LINE:,} characters")

    def end(self, tag: str) -> None:
        self.markup -= tag in MARKUP
        if tag == "seg":
            self.unit.setdefault(self.language, self.text or "")
            self.text = None
        elif tag == "tu":
            order = sorted(self.unit, key=self.is_not_the_source)
            self.ready.append((self.line, {k: self.unit[k] for k in order}))

    def is_not_the_source(self, code: str) -> tuple[bool, bool]:
        return code != self.first, code[:2] != self.first[:2]


def tmx_records(source: Source) -> Iterator[Record]:
    units = Units(source.name)
    with source.open() as stream:
        data = b"start"
        while data:
            data = stream.read(1 << 18)
            try:
                units.parser.Parse(data, not data)
            except (expat.ExpatError, LookupError) as error:
                cause = str(error).partition(":")[0]
                raise units.fault(f"is not valid XML: {cause}") from error
            yield from units.ready
            units.ready.clear()
