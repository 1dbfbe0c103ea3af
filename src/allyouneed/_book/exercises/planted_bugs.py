"""The instruments of "Planted bugs". Each failure says what it saw."""

import contextlib
import copy
import io
import itertools
import textwrap
from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import Tensor

from allyouneed._book.exercises import WrongAnswer, exercise, expect
from allyouneed._book.exercises._small_model import (
    NINE,
    THREE,
    small_model,
    weights_of,
)
from allyouneed._book.planted import Build, Parts, Run, rebuilt, sound_update
from allyouneed.batching import Example, pad
from allyouneed.model import Transformer
from allyouneed.tokenizer import BOS, EOS

_Check = Callable[..., None]
_ROUNDING = 1e-9  # float64 stays far below this
_SOURCE = pad([[11, 12, 13, 14, 15, 16, EOS], [17, 18, EOS]])
_TARGET = pad([[BOS, 21, 22, 23, 24], [BOS, 25, 26]])


def failures(checks: Iterable[_Check], *suspect: Any) -> dict[str, str]:
    """The name of each check that fails, and what it saw."""
    seen = {}
    for check in checks:
        try:
            with contextlib.redirect_stdout(io.StringIO()) as verdict:
                check(*suspect)
        except WrongAnswer as error:
            seen[check.__name__] = str(error)
        else:
            if not verdict.getvalue().endswith("Correct.\n"):
                seen[check.__name__] = "There is nothing to check yet."
    return seen


def examine(checks: list[_Check], *suspect: Any) -> list[str]:
    """Run every check, print a report, and return the names that failed."""
    seen = failures(checks, *suspect)
    for name in (check.__name__ for check in checks):
        print(f"{name}: {'FAILS' if name in seen else 'passes'}")
        if name in seen:
            print(textwrap.indent(textwrap.fill(seen[name], 70), "    "))
    return list(seen)


def _suspect(build: Any, **changes: Any) -> Transformer:
    expect(
        callable(build) and not isinstance(build, torch.nn.Module),
        "Give the model's class, so that the check can build its own.",
    )
    return small_model(build, **changes)


def _gap(one: Tensor, other: Tensor) -> float:
    """The largest difference. A NaN counts as an infinite one."""
    return (one - other).abs().nan_to_num(torch.inf, torch.inf).max().item()


def _apart(one: Tensor, other: Tensor) -> list[int]:
    """The positions at which the logits of two sentences differ."""
    rows = zip(one[0], other[0], strict=True)
    return [i for i, pair in enumerate(rows) if _gap(*pair) > _ROUNDING]


@exercise
@torch.no_grad()
def check_future(build: Build) -> None:
    """Changing target token 3 changes positions 3 and 4, and no others."""
    model, edited = _suspect(build, decoder_layers=1), _TARGET[:1].clone()
    edited[0, 3] = 9
    moved = _apart(model(_SOURCE[:1], _TARGET[:1]), model(_SOURCE[:1], edited))
    expect(
        moved == [3, 4],
        f"Changing target token 3 moved the logits at positions {moved}. It "
        "should move those at [3, 4].",
    )


@exercise
@torch.no_grad()
def check_padding(build: Build) -> None:
    """A pair has the same logits with padding as without."""
    model = _suspect(build)
    source, target = _SOURCE[1:], _TARGET[1:]
    alone = model(source[:, :3], target[:, :3])
    for side, padded in [
        ("source", model(source, target[:, :3])),
        ("target", model(source[:, :3], target)[:, :3]),
    ]:
        expect(
            not _apart(padded, alone),
            f"Padding the {side} moved the logits at positions "
            f"{_apart(padded, alone)}, by up to {_gap(padded, alone):.2f}.",
        )


@exercise
@torch.no_grad()
def check_cache(build: Build) -> None:
    """A target read in parts has the logits of one read at once."""
    model = _suspect(build)
    source, target = _SOURCE[:1], _TARGET[:1]
    whole = model(source, target)
    for how, sizes in ("a token at a time", [1] * 5), ("as 2 + 3", [2, 3]):
        state = model.encode(source)
        parts = [
            model.decode(part, state)
            for part in torch.split(target, sizes, dim=1)
        ]
        cached = model.embedding.logits(torch.cat(parts, 1))
        expect(
            not _apart(cached, whole),
            f"Read {how}, a target of 5 tokens gets other logits than when "
            f"read at once, at positions {_apart(cached, whole)}.",
        )


def _trace(model: Transformer) -> tuple[Tensor, dict[str, Tensor]]:
    """The logits, and the output of each named part in order of finishing."""
    outputs: dict[str, Tensor] = {}
    names = {part: name for name, part in model.named_modules()}

    def note(part: torch.nn.Module, inputs: Any, output: Tensor) -> None:
        outputs.setdefault(names[part], output.clone())

    for part, name in names.items():
        if name and "sublayer." not in name:
            part.register_forward_hook(note)
    return model(_SOURCE, _TARGET), outputs


@exercise
@torch.no_grad()
def check_twin(build: Build) -> None:
    """With the same weights, the logits are those of the book's model."""
    for norm in "after", "before":
        model = _suspect(build, norm=norm)
        wanted, theirs = _trace(rebuilt(Transformer, model))
        found, ours = _trace(model)
        differing = (
            name
            for name, output in ours.items()
            if name in theirs
            and output.shape == theirs[name].shape
            and _gap(output, theirs[name]) > _ROUNDING
        )
        expect(
            _gap(found, wanted) < _ROUNDING,
            f"In float64 the logits are up to {_gap(found, wanted):.2g} from "
            "those of the book's model. The first output to differ is that "
            f"of {next(differing, 'the whole model')}.",
        )


MODEL_CHECKS = [check_future, check_padding, check_cache, check_twin]


@exercise
def check_shards(update: Callable[[Run, Parts], float]) -> None:
    """Parts of 3 and 9 tokens make the updates of one batch of 12."""
    whole, split = (Run(small_model(), []) for _ in range(2))
    for count in 1, 2:
        sound_update(whole, [THREE + NINE])
        update(split, [THREE, NINE])
        wanted, found = (r.adam.param_groups[0]["lr"] for r in (whole, split))
        expect(
            found == wanted,
            f"Update {count} has a learning rate of {wanted:.5f} for a whole "
            f"batch, and of {found:.5f} for the same batch in two parts.",
        )
        right, ours = (
            torch.cat(
                [
                    (p * 0 if p.grad is None else p.grad).flatten()
                    for p in run.model.parameters()
                ]
            )
            for run in (whole, split)
        )
        cosine = torch.cosine_similarity(ours, right, dim=0).clamp(max=1)
        expect(
            _gap(ours, right) < 1e-6,
            f"In update {count}, parts of 3 and 9 tokens give a gradient "
            f"that points {cosine.acos().rad2deg():.0f}° away from that of "
            f"one batch of 12, and is {ours.norm() / right.norm():.2f} times "
            "as long.",
        )
        expect(
            _gap(weights_of(split.model), weights_of(whole.model)) < 1e-6,
            f"Update {count} has the right rate and the right gradient, but "
            "leaves other weights than a whole batch does.",
        )


@exercise
def check_resume(
    save: Callable[[Run], Any], load: Callable[[Run, Any], None]
) -> None:
    """Four steps, a reload and six more equal ten steps, bit for bit."""
    ids = torch.randint(4, 30, (60, 2, 19)).tolist()
    examples = [Example([*a, EOS], [*b, EOS]) for a, b in ids]
    unbroken, resumed = (
        Run(small_model(seed=seed, decoder_layers=1), examples)
        for seed in range(2)
    )
    unbroken.train(4)
    load(resumed, copy.deepcopy(save(unbroken)))

    def same_weights() -> bool:
        return weights_of(resumed.model).equal(weights_of(unbroken.model))

    expect(same_weights(), "The weights loaded are not those that were saved.")
    expect(
        resumed.step == 4,
        f"Saved after 4 steps, the run believes it has taken {resumed.step}.",
    )
    for step in range(5, 11):
        loss = (
            "the same" if resumed.train(1) == unbroken.train(1) else "another"
        )
        expect(
            same_weights(),
            f"Reloaded after step 4, the run has the right weights, and at "
            f"step {step} it finds {loss} loss. After that step its weights "
            "differ from those of a run that never stopped.",
        )


@exercise
def check_search(search: Callable[..., Any]) -> None:
    """Beam 1 is greedy, and a beam with room for all finds the likeliest."""
    words, longest = [4, 5], 3
    prefixes = [
        prefix
        for length in range(longest + 1)
        for prefix in itertools.product(words, repeat=length)
    ]
    tree: dict[tuple[int, ...], dict[int, float]] = {}

    def predict(tokens: list[int]) -> dict[int, float]:
        expect(EOS not in tokens, "A hypothesis was continued after its EOS.")
        return dict(tree[tuple(tokens)])

    def probability(tokens: list[int]) -> float:
        steps = [tree[tuple(tokens[:i])][t] for i, t in enumerate(tokens)]
        return torch.tensor(steps).sum().exp().item()

    everything = [[*prefix, EOS] for prefix in prefixes]
    for _ in range(20):
        for prefix in prefixes:
            choices = [EOS, *words] if len(prefix) < longest else [EOS]
            log_p = (2 * torch.randn(len(choices))).log_softmax(0).tolist()
            tree[prefix] = dict(zip(choices, log_p, strict=True))
        greedy: list[int] = []
        while EOS not in greedy:
            options = predict(greedy)
            greedy.append(max(options, key=options.__getitem__))
        for beam, wanted, whose in [
            (1, greedy, "Greedy search gives"),
            (50, max(everything, key=probability), "Trying them all gives"),
        ]:
            found = search(predict, beam, longest + 1)
            expect(
                isinstance(found, list) and found in everything,
                f"The search returned {found!r}, not a list of tokens that "
                "ends with EOS.",
            )
            expect(
                found == wanted,
                f"In a language of {len(everything)} sentences, a beam of "
                f"{beam} returns one of length {len(found)} and probability "
                f"{probability(found):.2f}. {whose} one of length "
                f"{len(wanted)} and probability {probability(wanted):.2f}.",
            )


@exercise
def check_lines(translate_text: Callable[..., Any]) -> None:
    """Each line of a text gives one line, in its place."""

    def translate(lines: Iterable[str]) -> list[str]:
        return [" ".join(line.upper().split()) for line in lines]

    for text, wanted in [
        ("a\nb\n", ["A", "B"]),
        ("a\nb", ["A", "B"]),
        ("a\n\nb\n", ["A", "", "B"]),
        ("\na\n\n", ["", "A", ""]),
        *((f"a{mark}b\nc\n", ["A B", "C"]) for mark in "\u2028\x85\f"),
    ]:
        found = translate_text(text, translate)
        expect(
            found == wanted,
            f"With capitals for a translation, the text {text!a} gives "
            f"{found!a}. It has {len(wanted)} lines, and should give {wanted}.",
        )


@exercise
@torch.no_grad()
def check_instrument(minds_order: Callable[[Transformer], Any]) -> None:
    """A reader's own check passes sound models, and fails order-blind ones."""
    for seed in range(3):
        sound, blind = small_model(seed=seed), small_model(seed=seed)
        blind.encoder.positions = torch.nn.Identity()
        verdicts = [minds_order(model) for model in (sound, blind)]
        expect(
            all(
                isinstance(v, bool) or getattr(v, "shape", None) == ()
                for v in verdicts
            ),
            "Return True or False.",
        )
        expect(
            verdicts[0],
            "It accuses a sound model. Do your two sources differ, and does "
            "True mean that the model is sound?",
        )
        expect(
            not verdicts[1],
            "It passes a model whose encoder has no positions. Even there "
            "the memory's rows move with their tokens, and sums taken in "
            "another order round differently. Do your two sources hold the "
            "same tokens, and what are you comparing, how exactly?",
        )
