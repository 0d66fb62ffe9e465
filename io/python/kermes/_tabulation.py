"""A smooth model of a function in a box."""

import inspect
import math
import warnings
from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._core import Error
from ._devices import Place
from ._fields import BLANK, Field, Fields, described, parts_of
from ._model import Model
from ._progress import progress_bar
from ._ranks import Ranks


@dataclass(frozen=True)
class Tolerance:
    """An error of at most absolute + relative * |value|, and a value from `min` to `max`."""

    absolute: float = 0.0
    relative: float = 0.0
    min: float = -math.inf
    max: float = math.inf


class Tabulation(Model):
    """A model, and how `tabulate` fared."""

    calls: int
    unmet: list[tuple[list[float], list[float]]]
    """The corners of each part of the box where the tolerance may not hold, the worst first."""
    unmet_share: float
    """Of the box's volume."""


def _takes_separate_inputs(function: Callable[..., Any]) -> bool:
    if isinstance(function, np.ufunc):
        return function.nin > 1
    parameters = inspect.signature(function).parameters.values()
    required = [one for one in parameters if one.default is one.empty and one.kind < one.VAR_POSITIONAL]
    return len(required) > 1 or any(one.kind == one.VAR_POSITIONAL for one in parameters)


def _by_rows(
    function: Callable[..., Any], separate: bool, vectorized: bool
) -> Callable[[NDArray[np.float64]], NDArray[np.float64]]:
    def call(x: NDArray[np.float64]) -> NDArray[np.float64]:
        if vectorized:
            given = function(*x.T) if separate else function(x)
            values = np.column_stack(given) if isinstance(given, tuple | list) and np.ndim(given[0]) else given
        else:
            values = [function(*row) for row in x.tolist()] if separate else [function(row) for row in x]
        if len(np.atleast_1d(values)) != len(x):
            raise Error(f"the function gave an array of the shape {np.shape(values)} for {len(x)} rows")
        return np.asarray(values, np.float64).reshape(len(x), -1)

    return call


def _listed(given: Fields | None, count: int, argument: str) -> list[Field]:
    fields = described({}, count, given, argument)
    return [fields.get(j, BLANK) for j in range(count)]


def _tolerance_of(given: float | Tolerance, output: Field) -> Tolerance:
    if isinstance(given, Tolerance):
        return given
    return Tolerance(relative=given) if output.transform == "log" else Tolerance(absolute=given)


def tabulate(
    function: Callable[..., Any],
    low: ArrayLike,
    high: ArrayLike,
    tolerance: float | Tolerance | Sequence[float | Tolerance],
    *,
    features: Fields | None = None,
    outputs: Fields | None = None,
    vectorized: bool = False,
    max_calls: int | None = None,
    seed: int = 0,
    progress: bool | None = None,
    n_jobs: int | None = None,
    device: str | None = None,
    communicator: Any = None,
) -> Tabulation:
    """Trains a smooth model of a function, calling it where the error is until the tolerance holds from low to high.

    The function takes one number for each input, or one array of them, and returns its outputs; NaN says that there is
    no value. With `vectorized`, it takes and gives many rows at once. A tolerance is one for all outputs, or one each.
    A number is absolute, but relative for an output with a log transform. A warning tells if it is not met everywhere.
    """
    ranks = Ranks(communicator)
    lows, highs = (np.atleast_1d(np.asarray(corner, np.float64)) for corner in (low, high))
    if lows.ndim != 1 or lows.shape != highs.shape:
        raise Error(f"low and high have the shapes {lows.shape} and {highs.shape}, but need one value for each input")
    call = _by_rows(function, np.ndim(low) == 0 or _takes_separate_inputs(function), vectorized)
    with ranks.together():
        count = call((lows + highs)[None] / 2).shape[1]
    output_fields = _listed(outputs, count, "outputs")
    wanted = list(tolerance) if isinstance(tolerance, Sequence | np.ndarray) else [tolerance] * count
    if len(wanted) != count:
        raise Error(f"there are {len(wanted)} tolerances, but the function has {count} outputs")

    with progress_bar(progress if ranks.is_first else False, None, " calls") as bar:

        def batch(flat: NDArray[np.float64]) -> NDArray[np.float64]:
            x = flat.reshape(-1, len(lows))
            values = call(x) if len(x) else np.empty((0, count))
            if values.shape[1] != count:
                raise Error(f"the function gave {count} outputs at first, and now {values.shape[1]}")
            bar.update(len(x))
            return values.reshape(-1)

        core, calls, unmet, unmet_share = _core.tabulate(
            Place.of([], n_jobs, device).core,
            batch,
            lows.tolist(),
            highs.tolist(),
            [astuple(_tolerance_of(one, output)) for one, output in zip(wanted, output_fields, strict=True)],
            [parts_of(one) for one in _listed(features, len(lows), "features")],
            [parts_of(one) for one in output_fields],
            max_calls,
            seed,
            ranks.core,
        )
    made = Tabulation(core)
    made.calls, made.unmet, made.unmet_share = calls, unmet, unmet_share
    if unmet and ranks.is_first:
        where = f"{100 * unmet_share:.3g}% of the box, worst from {unmet[0][0]} to {unmet[0][1]}"
        warnings.warn(f"after {calls} calls, the tolerance may not hold in {where}", stacklevel=2)
    return made
