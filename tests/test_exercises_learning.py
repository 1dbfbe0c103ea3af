"""Plausible wrong answers, from the whole model to the planted bugs."""

import pytest
import torch
from torch import nn
from torch.nn import functional

from allyouneed._book import planted, suspects
from allyouneed._book.exercises import (
    WrongAnswer,
    loss,
    many_devices,
    planted_bugs,
    step,
    transformer,
)
from allyouneed.batching import Batch
from allyouneed.model import Transformer
from allyouneed.tokenizer import BOS, EOS, PAD


def complains(words, check, *answers):
    with pytest.raises(WrongAnswer) as error:
        check(*answers)
    assert words in str(error.value)


def tokens_of(group):
    return sum(len(example.target) for example in group)


@pytest.mark.parametrize(
    ("check", "answers", "words"),
    [
        (transformer.check_edits, ["abd"], "(a)"),
        (transformer.check_edits, ["bcd"], "(c)"),
        (transformer.check_edits, ["b"], "(d)"),
        (transformer.check_edits, [2], "as a string"),
        (transformer.check_vocabularies, [3800, -1100], "the change"),
        (transformer.check_vocabularies, [38_300, 36_600], "three rows"),
        (transformer.check_vocabularies, [40_800, 34_700], "for_big"),
        (transformer.check_count, [lambda config: None], "single number"),
        (loss.check_floor, [0, 1], "lowest point"),
        (loss.check_floor, [0.105, 1.11], "right token alone"),
        (loss.check_floor, [1.99, 1.11], "bits"),
        (loss.check_floor, [1.38, 3.96], "plain loss"),
        (loss.check_floor, ["1.38", 1.11], "of type str"),
        (loss.check_floor, [float("nan"), 1.11], "finite"),
        (many_devices.check_halved, [2, 1], "rate times the gradient"),
        (many_devices.check_halved, [0.5, 0.5], "divide it by"),
        (many_devices.check_halved, [0.5, 2], "root"),
        (many_devices.check_disagreement, [[1, 2, 3]], "differ in sign"),
        (many_devices.check_disagreement, [[2, -1, -1]], "add up to 0"),
        (many_devices.check_disagreement, [[5, 5, -1]], "how large"),
        (many_devices.check_disagreement, [[5, -1]], "three numbers"),
        (step.check_stalled, [2, 1], "float32"),
        (step.check_stalled, [1, 0], "shrink"),
        (step.check_stalled, [1, 0.25], "nearest"),
        (step.check_stalled, [1, 1], "first rounded away"),
    ],
)
def test_a_wrong_value(check, answers, words):
    complains(words, check, *answers)


@pytest.mark.parametrize(
    ("check", "answers"),
    [
        (transformer.check_edits, ["D, B"]),
        (transformer.check_edits, [{"b", "d"}]),
        (transformer.check_vocabularies, [40_800, 35_900]),
        (loss.check_floor, [torch.tensor(1.377), 1 / 0.9]),
        (many_devices.check_disagreement, [(0.1, -7, 0.2)]),
    ],
)
def test_another_form_of_a_right_value(check, answers, capsys):
    check(*answers)
    assert capsys.readouterr().out == "Correct.\n"


@pytest.mark.parametrize(
    ("slip", "words"),
    [
        ("hidden", "decoder's output"),
        ("in a row", "one after another"),
        ("no prefix", "no prefix"),
        ("reread", "read 15 tokens"),
    ],
)
def test_branches(slip, words):
    def branches(model, source, prefix, options):
        if slip == "in a row":
            return model(source, torch.cat([prefix, options[None]], 1))[0, -3:]
        target = torch.cat([prefix.expand(3, -1), options[:, None]], 1)
        target = target[:, -1:] if slip == "no prefix" else target
        hidden = model.decode(target, model.encode(source))[:, -1]
        return hidden if slip == "hidden" else model.embedding.logits(hidden)

    complains(words, transformer.check_branches, branches)


@pytest.mark.parametrize(
    ("slip", "words"),
    [
        ("untied", "more than once"),
        ("equal depths", "equal depth"),
        ("no final norms", "off by -48"),
    ],
)
def test_count(slip, words):
    def count(c):
        d, norm = c.d_model, 2 * c.d_model
        layer = 4 * d * d + 2 * d * c.d_ff + c.d_ff + d + 2 * norm
        depth = (
            c.encoder_layers if slip == "equal depths" else c.decoder_layers
        )
        return (
            (3 if slip == "untied" else 1) * c.vocab_size * d
            + c.encoder_layers * layer
            + depth * (layer + 4 * d * d + norm)
        )

    complains(words, transformer.check_count, count)


@pytest.mark.parametrize(
    ("slip", "words"),
    [
        ("rows", "row for each position"),
        ("sign", "sign"),
        ("padding", "padding"),
        ("mean", "mean loss"),
        ("no spread", "add up to 1.60"),
    ],
)
def test_bias_gradient(slip, words):
    def gradient(logits, target, smoothing):
        size = logits.size(1)
        q = (1 - smoothing) * functional.one_hot(target, size)
        q += 0 if slip == "no spread" else smoothing / size
        rows = logits.softmax(-1) - q
        real = rows[target != PAD]
        return {
            "rows": rows,
            "sign": -real.sum(0),
            "padding": rows.sum(0),
            "mean": real.mean(0),
        }.get(slip, real.sum(0))

    complains(words, loss.check_bias_gradient, gradient)


@pytest.mark.parametrize(
    ("slip", "words"),
    [
        ("means", "each chunk's mean"),
        ("padding", "Padding"),
        ("last chunk", "last chunk"),
        ("whole", "made 11 rows"),
        ("recording", "autograd was recording"),
    ],
)
def test_validation_loss(slip, words):
    def validation_loss(hidden, weight, target, smoothing, chunk):
        chunk = len(hidden) if slip == "whole" else chunk
        parts = list(
            zip(hidden.split(chunk), target.split(chunk), strict=True)
        )
        return sum(
            functional.cross_entropy(
                h @ weight.T,
                t,
                ignore_index=-1 if slip == "padding" else PAD,
                reduction="mean" if slip == "means" else "sum",
                label_smoothing=smoothing,
            )
            for h, t in (parts[:-1] if slip == "last chunk" else parts)
        )

    complains(words, loss.check_validation_loss, validation_loss)


@pytest.mark.parametrize(
    ("slip", "words"),
    [
        ("all groups", "more than one process"),
        ("one group", "by none"),
        ("no factor", "2 times too small"),
        ("means", "mean of the means"),
        ("own tokens", "its own tokens"),
        ("float", "as a tensor"),
    ],
)
def test_own_loss(slip, words):
    def own_loss(mean_loss, groups, rank, size):
        slips = {"all groups": groups, "one group": [groups[rank]]}
        own = slips.get(slip, groups[rank::size])
        summed = sum(mean_loss(group) * tokens_of(group) for group in own)
        return {
            "means": sum(map(mean_loss, own)) / len(own),
            "own tokens": summed / sum(map(tokens_of, own)),
            "float": summed.item(),
        }.get(slip, summed / sum(map(tokens_of, groups)))

    complains(words, many_devices.check_own_loss, own_loss)


@pytest.mark.parametrize(
    ("slip", "words"),
    [
        ("never clears", "the first's gradient"),
        ("always clears", "Only the last"),
        ("always steps", "took 3 steps"),
        ("means", "its own tokens"),
        ("sum", "12.00 times"),
    ],
)
def test_step_in_parts(slip, words):
    def step_in_parts(objective, optimizer, groups):
        if slip != "never clears":
            optimizer.zero_grad()
        for group in groups:
            if slip == "always clears":
                optimizer.zero_grad()
            tokens = {"means": 2 * tokens_of(group), "sum": 1}.get(slip, 12)
            (objective(Batch.of(group)) / tokens).backward()
            if slip == "always steps":
                optimizer.step()
        optimizer.step()

    complains(words, step.check_step_in_parts, step_in_parts)


@pytest.mark.parametrize(
    ("slip", "words"),
    [
        ("scaled", "limit / factor"),
        ("each", "turned"),
        ("stretches", "within the limit"),
        ("nothing", "Return a list"),
    ],
)
def test_clipped(slip, words):
    def clipped(gradients, factor, limit):
        norm = nn.utils.get_total_norm(gradients)
        return {
            "scaled": [g * limit / norm / factor for g in gradients],
            "each": [g * limit / g.norm() for g in gradients],
            "stretches": [g * limit / norm for g in gradients],
        }.get(slip)

    complains(words, step.check_clipped, clipped)


@pytest.mark.parametrize(
    ("check", "suspect", "words"),
    [
        ("future", [suspects.Prodigy], "positions [2, 3, 4]"),
        ("padding", [suspects.Prodigy], "Padding the target"),
        ("padding", [suspects.Companion], "Padding the source"),
        ("cache", [suspects.Performer], "positions [1, 2, 3, 4]"),
        (
            "twin",
            [planted.with_norm(suspects.HomeMadeNorm)],
            "encoder.layers.0.self_attention.norm",
        ),
        ("twin", [nn.Identity()], "the model's class"),
        ("shards", [suspects.update], "learning rate"),
        ("resume", [suspects.save, suspects.load], "step 5 it finds the same"),
        ("resume", [suspects.save, lambda run, saved: None], "weights loaded"),
        ("search", [suspects.search], "a beam of 50"),
        ("search", [lambda *_: None], "not a list"),
        ("lines", [suspects.translate_text], r"'a\n\nb\n'"),
    ],
)
def test_an_instrument_says_what_it_saw(check, suspect, words):
    complains(words, getattr(planted_bugs, f"check_{check}"), *suspect)


def test_half_a_cure_is_not_enough():
    def counts_once(run, parts):
        run.step -= len(parts) - 1
        return suspects.update(run, parts)

    def keeps_empty_lines(text, translate):
        return translate(text.splitlines())

    class ConstantOutside(nn.LayerNorm):
        def forward(self, x):
            spread = x.std(-1, keepdim=True, correction=0) + self.eps
            centred = x - x.mean(-1, keepdim=True)
            return self.weight * centred / spread + self.bias

    complains("° away", planted_bugs.check_shards, counts_once)
    complains(r"\u2028", planted_bugs.check_lines, keeps_empty_lines)
    build = planted.with_norm(ConstantOutside)
    complains(".norm", planted_bugs.check_twin, build)


def test_neither_nan_nor_a_blank_passes_an_examination():
    class Broken(Transformer):
        def forward(self, source, target):
            return super().forward(source, target) * torch.nan

    checks = planted_bugs.MODEL_CHECKS
    for suspect in Broken, ...:
        assert len(planted_bugs.examine(checks, suspect)) == len(checks)


def test_an_instrument_of_the_readers_own():
    sources = torch.tensor([[[11, 12, 13, EOS]], [[13, 12, 11, EOS]]])

    def by_memory(model):
        one, other = (model.encode(source).memory for source in sources)
        return not torch.allclose(one, other)

    def reversed_verdict(model):
        target = torch.tensor([[BOS]])
        return torch.allclose(*(model(source, target) for source in sources))

    check = planted_bugs.check_instrument
    complains("rows move", check, by_memory)
    complains("accuses a sound model", check, reversed_verdict)
    complains("True or False", check, lambda model: None)
