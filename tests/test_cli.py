import errno
import gzip
import json
import os
import subprocess
import sys
from unittest.mock import Mock

import pytest

from allyouneed import Translator

SENTENCES = ["A dog runs on the beach.", "", "I like the café."]


@pytest.fixture(scope="module")
def expected():
    lines = Translator.load().translate(SENTENCES)
    assert "Hund" in lines[0] and lines[1] == ""
    return "".join(f"{line}\n" for line in lines)


def test_arguments_give_one_line_each(cli, expected):
    assert cli("translate", *SENTENCES) == (0, expected, "")


@pytest.mark.parametrize(
    "text",
    [
        "A dog runs on the beach.\n\nI like the café.\n",
        "\ufeffA dog runs on the beach.\r\n\r\nI like the café.",
        "A dog\xa0runs  on the beach. \n\t\nI like the cafe\u0301.\n",
        "A dog\u2028runs\x85on\x0cthe beach.\n\nI like the café.\n",
    ],
)
def test_text_as_people_save_it(cli, expected, tmp_path, text):
    (tmp_path / "a.txt").write_bytes(text.encode())
    (tmp_path / "a.gz").write_bytes(gzip.compress(text.encode()))
    assert cli("translate", stdin=text.encode()).out == expected
    assert cli("translate", "--input", tmp_path / "a.txt").out == expected
    assert cli("translate", "--input", tmp_path / "a.gz").out == expected


def test_no_input_gives_no_output(cli):
    assert cli("translate") == (0, "", "")


def test_train_evaluate_translate(cli, tmp_path, recipe_file):
    out = tmp_path / "new/run"
    data = "--corpus", "toy", "--languages", "de-en"
    trained = cli("train", *data, "--recipe", recipe_file, "--out", out)
    assert (trained.status, trained.out) == (0, "")
    assert "BLEU" in trained.err
    assert {path.name for path in out.iterdir()} == {
        "checkpoint.safetensors",
        "config.json",
        "log.jsonl",
        "model.safetensors",
        "tokenizer.model",
    }
    scored = cli("evaluate", "--model", out, *data, "--beam", 1, "--json")
    assert json.loads(scored.out)["sentences"] == 500
    assert cli("translate", "--model", out, "a", "b").out.count("\n") == 2


def test_evaluate_scores_a_models_own_output_as_perfect(cli, tmp_path):
    sources = ["A dog runs on the beach.", "Two men play in the park."]
    targets = Translator.load().translate(sources)
    (tmp_path / "en").write_text("\n".join(sources), encoding="utf-8")
    (tmp_path / "de").write_text("\n".join(targets), encoding="utf-8")
    data = "--source", tmp_path / "en", "--target", tmp_path / "de"
    scores = json.loads(cli("evaluate", *data, "--json").out)
    assert scores["bleu"] == pytest.approx(100) == scores["chrf"]
    assert "tok:13a" in scores["signature"]
    plain = cli("evaluate", *data, "--tokenize", "none").out
    assert plain.startswith("BLEU 100.00") and "tok:none" in plain


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("translate --input nowhere.txt", ["nowhere.txt", "path"]),
        ("translate --input .", ["."]),
        ("translate --input latin1", ["latin1", "Line 2", "--encoding"]),
        ("translate --input broken.gz", ["broken.gz", "gzip"]),
        ("translate --input long", ["Line 2", "1024"]),
        ("translate hello --input two", ["not both"]),
        ("translate hello --model nowhere", ["nowhere", "folder"]),
        ("translate hello --beam 0", ["beam", "0"]),
        ("translate hello --batch-size 0", ["batch_size"]),
        ("translate hello --threads 0", ["--threads"]),
        ("translate hello --device abacus", ["abacus", "cpu"]),
        ("translate hello --device cuda:99", ["cuda:99", "cpu"]),
        ("evaluate", ["--corpus", "--pairs"]),
        ("evaluate --source two", ["--target"]),
        ("evaluate --corpus toy --columns a,b", ["--columns", "--pairs"]),
        (
            "evaluate --source two --target two --languages de-en",
            ["only en-de"],
        ),
        ("evaluate --pairs two --columns a", ["two columns"]),
        ("translate --input two --encoding klingon", ["klingon", "cp1252"]),
        ("train --out run --pairs two --init nowhere", ["nowhere"]),
        ("train --out a/b --source two --target three", ["2 lines", "has 3"]),
        ("train --out run --corpus toy --validation-source two", ["-target"]),
        ("evaluate --corpus wmt", ["wmt", "multi30k"]),
        ("evaluate --corpus toy --languages en-fr", ["en-fr", "de-en"]),
        ("evaluate --corpus toy --tokenize mecab", ["mecab", "13a"]),
        ("evaluate --source two --target three", ["2 lines", "has 3"]),
        ("evaluate --pairs two", ["Line 1", "tab"]),
        ("evaluate --pairs empty", ["at least one"]),
        ("train --out run --pairs empty", ["no pair"]),
        ("train --out two --corpus toy", ["two", "is a file"]),
        ("train --out . --corpus toy", ["not empty"]),
        ("train --out run --corpus toy --recipe huge", ["huge", "base"]),
        ("train --out run --corpus toy --steps 0", ["steps", "above 0"]),
        ("train --out run --corpus toy --minutes nan", ["minutes"]),
        ("train --out run --corpus toy --steps 1 --minutes 1", ["not both"]),
        ("train --out run --corpus toy --seed -1", ["seed"]),
    ],
)
def test_a_mistake_gets_one_message(
    cli, tmp_path, monkeypatch, command, words
):
    monkeypatch.chdir(tmp_path)
    files = {
        "two": b"a\nb\n",
        "three": b"a\nb\nc\n",
        "empty": b"",
        "latin1": "tea\ncafé\n".encode("latin-1"),
        "broken.gz": gzip.compress(b"hello")[:-6],
        "long": b"short\n" + b"word " * 2000,
    }
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    cli(*command.split()).assert_refused(*words)
    assert {path.name for path in tmp_path.iterdir()} == set(files)


@pytest.mark.parametrize("command", ["", "train", "translate", "evaluate"])
def test_help_does_not_import_torch(command):
    python = [sys.executable, "-X", "importtime", "-m", "allyouneed"]
    done = subprocess.run(
        [*python, *command.split(), "--help"], capture_output=True, text=True
    )
    assert "Usage: allyouneed" in done.stdout
    assert "typer" in done.stderr and "torch" not in done.stderr


def test_translating_imports_nothing_slow_that_it_does_not_need():
    python = [sys.executable, "-X", "importtime", "-m", "allyouneed"]
    done = subprocess.run(
        [*python, "translate", "A dog runs."], capture_output=True, text=True
    )
    imported = {line.split()[-1] for line in done.stderr.splitlines()}
    slow = {"torch._dynamo", "sympy", "sacrebleu", "spacy", "matplotlib"}
    assert "Hund" in done.stdout and "torch.nn" in imported
    assert not imported & slow


def test_a_real_process_writes_utf8_whatever_the_locale():
    done = subprocess.run(
        [sys.executable, "-m", "allyouneed", "translate"],
        input=b"A girl is walking down the street.\n",
        capture_output=True,
        env=os.environ | {"PYTHONIOENCODING": "ascii"},
    )
    assert (done.returncode, done.stderr) == (0, b"")
    assert "Mädchen" in done.stdout.decode()


def test_a_real_process_fails_without_a_traceback(tmp_path):
    command = [sys.executable, "-m", "allyouneed", "translate", "--input", "x"]
    done = subprocess.run(
        command, capture_output=True, text=True, cwd=tmp_path
    )
    assert done.returncode == 1
    assert done.stderr == "Error: There is no file x. Check the path.\n"


def test_explain_writes_one_page(cli, tmp_path):
    page = tmp_path / "page.html"
    assert cli("explain", "A dog runs.", "--out", page) == (0, "", "")
    assert "Hund" in page.read_text(encoding="utf-8")
    cli("explain", " ", "--out", tmp_path / "blank.html").assert_refused()
    assert list(tmp_path.iterdir()) == [page]


def test_a_closed_pipe_on_windows_ends_it_quietly(cli, monkeypatch):
    closed = OSError(errno.EINVAL, "Invalid argument")
    monkeypatch.setattr("typer.echo", Mock(side_effect=closed))
    with monkeypatch.context() as patch:
        patch.setattr("allyouneed._commands.process.os", Mock())
        patch.setattr(type(sys.stdout), "fileno", lambda _: 1)
        assert cli("translate", "A dog.") == (141, "", "")
