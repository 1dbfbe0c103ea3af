"""The address, the set-up cell, and a chapter alone in a bare environment."""

import importlib.metadata
import importlib.util
import json
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from types import SimpleNamespace

import nbformat
import pytest
from nbclient import NotebookClient
from nbformat.v4 import (
    new_code_cell,
    new_markdown_cell,
    new_notebook,
    new_output,
)

ROOT = Path(__file__).parents[1]
BIN = Path(sys.executable).parent
URL = "https://github.com/some-one/a.book"


def run(*command, cwd):
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True)


def make_address(folder, *settings):
    make = "make", "-o", ".venv/.installed", f"BIN={BIN}", "URL=", "BRANCH="
    return run(*make, "address", *settings, cwd=folder)


def tool(folder, *arguments):
    return run(sys.executable, "tools/notebooks.py", *arguments, cwd=folder)


def cells_of(folder, name="sum"):
    return nbformat.read(folder / f"chapters/{name}.ipynb", 4).cells


def contents(folder):
    paths = [folder / "_config.yml", *folder.glob("chapters/*")]
    return {path.name: path.read_bytes() for path in paths}


@pytest.fixture
def scratch(tmp_path):
    """A repository with no address, and one chapter with no set-up cell."""
    shutil.copytree(ROOT / "tools", tmp_path / "tools")
    for name in "Makefile", "pyproject.toml":
        shutil.copy(ROOT / name, tmp_path)
    config = (ROOT / "_config.yml").read_text(encoding="utf-8")
    blank = re.sub(r"(?m)^(  (colab_)?url:).*", r'\1 ""', config)
    (tmp_path / "_config.yml").write_text(blank, encoding="utf-8")
    # A rerun would put this right.
    five = new_output("execute_result", {"text/plain": "5"}, execution_count=1)
    cells = [
        new_markdown_cell("# A sum"),
        new_code_cell("2 + 2", id="sum", execution_count=1, outputs=[five]),
    ]
    notebook = new_notebook(cells=cells)
    notebook.metadata.language_info = {"name": "python"}
    (tmp_path / "_toc.yml").write_text("format: jb-book\nroot: chapters/sum\n")
    (tmp_path / "chapters").mkdir()
    nbformat.write(notebook, tmp_path / "chapters/sum.ipynb")
    return tmp_path


def test_the_address_reaches_the_chapters_without_a_rerun(scratch):
    assert make_address(scratch, f"URL={URL}").returncode == 0
    title, set_up, cell = cells_of(scratch)
    assert title.source == "# A sum"
    assert f'address="{URL}@main"' in set_up.source
    assert (set_up.execution_count, cell.execution_count) == (1, 2)
    assert cell.outputs[0].execution_count == 2
    assert cell.outputs[0].data == {"text/plain": "5"}

    before = contents(scratch)
    make_address(scratch, "URL=git@github.com:some-one/a.book.git")
    assert contents(scratch) == before

    make_address(scratch, f"URL={URL}-moved/", "BRANCH=2.0")
    _, set_up, same = cells_of(scratch)
    assert f'address="{URL}-moved@2.0"' in set_up.source
    assert same == cell
    for check in ["check"], ["format", "--check"]:
        linted = run(BIN / "ruff", *check, "chapters", cwd=scratch)
        assert linted.returncode == 0, linted.stdout


@pytest.mark.parametrize(
    "settings",
    [
        [],
        ["URL=allyouneed"],
        ["URL=https://example.org/some-one/book"],
        [f"URL={URL}/tree/main"],
        [f"URL={URL}", 'BRANCH=my "best" one'],
    ],
)
def test_a_bad_address_changes_nothing(scratch, settings):
    before = contents(scratch)
    made = make_address(scratch, *settings)
    assert made.returncode != 0
    assert "URL=https://github.com/OWNER" in made.stderr or (
        "BRANCH=main" in made.stderr
    )
    assert "Traceback" not in made.stderr
    assert contents(scratch) == before


def test_check_fails_while_a_set_up_cell_is_missing_or_stale(scratch):
    assert "missing or stale in sum" in tool(scratch, "check").stderr
    tool(scratch, "set-up")
    assert tool(scratch, "check").returncode == 0
    assert "github" not in cells_of(scratch)[1].source

    config = scratch / "_config.yml"
    config.write_text(config.read_text().replace(' url: ""', f" url: {URL}"))
    assert "missing or stale in sum" in tool(scratch, "check").stderr


def test_a_draft_leaves_the_cell_out_and_applying_it_puts_it_back(scratch):
    tool(scratch, "set-up")
    set_up = cells_of(scratch)[1]
    tool(scratch, "draft", "sum")
    assert "install" not in (scratch / "drafts/sum.py").read_text()
    applied = tool(scratch, "apply", "sum")
    assert applied.returncode == 0, applied.stderr
    _, again, cell = cells_of(scratch)
    assert again == set_up  # so, with the package here, it printed nothing
    assert cell.outputs[0].data == {"text/plain": "4"}


@pytest.fixture
def set_up(monkeypatch):
    """Run a chapter's set-up cell among pretended packages, with no pip."""
    source = cells_of(ROOT, "tour")[1].source
    monkeypatch.delenv("ALLYOUNEED_ADDRESS", raising=False)

    def installs(address, status=0, wheel="", **origins):
        commands = []

        def pip(command, **options):
            commands.append(command)
            return SimpleNamespace(returncode=status, stderr="no such branch")

        def find_spec(name):
            if name in origins:
                return SimpleNamespace(origin=origins[name])

        with monkeypatch.context() as patch:
            patch.setattr(importlib.util, "find_spec", find_spec)
            patch.setattr(importlib.metadata, "version", lambda _: "2.7+cu1")
            patch.setattr(subprocess, "run", pip)
            cell = source.replace('wheel=""', f'wheel="{wheel}"')
            exec(re.sub('address=".*"', f'address="{address}"', cell), {})
        return [word for command in commands for word in command[5:]]

    return installs


def test_the_cell_installs_only_what_is_missing(set_up, monkeypatch):
    package = f"allyouneed[chapters] @ git+{URL}"
    assert set_up(URL, allyouneed="__init__.py") == []
    assert set_up(URL) == [package]
    assert set_up(URL, allyouneed=None) == [package]  # a folder of that name
    assert set_up(URL, torch="__init__.py") == [package, "torch==2.7+cu1"]
    wheel = "https://example.org/book/allyouneed.whl"
    for address in "", URL:
        assert set_up(address, wheel=wheel) == [
            f"allyouneed[chapters] @ {wheel}"
        ]
    monkeypatch.setenv("ALLYOUNEED_ADDRESS", f"git+{URL}-fork")
    assert set_up(URL) == set_up("", wheel=wheel) == [f"{package}-fork"]


def test_the_cell_says_why_it_cannot_install(set_up):
    with pytest.raises(RuntimeError, match="page Install has"):
        set_up("")
    with pytest.raises(RuntimeError, match="no such branch"):
        set_up(URL, status=1)


@pytest.mark.slow
def test_a_page_has_a_button_only_once_there_is_an_address(scratch):
    for name in "book/_ext", "book/_static", "book/_templates":
        shutil.copytree(ROOT / name, scratch / name)

    def page():
        build = BIN / "jupyter-book", "build", ".", "--all", "-qW"
        built = run(*build, cwd=scratch)
        assert built.returncode == 0, built.stdout + built.stderr
        return (scratch / "_build/html/chapters/sum.html").read_text("utf-8")

    tool(scratch, "set-up")
    assert not re.search(r"colab\.research|github\.com|install_if", page())
    make_address(scratch, f"URL={URL}")
    assert (
        "https://colab.research.google.com/github/some-one/a.book/"
        "blob/main/chapters/sum.ipynb"
    ) in page()


@pytest.fixture
def bare(tmp_path, monkeypatch):
    """A kernel named "bare" that has torch and nothing of ours."""
    for name in "PYTHONPATH", "ALLYOUNEED_DATA":
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PIP_CONSTRAINT", str(ROOT / "constraints.txt"))
    monkeypatch.setenv("PIP_COMPILE", "false")
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    folder = tmp_path / "environment"
    python = str(folder / "bin/python")
    subprocess.check_call([sys.executable, "-m", "venv", folder])
    for package in "torch==2.13.0", "ipykernel":
        subprocess.check_call([python, "-m", "pip", "install", "-q", package])
    launch = [python, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    kernel = {"argv": launch, "display_name": "bare", "language": "python"}
    (tmp_path / "kernels/bare").mkdir(parents=True)
    (tmp_path / "kernels/bare/kernel.json").write_text(json.dumps(kernel))
    yield next(folder.glob("lib/python*/site-packages"))
    shutil.rmtree(folder)


@pytest.mark.slow
def test_a_downloaded_chapter_runs_in_a_bare_environment(
    bare, page, home, tmp_path, monkeypatch
):
    def set_up_outputs(name):
        page.goto(f"{home}chapters/{name}.html")
        with page.expect_download() as download:
            page.get_by_role("link", name="download the notebook").click()
        path = tmp_path / name / download.value.suggested_filename
        download.value.save_as(path)
        assert path.name == f"{name}.ipynb"
        notebook = NotebookClient(
            nbformat.read(path, 4),
            kernel_name="bare",
            timeout=900,
            resources={"metadata": {"path": path.parent}},
        ).execute()
        return notebook.cells[1].outputs

    torch_file = bare / "torch/__init__.py"
    written = torch_file.stat().st_ctime_ns
    assert "Installing allyouneed" in set_up_outputs("attention")[0].text
    [origin] = bare.glob("allyouneed-*/direct_url.json")
    assert json.loads(origin.read_bytes())["url"].startswith(home)
    assert set_up_outputs("tour") == []

    # An old pip takes a named package only from a URL that has a host.
    local = ROOT.as_uri().replace("file://", "file://localhost")
    monkeypatch.setenv("ALLYOUNEED_ADDRESS", local)
    for folder in list(bare.glob("allyouneed*")):
        shutil.rmtree(folder)
    assert "Installing allyouneed" in set_up_outputs("devices")[0].text
    assert json.loads(origin.read_bytes())["vcs_info"]["vcs"] == "git"
    assert torch_file.stat().st_ctime_ns == written
    assert not (bare / "nbdev").exists()


@pytest.mark.slow
def test_the_install_page_links_to_the_wheel(page, home):
    page.goto(f"{home}book/install.html")
    with page.expect_download() as download:
        page.locator("article a[href$='.whl']").click()
    assert download.value.suggested_filename in page.inner_text("article")
    assert zipfile.is_zipfile(download.value.path())


def test_solutions_and_drawing_code_are_folded_in_jupyter_and_colab():
    for path in ROOT.glob("chapters/*.ipynb"):
        for cell in nbformat.read(path, 4).cells:
            drawn = "remove-input" in cell.metadata.get("tags", [])
            if drawn or "# Solution" in cell.source:
                assert cell.metadata.jupyter.source_hidden, (path, cell.id)
                assert cell.metadata.cellView == "form"
