import pytest
from torch.nn import functional

from allyouneed._book.exercises import WrongAnswer, loss
from allyouneed.tokenizer import PAD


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

    with pytest.raises(WrongAnswer, match=words):
        loss.check_bias_gradient(gradient)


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

    with pytest.raises(WrongAnswer, match=words):
        loss.check_validation_loss(validation_loss)
