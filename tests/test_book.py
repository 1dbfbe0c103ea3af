"""The rules that hold the book and the package together."""

import ast
import importlib.util
import json
import re
from dataclasses import fields
from pathlib import Path

import pytest

import allyouneed
from allyouneed.corpus import load_corpus
from allyouneed.recipe import _NAMES, load_recipe

ROOT = Path(__file__).parents[1]
CHAPTERS = re.findall(r"chapters/(\S+)", (ROOT / "_toc.yml").read_text())


def text_of(chapter):
    return (ROOT / f"chapters/{chapter}.ipynb").read_text(encoding="utf-8")


def modules_in_order():
    found = (re.search(r"default_exp ([\w.]+)", text_of(c)) for c in CHAPTERS)
    return [match[1] for match in found if match]


def test_every_notebook_is_in_the_table_of_contents():
    notebooks = [path.stem for path in ROOT.glob("chapters/*.ipynb")]
    assert sorted(notebooks) == sorted(CHAPTERS)


def test_a_module_imports_only_from_earlier_chapters():
    modules = modules_in_order()
    for place, module in enumerate(modules):
        *package, name = "allyouneed", *module.split(".")
        source = ROOT.joinpath("src", *package, f"{name}.py").read_bytes()
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.ImportFrom):
                written = "." * node.level + (node.module or "")
                full = importlib.util.resolve_name(written, ".".join(package))
                top, _, needed = full.partition(".")
                # The private packages are written directly, in no chapter.
                if top == "allyouneed" and not needed.startswith(
                    ("_run", "_support")
                ):
                    needed = needed or node.names[0].name
                    assert needed in modules[:place], f"{module}: {needed}"


def test_the_manual_names_every_field_of_a_recipe():
    manual = (ROOT / "book/manual/recipes.md").read_text(encoding="utf-8")
    shapes = (fields(load_recipe(name).model) for name in _NAMES)
    for field in sum(shapes, fields(allyouneed.Recipe)):
        assert field.name == "model" or f"`{field.name}`" in manual


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_a_notebook_was_run_from_top_to_bottom(chapter):
    cells = json.loads(text_of(chapter))["cells"]
    counts = [c["execution_count"] for c in cells if c["cell_type"] == "code"]
    assert counts == list(range(1, len(counts) + 1))


@pytest.mark.multi30k
def test_no_notebook_quotes_the_corpus():
    book = "".join(map(text_of, CHAPTERS))
    book = re.sub(r"base64,[A-Za-z0-9+/=]+", "", book)
    words = re.findall(r"\w+", book.lower())
    runs = set(zip(*(words[i:] for i in range(7)), strict=False))
    for split in ("train", "validation", "test"):
        for pair in load_corpus("multi30k", split):
            for sentence in pair:
                its = re.findall(r"\w+", sentence.lower())
                if tuple(its[:7]) in runs:
                    assert " ".join(its) not in " ".join(words)
