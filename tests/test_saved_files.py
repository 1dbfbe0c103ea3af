"""Files as people save them give the pairs of a clean one, or a message."""

import csv
import gzip
import io
import json
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from allyouneed.files import read_lines, read_parallel
from allyouneed.tables import read_pairs
from allyouneed.tokenizer import normalize

PAIRS = [
    ("The girl is in the café.", "Das Mädchen ist im Café."),
    ('"Wait," he says; she goes.', '"Warte", sagt er; sie geht.'),
    ("I think he sleeps.", "Ich glaube, er schläft."),
    ('"Run!', '"Lauf!'),
]


def tidy(pairs):
    both = [(normalize(source), normalize(target)) for source, target in pairs]
    return [pair for pair in both if any(pair)]


def table(rows, form, **options):
    if form == "\t":
        return "".join("\t".join(row) + "\n" for row in rows)
    text = io.StringIO()
    csv.writer(text, delimiter=form, lineterminator="\n", **options).writerows(
        rows
    )
    return text.getvalue()


def save(folder, form, data):
    path = folder / ("pairs.tsv" if form == "\t" else "pairs.csv")
    path.write_bytes(data if isinstance(data, bytes) else data.encode())
    return path


HABITS = {
    "clean": lambda text: text,
    "byte-order mark": lambda text: f"\ufeff{text}",
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "no final newline": lambda text: text[:-1],
    "blank lines": lambda text: "\n" + text.replace("\n", "\n \n"),
    "odd spaces": lambda text: text.replace(" ", "\xa0 "),
    "decomposed": lambda text: unicodedata.normalize("NFD", text),
}


@pytest.mark.parametrize("habit", HABITS)
@pytest.mark.parametrize("form", "\t,;")
def test_a_habit_of_saving_changes_no_table(tmp_path, form, habit):
    path = save(tmp_path, form, HABITS[habit](table(PAIRS, form)))
    assert tidy(read_pairs(path)) == PAIRS


@pytest.mark.parametrize("habit", HABITS)
def test_a_habit_of_saving_changes_no_aligned_files(tmp_path, habit):
    texts = ["\n".join(side) + "\n" for side in zip(*PAIRS, strict=True)]
    english, german = (HABITS[habit](text).encode() for text in texts)
    (tmp_path / "en").write_bytes(english + b"\n\n")
    (tmp_path / "de.gz").write_bytes(gzip.compress(german))
    assert tidy(read_parallel(tmp_path / "en", tmp_path / "de.gz")) == PAIRS


@pytest.mark.parametrize("form", "\t,;")
@pytest.mark.parametrize("columns", [None, [" english", "DEUTSCH"]])
@pytest.mark.parametrize(
    "above", [[], [["My phrases"]], [["My phrases", "", ""], ["", "", ""]]]
)
def test_a_title_and_a_header_are_no_pairs(tmp_path, form, columns, above):
    header = ["English", "Deutsch ", "Note"]
    rows = [*above, header, *([*pair, "x"] for pair in PAIRS)]
    path = save(tmp_path, form, table(rows, form))
    found = list(read_pairs(path, columns=columns))
    assert found == PAIRS
    assert found[0].place == (path, len(above) + 2)


def test_columns_are_picked_in_any_order(tmp_path):
    rows = [["id", "de", "en"], *([n, b, a] for n, (a, b) in enumerate(PAIRS))]
    path = save(tmp_path, ";", "sep=;\n" + table(rows, ";"))
    assert list(read_pairs(path, columns=["en", "de"])) == PAIRS
    assert list(read_pairs(path, columns=[3, 2])) == PAIRS
    assert list(read_pairs(path)) == [(b, a) for a, b in PAIRS]
    with pytest.raises(ValueError, match="no column fr.*id, de, en"):
        list(read_pairs(path, columns=["en", "fr"]))
    with pytest.raises(ValueError, match="no column 4"):
        list(read_pairs(path, columns=[3, 4]))
    with pytest.raises(ValueError, match="two columns"):
        list(read_pairs(path, columns=["en", "EN "]))


def test_a_list_of_words_has_no_header(tmp_path):
    words = [("water", "Wasser"), ("milk", "Milch"), ("the owl", "die Eule")]
    assert list(read_pairs(save(tmp_path, ",", table(words, ",")))) == words


SENTENCE = st.text(' ab,;"\n', max_size=8).map(lambda text: f"So {text}.")


@given(
    st.lists(st.tuples(SENTENCE, SENTENCE), min_size=1, max_size=5),
    st.sampled_from(",;"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_a_spreadsheet_saves_is_read_back(
    tmp_path_factory, pairs, form, quoting
):
    text = table([("en", "de"), *pairs], form, quoting=quoting)
    path = save(tmp_path_factory.mktemp("sheet"), form, text)
    assert list(read_pairs(path, columns=["en", "de"])) == pairs


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "mac-roman"])
def test_another_encoding_is_refused_until_named(cli, tmp_path, encoding):
    path = save(tmp_path, ";", table(PAIRS, ";"))
    clean = cli("evaluate", "--pairs", path, "--json").out
    save(tmp_path, ";", table(PAIRS, ";").encode(encoding))
    cli("evaluate", "--pairs", path).assert_refused(path, "--encoding")
    named = cli("evaluate", "--pairs", path, "--json", "--encoding", encoding)
    assert named.out == clean and json.loads(clean)["sentences"] == 4


@pytest.mark.parametrize("line", [b"water\n", b"water\r\n", b"water\r"])
def test_a_bad_byte_is_found_deep_in_a_file(tmp_path, line):
    (tmp_path / "a").write_bytes(line * 30_000 + b"caf\xe9\n")
    with pytest.raises(ValueError, match="Line 30001 "):
        list(read_lines(tmp_path / "a"))


def test_a_file_without_line_ends_is_refused(tmp_path):
    (tmp_path / "a").write_bytes(b"one\n" + b"water " * 400_000)
    with pytest.raises(ValueError, match="Line 2 .* 1,000,000 characters"):
        list(read_lines(tmp_path / "a"))


def test_corpora_are_joined_and_half_empty_pairs_named(cli, tmp_path):
    tsv = save(tmp_path, "\t", table([*PAIRS, ("Alone.", "")], "\t"))
    sheet = save(tmp_path, ",", table(PAIRS, ","))
    (tmp_path / "en").write_text("One dog.\n\nTwo dogs.")
    (tmp_path / "de").write_text("Ein Hund.\n\nZwei Hunde.")
    aligned = "--source", tmp_path / "en", "--target", tmp_path / "de"
    done = cli(
        "evaluate", "--pairs", tsv, *aligned, "--pairs", sheet, "--json"
    )
    assert json.loads(done.out)["sentences"] == 10
    assert f"1 left out, with an empty side (line 5 of {tsv})" in done.err


def test_commas_in_sentences_do_not_outvote_the_separator(tmp_path):
    text = "Yes, yes, yes.;Ja, ja, ja.\nI see it is.;Ich sehe, es ist so."
    first, _ = read_pairs(save(tmp_path, ";", text))
    assert first == ("Yes, yes, yes.", "Ja, ja, ja.")


@pytest.mark.parametrize(
    ("form", "last", "words"),
    [
        ("\t", "Milk. Milch.", "Line 5 .* tab"),
        (",", "No, thanks.,Nein danke.", "Line 5 .* 3 cells"),
        (",", '"Milk.,Milch.', "Line 5 .* unclosed"),
    ],
)
def test_a_row_that_has_slipped_is_named(tmp_path, form, last, words):
    with pytest.raises(ValueError, match=words):
        list(read_pairs(save(tmp_path, form, table(PAIRS, form) + last)))


def test_other_separators_leave_aligned_files_in_step(tmp_path):
    (tmp_path / "en").write_text("I love\u2028water.\nIt sleeps.\n", "utf-8")
    (tmp_path / "de").write_text("Wasser!\nEs\x0cschläft.\n", "utf-8")
    _, pair = read_parallel(tmp_path / "en", tmp_path / "de")
    assert pair == ("It sleeps.", "Es\x0cschläft.")
    assert pair.place == (tmp_path / "en", 2)
