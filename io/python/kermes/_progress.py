"""A progress bar for people, and none for log files."""

import sys
from typing import Any

from tqdm import tqdm


def progress_bar(wanted: bool | None, total: int | None, unit: str) -> "tqdm[Any]":
    """Left to itself, it shows on a terminal and in a notebook, once the work has taken a second."""
    is_watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    shown = is_watched if wanted is None else wanted
    return tqdm(total=total, unit=unit, disable=not shown, delay=0 if wanted else 1, leave=bool(wanted))
