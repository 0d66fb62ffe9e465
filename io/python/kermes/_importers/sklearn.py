"""scikit-learn's trees, forests and boosting."""

from dataclasses import replace
from typing import Any

import numpy as np

from .. import _core
from .._core import Error, Link
from .._devices import is_of
from .._fields import Field
from .._tables import is_null, name_of
from .trees import Nodes, assemble

# Each loss's objective, which is Kermes's own where that is the same, and its link.
LOSSES = {
    "squared_error": ("reg:squarederror", Link.identity),
    "absolute_error": ("reg:absoluteerror", Link.identity),
    "huber": ("sklearn:huber", Link.identity),
    "quantile": ("sklearn:quantile", Link.identity),
    "poisson": ("count:poisson", Link.exp),
    "gamma": ("reg:gamma", Link.exp),
    "log_loss": ("binary:logistic", Link.sigmoid),
    "exponential": ("sklearn:exponential", Link.sigmoid),
}


def _objective(fitted: Any, margins: int) -> tuple[str, Link]:
    if not isinstance(fitted.loss, str) or fitted.loss not in LOSSES:
        raise Error(f"the loss {fitted.loss!r} is unknown, so the model's predictions cannot be reproduced")
    return ("multi:softprob", Link.softmax) if margins > 1 else LOSSES[fitted.loss]


def _features(fitted: Any) -> list[Field]:
    return [Field(str(name)) for name in getattr(fitted, "feature_names_in_", [""] * fitted.n_features_in_)]


def _nodes(estimator: Any, factor: float = 1, output: int = 0) -> Nodes:
    if getattr(estimator, "is_categorical_", None) is not None and np.any(estimator.is_categorical_):
        raise Error("of scikit-learn's models, only histogram boosting can be converted with categorical features")
    tree = estimator.tree_
    left, right, cover = tree.children_left, tree.children_right, tree.weighted_n_node_samples
    impurity = tree.impurity * cover
    gain = np.where(left < 0, 0, impurity - impurity[left] - impurity[right])
    values = factor * tree.value.reshape(tree.node_count, -1)
    ids = np.arange(tree.node_count)
    return Nodes(left, right, tree.feature, tree.threshold, tree.missing_go_to_left, gain, cover, values, ids, output)


def _from_forest(fitted: Any) -> _core.Model:
    has_classes = hasattr(fitted, "classes_")
    if has_classes and fitted.n_outputs_ > 1:
        raise Error("a classifier of several outputs cannot be converted; fit one for each output")
    trees = [_nodes(tree) for tree in getattr(fitted, "estimators_", [fitted])]
    objective = "sklearn:class_shares" if has_classes else "reg:squarederror"
    return assemble(_features(fitted), trees, np.zeros(trees[0].values.shape[1]), objective, averages=True)


def _from_boosting(fitted: Any) -> _core.Model:
    start = fitted.init_
    is_prior = is_of(start, "sklearn.dummy", "DummyClassifier") and start.strategy != "stratified"
    if not (start == "zero" or is_prior or is_of(start, "sklearn.dummy", "DummyRegressor")):
        raise Error(f"the model starts from a {type(start).__name__}, which is no constant; fit it without `init`")
    factor = 2 if fitted.loss == "exponential" else 1  # its probability is the sigmoid of twice its score
    intercepts = factor * fitted._raw_predict_init(np.zeros((1, fitted.n_features_in_), np.float32))[0]
    trees = [
        _nodes(tree, factor * fitted.learning_rate, output)
        for round_ in fitted.estimators_
        for output, tree in enumerate(round_)
    ]
    return assemble(_features(fitted), trees, intercepts, *_objective(fitted, len(intercepts)))


def _histogram_nodes(predictor: Any, output: int, columns: Any, codes: dict[int, list[int]]) -> Nodes:
    table = predictor.nodes
    left = np.where(table["is_leaf"], -1, table["left"].astype(np.int64))
    right, missing_goes_left = table["right"].astype(np.int64), table["missing_go_to_left"].astype(bool)
    feature = columns[table["feature_idx"]]
    sets = {}
    for n in np.flatnonzero(table["is_categorical"] & (left >= 0)).tolist():
        bits = predictor.raw_left_cat_bitsets[table["bitset_idx"][n]]
        # An unknown category goes with the missing values, and in Kermes that is left.
        sets[n] = [
            code for at, code in enumerate(codes[feature[n]]) if (bits[at // 32] >> at % 32) & 1 != missing_goes_left[n]
        ]
        if not missing_goes_left[n]:
            left[n], right[n], missing_goes_left[n] = right[n], left[n], True
    at_most, values, ids = table["num_threshold"], table["value"][:, None], np.arange(len(table))
    return Nodes(
        left, right, feature, at_most, missing_goes_left, table["gain"], table["count"], values, ids, output, sets
    )


def _from_histogram_boosting(fitted: Any) -> _core.Model:
    features = [replace(one, is_double=True) for one in _features(fitted)]
    columns, codes = np.arange(len(features)), {}
    if fitted.is_categorical_ is not None:
        # It moves the categorical columns to the front, and numbers their values from 0.
        columns = np.argsort(~fitted.is_categorical_, kind="stable")
        categories = fitted._preprocessor.named_transformers_["encoder"].categories_
        for j, values in zip(columns.tolist(), categories, strict=False):
            names = tuple(name_of(value) for value in values if not is_null(value))
            are_codes = _core.are_codes(names)
            codes[j] = [int(name) for name in names] if are_codes else list(range(len(names)))
            features[j] = Field(features[j].name, categorical=True, categories=() if are_codes else names)
    trees = [
        _histogram_nodes(predictor, output, columns, codes)
        for round_ in fitted._predictors
        for output, predictor in enumerate(round_)
    ]
    intercepts = np.ravel(fitted._baseline_prediction)
    return assemble(features, trees, intercepts, *_objective(fitted, len(intercepts)), absent_is_zero=False)


CONVERTERS = {
    ("sklearn.tree", "DecisionTree"): _from_forest,
    ("sklearn.ensemble", "RandomForest"): _from_forest,
    ("sklearn.ensemble", "ExtraTrees"): _from_forest,
    ("sklearn.ensemble", "GradientBoosting"): _from_boosting,
    ("sklearn.ensemble", "HistGradientBoosting"): _from_histogram_boosting,
}


def from_sklearn(fitted: Any) -> _core.Model:
    for (module, family), convert in CONVERTERS.items():
        if is_of(fitted, module, f"{family}Regressor") or is_of(fitted, module, f"{family}Classifier"):
            if not hasattr(fitted, "n_features_in_"):
                raise Error(f"the {type(fitted).__name__} has not been fitted")
            return convert(fitted)
    raise Error(
        f"a {type(fitted).__name__} cannot be converted. Kermes takes the tree models of XGBoost, LightGBM and "
        "CatBoost, and scikit-learn's gradient boosting, random forests, extra trees and decision trees; "
        "for a file, call kermes.load"
    )
