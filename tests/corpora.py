"""A few pairs, and the ways in which they are saved."""

import json
import zipfile
from xml.sax.saxutils import escape

import pyarrow
import pyarrow.parquet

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
