"""One sentence on its way through a trained model."""

from collections.abc import Sequence

from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from torch import Tensor

from allyouneed._book.figures import (
    BLUE,
    GREY,
    ORANGE,
    PURPLE,
    SIGNED,
    arrow,
    box,
    canvas,
    label,
    tint,
)
from allyouneed.tokenizer import EOS, Tokenizer


def lookup(
    pieces: Sequence[str], ids: Sequence[int], vectors: Tensor
) -> Figure:
    """A row for each token: its piece, its id, and its vector as a strip."""
    height = 0.38 * len(ids) + 0.45
    figure, axes = canvas(7, height)
    limit = 2.5 * vectors.std().item()
    heading = f"vector: {vectors.size(1)} numbers"
    for x, text in (0.55, "piece"), (1.62, "id"), (4.6, heading):
        label(axes, (x, height - 0.17), text, color=GREY)
    for row, (piece, token) in enumerate(zip(pieces, ids, strict=True)):
        y = height - 0.55 - 0.38 * row
        box(axes, (0.55, y), (0.95, 0.28), piece)
        arrow(axes, (1.05, y), (1.38, y), colour=GREY)
        label(axes, (1.62, y), str(token))
        arrow(axes, (1.87, y), (2.22, y), colour=GREY)
        axes.imshow(
            [vectors[row].tolist()],
            SIGNED,
            vmin=-limit,
            vmax=limit,
            extent=(2.27, 6.95, y - 0.14, y + 0.14),
            aspect="auto",
            interpolation="none",
        )
    return figure


def reading(pieces: Sequence[str], weights: Tensor) -> Figure:
    """For each head of (heads, queries, keys): who reads whom, as lines."""
    height = 0.3 * len(pieces) + 0.75
    figure, axes = canvas(7, height)
    ys = [height - 0.55 - 0.3 * row for row in range(len(pieces))]
    for y, piece in zip(ys, pieces, strict=True):
        label(axes, (0.85, y), piece, ha="right")
        label(axes, (6.15, y), piece, ha="left")
    label(axes, (0.85, height - 0.2), "reader", ha="right", color=GREY)
    label(axes, (6.15, height - 0.2), "read", ha="left", color=GREY)
    width = 5.3 / len(weights)
    for head, matrix in enumerate(weights.tolist()):
        ends = 1.0 + width * head, 0.7 + width * (head + 1)
        label(axes, (sum(ends) / 2, height - 0.2), f"head {head + 1}")
        for start, row in zip(ys, matrix, strict=True):
            for end, weight in zip(ys, row, strict=True):
                if weight < 0.08:  # too faint to see
                    continue
                line = {"lw": 0.4 + 3 * weight, "alpha": min(1, 1.6 * weight)}
                axes.plot(ends, (start, end), color=PURPLE, **line)
            axes.plot(ends, (start, start), "o", color=BLUE, markersize=4)
    return figure


def guesses(
    tokenizer: Tokenizer, target: Sequence[int], probabilities: Tensor
) -> Figure:
    """For each step: the text so far, and the likeliest next tokens."""
    height = 0.68 * len(probabilities) + 0.35
    figure, axes = canvas(7, height)
    label(axes, (2.75, height - 0.15), "so far", ha="right", color=GREY)
    label(axes, (3.35, height - 0.15), "next token", ha="left", color=GREY)
    for step, row in enumerate(probabilities):
        y = height - 0.68 * (step + 1)
        axes.plot((0.3, 6.9), (y + 0.34, y + 0.34), color=tint(GREY), lw=1)
        so_far = f"<s> {tokenizer.decode(target[: step + 1])}".strip()
        label(axes, (2.75, y), so_far, ha="right")
        arrow(axes, (2.85, y), (3.25, y), colour=GREY)
        top = row.topk(3)
        pieces = tokenizer.pieces(top.indices.tolist())
        for rank, p in enumerate(top.values.tolist()):
            at = y + 0.19 * (1 - rank)
            colour = tint(ORANGE, 0.4 if rank else 1)
            label(axes, (3.35, at), pieces[rank], ha="left", size=9)
            axes.add_patch(
                Rectangle((4.3, at - 0.07), 2.1 * p, 0.14, fc=colour)
            )
            share = f"{p:.0%}" if p >= 0.01 else "<1%"
            label(axes, (4.35 + 2.1 * p, at), share, ha="left", size=9)
    return figure


def beam(
    tokenizer: Tokenizer,
    steps: Sequence[Sequence[Sequence[int]]],
    winner: Sequence[int],
) -> Figure:
    """The hypotheses kept at each step, likeliest first, with their parents."""
    height = 0.45 * len(steps[0]) + 0.4
    figure, axes = canvas(7, height)
    width = 7 / len(steps)
    half = 0.39 * width
    for step, kept in enumerate(steps):
        x = width * (step + 0.5)
        label(axes, (x, height - 0.15), f"step {step + 1}", color=GREY, size=9)
        for rank, tokens in enumerate(kept):
            y = height - 0.55 - 0.45 * rank
            wins = tokens == winner[: step + 1]
            colour = ORANGE if wins else GREY
            [piece] = tokenizer.pieces(tokens[-1:])
            weight = "bold" if wins and tokens[-1] == EOS else "normal"
            style = {"fontsize": 9, "weight": weight}
            box(axes, (x, y), (2 * half, 0.28), piece, colour, **style)
            if step:
                parent = steps[step - 1].index(tokens[:-1])
                xs = x - width + half, x - half
                ys = height - 0.55 - 0.45 * parent, y
                axes.plot(xs, ys, color=colour, linewidth=2 if wins else 1)
    return figure
