"""Takes every public path through a stand-in for a GPU.

The stand-in changes PyTorch, so this file runs as a program of its own, and
the tests read its report. `python tests/test_second_device.py PATH` shows one.
"""

import inspect
import json
import subprocess
import sys
import tempfile
import traceback
from pathlib import Path
from unittest.mock import patch

import pytest

if __name__ == "__main__":  # before the package imports `choose_device`
    import second_device

import torch
from device_paths import PATHS
from test_interface import public_things

from allyouneed.search import run_search

PLANTED = {
    "a mask on the CPU": (
        "allyouneed.model.causal_mask",
        lambda queries, keys, _: torch.ones(queries, keys).tril().bool(),
        "training",
    ),
    "a batch on the CPU": (
        "allyouneed.batching.Batch.to",
        lambda batch, _: batch,
        "translating",
    ),
}
# These hold no tensor, or are only a declaration.
NO_DEVICE = (
    *("config.", "corpus.", "evaluation.", "files.", "info.", "monitor."),
    *("recipe.", "tables.", "tokenizer.", "toy.", "device.choose_device"),
    *("architectures.register", "architectures.BaseModel.", "model.Search"),
    *("model.EncoderDecoder.", "batching.encode_pairs", "batching.group_by"),
    "optim.inverse_sqrt_schedule",
)


def short_search(predict, state, start, end, limits, *more):
    """An untrained model never stops, and the stand-in is slow."""
    return run_search(predict, state, start, end, limits.clamp(max=3), *more)


@patch("allyouneed.search.run_search", short_search)
def outcome(name, device):
    torch.manual_seed(0)
    with tempfile.TemporaryDirectory() as folder:
        return PATHS[name](device, Path(folder))


def assert_same(found, wanted):
    if isinstance(wanted, list | tuple):
        for both in zip(found, wanted, strict=True):
            assert_same(*both)
    elif torch.is_tensor(wanted):
        assert found.device == second_device.THERE
        torch.testing.assert_close(found.cpu(), wanted, atol=1e-3, rtol=1e-3)
    else:
        assert found == pytest.approx(wanted, abs=1e-3)


def fault_in(name, called):
    """Why the path doesn't give the CPU's results there, if it doesn't."""
    try:
        with second_device.present():
            sys.settrace(lambda frame, *_: called.add(frame.f_code))
            found = outcome(name, second_device.THERE)
            sys.settrace(None)
        assert_same(found, outcome(name, second_device.CPU))
    except Exception:
        sys.settrace(None)
        return traceback.format_exc()


def public_code():
    for name, thing in public_things():
        members = vars(thing).items() if inspect.isclass(thing) else []
        named = {f"{name}.{k}": v for k, v in members if k[0] != "_"}
        for full, member in (named | {name: thing}).items():
            function = inspect.unwrap(getattr(member, "__func__", member))
            if inspect.isfunction(function):
                yield full, function.__code__


def make_report(names):
    called = set()
    report = {name: fault_in(name, called) for name in names}
    report["untaken"] = [
        name
        for name, code in public_code()
        if code not in called and not name.startswith(NO_DEVICE)
    ]
    for name, (target, mistake, path) in PLANTED.items():
        with patch(target, mistake):
            report[name] = fault_in(path, set())
    return report


@pytest.fixture(scope="module")
def report():
    done = subprocess.run([sys.executable, __file__], capture_output=True)
    assert done.returncode == 0, done.stderr.decode()[-2000:]
    return json.loads(done.stdout)


@pytest.mark.parametrize("name", PATHS)
def test_a_path_gives_the_same_results_on_a_second_device(report, name):
    assert report[name] is None, report[name]


@pytest.mark.parametrize("name", PLANTED)
def test_a_planted_mismatch_is_found(report, name):
    assert "Mismatch" in report[name]


def test_every_public_function_is_on_a_path(report):
    assert report["untaken"] == []


if __name__ == "__main__":
    for name in sys.argv[1:]:
        print(fault_in(name, set()))
    if not sys.argv[1:]:
        print(json.dumps(make_report(PATHS)))
