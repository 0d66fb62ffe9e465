"""Gradient-boosted and smooth trees: train in Python, and call the model inside a simulation."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ._core import Error
from ._core import version as __version__
from ._cross_validation import cv
from ._dataset import Batches, Dataset
from ._fields import Field
from ._hooks import Metric, Round
from ._importers import from_model
from ._model import Model, load
from ._tabulation import Tabulation, Tolerance, tabulate
from ._training import Interrupted, train

if TYPE_CHECKING:
    from . import plot as plot
    from ._estimators import Classifier, Ranker, Regressor, XGBClassifier, XGBRanker, XGBRegressor

__all__ = [
    "Batches",
    "Classifier",
    "Dataset",
    "Error",
    "Field",
    "Interrupted",
    "Metric",
    "Model",
    "Ranker",
    "Regressor",
    "Round",
    "Tabulation",
    "Tolerance",
    "XGBClassifier",
    "XGBRanker",
    "XGBRegressor",
    "__version__",
    "cv",
    "from_model",
    "load",
    "tabulate",
    "train",
]

if not TYPE_CHECKING:
    # scikit-learn and matplotlib take a second to import, which a script that only predicts need not pay.
    def __getattr__(name: str) -> Any:
        if name == "plot":
            return import_module(".plot", __name__)
        if name in __all__:
            return getattr(import_module("._estimators", __name__), name)
        raise AttributeError(f"module 'kermes' has no attribute '{name}'")


def __dir__() -> list[str]:
    return [*__all__, "plot"]
