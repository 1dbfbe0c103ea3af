"""Pictures of how translations are scored."""

from collections.abc import Mapping, Sequence

from matplotlib.figure import Figure

from allyouneed._book.figures import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    RED,
    box,
    canvas,
    label,
    plot,
)


def matches(
    translation: Sequence[str],
    reference: Sequence[str],
    found: Sequence[Sequence[bool]],
) -> Figure:
    """A bar under each n-gram. `found[n - 1]` says which of them match."""
    figure, axes = canvas(7, 3.45)
    left, step = 1.45, 0.7
    for y, name, words, colour in [
        (3.2, "reference", reference, GREY),
        (2.75, "translation", translation, ORANGE),
    ]:
        label(axes, (1.0, y), name, ha="right")
        for place, word in enumerate(words):
            at = left + step * place, y
            box(axes, at, (0.65, 0.3), word, colour, fontsize=9)
    top = 2.35
    for n, hits in enumerate(found, start=1):
        lanes = min(n, len(hits))
        middle = top - 0.085 * (lanes - 1)
        label(axes, (1.0, middle), f"{n}-grams", ha="right")
        label(axes, (6.35, middle), f"{sum(hits)} of {len(hits)}")
        for start, hit in enumerate(hits):
            y = top - 0.17 * (start % n)
            ends = left + step * start - 0.27, left + step * (start + n) - 0.43
            axes.plot(
                ends,
                (y, y),
                color=GREEN if hit else RED,
                linestyle="-" if hit else ":",
                linewidth=3.5,
            )
        top -= 0.17 * lanes + 0.16
    return figure


def verdicts(scores: Mapping[str, tuple[float, float]]) -> Figure:
    """BLEU and chrF, side by side, for each named translation."""
    figure, axes = plot(height=0.55 * len(scores) + 0.8)
    for i, (name, colour) in enumerate([("BLEU", BLUE), ("chrF", GREEN)]):
        places = [row + 0.38 * i - 0.19 for row in range(len(scores))]
        values = [pair[i] for pair in scores.values()]
        bars = axes.barh(places, values, 0.36, color=colour, label=name)
        axes.bar_label(bars, fmt="%.0f", padding=3, size=9)
    axes.set_yticks(range(len(scores)), list(scores))
    axes.set(xlabel="score", xlim=(0, 100))
    axes.invert_yaxis()
    axes.legend(loc="upper right")
    return figure
