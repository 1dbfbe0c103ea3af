"""A Python caller sees progress, and can silence or catch every message."""

import logging
import warnings

import pytest

from allyouneed import train


@pytest.fixture
def run(tmp_path, pairs, recipe):
    return lambda: train(pairs, tmp_path, recipe=recipe, steps=1)


def test_with_no_logging_set_up_progress_is_printed(run, capsys, monkeypatch):
    monkeypatch.setattr(logging.root, "handlers", [])
    run()
    out, err = capsys.readouterr()
    assert out == "" and err.count("Step 1: validation loss") == 1


def test_a_program_that_logs_gets_each_message_once(run, capsys, caplog):
    run()
    assert caplog.text.count("Step 1: validation loss") == 1
    assert {record.name for record in caplog.records} == {"allyouneed"}
    assert capsys.readouterr() == ("", "")


def test_all_can_be_silenced(run, capsys, caplog, monkeypatch, recwarn):
    monkeypatch.setattr(logging.root, "handlers", [])
    warnings.simplefilter("always")
    warnings.filterwarnings("ignore", module="allyouneed")
    with caplog.at_level("WARNING", "allyouneed"):
        run()
    assert capsys.readouterr() == ("", "")
    assert not [w for w in recwarn if "too small" in str(w.message)]


def test_a_warning_can_be_made_an_error(run, tmp_path):
    errors = warnings.catch_warnings(action="error", category=UserWarning)
    with errors, pytest.raises(UserWarning, match="too small"):
        run()
    assert not list(tmp_path.iterdir())
