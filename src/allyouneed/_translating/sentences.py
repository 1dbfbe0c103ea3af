"""Splits a text into sentences. A doubtful cut is not made.

A model loses little on two sentences together, and much on half of one.
"""

import itertools
import re
from collections.abc import Iterator

import sentencex

END = re.compile(
    r"""(?<!\S)(?P<word>\S*?)(?P<stop>[.!?।؟۔።])(?P<close>["'”“’»«)\]]*\ )
    (?=(?P<open>["'“„‘«»(\[¿¡]*)(?P<next>[^\W\d_]\S{0,20}))""",
    re.VERBOSE,
)
UNSPACED_END = re.compile(r"[。！？](?=[\w「『“（])")
# What may be an abbreviation, and is not on every one of sentencex's lists.
SHORTENED = re.compile(
    r"""[A-Z][a-z]{0,2} | \w | .*\.\w{0,2} | (?i:[b-df-hj-np-tv-xz]+) | Ml?[lm]es? | Prof
    | (?i:approx|[ie][nx][ck]l|max|min|vol|fig|est|ca|eq|etc|usw|evtl)""",
    re.VERBOSE,
)


def ends_a_sentence(end: re.Match[str], language: str, cased: bool) -> bool:
    word, following = end["word"].lstrip("\"'“„‘«»(["), end["next"]
    if following[0].islower() and (cased or len(word) in range(1, 5)):
        return False
    if end["stop"] != ".":  # '"Stop!" Ann said' goes on
        return end["close"] == " " or bool(end["open"])
    if not word:  # as in tokenised text
        return True
    if word[-1].isdigit():  # many languages write "19." for "19th"
        return language == "en" or bool(re.search(r"\d{4}$", word))
    if SHORTENED.fullmatch(word):
        return False
    window = f"so {word[-40:]}. {following.capitalize()} so"
    return len(sentencex.segment(language, window)) > 1


def split_sentences(text: str, language: str | None) -> Iterator[slice]:
    """The place of each sentence in a normalised text."""
    cased = not text.islower()
    cuts = [
        end.end()
        for end in END.finditer(text)
        if ends_a_sentence(end, language or "en", cased)
    ]
    cuts += [end.end() for end in UNSPACED_END.finditer(text)]
    for start, stop in itertools.pairwise([0, *sorted(cuts), len(text)]):
        yield slice(start, stop - (text[stop - 1 : stop] == " "))


def spaced(sentence: str) -> str:
    """A sentence with what its script puts before the next one."""
    return sentence + " " * (sentence[-1:] not in "。！？」』")
