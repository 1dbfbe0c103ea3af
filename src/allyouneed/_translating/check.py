"""Whether a translation has its source's numbers, addresses and the like."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator

PICTURE = "\U0001f000-\U0001faff\u2600-\u27bf\u2b00-\u2bff\u231a-\u23ff"
MONEY, RAISED = "[$¢-¥\u20a0-\u20bf]", "[²³¹¼-¾\u2070-\u2089\u2150-\u215e]"
NUMBER = r"(?:(?<![\w.,%)])(?<!\d[ ])[-−])?\d+(?:[.,]\d+)*"
PRINTF = r"(?<!\d)%[-+0\#]*\d*(?:\.\d+)?(?:l{0,2}[sdifuxg](?![^\W\d])|@)"
CLOCK = r"[ ]?[AaPp]\.?[Mm]\b|[ ]o['’]clock|[ ]Uhr"
LITERAL = re.compile(
    rf"""
    (?P<verbatim>(?<![\w.+-])(?:
        [\w.+-]++@[\w-]+(?:\.[\w-]+)+
        | (?:(?:https?|ftp)://|www\.|[A-Z]:\\)[!\#-;=?-~]*[\w/=]
        | (?:[\w-]++\.)+(?:com|org|net|edu|gov|info|io|dev|ai|eu|de|fr|uk|at|ch)
          \b(?:/[!\#-;=?-~]*[\w/=])?
        | \$[^\s\d$][^$]{{0,99}}(?<!\s)\$
        | [@\#$][^\W\d]\w* | (?=\w*_)\w++ | X[A-HJ-U](?![A-Z])
      )
      | [$%]?\{{(?:[^{{}}]|\{{[^{{}}]{{0,99}}\}}){{0,99}}\}} | </?\w+/?>
      | %(?:\d\$|\(\w+\))[\d.]*[sdf@] | {PRINTF} | (?<!\d)%\d\b
      | [{PICTURE}][{PICTURE}\u200d\ufe0f]* | \.{{4,}} | -{{4,}})
    | (?P<time>\d\d?(?::\d\d|(?:\.\d\d)?(?={CLOCK})))(?![\d:])
    | (?P<number>(?:[<>≤≥±≈]\ ?)?{MONEY}?{NUMBER}{RAISED}*
        (?:\ ?{MONEY}(?!\d)|\ ?[a-z]{{1,2}}[²³])?)
    """,
    re.VERBOSE,
)
# A symbol may become its name.
MONIES = {
    "$": r"dollar|dólar|доллар|долар|ドル|美元",
    "€": r"\beuro(?!p)|евро(?!п)|євро(?!п)|ユーロ|欧元",
    "£": r"pound|pfund|livre|libra|lire|фунт",
    "¥": r"\by[eu]a?n|円",
    "₹": r"rupee|rupi|roupie",
}
NAMES = MONIES | {
    "%": r"pro[zc]ent|p(er|our|or) ?ci?ent|процент|відсот",
    "°": r"grad|degr|град",
    "²": r"quadrat|square|carré|cuadrad",
    "³": r"[ck]ub",
    "½": r"hal[bf]|demi|medi[ao]",
    "+": r"plus|más|mehr|über",
}
FOLLOWING = r"^(?:\W*\d+)?(?: [\w.-]+){0,2}"  # as in 5-10 million dollars
SPELLED = [str(n) for n in range(13)]  # these are often written as words
STAND_INS = [f"X{letter}" for letter in "ABCDEFGHJKLMNOPQRSTU"]
Marks = tuple[str | None, str | None]  # of decimals, in source and target


def has_words(text: str) -> bool:
    return any(map(str.isalpha, LITERAL.sub("", text)))


def values(number: str, mark: str | None) -> set[str]:
    """A number as its language reads it, or failing that as another does."""
    plain = re.sub(r"\d", lambda d: str(unicodedata.digit(d[0])), number)
    sign, found = "-" * (plain[0] in "-−"), {}
    for group, point in ",.", ".,":
        whole = rf"\d+|[1-9]\d?\d?(?:[{group}]\d\d\d?)*[{group}]\d\d\d"
        if m := re.fullmatch(rf"[-−]?({whole})(?:[{point}](\d+))?", plain):
            digits = m[1].replace(group, "")
            # Leading zeros matter in a code, but not in a date's 05.
            digits = digits if len(digits) > 2 else str(int(digits))
            found[point] = f"{sign}{digits}.{(m[2] or '').rstrip('0')}"
    return {found[mark]} if mark in found else {*found.values()} or {plain}


def readings(text: str) -> list[str]:
    """1 299 may be one number or two, and 17.30 a time."""
    text = re.sub(
        r"(?i)(\b(minus|moins|menos|meno|м[иі]нус) |零下)", "-", text
    )
    text = re.sub(r"\b(\d\d?)\.(\d\d?)\.(\d\d(\d\d)?)\b", r"\1/\2/\3", text)
    joined = re.sub(r"(?<=\d) (thousand|Tausend|mille|mil)\b", "000", text)
    joined = re.sub(r"(?<=\d)[ '’](?=\d{3}(?!\d))", "", joined)
    timed = re.sub(r"\b(\d\d?)[.h](\d\d)\b", r"\1:\2", text)
    return [*dict.fromkeys([text, joined, timed])]


def named(symbol: str, text: str) -> int:
    """How often a text has the symbol, or its name."""
    either = f"{re.escape(symbol)}|{NAMES.get(symbol[-1], '(?!)')}"
    return len(re.findall(either, text, re.IGNORECASE))


def numbers(
    text: str, mark: str | None
) -> Iterator[tuple[str, set[str], str]]:
    """Each amount, the values that it may have, and it with its unit's name."""
    for match in LITERAL.finditer(text):
        if match["time"]:  # 5 p.m. may become 17 Uhr
            hour, *minutes = re.split("[:.]", match[0])
            yield hour, {f"{int(hour) % 12 + h}." for h in (0, 12, 24)}, ""
            yield from ((m, values(m, mark), "") for m in minutes if int(m))
        elif match["number"]:
            words = re.findall(FOLLOWING, text[match.end() :])[0]
            number = re.findall(NUMBER, match[0])[0]
            yield (
                match[0],
                values(number, mark),
                match[0] + re.sub(RAISED, "", words),
            )


def unmatched(source: str, text: str, marks: Marks) -> tuple[list[str], ...]:
    """The amounts that a translation has lost, and those that it has added."""
    spare, lost = list(numbers(text, marks[1])), []
    for amount, meant, _ in numbers(source, marks[0]):
        units = re.sub(NUMBER, " ", amount).split()
        same = (
            n
            for n in spare
            if n[1] & meant and all(named(u, n[2]) for u in units)
        )
        if found := next(same, None):
            spare.remove(found)
        else:
            lost.append(amount)
    return lost, [amount for amount, _, _ in spare]


def symbols(text: str) -> Counter[str]:
    """What must be copied: verbatim literals, and symbols outside any literal."""
    found = [m[0] for m in LITERAL.finditer(text) if m["verbatim"]]
    kinds = "Sc", "Sm", "So", "No"
    rest = LITERAL.sub("", text).replace("−", "")
    return Counter(
        found
        + [c for c in rest if c == "%" or unicodedata.category(c) in kinds]
    )


def differences(
    source: str, text: str, marks: Marks, strict: bool = False
) -> tuple[list[str], list[str]]:
    """What a translation has lost of its source, and what it has added.

    Unless `strict`, a small number may be a word on one side.
    """
    wanted = symbols(source)
    if source == text or not (wanted or re.search(r"\d", source)):
        return [], []  # digits in the translation may stand for words
    both = ((a, b) for a in readings(source) for b in readings(text))
    tried = (unmatched(a, b, marks) for a, b in both)
    lost, added = min(tried, key=lambda each: sum(map(len, each)))
    is_twice = set(added) & set(re.findall(NUMBER, source))
    if not (strict or is_twice or (lost and added)):
        lost, added = (
            [n for n in x if n not in SPELLED] for x in (lost, added)
        )
    found = symbols(text)
    wanted["%"] = min(wanted["%"], 1)  # as in "8 to 27%"
    lost += [
        s for s in wanted - found if len(s) > 1 or named(s, text) < wanted[s]
    ]
    added += [
        s for s in found - wanted if len(s) > 1 or named(s, source) < found[s]
    ]
    if re.search(f"{MONEY}|%", source):
        added += [
            s for s in [*MONIES, "%"] if named(s, text) > named(s, source)
        ]
    # printf fills its placeholders in their order.
    order = [re.findall(PRINTF, each) for each in (source, text)]
    if not (lost or added) and order[0] != order[1]:
        lost.append(f"the order of {', '.join(order[0])}")
    return lost, added


def passes(source: str, text: str, marks: Marks) -> bool:
    """The whole check: no difference, and not nearly a copy of the source."""
    known, words = (
        re.findall(r"[^\W\d]+", LITERAL.sub(" ", each).lower())
        for each in (source, text)
    )
    is_copy = sum(word in known for word in words) >= 0.8 * len(words)
    return not (is_copy or any(differences(source, text, marks, strict=True)))
