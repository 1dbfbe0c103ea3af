"""The learning curves of a training run."""

from typing import Any

from matplotlib.figure import Figure

from allyouneed._book.figures import GREEN, GREY, plot


def _series(
    log: list[dict[str, Any]], key: str
) -> tuple[list[int], list[float]]:
    records = [record for record in log if record.get(key) is not None]
    return [r["step"] for r in records], [r[key] for r in records]


def learning_curves(log: list[dict[str, Any]]) -> Figure:
    """Both losses and the validation BLEU, from the records of `read_log`."""
    figure, (losses, bleu) = plot(1, 2, height=3.0, sharex=True)
    dots = {"color": GREEN, "marker": "o", "markersize": 4}
    losses.plot(
        *_series(log, "loss"), color=GREY, label="training, with smoothing"
    )
    losses.plot(*_series(log, "validation_loss"), label="validation", **dots)
    losses.set(xlabel="step", ylabel="loss per target token (nats)")
    losses.legend(loc="upper right")
    bleu.plot(*_series(log, "validation_bleu"), clip_on=False, **dots)
    bleu.set(xlabel="step", ylabel="validation BLEU, greedy")
    for axes in (losses, bleu):
        axes.set_xlim(left=0)
        axes.set_ylim(bottom=0)
        axes.grid(axis="y", alpha=0.25)
    return figure
