"""The reader's model: one page, one module, and the package's translations."""

import ast
import json
import sys
from pathlib import Path

import pytest

from allyouneed import Translator, plain, toy
from allyouneed._book.inspecting import bundled

ROOT = Path(__file__).parents[1]
MODULE = Path(plain.__file__).read_text(encoding="utf-8")
CELLS = json.loads((ROOT / "chapters/one-page.ipynb").read_bytes())["cells"]
PAGE = "\n".join(
    "".join(cell["source"]) for cell in CELLS if cell["id"].startswith("model")
)


def definitions(code):
    """Each class and function, without docstrings and type hints."""
    tree = ast.parse(code)
    for node in ast.walk(tree):
        if isinstance(node, ast.arg):
            node.annotation = None
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            node.returns = None
            node.body = node.body[bool(ast.get_docstring(node)) :]
    return {n.name: ast.unparse(n) for n in tree.body if hasattr(n, "name")}


def test_the_one_page_is_the_exported_module():
    assert len(definitions(PAGE)) > 15
    assert definitions(PAGE) == definitions(MODULE)
    tokens = "PAD, UNK, BOS, EOS = range(4)"
    assert tokens in PAGE and tokens in MODULE


def test_both_are_short():
    assert len(MODULE.splitlines()) <= 250
    assert sum(map(bool, PAGE.splitlines())) <= 155


@pytest.mark.parametrize("code", [MODULE, PAGE], ids=["module", "page"])
def test_both_import_only_torch_and_the_standard_library(code):
    imported = {
        getattr(node, "module", node.names[0].name).split(".")[0]
        for node in ast.walk(ast.parse(code))
        if isinstance(node, ast.Import | ast.ImportFrom)
    }
    assert imported - sys.stdlib_module_names == {"torch"}


def test_the_bundled_weights_give_the_packages_greedy_translations():
    sentences = [source for source, _ in toy.pairs(20)]
    sentences += ["We sold 48213 tickets to Ahmed.", "Is that your bicycle?"]
    model, tokenizer = bundled()
    ours = [
        tokenizer.decode(plain.greedy(model, tokenizer.encode(sentence)))
        for sentence in sentences
    ]
    translator = Translator.load(device="cpu")
    assert ours == translator.translate(sentences, beam=1, repair=False)
