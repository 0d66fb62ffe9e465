"""Compile with a device compiler each file of a host build that sees Kokkos, in the CMake targets that match PARTS.

usage: compile_kernels.py COMPILE_COMMANDS HOST_KOKKOS_HEADERS DEVICE_KOKKOS_HEADERS PARTS COMPILER [FLAG...]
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

LIMIT = ["timeout", "--verbose", "900"]  # nvcc's optimiser can run for ever; timeout stops its child processes too
database, host_headers, device_headers, parts, *compiler = sys.argv[1:]


def target_of(entry: dict[str, str]) -> str:
    return str(re.findall(r"CMakeFiles/(\w+)\.dir/", entry["command"])[0])


def is_chosen(entry: dict[str, str]) -> bool:
    sees_kokkos = entry["file"].endswith((".cpp", ".cxx")) and host_headers in entry["command"]
    return sees_kokkos and re.fullmatch(parts, target_of(entry)) is not None


def compiles(entry: dict[str, str]) -> bool:
    words = shlex.split(entry["command"].replace(host_headers, device_headers))
    kept = [
        word
        for before, word in zip(words, words[1:], strict=False)
        if re.match("-[ID]|-isystem", word) or before == "-isystem"
    ]
    with tempfile.TemporaryDirectory() as folder:
        command = [*LIMIT, "ccache", *compiler, *kept, "-c", entry["file"], "-o", f"{folder}/object.o"]
        passed = subprocess.run(command, cwd=entry["directory"]).returncode == 0
    print("compiled" if passed else "FAILED", target_of(entry), Path(entry["file"]).name, flush=True)
    return passed


entries = {entry["file"]: entry for entry in json.loads(Path(database).read_text()) if is_chosen(entry)}
with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
    results = list(pool.map(compiles, entries.values()))
sys.exit(0 if results and all(results) else 1)
