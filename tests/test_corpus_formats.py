"""Corpora as they are downloaded give the pairs of a clean table."""

import bz2
import gzip
import json
import lzma
import os
import sys
import tracemalloc
import zipfile
from pathlib import Path
from xml.sax.saxutils import escape

import pyarrow
import pyarrow.parquet
import pytest

from allyouneed.files import read_lines, read_parallel
from allyouneed.tables import read_pairs

PAIRS = [
    ("The owl flies at night.", "Die Eule fliegt in der Nacht."),
    ("Well, is it far?", "Nun, ist es weit?"),
    ('She wrote "yes" & left.', 'Sie schrieb "ja" & ging.'),
    ("We like green tea.", "Wir mögen grünen Tee."),
    ("My bicycle is old.", "Mein Fahrrad ist alt."),
    ("They sing, we listen.", "Sie singen, wir hören zu."),
]
TURNED = [(b, a) for a, b in PAIRS]
ENGLISH, GERMAN = ("\n".join(s) + "\n" for s in zip(*PAIRS, strict=True))


def tsv(rows):
    return "".join("\t".join(map(str, row)) + "\n" for row in rows)


def quoted(cell, marks='"'):
    needed = any(mark in cell for mark in marks)
    return '"' + cell.replace('"', '""') + '"' if needed else cell


def csv(rows):
    return "".join(",".join(quoted(c, '",') for c in r) + "\n" for r in rows)


def jsonl(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def unit(**sides):
    return "<tu>{}</tu>\n".format(
        "".join(
            f'<tuv xml:lang="{code.replace("_", "-")}"><seg>{text}</seg></tuv>'
            for code, text in sides.items()
        )
    )


def tmx(units, doctype='<!DOCTYPE tmx SYSTEM "tmx14.dtd">'):
    head = f'<?xml version="1.0"?>{doctype}<tmx><header srclang="en-US"/>'
    return f"{head}<body>\n{''.join(units)}</body></tmx>"


def save(path, content):
    if isinstance(content, dict):
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in content.items():
                archive.writestr(name, data)
    else:
        data = content.encode() if isinstance(content, str) else content
        path.write_bytes(data)
    return path


def workbook(rows):
    """The least that an .xlsx file needs."""
    cell = '<c t="inlineStr"><is><t>{}</t></is></c>'
    cells = ("".join(cell.format(escape(c)) for c in row) for row in rows)
    kind = (
        "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    )
    return {
        "_rels/.rels": '<Relationships><Relationship Id="w" Target="xl/'
        f'workbook.xml" Type="{kind}/officeDocument"/></Relationships>',
        "xl/workbook.xml": f'<workbook xmlns:r="{kind}"><sheets>'
        '<sheet name="A" sheetId="1" r:id="a"/></sheets></workbook>',
        "xl/_rels/workbook.xml.rels": '<Relationships><Relationship Id="a" '
        f'Type="{kind}/worksheet" Target="worksheets/a.xml"/></Relationships>',
        "xl/worksheets/a.xml": "<worksheet><sheetData>"
        + "".join(f"<row>{row}</row>" for row in cells)
        + "</sheetData></worksheet>",
    }


def parquet(records):
    sink = pyarrow.BufferOutputStream()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), sink)
    return sink.getvalue().to_pybytes()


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
    "words.csv": csv([("What we say", "What they say"), *PAIRS]),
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
    with pytest.warns(UserWarning, match="more tabs .* line 4"):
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
    "numbers.tsv": (tsv(enumerate(ENGLISH.splitlines())), "Column 1 .* '1'"),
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
    monkeypatch.setattr("allyouneed._reading.archives.ALWAYS_ALLOWED", 10**5)
    monkeypatch.setattr("allyouneed._reading.archives.MAX_RATIO", 100)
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
