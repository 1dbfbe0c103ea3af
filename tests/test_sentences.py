"""Where a text is cut into sentences, and by which language's rules."""

import os
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from allyouneed import evaluate, toy
from allyouneed._translating.sentences import split_sentences
from allyouneed.files import read_lines
from allyouneed.info import ModelInfo
from allyouneed.tokenizer import normalize

NEWS = Path(os.environ.get("ALLYOUNEED_DATA", "."), "wmt")


def split(text, language="en"):
    return [text[place] for place in split_sentences(text, language)]


@pytest.mark.parametrize(
    ("language", "sentences"),
    [
        ("en", ["He stopped.", '"Come here," she said.']),
        (
            "en",
            ["He stopped.", "(She did not.)", "„Komm“, sagte sie.", "¿Qué?"],
        ),
        ("en", ["See Fig. 3 for more.", "Dr. Weber paid $1,299.50.", "Good."]),
        ("en", ['"Are you coming?" Tom asked.', "It is late."]),
        ("en", ['"A dog runs.', "A cat sleeps.", 'Two men talk."']),
        ("en", ["Open www.a.com/x?Yes=1 or Main.Java now.", "Mail a@b.org."]),
        ("en", ["The max. speed is low.", "The price incl. VAT is high."]),
        ("en", ["Add 2 tbsp. Sugar, 3 lbs. Flour, as in vol. II, Eq. A."]),
        ("en", ["J. R. Hill of the U.S. Army waited... Tom came."]),
        (
            "en",
            ["a dog runs .", "it is late tonight.", "the max. speed is low"],
        ),
        ("de", ["Im 19. Jahrhundert war es so.", "Er kam 1999.", "Gut."]),
        ("de", ["Der Preis inkl. Steuer bzw. Zoll ist hoch."]),
        ("fr", ["M. Dupont est arrivé.", "Mme. Roux et le Dr. Blanc aussi."]),
        ("hi", ["यह घर है।", "वह कुत्ता है।"]),
    ],
)
def test_a_line_is_split_into_its_sentences(language, sentences):
    assert split(" ".join(sentences), language) == sentences


@pytest.mark.parametrize("language", ["ja", "zh", None, "en"])
def test_a_language_without_spaces_is_split(language):
    sentences = [
        "私は水が好きです。",
        "他说：“你好。”然后走了。",
        "あなたは？",
    ]
    assert split("".join(sentences * 5000), language) == sentences * 5000


@given(
    st.text(
        st.sampled_from('aB.!?"( )。…é🐶@1') | st.characters(codec="utf-8")
    )
)
def test_splitting_loses_no_character(text):
    text = normalize(text)
    assert "".join(split(text)).replace(" ", "") == text.replace(" ", "")


@pytest.mark.skipif(not NEWS.is_dir(), reason="needs newstest2013")
@pytest.mark.parametrize("language", ["en", "de"])
def test_few_single_sentences_of_news_are_cut(language):
    """Some lines do hold several. A cut is taken to be right after a whole
    word: one that is long, or that also occurs with no full stop."""
    lines = list(
        map(normalize, read_lines(NEWS / f"newstest2013.{language}.gz"))
    )
    whole = set(re.findall(r"\b([^\W\d]{2,})[ ,]", " ".join(lines)))

    def is_right(part):
        word = re.search(r"(\w*)\W*$", part)[1]
        return word in whole or (len(word) > 6 and word.isalpha())

    wrong = [
        x for x in lines if not all(map(is_right, split(x, language)[:-1]))
    ]
    assert len(wrong) <= 0.003 * len(lines)
    pairs = zip(lines[::2], lines[1::2], strict=True)
    found = [split(f"{a} {b}", language)[0] == a for a, b in pairs]
    assert sum(found) > 0.85 * len(found)


def test_every_way_in_splits(cli, small, small_by_default):
    sentences = [source for source, _ in toy.pairs(3)]
    line, wanted = " ".join(sentences), " ".join(small.translate(sentences))
    assert small.translate([line]) == [wanted]
    assert small.candidates([line], 2)[0][0].text == wanted
    assert evaluate(small, [(line, "Ja.")]).translations == [wanted]
    long = " ".join([line] * 60)
    assert cli("translate", long).out == " ".join([wanted] * 60) + "\n"
    cli("translate", "--no-paragraphs", long).assert_refused("Line 1", "1024")


@pytest.mark.parametrize(
    ("pair", "language", "count"),
    [
        (None, None, 2),
        ("de-en", None, 1),
        ("deu-eng", "de", 1),
        ("mul-en", "de", 1),
        *[
            (None, code, 1)
            for code in ("de", "deu", "ger", "DE", "de-DE", "de_AT")
        ],
    ],
)
def test_the_language_is_the_users_or_the_models(
    scripted, pair, language, count
):
    translator = scripted(lambda source: "At 19.")
    translator.info = ModelInfo(languages=pair)
    translator.translate(
        ["Im 19. Jahrhundert kam er."], language=language, repair=False
    )
    assert len(translator.read) == count


@pytest.mark.parametrize(
    ("language", "word"),
    [("de", "en-de"), ("German", "en-de"), ("Elvish", "code")],
)
def test_a_language_that_the_model_does_not_read_is_refused(
    cli, small_folder, language, word
):
    options = "--model", small_folder, "--source-language", language
    cli("translate", *options, "Hallo.").assert_refused(language, word)
