"""Pictures of decoding: the cache, a tree of choices, and blocks of scores."""

from collections.abc import Mapping, Sequence

from matplotlib.figure import Figure
from torch import Tensor

from allyouneed._book.figures import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    RED,
    box,
    canvas,
    label,
    tint,
)


def repeated_work(tokens: Sequence[str]) -> Figure:
    """Which positions each step computes, without a cache and with one."""
    height = 0.36 * len(tokens) + 1.0
    figure, axes = canvas(7, height)
    for left, cached in (0.95, False), (4.2, True):
        title = "With a cache" if cached else "Without a cache"
        label(axes, (left + 1.2, height - 0.17), title, size=11)
        for step in range(len(tokens)):
            y = height - 0.55 - 0.36 * step
            if not cached:
                label(axes, (0.3, y), f"step {step + 1}", size=9, color=GREY)
            for place, token in enumerate(tokens[: step + 1]):
                old = GREY if cached else RED
                colour = ORANGE if place == step else old
                at = left + 0.6 * place, y
                box(axes, at, (0.56, 0.28), token, colour, fontsize=9)
    for x, colour, meaning in [
        (0.8, ORANGE, "computed for the first time"),
        (3.1, RED, "computed again"),
        (4.8, GREY, "keys and values looked up"),
    ]:
        box(axes, (x, 0.25), (0.2, 0.2), colour=colour)
        label(axes, (x + 0.17, 0.25), meaning, ha="left", size=9)
    return figure


def choices(
    tree: Mapping[str, Mapping[str, float]], marked: Mapping[str, str]
) -> Figure:
    """A tree from {prefix: {next word: probability}}, with notes on leaves."""
    figure, axes = canvas(7, 3.1)
    free_rows = iter([2.55 - 0.46 * row for row in range(6)])

    def draw(prefix: str, probability: float) -> tuple[float, float]:
        words = prefix.split()
        x = 0.45 + 1.4 * (len(words) - 1)
        branches = tree.get(prefix, {})
        ends = [
            draw(f"{prefix} {word}", probability * p)
            for word, p in branches.items()
        ]
        y = (
            sum(end[1] for end in ends) / len(ends)
            if ends
            else next(free_rows)
        )
        for (to_x, to_y), p in zip(ends, branches.values(), strict=True):
            xs = [x + 0.42, x + 0.54, x + 0.54, to_x - 0.42]
            axes.plot(xs, [y, y, to_y, to_y], color=GREY, linewidth=1)
            label(axes, (to_x - 0.63, to_y + 0.1), f"{p:g}", size=9)
        on_path = any(f"{leaf} ".startswith(f"{prefix} ") for leaf in marked)
        colour = ORANGE if on_path else GREY
        box(axes, (x, y), (0.84, 0.28), words[-1], colour, fontsize=9)
        if not ends:
            faint = tint(GREY, 0.5)
            axes.plot([x + 0.47, 5.22], [y, y], ":", color=faint, lw=1)
            label(axes, (5.5, y), f"{probability:.3f}")
            label(axes, (5.8, y), marked.get(prefix, ""), ha="left", size=9)
        return x, y

    draw(next(iter(tree)), 1.0)
    label(axes, (5.5, 2.92), "product", size=9, color=GREY)
    return figure


def blocks(scores: Tensor, k: int) -> Figure:
    """A (block size, blocks) table of scores, and its k best columns."""
    rows, columns = scores.shape
    figure, axes = canvas(7, 0.36 * rows + 0.75)
    peaks = scores.amax(0)
    chosen = peaks.topk(k).indices.tolist()
    least = scores.flatten().topk(k).values[-1]
    for column in range(columns):
        x = 2.2 + 0.55 * column
        colour = BLUE if column in chosen else GREY
        box(axes, (x, 0.25), (0.48, 0.28), f"{peaks[column]:.0f}", colour)
        for row, value in enumerate(scores[:, column]):
            at = x, 0.42 + 0.36 * (rows - row)
            fill = ORANGE if value >= least else colour
            box(axes, at, (0.48, 0.28), f"{value:.0f}", fill)
    axes.plot([1.9, 1.95 + 0.55 * columns], [0.51] * 2, color=INK, linewidth=1)
    middle = 0.6 + 0.18 * rows
    label(axes, (1.8, middle), "scores, one block\nto a column", ha="right")
    label(axes, (1.8, 0.25), "best of each block", ha="right")
    return figure
