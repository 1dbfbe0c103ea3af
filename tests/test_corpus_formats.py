"""Corpora as they are downloaded give the pairs of a clean table."""

import bz2
import gzip
import itertools
import lzma
import os
import re
import sys
import tracemalloc
import zipfile
from pathlib import Path
from xml.sax.saxutils import escape

import pyarrow
import pyarrow.parquet
import pytest
from corpora import (
    ENGLISH,
    GERMAN,
    PAIRS,
    TURNED,
    csv,
    jsonl,
    parquet,
    quoted,
    save,
    tmx,
    tsv,
    unit,
    workbook,
)

from allyouneed._data.archives import Source
from allyouneed._data.rows import sheet_rows
from allyouneed.files import read_lines, read_parallel
from allyouneed.tables import read_pairs

FLAT = [{"id": n, "en": a, "de": b} for n, (a, b) in enumerate(PAIRS)]
NESTED = [{"id": "7", "translation": {"de": b, "en": a}} for a, b in PAIRS]
UNITS = [unit(de_DE=escape(b), en_US=escape(a)) for a, b in PAIRS]
OPUS = {"News.de-en.de": GERMAN, "News.de-en.en": ENGLISH, "README": "Hi"}
OPUS |= {"News.de-en.xml": "<a/>", "LICENSE": "", "__MACOSX/._News": "\0"}
NAMED = {
    "opus.txt.zip": OPUS,
    "a.tmx": tmx(UNITS),
    "utf-16.tmx": tmx(UNITS).encode("utf-16"),
    "a.tmx.gz": gzip.compress(tmx(UNITS).encode()),
    "flat.jsonl": jsonl(FLAT),
    "sorted.jsonl": jsonl(dict(sorted(r.items())) for r in FLAT),
    "noted.jsonl": jsonl(r | {"note": "Not checked."} for r in FLAT),
    "nested.json": jsonl(NESTED),
    "flat.parquet": parquet(FLAT),
    "nested.parquet": parquet(NESTED),
    "a.xlsx": workbook([["Phrases"], ["en", "de"], *PAIRS]),
    "dotted.csv": csv([("translation.en", "translation.de"), *PAIRS]),
    "locale.csv": csv([("Source (en-US)", "Target (de-DE)"), *PAIRS]),
}
UNNAMED = {
    "a.tsv.bz2": bz2.compress(tsv(PAIRS).encode()),
    "a.csv.xz": lzma.compress(csv(PAIRS).encode()),
    "deu-eng.zip": {"deu.txt": tsv(PAIRS), "_about.txt": "About"},
    "credited.tsv": tsv([*p, "CC BY (tatoeba.org #1)"] for p in PAIRS),
    "excel.tsv": tsv(map(quoted, pair) for pair in PAIRS),
    "commas.tsv": tsv([quoted(c, '",') for c in pair] for pair in PAIRS),
    "all-quoted.tsv": tsv([quoted(c, " ") for c in pair] for pair in PAIRS),
    "score.tsv": tsv([1.2 + n / 100, *p] for n, p in enumerate(PAIRS)),
    "id.tsv": tsv([f"msg_{n:03}", *p] for n, p in enumerate(PAIRS)),
    "key.tsv": tsv([f"menu.{p[0][:2]}", *p] for p in PAIRS),
    "codes.tsv": tsv([7, "eng", a, 8, "deu", b] for a, b in PAIRS),
    "hindi.csv": csv([("अंग्रेज़ी", "जर्मन"), *PAIRS]),
    "plain.xlsx": workbook(PAIRS),
}


@pytest.mark.parametrize("name", NAMED | UNNAMED)
def test_each_gives_the_clean_pairs(tmp_path, name):
    path = save(tmp_path / name, (NAMED | UNNAMED)[name])
    assert list(read_pairs(path)) == PAIRS


@pytest.mark.parametrize("name", NAMED)
def test_columns_turn_it_round(tmp_path, name):
    path = save(tmp_path / name, NAMED[name])
    assert list(read_pairs(path, columns=["de", "EN"])) == TURNED
    with pytest.raises(ValueError, match="--columns"):
        list(read_pairs(path, columns=["en", "fr"]))


@pytest.mark.parametrize("name", NAMED)
def test_languages_order_the_fields(tmp_path, name):
    path = save(tmp_path / name, NAMED[name])
    assert list(read_pairs(path, languages="de-en")) == TURNED


@pytest.mark.parametrize("keys", [("en", "de"), ("src", "en"), ("de", "fr")])
def test_a_missing_key_does_not_turn_the_pairs_round(tmp_path, keys):
    records = [
        {keys[1]: "Ja."},
        *(dict(zip(keys, p, strict=True)) for p in PAIRS),
    ]
    path = save(tmp_path / "a.jsonl", jsonl(records))
    assert list(read_pairs(path)) == [("", "Ja."), *PAIRS]


def test_three_languages_need_columns(tmp_path):
    path = save(tmp_path / "a.tmx", tmx([unit(en="A.", de="B.", fr="C.")]))
    with pytest.raises(ValueError, match="en, de, fr. Choose two"):
        list(read_pairs(path))
    assert list(read_pairs(path, columns=["fr", "de"])) == [("C.", "B.")]


def test_a_memorys_markup_is_dropped_and_its_lines_are_known(tmp_path):
    text = "A <bpt>&lt;b&gt;</bpt><hi>big</hi><ept>&lt;/b&gt;</ept> owl."
    path = save(tmp_path / "a.tmx", tmx([UNITS[0], unit(en_US=text)]))
    _, pair = read_pairs(path)
    assert pair == ("A big owl.", "") and pair.place == (path, 3)


def test_a_memory_is_read_in_constant_memory(tmp_path):
    def peak(copies):
        path = save(tmp_path / "a.tmx", tmx(UNITS * copies))
        tracemalloc.start()
        assert sum(1 for _ in read_pairs(path)) == 6 * copies
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(3000) < 1.3 * peak(1000)


def test_a_corpuss_quotation_marks_are_text(tmp_path):
    pairs = [('"Run!"', '"Lauf!"'), ('"Wait', '"Warte'), ('a 5" nail', 'ein"')]
    assert list(read_pairs(save(tmp_path / "a", tsv(pairs)))) == pairs


def test_an_escaped_cell_far_down_is_unescaped(tmp_path):
    rows = [*PAIRS[:2] * 80, map(quoted, PAIRS[2])]
    assert list(read_pairs(save(tmp_path / "a", tsv(rows))))[-1] == PAIRS[2]


def test_a_header_above_single_words_is_known_by_its_names(tmp_path):
    words = [("water", "Wasser"), ("milk", "Milch")]
    path = save(tmp_path / "a.csv", csv([("English", "German"), *words]))
    assert list(read_pairs(path)) == words


@pytest.mark.parametrize("note", [[], ["checked by Ann"]])
def test_a_stray_tab_is_named_and_left_out(tmp_path, note):
    rows = [[*pair, *note] for pair in PAIRS]
    rows[3][0] = "We like\tgreen tea."
    with pytest.warns(UserWarning, match="a tab cuts .* line 4"):
        found = list(read_pairs(save(tmp_path / "a.tsv", tsv(rows))))
    assert found == PAIRS[:3] + PAIRS[4:]


def test_stray_returns_leave_files_in_step(tmp_path):
    save(tmp_path / "en", ENGLISH.replace("owl ", "owl\r"))
    save(tmp_path / "de", GERMAN.replace("Mein ", "Mein\r"))
    assert list(read_parallel(tmp_path / "en", tmp_path / "de")) == PAIRS


ENTITY = '<!DOCTYPE tmx [<!ENTITY a "ha"><!ENTITY b "&a;&a;">]>'
FAULTY = {
    "commas.csv": (
        "Hi, Jo.,Hallo, Jo.\nNo, sir.,Nein, Herr.",
        "1 and 2 of the 4",
    ),
    "numbers.tsv": (tsv(enumerate(ENGLISH.splitlines())), r"1 \('0'\), 2 "),
    "entity.tmx": (tmx([unit(en="&b;", de="x")], ENTITY), "entity"),
    "unknown.tmx": (tmx([unit(en="&b;", de="x")]), "Line 2 .* entity"),
    "cut.tmx": (tmx(UNITS)[:-30], "not valid XML"),
    "cut.jsonl": (jsonl(FLAT)[:-9], "Line 6 .* JSON"),
    "list.jsonl": (jsonl([{"en": ["a"], "de": "b"}]), "Line 1 .* in en"),
    "half.jsonl": (jsonl([{"en": "\ud83d", "de": "b"}]), "Line 1 .* in en"),
    "cut.parquet": (parquet(FLAT)[:-9], "whole Parquet"),
    "text.xlsx": (tsv(PAIRS), "whole zip"),
    "other.xlsx": ({"a": "b"}, "spreadsheet"),
    "cut.bz2": (UNNAMED["a.tsv.bz2"][:-9], "whole bzip2"),
    "text.xz": (tsv(PAIRS), "whole xz"),
    "splits.zip": ({"train.tsv": "", "dev.tsv": ""}, "train.tsv, dev.tsv"),
    "uneven.zip": (OPUS | {"News.de-en.de": "Ja."}, "6 lines .* has 1"),
    "a.tar.gz": (b"", "Unpack"),
}


@pytest.mark.parametrize("name", FAULTY)
def test_a_fault_is_named(tmp_path, name):
    content, words = FAULTY[name]
    with pytest.raises(ValueError, match=words):
        list(read_pairs(save(tmp_path / name, content)))


@pytest.mark.parametrize("name", ["a.bz2", "a.zip", "a.xlsx"])
def test_what_unpacks_too_far_is_refused(tmp_path, monkeypatch, name):
    monkeypatch.setattr("allyouneed._data.archives.ALWAYS_ALLOWED", 10**5)
    monkeypatch.setattr("allyouneed._data.archives.MAX_RATIO", 100)
    text = b"a\tb\n" * 10**5
    content = bz2.compress(text) if name == "a.bz2" else {"a": text}
    with pytest.raises(ValueError, match="unpacks to more than"):
        list(read_pairs(save(tmp_path / name, content)))


def test_lines_come_from_a_zip_of_one_file(tmp_path):
    path = save(tmp_path / "a.zip", {"a.txt": ENGLISH})
    assert list(read_lines(path)) == ENGLISH.splitlines()
    with pytest.raises(ValueError, match="--pairs"):
        list(read_lines(save(path, OPUS)))


def test_without_pyarrow_the_command_is_given(cli, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    path = save(tmp_path / "a.parquet", b"")
    cli("score", "--pairs", path).assert_refused("pip install pyarrow")


def test_tatoebas_own_zip():
    path = Path(os.environ.get("ALLYOUNEED_DATA", ""), "tatoeba/deu-eng.zip")
    if not path.exists():
        pytest.skip("Tatoeba's zip is not among the data.")
    lines = zipfile.ZipFile(path).read("deu.txt").decode().split("\n")[:-1]
    rows = [tuple(map(str.strip, line.split("\t")[:2])) for line in lines]
    assert list(read_pairs(path)) == rows


def test_a_bomb_is_refused_before_any_line_is_read(tmp_path, monkeypatch):
    monkeypatch.delattr("allyouneed._data.archives.decoded")
    path = save(tmp_path / "a.gz", gzip.compress(b"\n" * 2 * 10**7))
    for read in read_pairs, read_lines:
        with pytest.raises(ValueError, match="unpacks to more than"):
            list(read(path))


def test_deflate64_is_not_called_damage(tmp_path):
    data = save(tmp_path / "a.zip", {"a.tsv": tsv(PAIRS)}).read_bytes()
    method = data.index(b"PK\x01\x02") + 10
    changed = data[:method] + b"\x09" + data[method + 1 :]
    with pytest.raises(ValueError, match="method is not supported"):
        list(read_pairs(save(tmp_path / "a.zip", changed)))


def test_a_hidden_sheet_is_passed_over(tmp_path):
    files, sheet = workbook(PAIRS), "xl/worksheets/a.xml"
    files["xl/worksheets/b.xml"] = workbook(TURNED)[sheet]
    hidden = '<sheets><sheet name="B" sheetId="2" state="hidden" r:id="b"/>'
    book, links = "xl/workbook.xml", "xl/_rels/workbook.xml.rels"
    files[book] = files[book].replace("<sheets>", hidden)
    link = re.search("<Relationship .*?>", files[links])[0]
    other = link.replace('"a"', '"b"').replace("a.xml", "b.xml")
    files[links] = files[links].replace(link, link + other)
    assert list(read_pairs(save(tmp_path / "a.xlsx", files))) == PAIRS


def test_a_stray_cell_far_down_makes_no_empty_rows(tmp_path):
    files, sheet = workbook(PAIRS), "xl/worksheets/a.xml"
    stray = '<row r="1048576"><c r="Z1048576"><v>1</v></c></row></sheetData>'
    files[sheet] = files[sheet].replace("</sheetData>", stray)
    path = save(tmp_path / "a.xlsx", files)
    rows = list(itertools.islice(sheet_rows(Source(path)), 50))
    assert len(rows) < 50 and rows[-1][0] == 1048576
    assert [pair for pair in read_pairs(path) if any(pair)] == PAIRS


def test_parquets_maps_and_times(tmp_path):
    text = pyarrow.string()
    sides = [[("en", a), ("de", b)] for a, b in PAIRS]
    table = {
        "made": pyarrow.array(range(6), pyarrow.timestamp("ns")),
        "translation": pyarrow.array(sides, pyarrow.map_(text, text)),
    }
    pyarrow.parquet.write_table(pyarrow.table(table), tmp_path / "a.parquet")
    assert list(read_pairs(tmp_path / "a.parquet")) == PAIRS


def test_nan_is_an_empty_side(tmp_path):
    text = jsonl([*FLAT, {"en": "Yes.", "de": float("nan")}])
    *_, last = read_pairs(save(tmp_path / "a.jsonl", text))
    assert last == ("Yes.", "")
