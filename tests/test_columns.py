"""One rule chooses a file's source and target, whatever its format."""

import json
from xml.sax.saxutils import escape

import pytest
from corpora import (
    ENGLISH,
    GERMAN,
    PAIRS,
    TURNED,
    csv,
    jsonl,
    parquet,
    save,
    tmx,
    tsv,
    unit,
    workbook,
)

from allyouneed import evaluate, train
from allyouneed.tables import read_pairs

WORDS = [("garden hose", "Gartenschlauch"), ("rake", "Rechen")]


def records(rows):
    return [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]


FORMATS = {
    "tsv": tsv,
    "csv": csv,
    "xlsx": workbook,
    "jsonl": lambda rows: jsonl(records(rows)),
    "json": lambda rows: json.dumps(records(rows), indent=1),
    "parquet": lambda rows: parquet(records(rows)),
}


@pytest.fixture(params=FORMATS)
def read(request, tmp_path):
    """Saves rows, of which the first is the header, and reads them."""

    def saved_and_read(*rows, **wishes):
        content = FORMATS[request.param](rows)
        path = save(tmp_path / f"a.{request.param}", content)
        return list(read_pairs(path, **wishes))

    return saved_and_read


@pytest.mark.parametrize(
    "header",
    [
        ("de", "en"),
        ("German", "English"),
        ("deu", "eng"),
        ("de-DE", "en_GB"),
        ("Deutsch", "Englisch"),
        ("text_de", "text_en"),
        ("Source (de)", "Target (en)"),
    ],
)
def test_languages_come_before_roles_and_order(read, header):
    assert read(header, *TURNED, languages="en-de") == PAIRS
    assert read(header, *TURNED, languages="de-en") == TURNED


def test_columns_come_before_languages(read):
    given = {"columns": ["German", "eng"], "languages": "en-de"}
    assert read(("en", "de"), *PAIRS, **given) == TURNED


@pytest.mark.parametrize(
    "header",
    [
        ("target", "source"),
        ("translation", "original"),
        ("tgt", "src"),
        ("targetString", "sourceString"),
        ("Target text", "Source text"),
    ],
)
@pytest.mark.parametrize("languages", [None, "en-de"])
def test_roles_come_before_order(read, header, languages):
    assert read(header, *TURNED, languages=languages) == PAIRS


def test_one_known_language_places_the_other(read):
    assert (
        read(("Translation", "English"), *TURNED, languages="en-de") == PAIRS
    )


def test_a_file_without_the_source_language_keeps_its_order(read):
    assert read(("de", "fr"), *PAIRS, languages="en-de") == PAIRS
    assert read(("de", "fr"), *PAIRS, languages="mul-de") == TURNED


@pytest.mark.parametrize(
    "name, cells",
    [
        ("Key", ["hose", "rake"]),
        ("id", ["1", "2"]),
        ("project", ["Garden tools", "Garden tools"]),
        ("changed", ["2024-03-01 09:15:00", "2024-03-02 10:00:00"]),
    ],
)
def test_a_first_column_that_is_no_side_is_passed_over(read, name, cells):
    rows = [(cell, *pair) for cell, pair in zip(cells, WORDS, strict=True)]
    assert read((name, "en", "de"), *rows) == WORDS
    assert read((name, "sourceString", "targetString"), *rows) == WORDS


@pytest.mark.parametrize("first", ["Garden tools", "2024-03-01T09:15:00Z"])
def test_it_is_passed_over_without_a_header(tmp_path, first):
    path = save(tmp_path / "a.tsv", tsv((first, *pair) for pair in PAIRS))
    assert list(read_pairs(path)) == PAIRS


def test_three_languages_are_listed_unless_two_are_known(read):
    header = "Key", "en", "de", "fr"
    rows = ("hose", *WORDS[0], "tuyau"), ("rake", *WORDS[1], "râteau")
    with pytest.raises(ValueError, match="Key, en, de, fr. Choose two"):
        read(header, *rows)
    assert read(header, *rows, languages="en-de") == WORDS
    assert read(header, *rows, languages="fr-en")[1] == ("râteau", "rake")


def test_variants_side_by_side_are_asked_about(read):
    rows = ("en-US", "en-GB", "de"), ("elevator", "lift", "Aufzug")
    with pytest.raises(ValueError, match="en-US, en-GB, de. Choose two"):
        read(*rows, languages="en-de")
    assert read(*rows, columns=["en-GB", "de"]) == [("lift", "Aufzug")]


@pytest.mark.parametrize(
    "first",
    [
        ("Good morning", "Guten Morgen"),
        ("English breakfast", "Englisches Frühstück"),
        ("English", "Englisch"),
        ("source", "Quelle"),
        ("Text", "Text"),
        ("#1 in sales", "Nr. 1 im Verkauf"),
    ],
)
def test_a_first_pair_is_not_taken_for_a_header(tmp_path, first):
    path = save(tmp_path / "a.tsv", tsv([first, *PAIRS]))
    assert list(read_pairs(path)) == [first, *PAIRS]


def test_notes_that_begin_late_cost_no_pair(tmp_path):
    rows = [*PAIRS * 25, *((*pair, "Checked by Ann.") for pair in PAIRS * 80)]
    assert list(read_pairs(save(tmp_path / "a", tsv(rows)))) == PAIRS * 105


def test_a_glossary_may_have_comments_and_notes(tmp_path):
    text = "# my terms\n" + tsv([WORDS[0], (*WORDS[1], "for leaves only")])
    assert list(read_pairs(save(tmp_path / "terms.txt", text))) == WORDS


@pytest.mark.parametrize("columns", [None, ["en", "de"], ["English", "deu"]])
def test_a_memorys_variants_are_one_language(tmp_path, columns):
    a, b = PAIRS[0]
    units = [unit(en_US=a, de_DE=b)] * 150 + [unit(de=b, EN_GB=a)] * 150
    path = save(tmp_path / "a.tmx", tmx(units))
    assert list(read_pairs(path, columns=columns)) == [(a, b)] * 300


def test_a_language_may_first_appear_late(tmp_path):
    units = [unit(en="A.", de="B.")] * 150 + [unit(en="C.", id_ID="D.")]
    path = save(tmp_path / "a.tmx", tmx(units))
    *_, last = read_pairs(path, columns=["en", "id"])
    assert last == ("C.", "D.")


def test_a_units_source_language_overrides_the_headers(tmp_path):
    units = [unit(en=escape(a), de=escape(b)) for a, b in PAIRS]
    turned = [u.replace("<tu>", '<tu srclang="de">') for u in units]
    assert list(read_pairs(save(tmp_path / "a.tmx", tmx(turned)))) == TURNED


@pytest.mark.parametrize(
    "members",
    [
        {"target.txt": GERMAN, "source.txt": ENGLISH},
        {"x.en-pt_br.pt_br": GERMAN, "x.en-pt_br.en": ENGLISH},
        {"de/train.txt": GERMAN, "en/train.txt": ENGLISH},
        {"./a.tsv": tsv(PAIRS)},
        {"licenses.tsv": tsv(PAIRS), "LICENSE": "CC0"},
    ],
)
def test_a_zips_members_follow_the_rule(tmp_path, members):
    assert list(read_pairs(save(tmp_path / "a.zip", members))) == PAIRS


@pytest.fixture
def backwards(tmp_path, pairs):
    rows = [("de", "en"), *((b, a) for a, b in pairs)]
    return save(tmp_path / "backwards.tsv", tsv(rows))


def test_a_model_is_scored_in_its_direction(
    cli, small, small_folder, backwards, pairs
):
    right = evaluate(small, pairs, beam=1)
    assert right.bleu > 20
    assert evaluate(small, read_pairs(backwards), beam=1) == right
    assert small.score(read_pairs(backwards)) == small.score(pairs)
    given = "--model", small_folder, "--pairs", backwards
    printed = cli("evaluate", *given, "--beam", 1, "--json").out
    assert json.loads(printed)["bleu"] == right.bleu
    assert cli("score", *given).out.split("\t")[1] == pairs[0][0]


def test_a_model_is_fine_tuned_in_its_direction(
    cli, small_folder, backwards, pairs, tmp_path
):
    def weights(name):
        return (tmp_path / name / "model.safetensors").read_bytes()

    options = {"init": small_folder, "steps": 2, "device": "cpu"}
    train(pairs, tmp_path / "right", **options)
    train(read_pairs(backwards), tmp_path / "python", **options)
    flags = [x for name, v in options.items() for x in (f"--{name}", v)]
    cli("train", "--pairs", backwards, "--out", tmp_path / "command", *flags)
    assert weights("python") == weights("command") == weights("right")
