"""The ranks of an mpi4py communicator, or this process alone."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._core import Error
from ._devices import is_of

T = TypeVar("T")


class _Transport:
    """The collectives that the library calls. Sums wrap around, as those of unsigned numbers may."""

    def __init__(self, communicator: Any) -> None:
        self.mpi, self.communicator = sys.modules["mpi4py.MPI"], communicator
        self.rank, self.size = communicator.rank, communicator.size
        self.gather, self.exchange, self.broadcast = communicator.allgather, communicator.alltoall, communicator.bcast

    def sum(self, values: NDArray[np.int64]) -> None:
        self.communicator.Allreduce(self.mpi.IN_PLACE, values.view(np.uint64), self.mpi.SUM)

    def max(self, values: NDArray[np.int64]) -> None:
        self.communicator.Allreduce(self.mpi.IN_PLACE, values, self.mpi.MAX)

    def sum_over_lower_ranks(self, values: NDArray[np.int64]) -> None:
        self.communicator.Exscan(self.mpi.IN_PLACE, values.view(np.uint64), self.mpi.SUM)
        if self.rank == 0:
            values[:] = 0


class Ranks:
    def __init__(self, communicator: Any = None) -> None:
        if communicator is not None and not (is_of(communicator, "mpi4py.MPI", "Intracomm") and communicator):
            raise TypeError(f"communicator must be an intracommunicator of mpi4py, not {communicator!r}")
        self._communicator = communicator
        self.is_first = communicator is None or communicator.rank == 0
        is_alone = communicator is None
        self.core = _core.Communicator() if is_alone else _core.Communicator.through(_Transport(communicator))

    def gather(self, mine: T) -> list[T]:
        return [mine] if self._communicator is None else list(self._communicator.allgather(mine))

    @contextmanager
    def together(self) -> Iterator[None]:
        """Around work with no collective call. If it fails on one rank, it fails on all, and none is left waiting."""
        try:
            yield
        except BaseException as error:
            self.gather(f"{type(error).__name__}: {error}")
            raise
        for rank, message in enumerate(self.gather("")):
            if message:
                raise Error(f"on rank {rank}: {message}")


ALONE = Ranks()
