"""Compile for CUDA each file of a host build that sees Kokkos, or only the named ones. Nothing is linked.

usage: compile_with_nvcc.py COMPILE_COMMANDS HOST_KOKKOS_HEADERS CUDA_KOKKOS_HEADERS [FILE...]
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
LIMIT = "timeout --verbose 300"  # nvcc's optimiser can run for ever; timeout stops its child processes too
database, host_headers, cuda_headers, *chosen = sys.argv[1:]


def needs_nvcc(entry: dict[str, str]) -> bool:
    is_chosen = not chosen or entry["file"].endswith(tuple(chosen))
    return is_chosen and entry["file"].endswith(".cpp") and host_headers in entry["command"]


def compiles(entry: dict[str, str]) -> bool:
    words = shlex.split(entry["command"].replace(host_headers, cuda_headers).replace("-isystem ", "-isystem="))
    paths_and_definitions = [word for word in words if re.match("-[ID]|-isystem=", word)]
    with tempfile.TemporaryDirectory() as folder:
        command = [*NVCC.split(), *paths_and_definitions, "-c", entry["file"], "-o", f"{folder}/object.o"]
        passed = subprocess.run(LIMIT.split() + command, cwd=entry["directory"]).returncode == 0
    print("compiled" if passed else "FAILED", os.path.relpath(entry["file"]), flush=True)
    return passed


entries = {entry["file"]: entry for entry in json.loads(Path(database).read_text()) if needs_nvcc(entry)}
with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
    results = list(pool.map(compiles, entries.values()))
sys.exit(0 if results and all(results) else 1)
