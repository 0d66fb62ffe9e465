"""scikit-learn estimators, with the names of XGBoost's."""

from .base import Estimator, Regressor
from .classifier import Classifier
from .ranker import Ranker

__all__ = ["Classifier", "Estimator", "Ranker", "Regressor"]
