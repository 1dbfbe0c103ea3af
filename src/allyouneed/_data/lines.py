"""The lines of a stream of bytes, with messages that name a faulty one."""

import codecs
import io
import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO

MAX_LINE = 1_000_000  # characters

# Python decodes ahead in chunks, so its own error can't name the line. No
# valid text decodes to a lone surrogate, which can therefore mark the place.
BAD = "\udcff"
codecs.register_error("mark", lambda error: (BAD, error.end))


def raw_lines(text: TextIO) -> Iterator[str]:
    """Lines as `wc -l` counts them, unless only carriage returns end them.

    Python would also split at a stray return, and misalign parallel files.
    """
    lines = iter(lambda: text.readline(MAX_LINE + 2), "")
    line, *after = [next(lines, "")]
    has_returns = "\r" in line.rstrip("\r\n")
    if has_returns and line.endswith(
        "\n"
    ):  # is any of the text still to come?
        for following in lines:
            after.append(following)
            if following.strip():
                has_returns = False
                break
    if not has_returns:
        yield from itertools.chain(
            [line] * bool(line.strip("\ufeff")), after, lines
        )
        return
    while True:
        *whole, line = line.split("\r")
        yield from whole
        if len(line) > MAX_LINE or not (more := text.read(1 << 16)):
            break
        line += more
    if line.strip("\n"):
        yield line


def decoded(stream: Any, name: str | Path, encoding: str) -> Iterator[str]:
    number = 1
    try:
        with io.TextIOWrapper(stream, encoding, "mark", newline="\n") as text:
            for line in raw_lines(text):
                if BAD in line:
                    raise UnicodeError
                if len(line := line.removesuffix("\n")) > MAX_LINE:
                    raise ValueError(
                        f"Line {number} of {name} has over {MAX_LINE:,} "
                        "characters. Put each sentence on a line of its own."
                    )
                # Files that were joined have a byte-order mark at each joint.
                yield (
                    line.rstrip("\r").replace("\r", " ").replace("\ufeff", "")
                )
                number += 1
    except LookupError as error:
        raise ValueError(
            f"There is no encoding {encoding!r}. Usual values of --encoding "
            "are utf-8, utf-16 and cp1252."
        ) from error
    except UnicodeError as error:
        raise ValueError(
            f"Line {number} of {name} is not {encoding.upper()} text. Save "
            "it as plain UTF-8, or name its encoding with --encoding, such "
            "as cp1252 or utf-16."
        ) from error
