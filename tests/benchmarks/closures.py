#!/usr/bin/env python3
"""Smooth trees beside linear leaves, bicubic tables and a small neural network, on two closures.

`prepare` needs CoolProp, SciPy and scikit-learn. `run` needs only the standard library, so it can follow on another
machine. `plot` needs matplotlib.
"""

import argparse
import json
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

Array = Any
Function = Callable[[Array], Array]

BOXES = {
    "co2": ([20, 400e3], [800, 700e3]),
    "piston": ([30, 0.005, 0.002, 1000, 9e4, 290, 340], [60, 0.02, 0.01, 5000, 11e4, 296, 360]),
}
ROWS = {"co2": 40_000, "piston": 1_000_000}
TEST_ROWS, NETWORK_ROWS, NETWORK_WIDTH = 20_000, 8_000, 32
TABLE_SIDES = (64, 200)
SMOOTH, LINEAR = ["booster=smooth"], ["linear_tree=true", "num_round=100"]
RUNS = {
    "co2": {
        "smooth": ["train", "40000", *SMOOTH],
        "smooth, tolerance=1e-6": ["train", "40000", *SMOOTH, "tolerance=1e-6"],
        "100 rounds of linear leaves": ["train", "40000", *LINEAR],
        **{f"bicubic table, {side} × {side}": ["table", f"table{side}"] for side in TABLE_SIDES},
        "network": ["network", "network"],
    },
    "piston": {
        "smooth": ["train", "100000", *SMOOTH],
        "smooth, ten times the rows": ["train", "1000000", *SMOOTH],
        "100 rounds of linear leaves": ["train", "100000", *LINEAR],
        "network": ["network", "network"],
    },
}


def co2(x: Array) -> Array:
    """The pressure from density and specific internal energy, by Span and Wagner's equation of state."""
    import numpy as np
    from CoolProp import CoolProp

    state = CoolProp.AbstractState("HEOS", "CO2")

    def pressure(row: Array) -> float:
        try:
            state.update(CoolProp.DmassUmass_INPUTS, *row)
        except ValueError:  # its search fails at a few states beside the critical point
            return np.nan
        return float(state.p())

    return np.array([pressure(row) for row in x])


def piston(x: Array) -> Array:
    """The cycle time of Kenett and Zacks's piston."""
    import numpy as np

    mass, area, start, spring, pressure, ambient, filling = x.T
    load = pressure * area + 19.62 * mass - spring * start / area
    gas = pressure * start * ambient / filling
    volume = area * (np.sqrt(load**2 + 4 * spring * gas) - load) / (2 * spring)
    return 2 * np.pi * np.sqrt(mass / (spring + gas * (area / volume) ** 2))


def bicubic_table(truth: Function, low: list[float], high: list[float], side: int) -> Array:
    """The cubic spline through a square of nodes, as a polynomial for each cell."""
    import numpy as np
    from scipy.interpolate import CubicSpline

    axes = [np.linspace(a, b, side) for a, b in zip(low, high, strict=True)]
    values = truth(np.stack(np.meshgrid(*axes, indexing="ij"), -1).reshape(-1, 2)).reshape(side, side)
    along_first = CubicSpline(np.arange(side), values).c[::-1]
    cells = CubicSpline(np.arange(side), along_first, axis=2).c[::-1].transpose(3, 1, 2, 0)
    frames = [number for a, b in zip(low, high, strict=True) for number in (a, (side - 1) / (b - a))]
    return np.concatenate([[side - 1, *frames, 0, 0, 0], cells.ravel()])


def network(x: Array, y: Array) -> Array:
    """Fitted to standardised rows, whose scales are then folded into its first and last layers."""
    import numpy as np
    from sklearn.neural_network import MLPRegressor

    logs = np.log(y)
    fit = MLPRegressor(
        hidden_layer_sizes=(NETWORK_WIDTH,) * 2, activation="tanh", solver="lbfgs", alpha=0, tol=0, max_iter=2000
    )
    fit.set_params(random_state=0).fit((x - x.mean(0)) / x.std(0), (logs - logs.mean()) / logs.std())
    weights, biases = fit.coefs_, fit.intercepts_
    weights[0] = weights[0] / x.std(0)[:, None]
    biases[0] = biases[0] - x.mean(0) @ weights[0]
    weights[2], biases[2] = weights[2] * logs.std(), biases[2] * logs.std() + logs.mean()
    return np.concatenate([part.ravel() for layer in zip(biases, weights, strict=True) for part in layer])


def prepare(folder: Path) -> None:
    import numpy as np

    for task, truth in (("co2", co2), ("piston", piston)):
        (folder / task).mkdir(parents=True, exist_ok=True)
        low, high = BOXES[task]
        draw = np.random.default_rng(0)
        x, test = (draw.uniform(low, high, (rows, len(low))) for rows in (ROWS[task], TEST_ROWS))
        files = {"x": x, "y": truth(x), "test_x": test, "test_y": truth(test)}
        files["network"] = network(x[:NETWORK_ROWS], files["y"][:NETWORK_ROWS])
        if len(low) == 2:
            files |= {f"table{side}": bicubic_table(truth, low, high, side) for side in TABLE_SIDES}
        for name, numbers in files.items():
            numbers.tofile(folder / task / name)


def run(folder: Path, programs: Path) -> None:
    results = []
    print("| Closure | Model | RMS relative error | kB | One call from C, ns | In a kernel, ns | Training, s |")
    print("|---|---|--:|--:|--:|--:|--:|")
    for task, runs in RUNS.items():
        for name, words in runs.items():
            command = [str(programs.resolve() / "time_closure"), ".", str(len(BOXES[task][0])), *words]
            result = json.loads(subprocess.check_output(command, cwd=folder / task))
            if words[0] != "train":  # a table needs only its nodes
                size = (folder / task / words[1]).stat().st_size
                result["bytes"] = 8 * int(words[1].removeprefix("table")) ** 2 if words[0] == "table" else size
            results.append({"task": task, "model": name, **result})
            training = f"{result['train_s']:.2f}" if "train_s" in result else ""
            times = f"{result['call_ns']:.0f} | {result['kernel_ns']:.4g} | {training}"
            print(f"| {task} | {name} | {result['error']:.1e} | {result['bytes'] / 1000:.0f} | {times} |", flush=True)
    (folder / "results.json").write_text(json.dumps(results))


def plot(folder: Path) -> None:
    from matplotlib import pyplot

    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "kermes", "font.size": 9})
    results = json.loads((folder / "results.json").read_text())
    figure, panels = pyplot.subplots(1, 2, figsize=(9, 3.4), layout="constrained")
    for panel, task in zip(panels, RUNS, strict=True):
        for result in (result for result in results if result["task"] == task):
            point = result["call_ns"], result["error"]
            panel.loglog(*point, "o", color="crimson" if result["model"].startswith("smooth") else "dimgray")
            offset, side = (-6, "right") if point[0] > 1000 else (6, "left")
            panel.annotate(result["model"], point, xytext=(offset, -2), textcoords="offset points", ha=side)
        panel.set(title=f"{task}: {len(BOXES[task][0])} inputs", xlabel="one call, ns", ylabel="RMS relative error")
    figure.savefig(folder / "closures.svg", metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=["prepare", "run", "plot"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--programs", type=Path, default=Path("build/bin"))
    arguments = parser.parse_args()
    if arguments.step == "run":
        run(arguments.folder, arguments.programs)
    else:
        {"prepare": prepare, "plot": plot}[arguments.step](arguments.folder)
