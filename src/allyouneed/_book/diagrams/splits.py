"""The lines of a corpus, marked as kept for training or held out."""

from collections.abc import Mapping, Sequence

from matplotlib.figure import Figure

from allyouneed._book.figures import GREEN, GREY, RED, box, canvas, label


def leak(
    lines: Sequence[tuple[str, str]],
    plans: Mapping[str, Sequence[tuple[str, str]]],
) -> Figure:
    """A column for each plan, which lists the lines that it holds out."""
    height = 0.34 * len(lines) + 0.45
    figure, axes = canvas(7, height)
    for x, title in [(0.05, "source"), (2.0, "target")]:
        label(axes, (x, height - 0.17), title, ha="left", weight="bold")
    for row, (source, target) in enumerate(lines):
        y = height - 0.55 - 0.34 * row
        label(axes, (0.05, y), source, ha="left")
        label(axes, (2.0, y), target, ha="left")
    for column, (title, held) in enumerate(plans.items()):
        x = 4.75 + 1.5 * column
        label(axes, (x, height - 0.17), title, weight="bold")
        seen = {line[0] for line in lines if line not in held}
        for row, line in enumerate(lines):
            if line not in held:
                text, colour = "train", GREY
            elif line[0] in seen:
                text, colour = "held out, but seen", RED
            else:
                text, colour = "held out", GREEN
            at = x, height - 0.55 - 0.34 * row
            box(axes, at, (1.35, 0.27), text, colour, fontsize=9)
    return figure
