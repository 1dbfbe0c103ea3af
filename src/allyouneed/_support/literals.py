"""What a translation must keep: numbers, addresses, placeholders and emoji."""

import functools
import re
import unicodedata
from typing import NamedTuple

PICTURE = "\U0001f000-\U0001faff\u2600-\u27bf\u2b00-\u2bff\u231a-\u23ff"
EMOJI = f"[{PICTURE}][{PICTURE}\u200d\ufe0f]*"
DOMAINS = "com|org|net|edu|gov|info|io|dev|ai|eu|de|fr|uk|at|ch"
NUMBER = r"(?:(?<![\w.,%)])[-+−])?\d+(?:[.,]\d+)*"
LITERAL = re.compile(
    rf"""
    (?P<address>(?<![\w.+-])(?:
        [\w.+-]++@[\w-]+(?:\.[\w-]+)+
        | (?:(?:https?|ftp)://|www\.)[!#-;=?-~]*[\w/=]
        | (?:[\w-]++\.)+(?:{DOMAINS})\b(?:/[!#-;=?-~]*[\w/=])?
    ))
    | (?P<placeholder>\$?\{{\{{?[\w.:$]*\}}\}}? | %\(\w+\)[sdf]
        | (?<!\d)%(?:\d\$)?[sd]\b | </?\w+/?>)
    | (?P<emoji>{EMOJI})
    | (?P<filler>\.{{4,}} | …{{2,}} | _{{3,}} | -{{4,}} | \*{{3,}})
    | (?P<time>\d\d?(?::\d\d|(?:\.\d\d)?(?=\ ?[AaPp]\.?[Mm]\b)))(?![\d:])
    | (?P<number>{NUMBER})
    """,
    re.VERBOSE,
)
SPACED_GROUPS = re.compile(r"(?<![\d.,])\d{1,3}(?:[ '’]\d{3}(?!\d))+")
MINUS = re.compile(r"\b(minus|moins|menos|meno|минус|мінус)\b|零下", re.I)
SPELLED = 12  # the largest number that is commonly written as a word


class Literal(NamedTuple):
    kind: str
    text: str
    start: int


@functools.lru_cache(maxsize=1024)  # a sentence is asked about several times
def literals_in(text: str) -> tuple[Literal, ...]:
    found = LITERAL.finditer(text)
    return tuple(Literal(str(m.lastgroup), m[0], m.start()) for m in found)


def has_words(text: str) -> bool:
    """Whether there is anything to translate."""
    rest = LITERAL.sub("", text) if literals_in(text) else text
    return any(map(str.isalpha, rest))


def values(number: str) -> set[str]:
    """A number's possible values: 1,299 is an integer, or a German decimal."""
    plain = re.sub(r"\d", lambda d: str(unicodedata.digit(d[0])), number)
    sign = "-" if plain[0] in "-−" else ""
    plain, found = plain.lstrip("-+−"), set()
    for group, point in ",.", ".,":
        whole = rf"\d+|\d{{1,3}}(?:[{group}]\d\d\d?)*[{group}]\d\d\d"
        if m := re.fullmatch(rf"({whole})(?:[{point}](\d+))?", plain):
            digits = m[1].replace(group, "")
            # Leading zeros matter in a code, but not in a date's 05.
            digits = digits if len(digits) > 2 else str(int(digits))
            found.add(f"{sign}{digits}.{(m[2] or '').rstrip('0')}")
    return found or {plain}  # such as a version


def clock_values(time: str) -> set[str]:
    """A time's hour on 12- and 24-hour clocks: 5 p.m. may become 17 Uhr."""
    hour = int(re.split("[:.]", time)[0])
    return {f"{h}." for h in (hour, hour % 12 or 12, hour % 12 + 12)}


def numbers_in(text: str) -> list[str]:
    found = []
    for kind, number, _ in literals_in(text):
        if kind == "time":
            found += re.split("[:.]", number)
        elif kind == "number":
            found.append(number)
    return found


def lost_numbers(wanted: list[Literal], translation: str) -> list[str]:
    written = numbers_in(translation)
    # 1 299 may be one number, and 1.5.2024 or 17.30 several.
    readings = [values(number) for number in written]
    joined = SPACED_GROUPS.sub(lambda m: re.sub(r"\D", "", m[0]), translation)
    spare = [values(n) for n in numbers_in(joined) if n not in written]
    parts = {
        v for n in written for p in re.findall(r"\d+", n) for v in values(p)
    }
    lost: list[str] = []
    small: list[str] = []
    for kind, text, _ in wanted:
        if kind == "time":
            minutes = re.split("[:.]", text)[1:]
            kept = all(m == "00" or values(m) & parts for m in minutes)
            if not (kept and clock_values(text) & parts):
                (lost if minutes else small).append(text)
            readings = [r for r in readings if not r & clock_values(text)]
            continue
        meanings = values(text)
        if MINUS.search(translation):
            meanings |= values(text.lstrip("-−"))
        if pool := next(
            (p for p in (readings, spare) if any(r & meanings for r in p)),
            None,
        ):
            pool.remove(next(r for r in pool if r & meanings))
        elif text.isdecimal() and len(wanted) > 2 and meanings & parts:
            continue  # a part of a date
        elif text.isdecimal() and len(text) <= 2 and int(text) <= SPELLED:
            small.append(text)
        else:
            lost.append(text)
    # A small number may be spelled out, but not changed into another.
    return lost + (small if readings else [])


def lost_literals(source: str, translation: str) -> list[str]:
    """The source's literals that the translation lacks or has changed."""
    if source == translation or not (wanted := literals_in(source)):
        return []
    numeric = [each for each in wanted if each.kind in ("number", "time")]
    lost = lost_numbers(numeric, translation) if numeric else []
    present = [text for _, text, _ in literals_in(translation)]
    for each in wanted:
        if each.text in present:
            present.remove(each.text)
        elif each not in numeric:
            lost.append(each.text)
    return lost
