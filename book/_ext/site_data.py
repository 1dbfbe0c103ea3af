"""Writes data for `book.data`, in book/_static/book.js, to load."""

import json
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx


def write_data(app: Sphinx, name: str, value: Any) -> None:
    path = Path(app.outdir) / f"_static/data/{name}.js"
    path.parent.mkdir(parents=True, exist_ok=True)
    script = f"book.loaded[{json.dumps(name)}] = {json.dumps(value)};\n"
    path.write_text(script, encoding="utf-8")
