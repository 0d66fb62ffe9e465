#!/usr/bin/env python3
"""Strong scaling of `kermes train` over MPI ranks of one thread, on the workload `tall`. It needs h5py."""

import argparse
import json
import subprocess
import sys
from pathlib import Path

import h5py
import tables
import workloads


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kermes", type=Path)
    parser.add_argument("--ranks", type=int, nargs="+", default=[1, 2, 4, 8, 16])
    parser.add_argument("--rounds", type=int, default=20)
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies the rows")
    parser.add_argument("--data", type=Path, default=Path("build/workloads"), help="where the data is kept")
    args = parser.parse_args()

    folder = workloads.lay_out("tall", args.scale, args.data)
    with h5py.File(folder / "rows.h5", "w") as file:
        for key in ("x", "y"):
            file[key] = workloads.read("tall", folder, key)
    settings = {**workloads.WORKLOADS["tall"].params, "num_round": args.rounds, "nthread": 1}
    train = [args.kermes, "train", folder / "rows.h5", folder / "model.h5", "--quiet", "--report", folder / "report"]
    train += [f"{key}={value}" for key, value in settings.items()]

    reports = []
    for ranks in args.ranks:
        subprocess.run(["mpirun", "-n", str(ranks), *train], check=True)
        reports.append(json.loads((folder / "report").read_text()))
        print(json.dumps(reports[-1]), file=sys.stderr, flush=True)
    if len({report["model_hash"] for report in reports}) > 1:
        sys.exit("the models differ")
    work = reports[0]["train_s"] * reports[0]["ranks"]
    rows = [
        [
            str(report["ranks"]),
            tables.three_digits(report["train_s"]),
            f"{work / report['ranks'] / report['train_s']:.0%}",
            f"{report['collectives'] / args.rounds:.1f}",
            f"{report['bytes'] / args.rounds / 1e6:.1f}",
        ]
        for report in reports
    ]
    print(tables.markdown(["Ranks", "Seconds", "Efficiency", "Collectives a round", "MB a rank and round"], rows))


if __name__ == "__main__":
    main()
