"""A smooth model over two of its inputs."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib import pyplot
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from .._core import Error
from .._fields import Field, column_number
from .._importers import from_model
from .._model import Model
from .._tables import name_of
from ._labels import output_number, title_of

Box = dict[int, tuple[float, float]]


def _raw(field: Field, scaled: Any) -> Any:
    inverse = {"none": np.asarray, "log": np.exp, "asinh": np.sinh}[field.transform]
    return field.offset + field.scale * inverse(scaled)  # type: ignore[operator]


def _cuts(model: Model, box: Box, row: Sequence[float]) -> Iterator[list[tuple[float, ...]]]:
    """The borders between the first tree's leaves, where they cross the slice through `row`."""
    nodes, inputs, features = model._core.smooth_nodes(0), model._core.smooth_inputs(), model.features
    parts = [(0, box)]
    while parts:
        n, part = parts.pop()
        j, left, threshold = nodes[n]
        if j < 0:
            continue
        if j in part:
            ends = [{k: threshold if k == j else part[k][end] for k in part} for end in (0, 1)]
            yield [tuple(_raw(features[k], value) for k, value in end.items()) for end in ends]
            parts += [(left, part | {j: (part[j][0], threshold)}), (left + 1, part | {j: (threshold, part[j][1])})]
        elif features[j].categorical:
            parts.append((left + (inputs[j][2][int(row[j])] >= threshold), part))
        else:
            parts.append((left + ((row[j] - _raw(features[j], threshold)) * features[j].scale >= 0), part))


def _fixed_row(model: Model, at: Mapping[Any, Any]) -> list[float]:
    inputs, features = model._core.smooth_inputs(), model.features
    row = [
        float(np.argmax(np.array(ranks) >= 0) if ranks else _raw(features[j], (low + high) / 2))
        for j, (low, high, ranks) in sorted(inputs.items())
    ]
    for key, value in at.items():
        j = column_number(key, model.feature_names or [], len(row), "at")
        names, ranks = features[j].categories or [str(code) for code in range(len(inputs[j][2]))], inputs[j][2]
        if ranks and name_of(value) not in names:
            raise Error(f"{value!r} is not a category of {key!r}")
        row[j] = names.index(name_of(value)) if ranks else float(value)
    return row


def smooth_slice(
    model: Any,
    inputs: tuple[str | int, str | int] = (0, 1),
    at: Mapping[Any, Any] | None = None,
    output: str | int = 0,
    points: int = 200,
    ax: Sequence[Axes] | None = None,
) -> tuple[Axes, Axes]:
    """An output with the borders of the leaves, beside its error bound, on two axes.

    `at` gives the other inputs, which otherwise lie in the middle of their range. Grey is where there is no bound.
    """
    model = from_model(model)
    if not model.is_smooth or model.rounds == 0:
        raise Error("this plot is for a model that was trained with booster='smooth'")
    features, k = model.features, output_number(model, output)
    across, up = (column_number(key, model.feature_names or [], len(features), "inputs") for key in inputs)
    if across == up or features[across].categorical or features[up].categorical:
        raise Error("inputs must be two different features that are not categorical")
    ranges = model._core.smooth_inputs()
    box = {j: ranges[j][:2] for j in (across, up)}
    row = _fixed_row(model, at or {})
    xs, ys = np.meshgrid(*(_raw(features[j], np.linspace(box[j][0], box[j][1], points)) for j in box))
    rows = np.tile(row, (xs.size, 1))
    rows[:, across], rows[:, up] = xs.ravel(), ys.ravel()

    first, second = pyplot.subplots(1, 2, figsize=(11, 4.4), layout="constrained")[1] if ax is None else ax
    title = title_of(model.outputs[k], "value")
    for panel, kind, label in ((first, "value", title), (second, "error", f"error bound of {title}")):
        values = model._predict_coded(rows, kind)[:, k]
        is_log = (kind == "error" or model.outputs[k].transform == "log") and np.any((values > 0) & (values < np.inf))
        shown = np.ma.masked_invalid(values.reshape(xs.shape))
        mesh = panel.pcolormesh(xs, ys, shown, norm="log" if is_log else None, shading="gouraud", rasterized=True)
        mesh.set_cmap("viridis" if kind == "value" else "magma")
        panel.figure.colorbar(mesh, ax=panel, label=label)
        panel.add_collection(LineCollection(list(_cuts(model, box, row)), colors="white", linewidths=0.5))
        scales = [
            "log" if features[j].transform == "log" and _raw(features[j], box[j]).min() > 0 else "linear" for j in box
        ]
        panel.set(xscale=scales[0], yscale=scales[1], xlim=(xs.min(), xs.max()), ylim=(ys.min(), ys.max()))
        panel.set(xlabel=title_of(features[across], f"f{across}"), ylabel=title_of(features[up], f"f{up}"))
        panel.set_facecolor("lightgrey")
    return first, second
