"""Arrays of numbers, in a form that the library reads in place."""

import sys
from typing import Any

import numpy as np

from . import _core
from ._core import Error
from ._devices import Place, as_type, is_on_device, is_tensor

READABLE = ("float32", "float64", "int32", "int64")


def is_sparse(value: object) -> bool:
    return "scipy.sparse" in sys.modules and bool(sys.modules["scipy.sparse"].issparse(value))


def _readable_type(array: Any, title: str) -> str:
    name = str(array.dtype).removeprefix("torch.") if is_tensor(array) else array.dtype.name
    if name in READABLE:
        return str(name)
    if not name.startswith(("bool", "int", "uint", "float", "bfloat")):
        raise Error(f"{title} holds {name}, but must hold real numbers")
    return {"uint32": "int64"}.get(name, "float32" if array.dtype.itemsize < 4 else "float64")


def _compressed_rows(matrix: Any, title: str) -> Any:
    rows = matrix.tocsr()
    if not rows.has_canonical_format:
        rows = rows.copy()
        rows.sum_duplicates()
    return rows.astype(_readable_type(rows, title), copy=False)


def numbers(values: Any, title: str) -> Any:
    """A NumPy, CSR or GPU array. It is a copy only if the library cannot read the original."""
    if is_sparse(values):
        return _compressed_rows(values, title)
    if is_tensor(values):
        values = as_type(values.detach(), _readable_type(values, title))
    if is_on_device(values):
        return as_type(values, _readable_type(values, title))
    array = np.asarray(values)
    array = np.require(array, _readable_type(array, title), ["ALIGNED"])
    if np.ma.is_masked(values):
        return np.where(values.mask, np.nan, array)
    return array


def held(array: Any, place: Place) -> _core.Array:
    """Takes None, or what `numbers` has made."""
    if array is None:
        return _core.Array()
    if is_sparse(array):
        parts = (np.ascontiguousarray(part) for part in (array.indptr, array.indices, array.data))
        offsets, indices, values = parts
        return _core.Array.sparse(offsets, indices, values, array.shape[1])
    return _core.Array.dense(place.exported(array[:, None] if array.ndim == 1 else array))
