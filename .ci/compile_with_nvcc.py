"""Compile for CUDA each file of a host build that sees Kokkos, or only those of the named targets. Nothing is linked.

usage: compile_with_nvcc.py COMPILE_COMMANDS HOST_KOKKOS_HEADERS CUDA_KOKKOS_HEADERS [TARGET...]
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

NVCC = "nvcc -x cu -std=c++20 -arch=sm_90 -extended-lambda -Xcompiler -fopenmp --Werror cross-execution-space-call"
# Between them, these hold every device kernel that has a portable twin.
WITH_TWINS = ("kermes_backend", "kermes_histograms")
LIMIT = "timeout --verbose 900"  # nvcc's optimiser can run for ever; timeout stops its child processes too
database, host_headers, cuda_headers, *chosen = sys.argv[1:]


def target_of(entry: dict[str, str]) -> str:
    return str(re.findall(r"CMakeFiles/(\w+)\.dir/", entry["command"])[0])


def needs_nvcc(entry: dict[str, str]) -> bool:
    is_chosen = not chosen or target_of(entry) in chosen
    return is_chosen and entry["file"].endswith((".cpp", ".cxx")) and host_headers in entry["command"]


def compiles(entry: dict[str, str], flags: list[str]) -> bool:
    words = shlex.split(entry["command"].replace(host_headers, cuda_headers).replace("-isystem ", "-isystem="))
    paths_and_definitions = [word for word in words if re.match("-[ID]|-isystem=", word)]
    with tempfile.TemporaryDirectory() as folder:
        command = [
            "ccache",
            *NVCC.split(),
            *flags,
            *paths_and_definitions,
            "-c",
            entry["file"],
            "-o",
            f"{folder}/object.o",
        ]
        passed = subprocess.run(LIMIT.split() + command, cwd=entry["directory"]).returncode == 0
    print("compiled" if passed else "FAILED", target_of(entry), Path(entry["file"]).name, *flags, flush=True)
    return passed


entries = {entry["file"]: entry for entry in json.loads(Path(database).read_text()) if needs_nvcc(entry)}
jobs: list[tuple[dict[str, str], list[str]]] = [(entry, []) for entry in entries.values()]
jobs += [(entry, ["-DKERMES_PORTABLE_KERNELS"]) for entry in entries.values() if target_of(entry) in WITH_TWINS]
with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
    results = list(pool.map(lambda job: compiles(*job), jobs))
sys.exit(0 if results and all(results) else 1)
