"""Sphinx extension: the site's wheel, and how to run each chapter."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

from docutils import nodes
from site_data import write_data
from sphinx.application import Sphinx

from allyouneed import __version__

INSTALL_PAGE = "book/install"
WHEEL = f"allyouneed-{__version__}-py3-none-any.whl"
LINE = (
    '<p class="run-chapter" data-notebook="{name}" data-wheel="{wheel}">'
    'To run this chapter, {colab}<a href="../_sources/{page}.ipynb" download>'
    'download the notebook</a> and <a href="../{install}.html">open it in '
    "Jupyter or Colab</a>. Its first cell installs what it needs.</p>"
)


def colab_link(app: Sphinx, page: str) -> str:
    options = app.config.html_theme_options
    if not options.get("repository_url"):
        return ""
    repository = options["repository_url"].removeprefix("https://github.com/")
    return (
        f'<a href="https://colab.research.google.com/github/{repository}/blob/'
        f'{options["repository_branch"]}/{page}.ipynb">go to Colab</a>, or '
    )


def say_how_to_run(app: Sphinx, doctree: nodes.document, page: str) -> None:
    if page.startswith("chapters/"):
        line = LINE.format(
            name=Path(page).name,
            wheel=WHEEL,
            page=page,
            install=INSTALL_PAGE,
            colab=colab_link(app, page),
        )
        chapter = doctree.next_node(nodes.section)
        has_summary = isinstance(chapter[:2][-1], nodes.block_quote)
        chapter.insert(1 + has_summary, nodes.raw("", line, format="html"))


def offer_notebook(app: Sphinx, page: str, *_: object) -> None:
    if page.startswith("chapters/"):
        notebook = json.loads(Path(app.env.doc2path(page)).read_bytes())
        write_data(app, f"notebooks/{Path(page).name}", notebook)
        app.add_js_file("download.js")


def offer_wheel(
    app: Sphinx, page: str, template: str, context: dict[str, Any], _: object
) -> None:
    if page == INSTALL_PAGE:
        build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel"]
        subprocess.run(
            [*build, "-d", app.outdir],
            cwd=app.srcdir,
            check=True,
            stdout=subprocess.DEVNULL,
        )
        context["body"] = context["body"].replace("WHEEL", WHEEL)


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("doctree-resolved", say_how_to_run)
    app.connect("html-page-context", offer_notebook)
    app.connect("html-page-context", offer_wheel)
    return {"parallel_read_safe": True}
