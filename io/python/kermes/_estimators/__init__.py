"""scikit-learn estimators, with the names of XGBoost's."""

from .base import Estimator, Regressor
from .classifier import Classifier
from .ranker import Ranker

__all__ = ["Classifier", "Estimator", "Ranker", "Regressor", "XGBClassifier", "XGBRanker", "XGBRegressor"]


# Not aliases: make_pipeline names a step after its class, and scripts write "xgbregressor__max_depth".
class XGBRegressor(Regressor):
    """A Regressor."""


class XGBClassifier(Classifier):
    """A Classifier."""


class XGBRanker(Ranker):
    """A Ranker."""
