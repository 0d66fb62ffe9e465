"""Cross-validation of the number of rounds."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._core import Error
from ._dataset import dataset_of
from ._devices import to_host
from ._model import Model
from ._progress import progress_bar
from ._ranks import ALONE
from ._training import Plan


def _splits(plan: Plan, folds: Any) -> list[tuple[NDArray[np.intp], NDArray[np.intp]]]:
    from sklearn.model_selection import GroupKFold, KFold, StratifiedKFold

    labels = to_host(plan.rows.y).reshape(plan.rows.y.shape[0], -1)[:, 0]
    groups = None if plan.rows.groups is None else to_host(plan.rows.groups).reshape(-1)
    if isinstance(folds, int):
        has_classes = plan.parameters.has_classes and np.array_equal(labels, labels.round())
        kind = GroupKFold if groups is not None else StratifiedKFold if has_classes else KFold
        folds = kind(folds, shuffle=True, random_state=plan.parameters.seed % 2**32)
    pairs = folds.split(labels, labels, groups) if hasattr(folds, "split") else folds
    return [(np.sort(inside), np.sort(outside)) for inside, outside in pairs]


def cv(
    x: Any,
    y: Any = None,
    parameters: Mapping[str, Any] | None = None,
    *,
    folds: Any = 5,
    progress: bool | None = None,
    **settings: Any,
) -> dict[str, NDArray[np.float64]]:
    """The mean and the deviation over the folds of each round's scores, under keys such as "test-rmse-mean".

    `folds` is a count, a splitter of scikit-learn, or pairs of row numbers. A count shuffles by `seed`, and keeps the
    classes' shares, or the queries whole. With `early_stopping_rounds`, the result ends at the round whose mean of
    the last test metric is best. The settings are those of `train`.
    """
    settings = {**(parameters or {}), **settings}
    plan = Plan(dataset_of(x, y, settings), settings, None, ALONE)
    total, patience = plan.parameters.rounds_to_add, plan.parameters.early_stopping_rounds
    if total < 1:
        raise Error("cross-validation needs a num_round of 1 or more")
    plan.parameters.set("early_stopping_rounds", "0")
    splits = _splits(plan, folds)
    models: list[Model | None] = [None] * len(splits)
    curves: list[dict[str, list[float]]] = [{} for _ in splits]
    watched, sign = "", 1
    done, best = 0, 0
    with progress_bar(progress, total * len(splits), " rounds") as bar:
        # Each stage bins the rows anew, so the stages grow.
        while done < total and not (patience and done - 1 - best >= patience):
            end = min(max(best + 1 + patience, done * 3 // 2), total) if patience else total
            plan.parameters.set("num_round", str(end - done))
            for fold, (inside, outside) in enumerate(splits):
                sets = {"train": plan.rows.take(inside), "test": plan.rows.take(outside)}
                model, scores = plan.run(sets["train"], sets, models[fold], (), progress=False)
                models[fold] = model
                for name, metrics in model.history.items():
                    for metric, values in metrics.items():
                        curves[fold].setdefault(f"{name}-{metric}", []).extend(values)
                for curve in curves[fold].values():
                    curve += curve[-1:] * (end - len(curve))  # a smooth model stops once it has learnt all
                if scores:
                    watched, sign = f"test-{scores[-1][-1][1]}", -1 if scores[-1][-1][3] else 1
                bar.update(end - done)
            losses = sign * np.mean([curve[watched] for curve in curves], axis=0)
            for at in range(done, end):
                if losses[at] < losses[best] and at - best <= patience:
                    best = at
            done = end
    kept = best + 1 if patience else total
    result: dict[str, NDArray[np.float64]] = {}
    for key in curves[0]:
        table = np.array([curve[key][:kept] for curve in curves])
        result |= {f"{key}-mean": table.mean(axis=0), f"{key}-std": table.std(axis=0)}
    return result
