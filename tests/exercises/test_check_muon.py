import pytest

from allyouneed._book.exercises import WrongAnswer
from allyouneed._book.exercises.muon import check_cubic_round, check_divergence


def one_way(z, twin):
    ratio = z.log_softmax(-1) - twin.log_softmax(-1)
    return (z.softmax(-1) * ratio).sum(-1)


@pytest.mark.parametrize(
    ("check", "answer", "words"),
    [
        (
            check_cubic_round,
            lambda x: 1.5 * x - 0.5 * x**3,
            "cubes the entries",
        ),
        (
            check_cubic_round,
            lambda x: 1.5 * x - 0.5 * x @ x @ x,
            "transposing",
        ),
        (
            check_cubic_round,
            lambda x: 1.5 * x + 0.5 * x @ x.T @ x,
            "coefficient",
        ),
        (check_divergence, one_way, "both directions"),
        (
            check_divergence,
            lambda a, b: (one_way(a, b) + one_way(b, a)) / 2,
            "mean",
        ),
        (
            check_divergence,
            lambda a, b: -one_way(a, b) - one_way(b, a),
            "negative",
        ),
    ],
)
def test_a_mistake_is_named(check, answer, words):
    with pytest.raises(WrongAnswer, match=words):
        check(answer)


def test_another_form_of_the_polynomial_is_accepted(capsys):
    check_cubic_round(lambda x: x @ (3 * x.T @ x).neg() / 6 + 1.5 * x)
    assert capsys.readouterr().out == "Correct.\n"
