"""Where work runs: the host's threads, or the GPU and stream of a CuPy or PyTorch array."""

import os
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._core import Error

DLPACK_ROCM = 10

_is_forked = False


def _note_fork() -> None:
    global _is_forked
    _is_forked = True


os.register_at_fork(before=_core.release_threads, after_in_child=_note_fork)


def is_of(value: object, module: str, kind: str) -> bool:
    """An isinstance that imports nothing: a value of a module's class has already done that."""
    return isinstance(value, getattr(sys.modules.get(module), kind, ()))


def is_tensor(value: object) -> bool:
    return is_of(value, "torch", "Tensor")


def is_on_device(array: Any) -> bool:
    return is_of(array, "cupy", "ndarray") or (is_tensor(array) and array.is_cuda)


def to_host(array: Any) -> NDArray[Any]:
    if is_tensor(array):
        return np.asarray(array.detach().cpu())
    return np.asarray(array.get() if is_on_device(array) else array)


def as_type(array: Any, dtype: str) -> Any:
    return array.to(getattr(sys.modules["torch"], dtype)) if is_tensor(array) else array.astype(dtype, copy=False)


def empty_beside(array: Any, shape: tuple[int, ...], dtype: str) -> Any:
    """A new array of the same library on the same GPU, or else one of NumPy."""
    if not is_on_device(array):
        return np.empty(shape, dtype)
    if is_tensor(array):
        return array.new_empty(shape, dtype=getattr(sys.modules["torch"], dtype))
    with array.device:
        return sys.modules["cupy"].empty(shape, dtype)


def _current_stream(array: Any) -> int:
    if is_tensor(array):
        return int(sys.modules["torch"].cuda.current_stream(array.device).cuda_stream)
    return int(sys.modules["cupy"].cuda.get_current_stream(array.device.id).ptr)


@dataclass(frozen=True)
class Place:
    on_device: bool
    stream: int
    threads: int

    @staticmethod
    def of(arrays: Iterable[Any], n_jobs: int | None, device: str | None) -> "Place":
        if device not in (None, "cpu", "cuda", "gpu", "cuda:0"):
            raise Error(f"device is {device!r}, but must be 'cpu' or 'cuda'; CUDA_VISIBLE_DEVICES chooses the GPU")
        resident = [array for array in arrays if is_on_device(array)]
        if resident and not _core.has_device():
            raise Error("an array lies on a GPU, but this Kermes was built without CUDA; copy it to the host")
        if resident and device == "cpu":
            raise Error("device is 'cpu', but an array lies on a GPU; copy it to the host, or leave device out")
        on_device = bool(resident) or (device not in (None, "cpu") and _core.has_device())
        # Forked workers come in pools, which would each start a thread for every core.
        threads = int(_is_forked) if n_jobs is None else max(int(n_jobs), 0)
        return Place(on_device, _current_stream(resident[0]) if resident else 0, threads)

    @property
    def core(self) -> _core.Place:
        return _core.Place(self.on_device, self.stream, self.threads)

    def exported(self, array: Any) -> Any:
        """DLPack makes this stream wait for the array's producer. It calls CUDA's default stream 1, and ROCm's 0."""
        if not is_on_device(array):
            return array
        return array.__dlpack__(stream=self.stream or int(array.__dlpack_device__()[0] != DLPACK_ROCM))
