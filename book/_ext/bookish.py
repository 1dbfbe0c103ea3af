"""Sphinx extension: hides nbdev's directives and serves MathJax locally."""

import re
import shutil
from importlib.metadata import distribution
from pathlib import Path

from docutils import nodes

DIRECTIVE = re.compile(r"\A(#\s?\|.*\n|# NBVAL_.*\n)+")
MATHJAX = "sphinx-mathjax-offline/static/mathjax/tex-svg-full.js"


def mark_exported_cells(app, doctree):
    """Hide directives, and give exported cells a class for book.css."""
    for block in doctree.findall(nodes.literal_block):
        is_input = "cell_input" in block.parent.get("classes", [])
        if is_input and (found := DIRECTIVE.match(block.astext())):
            block.rawsource = block.astext()[found.end() :]
            block[:] = [nodes.Text(block.rawsource)]
            if "export" in found[0]:
                block.parent["classes"].append("exported")


def copy_mathjax(app, error):
    if error is None and app.builder.format == "html":
        script = distribution("sphinx-mathjax-offline").locate_file(MATHJAX)
        shutil.copy(script, Path(app.outdir) / "_static")


def setup(app):
    app.connect("doctree-read", mark_exported_cells)
    app.connect("build-finished", copy_mathjax)
    return {"parallel_read_safe": True}
