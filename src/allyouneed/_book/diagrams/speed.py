"""Plots of the benchmarks' results."""

from typing import Any

from matplotlib.figure import Figure

from allyouneed._book.figures import BLUE, GREY, INK, plot, tint

Timings = dict[str, dict[str, float]]


def gains(timings: Timings) -> Figure:
    """The speed with everything, over the speed without each change."""
    best = timings["everything"]["median"]
    changes = [name for name in timings if name != "everything"]
    changes.sort(key=lambda name: -timings[name]["median"])
    figure, axes = plot(height=0.8 + 0.33 * len(changes))
    for row, name in enumerate(changes):
        low, gain, high = (
            best / timings[name][k] for k in ("high", "median", "low")
        )
        axes.plot([low, high], [row, row], color=BLUE, linewidth=1.2)
        axes.plot(gain, row, "o", color=BLUE)
        axes.annotate(
            f"{gain:.2f}",
            (high, row),
            (7, 0),
            textcoords="offset points",
            va="center",
        )
    axes.axvline(1, color=GREY, linestyle=":", linewidth=1)
    axes.set_yticks(range(len(changes)), changes)
    axes.margins(0.12)
    axes.set_xlabel("speed with it ÷ speed without it")
    return figure


def speeds(timings: Timings, unit: str) -> Figure:
    """A bar for each contestant, ours in colour."""
    figure, axes = plot(height=0.8 + 0.36 * len(timings))
    for row, (name, timing) in enumerate(timings.items()):
        colour = tint(BLUE if name.startswith("ours") else GREY, 0.6)
        axes.barh(row, timing["median"], 0.65, color=colour)
        axes.plot(
            [timing["low"], timing["high"]],
            [row, row],
            color=INK,
            linewidth=1.2,
        )
        axes.annotate(
            f"{timing['median']:,.0f}, in {timing['peak_memory_mb']:,} MB",
            (timing["high"], row),
            (6, 0),
            textcoords="offset points",
            va="center",
        )
    axes.set_yticks(range(len(timings)), list(timings))
    axes.invert_yaxis()
    axes.set_xlim(0, 1.35 * max(timing["high"] for timing in timings.values()))
    axes.set_xlabel(unit)
    return figure


def race(contest: dict[str, Any]) -> Figure:
    """Validation BLEU against training time, for us and for JoeyNMT."""
    figure, axes = plot(height=3.0)
    for name, colour in [("ours", BLUE), ("JoeyNMT", GREY)]:
        curve = contest[name]["curve"]
        minutes = [point["seconds"] / 60 for point in curve]
        bleu = [point["bleu"] for point in curve]
        axes.plot(minutes, bleu, "o-", color=colour, markersize=4, label=name)
    axes.axhline(contest["goal"], color=INK, linestyle=":", linewidth=1)
    axes.set(xlabel="minutes of training", ylabel="validation BLEU")
    axes.set(xlim=(0, None), ylim=(0, None))
    axes.legend(loc="lower right")
    return figure
