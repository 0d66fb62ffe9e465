#!/usr/bin/env python3
"""Time Kermes beside its peers on the workloads, each in a process of its own, and print Markdown tables."""

import argparse
import importlib.util
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import floors
import numpy as np
import tables
import workloads
from measuring import THREADS, Result
from peers import PEERS
from workloads import WORKLOADS

PEERS_SCRIPT = Path(__file__).with_name("peers.py")
MODEL_OF = {"xgboost": "xgboost.ubj", "tl2cgen": "xgboost.ubj", "nvforest": "xgboost.ubj", "lleaves": "lightgbm.txt"}


def run(*command: object) -> Result:
    environment = {"OMP_NUM_THREADS": str(THREADS), "KOKKOS_DISABLE_WARNINGS": "1", "OMP_PROC_BIND": "false"}
    words = [str(word) for word in command]
    output = subprocess.run(words, check=True, stdout=subprocess.PIPE, env=environment | dict(os.environ)).stdout
    return dict(json.loads(output.splitlines()[-1]))


def takes_part(peer: str, name: str, device: str) -> bool:
    work = WORKLOADS[name]
    if peer.startswith("lightgbm"):
        lacks = name in ("outputs", "exact", "dart") or (name == "linear" and peer == "lightgbm_quantized")
        return (device == "cpu" or name == "linear") and work.times_training and not lacks
    if peer == "falcata":
        return device == "cuda" and name in ("tall", "wide", "insitu")
    return peer == "xgboost" or (name in ("tall", "insitu") and (peer == "nvforest") == (device == "cuda"))


def kermes_settings(name: str, folder: Path, xgboost_version: str) -> list[str]:
    settings = {**WORKLOADS[name].params, "num_round": WORKLOADS[name].rounds}
    if name == "paged":
        settings["max_memory_mib"] = max((folder / "x").stat().st_size // 4 // 4 >> 20, 1)
    if "num_class" in settings and [int(part) for part in xgboost_version.split(".")[:2]] >= [3, 5]:
        settings["softmax_hessian"] = "absolute"
    return [f"{key}={value}".lower() for key, value in settings.items()]


def one_row_library(peer: str, folder: Path) -> object:
    return importlib.import_module("xgboost.libpath").find_lib_path()[0] if peer == "xgboost" else folder / f"{peer}.so"


def measure(name: str, folder: Path, args: argparse.Namespace) -> Result:
    work = WORKLOADS[name]

    def kermes(*what: object) -> Result:
        program = (args.programs / "time_kermes", folder, work.features, args.device, args.repeats)
        result = run(*program, *workloads.kermes_words(name), *what)
        return result | {"loss": workloads.test_loss(name, folder, np.fromfile(folder / "test_margins", np.float32))}

    theirs = {}
    for peer in (peer for peer in PEERS if peer in args.peers and takes_part(peer, name, args.device)):
        device = "cpu" if peer.startswith("lightgbm") else args.device
        try:
            theirs[peer] = run(sys.executable, PEERS_SCRIPT, peer, name, folder, device, args.repeats)
        except subprocess.CalledProcessError:
            if peer == "xgboost":  # every loss is compared with its own
                raise
            print(f"{peer} failed on {name}, and is left out", file=sys.stderr)
    predictors = [peer for peer in theirs if "predict_s" in theirs[peer]]
    models = {MODEL_OF[peer] for peer in predictors}
    imported = {model: kermes(f"+model={folder / model}", f"+kind={work.predicts}") for model in models}
    if imported and abs(imported["xgboost.ubj"]["loss"] / theirs["xgboost"]["loss"] - 1) > 1e-3:
        sys.exit(f"{name}: Kermes does not predict what XGBoost does with XGBoost's model")
    for peer in predictors:
        theirs[peer]["kermes"] = imported[MODEL_OF[peer]]
        if args.device == "cpu" and name in ("tall", "insitu"):
            library, model = one_row_library(peer, folder), folder / MODEL_OF[peer]
            theirs[peer] |= run(args.programs / "time_one_row", peer, library, model, folder / "test_x")
    ours = kermes(*kermes_settings(name, folder, theirs["xgboost"]["version"])) if work.times_training else None
    result = {"workload": name, "kermes": ours, "peers": theirs}
    print(json.dumps(result), file=sys.stderr, flush=True)
    return result


def main() -> None:
    installed = [peer for peer in PEERS if importlib.util.find_spec(peer.split("_")[0])]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", default=list(WORKLOADS), help=f"any of {', '.join(WORKLOADS)}")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies the rows")
    parser.add_argument("--seed", type=int, default=0, help="of the data")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--peers", nargs="+", default=installed, choices=list(PEERS), help="default: all installed")
    parser.add_argument("--programs", type=Path, default=Path("build/bin"))
    parser.add_argument("--data", type=Path, default=Path("build/workloads"), help="where the data is kept")
    parser.add_argument("--floors", type=float, nargs=3, metavar=("TB/S", "SMS", "GHZ"), help="of the GPU, at scale 1")
    args = parser.parse_args()
    if "xgboost" not in args.peers:
        parser.error("xgboost must be installed, and among the peers")
    if args.device == "cpu" and "paged" in args.workloads:
        args.workloads.remove("paged")

    def lay_out(name: str) -> Path:
        return workloads.lay_out(name, args.scale, args.data, args.seed)

    with ThreadPoolExecutor() as pool:
        list(pool.map(lay_out, {WORKLOADS[name].rows_of or name for name in args.workloads}))
    results = [measure(name, lay_out(name), args) for name in args.workloads]
    print(tables.training(results), tables.rounds(results), tables.prediction(results, args.device), sep="\n\n")
    if args.floors:
        print("", floors.table(results, floors.Gpu(*args.floors)), sep="\n")


if __name__ == "__main__":
    main()
