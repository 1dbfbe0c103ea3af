"""A plot of what each speed-up is worth."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from allyouneed._book.figures import BLUE, GREY, plot


def gains(timings: dict[str, Any]) -> Figure:
    """The speed with everything over the speed without, round by round."""
    best = np.array(timings["everything"]["rounds"])
    quartiles = {
        name: np.percentile(best / timing["rounds"], [25, 50, 75])
        for name, timing in timings.items()
        if name != "everything"
    }
    changes = sorted(quartiles, key=lambda name: quartiles[name][1])
    figure, axes = plot(height=0.8 + 0.33 * len(changes))
    for row, name in enumerate(changes):
        low, gain, high = quartiles[name]
        axes.plot([low, high], [row, row], color=BLUE, linewidth=1.2)
        axes.plot(gain, row, "o", color=BLUE)
        axes.text(high, row, f"  {gain:.2f}", va="center")
    axes.axvline(1, color=GREY, linestyle=":", linewidth=1)
    axes.set_yticks(range(len(changes)), changes)
    axes.margins(0.12)
    axes.set_xlabel("speed with it ÷ speed without it")
    return figure
