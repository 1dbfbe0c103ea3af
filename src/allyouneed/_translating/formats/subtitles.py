"""SRT and WebVTT. A cue's text is the lines that follow its timing.

Everything else stays as it is. Subtitle libraries write a file anew, and drop
WebVTT's notes, styles and cue settings.
"""

import re
from collections.abc import Iterator

from ..passages import Part
from .inline import tag_part, with_entities

CUE = re.compile(
    r"(?m)^ *[\d:.,]+ *--> *[\d:.,]+.*\n((?:(?!\d+ *\n.*-->).*\S.*\n?)*)"
)
# A dash or a voice begins another speaker's words, and a bracket a sound.
MARKUP = re.compile(
    r"(?P<speaker>(?:^|\n)(?:(?:<\w+>)*[-–—] *|(?=<v[ .]|[\[(♪])))|(?P<newline>\n)"
    r"|(?P<tag><[/\w][^<>\n]*>|\{\\[^}\n]*\})|.[^\n<{]*"
)


def parts(source: str) -> Iterator[Part]:
    done = 0
    for cue in CUE.finditer(source):
        yield Part("layout", source[done : cue.start(1)])
        done = cue.end(1)
        for found in MARKUP.finditer(cue[1]):
            if found["tag"]:
                yield tag_part(found[0], "", "point")
            elif found.lastgroup:
                yield Part("soft" if found["newline"] else "layout", found[0])
            else:
                yield from with_entities(found[0])
    if source.strip() and not done:
        raise ValueError("There are no subtitles in it: no line has a timing.")
    yield Part("layout", source[done:])
