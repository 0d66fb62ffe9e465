"""A drawing of one boosted tree."""

from typing import Any

from matplotlib.axes import Axes

from .._core import Error
from .._importers import from_model
from ._labels import axes, literal


def tree(model: Any, number: int = 0, max_depth: int = 4, ax: Axes | None = None) -> Axes:
    """A tree from left to right, down to `max_depth`. A row takes the upper branch where a test holds."""
    core = from_model(model)._core
    if core.is_smooth:
        raise Error("this plot is for boosted trees; smooth_slice shows the leaves of a smooth model")
    if not 0 <= number < core.trees:
        raise Error(f"there is no tree {number}: the model has {core.trees}, counted from 0")
    nodes = core.nodes(number)
    places: dict[int, tuple[int, float]] = {}
    ends: list[int] = []

    def lay_out(n: int, depth: int) -> float:
        left = nodes[n][1]
        if left < 0 or depth == max_depth:
            ends.append(n)
            height = -float(len(ends))
        else:
            height = (lay_out(left, depth + 1) + lay_out(left + 1, depth + 1)) / 2
        places[n] = depth, height
        return height

    lay_out(0, 0)
    levels = 1 + max(depth for depth, _ in places.values())
    ax = axes(ax, 2.6 * levels, 0.8 + 0.45 * len(ends))
    for n, (depth, height) in places.items():
        label, left, missing_goes_left = nodes[n]
        box = {"boxstyle": "round", "facecolor": "honeydew" if left < 0 else "aliceblue", "edgecolor": "grey"}
        is_cut = left >= 0 and n in ends
        ax.text(depth, height, literal(label) + " …" * is_cut, ha="center", va="center", bbox=box, size=8)
        for child, answer in () if n in ends else ((left, "yes"), (left + 1, "no")):
            end = places[child][1]
            ax.plot([depth, depth, depth + 1], [height, end, end], color="grey", linewidth=1)
            words = answer + ", missing" * (missing_goes_left == (child == left))
            ax.text(depth + 0.45, end, words, ha="center", va="bottom", size=7, color="dimgrey")
    ax.set(xlim=(-0.5, levels - 0.5), ylim=(-len(ends) - 0.5, -0.5))
    ax.set_axis_off()
    return ax
