"""Record the repository's address, for Colab's buttons and set-up cells.

  make address URL=https://github.com/OWNER/REPOSITORY [BRANCH=main]

The address is kept in _config.yml. No notebook is rerun.
"""

import re
import sys
from pathlib import Path

import nbformat
import yaml

ROOT = Path(__file__).resolve().parents[1]
CONFIG = ROOT / "_config.yml"
COLAB = "https://colab.research.google.com"
GITHUB = re.compile(
    r"(?:https://|git@|ssh://git@)github\.com[/:]"
    r"([\w-]+/[\w.-]+?)(?:\.git)?/?",
    re.ASCII,
)
BRANCH = re.compile(r"\w[\w./-]*", re.ASCII)

# The HTML hides these by their tags. Jupyter and Colab each need metadata.
HIDING_TAGS = {"hide-cell", "hide-input", "remove-input", "remove-cell"}
FOLDED = {"cellView": "form", "jupyter": {"source_hidden": True}}

SET_UP_ID = "colab-set-up"
# A download from the site fills in `wheel`: see book/_static/download.js.
# Its imports are inside a function, so that no chapter comes to rely on them.
SET_UP = """\
# @title Install the book's package, if need be { display-mode: "form" }
def install_if_missing(address, wheel):
    import importlib.metadata
    import importlib.util
    import os
    import subprocess
    import sys

    found = importlib.util.find_spec("allyouneed")
    if found and found.origin:  # a mere folder of that name has no origin
        return
    if os.environ.get("ALLYOUNEED_ADDRESS"):
        address, wheel = os.environ["ALLYOUNEED_ADDRESS"], ""
    source = wheel or address and "git+" + address.removeprefix("git+")
    advice = "The book's page Install has the package's wheel, and the steps."
    if not source:
        raise RuntimeError(f"The package allyouneed is missing. {advice}")
    wanted = [f"allyouneed[chapters] @ {source}"]
    if importlib.util.find_spec("torch"):  # pinned, so that pip leaves it be
        wanted.append("torch==" + importlib.metadata.version("torch"))
    print("Installing allyouneed, which may take a few minutes.")
    command = [sys.executable, "-m", "pip", "install", "-q", *wanted]
    pip = subprocess.run(command, capture_output=True, text=True)
    if pip.returncode:
        raise RuntimeError(f"pip failed. {advice}\\n{pip.stderr}")
    importlib.invalidate_caches()


install_if_missing(
    address="{address}",
    wheel="",
)"""


def set_up_cell():
    """The first code cell of every chapter, with the recorded address."""
    config = yaml.safe_load(CONFIG.read_text(encoding="utf-8"))
    url, branch = config["repository"]["url"], config["repository"]["branch"]
    return nbformat.v4.new_code_cell(
        SET_UP.replace("{address}", f"{url}@{branch}" if url else ""),
        id=SET_UP_ID,
        execution_count=1,
        metadata=nbformat.from_dict({**FOLDED, "tags": ["remove-cell"]}),
    )


def without_set_up(cells):
    return [cell for cell in cells if cell.id != SET_UP_ID]


def folded(cell):
    if HIDING_TAGS.isdisjoint(cell.metadata.get("tags", [])):
        return cell
    return nbformat.from_dict(cell | {"metadata": cell.metadata | FOLDED})


def place_set_up(notebook):
    """Put the cell after the title, and fold what the HTML hides.

    Returns whether that changed anything.
    """
    cells = list(map(folded, without_set_up(notebook.cells)))
    if len(cells) == len(notebook.cells):
        # The new cell does nothing here, so it may count as having run first.
        for cell in cells:
            for counted in (cell, *cell.get("outputs", [])):
                if counted.get("execution_count"):
                    counted.execution_count += 1
    has_title = bool(cells) and cells[0].cell_type == "markdown"
    cells.insert(1 if has_title else 0, set_up_cell())
    changed = cells != notebook.cells
    notebook.cells = cells
    return changed


def write_set_up(paths):
    """Bring these notebooks' set-up cells up to date, without rerunning."""
    written = 0
    for path in paths:
        notebook = nbformat.read(path, 4)
        if place_set_up(notebook):
            nbformat.write(notebook, path)
            written += 1
    print(f"Wrote the set-up cell of {written} of {len(paths)} notebooks.")


def record(url, branch="main"):
    found = GITHUB.fullmatch(url)
    if not found:
        sys.exit(
            f"{url!r} is not a repository on GitHub, which Colab's buttons "
            "need. Give URL=https://github.com/OWNER/REPOSITORY."
        )
    if not BRANCH.fullmatch(branch):
        sys.exit(f"{branch!r} can't be used as a branch. Try BRANCH=main.")
    url = f"https://github.com/{found[1]}"
    text = CONFIG.read_text(encoding="utf-8")
    for key, value in {
        "url": url,
        "branch": branch,
        "colab_url": COLAB,
    }.items():
        text, count = re.subn(
            rf"(?m)^  {key}:.*$", f'  {key}: "{value}"', text
        )
        if count != 1:
            sys.exit(f"{CONFIG.name} should have one `{key}:`, not {count}.")
    CONFIG.write_text(text, encoding="utf-8")
    print(f"Recorded {url}, branch {branch}, in {CONFIG.name}.")
    write_set_up(sorted(ROOT.glob("chapters/*.ipynb")))
    print("Commit and push the changes: Colab opens the notebooks on GitHub.")


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3) or not sys.argv[1]:
        sys.exit(__doc__)
    record(*sys.argv[1:])
