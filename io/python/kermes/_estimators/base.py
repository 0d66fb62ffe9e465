"""What the estimators share, and the regressor."""

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from .._arrays import numbers
from .._core import Error
from .._dataset import Dataset
from .._devices import is_on_device
from .._grids import is_field, is_grid
from .._hooks import Callback, Loss, Round
from .._model import History, Importance, Model, Path, load
from .._tables import as_frame, is_column_mapping
from .._training import Interrupted, train

Self = TypeVar("Self", bound="Estimator")
EvalSet = Sequence[tuple[Any, Any]] | None
Arrays = Sequence[Any] | None

# XGBoost's scripts pass these, and the library does not take them.
NOT_PARAMETERS = ("importance_type", "callbacks", "feature_types", "use_label_encoder")


def is_plain(array: Any) -> bool:
    """Whether scikit-learn's checks can read it without losing names, categories, a mask or the device."""
    is_rich = is_grid(array) or is_field(array) or is_column_mapping(array) or as_frame(array) is not None
    return not (is_rich or is_on_device(array))


def _unmasked(array: Any) -> Any:
    return numbers(array, "an array") if np.ma.is_masked(array) else array


def _printing(period: int) -> Callback:
    def callback(state: Round) -> None:
        if state.scores and (state.rounds - 1) % period == 0:
            cells = [
                f"{name}-{metric}:{value:.5f}" for name, own in state.scores.items() for metric, value in own.items()
            ]
            print(f"[{state.rounds - 1}]", *cells, sep="\t")

    return callback


class Estimator(BaseEstimator):
    """None leaves a parameter at the library's default, but for `n_estimators`, which is then 100.

    Any other parameter of the library, such as `quantile_alpha` or `tolerance`, may be given too, and so may a
    Dataset's `features`, `outputs` and `categorical`.
    """

    model_: Model

    def __init__(
        self,
        *,
        n_estimators: int | None = None,
        learning_rate: float | None = None,
        max_depth: int | None = None,
        max_leaves: int | None = None,
        max_bin: int | None = None,
        objective: str | Loss | None = None,
        booster: str | None = None,
        tree_method: str | None = None,
        grow_policy: str | None = None,
        multi_strategy: str | None = None,
        gamma: float | None = None,
        min_child_weight: float | None = None,
        max_delta_step: float | None = None,
        reg_alpha: float | None = None,
        reg_lambda: float | None = None,
        subsample: float | None = None,
        sampling_method: str | None = None,
        colsample_bytree: float | None = None,
        colsample_bylevel: float | None = None,
        colsample_bynode: float | None = None,
        scale_pos_weight: float | None = None,
        base_score: float | Sequence[float] | None = None,
        missing: float | Sequence[float] | None = None,
        num_parallel_tree: int | None = None,
        monotone_constraints: Any = None,
        interaction_constraints: Any = None,
        max_cat_to_onehot: int | None = None,
        max_cat_threshold: int | None = None,
        enable_categorical: bool | None = None,
        feature_types: Sequence[str] | None = None,
        eval_metric: Any = None,
        early_stopping_rounds: int | None = None,
        callbacks: Sequence[Callback] | None = None,
        importance_type: Importance | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        n_jobs: int | None = None,
        device: str | None = None,
        verbosity: int | None = None,
        **parameters: Any,
    ) -> None:
        given = dict(locals())
        self.__dict__.update({name: given[name] for name in Estimator._get_param_names()})
        self._further = parameters

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return dict(super().get_params(deep)) | self._further

    def set_params(self: Self, **parameters: Any) -> Self:
        named = self._get_param_names()
        self._further = self._further | {name: value for name, value in parameters.items() if name not in named}
        self.__dict__.update({name: value for name, value in parameters.items() if name in named})
        return self

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self.booster != "smooth"
        tags.input_tags.sparse = True
        tags.target_tags.required = True
        return tags

    def _settings(self) -> dict[str, Any]:
        settings = {name: value for name, value in self.get_params(deep=False).items() if value is not None}
        if not {"n_estimators", "num_round", "num_boost_round"} & settings.keys() and self.booster != "smooth":
            settings["n_estimators"] = 100
        if isinstance(self.random_state, np.random.Generator):
            settings["random_state"] = self.random_state.integers(2**31)
        elif isinstance(self.random_state, np.random.RandomState):
            settings["random_state"] = check_random_state(self.random_state).randint(2**31)
        if self.feature_types is not None:
            settings["categorical"] = [j for j, kind in enumerate(self.feature_types) if kind == "c"]
        return {name: value for name, value in settings.items() if name not in NOT_PARAMETERS}

    def _checked(self, X: Any, reset: bool) -> Any:
        if not is_plain(X):
            return X
        options = {"accept_sparse": True, "ensure_all_finite": False, "ensure_min_samples": int(reset)}
        return validate_data(self, _unmasked(X), reset=reset, **options)

    def _labels(self, y: Any, dtype: Any = "numeric") -> Any:
        if y is None:
            raise Error(f"{type(self).__name__} requires y to be passed, but the target y is None")
        if not is_plain(y):
            return y
        return check_array(_unmasked(y), ensure_2d=False, dtype=dtype, input_name="y")

    def _adopt(self, model: Model) -> None:
        self.model_ = model
        self.n_features_in_ = model._schema.count
        self.__dict__.pop("feature_names_in_", None)
        if model.feature_names:
            self.feature_names_in_ = np.array(model.feature_names, object)

    def _fit(
        self,
        data: Dataset,
        eval_set: EvalSet,
        eval_parts: dict[str, Arrays],
        verbose: bool | int | None,
        start: Any,
        communicator: Any,
        settings: dict[str, Any],
    ) -> None:
        pairs = eval_set or []
        for part, arrays in eval_parts.items():
            if arrays is not None and len(arrays) != len(pairs):
                raise Error(f"eval_set has {len(pairs)} sets, but there are {part} for {len(arrays)}")
        sets = {
            f"validation_{at}": Dataset(
                x, y, classes=data.classes, **{part: arrays[at] for part, arrays in eval_parts.items() if arrays}
            )
            for at, (x, y) in enumerate(pairs)
        }
        callbacks = list(self.callbacks or [])
        if verbose and sets and (communicator is None or communicator.rank == 0):
            callbacks.append(_printing(int(verbose)))
        try:
            model = train(
                data,
                None,
                settings,
                validation=sets,
                start=start.get_booster() if isinstance(start, Estimator) else start,
                callbacks=callbacks,
                progress=None if verbose is None and self.verbosity != 0 else False,
                communicator=communicator,
            )
        except Interrupted as interrupted:
            self._adopt(interrupted.model)
            raise
        self._adopt(model)

    def _predict(self, X: Any, kind: Any, base_margin: Any = None, iteration_range: Any = None) -> Any:
        model = self.get_booster()
        begin, end = iteration_range or (0, 0)
        return model.predict(
            self._checked(X, reset=False),
            kind,
            rounds=(int(begin), int(end) or model.rounds),
            base_margins=base_margin,
            n_jobs=self.n_jobs,
            device=self.device,
        )

    def predict(
        self,
        X: Any,
        *,
        output_margin: bool = False,
        validate_features: bool = True,
        base_margin: Any = None,
        iteration_range: tuple[int, int] | None = None,
    ) -> Any:
        """Columns are always matched by name, whatever `validate_features` says."""
        values = self._predict(X, "margin" if output_margin else "value", base_margin, iteration_range)
        return values if is_on_device(values) else values.astype(np.float64)  # as scikit-learn's own

    def apply(self, X: Any, iteration_range: tuple[int, int] | None = None) -> Any:
        """The node of each tree that each row ends in."""
        return self._predict(X, "leaf", None, iteration_range)

    def get_booster(self) -> Model:
        check_is_fitted(self, "model_")
        return self.model_

    def save_model(self, path: Path) -> None:
        self.get_booster().save(path)

    def load_model(self, path: Path) -> None:
        self._adopt(load(path))

    def evals_result(self) -> History:
        return self.get_booster().history

    @property
    def evals_result_(self) -> History:
        return self.evals_result()

    @property
    def feature_importances_(self) -> NDArray[np.float64]:
        """Shares of 1, by `importance_type`, which is "gain" unless it is given."""
        if self.get_booster().is_smooth:
            raise AttributeError("a smooth model has no importances; its Jacobian tells how much each feature matters")
        values = self.model_.importances(self.importance_type or "gain")
        return values / (values.sum() or 1)

    @property
    def best_iteration(self) -> int:
        best = self.get_booster().best_round
        if best is None:
            raise AttributeError("best_iteration is known only after early stopping")
        return best

    @property
    def best_score(self) -> float:
        best = self.get_booster().best_score
        if best is None:
            raise AttributeError("best_score is known only after early stopping")
        return best


class Regressor(RegressorMixin, Estimator):
    """Boosted or smooth trees for one or several outputs."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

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
    ) -> "Regressor":
        """`verbose` prints the scores of every so many rounds. `xgb_model` is a model to go on from."""
        data = Dataset(self._checked(X, reset=True), self._labels(y), weights=sample_weight, base_margins=base_margin)
        parts = {"weights": sample_weight_eval_set, "base_margins": base_margin_eval_set}
        self._fit(data, eval_set, parts, verbose, xgb_model, communicator, self._settings())
        return self
