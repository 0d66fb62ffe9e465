"""Time and memory, measured in the same way for every peer."""

import ctypes
import os
import re
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

THREADS = int(os.environ.get("OMP_NUM_THREADS", len(os.sched_getaffinity(0))))
Result = dict[str, Any]


def median_seconds(run: Callable[[], Any], repeats: int) -> tuple[float, Any]:
    """The median time, and the last result."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = run()
        times.append(time.perf_counter() - start)
    return statistics.median(times), result


def peak_host_bytes(run: Callable[[], Any]) -> int:
    """How far the resident set rises."""

    def peak() -> int:
        return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])

    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")
    before = peak()
    run()
    return peak() - before


def peak_device_bytes(run: Callable[[], Any]) -> int:
    """How far free device memory falls, polled: a brief peak can escape it."""
    from cupy.cuda.runtime import memGetInfo

    before = least = int(memGetInfo()[0])
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(run)
        while not running.done():
            least = min(least, memGetInfo()[0])
        running.result()
    return before - least
