"""Edit, rerun and export the chapters.

  draft NAME...    write chapters/NAME.ipynb as text, to drafts/NAME.py
  apply NAME...    write drafts back, then format, export and rerun them
  refresh [NAME]   rerun notebooks and store their outputs
  export [NAME]    export notebooks into src/
  set-up [NAME]    write the Colab set-up cell, without rerunning anything
  check            fail if src/ or a set-up cell is out of date

In a draft, the title after `# %%` is the cell's id. Exported files name it.
The set-up cell (see address.py) is left out of drafts, and put back here.
"""

import hashlib
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import jupytext
import nbformat
from address import place_set_up, without_set_up, write_set_up
from nbclient import NotebookClient
from nbdev.export import nb_export

ROOT = Path(__file__).resolve().parents[1]
PACKAGE = Path("src/allyouneed")
WRITTEN_DIRECTLY = {"__init__.py", "__main__.py"}
METADATA = {
    "kernelspec": {
        "display_name": "Python 3",
        "language": "python",
        "name": "python3",
    },
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}


def notebook_path(name, root=ROOT):
    return root / "chapters" / f"{name}.ipynb"


def tidy(paths, root=ROOT):
    for action in (["check", "--fix-only"], ["format"]):
        command = [sys.executable, "-m", "ruff", *action, "-q", "--no-cache"]
        subprocess.run([*command, *paths], cwd=root, check=True)


def draft(names):
    (ROOT / "drafts").mkdir(exist_ok=True)
    for name in names:
        notebook = nbformat.read(notebook_path(name), 4)
        notebook.cells = without_set_up(notebook.cells)
        for cell in notebook.cells:
            if cell.cell_type == "code":
                cell.metadata["title"] = cell.id
        notebook.metadata["jupytext"] = {
            "cell_markers": '"""',
            "notebook_metadata_filter": "-all",
        }
        jupytext.write(notebook, ROOT / f"drafts/{name}.py", fmt="py:percent")


def apply(names):
    for name in names:
        notebook = jupytext.read(ROOT / f"drafts/{name}.py", fmt="py:percent")
        notebook.metadata = nbformat.from_dict(METADATA)
        for cell in notebook.cells:
            digest = hashlib.sha256(cell.source.encode()).hexdigest()
            cell.id = cell.metadata.get("title", digest[:8])
            tags = cell.metadata.get("tags")
            cell.metadata = nbformat.from_dict({"tags": tags} if tags else {})
        place_set_up(notebook)
        nbformat.write(notebook, notebook_path(name))
    tidy([notebook_path(name) for name in names])
    export(names)
    refresh(names)


def refresh(names):
    for name in names:
        path = notebook_path(name)
        notebook = nbformat.read(path, 4)
        place_set_up(notebook)
        with tempfile.TemporaryDirectory() as folder:
            NotebookClient(
                notebook,
                timeout=600,
                record_timing=False,
                coalesce_streams=True,
                resources={"metadata": {"path": folder}},
            ).execute()
        notebook.metadata = nbformat.from_dict(METADATA)
        nbformat.write(notebook, path)
        print(f"Stored the outputs of {path.name}")


def set_up(names):
    write_set_up([notebook_path(name) for name in names])


def exported(names):
    """Each module that these notebooks export, as {path: text}."""
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        shutil.copy(ROOT / "pyproject.toml", root)
        (root / "chapters").mkdir()
        (root / PACKAGE).mkdir(parents=True)
        (root / PACKAGE / "__init__.py").touch()
        for name in names:
            copy = shutil.copy(notebook_path(name), notebook_path(name, root))
            nb_export(copy, lib_path=root / PACKAGE)
        tidy([root / PACKAGE], root)
        return {
            path.relative_to(root): path.read_text(encoding="utf-8")
            for path in (root / PACKAGE).rglob("*.py")
            if path.name not in WRITTEN_DIRECTLY
        }


def export(names):
    for path, text in exported(names).items():
        (ROOT / path).write_text(text, encoding="utf-8")


def check(names):
    lacking = [
        name
        for name in names
        if place_set_up(nbformat.read(notebook_path(name), 4))
    ]
    if lacking:
        sys.exit(
            f"The set-up cell is missing or stale in {', '.join(lacking)}. "
            "Run `python tools/notebooks.py set-up`."
        )
    wanted = exported(names)
    present = {
        path.relative_to(ROOT): path.read_text(encoding="utf-8")
        for path in (ROOT / PACKAGE).rglob("*.py")
        if path.name not in WRITTEN_DIRECTLY
        and not path.relative_to(ROOT / PACKAGE).parts[0].startswith("_")
    }
    stale = [p for p in wanted | present if wanted.get(p) != present.get(p)]
    if stale:
        sys.exit(
            f"Not what the chapters export: {', '.join(map(str, stale))}. "
            "Make the change in the notebook, then run `make export`."
        )
    print(f"All {len(wanted)} modules are what the chapters export.")


if __name__ == "__main__":
    commands = {f.__name__: f for f in (draft, apply, refresh, export, check)}
    commands["set-up"] = set_up
    if len(sys.argv) < 2 or sys.argv[1] not in commands:
        sys.exit(__doc__)
    everything = sorted(p.stem for p in (ROOT / "chapters").glob("*.ipynb"))
    commands[sys.argv[1]](sys.argv[2:] or everything)
