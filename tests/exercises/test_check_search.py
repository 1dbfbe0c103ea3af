import pytest
import torch

from allyouneed._book.exercises import WrongAnswer
from allyouneed._book.exercises.search import check_follow


def scattering(keys, parents):
    starts = parents.size(1) * torch.arange(len(parents))
    return keys.index_copy(0, (starts[:, None] + parents).flatten(), keys)


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (lambda keys, parents: keys, "No row has moved"),
        (lambda keys, parents: keys[parents.flatten()], "first sentence"),
        (lambda keys, parents: keys[parents], "shape"),
        (scattering, "wrong way"),
    ],
)
def test_a_mistake_is_named(answer, words):
    with pytest.raises(WrongAnswer, match=words):
        check_follow(answer)
