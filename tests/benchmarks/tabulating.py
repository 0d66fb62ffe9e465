#!/usr/bin/env python3
"""`tabulate` beside a bicubic table of as many calls, on the pressure of CO2. It needs CoolProp and SciPy."""

import argparse
import subprocess
from pathlib import Path

import numpy as np
from closures import BOXES, co2
from scipy.interpolate import RectBivariateSpline

TASKS = {"supercritical": (*BOXES["co2"], 1e-7), "boiling": ([100, 260e3], [800, 450e3], 1e-5)}
MAX_CALLS, TEST_ROWS = 40_000, 100_000


def tabulated(program: Path, low: list[float], high: list[float], tolerance: float, test: np.ndarray) -> tuple:
    """The calls, the share of the box that is unmet, and the predictions."""
    words = [program, low[0], high[0], low[1], high[1], tolerance, MAX_CALLS]
    child = subprocess.Popen(list(map(str, words)), stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    reader, calls = child.stdout, 0
    while rows := int(np.frombuffer(reader.read(8), np.int64)[0]):
        child.stdin.write(co2(np.frombuffer(reader.read(16 * rows)).reshape(-1, 2)).tobytes())
        child.stdin.flush()
        calls += rows
    answer = np.frombuffer(child.communicate(test.tobytes())[0])
    return calls, answer[0], answer[1:]


def table(low: list[float], high: list[float], side: int, test: np.ndarray) -> np.ndarray:
    axes = [np.linspace(a, b, side) for a, b in zip(low, high, strict=True)]
    nodes = co2(np.stack(np.meshgrid(*axes, indexing="ij"), -1).reshape(-1, 2)).reshape(side, side)
    return RectBivariateSpline(*axes, nodes).ev(*test.T)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=Path, default=Path("build/bin"))
    program = parser.parse_args().programs / "tabulate_by_pipe"
    print("| CO2 | Tolerance | Calls | RMS error | Worst | Unmet | Table's RMS error | Its worst |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    for name, (low, high, tolerance) in TASKS.items():
        test = np.random.default_rng(0).uniform(low, high, (TEST_ROWS, 2))
        calls, unmet, values = tabulated(program, low, high, tolerance, test)
        errors = abs(np.stack([values, table(low, high, round(calls**0.5), test)]) / co2(test) - 1)
        ours, theirs = (f"{np.sqrt(np.mean(error**2)):.1e} | {error.max():.1e}" for error in errors)
        print(f"| {name} | {tolerance:.0e} | {calls:,} | {ours} | {unmet:.1%} | {theirs} |")


if __name__ == "__main__":
    main()
