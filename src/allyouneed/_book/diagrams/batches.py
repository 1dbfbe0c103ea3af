"""Padded batches, shifted targets, and the room that padding takes."""

from collections.abc import Mapping, Sequence

from matplotlib.figure import Figure
from matplotlib.patches import Patch

from allyouneed._book.figures import (
    BLUE,
    GREY,
    ORANGE,
    RED,
    arrow,
    box,
    canvas,
    label,
    plot,
    tint,
)


def grid(rows: Sequence[Sequence[str]]) -> Figure:
    """The pieces of a padded source, a sentence to a row."""
    height = 0.4 * len(rows) + 0.4
    figure, axes = canvas(7, height)
    sizes = [4 + max(map(len, column)) for column in zip(*rows, strict=True)]
    unit = 6 / sum(sizes)
    centres = [
        0.95 + unit * (sum(sizes[:i]) + size / 2)
        for i, size in enumerate(sizes)
    ]
    label(axes, (0.85, height - 0.17), "position", ha="right", size=9)
    for column, x in enumerate(centres):
        label(axes, (x, height - 0.17), str(column), size=9)
    for row, pieces in enumerate(rows):
        y = height - 0.52 - 0.4 * row
        label(axes, (0.85, y), f"sentence {row}", ha="right", size=9)
        for piece, x, size in zip(pieces, centres, sizes, strict=True):
            shape = unit * size - 0.05, 0.3
            colour = GREY if piece == "<pad>" else BLUE
            box(axes, (x, y), shape, piece, colour, fontsize=9)
    return figure


def shift(read: Sequence[str], owed: Sequence[str]) -> Figure:
    """The decoder between the tokens it reads and those it must predict."""
    figure, axes = canvas(7, 2.3)
    left, pitch = 1.3, 5.6 / len(read)
    label(axes, (left - 0.1, 2.0), "must predict\ntarget_out", ha="right")
    label(axes, (left - 0.1, 0.55), "reads\ntarget_in", ha="right")
    label(axes, (left - 0.1, 0.15), "position", ha="right", size=9)
    box(axes, (left + 2.8, 1.275), (5.5, 0.4), "decoder", ORANGE)
    for column, (below, above) in enumerate(zip(read, owed, strict=True)):
        x = left + pitch * (column + 0.5)
        for y, piece in [(0.55, below), (2.0, above)]:
            colour = GREY if piece in ("<s>", "</s>") else ORANGE
            box(axes, (x, y), (pitch - 0.1, 0.3), piece, colour)
        arrow(axes, (x, 0.7), (x, 1.075))
        arrow(axes, (x, 1.475), (x, 1.85))
        label(axes, (x, 0.15), str(column), size=9)
    return figure


def waste(plans: Mapping[str, Sequence[Sequence[int]]]) -> Figure:
    """For each plan, its batches of lengths as columns topped by padding."""
    figure, panels = plot(len(plans), height=4.2, sharex=True, sharey=True)
    padding = tint(RED, 0.4)
    for axes, (title, batches) in zip(panels, plans.items(), strict=True):
        start = 0
        for lengths in batches:
            edges = range(start, start + len(lengths) + 1)
            full = [max(lengths)] * len(lengths)
            axes.stairs(full, edges, fill=True, color=padding, linewidth=0)
            axes.stairs(lengths, edges, fill=True, color=BLUE, linewidth=0)
            start += len(lengths) + 2
        axes.set(title=title, ylabel="source tokens", xticks=[])
        axes.margins(x=0.01)
    panels[-1].set(xlabel="sentences side by side, with a gap between batches")
    key = [Patch(color=BLUE, label="real"), Patch(color=padding, label="PAD")]
    figure.legend(handles=key, loc="outside upper right", ncols=2)
    return figure
