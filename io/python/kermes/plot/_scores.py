"""Plots of what a model has learnt, and how well."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from .. import _core
from .._arrays import is_sparse
from .._core import Error
from .._dataset import dataset_of, read
from .._devices import to_host
from .._importers import from_model
from .._model import Importance
from .._ranks import ALONE
from ._labels import axes, literal, output_number, title_of


def learning_curves(model: Any, metric: str | None = None, ax: Axes | None = None) -> Axes:
    """A metric, by default the last, on each validation set by round. It also takes the result of `cv`."""
    curves: dict[str, dict[str, tuple[Any, Any]]] = {}
    best = None
    if isinstance(model, Mapping):
        for key in (key.removesuffix("-mean") for key in model if key.endswith("-mean")):
            name, own = key.split("-", 1)
            curves.setdefault(own, {})[name] = model[f"{key}-mean"], model[f"{key}-std"]
    else:
        model = from_model(model)
        best = model.best_round
        for name, metrics in model.history.items():
            for own, values in metrics.items():
                curves.setdefault(own, {})[name] = np.array(values), None
    if not curves:
        raise Error("the model has no scores; train it with a validation set. A file does not keep them")
    metric = metric or list(curves)[-1]
    if metric not in curves:
        raise Error(f"the metric {metric!r} was not recorded; there are {', '.join(curves)}")

    ax = axes(ax)
    first = 0 if isinstance(model, Mapping) else model._first_scored_round
    lines, names = [], []
    for name, (values, deviation) in curves[metric].items():
        rounds = first + np.arange(len(values))
        lines += ax.plot(rounds, values, marker="o" if len(values) == 1 else None)
        names.append(literal(name))
        if deviation is not None:
            ax.fill_between(rounds, values - deviation, values + deviation, alpha=0.2)
    if best is not None:
        lines.append(ax.axvline(best, color="grey", linestyle=":"))
        names.append("best round")
    ax.legend(lines, names)
    ax.set(xlabel="round", ylabel=literal(metric))
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    return ax


def _largest(model: Any, sizes: Any, top: int, ax: Axes | None) -> tuple[Any, Axes]:
    """The features to show, the largest last, and axes with a row for each."""
    shown = np.argsort(-sizes, kind="stable")[:top][::-1]
    ax = axes(ax, height=1.2 + 0.3 * len(shown))
    names = model.feature_names
    ax.set_yticks(range(len(shown)), [literal(names[j]) if names else f"f{j}" for j in shown])
    return shown, ax


def importance(model: Any, measure: Importance = "gain", top: int = 20, ax: Axes | None = None) -> Axes:
    """Bars for the most important features."""
    model = from_model(model)
    values = model.importances(measure)
    shown, ax = _largest(model, values, top, ax)
    ax.barh(range(len(shown)), values[shown])
    ax.set_xlabel(measure.replace("_", " "))
    return ax


def shap(model: Any, x: Any, output: str | int = 0, top: int = 15, ax: Axes | None = None) -> Axes:
    """Each row's SHAP values for the features that have the largest, coloured by the rank of the feature's value."""
    model = from_model(model)
    matrix = model._features_of(x)[0]
    k = output_number(model, output)
    values = model._predict_coded(matrix, "shap")
    values = values.reshape(len(values), len(model.outputs), -1)[:, k, :-1]
    shown, ax = _largest(model, np.abs(values).mean(axis=0), top, ax)
    jitter = np.random.default_rng(0).uniform(-0.3, 0.3, len(values))
    features = model.features
    for row, j in enumerate(shown):
        column = to_host(matrix[:, [j]].toarray() if is_sparse(matrix) else matrix[:, j]).ravel().astype(float)
        ranked = np.isfinite(column) & (not features[j].categorical)
        distinct, places = np.unique(column[ranked], return_inverse=True)
        ranks = places / max(len(distinct) - 1, 1)
        ax.scatter(values[~ranked, j], row + jitter[~ranked], 6, "grey", linewidths=0)
        dots = ax.scatter(
            values[ranked, j], row + jitter[ranked], 6, ranks, cmap="coolwarm", vmin=0, vmax=1, linewidths=0
        )
    ax.axvline(0, color="grey", linewidth=0.5)
    ax.set_xlabel("SHAP value, in the margin")
    ax.figure.colorbar(dots, ax=ax, label="feature value").set_ticks([0, 1], labels=["low", "high"])
    return ax


def predicted_against_true(model: Any, x: Any, y: Any = None, output: str | int = 0, ax: Axes | None = None) -> Axes:
    """A dot for each row, about the line where the prediction is right."""
    model = from_model(model)
    parameters = _core.Parameters.of([], model._core)
    if parameters.has_classes or model.classes:
        raise Error("this plot is for regression, but the model predicts classes")
    rows = read(dataset_of(x, y, {}), parameters, model._schema, ALONE)
    k = output_number(model, output)
    predicted = model._predict_coded(rows.x, "value")[:, k]
    true = to_host(rows.y)[:, min(k, rows.y.shape[1] - 1)]
    field = model.outputs[k]
    ax = axes(ax, 5, 5)
    ax.scatter(true, predicted, 6, alpha=0.5, linewidths=0)
    ends = [np.nanmin(true), np.nanmax(true)]
    ax.plot(ends, ends, color="grey", linewidth=1)
    scale = "log" if field.transform == "log" and ends[0] > 0 else "linear"
    title, error = title_of(field, "value"), np.sqrt(np.mean((predicted - true.astype(float)) ** 2))
    ax.set(
        xscale=scale, yscale=scale, xlabel=f"true {title}", ylabel=f"predicted {title}", title=f"RMS error {error:.3g}"
    )
    return ax
