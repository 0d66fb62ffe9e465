"""The classifier."""

from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, softmax
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets, type_of_target
from sklearn.utils.validation import column_or_1d

from .._coding import class_names
from .._core import Error
from .._dataset import Dataset
from .._devices import is_on_device, to_host
from .._grids import is_field, is_grid
from .._model import Model, Path, load
from .._ranks import Ranks
from .._tables import as_frame, is_null
from .base import Arrays, Estimator, EvalSet


def _classes_of(model: Model) -> NDArray[Any]:
    """A file keeps the classes as text."""
    if not model.classes:
        return np.arange(max(len(model.outputs), 2))
    if model.classes == ["False", "True"]:
        return np.array([False, True])
    for kind in (np.int64, np.float64):
        with suppress(ValueError):
            if class_names(labels := np.array(model.classes, kind)) == model.classes:
                return labels
    return np.array(model.classes)


class Classifier(ClassifierMixin, Estimator):
    """Boosted trees for two or more classes of any labels, or for several columns of 0 and 1."""

    classes_: NDArray[Any]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags

    def _label_array(self, y: Any) -> NDArray[Any]:
        frame = None if y is None else as_frame(y)
        plain = to_host(y) if is_on_device(y) or is_field(y) else y if frame is None else frame.to_numpy()
        labels = np.asarray(self._labels(plain, dtype=None))
        if labels.dtype == object and any(map(is_null, dict.fromkeys(labels.ravel().tolist()))):
            raise Error("y has missing labels; leave those rows out")
        check_classification_targets(labels)
        return labels if type_of_target(labels) == "multilabel-indicator" else column_or_1d(labels, warn=True)

    def _coded(self, y: Any, labels: NDArray[Any], classes: NDArray[Any]) -> Any:
        if labels.ndim == 2:
            return labels
        unknown = ~np.isin(labels, classes)
        if unknown.any():
            raise Error(f"the label {labels[unknown][0]!r} is not among the classes {classes.tolist()}")
        order = classes.argsort()
        codes = order[classes.searchsorted(labels, sorter=order)].astype(np.float32)
        name = getattr(y, "name", None)
        return {name: codes} if isinstance(name, str) and name else codes

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        base_margin: Any = None,
        eval_set: EvalSet = None,
        sample_weight_eval_set: Arrays = None,
        base_margin_eval_set: Arrays = None,
        verbose: bool | int | None = None,
        xgb_model: Any = None,
        communicator: Any = None,
    ) -> "Classifier":
        """`verbose` prints the scores of every so many rounds. `xgb_model` is a model to go on from."""
        if is_grid(X):
            raise Error("the Classifier takes no xarray Dataset; call kermes.train, or give it to_dataframe()")
        ranks = Ranks(communicator)
        with ranks.together():
            x, labels = self._checked(X, reset=True), self._label_array(y)
        start = xgb_model.get_booster() if isinstance(xgb_model, Estimator) else xgb_model
        start = start if start is None or isinstance(start, Model) else load(start, communicator)
        classes = np.unique(np.concatenate(ranks.gather(np.unique(labels))))
        if labels.ndim == 2:
            classes = np.arange(labels.shape[1])
        elif start is not None:
            classes = _classes_of(start)
        elif len(classes) < 2:
            raise Error(f"y holds only one class, {classes[0]!r}")

        settings = self._settings()
        if callable(settings.get("objective")):
            settings["loss"] = settings.pop("objective")
        objective = settings.setdefault("objective", start.objective if start else "binary:logistic")
        if labels.ndim == 1 and (len(classes) > 2 or objective.startswith("multi:")):
            settings["objective"] = objective if objective == "multi:softmax" else "multi:softprob"
            settings.setdefault("num_class", len(classes))

        names = class_names(classes)
        data = Dataset(
            x, self._coded(y, labels, classes), weights=sample_weight, base_margins=base_margin, classes=names
        )
        with ranks.together():
            sets = [(rows, self._coded(None, self._label_array(own), classes)) for rows, own in eval_set or []]
        parts = {"weights": sample_weight_eval_set, "base_margins": base_margin_eval_set}
        earlier = vars(self).get("model_")
        try:
            self._fit(data, sets, parts, verbose, start, communicator, settings)
        finally:
            if vars(self).get("model_") is not earlier:
                self.classes_ = classes
        return self

    def load_model(self, path: Path) -> None:
        super().load_model(path)
        self.classes_ = _classes_of(self.model_)

    @property
    def n_classes_(self) -> int:
        return len(self.classes_)

    def predict_proba(
        self,
        X: Any,
        *,
        validate_features: bool = True,
        base_margin: Any = None,
        iteration_range: tuple[int, int] | None = None,
    ) -> NDArray[Any]:
        """Rows by classes, on the host."""
        objective = self.get_booster().objective
        needs_link = objective in ("multi:softmax", "binary:logitraw")
        values = to_host(self._predict(X, "margin" if needs_link else "value", base_margin, iteration_range))
        if needs_link:
            values = softmax(values, axis=1) if objective == "multi:softmax" else expit(values)
        return np.column_stack([1 - values, values]) if values.ndim == 1 else values

    def predict(
        self,
        X: Any,
        *,
        output_margin: bool = False,
        validate_features: bool = True,
        base_margin: Any = None,
        iteration_range: tuple[int, int] | None = None,
    ) -> Any:
        if output_margin:
            return self._predict(X, "margin", base_margin, iteration_range)
        shares = self.predict_proba(X, base_margin=base_margin, iteration_range=iteration_range)
        if self.model_.objective.startswith("binary:") and len(self.model_.outputs) > 1:
            return (shares > 0.5).astype(int)
        return self.classes_[shares.argmax(axis=1)]
