"""JSON, PO, XLIFF and TMX give their pairs, as their tools save them."""

import json
from xml.sax.saxutils import escape

import polib
import pytest
from corpora import ENGLISH, GERMAN, PAIRS, TURNED, save, tmx, unit

from allyouneed.tables import read_pairs

OBJECTS = [{"en": a, "de": b} for a, b in PAIRS]
SIDES = {"en": ENGLISH.splitlines(), "de": GERMAN.splitlines()}
WHOLES = {
    "objects": OBJECTS,
    "lists": PAIRS,
    "wrapped": {"version": 2, "data": OBJECTS},
    "nested": [{"translation": item} for item in OBJECTS],
    "by number": dict(enumerate(OBJECTS)),
    "columns": SIDES,
    "by key": {
        "en": {f"m{n}": a for n, (a, _) in enumerate(PAIRS)},
        "de": {f"m{n}": PAIRS[n][1] for n in reversed(range(6))},
    },
    "pandas": {k: dict(enumerate(side)) for k, side in SIDES.items()},
    "split": {"columns": ["en", "de"], "index": [*range(6)], "data": PAIRS},
}


def catalog(*extras):
    made = polib.POFile(wrapwidth=20)
    made.metadata = {"Language": "de_DE"}
    made += [polib.POEntry(msgid=a, msgstr=b, comment="x") for a, b in PAIRS]
    return "\n".join([str(made), *extras])


def xliff_1(units, languages='source-language="en-US" target-language="de"'):
    body = "\n".join(f'<trans-unit id="a"{u}</trans-unit>' for u in units)
    return (
        '<?xml version="1.0"?>\n<xliff version="1.2" xmlns="urn:oasis:names:'
        f'tc:xliff:document:1.2"><file {languages}><body><group>\n{body}\n'
        "</group></body></file></xliff>"
    )


def xliff_2(segments):
    body = "".join(f"<segment{s}</segment>" for s in segments)
    return (
        '<xliff version="2.0" srcLang="en" trgLang="de"><file id="f"><unit>'
        f"<notes><note>Be brief.</note></notes>{body}</unit></file></xliff>"
    )


def sides(source, target):
    return f"><source>{source}</source><target>{target}</target>"


SEGMENTS = [sides(*map(escape, pair)) for pair in PAIRS]
TEXTS = {f"{k}.json": json.dumps(v, indent=2) for k, v in WHOLES.items()} | {
    "one line.json": json.dumps(OBJECTS, ensure_ascii=False),
    "de.po": catalog(),
    "a.xlf": xliff_1(SEGMENTS),
    "b.xliff": xliff_2(SEGMENTS),
    "no target language.xlf": xliff_1(SEGMENTS, 'source-language="en"'),
}


@pytest.mark.parametrize("name", TEXTS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_each_gives_the_clean_pairs(tmp_path, name, encoding, ending):
    saved = TEXTS[name].replace("\n", ending).encode(encoding)
    path = save(tmp_path / name, saved)
    assert list(read_pairs(path)) == PAIRS
    if name != "lists.json":
        assert list(read_pairs(path, languages="de-en")) == TURNED


def test_a_catalog_gives_plurals_and_only_checked_translations(tmp_path):
    text = catalog(
        'msgid "One owl"\nmsgid_plural "%d owls"\n'
        'msgstr[0] "Eine Eule"\nmsgstr[1] "%d Eulen"\n',
        '#, fuzzy\nmsgid "Close"\nmsgstr "Nah"\n',
        'msgctxt "menu"\nmsgid "Open"\nmsgstr ""\n',
        '#~ msgid "Old"\n#~ msgstr "Alt"\n',
    )
    found = list(read_pairs(save(tmp_path / "de.po", text)))
    plurals = [("One owl", "Eine Eule"), ("%d owls", "%d Eulen")]
    assert found == [*PAIRS, *plurals, ("Open", "")]


def test_a_catalog_may_begin_with_many_untranslated_entries(tmp_path):
    empty = "".join(f'msgid "Item {n}"\nmsgstr ""\n\n' for n in range(150))
    path = save(tmp_path / "de.po", f'{empty}msgid "Yes"\nmsgstr "Ja"\n')
    assert [pair for pair in read_pairs(path) if all(pair)] == [("Yes", "Ja")]


def test_xliff_gives_only_its_own_translations(tmp_path):
    units = [
        sides('A <g id="1">big</g> owl.', 'Eine <g id="1">große</g> Eule.')
        + "<alt-trans><target>Ein Uhu.</target></alt-trans><note>Bird</note>",
        sides(*[f'{w} <x equiv-text="{{n}}"/>' for w in ("Page", "Seite")]),
        '><source>Open</source><target state="new">Open</target>',
        ' translate="no"' + sides("Acme", "Acme"),
        "><source>Yes.</source><seg-source><mrk>Yes.</mrk></seg-source>"
        "<target><mrk>Ja.</mrk></target>",
    ]
    assert list(read_pairs(save(tmp_path / "a.xlf", xliff_1(units)))) == [
        ("A big owl.", "Eine große Eule."),
        ("Page {n}", "Seite {n}"),
        ("Open", ""),
        ("Yes.", "Ja."),
    ]


@pytest.mark.parametrize(
    "saved, wanted",
    [
        ("Close the<ph>&lt;br/&gt;</ph>window.", "Close the window."),
        (r"Stop.<ph>\n</ph>Sit down.", "Stop. Sit down."),
        ("Open <ph>{0}</ph> now.", "Open {0} now."),
        ("Un<bpt>&lt;b&gt;</bpt>do<ept>&lt;/b&gt;</ept>.", "Undo."),
    ],
)
def test_a_memorys_codes(tmp_path, saved, wanted):
    path = save(tmp_path / "a.tmx", tmx([unit(en=saved, de="Ja.")]))
    assert list(read_pairs(path)) == [(wanted, "Ja.")]


@pytest.mark.parametrize("control", ["&#xB;", "&#31;", "\x0b"])
def test_a_control_character_costs_only_its_unit(tmp_path, control):
    good, bad = unit(en="Yes.", de="Ja."), unit(en=f"A{control}b.", de="C.")
    path = save(tmp_path / "a.tmx", tmx([good, bad, good]))
    with pytest.warns(UserWarning, match="control characters: line 3"):
        assert list(read_pairs(path)) == [("Yes.", "Ja.")] * 2


def test_xml_is_read_in_the_encoding_that_it_declares(tmp_path):
    text = tmx([unit(en="An owl.", ja="フクロウ。")])
    declared = text.replace('"1.0"', '"1.0" encoding="Shift_JIS"')
    path = save(tmp_path / "a.tmx", declared.encode("shift_jis"))
    assert list(read_pairs(path)) == [("An owl.", "フクロウ。")]
    with pytest.raises(ValueError, match="a.tmx is not valid XML"):
        list(read_pairs(save(path, text.encode("shift_jis"))))


@pytest.mark.parametrize(
    "name, content, words",
    [
        ("a.json", '[\n{"en": "A", "de": "B"},\n]', "Line [23] .* valid JSON"),
        ("a.json", '["A", "B"]', "Item 1 .* not a JSON object"),
        (
            "a.json",
            '{"Open": "Öffnen", "Save": "Sichern", "No": "Nein"}',
            "Open",
        ),
        ("a.json", '{"en": ["A", "B"], "de": ["C"]}', "differ in length"),
        ("a.po", "Dear Ann,", "not a PO file"),
        ("a.xml", "<resources/>", "we read TMX and XLIFF"),
        ("a.docx", "", ".docx file, which we don't read"),
        ("a.yaml", "a: b", ".yaml file, which we don't read"),
    ],
)
def test_another_format_is_named(tmp_path, name, content, words):
    with pytest.raises(ValueError, match=words):
        list(read_pairs(save(tmp_path / name, content)))
