"""A document comes back as the same document, in the other language.

The scripted model writes each word backwards, so that a test shows exactly
what was translated, and `read` shows what the model was given.
"""

import re
import textwrap
from pathlib import Path

import polib
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from allyouneed import Translator, evaluate, toy
from allyouneed._translating.formats import parts_of

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:allyouneed")
with_fixtures = settings(
    suppress_health_check=[HealthCheck.function_scoped_fixture]
)
ROOT = Path(__file__).parents[1]


def backwards(text):
    return re.sub(r"\b[A-Z]?[a-z]+\b", lambda word: word[0][::-1], text)


@pytest.fixture
def mirror(scripted, monkeypatch):
    """Its marks are placed by their place in the sentence."""
    translator = scripted(backwards)
    monkeypatch.setattr(
        "allyouneed._translating.alignment.has_attention", lambda _: False
    )
    monkeypatch.setattr(Translator, "load", lambda *_, **__: translator)
    return translator


def assert_translates(mirror, format, document, read):
    """In `document`, what is to be translated stands between « and »."""
    source = re.sub("[«»]", "", document)
    wanted = re.sub("(?s)«(.*?)»", lambda m: backwards(m[1]), document)
    [found] = mirror.translate([source], format=format, repair=False)
    assert found.split("\n") == wanted.split("\n")
    assert sorted(mirror.read) == sorted(read)


@pytest.mark.parametrize(
    ("line", "read"),
    [
        ("    «Open it.»", ["Open it."]),
        ("  - [x] «Open it.»", ["Open it."]),
        ("> 12. «Open it.»", ["Open it."]),
        ("## «Open it»", ["Open it"]),
        ("«Name»\t«Price»\t\t«The colour»", ["Name", "Price", "The colour"]),
        ("«One.»\n\n  «Two.»", ["One.", "Two."]),
        ("<p>«We bake. We sell.»</p>", ["We bake.", "We sell."]),
        ("<td>«Name»</td><td>«Price»</td>", ["Name", "Price"]),
        ("«Press the **red** one.»", ["Press the red one."]),
        ("«Read» [«the guide»](a/b.md) «now.»", ["Read the guide now."]),
        ('«Hit» <a href="/a b">«this link»</a>.', ["Hit this link."]),
        ("«Run» `make clean` «first.»", ["Run XA first."]),
        ("«Run» <code>make all</code> «for» <name>.", ["Run XA for XB."]),
        ("«Salt» &amp; «pepper»", ["Salt & pepper"]),
        ("<i>«It goes on»", ["It goes on"]),
        ("«to here.»</i>", ["to here."]),
        (
            "«See» a_b_c, __d__ «and» 5 * 3 \\* 2",
            ["See a_b_c, __d__ and 5 * 3 \\* 2"],
        ),
    ],
)
def test_plain_text_keeps_its_layout_and_marks(mirror, line, read):
    assert_translates(mirror, "text", line, read)


def test_soft_hyphens_and_a_last_newline_are_not_text(mirror):
    assert mirror.translate(["A gar\xadden.\n"]) == ["A nedrag."]


def test_without_paragraphs_a_line_is_read_as_it_is(mirror):
    mirror.translate(["- Go **on**. Go."], paragraphs=False)
    assert mirror.read == ["- Go **on**. Go."]


SENTENCES = [source for source, _ in toy.pairs(60)]


@pytest.mark.parametrize("width", [40, 72, 100])
@pytest.mark.parametrize(
    "indents", [("", ""), ("    ", ""), ("- ", "  "), ("> ", "> ")]
)
def test_wrapped_prose_is_read_by_paragraph(mirror, width, indents):
    shape = dict(
        zip(["initial_indent", "subsequent_indent"], indents, strict=True)
    )
    paragraphs = (" ".join(SENTENCES[i : i + 6]) for i in range(0, 60, 6))
    text = "\n\n".join(textwrap.fill(p, width, **shape) for p in paragraphs)
    assert mirror.translate([text]) == [backwards(text)]
    assert sorted(mirror.read) == sorted(SENTENCES)


def test_a_short_translation_still_has_a_line_for_each_line(scripted):
    text = textwrap.fill(SENTENCES[0][:-1] + " and so on" * 20 + ".", 50)
    [found] = scripted(lambda source: "Und so.").translate([text])
    assert found.count("\n") == text.count("\n") and found.split() == [
        "Und",
        "so.",
    ]


@pytest.mark.parametrize(
    "lines",
    [
        ["apple", "banana split", "cherry", "the end."],
        SENTENCES,
        [s.rstrip(".") for s in SENTENCES],
        [s.lower().rstrip(".") for s in SENTENCES],
        [
            s.lower().replace(".", " ." * (i % 9 > 0))
            for i, s in enumerate(SENTENCES)
        ],
        [
            s[:-1] if i % 7 == 0 else s.lower() if i % 7 == 1 else s
            for i, s in enumerate(SENTENCES)
        ],
    ],
)
def test_a_word_list_or_a_corpus_is_never_joined(mirror, lines):
    mirror.translate(["\n".join(lines)])
    assert sorted(mirror.read) == sorted(lines)


def test_a_list_of_lines_and_a_test_set_are_never_joined(mirror):
    lines = textwrap.wrap(SENTENCES[0][:-1] + " and so on" * 20 + ".", 50)
    mirror.translate(lines)
    evaluate(mirror, [(line, "Ja.") for line in lines])
    assert sorted(mirror.read) == sorted(lines * 2)


def test_a_sentence_is_not_cut_where_a_block_of_lines_ends(
    cli, mirror, tmp_path
):
    text = textwrap.fill(" ".join(SENTENCES * 14), 72)
    assert text.count("\n") > 512
    (tmp_path / "a").write_text(text)
    done = cli("translate", "--input", tmp_path / "a")
    assert done.out.split() == backwards(text).split()
    assert done.out.count("\n") == text.count("\n") + 1
    assert set(mirror.read) == set(SENTENCES)
    assert cli("translate", stdin=text.encode()).out == done.out


MARKDOWN = """\
---
title: Stays
---
# «Getting started» #

«It can» **«find old files»** «and
delete them». «Read» [«the guide»](<a b.md> "Title") «or» [«that»][key].

«Under»
=====

```python
print("old files")
```

    indented code

- [ ] «Run» ``a ` b`` «at» <https://a.org>.
  1. «Go on,
     go on.»

| «Option» | «Meaning» |
|---|:-:|
| `a\\|b` | «Not» \\*«bold»\\* |

«It is old»[^1]«, we say.»

[^1]: «A note.»

$$
sin x
$$

> «One line»  
> «Next line»

![«A dog»](dog.png)

<p align="center">«In html»</p>

[key]: https://a.org "Stays"
"""  # noqa: W291


def test_markdown(mirror):
    read = ["Getting started", "It can find old files and delete them."]
    read += [
        "Read the guide or that.",
        "Under",
        "Run XA at XB.",
        "Go on, go on.",
    ]
    read += ["Option", "Meaning", "XA", "Not *bold*", "One line", "Next line"]
    assert_translates(
        mirror,
        "markdown",
        MARKDOWN,
        [*read, "A dog", "In html", "It is old, we say.", "A note."],
    )


def test_a_link_that_is_its_own_key_keeps_that_key(mirror):
    [found] = mirror.translate(
        ["See [guide].\n\n[guide]: a.md"], format="markdown"
    )
    assert found == "eeS [ediug][guide].\n\n[guide]: a.md"


HTML = """\
<!DOCTYPE html>
<html lang=en><head><title>«My garden»</title>
<style>p { color: red }</style><script>if (a < b) go("<p>Stay</p>")</script>
</head><!-- Stays -->
<nav><a href=a>«Home»</a> | <a href=b>«About»</a></nav>
<P class='a'>
  «We like» <b>«red» <i>«roses»</i></b> «and
  old» <img src=a.png alt="Stays"> «trees.»
<p>«Type» <kbd>ls</kbd> «or» <span translate="no"><span>Oak</span></span>.
<p>«The dog»<a href=n><sup>[1]</sup></a> «sleeps.»
<pre>Stays <b>too</b></pre>
<p>«Main street»<br>«Old town» &amp; &lt;«script»&gt;</p>
"""


def test_html(mirror):
    read = ["My garden", "Home", "About", "We like red roses and old trees."]
    read += [
        "Type XA or XB.",
        "Main street",
        "Old town & <script>",
        "The dog sleeps.",
    ]
    assert_translates(mirror, "html", HTML, read)


def test_what_a_model_writes_into_a_page_stays_text(scripted):
    translator = scripted(lambda source: "<b>Grüße & so")
    page = '<meta charset="ISO-8859-1"><p>{}</p>'
    [found] = translator.translate([page.format("Hi")], format="html")
    assert found == page.format("&lt;b>Gr&#252;&#223;e &amp; so")


SRT = """\
1
00:00:01,000 --> 00:00:03,500 X1:10
«We said that we would
never come back.»

2
00:00:04,000 --> 00:00:06,200
{\\an8}<font color="red"><i>«Where is he?»</i></font>
3
00:00:07,000 --> 00:00:09,000
<i>- «Hungry?»</i>
- «Not yet.»
"""
VTT = """\
WEBVTT - Stays

NOTE Stays too

STYLE
::cue { color: red }

first
00:01.000 --> 00:03.500 align:start line:0
<v Tom>«We said that we would
never come back.»

00:04.000 --> 00:06.200
<v Ann><c.loud>«Where is he?»</c></v>
<v Tom>«Hungry?»</v>

00:07.000 --> 00:09.000
«Not» <00:08.000>«yet.»
"""


@pytest.mark.parametrize(("format", "document"), [("srt", SRT), ("vtt", VTT)])
def test_subtitles(mirror, format, document):
    read = ["We said that we would never come back.", "Where is he?"]
    assert_translates(mirror, format, document, [*read, "Hungry?", "Not yet."])


PO = r"""msgid ""
msgstr ""
"Content-Type: text/plain; charset=CHARSET\n"
"Plural-Forms: nplurals=3; plural=n%3;\n"

#: main.c:42
#, c-format
msgctxt "menu"
msgid "Open \"%s\" now: "
msgstr ""

msgid "Done"
msgstr "Fertig"

msgid "One file\n"
msgid_plural "Many files\n"
msgstr[0] ""
msgstr[1] "Zwei Dateien\n"

#~ msgid "Gone"
#~ msgstr ""
"""


def test_po(mirror):
    found = polib.pofile(*mirror.translate([PO], format="po"))
    new, old, plural, gone = found
    assert [e.msgid for e in found] == [e.msgid for e in polib.pofile(PO)]
    assert (new.msgstr, new.flags) == (
        'nepO "%s" won: ',
        ["fuzzy", "c-format"],
    )
    assert (new.msgctxt, new.occurrences) == ("menu", [("main.c", "42")])
    assert (old.msgstr, old.fuzzy, gone.msgstr) == ("Fertig", False, "")
    forms = ["enO elif\n", "Zwei Dateien\n", "ynaM selif\n"]
    assert list(plural.msgstr_plural.values()) == forms and plural.fuzzy
    assert found.encoding == "UTF-8"


@pytest.mark.parametrize(
    "path", sorted(ROOT.glob("book/**/*.md")), ids=lambda p: p.stem
)
def test_the_books_own_pages_keep_their_structure(mirror, path):
    def structure(text):
        blocks = MarkdownIt().enable("table").parse(text)
        marks = (t for b in blocks for t in b.children or [])
        kept = [
            (t.type, str(t.attrs), t.content * (t.type == "code_inline"))
            for t in marks
            if t.type not in ("text", "softbreak")
        ]
        return [
            (b.type, b.content * (b.type == "fence")) for b in blocks
        ], sorted(kept)

    text = path.read_text(encoding="utf-8")
    [found] = mirror.translate([text], format="markdown", repair=False)
    assert found != text and structure(found) == structure(text)


@given(
    st.lists(
        st.sampled_from(
            [*'<>/&;!- \n"=', "p", "b", "script", "<p>", "</b>", "<!--", "-->"]
        )
    ).map("".join)
)
def test_the_parts_of_any_page_add_up_to_it(page):
    assert "".join(part.raw for part in parts_of(page, "html", True)) == page


words = st.sampled_from(
    ["Owl", "sees", "the.", "7", "<img>", "<code>a b</code>", ""]
)
marked = st.recursive(
    words,
    lambda inner: st.builds(
        lambda tag, parts: f"<{tag}>{' '.join(parts)}</{tag}>",
        st.sampled_from(["a", "b", "i"]),
        st.lists(inner, max_size=3),
    ),
    max_leaves=8,
)


@with_fixtures
@given(
    st.lists(marked, max_size=4),
    st.lists(st.sampled_from(["Ja", "so,", "XA", "."]), max_size=6),
)
def test_no_mark_is_lost_or_unbalanced_whatever_the_model_writes(
    scripted, source, answer
):
    source = " ".join(source)
    translator = scripted(lambda _: " ".join(answer))
    [found] = translator.translate([source], format="html", repair=False)
    assert sorted(re.findall("<.*?>", found)) == sorted(
        re.findall("<.*?>", source)
    )
    found = found.replace("<img>", "")
    while "<" in found:
        found, count = re.subn(r"<(\w+)>[^<]*</\1>", "", found)
        assert count


def test_attention_places_a_mark_where_the_order_of_words_changes(small):
    lines = ["The cat knows that the dog **sees** the mouse."]
    [found] = small.translate(lines)
    assert found.endswith(" **sieht**.")
    assert small.candidates(lines, 2)[0][0].text == found


@pytest.mark.parametrize(
    ("name", "format", "text"),
    [
        ("a.MD", "markdown", MARKDOWN),
        ("a.htm", "html", HTML),
        ("a.srt", "srt", SRT),
        ("a.vtt", "vtt", VTT),
        ("a.pot", "po", PO),
        ("a", "text", "Go.\n\n"),
    ],
)
def test_a_file_is_known_by_its_name(
    cli, mirror, tmp_path, name, format, text
):
    text = re.sub("[«»]", "", text)
    [wanted] = mirror.translate(
        [text + "\n" * (format == "text")], format=format
    )
    saved = "\ufeff" + text.replace("\n", "\r\n")  # as on Windows
    for each in name, "other.txt":
        (tmp_path / each).write_bytes(saved.encode())
    assert cli("translate", "--input", tmp_path / name).out == wanted
    options = "--input", tmp_path / "other.txt", "--output", tmp_path / "b"
    assert cli("translate", *options, "--format", format).out == ""
    mirror.translate_file(tmp_path / name, tmp_path / "c")
    assert {(tmp_path / n).read_bytes() for n in "bc"} == {wanted.encode()}


def test_the_output_is_a_new_file_and_is_whole(
    cli, mirror, scripted, tmp_path
):
    source, out = tmp_path / "a.txt", tmp_path / "b.txt"
    source.write_text(text := "Go.\n" * 600 + "Stop.\n")
    (tmp_path / "link").symlink_to(source)
    options = "translate", "--input", source, "--output"
    for same in source, tmp_path / "link":
        cli(*options, same).assert_refused("exists already")

    def fails_at_the_end(source):
        if source == "Stop.":
            raise ValueError("No more.")
        return "Los."

    scripted(fails_at_the_end)
    cli(*options, out).assert_refused("No more")
    assert source.read_text() == text and len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize(
    ("name", "data", "options", "word"),
    [
        ("a.docx", b"PK\x03\x04", [], ".docx"),
        ("a.PDF", b"%PDF-1.7", ["--format", "text"], ".pdf"),
        ("a", b"%PDF-1.7\nText", [], "not UTF-8 text"),
        ("a", "Go.".encode("utf-16-le"), [], "--encoding"),
        ("a.srt", b"Go.", [], "no line has a timing"),
        ("a.htm", b"<b>" * 999 + b"Go", [], "nested tags"),
        ("a.htm", b"Go" + b"</b>" * 999, [], "nested tags"),
        ("a.po", b"Go.", [], "Syntax error"),
        ("a", b"Go.", ["--format", "tex"], "markdown, html"),
        (
            "a",
            b"Go.",
            ["--format", "po", "--candidates", 2],
            "only --format text",
        ),
    ],
)
def test_what_cannot_be_read_is_named(
    cli, mirror, tmp_path, name, data, options, word
):
    (tmp_path / name).write_bytes(data)
    cli("translate", "--input", tmp_path / name, *options).assert_refused(word)
