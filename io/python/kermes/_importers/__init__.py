"""Models from the fitted objects of other libraries."""

import math
from typing import Any

from .. import _core
from .._coding import class_names
from .._core import Error
from .._devices import is_of
from .._fields import Schema
from .._model import Model
from .catboost import from_catboost
from .sklearn import from_sklearn


def _from_xgboost_estimator(fitted: Any) -> _core.Model:
    model = _core.from_xgboost(bytes(fitted.get_booster().save_raw("ubj")))
    if fitted.missing is not None and not math.isnan(fitted.missing):
        model.missing_values = [float(fitted.missing)]
        for one in Schema.of(model).features.values():
            if fitted.missing in range(len(one.categories)):
                hidden = one.categories[int(fitted.missing)]
                raise Error(f"missing={fitted.missing} hides the category {hidden!r} from XGBoost; fit it with NaN")
    # The estimators predict with the rounds up to the best, and a Booster with all.
    return model.first_rounds(model.best_round + 1) if model.best_round >= 0 else model


def _imported(fitted: Any) -> _core.Model:
    if is_of(fitted, "xgboost", "Booster"):
        return _core.from_xgboost(bytes(fitted.save_raw("ubj")))
    if is_of(fitted, "xgboost", "XGBModel"):
        return _from_xgboost_estimator(fitted)
    if is_of(fitted, "lightgbm", "Booster"):
        return _core.from_lightgbm(fitted.model_to_string())
    if is_of(fitted, "lightgbm", "LGBMModel"):
        return _core.from_lightgbm(fitted.booster_.model_to_string())
    if is_of(fitted, "catboost", "CatBoost"):
        return from_catboost(fitted)
    return from_sklearn(fitted)


def from_model(fitted: Any) -> Model:
    """A model that predicts what a fitted one of XGBoost, LightGBM, scikit-learn or CatBoost does.

    A classifier's values are its probabilities. Of a search, it takes the best estimator.
    """
    fitted = getattr(fitted, "best_estimator_", fitted)
    if is_of(fitted, "sklearn.pipeline", "Pipeline"):
        raise Error("Kermes cannot run a Pipeline's steps; convert the last, and give that the transformed rows")
    if is_of(fitted, "kermes._estimators", "Estimator"):
        fitted = fitted.get_booster()
    if isinstance(fitted, Model):
        return fitted
    model = _imported(fitted)
    is_multilabel = len(model.intercepts) > 1 and model.objective == "binary:logistic"
    if getattr(fitted, "classes_", None) is not None and not is_multilabel:
        model.classes = class_names(fitted.classes_)
    model.validate()
    return Model(model)
