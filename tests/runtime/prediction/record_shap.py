"""Records small XGBoost models with their SHAP values: python record_shap.py."""

from pathlib import Path

import numpy as np
import xgboost as xgb

rng = np.random.default_rng(3)
x = np.float32(rng.uniform(-1, 1, (400, 10))).round(2)
x[:, 0] = rng.integers(0, 40, len(x))
y = np.sin(x[:, 0]) + x[:, 1] * x[:, 2] + np.abs(x[:, 3:]).sum(axis=1)
x[rng.uniform(size=x.shape) < 0.1] = np.nan

cases = {
    "categories": (y, 3, {"max_depth": 4}),
    "classes": (np.digitize(y, [3, 4]), 2, {"max_depth": 3, "objective": "multi:softprob", "num_class": 3}),
    "vector-leaves": (np.c_[y, y**2 / 4], 2, {"max_depth": 3, "multi_strategy": "multi_output_tree"}),
    "deep": (y, 1, {"max_depth": 18, "lambda": 0, "max_leaves": 120, "grow_policy": "lossguide"}),
}

for name, (labels, rounds, parameters) in cases.items():
    types = ["c" if name == "categories" else "q"] + ["q"] * 9
    data = xgb.DMatrix(x, labels, feature_types=types, enable_categorical=True)
    booster = xgb.train(parameters, data, rounds)
    folder = Path(__file__).with_name("recorded")
    booster.save_model(folder / f"{name}.json")
    values = booster.predict(data, pred_contribs=True).reshape(len(x), -1)
    np.savetxt(folder / f"{name}.txt", np.c_[x, values][:12], fmt="%.7g")
