#!/usr/bin/env python3
"""Times the reading of a large CSV beside pandas.read_csv, and how reading and training grow with the rows.

It needs numpy and pandas, and room for the file in the temporary folder.
"""

import argparse
import io
import json
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

FEATURES = 28
ROWS_PER_PIECE = 20_000
MIB = 2**20


def piece_of_rows(seed: int) -> bytes:
    random = np.random.default_rng(seed)
    x = random.normal(size=(ROWS_PER_PIECE, FEATURES))
    y = np.sin(x[:, 0]) + x[:, 1] * x[:, 2] + random.normal(size=ROWS_PER_PIECE)
    text = io.BytesIO()
    np.savetxt(text, np.column_stack([x, y]), fmt="%.7g", delimiter=",")
    return text.getvalue()


def write_table(path: Path, pieces: int) -> None:
    distinct = [piece_of_rows(seed) for seed in range(min(pieces, 16))]
    with path.open("wb") as file:
        file.write(",".join([*(f"x{j}" for j in range(FEATURES)), "y\n"]).encode())
        for piece in range(pieces):
            file.write(distinct[piece % len(distinct)])


def train(kermes: Path, table: Path, *settings: str) -> dict[str, float]:
    report = table.with_suffix(".json")
    flags = ["--label", "y", "--quiet", "--report", report]
    subprocess.run([kermes, "train", table, table.with_suffix(".h5"), *flags, *settings], check=True)
    return json.loads(report.read_text())


def pandas_seconds(table: Path) -> float:
    start = time.perf_counter()
    pd.read_csv(table, dtype=np.float32)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kermes", type=Path)
    parser.add_argument("--gigabytes", type=float, default=1)
    parser.add_argument("--rounds", type=int, default=20)
    arguments = parser.parse_args()
    tenth = max(1, round(arguments.gigabytes * 1e8 / len(piece_of_rows(0))))
    rounds = f"num_round={arguments.rounds}"

    with tempfile.TemporaryDirectory() as folder:
        small_table, table = Path(folder, "small.csv"), Path(folder, "large.csv")
        write_table(small_table, tenth)
        write_table(table, 10 * tenth)
        size = table.stat().st_size
        small = train(arguments.kermes, small_table, rounds)
        large = train(arguments.kermes, table, rounds)
        alone = train(arguments.kermes, table, "num_round=0", "nthread=1")
        pandas = pandas_seconds(table)

    matrix = large["rows"] * FEATURES * 4
    print(f"{size / 1e9:.2f} GB, {large['rows']} rows, {FEATURES} features; float32 matrix {matrix / MIB:.0f} MiB")
    print(f"pandas {pd.__version__}: {pandas:.2f} s")
    for run in (alone, large):
        print(
            f"Kermes, {run['threads']} thread(s): {run['read_s']:.2f} s, {pandas / run['read_s']:.1f} times as fast;"
            f" peak {run['read_peak_bytes'] / MIB:.0f} MiB, {run['read_peak_bytes'] / matrix:.2f} times the matrix"
        )
    print(f"At ten times the rows, with {arguments.rounds} rounds:")
    for key in ("read_s", "train_s", "total_s", "peak_bytes"):
        print(f"  {key}: {small[key]:.4g} to {large[key]:.4g}, {large[key] / small[key]:.1f} times")


if __name__ == "__main__":
    main()
