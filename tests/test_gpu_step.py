"""The step that a GPU takes, checked on a CPU. See also experiments/gpu.py."""

import contextlib
import itertools
from dataclasses import replace
from unittest.mock import MagicMock

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from allyouneed import Recipe, Transformer
from allyouneed._book.checks import randomize
from allyouneed._book.operators import operators_in
from allyouneed._run.graphs import Replayer, padded, rounded_up
from allyouneed._run.joining import Room, joined, width
from allyouneed._run.step import Learner
from allyouneed._run.team import Team
from allyouneed.batching import Batch, Example
from allyouneed.tokenizer import EOS, PAD

CPU = torch.device("cpu")
sides = st.lists(st.integers(4, 29), max_size=20).map(lambda t: [*t, EOS])
groups = st.lists(st.builds(Example, sides, sides), min_size=1, max_size=9)
quickly = settings(derandomize=True, max_examples=40, deadline=None)


def group(rows, source, target):
    ids = torch.randint(4, 30, (rows, source + target)).tolist()
    return [Example([*r[:source], EOS], [*r[source:], EOS]) for r in ids]


def learner(**shape):
    torch.manual_seed(0)
    small = {"vocab_size": 30, "d_model": 8, "d_ff": 16, "dropout": 0.0}
    config = replace(Recipe().model, **small | shape)
    recipe = Recipe(model=config, max_length=config.max_length or 256)
    model = randomize(Transformer(config).double())
    return Learner(model, recipe, Team(CPU))


@pytest.fixture
def room_on_an_h100(monkeypatch):
    card = MagicMock(total_memory=80 << 30)
    monkeypatch.setattr(torch.cuda, "get_device_properties", lambda _: card)
    return Room.on(CPU, Recipe().model)


@pytest.fixture
def replaying(monkeypatch):
    """Gives a learner a Replayer whose graphs are Python closures."""
    recording = []

    @contextlib.contextmanager
    def record(graph, *_):
        recording.append(graph)
        yield
        recording.pop()

    def one_pass(self, *arguments, run=Replayer.one_pass):
        if not recording:
            return run(self, *arguments)
        recorded = self.objective.consistency

        def replay():
            with monkeypatch.context() as then:
                then.setattr(self.objective, "consistency", recorded)
                run(self, *arguments)

        recording[0].replay = replay

    for name in "Stream", "current_stream", "stream", "device", "CUDAGraph":
        monkeypatch.setattr(torch.cuda, name, lambda *_: MagicMock())
    monkeypatch.setattr(torch.cuda, "graph_pool_handle", MagicMock())
    monkeypatch.setattr(torch.cuda, "graph", record)
    monkeypatch.setattr(torch.Tensor, "pin_memory", lambda self: self)
    monkeypatch.setattr(Replayer, "one_pass", one_pass)

    def attach(learner):
        learner.replayer = Replayer(learner.loss, learner.model.max_length)
        return learner

    return attach


def test_sizes_round_up_to_few_values_and_waste_little():
    sizes = range(16, 5000)
    assert all(n <= rounded_up(n) < 1.25 * n for n in sizes)
    assert len(set(map(rounded_up, sizes))) < 40


@quickly
@given(groups)
def test_a_padded_batch_is_the_batch_and_nothing_else_to_predict(examples):
    ids = padded(examples, None)
    for table, wanted in zip(ids, Batch.of(examples), strict=True):
        rows, columns = wanted.shape
        assert table[:rows, :columns].equal(wanted)
        assert (table[:rows, columns:] == PAD).all()
    assert (ids[2, len(examples) :] == PAD).all()
    assert (ids[0] != PAD).any(1).all()


@quickly
@given(st.lists(groups, max_size=6), st.integers(0, 400), st.integers(0, 50))
def test_joining_keeps_every_example_and_stays_in_its_room(parts, most, waste):
    found = joined(parts, Room(most, waste))
    chain = itertools.chain.from_iterable
    assert sorted(chain(found)) == sorted(chain(parts))
    assert all(len(g) * width(g) <= most or g in parts for g in found)


def test_joining_stops_where_padding_would_cost_more_than_it_saves():
    short, alike, long = group(50, 4, 4), group(40, 5, 5), group(2, 99, 99)
    found = joined([short, long, alike], Room(tokens=10**6, padding=1000))
    assert found == [short + alike, long]


@pytest.mark.parametrize(
    "shape", [{}, {"positions": "learned", "max_positions": 10}]
)
def test_joined_and_replayed_steps_are_the_plain_ones(
    shape, replaying, room_on_an_h100
):
    plain, fast = learner(**shape), replaying(learner(**shape))
    fast.room = room_on_an_h100
    for consistency in 0, 0, 1, 1, 0:
        parts = [group(3, 4, 9), group(2, 7, 3)]
        plain.loss.consistency = fast.loss.consistency = consistency
        wanted = plain.step(parts, 0.5)
        assert fast.step(parts, 0.5) == pytest.approx(wanted)
        weights = (each.model.state_dict() for each in (fast, plain))
        torch.testing.assert_close(*weights, atol=1e-5, rtol=1e-5)
    assert len(fast.replayer.graphs) == 2


def test_a_default_step_launches_few_operators(room_on_an_h100, monkeypatch):
    recipe = Recipe()
    default = Learner(Transformer(recipe.model), recipe, Team(CPU))
    default.room, default.loss.chunk = room_on_an_h100, 8192
    default.precision = torch.float32  # autocast adds its conversions
    # On a GPU dropout is one kernel each way.
    monkeypatch.setattr(
        "allyouneed.layers.Dropout.forward",
        lambda self, x: torch.native_dropout(x, self.rate, True)[0],
    )
    parts = [group(6, 10, 11), group(5, 14, 12), group(3, 20, 22)]
    default.step(parts, 0.1)  # the first step also makes the optimisers' state
    assert operators_in(lambda: default.step(parts, 0.1)) <= 500
