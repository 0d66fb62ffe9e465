"""Time training from NumPy or CuPy beside the same training from C++, in turns.

usage: from_python.py TIME_KERMES FOLDER cpu|cuda SCALE TURNS WORKLOAD...
"""

import json
import statistics
import subprocess
import sys
from pathlib import Path

import workloads
from peers import Task

import kermes


def compare(program: str, task: Task) -> str:
    settings = task.work.params | {"num_round": task.work.rounds}
    words = [program, str(task.folder), str(task.work.features), task.device, "1"]
    words += [f"{name}={value}" for name, value in settings.items()]
    x, y, queries = task.resident("x"), task.resident("y"), task.queries()
    kermes.train(x, y, settings, groups=queries, num_round=2)
    cpp, python = [], []
    for _ in range(task.repeats):
        reported = json.loads(subprocess.check_output(words))
        seconds, model = task.seconds(lambda: kermes.train(x, y, settings, groups=queries, progress=False), 1)
        if model.hash != reported["hash"]:
            sys.exit(f"{task.name}: Python and C++ trained different models")
        cpp.append(reported["train_s"])
        python.append(seconds)
    ours, theirs = statistics.median(python), statistics.median(cpp)
    return f"| {task.name} | {theirs:.3f} | {ours:.3f} | {ours / theirs:.3f} |"


if __name__ == "__main__":
    time_kermes, root, device, scale, turns, *names = sys.argv[1:]
    print("| Workload | C++, s | Python, s | Ratio |\n|---|---|---|---|")
    for name in names:
        folder = workloads.lay_out(name, float(scale), Path(root))
        print(compare(time_kermes, Task(name, folder, device, int(turns))), flush=True)
