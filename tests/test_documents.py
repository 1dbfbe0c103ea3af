"""`translate` on paragraphs, pipes, terminals and long input."""

import io
import itertools
import json
import os
import pty
import select
import subprocess
import sys

import pytest
import torch

from allyouneed import Translator, toy
from allyouneed._commands.streaming import as_they_arrive
from allyouneed._data.lines import decoded
from allyouneed._translating.limits import batches
from allyouneed.reports import evaluate
from allyouneed.search import Hypothesis

pytestmark = pytest.mark.usefixtures("small_by_default")
COMMAND = sys.executable, "-m", "allyouneed", "translate"
SENTENCES = ["Mr. Weber has a dog.", "Where is the cat?", "It sleeps!"]
PARAGRAPH = " ".join(SENTENCES)


def test_a_line_longer_than_training_saw_is_named(cli):
    long = " ".join([PARAGRAPH] * 12)
    done = cli(
        "translate", "The owl sleeps.", long, "--no-paragraphs", "--beam", 1
    )
    assert done.out.count("\n") == 2 and done.err.count("Warning") == 1
    assert "Line 2" in done.err and "omissions" in done.err


def test_a_file_is_checked_before_it_is_translated(cli, tmp_path):
    (tmp_path / "a").write_text("A dog runs.\n" * 9000 + "word " * 1100)
    cli("translate", "--input", tmp_path / "a").assert_refused("Line 9001")


def test_a_sentence_of_a_thousand_tokens_is_translated(cli, run_folder):
    tokenizer = Translator.load(run_folder).tokenizer
    line = "the " * 1000
    assert len(tokenizer.encode(line)) == 1000
    done = cli("translate", "--model", run_folder, "--beam", 1, line)
    assert done.status == 0 and done.out.strip()


def test_long_sentences_go_in_small_batches():
    sources = [[5] * 10] * 100 + [[5] * 1024] * 20
    found = list(batches(sources, 64, torch.device("cpu"), 4))
    assert sorted(sum(found, [])) == list(range(120))
    assert [len(batch) for batch in found] == [64, 36, 8, 8, 4]


@pytest.mark.parametrize(
    ("device", "size", "beam", "length", "expected"),
    [
        ("cpu", None, 5, 100, 64),
        ("cpu", None, 256, 10, 10),
        ("cuda", None, 1, 10, 512),
        ("cuda", None, 5, 32, 512),
        ("mps", None, 4, 10, 512),
        ("cuda", None, 20, 10, 128),
        ("cuda", None, 4, 128, 128),
        ("cuda", None, 4, 1024, 16),
        ("cuda", None, 256, 1024, 1),
        ("cuda", 7, 256, 100, 7),
        ("cpu", 900, 4, 100, 900),
    ],
)
def test_the_batch_size_suits_the_device(device, size, beam, length, expected):
    sources = [[5] * length] * 1000
    found = batches(sources, size, torch.device(device), beam)
    assert len(next(found)) == expected


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("translate --input a", [512, 88]),
        ("translate --input a --batch-size 400", [400, 200]),
        ("evaluate --source a --target a", [512, 88]),
    ],
)
def test_the_commands_take_large_batches_on_a_gpu(
    cli, monkeypatch, tmp_path, command, expected
):
    translator, sizes = Translator.load(), []
    translator.model.to("meta")  # which isn't the CPU

    def search(model, source, *_):
        sizes.append(len(source))
        return [[Hypothesis([399], 0.0)]] * len(source)

    monkeypatch.setattr(Translator, "load", lambda *_, **__: translator)
    monkeypatch.setattr("allyouneed._translating.engine.n_best_search", search)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a").write_text("A dog runs.\n" * 600)
    assert cli(*command.split()).status == 0
    assert sizes == expected


def test_a_long_file_shows_progress_and_keeps_its_lines(cli, tmp_path):
    lines = ["A dog runs." if n % 100 == 0 else "" for n in range(1200)]
    (tmp_path / "a").write_text("\n".join([*lines, ""]))
    done = cli("translate", "--input", tmp_path / "a")
    assert list(map(bool, done.out.splitlines())) == list(map(bool, lines))
    assert "Translated 512 of 1,200 lines." in done.err


def test_evaluate_gives_intervals_that_narrow_with_more_text(cli, tmp_path):
    (one, right), (two, _) = toy.pairs(2)
    rows = f"{one}\t{right}\n{two}\tDort sind zwei Männer zu sehen.\n"
    margins = []
    for copies in (2, 18):
        (tmp_path / "a").write_text(rows * copies, encoding="utf-8")
        found = json.loads(
            cli("evaluate", "--pairs", tmp_path / "a", "--json").out
        )
        margins.append(found["chrf_margin"])
        assert found["bleu_margin"] > 0
    assert 2 < margins[0] / margins[1] < 4.5


@pytest.mark.parametrize("connect", [pty.openpty, lambda: os.pipe()[::-1]])
def test_a_line_is_answered_before_the_input_ends(connect):
    keyboard, stdin = connect()
    with subprocess.Popen(
        COMMAND, stdin=stdin, stdout=subprocess.PIPE
    ) as process:
        try:
            for line, word in [
                (b"A dog runs.", b"Hund"),
                (b"A cat.", b"Katze"),
            ]:
                os.write(keyboard, line + b"\n")
                assert select.select([process.stdout], [], [], 120)[0]
                assert word in process.stdout.readline()
        finally:
            process.kill()
    os.close(keyboard)
    os.close(stdin)


def test_a_closed_pipe_ends_it_quietly():
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(COMMAND, **pipes) as process:
        process.stdout.close()
        process.stdin.write(b"A dog runs.\n")
        process.stdin.flush()
        assert process.wait(timeout=120) == 141
        assert process.stderr.read() == b""


def test_a_pair_from_no_file_is_left_out_by_its_number(caplog):
    pairs = [("A dog.", "Ein Hund."), ("A cat.", "")]
    found = evaluate(Translator.load(), pairs)
    assert found.sentences == 1
    assert "empty side (item 2)" in caplog.text


def test_lines_before_a_faulty_one_are_passed_on():
    lines = decoded(io.BytesIO(b"A dog.\ncaf\xe9\n"), "the pipe", "utf-8")
    blocks = as_they_arrive(lines, 10)
    assert next(blocks) == ["A dog."]
    with pytest.raises(ValueError, match="Line 2 of the pipe"):
        next(blocks)


def test_endless_input_is_read_only_a_little_ahead():
    numbers = itertools.count()
    blocks = as_they_arrive(map(str, numbers), 10)
    assert next(blocks)[0] == "0" and next(numbers) <= 21


def test_the_batch_changes_no_translation():
    translator = Translator.load(device="cpu")
    lines = [source for source, _ in toy.pairs(6)] + [" \t"]
    alone = [translator.translate([line])[0] for line in lines]
    assert len(set(alone)) == 7 and alone[-1] == ""
    for size in 3, 7:
        assert translator.translate(lines, batch_size=size) == alone
