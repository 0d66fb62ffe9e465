"""A trained model."""

import errno
import os
from collections.abc import Sequence
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._batches import read
from ._coding import coded_features, in_model_order, plain_numbers
from ._core import Error
from ._dataset import Rows, dataset_of
from ._devices import Place, is_on_device, is_tensor, to_host
from ._fields import BLANK, Field, Schema
from ._grids import Grid, is_grid, loose_table
from ._prediction import Predictor, without_single_axis
from ._ranks import ALONE, Ranks

Kind: TypeAlias = Literal["value", "margin", "leaf", "shap", "interactions", "jacobian", "error", "validity"]
Importance: TypeAlias = Literal["weight", "gain", "cover", "total_gain", "total_cover"]
History: TypeAlias = dict[str, dict[str, list[float]]]
Path: TypeAlias = str | os.PathLike[str]


class Model:
    """What `train`, `load`, `from_model` and `tabulate` return. Its methods may be called from several threads."""

    history: History
    """The score of each round, by validation set and metric. It is pickled, but not saved."""
    _first_scored_round = 0

    def __init__(self, core: _core.Model, history: History | None = None) -> None:
        self._core = core
        self._schema = Schema.of(core)
        self._predictor = Predictor(core)
        self.history = history or {}

    # A pickle holds the model's file, and so opens in later releases as that does.
    def __getstate__(self) -> dict[str, Any]:
        derived = ("_core", "_schema", "_predictor")
        return {name: value for name, value in vars(self).items() if name not in derived} | {"file": self._core.image()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        Model.__init__(self, _core.Model.from_image(state.pop("file")))
        vars(self).update(state)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Model) and self.hash == other.hash

    def __repr__(self) -> str:
        kind = "smooth" if self.is_smooth else self.objective
        sizes = f"rounds={self.rounds}, features={self._schema.count}, outputs={len(self.outputs)}"
        return f"<kermes.{type(self).__name__} {kind}: {sizes}>"

    @property
    def features(self) -> list[Field]:
        return [self._schema.features.get(j, BLANK) for j in range(self._schema.count)]

    @property
    def feature_names(self) -> list[str] | None:
        return self._schema.names or None

    @property
    def outputs(self) -> list[Field]:
        return list(self._schema.outputs)

    @property
    def classes(self) -> list[str]:
        """The label of each class. It is empty where they are 0, 1 and so on."""
        return self._core.classes

    @property
    def objective(self) -> str:
        return self._core.objective

    @property
    def parameters(self) -> dict[str, str]:
        """Those that shaped the trees and differ from their defaults."""
        return self._core.parameters

    @property
    def is_smooth(self) -> bool:
        return self._core.is_smooth

    @property
    def rounds(self) -> int:
        return self._core.rounds

    @property
    def best_round(self) -> int | None:
        """From early stopping, counted from 0."""
        return self._core.best_round if self._core.best_round >= 0 else None

    @property
    def best_score(self) -> float | None:
        return self._core.best_score

    @property
    def hash(self) -> str:
        """Of the whole content, as `kermes inspect` shows it."""
        return f"{self._core.content_hash():016x}"

    @property
    def note(self) -> str:
        return self._core.note

    @note.setter
    def note(self, text: str) -> None:
        self._core.note = text

    def _features_of(self, x: Any) -> tuple[Any, Grid | None]:
        schema = self._schema
        grid = Grid.around(x, None, schema.names) if is_grid(x) else None
        table = in_model_order(grid.table(x, "x", schema.names) if grid else loose_table(x, "x"), schema)
        return coded_features(table, schema.features, True, self._core.missing_values, ALONE)[0], grid

    def _predict_coded(self, matrix: Any, kind: str) -> NDArray[Any]:
        return to_host(self._predictor(matrix, None, kind, (0, self.rounds), Place.of([matrix], None, None)))

    def predict(
        self,
        x: Any,
        kind: Kind = "value",
        *,
        rounds: int | tuple[int, int] | None = None,
        base_margins: Any = None,
        n_jobs: int | None = None,
        device: str | None = None,
    ) -> Any:
        """Predicts the rows of x, whose columns are matched by name where both sides have names.

        The result lies where x does. Its axes are the rows, the outputs if there are several, and for "jacobian" the
        features; "shap" has one more, for the expected margin, and "interactions" has two such axes.
        `rounds` is a count, or a begin and an end.
        """
        schema = self._schema
        is_one_row = schema.count > 1 and _is_flat_array(x)
        matrix, grid = self._features_of(([x] if isinstance(x, list | tuple) else x[None]) if is_one_row else x)
        if base_margins is not None:
            given = grid.table(base_margins, "base_margins") if grid else loose_table(base_margins, "base_margins")
            base_margins = plain_numbers(given, "base_margins")
        span = rounds if isinstance(rounds, tuple) else (0, self.rounds if rounds is None else rounds)
        values = self._predictor(matrix, base_margins, kind, span, Place.of([matrix, base_margins], n_jobs, device))

        if kind in ("shap", "jacobian"):
            width = schema.count + (kind == "shap")
            values = values.reshape(values.shape[0], values.shape[1] // width, width)
        if kind == "interactions":
            side = schema.count + 1
            values = values.reshape(values.shape[0], values.shape[1] // side**2, side, side)
        if kind not in ("leaf", "validity"):
            values = without_single_axis(values)
        if grid:
            last = {"shap": "feature", "jacobian": "feature", "leaf": "tree", "validity": "check"}.get(kind, "output")
            field = schema.outputs[0] if kind in ("value", "error") and values.ndim == 1 else BLANK
            axes = ["output", "feature", "other_feature"] if kind == "interactions" else ["output", last]
            return grid.spread(values, axes[len(axes) + 1 - values.ndim :], field)
        return values[0] if is_one_row else values

    def _read(self, x: Any, y: Any, options: dict[str, Any]) -> tuple[Place, _core.Rows]:
        data = dataset_of(x, y, options)
        ranks = Ranks(options.pop("communicator", None))
        n_jobs, device = options.pop("n_jobs", None), options.pop("device", None)
        if options:
            raise TypeError(f"unexpected argument {next(iter(options))!r}")
        rows: Rows = read(data, _core.Parameters.of([], self._core), self._schema, ranks)
        place = Place.of(rows.arrays, n_jobs, device)
        return place, rows.held(place, ranks)

    def evaluate(self, x: Any, y: Any = None, metrics: str | Sequence[str] = (), **options: Any) -> dict[str, float]:
        """The named metrics, or else the objective's own.

        The options are those of a Dataset, and `n_jobs`, `device` and `communicator`.
        """
        place, rows = self._read(x, y, options)
        scores = _core.evaluate(place.core, self._core, rows, [metrics] if isinstance(metrics, str) else metrics)
        return {metric: value for _, metric, value, _ in scores}

    def refit(
        self, x: Any, y: Any = None, decay: float | None = None, *, eta: float | None = None, **options: Any
    ) -> "Model":
        """A model with the same splits, whose leaves keep `decay` of their value and take the rest from these rows.

        An imported model may need to be told its `eta`. The options are those of `evaluate`.
        """
        place, rows = self._read(x, y, options)
        model = _core.Model(self._core)
        if eta is not None:
            model.parameters |= {"eta": repr(float(eta))}
        return Model(_core.refit(place.core, model, rows, decay))

    def with_validity(self, x: Any, y: Any = None, false_alarms: float | None = None, **options: Any) -> "Model":
        """The model with a check of where these rows lie, for the kind "validity" and for a simulation."""
        place, rows = self._read(x, y, options)
        return Model(_core.with_validity(place.core, self._core, rows, false_alarms), self.history)

    def first_rounds(self, rounds: int) -> "Model":
        return Model(self._core.first_rounds(rounds))

    def importances(self, measure: Importance = "gain") -> NDArray[np.float64]:
        """One value for each feature, by XGBoost's measures."""
        return self._core.importances(measure)

    def save(self, path: Path, communicator: Any = None) -> None:
        """Writes HDF5, or one group of such a file for "FILE.h5:/group", or XGBoost's format for .json and .ubj."""
        self._core.save(path, Ranks(communicator).core)

    # What scripts call on XGBoost's get_booster().
    save_model = save

    def num_boosted_rounds(self) -> int:
        return self.rounds

    def get_score(self, importance_type: Importance = "weight") -> dict[str, float]:
        """The importances of the features that are used, by name."""
        values, splits = self.importances(importance_type), self.importances("weight")
        used: list[int] = np.flatnonzero(splits).tolist()
        return {self._schema.features.get(j, BLANK).name or f"f{j}": float(values[j]) for j in used}


def _is_flat_array(x: Any) -> bool:
    if isinstance(x, np.ndarray):
        return x.ndim == 1 and not x.dtype.names
    return np.ndim(x) == 1 if isinstance(x, list | tuple) else (is_on_device(x) or is_tensor(x)) and x.ndim == 1


def load(path: Path, communicator: Any = None) -> Model:
    """Reads a model of Kermes, XGBoost or LightGBM; "FILE.h5:/group" names one inside a larger file."""
    ranks = Ranks(communicator)
    try:
        return Model(_core.Model.load(path, ranks.core))
    except Error:
        if communicator is not None or os.path.exists(path) or ":" in os.fspath(path):
            raise
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), os.fspath(path)) from None
