"""The checks of "BERT" name likely mistakes."""

import pytest

from allyouneed._book.exercises import WrongAnswer
from allyouneed._book.exercises.bert import check_best_span, check_mean_vector


def best_start_first(logits):
    start = logits[:, 0].argmax()
    return start, start + logits[start:, 1].argmax()


@pytest.mark.parametrize(
    ("check", "answer", "words"),
    [
        (check_best_span, lambda z: z.argmax(0), "ends before"),
        (check_best_span, best_start_first, "best start needn't"),
        (
            check_best_span,
            lambda z: divmod(int((z[:, :1] + z[:, 1]).triu().argmax()), 4),
            "negative",
        ),
        (check_mean_vector, lambda x, mask: x.mean(1), "in the mean"),
        (
            check_mean_vector,
            lambda x, mask: (x * mask[..., None]).mean(1),
            "in the count",
        ),
    ],
)
def test_a_mistake_is_named(check, answer, words):
    with pytest.raises(WrongAnswer, match=words):
        check(answer)
