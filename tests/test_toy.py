"""The toy grammar writes correct German, and aligns it with its English.

`is_grammatical` states the rules a second time, and shares only the word lists
with the grammar. It replaces each well-formed noun phrase by its case and
gender, removes each well-formed subordinate clause, and sees whether a main
clause is left.
"""

import random
import re

import pytest

from allyouneed import toy


def any_of(words):
    return f"(?:{'|'.join(words)})"


def predicate(form, verb_last):
    """A pattern for a predicate. `form` is 1 after "ich", and otherwise 3."""
    accusative, dative, reporting = (
        any_of(verb[form] for verb in verbs)
        for verbs in (*toy._VERBS.values(), toy._REPORTING_VERBS)
    )
    parts = [(accusative, "<N?A .>"), (dative, "<D .>")]
    parts += [
        (p[2 if form == 1 else 3], f"gern {p[4]}") for p in toy._PASTIMES
    ]
    ordered = [" ".join(part[::-1] if verb_last else part) for part in parts]
    return any_of([*ordered, f"{reporting} THAT"])


def clause(verb_last):
    mine, its = predicate(1, verb_last), predicate(3, verb_last)
    return f"(?:ich {mine}|<NA? .> {its})"


adjective = any_of(stem for _, stem in toy._ADJECTIVES)
m, f, n = (any_of(noun for _, noun in nouns) for nouns in toy._NOUNS.values())
RULES = [  # N, A and D are the cases that a phrase can be in
    (rf"der ({adjective}e )?{m}\b", "<N m>"),
    (rf"den ({adjective}en )?{m}\b", "<A m>"),
    (rf"dem ({adjective}en )?{m}\b", "<D m>"),
    (rf"die ({adjective}e )?{f}\b", "<NA f>"),
    (rf"der ({adjective}en )?{f}\b", "<D f>"),
    (rf"das ({adjective}e )?{n}\b", "<NA n>"),
    (rf"dem ({adjective}en )?{n}\b", "<D n>"),
    (rf", dass {clause(verb_last=True)}(?=,|$)", " THAT"),
    (
        rf"(m>, der|f>, die|n>, das) {predicate(3, True)}(,|$)",
        lambda x: x[1][:2],
    ),
]
MAIN_CLAUSE = clause(verb_last=False)


def is_grammatical(german):
    text, before = german[0].lower() + german[1:].removesuffix("."), None
    while text != before:
        before = text
        for pattern, replacement in RULES:
            text = re.sub(pattern, replacement, text)
    return re.fullmatch(MAIN_CLAUSE, text) is not None


RIGHT = "Der Hund, der die Katze sieht, hilft dem kleinen Pferd."


def words(text):
    return re.findall(r"\w+", text.lower())


def dictionary():
    """Every (English word, German word) that may be aligned."""
    entries = {("i", "ich"), ("that", "dass")}
    entries |= {("love", "gern"), ("loves", "gern")}
    entries |= {("the", word) for word in ("der", "die", "das", "den", "dem")}
    entries |= {("who", word) for word in ("der", "die", "das")}
    for nouns in toy._NOUNS.values():
        entries |= set(nouns)
    for english, stem in toy._ADJECTIVES:
        entries |= {(english, stem + "e"), (english, stem + "en")}
    for verbs in (*toy._VERBS.values(), toy._REPORTING_VERBS):
        entries |= {form for verb in verbs for form in (verb[:2], verb[2:])}
    for doing, thing, mine, its, german in toy._PASTIMES:
        entries |= {(doing, mine), (doing, its), (thing, german)}
    return {(english, german.lower()) for english, german in entries}


@pytest.mark.parametrize("depth", range(6))
def test_the_german_is_grammatical_at_any_depth(depth):
    rng = random.Random(depth)
    for _ in range(300):
        source, target, _ = toy.sentence(rng, depth)
        assert is_grammatical(target), target
        assert source.count(" who ") + source.count(" that ") == depth


@pytest.mark.parametrize(
    ("good", "bad"),
    [
        ("Der Hund", "Die Hund"),  # gender
        ("dem kleinen", "das kleine"),  # case
        ("kleinen", "kleine"),  # the adjective's ending
        (", der", ", das"),  # the gender of "who"
        ("die Katze sieht", "sieht die Katze"),  # the verb's place
        ("hilft", "helfe"),  # the verb's form
        ("sieht,", "sieht"),  # a comma
    ],
)
def test_the_checker_rejects_one_mistake(good, bad):
    assert is_grammatical(RIGHT)
    assert not is_grammatical(RIGHT.replace(good, bad))


@pytest.mark.parametrize("depth", range(6))
def test_each_word_is_aligned_with_its_translation(depth):
    rng, entries = random.Random(depth), dictionary()
    for _ in range(300):
        source, target, alignment = toy.sentence(rng, depth)
        assert sorted(alignment) == list(range(len(source.split())))
        english = [words(source)[i] for i in alignment]
        assert set(zip(english, words(target), strict=True)) <= entries


def test_a_known_alignment_crosses():
    rng = random.Random(4)
    drawn = (toy.sentence(rng) for _ in range(10_000))
    found = next(s for s in drawn if s.source == "I love drinking water.")
    assert found.target == "Ich trinke gern Wasser."
    assert found.alignment == [0, 2, 1, 3]


def test_sentences_seldom_repeat_and_have_one_translation():
    rng, translations = random.Random(0), {}
    for _ in range(40_000):
        source, target, _ = toy.sentence(rng, rng.choice([0, 0, 1, 1, 2]))
        assert translations.setdefault(source, target) == target
    assert len(translations) > 35_000


def test_pairs_are_distinct_and_depend_on_the_seed_alone():
    assert toy.pairs(1000)[:100] == toy.pairs(100) != toy.pairs(100, seed=1)
    assert len(set(toy.pairs(1000))) == 1000
