"""The ranker."""

from typing import Any

import narwhals as nw
import numpy as np

from .._core import Error
from .._dataset import Dataset
from .._devices import to_host
from .._tables import as_frame
from .base import Arrays, Estimator, EvalSet


def _queries(X: Any, sizes: Any, qid: Any) -> tuple[Any, Any]:
    """The features, and the query of each row."""
    frame = as_frame(X)
    if isinstance(frame, nw.DataFrame) and "qid" in frame.columns:
        X, own = frame.drop("qid").to_native(), frame.get_column("qid").to_native()
        qid = own if qid is None and sizes is None else qid
    if (sizes is None) == (qid is None):
        raise Error("ranking needs either the query of each row, as qid or a column 'qid', or their sizes as group")
    return X, qid if sizes is None else np.repeat(np.arange(len(sizes)), to_host(sizes))


def _row_weights(weights: Any, qid: Any) -> Any:
    """XGBoost takes one weight for each query."""
    if weights is None or len(weights) == len(qid):
        return weights
    ids = to_host(qid).ravel()
    query = np.cumsum(np.r_[False, ids[1:] != ids[:-1]])
    if len(weights) != query[-1] + 1:
        raise Error(f"there are {len(weights)} weights, but {query[-1] + 1} queries of {len(ids)} rows")
    return to_host(weights)[query]


class Ranker(Estimator):
    """Boosted trees that order the rows of each query. The objective is "rank:ndcg" unless it is given."""

    def fit(
        self,
        X: Any,
        y: Any,
        *,
        group: Any = None,
        qid: Any = None,
        sample_weight: Any = None,
        base_margin: Any = None,
        eval_set: EvalSet = None,
        eval_group: Arrays = None,
        eval_qid: Arrays = None,
        sample_weight_eval_set: Arrays = None,
        base_margin_eval_set: Arrays = None,
        verbose: bool | int | None = None,
        xgb_model: Any = None,
        communicator: Any = None,
    ) -> "Ranker":
        """The rows of a query are adjacent. Weights are one for each query, or one for each row."""
        x, groups = _queries(X, group, qid)
        weights = _row_weights(sample_weight, groups)
        data = Dataset(
            self._checked(x, True), self._labels(y), weights=weights, groups=groups, base_margins=base_margin
        )
        count = len(eval_set or [])
        lists = [[None] * count if given is None else given for given in (eval_group, eval_qid, sample_weight_eval_set)]
        if any(len(given) != count for given in lists):
            raise Error(f"eval_group, eval_qid and sample_weight_eval_set need an entry for each of the {count} sets")
        sets, set_groups, set_weights = [], [], []
        for (rows, labels), sizes, ids, own_weights in zip(eval_set or [], *lists, strict=True):
            rows, ids = _queries(rows, sizes, ids)
            sets.append((rows, labels))
            set_groups.append(ids)
            set_weights.append(_row_weights(own_weights, ids))
        parts: dict[str, Arrays] = {"groups": set_groups, "weights": set_weights, "base_margins": base_margin_eval_set}
        self._fit(data, sets, parts, verbose, xgb_model, communicator, {"objective": "rank:ndcg"} | self._settings())
        return self

    def score(self, X: Any, y: Any, qid: Any = None) -> float:
        """The last metric, which is the objective's own unless `eval_metric` names any."""
        x, groups = _queries(X, None, qid)
        given = self.eval_metric if isinstance(self.eval_metric, list | tuple) else [self.eval_metric]
        scores = self.get_booster().evaluate(x, y, [one for one in given if isinstance(one, str)], groups=groups)
        return list(scores.values())[-1]
