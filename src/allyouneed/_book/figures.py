"""The look that all figures share, and how one gets onto the page."""

import base64
import html
import io
from collections.abc import Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from cycler import cycler
from IPython.display import display
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, to_rgb
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.patches import FancyArrowPatch, FancyBboxPatch
from matplotlib.path import Path

# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, RED = "#0072b2", "#e69f00", "#009e73", "#d55e00"
PURPLE, SKY, GREY, INK = "#cc79a7", "#56b4e9", "#767676", "#222222"
AMOUNTS = LinearSegmentedColormap.from_list("amounts", ["white", BLUE])
SIGNED = LinearSegmentedColormap.from_list("signed", [RED, "white", BLUE])

Point = tuple[float, float]

plt.rcParams.update(
    {
        "axes.prop_cycle": cycler(color=[BLUE, ORANGE, GREEN, RED, PURPLE]),
        "axes.spines.right": False,
        "axes.spines.top": False,
        "axes.titlesize": 11,
        "figure.constrained_layout.use": True,
        "figure.facecolor": "white",
        "font.size": 10,
        "legend.frameon": False,
        "lines.linewidth": 2,
        "svg.hashsalt": "allyouneed",  # the same figure gives the same bytes
        "text.color": INK,
    }
)


def plot(
    rows: int = 1,
    columns: int = 1,
    *,
    width: float = 7.0,
    height: float = 3.2,
    **options: Any,
) -> tuple[Figure, Any]:
    """A figure and its axes, by default as wide as the page's text."""
    return plt.subplots(rows, columns, figsize=(width, height), **options)


def show(figure: Figure, *, caption: str, alt: str) -> None:
    """Display a figure. Its caption and its alt text are plain text."""
    svg = io.BytesIO()
    figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    plt.close(figure)
    data = base64.b64encode(svg.getvalue()).decode()
    page = (
        '<figure class="book-figure">'
        f'<img alt="{html.escape(alt)}" style="max-width:100%" '
        f'src="data:image/svg+xml;base64,{data}">'
        f"<figcaption>{html.escape(caption)}</figcaption></figure>"
    )
    bundle = {"text/html": page, "text/plain": caption}
    display(bundle, raw=True)  # type: ignore[no-untyped-call]


def heatmap(
    axes: Axes,
    values: Any,
    rows: Sequence[str],
    columns: Sequence[str],
    *,
    ylabel: str,
    xlabel: str,
    numbers: str | None = None,
    limits: tuple[float, float] = (0, 1),
) -> AxesImage:
    """A labelled matrix. `numbers` is a format, such as ".2f"."""
    values = np.asarray(values.tolist(), dtype=float)
    if values.shape != (len(rows), len(columns)):
        raise ValueError(
            f"{len(rows)} row and {len(columns)} column labels don't fit a "
            f"matrix of shape {values.shape}."
        )
    low, high = limits
    colours = SIGNED if low < 0 else AMOUNTS
    image = axes.imshow(
        values, cmap=colours, vmin=low, vmax=high, interpolation="none"
    )
    slant: dict[str, Any] = {}
    if max(map(len, columns)) > 3:
        slant = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
    axes.set_xticks(range(len(columns)), columns, parse_math=False, **slant)
    axes.set_yticks(range(len(rows)), rows, parse_math=False)
    axes.set(xlabel=xlabel, ylabel=ylabel)
    axes.tick_params(length=0)
    axes.spines[:].set(visible=True, color=tint(GREY, 0.4))
    for (row, column), value in np.ndenumerate(values) if numbers else ():
        colour = "white" if abs(value) > 0.7 * high else INK
        text = format(value, numbers or "")
        axes.text(
            column, row, text, ha="center", va="center", color=colour, size=9
        )
    return image


def tint(colour: str, strength: float = 0.18) -> tuple[float, float, float]:
    """A colour thinned with white, to fill a shape that holds text."""
    red, green, blue = (1 - strength * (1 - c) for c in to_rgb(colour))
    return red, green, blue


def canvas(width: float, height: float) -> tuple[Figure, Axes]:
    """A blank sheet for a diagram, measured in inches from bottom left."""
    figure = plt.figure(figsize=(width, height), layout="none")
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(0, height))
    axes.set_axis_off()
    return figure, axes


def label(axes: Axes, at: Point, text: str, **style: Any) -> None:
    """Text centred on a point, unless `ha` or `va` says otherwise."""
    style = {"ha": "center", "va": "center", **style}
    axes.text(*at, text, **style)


def box(
    axes: Axes,
    centre: Point,
    size: Point,
    text: str = "",
    colour: str = BLUE,
    **style: Any,
) -> None:
    """A rounded, tinted box with text in its middle."""
    corner = centre[0] - size[0] / 2, centre[1] - size[1] / 2
    shape = FancyBboxPatch(corner, *size, "round,pad=0,rounding_size=0.05")
    shape.set(facecolor=tint(colour), edgecolor=colour, zorder=2)
    axes.add_patch(shape)
    label(axes, centre, text, zorder=3, **style)


def arrow(axes: Axes, *points: Point, colour: str = INK, **style: Any) -> None:
    """An arrow through two or more points, with its head at the last."""
    style = {"arrowstyle": "-|>", "linewidth": 1.1, "zorder": 1.5, **style}
    if len(points) > 2:  # drawn apart, or the head's fill would spill
        xs, ys = zip(*points[:-1], strict=True)
        axes.plot(
            xs, ys, color=colour, linewidth=style["linewidth"], zorder=1.5
        )
    route = Path(points[-2:])
    axes.add_patch(
        FancyArrowPatch(path=route, color=colour, mutation_scale=10, **style)
    )
