#!/usr/bin/env python3
"""Time one row through the C interfaces of Kermes and XGBoost, on the model that XGBoost trains for `insitu`.

usage: one_row.py build/bin/time_one_row
"""

import subprocess
import sys
import tempfile

import xgboost as xgb
from workloads import WORKLOADS, generate
from xgboost.libpath import find_lib_path

work, data = WORKLOADS["insitu"], generate("insitu")
booster = xgb.train(work.params, xgb.DMatrix(data["train"]["x"], data["train"]["y"]), work.rounds)
print(f"XGBoost {xgb.__version__}, {work.rounds} trees, {len(data['test']['x'])} rows, one thread", flush=True)
with tempfile.TemporaryDirectory() as folder:
    booster.save_model(f"{folder}/model.ubj")
    data["test"]["x"].tofile(f"{folder}/rows")
    subprocess.run([sys.argv[1], find_lib_path()[0], f"{folder}/model.ubj", f"{folder}/rows"], check=True)
