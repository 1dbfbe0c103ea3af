"""How the chapters read the grid, and judge a difference against its noise."""

import math
import random

import pytest

from allyouneed._book import grid

NOISE = [28, 29, 30, 31, 32]  # with a variance of 2.5


def test_more_seeds_narrow_the_margin():
    alone = grid.gain([30], [35], NOISE)
    assert alone == pytest.approx((5, 2.776 * math.sqrt(2.5 * 2)))
    assert str(alone) == "+5.0 (noise)"
    assert str(grid.gain(NOISE, [24, 25, 26], NOISE)) == "−5.0"


def test_the_margin_is_only_for_five_seeds():
    with pytest.raises(ValueError, match="five seeds, not 4"):
        grid.gain([30], [35], NOISE[:4])


def test_a_recipe_differs_from_itself_one_time_in_twenty():
    rng = random.Random(0)

    def three():
        return [rng.gauss(30, 2) for _ in range(3)]

    alarms = sum(grid.own_gain(three(), three()).clear for _ in range(4000))
    assert alarms / 4000 == pytest.approx(0.05, abs=0.01)
    with pytest.raises(ValueError, match="three seeds"):
        grid.own_gain(NOISE, NOISE)


def test_groups_of_lengths_are_named_by_their_edges():
    def names(*edges):
        groups = [{"most_words": edge} for edge in edges]
        return grid.length_names({"by_length": groups})

    assert names(9, 11, 99) == ["≤9", "10–11", ">11"]
    assert names(12, 14) == ["≤12", "13–14"]


def test_a_growth_is_written_as_a_percentage():
    assert str(grid.Growth(math.log(0.5), 0.1)) == "−50%"
    assert str(grid.Growth(math.log(1.05), 0.1)) == "+5% (noise)"
    assert str(grid.Growth(-0.001, 0.1)) == "+0% (noise)"


def test_every_seed_of_a_recipe_is_read_and_no_other_recipe():
    runs = grid.seeds("baseline")
    assert [run["seed"] for run in runs] == [0, 1, 2, 3, 4]
    assert all(run["recipe"] == runs[0]["recipe"] for run in runs)
    with pytest.raises(FileNotFoundError):
        grid.seeds("no-such-recipe")
