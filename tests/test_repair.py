"""A translation keeps what it was given, or a warning names its line."""

import itertools
import random
import re
import warnings
from collections import Counter

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from allyouneed import Tokenizer, Translator, toy
from allyouneed._translating.capitals import in_ordinary_case
from allyouneed._translating.check import differences, passes

pytestmark = pytest.mark.filterwarnings("error::UserWarning:allyouneed")
MARKS = ".", ","  # of English and of German
with_fixtures = settings(
    suppress_health_check=[HealthCheck.function_scoped_fixture]
)


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        (
            "THE DOG IS RUNNING ON THE BEACH.",
            "The dog is running on the beach.",
        ),
        (
            "The Dog Is Running on the Beach.",
            "The dog is running on the beach.",
        ),
        ("I THINK I'M LATE.", "I think I'm late."),
        ("WRITE TO Ann@Example.ORG NOW.", "Write to Ann@Example.ORG now."),
        *[
            (same, same)
            for same in (
                "Sarah met Ahmed in Lisbon.",
                "Tom met Bill in New York.",
                "He works for NASA in the US.",
                "OK",
                "STOP!",
                "The dog is VERY big.",
                "Ask Bill.",
                "John Cook is in Bath.",
                "Visit Long Beach.",
            )
        ],
    ],
)
def test_capitals_are_read_as_ordinary_text(typed, read):
    assert in_ordinary_case(typed, Translator.load().tokenizer) == read


def test_a_model_that_knows_capitals_gets_them():
    lines = [source.upper() for source, _ in toy.pairs(100)]
    tokenizer = Tokenizer.train(lines, 500)
    assert all(in_ordinary_case(line, tokenizer) == line for line in lines)


def test_a_line_with_no_words_is_copied(small):
    lines = [
        "-",
        "...",
        "\u200b",
        "1,299.50",
        "🐶",
        "https://a.org/b",
        "{name}",
    ]
    lines += ["7 " * 50_000 + "8", "." * 100_000]
    assert small.translate(lines) == small.sample(lines) == lines


@pytest.mark.parametrize(
    ("source", "right", "wrong"),
    [
        ("6458 books", "6.458 Bücher", "648 Bücher"),
        ("100000 dollars", "100 000 Dollar", "100 Dollar"),
        ("$1,299.50", "1.299,50 $", "12950 $"),
        ("1.5 kg", "1,5 kg", "15 kg"),
        ("-5 degrees", "minus 5 Grad", "5 Grad"),
        ("pages 20-25", "Seiten 20 bis 25", "Seiten 20 bis 26"),
        ("at 5 p.m.", "um 17 Uhr", "um 15 Uhr"),
        ("at 5:30 pm", "um 17.30 Uhr", "um 17 Uhr"),
        ("till 6 o'clock", "bis 18 Uhr", "bis 19 Uhr"),
        ("20 thousand", "20 000", "2000"),
        ("8% to 27%", "8 bis 27 %", "8 bis 27 Jahre"),
        ("2 dogs", "zwei Hunde", "3 Hunde"),
        ("on 2024-05-31", "am 31.5.2024", "am 31.5.2042"),
        ("room 77 or 77", "Raum 77 oder 77", "Raum 77"),
        ("code 01234", "Code 01234", "Code 1234"),
        ("25 owls", "٢٥ بومة", "٢ بومة"),
        ("to a.b@c.org.", "an a.b@c.org.", "an a.b@c.org.de."),
        (
            "(see https://a.org/b?c=1).",
            "https://a.org/b?c=1",
            "https://a.org/b",
        ),
        ("Hi {{name}} %s", "%s, {{name}}", "Hi {name} %s"),
        ("1,111 euros", "1.111 Euro", "1,111 Euro"),
        ("2.222 liters", "2,222 Liter", "2.222 Liter"),
        ("0800 000 000", "0800 000 000", "0800 000"),
        ("17% in 2009", "2009 17 Prozent", "2009 17 Prozent, 58 Prozent"),
        ("17% of it", "17 % davon", "17 davon"),
        ("£35 and €12", "35 Pfund und 12 €", "35 und €12 Pfund"),
        ("₹4500", "4.500 Rupien", "4500 €"),
        ("$5 million", "5 Millionen US-Dollar", "5 Millionen Euro"),
        ("25 m²", "25 Quadratmeter", "25 m2"),
        ("10³ litres", "10³ Liter", "10 ³ Liter"),
        ("1½ spoons", "1½ Löffel", "1 Löffel"),
        ("it is < 5", "es ist < 5", "es ist 5"),
        ("%.2f points", "%.2f Punkte", "%,2f Punkte"),
        ("%s has %d", "%s hat %d", "%d hat %s"),
        ("__n__ files", "__n__ Dateien", "__n___ Dateien"),
        ("{n, number}", "{n, number}", "{n, Nummer}"),
        ("my dog 🐶", "mein Hund 🐶", "mein Hund 🐱"),
    ],
)
def test_a_right_change_is_told_from_a_wrong_one(source, right, wrong):
    assert not any(differences(source, right, MARKS))
    assert any(differences(source, wrong, MARKS))


def test_the_whole_check_lets_no_number_go_and_takes_no_copy():
    assert passes("I see 2 of 40 dogs.", "Ich sehe 2 von 40 Hunden.", MARKS)
    assert not passes("I see 2 of 40 dogs.", "Ich sehe 40 Hunde.", MARKS)
    assert not passes("I see 2 of 40 dogs.", "I see 2 of 40 dogs!", MARKS)


def test_the_beam_is_searched_for_what_was_lost(scripted):
    beam = ["648 Bücher.", "6458 books.", "6458 und 7 Hefte.", "6458 Bücher."]
    translator = scripted(lambda source: beam)
    assert translator.translate(["6458 books."]) == beam[3:]
    assert translator.translate(["6458 books."], repair=False) == beam[:1]


def test_a_copied_number_gets_the_targets_separators(scripted):
    translator = scripted(lambda source: ["Für $10,000.", "Um $10.000."])
    assert translator.translate(["For $10,000."]) == ["Für $10.000."]


def test_digits_that_may_stand_for_words_are_reported_and_left(scripted):
    translator = scripted(lambda source: ["95 sind 20.", "Neun sind 20."])
    with pytest.warns(UserWarning, match="adds 95"):
        assert translator.translate(["Ninety-five are 20."]) == ["95 sind 20."]


def test_a_stand_in_is_replaced_in_the_targets_form(scripted):
    def copies_only_simple_things(source):
        return "Es gibt " + " und ".join(
            re.findall(r"(?<= )(?:\d\d|X.)(?= )", source)
        )

    translator = scripted(copies_only_simple_things)
    found = translator.translate(["We have $1,299.50 and {a_b} or 1.2.3 now"])
    assert found == ["Es gibt $1.299,50 und {a_b} und 1.2.3"]


def test_a_stand_in_that_comes_twice_is_not_let_through(scripted):
    translator = scripted(
        lambda s: "Um 37 oder 37." if "37" in s else "Um 71."
    )
    with pytest.warns(UserWarning, match="Line 1: .*lacks 17.*adds 71"):
        assert translator.translate(["By 17 or so."]) == ["Um 71."]


WORDS = ["owl", "sees", "7", "37", "58", "2009", "17%", "a@b.org", "{n}", "🐶"]


@with_fixtures
@given(st.lists(st.sampled_from(WORDS), max_size=6), st.integers(0, 99))
def test_a_repair_is_wholly_right_or_is_not_made(scripted, words, seed):
    def careless(source):
        rng = random.Random(f"{seed}{source}")
        german = source.replace("owl", "Eule").replace("sees", "sieht").split()
        choices = ([w] for w in german[1:])
        slips = [[w] * 4 + [[], w * 2, ["29"]] for w in choices]
        return [
            " ".join(["Da", *sum(map(rng.choice, slips), [])])
            for _ in range(4)
        ]

    def literals(text):
        return Counter(
            word
            for word in text.split()
            if not word.isalpha() or word[0] == "X"
        )

    translator, line = scripted(careless), " ".join(["There", *words])
    with warnings.catch_warnings(record=True, action="always") as warned:
        [found] = translator.translate([line])
    [own] = translator.translate([line], repair=False)
    assert found == own or literals(found) == literals(line)
    if literals(own) == literals(line):
        assert found == own and not warned
    elif literals(line) and found == own and not warned:  # 7 may be a word
        assert (literals(line) - literals(own)).keys() == {"7"}
        assert not literals(own) - literals(line)


def test_what_cannot_be_mended_is_named_by_its_line(scripted):
    translator = scripted(lambda source: "Bücher.")
    with pytest.warns(
        UserWarning, match="Line 13: the translation lacks 6458"
    ):
        translator.translate(["Books.\nBooks.", "6458 books."], start=10)
    with pytest.warns(UserWarning) as caught:
        translator.translate(["6458 books."] * 13)
    assert len(caught) == 11 and "11, 12, 13" in str(caught[-1].message)


@pytest.mark.parametrize("byte", [b" ", b"\xc3", b"\x00"])
def test_a_broken_answer_is_reported(scripted, byte):
    translator = scripted(lambda source: [[4 + byte[0]]])
    with pytest.warns(UserWarning, match="Line 2: .* source is copied"):
        assert translator.translate(["", "Zoë "]) == ["", "Zoë"]


def test_half_a_character_is_reported(scripted):
    translator = scripted(lambda source: [[4 + ord("a"), 4 + 0xC3]])
    with pytest.warns(UserWarning, match="Line 1: .* broken characters"):
        assert translator.translate(["Hi"]) == ["a"]


@pytest.mark.parametrize(
    ("ratio", "least"), [(1.0, 50), (12.0, 80), (None, 50)]
)
def test_the_length_limit_fits_the_data_and_is_reported(small, ratio, least):
    translator = small
    translator.length_ratio, steps = ratio, itertools.count()
    [token] = translator.tokenizer.encode("Hund")

    def never_ending(x, real=translator.model.embedding.logits):
        next(steps)
        logits = real(x)
        logits[..., token] += 1000
        return logits

    translator.model.embedding.logits = never_ending
    with pytest.warns(UserWarning, match="Line 1: .* length limit"):
        [found] = translator.translate(["The dog."], beam=1)
    assert least < found.count("Hund") < least + 30
