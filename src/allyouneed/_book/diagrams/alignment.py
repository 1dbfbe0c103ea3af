"""A sentence above its translation, with a line for each pair of words."""

from collections.abc import Sequence

from matplotlib.figure import Figure

from allyouneed._book.figures import BLUE, GREY, ORANGE, box, canvas, label


def _centres(words: Sequence[str], width: float) -> list[tuple[float, float]]:
    """The centre and the width of each word's box."""
    sizes = [len(word) + 1.6 for word in words]
    unit = (width - 0.1) / sum(sizes)
    return [
        (0.05 + unit * (sum(sizes[:i]) + size / 2), unit * size - 0.04)
        for i, size in enumerate(sizes)
    ]


def links(
    source: str, target: str, alignment: Sequence[int], width: float = 7
) -> Figure:
    """Target word j is joined to source word `alignment[j]`."""
    figure, axes = canvas(width, 1.7)
    above, below = source.split(), target.split()
    tops, bottoms = _centres(above, width), _centres(below, width)
    for words, places, y, colour in [
        (above, tops, 1.3, BLUE),
        (below, bottoms, 0.4, ORANGE),
    ]:
        for word, (x, size) in zip(words, places, strict=True):
            box(axes, (x, y), (size, 0.28), word, colour, fontsize=9)
    for j, i in enumerate(alignment):
        overtaken = any(earlier > i for earlier in alignment[:j])
        axes.plot(
            [tops[i][0], bottoms[j][0]],
            [1.16, 0.54],
            color=ORANGE if overtaken else GREY,
            linewidth=2.2 if overtaken else 0.9,
        )
        label(axes, (tops[i][0], 1.57), str(i), size=9, color=GREY)
        label(axes, (bottoms[j][0], 0.12), str(i), size=9, color=GREY)
    return figure
