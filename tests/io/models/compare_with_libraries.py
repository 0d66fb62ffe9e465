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


def predicted(model, rows, *flags):
    return np.loadtxt(io.StringIO(kermes("predict", model, rows, *flags)), delimiter=",")


def check(name, found, expected):
    error = np.abs(np.ravel(found) - np.ravel(expected)).max() / np.abs(expected).max()
    print(f"{error:8.1e} {name}")
    assert error <= 1e-5, name


def exported(model, folder, name="exported.json"):
    kermes("convert", model, folder / "model.h5")
    with h5py.File(folder / "model.h5") as stored:
        assert stored["trees/node_count"][:].sum() == len(stored["nodes/threshold"])
    kermes("convert", folder / "model.h5", folder / name)
    return xgb.Booster(model_file=folder / name)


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
        for name in ("exported.json", "exported.ubj"):
            again = exported(model, folder, name).predict(xgb.DMatrix(recoded, enable_categorical=True))
            check(f"{name} of {objective}", again, booster.predict(data))


def check_lightgbm(folder, rows):
    for objective, y, settings in LIGHTGBM_CASES:
        parameters = {"objective": objective, "verbose": -1, "num_threads": 1, "min_data_per_group": 5, **settings}
        booster = lgb.train(parameters, lgb.Dataset(frame, y.astype(float), group=[30] * 10), 3)
        booster.save_model(folder / "model.txt")
        check(
            f"import of LightGBM {objective} {settings}", predicted(folder / "model.txt", rows), booster.predict(frame)
        )


def lightgbm_model(folder, table, y, start=None, **settings):
    parameters = {"verbose": -1, "num_threads": 1, "min_data_per_group": 5, "min_data_in_leaf": 5, **settings}
    booster = lgb.train(parameters, lgb.Dataset(table, y), 6, init_model=start)
    booster.save_model(folder / "model.txt")
    kermes("convert", folder / "model.txt", folder / "model.h5")
    table.to_csv(folder / "table.csv", index=False)
    return booster


def check_lightgbm_kinds(name, folder, table, y, **settings):
    booster = lightgbm_model(folder, table, y, **settings)
    files = folder / "model.h5", folder / "table.csv"
    check(name, predicted(*files), booster.predict(table))
    check(f"{name}: 2 rounds", predicted(*files, "--rounds", 2), booster.predict(table, num_iteration=2))
    check(f"{name}: leaves", predicted(*files, "--kind", "leaf"), booster.predict(table, pred_leaf=True))
    if not {"linear_tree", "boosting"} & settings.keys():
        check(f"{name}: SHAP", predicted(*files, "--kind", "shap"), booster.predict(table, pred_contrib=True))
    return booster


def check_lightgbm_rules(folder, _rows):
    u = rng.uniform(size=(len(frame), 3))
    doubles = pd.DataFrame({"time": 1.7e9 + 60 * u[:, 0], "huge": 1e40 * u[:, 1], "small": 1e-30 * (u[:, 2] - 0.5)})
    check_lightgbm_kinds("doubles", folder, doubles, u.sum(axis=1))
    check_lightgbm_kinds("hessians", folder, frame, positive, objective="poisson")
    check_lightgbm_kinds("forest", folder, frame, signal, boosting="rf", bagging_freq=1, bagging_fraction=0.7)
    zeros = frame[["a", "b", "c"]].astype(float).mask(u < 0.2, 0)
    start = check_lightgbm_kinds("zero as missing", folder, zeros, signal, zero_as_missing=True)
    check_lightgbm_kinds("zero as missing, then not", folder, zeros, signal, start=start)
    check_lightgbm_kinds("linear leaves", folder, zeros, signal, linear_tree=True)


def check_categories(folder, _rows):
    spellings = ([1, 2, 6, 26], ["1", "2", "06"], ["é", "a b", "日本", "z"], [0.1, 2, 1e50], [False, True])
    for names in (*spellings, np.float32([0.1, 0.7, 3]), np.int32([-4, 9, 70000])):
        codes = rng.integers(len(names), size=len(frame))
        y = signal + 3 * (codes % 2)
        for ordered in (False, True):
            table = frame.assign(flag=binary.astype(int), kind=pd.Categorical.from_codes(codes, names, ordered))
            table = table[["a", "kind", "phase", "flag", "b"]]
            booster = check_lightgbm_kinds(f"categories {names}, ordered {ordered}", folder, table, y)
            if not isinstance(names[0], (str, int)) or isinstance(names[0], bool):
                continue
            data = xgb.DMatrix(
                table.assign(kind=table.kind.cat.reorder_categories(names[::-1])), enable_categorical=True
            )
            for name in ("exported.json", "exported.ubj"):
                check(name, exported(folder / "model.txt", folder, name).predict(data), booster.predict(table))
        if not isinstance(names[0], (float, np.float32, bool)):
            data = xgb.DMatrix(table, y, enable_categorical=True)
            booster = xgb.train({"nthread": 1}, data, 3)
            booster.save_model(folder / "model.ubj")
            check("in XGBoost", predicted(folder / "model.ubj", folder / "table.csv"), booster.predict(data))
            check("and back", exported(folder / "model.ubj", folder).predict(data), booster.predict(data))


def check_pruned_leaves(folder, _rows):
    table = frame[["a", "b", "c"]]
    booster = xgb.train({"tree_method": "exact", "gamma": 3, "nthread": 1}, xgb.DMatrix(table, signal), 3)
    booster.save_model(folder / "model.json")
    table.to_csv(folder / "table.csv", index=False)
    found = predicted(folder / "model.json", folder / "table.csv", "--kind", "leaf")
    check("leaves of pruned trees", found, booster.predict(xgb.DMatrix(table), pred_leaf=True))


def check_trained_codes(folder, _rows):
    table = pd.DataFrame({"a": frame.a, "zone": rng.choice([1, 2, 6, 26], len(frame))})
    table.assign(y=signal + table.zone % 4).to_csv(folder / "table.csv", index=False)
    kermes("train", folder / "table.csv", folder / "codes.h5", "--label", "y", "--categorical", "zone")
    data = xgb.DMatrix(table.astype({"zone": "category"}), enable_categorical=True)
    found = exported(folder / "codes.h5", folder).predict(data)
    check("export of categories that are numbers", found, predicted(folder / "codes.h5", folder / "table.csv"))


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
    for run in (
        check_xgboost,
        check_lightgbm,
        check_lightgbm_rules,
        check_categories,
        check_pruned_leaves,
        check_trained_codes,
        check_trained_model,
    ):
        run(work, work / "rows.csv")
