"""Translating input that has paragraphs, is endless, or is being typed."""

import contextlib
import itertools
import math
import queue
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from ..tokenizer import normalize
from ..translator import Translator
from .limits import encode_line
from .lines import MAX_LINE
from .messages import say, warn

Item = TypeVar("Item")


def in_blocks(lines: Iterable[Item], size: int) -> Iterator[list[Item]]:
    remaining = iter(lines)
    while block := list(itertools.islice(remaining, size)):
        yield block


def as_they_arrive(lines: Iterable[str], size: int) -> Iterator[list[str]]:
    """Blocks that end when the input pauses, so a typed line is answered.

    A text stream can't say whether it has a line ready, so a thread reads it.
    """
    arrived: queue.Queue[str | Exception | None] = queue.Queue(size)

    def read() -> None:
        try:
            for line in lines:
                arrived.put(line)
            arrived.put(None)
        except Exception as error:
            arrived.put(error)

    threading.Thread(target=read, daemon=True).start()
    while True:
        items = [arrived.get()]
        with contextlib.suppress(queue.Empty):
            while len(items) < size and isinstance(items[-1], str):
                items.append(arrived.get(timeout=0.02))
        if block := [item for item in items if isinstance(item, str)]:
            yield block
        if isinstance(items[-1], Exception):
            raise items[-1]
        if items[-1] is None:
            return


def sentence_splitter(language: str) -> Callable[[str], list[str]]:
    import spacy  # which takes a second or two

    try:
        rules = spacy.blank(language)
    except ImportError as error:
        raise ValueError(
            f"spaCy can't split the language {language!r} as it is "
            "installed. Give --source-language a code such as en, de or zh, "
            "or xx for general rules."
        ) from error
    rules.add_pipe("sentencizer")
    rules.max_length = 2 * MAX_LINE

    def split(line: str) -> list[str]:
        with rules.memory_zone():  # or it would keep every word it has met
            return [part.text for part in rules(normalize(line)).sents]

    return split


class Document:
    """Translates lines as they come. With a language, they are paragraphs."""

    def __init__(self, translator: Translator, language: str | None) -> None:
        self.translator = translator
        self.split = sentence_splitter(language) if language else None
        self.total: int | None = None  # lines, if they could be counted
        self.warned = False

    def sentences(self, line: str, number: int) -> list[str]:
        translator = self.translator
        tokenizer, limit = translator.tokenizer, translator.model.max_length
        parts = self.split(line) if self.split else [line]
        familiar = translator.familiar_length or math.inf
        for part in parts:
            length = len(encode_line(part, number, tokenizer, limit))
            if length > 1.5 * familiar and not self.warned:
                self.warned = True
                hint = " If it has several sentences, use --paragraphs."
                warn(
                    f"Line {number} has a sentence of {length} tokens, and "
                    f"the model learned from up to about {familiar}. Expect "
                    "omissions, here and in any later line as long."
                    f"{'' if self.split else hint}"
                )
        return parts

    def check(self, lines: Iterable[str]) -> None:
        """Find any fault in a file before time is spent on it."""
        for number, line in enumerate(lines, start=1):
            self.sentences(line, number)
            self.total = number

    def translate(
        self,
        blocks: Iterable[list[str]],
        translate: Callable[[list[str]], list[str]],
    ) -> Iterator[list[str]]:
        """The translated lines, a block at a time."""
        translate([])  # which refuses bad options at once
        done, due = 0, 0.0
        for block in blocks:
            numbered = enumerate(block, start=done + 1)
            lines = [self.sentences(line, number) for number, line in numbered]
            found = iter(translate([part for line in lines for part in line]))
            yield [" ".join(itertools.islice(found, len(n))) for n in lines]
            done += len(lines)
            if done >= 512 and time.monotonic() > due:
                due = time.monotonic() + 5
                total = f" of {self.total:,}" if self.total else ""
                say(f"Translated {done:,}{total} lines.")
