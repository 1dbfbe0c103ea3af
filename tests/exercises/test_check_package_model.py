import pytest
import torch

from allyouneed._book.exercises import WrongAnswer
from allyouneed._book.exercises.package_model import check_branches


@pytest.mark.parametrize(
    ("slip", "words"),
    [
        ("hidden", "decoder's output"),
        ("in a row", "one after another"),
        ("no prefix", "no prefix"),
        ("reread", "read 15 tokens"),
    ],
)
def test_a_mistake_is_named(slip, words):
    def branches(model, source, prefix, options):
        if slip == "in a row":
            return model(source, torch.cat([prefix, options[None]], 1))[0, -3:]
        target = torch.cat([prefix.expand(3, -1), options[:, None]], 1)
        target = target[:, -1:] if slip == "no prefix" else target
        hidden = model.decode(target, model.encode(source))[:, -1]
        return hidden if slip == "hidden" else model.embedding.logits(hidden)

    with pytest.raises(WrongAnswer, match=words):
        check_branches(branches)
