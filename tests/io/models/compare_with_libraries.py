#!/usr/bin/env python3
"""Check import and export against the real XGBoost and LightGBM, through the kermes command.

usage: compare_with_libraries.py build/bin/kermes
It needs numpy, pandas, h5py, xgboost 3.4 and lightgbm.
"""

import io
import subprocess
import sys
import tempfile
from pathlib import Path

import h5py
import lightgbm as lgb
import numpy as np
import pandas as pd
import xgboost as xgb

KERMES = Path(sys.argv[1]).resolve()
REFERENCE = Path(__file__).parent / "reference"
NOT_EXPORTABLE = ("linear-leaves", "zero-as-missing")

rng = np.random.default_rng(0)
frame = pd.DataFrame(rng.standard_normal((300, 3)).astype(np.float32), columns=["a", "b", "c"])
frame["phase"] = pd.Categorical(rng.choice(["steam", "ice", "water", "plasma", "fog"], len(frame)))
signal = (frame.a + frame.b * frame.c + frame.phase.cat.codes % 2).to_numpy()
frame.loc[::9, "b"] = np.nan
positive, binary, classes = np.exp(signal / 3), signal > 0.5, np.digitize(signal, [0, 1])

XGBOOST_CASES = [
    *[(name, signal, {}) for name in ("reg:squarederror", "reg:pseudohubererror", "reg:absoluteerror")],
    *[(name, positive, {}) for name in ("reg:squaredlogerror", "count:poisson", "reg:gamma", "reg:tweedie")],
    *[(name, positive, {}) for name in ("survival:cox", "survival:aft")],
    *[(name, binary, {}) for name in ("binary:logistic", "reg:logistic", "binary:logitraw", "binary:hinge")],
    *[(name, binary, {}) for name in ("rank:ndcg", "rank:map", "rank:pairwise")],
    *[(name, classes, {"num_class": 3}) for name in ("multi:softprob", "multi:softmax")],
    ("multi:softprob", classes, {"num_class": 3, "multi_strategy": "multi_output_tree"}),
    ("reg:quantileerror", signal, {"quantile_alpha": [0.2, 0.5, 0.9]}),
    ("reg:quantileerror", signal, {"quantile_alpha": 0.3}),
    ("reg:expectileerror", signal, {"expectile_alpha": [0.2, 0.5, 0.9]}),
]
LIGHTGBM_CASES = [
    *[(name, positive, {}) for name in ("regression_l1", "huber", "fair", "quantile", "mape", "gamma", "tweedie")],
    *[(name, binary, {}) for name in ("binary", "cross_entropy", "cross_entropy_lambda", "lambdarank", "rank_xendcg")],
    *[(name, classes, {"num_class": 3, "sigmoid": 0.6}) for name in ("multiclass", "multiclassova")],
    ("regression", signal, {"reg_sqrt": True}),
    ("regression", signal, {"boosting": "dart"}),
    ("regression", signal, {"linear_tree": True}),
    ("regression", signal, {"use_missing": False}),
    ("regression", signal, {"min_data_in_leaf": 1000}),
]


def kermes(*arguments):
    return subprocess.run([KERMES, *map(str, arguments)], check=True, stdout=subprocess.PIPE, text=True).stdout


def predicted(model, rows):
    return np.loadtxt(io.StringIO(kermes("predict", model, rows)), delimiter=",")


def check(name, found, expected):
    error = np.abs(np.ravel(found) - np.ravel(expected)).max() / np.abs(expected).max()
    print(f"{error:8.1e} {name}")
    assert error <= 1e-5, name


def exported(model, folder):
    kermes("convert", model, folder / "model.h5")
    with h5py.File(folder / "model.h5") as stored:
        assert stored["trees/node_count"][:].sum() == len(stored["nodes/threshold"])
    kermes("convert", folder / "model.h5", folder / "exported.json")
    return xgb.Booster(model_file=folder / "exported.json")


def check_reference_models(folder):
    for model in sorted(REFERENCE.iterdir()):
        if model.suffix == ".csv" or model.stem.endswith(NOT_EXPORTABLE):
            continue
        rows = np.genfromtxt(model.with_suffix(".rows.csv"), delimiter=",", dtype=np.float32)
        expected = np.loadtxt(model.with_suffix(".expected.csv"), delimiter=",")
        check(f"export of {model.name}", exported(model, folder).inplace_predict(rows), expected)


def check_xgboost(folder, rows):
    # XGBoost must find the codes by name, as they differ here.
    recoded = frame.assign(phase=frame.phase.cat.reorder_categories(frame.phase.cat.categories[::-1]))
    for objective, y, settings in XGBOOST_CASES:
        data = xgb.DMatrix(frame, y, enable_categorical=True, label_lower_bound=positive, label_upper_bound=positive)
        booster = xgb.train({"objective": objective, "nthread": 1, **settings}, data, 3)
        for model in (folder / "model.json", folder / "model.ubj"):
            booster.save_model(model)
            check(f"import of {objective} from {model.suffix}", predicted(model, rows), booster.predict(data))
        again = exported(model, folder).predict(xgb.DMatrix(recoded, enable_categorical=True))
        check(f"export of {objective}", again, booster.predict(data))


def check_lightgbm(folder, rows):
    for objective, y, settings in LIGHTGBM_CASES:
        parameters = {"objective": objective, "verbose": -1, "num_threads": 1, "min_data_per_group": 5, **settings}
        booster = lgb.train(parameters, lgb.Dataset(frame, y.astype(float), group=[30] * 10), 3)
        booster.save_model(folder / "model.txt")
        check(
            f"import of LightGBM {objective} {settings}", predicted(folder / "model.txt", rows), booster.predict(frame)
        )


def check_trained_model(folder, rows):
    frame.assign(y=binary.astype(int)).to_csv(folder / "labelled.csv", index=False)
    kermes("train", folder / "labelled.csv", folder / "trained.h5", "--label", "y", "objective=binary:logistic")
    booster, data = exported(folder / "trained.h5", folder), xgb.DMatrix(frame, enable_categorical=True)
    check("export of a model that Kermes trained", booster.predict(data), predicted(folder / "trained.h5", rows))
    margins = booster.predict(data, output_margin=True)
    check("XGBoost's SHAP values of it", booster.predict(data, pred_contribs=True).sum(axis=1), margins)


with tempfile.TemporaryDirectory() as name:
    work = Path(name)
    frame.to_csv(work / "rows.csv", index=False)
    check_reference_models(work)
    for run in (check_xgboost, check_lightgbm, check_trained_model):
        run(work, work / "rows.csv")
