"""Each format tells a document's text from its layout and its marks."""

import importlib
import re
import sys
from collections.abc import Callable, Iterable
from pathlib import PurePath

from ..passages import Part
from . import text as plain

SUFFIXES = {
    **dict.fromkeys([".md", ".markdown"], "markdown"),
    **dict.fromkeys([".html", ".htm", ".xhtml"], "html"),
    **{
        ".srt": "srt",
        ".vtt": "vtt",
        ".po": "po",
        ".pot": "po",
        ".txt": "text",
    },
}
BINARY = (
    ".doc .docx .epub .odp .ods .odt .pages .pdf .ppt .pptx .rtf .xls .xlsx"
)
OTHER_CHARSET = re.compile(r"""(?i)<meta[^<>]*charset=["']?+(?!utf-?8)""")


def format_of(name: PurePath, asked: str | None) -> str:
    if (suffix := name.suffix.lower()) in BINARY.split():
        raise ValueError(
            f"{name} is a {suffix} file, which is not text. Save it as plain "
            "text, Markdown or HTML."
        )
    return asked or SUFFIXES.get(suffix, "text")


def parts_of(text: str, format: str, paragraphs: bool) -> Iterable[Part]:
    if format not in SUFFIXES.values():
        known = ", ".join(dict.fromkeys(SUFFIXES.values()))
        raise ValueError(f"There is no format {format}. Choose from {known}.")
    text = text.replace("\r\n", "\n").replace("\r", " ").replace("\0", "")
    if format == "text":
        return plain.parts(text.removesuffix("\n"), paragraphs)
    name = "subtitles" if format in ("srt", "vtt") else format
    found: Iterable[Part] = importlib.import_module(
        f".{name}", __name__
    ).parts(text)
    return found


def escaping(document: str, format: str) -> Callable[[str], str]:
    """How to write a letter in a document, so that it stays that letter."""
    if format == "po":
        return lambda c: "\\" * (c in '"\\') + c
    if format not in ("html", "vtt"):
        return str
    most = 127 if OTHER_CHARSET.search(document) else sys.maxunicode
    named = {"&": "&amp;", "<": "&lt;"}
    return lambda c: f"&#{ord(c)};" if ord(c) > most else named.get(c, c)
