import pytest

from allyouneed._book.exercises import WrongAnswer
from allyouneed._book.exercises.batching import check_groups


@pytest.mark.parametrize(
    ("groups", "words"),
    [
        ([[1, 2, 2, 3, 4], [6], [7]], "counts the padding"),
        ([[1, 2, 2], [3, 4], [6], [7]], "has room"),
        ([[4, 2], [7], [1, 3], [6, 2]], "mixed"),
        ([[1, 2, 3], [4, 6], [7]], "seven lengths"),
        ([4, 2, 1], "for each group"),
    ],
)
def test_a_mistake_is_named(groups, words):
    with pytest.raises(WrongAnswer, match=words):
        check_groups(groups)


def test_groups_may_come_in_any_order(capsys):
    check_groups([(7,), (6, 4), (3, 2, 1, 2)])
    assert capsys.readouterr().out == "Correct.\n"
