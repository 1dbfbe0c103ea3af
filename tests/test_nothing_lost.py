"""A translation keeps what it was given, or a warning names its line."""

import itertools
import warnings
from pathlib import Path

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn.functional import one_hot

from allyouneed import Tokenizer, Translator, evaluate, toy
from allyouneed._support.capitals import in_ordinary_case
from allyouneed._support.literals import lost_literals
from allyouneed._support.sentences import split_sentences
from allyouneed._support.stand_ins import Disguise
from allyouneed.corpus import load_corpus
from allyouneed.evaluation import score
from allyouneed.info import ModelInfo
from allyouneed.search import Hypothesis
from allyouneed.tokenizer import EOS, normalize

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
RECORD = Path(__file__).parents[1] / "experiments/results/record"


@pytest.fixture(scope="module")
def bundled():
    return Translator.load(device="cpu")


@pytest.fixture
def answering(monkeypatch):
    """A translator whose search gives these pieces, whatever it is asked."""

    def make(*answers):
        translator = Translator.load(device="cpu")
        encode = translator.tokenizer.encode
        beam = [encode(a) if isinstance(a, str) else a for a in answers]
        beam = [Hypothesis(tokens, -i) for i, tokens in enumerate(beam)]
        for name, answer in [
            ("translator.beam_search", beam[0]),
            ("_support.repair.n_best_search", beam),
        ]:
            monkeypatch.setattr(
                f"allyouneed.{name}",
                lambda _, source, *__, answer=answer: [answer] * len(source),
            )
        return translator

    return make


@pytest.mark.parametrize(
    "sentences",
    [
        ["He stopped.", '"Come here," she said.'],
        ["He stopped.", "(She did not.)", "„Komm“, sagte sie.", "¿Qué?"],
        ["See Fig. 3 for more.", "Dr. Weber paid $1,299.50."],
        ['"Stop!" he said.', "It is late."],
        ['"A dog runs.', "A cat sleeps.", 'Two men talk."'],
        ["Open www.a.com/x?Yes=1 or Main.Java now.", "Mail a@b.org."],
        ["यह घर है।", "वह कुत्ता है।"],
    ],
)
def test_a_line_is_split_into_its_sentences(sentences):
    assert split_sentences(" ".join(sentences), "en") == sentences


@pytest.mark.parametrize("language", ["ja", "zh", "xx", "en"])
def test_a_language_without_spaces_is_split(language):
    found = split_sentences("私は水が好きです。あなたは？", language)
    assert found == ["私は水が好きです。", "あなたは？"]


@given(
    st.text(
        st.sampled_from('aB.!?"( )。…é🐶@1') | st.characters(codec="utf-8")
    )
)
def test_splitting_loses_no_character(text):
    parts = split_sentences(normalize(text), "en")
    assert "".join(parts).replace(" ", "") == normalize(text).replace(" ", "")


def test_every_way_in_splits(cli, bundled, tmp_path):
    sentences = ["Mr. Weber has a dog.", "Where is the cat?", "It sleeps!"]
    line, wanted = " ".join(sentences), " ".join(bundled.translate(sentences))
    assert bundled.translate([line]) == [wanted]
    assert bundled.candidates([line], 2)[0][0].text == wanted
    assert evaluate(bundled, [(line, "Ja.")]).translations == [wanted]
    assert cli("translate", " ".join([line] * 90)).out.count("Katze") == 90
    whole = cli("translate", "--no-paragraphs", " ".join([line] * 90))
    whole.assert_refused("Line 1", "1024")


def test_the_language_comes_from_the_model(answering):
    translator, line = answering("Ja."), "Am 3. Mai kam er."
    with warnings.catch_warnings(action="ignore"):
        assert translator.translate([line]) == ["Ja. Ja."]
        translator.info = ModelInfo(languages="de-en")
        assert translator.translate([line]) == ["Ja."]


@pytest.mark.multi30k
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_captions_score_alike_three_to_a_line_and_in_capitals(bundled):
    pairs = load_corpus("multi30k", "validation")[:150]
    sources, references = zip(*pairs, strict=True)

    def threes(lines):
        return [" ".join(lines[i : i + 3]) for i in range(0, len(lines), 3)]

    def uncased(lines):
        both = bundled.translate(lines), references
        return score(*([x.lower() for x in side] for side in both)).bleu

    alone = score(threes(bundled.translate(sources)), threes(references)).bleu
    together = score(bundled.translate(threes(sources)), threes(references))
    assert together.bleu > alone - 1
    ordinary = uncased(sources)
    assert uncased(map(str.upper, sources)) > ordinary - 3
    assert uncased(map(str.title, sources)) > ordinary - 3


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
        ("The dog is VERY big.", "The dog is very big."),
        ("WRITE TO Ann@Example.ORG NOW.", "Write to Ann@Example.ORG now."),
        *[
            (same, same)
            for same in (
                "Sarah met Ahmed in Lisbon.",
                "Tom met Bill in New York.",
                "He works for NASA in the US.",
                "OK",
            )
        ],
    ],
)
def test_capitals_are_read_as_ordinary_text(bundled, typed, read):
    assert in_ordinary_case(typed, bundled.tokenizer) == read


def test_a_model_that_knows_capitals_gets_them():
    lines = [source.upper() for source, _ in toy.pairs(100)]
    tokenizer = Tokenizer.train(lines, 500)
    assert all(in_ordinary_case(line, tokenizer) == line for line in lines)


def test_a_line_with_no_words_is_copied(bundled):
    lines = [
        "-",
        "...",
        "\u200b",
        "1,299.50",
        "🐶",
        "https://a.org/b",
        "{name}",
    ]
    assert bundled.translate(lines) == bundled.sample(lines) == lines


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
        ("my dog 🐶", "mein Hund 🐶", "mein Hund 🐱"),
    ],
)
def test_a_right_change_is_told_from_a_loss(source, right, wrong):
    assert not lost_literals(source, right) and lost_literals(source, wrong)


@given(st.text(st.sampled_from("ab 0159.,:-+%{}@/_🐶")).map(normalize))
def test_a_copy_has_lost_nothing(text):
    assert lost_literals(text, text) == []
    for shaped in True, False:
        disguise = Disguise(text, shaped)
        assert disguise.restored(disguise.text) in (text, None)


@pytest.mark.parametrize(
    ("source", "kept"),
    [
        ("He turned the wheel until it pointed to 2000000.", " 2000000 "),
        ("It costs $1,299.50.", "299,50"),
        ("It is -5 degrees outside.", "-5 "),
        (
            "I copied overwhelm.ch/puzzled from the poster.",
            "overwhelm.ch/puzzled",
        ),
        (
            "Is anybody@somewhere-else.net your address?",
            "anybody@somewhere-else.net",
        ),
        ("Good evening, {{the_old_woman}}!", "{{the_old_woman}}"),
        ("What a long week 🧥🧥🧥🍄🧥", "🧥🧥🧥🍄🧥"),
        ("The man from ............ is reading a book.", "............ liest"),
        ("Sarah met Ahmed in Lisbon.", "Ahmed"),
    ],
)
def test_the_bundled_model_keeps_it(bundled, source, kept):
    [translation] = bundled.translate([source])
    assert kept.strip() in translation and not lost_literals(
        source, translation
    )


def test_a_model_that_never_learned_to_copy_keeps_more():
    record = Translator.load(RECORD, "cpu")
    lines = [f"a man with {n} dogs is walking ." for n in (6458, 307, 91822)]
    lines += ["two dogs are running 🐶"]
    with warnings.catch_warnings(action="ignore"):
        kept = [
            sum(
                not lost_literals(*pair)
                for pair in zip(lines, found, strict=True)
            )
            for found in (
                record.translate(lines, repair=r) for r in (False, True)
            )
        ]
    assert kept[0] < kept[1]


def test_the_beam_is_searched_for_what_was_lost(answering):
    translator = answering("648 Bücher.", "6458 Hefte.", "6458 Bücher.")
    assert translator.translate(["6458 books."]) == ["6458 Hefte."]
    assert translator.translate(["6458 books."], repair=False) == [
        "648 Bücher."
    ]


def test_what_cannot_be_mended_is_named_by_its_line(answering):
    translator = answering("Bücher.")
    with pytest.warns(
        UserWarning, match="Line 12: the translation lacks 6458"
    ):
        translator.translate(["Books.", "6458 books."], start=10)
    with pytest.warns(UserWarning) as caught:
        translator.translate(["6458 books."] * 13)
    assert len(caught) == 11 and "11, 12, 13" in str(caught[-1].message)


@pytest.mark.parametrize("byte", [b" ", b"\xc3", b"\x00"])
def test_a_broken_answer_is_reported(answering, byte):
    token = 4 + byte[0]
    with pytest.warns(UserWarning, match="Line 2: .* source is copied"):
        assert answering([token]).translate(["", " Zoë "]) == ["", "Zoë"]


def test_half_a_character_is_reported(answering):
    with pytest.warns(UserWarning, match="Line 1: .* broken characters"):
        assert answering([4 + ord("a"), 4 + 0xC3]).translate(["Hi"]) == ["a"]


@pytest.mark.parametrize(
    ("ratio", "least"), [(1.0, 50), (12.0, 80), (None, 50)]
)
def test_the_length_limit_fits_the_data_and_is_reported(ratio, least):
    translator = Translator.load(device="cpu")
    translator.length_ratio, steps = ratio, itertools.count()
    [token] = translator.tokenizer.encode("Hund")

    def never_ending(x, real=translator.model.embedding.logits):
        next(steps)
        logits = real(x)
        logits[..., token] += 1000
        return logits

    translator.model.embedding.logits = never_ending
    with pytest.warns(UserWarning, match="Line 1: .* length limit"):
        [found] = translator.translate(["A dog."], beam=1)
    assert least < found.count("Hund") < least + 30


def test_long_runs_of_literals_are_no_trouble(bundled):
    lines = ["7 " * 50_000 + "8", "." * 100_000]
    assert bundled.translate(lines) == lines
    assert Disguise(f"A {'🐶' * 200} runs.", True).text == "A {x} runs."


def test_with_no_recorded_ratio_a_script_in_bytes_gets_more_room():
    translator = Translator.load(device="cpu")
    translator.length_ratio, text = None, "собака " * 5 + "біжить"
    tokens = [*translator.tokenizer.encode(text), EOS]

    def decode(target, state):  # a model that always writes that text
        state.length += 1
        wanted = tokens[min(state.length, len(tokens)) - 1]
        return torch.full((len(target), 1), wanted)

    translator.model.decode = decode
    size = len(translator.tokenizer)
    translator.model.embedding.logits = lambda x: 99.0 * one_hot(x, size)
    line = "The dog is running in the big park today."
    assert len(tokens) > len(translator.tokenizer.encode(line)) + 51
    assert translator.translate([line], beam=1) == [text]
