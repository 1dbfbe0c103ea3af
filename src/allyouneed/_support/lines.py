"""The lines of a stream of bytes, with messages that name a faulty one."""

import codecs
import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

MAX_LINE = 1_000_000  # characters

# Python decodes ahead in chunks, so its own error can't name the line. No
# valid text decodes to a lone surrogate, which can therefore mark the place.
BAD = "\udcff"
codecs.register_error("mark", lambda error: (BAD, error.end))


def decoded(stream: Any, name: str | Path, encoding: str) -> Iterator[str]:
    number = 1
    try:
        with io.TextIOWrapper(stream, encoding, errors="mark") as text:
            while (line := text.readline(MAX_LINE + 1)).strip("\ufeff"):
                if BAD in line:
                    raise UnicodeError
                if len(line := line.removesuffix("\n")) > MAX_LINE:
                    raise ValueError(
                        f"Line {number} of {name} has over {MAX_LINE:,} "
                        "characters. Put each sentence on a line of its own."
                    )
                yield line.replace("\ufeff", "")  # joined files have many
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
