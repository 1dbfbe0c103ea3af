"""English-German pairs from a small grammar, with known word alignments.

Each English sentence has exactly one translation. The grammar keeps three
things that make German hard:

- Gender. "The" is der, die or das, according to the noun that follows it.
- Case. The article and the adjective's ending also depend on the noun's role.
  A subject is nominative, and an object is accusative or dative, as its verb
  requires: "den kleinen Hund" after "see", "dem kleinen Hund" after "help".
- Word order. In a subordinate clause, begun by "that" or "who", the verb
  comes last. A "who" clause stays inside the clause of its noun, so any number
  of words can separate a verb from its English position.

Both languages are generated together, as two orderings of the same words.
The sentences are grammatical, but need not be sensible.
"""

__all__ = ["Sentence", "sentence", "pairs"]

import random
from dataclasses import dataclass
from typing import NamedTuple

from .files import Pair

_NOUNS = {
    "masculine": [
        ("dog", "Hund"),
        ("man", "Mann"),
        ("teacher", "Lehrer"),
        ("bird", "Vogel"),
        ("king", "König"),
        ("baker", "Bäcker"),
        ("fox", "Fuchs"),
        ("doctor", "Arzt"),
    ],
    "feminine": [
        ("cat", "Katze"),
        ("woman", "Frau"),
        ("mouse", "Maus"),
        ("queen", "Königin"),
        ("cow", "Kuh"),
        ("duck", "Ente"),
        ("aunt", "Tante"),
        ("owl", "Eule"),
    ],
    "neuter": [
        ("child", "Kind"),
        ("horse", "Pferd"),
        ("girl", "Mädchen"),
        ("sheep", "Schaf"),
        ("pig", "Schwein"),
        ("baby", "Baby"),
        ("chicken", "Huhn"),
        ("camel", "Kamel"),
    ],
}

# The article, and the ending of an adjective after it.
_DECLENSION = {
    ("nominative", "masculine"): ("der", "e"),
    ("nominative", "feminine"): ("die", "e"),
    ("nominative", "neuter"): ("das", "e"),
    ("accusative", "masculine"): ("den", "en"),
    ("accusative", "feminine"): ("die", "e"),
    ("accusative", "neuter"): ("das", "e"),
    ("dative", "masculine"): ("dem", "en"),
    ("dative", "feminine"): ("der", "en"),
    ("dative", "neuter"): ("dem", "en"),
}
_ADJECTIVES = [
    ("small", "klein"),
    ("big", "groß"),
    ("old", "alt"),
    ("young", "jung"),
    ("clever", "klug"),
    ("fast", "schnell"),
    ("hungry", "hungrig"),
    ("happy", "glücklich"),
    ("sad", "traurig"),
    ("quiet", "ruhig"),
]

# English and German after "I", then English and German after "it".
_VERBS = {
    "accusative": [
        ("see", "sehe", "sees", "sieht"),
        ("love", "liebe", "loves", "liebt"),
        ("hear", "höre", "hears", "hört"),
        ("find", "finde", "finds", "findet"),
        ("paint", "male", "paints", "malt"),
        ("visit", "besuche", "visits", "besucht"),
        ("feed", "füttere", "feeds", "füttert"),
    ],
    "dative": [
        ("help", "helfe", "helps", "hilft"),
        ("follow", "folge", "follows", "folgt"),
        ("thank", "danke", "thanks", "dankt"),
        ("trust", "vertraue", "trusts", "vertraut"),
    ],
}
_REPORTING_VERBS = [
    ("say", "sage", "says", "sagt"),
    ("know", "weiß", "knows", "weiß"),
    ("hope", "hoffe", "hopes", "hofft"),
]
# The English verb and object; the German verb after "I" and after "it"; the
# German object. "I love drinking water" is "Ich trinke gern Wasser".
_PASTIMES = [
    ("drinking", "water", "trinke", "trinkt", "Wasser"),
    ("drinking", "milk", "trinke", "trinkt", "Milch"),
    ("eating", "bread", "esse", "isst", "Brot"),
    ("reading", "books", "lese", "liest", "Bücher"),
]


@dataclass(frozen=True, eq=False)
class _Word:
    """Compared by identity, so that each "the" is aligned separately."""

    english: str
    german: str


_COMMA = _Word("", ",")


class _Phrase(NamedTuple):
    """The same words twice: in English order and in German order."""

    english: list[_Word]
    german: list[_Word]


def _noun_phrase(rng: random.Random, case: str, depth: int) -> _Phrase:
    """An article, perhaps an adjective, a noun, and `depth` clauses."""
    gender = rng.choice(list(_NOUNS))
    article, ending = _DECLENSION[case, gender]
    words = [_Word("the", article)]
    if rng.random() < 0.6:
        english, stem = rng.choice(_ADJECTIVES)
        words.append(_Word(english, stem + ending))
    words.append(_Word(*rng.choice(_NOUNS[gender])))
    if depth == 0:
        return _Phrase(words, words)
    # "Who" is the subject of its own clause, whatever the noun's case.
    who = _Word("who", _DECLENSION["nominative", gender][0])
    clause = _predicate(rng, depth - 1, first_person=False, verb_last=True)
    return _Phrase(
        [*words, who, *clause.english],
        [*words, _COMMA, who, *clause.german, _COMMA],
    )


def _verb(forms: tuple[str, str, str, str], first_person: bool) -> _Word:
    return _Word(*(forms[:2] if first_person else forms[2:]))


def _predicate(
    rng: random.Random, depth: int, first_person: bool, verb_last: bool
) -> _Phrase:
    """A verb with its object, or with the clause that it reports."""
    if depth > 0 and rng.random() < 0.3:  # says that ...
        verb = _verb(rng.choice(_REPORTING_VERBS), first_person)
        that = _Word("that", "dass")
        clause = _clause(rng, depth - 1, verb_last=True)
        return _Phrase(
            [verb, that, *clause.english],
            [verb, _COMMA, that, *clause.german],
        )
    if depth == 0 and rng.random() < 0.15:  # loves drinking water
        doing, thing, mine, its, german_thing = rng.choice(_PASTIMES)
        gladly = _Word("love" if first_person else "loves", "gern")
        verb = _Word(doing, mine if first_person else its)
        noun = _Word(thing, german_thing)
        english, rest = [gladly, verb, noun], [gladly, noun]
    else:  # sees the dog
        case = rng.choice(list(_VERBS))
        verb = _verb(rng.choice(_VERBS[case]), first_person)
        its_object = _noun_phrase(rng, case, depth)
        english, rest = [verb, *its_object.english], its_object.german
    return _Phrase(english, [*rest, verb] if verb_last else [verb, *rest])


def _clause(rng: random.Random, depth: int, verb_last: bool) -> _Phrase:
    """A subject and a predicate, with `depth` subordinate clauses in all."""
    first_person = rng.random() < 0.1
    if first_person:
        words = [_Word("I", "ich")]
        subject = _Phrase(words, words)
    else:
        in_subject = rng.randint(0, depth)
        subject = _noun_phrase(rng, "nominative", in_subject)
        depth -= in_subject
    predicate = _predicate(rng, depth, first_person, verb_last)
    return _Phrase(
        subject.english + predicate.english, subject.german + predicate.german
    )


class Sentence(NamedTuple):
    """A pair in which German word j translates English `alignment[j]`.

    Words are separated by spaces, and counted from 0.
    """

    source: str
    target: str
    alignment: list[int]


def _write_out(words: list[str]) -> str:
    text = ""
    for word in words:
        text = text.rstrip(",") + "," if word == "," else f"{text} {word}"
    text = text.strip(" ,")
    return f"{text[0].upper()}{text[1:]}."


def sentence(rng: random.Random, depth: int = 0) -> Sentence:
    """A random pair with `depth` subordinate clauses."""
    english, german = _clause(rng, depth, verb_last=False)
    return Sentence(
        _write_out([word.english for word in english]),
        _write_out([word.german for word in german]),
        [english.index(word) for word in german if word is not _COMMA],
    )


def pairs(count: int, seed: int = 0) -> list[Pair]:
    """`count` distinct pairs, each with at most two subordinate clauses.

    With one seed, a longer list begins with the shorter one, so slices that
    don't overlap have no sentence in common.
    """
    rng = random.Random(seed)
    found: dict[str, str] = {}
    while len(found) < count:
        source, target, _ = sentence(rng, depth=rng.choice([0, 0, 1, 1, 2]))
        found[source] = target
    return list(found.items())
