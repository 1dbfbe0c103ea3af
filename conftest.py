"""Which tests run under `make test`, and which under `make test-slow`."""

import functools
import os

import pytest

from allyouneed.corpus import load_corpus


def pytest_addoption(parser):
    parser.addoption(
        "--slow",
        action="store_true",
        help="run only the slow tests, and the notebooks with heavy cells",
    )


def tags(item):
    cell = getattr(item, "cell", None)
    return cell.metadata.get("tags", []) if cell else []


def pytest_collection_modifyitems(config, items):
    heavy = {item.path for item in items if "heavy" in tags(item)}
    downloading = {i.path for i in items if "needs-multi30k" in tags(i)}
    kept, dropped = [], []
    for item in items:
        if item.path in downloading:
            item.add_marker("multi30k")
        slow = item.get_closest_marker("slow") is not None
        if config.getoption("--slow"):
            wanted = slow or item.path in heavy
        else:
            wanted = not slow and "heavy" not in tags(item)
        (kept if wanted else dropped).append(item)
    config.hook.pytest_deselected(items=dropped)
    items[:] = kept


@functools.cache
def why_no_multi30k():
    try:
        for name in ("multi30k", "multi30k-tok"):
            for split in ("validation", "test", "train"):
                load_corpus(name, split)
    except OSError as error:
        return f"Multi30k is needed. {error}"
    return None


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    if item.get_closest_marker("multi30k") and (reason := why_no_multi30k()):
        if os.environ.get("CI"):
            pytest.fail(reason, pytrace=False)
        # A mark, since nbval can't report a skip that is raised.
        item.add_marker(pytest.mark.skip(reason))
