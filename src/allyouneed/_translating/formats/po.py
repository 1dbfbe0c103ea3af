"""gettext's PO. Empty translations are filled, and marked fuzzy for review."""

import re
import uuid
from collections.abc import Iterator

import polib

from ..passages import Part
from . import text


def quoted(message: str) -> Iterator[Part]:
    """A message's parts, as they are written between PO's quotation marks."""
    before, core, after = message.partition(message.strip() or message)
    for part in (
        Part("layout", before),
        *text.parts(core, True),
        Part("layout", after),
    ):
        if part.kind != "text" or part.text:
            yield part._replace(raw=polib.escape(part.raw))
            continue
        for odd, piece in enumerate(re.split(r'(["\\])', part.raw)):
            yield Part("text", polib.escape(piece), piece * (odd % 2))


def parts(source: str) -> Iterator[Part]:
    """polib writes the file with a blank for each, which the message fills."""
    catalog, blank = polib.pofile(f"{source}\n"), uuid.uuid4().hex
    messages: list[str] = []
    forms = re.search(
        r"nplurals *= *(\d)", catalog.metadata.get("Plural-Forms", "")
    )
    for entry in (e for e in catalog if e.msgid and not e.obsolete):
        count = len(messages)
        if entry.msgid_plural:
            many = int(forms[1]) if forms else max(2, len(entry.msgstr_plural))
            for form in range(many):
                if not entry.msgstr_plural.get(form):
                    entry.msgstr_plural[form] = blank
                    is_singular = form == 0 < many - 1
                    messages.append(
                        entry.msgid if is_singular else entry.msgid_plural
                    )
        elif not entry.msgstr:
            entry.msgstr = blank
            messages.append(entry.msgid)
        if len(messages) > count and not entry.fuzzy:
            entry.flags.insert(0, "fuzzy")
    catalog.metadata["Content-Type"] = "text/plain; charset=UTF-8"
    first, *rest = (
        str(catalog).removesuffix("\n" * (source[-1:] != "\n")).split(blank)
    )
    yield Part("layout", first)
    for message, layout in zip(messages, rest, strict=True):
        yield from quoted(message)
        yield Part("layout", layout)
