"""Plots with matplotlib. Each takes a Model or an estimator, draws on `ax` or a new figure, and returns it."""

try:
    import matplotlib  # noqa: F401
except ModuleNotFoundError as error:
    raise ModuleNotFoundError("kermes.plot needs matplotlib: pip install matplotlib", name=error.name) from None

from ._scores import importance, learning_curves, predicted_against_true, shap
from ._slice import smooth_slice
from ._tree import tree

__all__ = ["importance", "learning_curves", "predicted_against_true", "shap", "smooth_slice", "tree"]
