#!/usr/bin/env python3
"""Time Kermes beside its peers on the workloads, in one run, and print a Markdown table.

Times are in seconds, from a float32 matrix on the training device, binning included.
A ratio is the peer's time over Kermes's.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import peers
from workloads import WORKLOADS, generate

Data = dict[str, dict[str, np.ndarray]]
Result = dict[str, Any]
HEADER = (
    "| Workload | Library | Train | Ratio | Test loss | Predict | Ratio | In a kernel | Ratio |\n"
    "|---|---|--:|--:|--:|--:|--:|--:|--:|"
)


def measure_kermes(program: Path, name: str, data: Data, device: str, repeats: int) -> Result:
    work = WORKLOADS[name]
    with tempfile.TemporaryDirectory() as folder:
        for key, array in {**data["train"], "test_x": data["test"]["x"]}.items():
            array.tofile(Path(folder, key))
        settings = [f"{key}={value}" for key, value in {**work.params, "num_round": work.rounds}.items()]
        command = [str(program), folder, str(work.features), device, str(repeats), *settings]
        threads = {"OMP_NUM_THREADS": str(peers.THREADS), "KOKKOS_DISABLE_WARNINGS": "1", "OMP_PROC_BIND": "false"}
        output = subprocess.run(command, check=True, stdout=subprocess.PIPE, env=threads | dict(os.environ)).stdout
        margins = np.fromfile(Path(folder, "test_margins"), np.float32).reshape(len(data["test"]["y"]), -1).squeeze()
    result: Result = json.loads(output.splitlines()[-1])
    return result | {"loss": peers.loss(work.params["objective"], data["test"]["y"], margins)}


def table_rows(name: str, ours: Result, theirs: dict[str, Result]) -> list[str]:
    def cells(result: Result, key: str, our_key: str) -> list[str]:
        if key not in result:
            return ["", ""]
        ratio = "" if result is ours else f"{result[key] / ours[our_key]:.2f}"
        return [f"{result[key]:.3g}" if key == our_key else "", ratio]

    rows = []
    for library, result in {"Kermes": ours, **theirs}.items():
        in_kernel = cells(result, "in_kernel_s" if result is ours else "predict_s", "in_kernel_s")
        train, predict = cells(result, "train_s", "train_s"), cells(result, "predict_s", "predict_s")
        title = f"{library} {result.get('version', '')}".strip()
        rows.append(f"| {' | '.join([name, title, *train, format(result['loss'], '.4f'), *predict, *in_kernel])} |")
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", default=list(WORKLOADS), help=f"any of {', '.join(WORKLOADS)}")
    parser.add_argument("--program", type=Path, default=Path("build/bin/time_kermes"))
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--scale", type=float, default=1.0)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--peers", nargs="*", default=["xgboost"], choices=list(peers.PEERS))
    args = parser.parse_args()
    with ThreadPoolExecutor() as pool:
        generated = list(pool.map(lambda name: generate(name, args.scale), args.workloads))

    rows = []
    for name, data in zip(args.workloads, generated, strict=True):
        ours = measure_kermes(args.program, name, data, args.device, args.repeats)
        theirs = {}
        for peer in args.peers:
            try:
                theirs[peer] = peers.measure(peer, name, data, args.device, args.repeats)
            except NotImplementedError as reason:
                print(f"{name}: {peer} left out: {reason}", file=sys.stderr)
        print(json.dumps({"workload": name, "kermes": ours, **theirs}), file=sys.stderr, flush=True)
        rows += table_rows(name, ours, theirs)
    print(HEADER, *rows, sep="\n")


if __name__ == "__main__":
    main()
