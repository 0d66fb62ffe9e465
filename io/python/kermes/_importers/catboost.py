"""CatBoost's models of numeric features."""

import json
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from .. import _core
from .._core import Error, Link
from .._fields import Field
from .trees import Nodes, assemble

OBJECTIVES = {
    "RMSE": ("reg:squarederror", Link.identity),
    "MultiRMSE": ("reg:squarederror", Link.identity),
    "MAE": ("reg:absoluteerror", Link.identity),
    "Poisson": ("count:poisson", Link.exp),
    "Tweedie": ("catboost:Tweedie", Link.exp),
    "Logloss": ("binary:logistic", Link.sigmoid),
    "CrossEntropy": ("binary:logistic", Link.sigmoid),
    "MultiLogloss": ("binary:logistic", Link.sigmoid),
    "MultiCrossEntropy": ("binary:logistic", Link.sigmoid),
    "Focal": ("catboost:Focal", Link.sigmoid),
    "MultiClass": ("multi:softprob", Link.softmax),
    "MultiClassOneVsAll": ("catboost:MultiClassOneVsAll", Link.sigmoid),
}


def _nested(tree: dict[str, Any]) -> dict[str, Any]:
    """An oblivious tree in the form of the others. Its split d gives bit d of the leaf's number."""
    values = np.reshape(tree["leaf_values"], (2 ** len(tree["splits"] or []), -1))
    weights = tree.get("leaf_weights") or [1] * len(values)
    level = [{"value": value, "weight": weight} for value, weight in zip(values, weights, strict=True)]
    for split in tree["splits"] or []:
        level = [
            {"split": split, "left": low, "right": high} for low, high in zip(level[::2], level[1::2], strict=True)
        ]
    return level[0]


def _nodes(root: dict[str, Any], columns: dict[int, dict[str, Any]], outputs: int, scale: float) -> Nodes:
    rows: list[tuple[Any, ...]] = []
    leaves: list[Any] = []

    def add(node: dict[str, Any]) -> int:
        at = len(rows)
        if "split" not in node:
            rows.append((-1, -1, -1, 0, False, node.get("weight", 1), len(leaves)))
            leaves.append(node["value"])
            return at
        rows.append(())
        left, right = add(node["left"]), add(node["right"])
        column = columns[node["split"]["float_feature_index"]]
        border, missing_goes_left = np.float32(node["split"]["border"]), column["nan_value_treatment"] != "AsTrue"
        rows[at] = (
            left,
            right,
            column["flat_feature_index"],
            border,
            missing_goes_left,
            rows[left][5] + rows[right][5],
            0,
        )
        return at

    add(root)
    left, right, feature, border, missing_goes_left, cover, ids = map(np.array, zip(*rows, strict=True))
    values = np.zeros((len(rows), outputs))
    values[left < 0] = scale * np.reshape(leaves, (len(leaves), outputs))
    return Nodes(left, right, feature, border, missing_goes_left, np.zeros(len(rows)), cover, values, ids)


def from_catboost(fitted: Any) -> _core.Model:
    if not fitted.is_fitted():
        raise Error(f"the {type(fitted).__name__} has not been fitted")
    others = (
        fitted.get_cat_feature_indices() + fitted.get_text_feature_indices() + fitted.get_embedding_feature_indices()
    )
    if others:
        raise Error(
            f"the feature {fitted.feature_names_[others[0]]!r} is not numeric. CatBoost reads it through statistics "
            "that Kermes does not have; fit the model on numeric features"
        )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.json")
        fitted.save_model(str(path), format="json")
        document = json.loads(path.read_bytes())

    loss = str(fitted.get_all_params().get("loss_function", "unknown")).split(":")[0]
    is_classifier = getattr(fitted, "classes_", None) is not None and len(fitted.classes_) > 0
    if loss == "RMSEWithUncertainty" or (is_classifier and loss not in OBJECTIVES):
        raise Error(f"the loss {loss} transforms its values in a way that Kermes does not")
    objective, link = OBJECTIVES.get(loss, (f"catboost:{loss}", Link.identity))

    columns = {column["feature_index"]: column for column in document["features_info"]["float_features"]}
    names = fitted.feature_names_
    features = [Field("" if names == [str(j) for j in range(len(names))] else name) for name in names]
    scale, bias = document["scale_and_bias"]
    roots = document["trees"] if "trees" in document else map(_nested, document["oblivious_trees"])
    return assemble(
        features, [_nodes(root, columns, len(bias), scale) for root in roots], np.array(bias), objective, link
    )
