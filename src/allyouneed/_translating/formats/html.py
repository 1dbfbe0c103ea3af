"""HTML. The parser only says where each tag is, so that none is rewritten."""

import itertools
import re
from collections.abc import Iterator
from html.parser import HTMLParser
from typing import Any

from ..passages import Part
from .inline import tag_part, with_code_as_atoms, with_entities

UNTRANSLATED = re.compile("math|pre|script|style|svg|textarea")
NEVER_CLOSED = re.compile("area|br|col|embed|hr|img|input|link|meta|source")
# As in a menu, where each link is a text of its own.
NEXT_LINK = re.compile(r"(?<=</a>)[\s|·•]*<a\b[^<>]*>\s*[A-Z]")


class Places(HTMLParser):
    """Notes where each text, tag and untranslated element begins."""

    def __init__(self, source: str) -> None:
        super().__init__()
        self.lines = [0, *(m.end() for m in re.finditer("\n", source))]
        self.found = [(0, "text")]
        self.within: list[str] = []  # an untranslated element, and its likes
        self.feed(source)
        self.close()

    def note(self, kind: str) -> None:
        line, column = self.getpos()
        if not self.within:
            self.found.append((self.lines[line - 1] + column, kind))

    def handle_starttag(self, tag: str, attrs: Any) -> None:
        # On the whole page, translate="no" only turns off a browser's offer.
        is_barred = ("translate", "no") in attrs and tag != "html"
        is_kept = bool(is_barred or UNTRANSLATED.fullmatch(tag))
        is_kept &= not NEVER_CLOSED.fullmatch(tag)
        self.note("kept" if is_kept else "tag")
        if self.within[:1] == [tag] or (is_kept and not self.within):
            self.within.append(tag)

    def handle_endtag(self, tag: str) -> None:
        self.note("tag")
        if self.within[:1] == [tag]:
            self.within.pop()

    def handle_data(self, data: str) -> None:
        self.note("text")

    def handle_comment(self, data: str) -> None:
        self.note("tag")

    handle_decl = handle_pi = unknown_decl = handle_comment  # type: ignore[assignment]


def parts(source: str) -> Iterator[Part]:
    found: list[Part] = []
    places = [*Places(source).found, (len(source), "")]
    for (start, kind), (end, _) in itertools.pairwise(places):
        raw = source[start:end]
        if NEXT_LINK.match(source, start):
            found.append(Part("layout", raw * (kind == "text")))
            raw *= kind != "text"
        if kind == "text":
            for text in re.split(r"((?<!\s)\s*\n\s*)", raw):
                soft = [Part("soft", text)]
                found += soft if "\n" in text else with_entities(text)
        else:
            part = tag_part(raw, source[end : end + 99], "layout")
            is_word = part.kind == "open" or raw.startswith("<math")
            found += [
                Part("atom", raw) if kind == "kept" and is_word else part
            ]
    return with_code_as_atoms(found)
