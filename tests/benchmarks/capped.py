#!/usr/bin/env python3
"""Time `kermes train` on many HDF5 files with and without a cap on its memory. It needs h5py."""

import argparse
import json
import resource
import shlex
import subprocess
import sys
from pathlib import Path

import h5py
import workloads
from measuring import Result


def write_files(folder: Path, gigabytes: float) -> None:
    """Snapshots of the workload `plain`, each from a seed of its own."""
    folder.mkdir(parents=True, exist_ok=True)
    written = 0
    for seed in range(sys.maxsize):
        path = folder / f"plot_{seed}.h5"
        if written >= 1e9 * gigabytes:
            return
        if not path.exists():
            rows = workloads.generate("plain", 0.25, seed)
            with h5py.File(path, "w") as file:
                file["fields/x"], file["fields/y"] = rows["x"], rows["y"]
        written += path.stat().st_size


def train(args: argparse.Namespace, cap_mib: int) -> Result:
    def limit() -> None:
        if cap_mib and not args.within:
            resource.setrlimit(resource.RLIMIT_DATA, (cap_mib << 20, cap_mib << 20))

    settings = workloads.WORKLOADS["plain"].params | {"num_round": args.rounds, "max_memory_mib": cap_mib // 3}
    report = args.data / "report.json"
    words = [*shlex.split(args.within if cap_mib else ""), args.kermes, "train", f"{args.data}/plot_*.h5:/fields"]
    words += [args.data / "model.h5", "--quiet", "--report", report, f"scratch_dir={args.data}"]
    subprocess.run([*words, *(f"{key}={value}" for key, value in settings.items())], check=True, preexec_fn=limit)
    return dict(json.loads(report.read_text()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kermes")
    parser.add_argument("--cap", type=int, default=200, help="in MiB; the files hold ten times as much")
    parser.add_argument("--rounds", type=int, default=10)
    parser.add_argument("--within", default="", help="a command that caps the memory, in place of `ulimit -d`")
    parser.add_argument("--data", type=Path, default=Path("build/workloads/snapshots"), help="where the files are kept")
    args = parser.parse_args()
    write_files(args.data, 10.4 * args.cap * 2**20 / 1e9)
    free, capped = train(args, 0), train(args, args.cap)
    if free["model_hash"] != capped["model_hash"]:
        sys.exit("the models differ")
    print(f"{free['rows']} rows: {free['total_s']:.1f} s with a peak of {free['peak_bytes'] >> 20} MiB;", end=" ")
    print(f"{capped['total_s']:.1f} s under {args.cap} MiB, which is {capped['total_s'] / free['total_s']:.2f} times")


if __name__ == "__main__":
    main()
