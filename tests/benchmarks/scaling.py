#!/usr/bin/env python3
"""Strong scaling of `kermes train` over MPI ranks of one thread, on the workload `tall`. It needs h5py."""

import argparse
import json
import shlex
import subprocess
import sys
from pathlib import Path
from statistics import median

import h5py
import tables
import workloads
from measuring import Result

HEADINGS = ["Ranks", "Seconds", "Range", "Efficiency", "Unconnected", "Collectives a round", "MB a rank and round"]


def write_shares(folder: Path, rank_counts: set[int]) -> dict[int, Path]:
    """For each count of ranks, a file with one rank's share of the rows."""
    arrays = {key: workloads.read("tall", folder, key) for key in ("x", "y")}
    paths = {ranks: folder / f"one-in-{ranks}.h5" for ranks in rank_counts}
    for ranks, path in paths.items():
        with h5py.File(path, "w") as file:
            for key, values in arrays.items():
                file[key] = values[: len(values) // ranks]
    return paths


def train(command: list[str], rows: Path, rounds: int, copies: int = 1) -> Result:
    """Runs so many copies of the job at once, and returns the report of the slowest."""
    settings = {**workloads.WORKLOADS["tall"].params, "num_round": rounds, "nthread": 1}
    options = ["--quiet", *(f"{key}={value}" for key, value in settings.items())]
    reports = [rows.with_name(f"report-{copy}.json") for copy in range(copies)]
    jobs = [
        subprocess.Popen([*command, "train", rows, report.with_suffix(".h5"), "--report", report, *options])
        for report in reports
    ]
    statuses = [job.wait() for job in jobs]
    if any(statuses):
        sys.exit(f"{' '.join(command)} failed")
    slowest: Result = max((json.loads(report.read_text()) for report in reports), key=lambda run: run["train_s"])
    print(json.dumps({**slowest, "copies": copies}), file=sys.stderr, flush=True)
    return slowest


def seconds(runs: list[Result]) -> list[float]:
    return sorted(run["train_s"] for run in runs)


def table_row(connected: list[Result], unconnected: list[Result], core_seconds: float, rounds: int) -> list[str]:
    times, report = seconds(connected), connected[0]
    ideal = core_seconds / report["ranks"]
    return [
        str(report["ranks"]),
        tables.three_digits(median(times)),
        f"{tables.three_digits(times[0])} to {tables.three_digits(times[-1])}",
        f"{ideal / median(times):.0%}",
        f"{ideal / median(seconds(unconnected)):.0%}" if unconnected else "",
        f"{report['collectives'] / rounds:.1f}",
        f"{report['bytes'] / rounds / 1e6:.1f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kermes")
    parser.add_argument("--ranks", type=int, nargs="+", default=[1, 2, 4, 8, 16])
    parser.add_argument("--launcher", default="mpirun", help="such as 'tests/benchmarks/over_tcp.sh 1gbit'")
    parser.add_argument("--rounds", type=int, default=20)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies the rows")
    parser.add_argument("--data", type=Path, default=Path("build/workloads"), help="where the data is kept")
    args = parser.parse_args()

    folder = workloads.lay_out("tall", args.scale, args.data)
    shares = write_shares(folder, {1, *args.ranks})
    connected: dict[int, list[Result]] = {ranks: [] for ranks in args.ranks}
    # Processes that share a machine slow each other even if they exchange nothing.
    unconnected: dict[int, list[Result]] = {ranks: [] for ranks in args.ranks}
    for ranks in args.ranks * args.repeats:
        connected[ranks].append(
            train([*shlex.split(args.launcher), "-n", str(ranks), args.kermes], shares[1], args.rounds)
        )
        if ranks > 1:
            unconnected[ranks].append(train([args.kermes], shares[ranks], args.rounds, copies=ranks))
    if len({run["model_hash"] for runs in connected.values() for run in runs}) > 1:
        sys.exit("the models differ")

    core_seconds = args.ranks[0] * median(seconds(connected[args.ranks[0]]))
    rows = [table_row(connected[ranks], unconnected[ranks], core_seconds, args.rounds) for ranks in args.ranks]
    print(tables.markdown(HEADINGS, rows))


if __name__ == "__main__":
    main()
