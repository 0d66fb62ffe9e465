"""Arrays, data frames and mappings of columns, as one kind of table."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from numbers import Real
from typing import Any, TypeAlias

import narwhals as nw
import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import is_sparse, numbers
from ._core import Error
from ._devices import is_of, is_on_device, is_tensor
from ._fields import Field


def name_of(value: Any) -> str:
    """As the command would read it from a file."""
    if isinstance(value, float | np.floating):
        return _core.number_name(float(value))
    return value.decode() if isinstance(value, bytes) else str(value)


@dataclass(frozen=True)
class Named:
    """A column as its distinct values, and each row's place among them, or -1 where it has none."""

    names: list[str]
    places: NDArray[np.intp]
    is_declared: bool = True
    """False for plain text, which may as well be numbers that were not parsed."""

    @staticmethod
    def of_numbers(values: NDArray[Any], missing: Sequence[float] = ()) -> "Named":
        present = ~(np.isnan(values) | np.isin(values, missing))
        distinct = np.unique(values[present])
        return Named([name_of(value) for value in distinct], np.where(present, distinct.searchsorted(values), -1))

    def coded(self, codes: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.append(codes, np.nan)[self.places]


Column: TypeAlias = NDArray[Any] | Named


@dataclass(frozen=True)
class Table:
    """One matrix, or else columns that are read only when they are needed."""

    matrix: Any = None
    readers: list[Callable[[], Column]] = field(default_factory=list)
    fields: dict[int, Field] = field(default_factory=dict)
    """The names and units that came with the data: of all columns, or of none."""

    @property
    def count(self) -> int:
        return len(self.readers) if self.matrix is None else int(self.matrix.shape[1])

    @property
    def names(self) -> list[str]:
        return [one.name for one in self.fields.values()] if any(one.name for one in self.fields.values()) else []

    def column(self, j: int) -> Column:
        return self.readers[j]() if self.matrix is None else self.matrix[:, j]

    def select(self, columns: Sequence[int]) -> "Table":
        if list(columns) == list(range(self.count)):
            return self
        fields = {place: self.fields[j] for place, j in enumerate(columns) if self.fields}
        if self.matrix is None:
            return Table(None, [self.readers[j] for j in columns], fields)
        return Table(self.matrix[:, list(columns)], [], fields)


def is_null(value: Any) -> bool:
    return value is None or is_of(value, "pandas.api.typing", "NAType") or value != value


def column_of(values: Any, title: str) -> Column:
    """Of a flat array of numbers, text, or objects that are either."""
    array = np.asarray(values)
    if array.dtype.kind not in "OUST":
        return array if array.dtype == bool and not np.ma.is_masked(values) else numbers(values, title)
    cells = array.tolist()
    present = [cell for cell in dict.fromkeys(cells) if not is_null(cell)]
    if all(isinstance(cell, Real) for cell in present):
        return np.array([np.nan if is_null(cell) else cell for cell in cells], float)
    for cell in present:
        if not isinstance(cell, str | bytes | Real):
            raise Error(f"{title} holds {cell!r}, which is neither a number nor text; convert it, or leave it out")
    place = {cell: at for at, cell in enumerate(present)}
    places = np.fromiter((place.get(cell, -1) for cell in cells), np.intp, len(cells))
    return Named([name_of(cell) for cell in present], places, is_declared=False)


def _series_column(series: "nw.Series[Any]", title: str) -> Column:
    dtype = series.dtype
    if dtype == nw.Object:
        return column_of(np.array(series.to_list(), object), title)
    if dtype == nw.Unknown and series.null_count() == len(series):
        return np.full(len(series), np.nan, np.float32)
    if dtype in (nw.Categorical, nw.Enum, nw.String):
        present = series.drop_nulls()
        distinct = present.unique().to_list()
        places = np.full(len(series), -1)
        if distinct:
            found = present.replace_strict(distinct, range(len(distinct)), return_dtype=nw.Int64)
            places[~series.is_null().to_numpy()] = found.to_numpy()
        return Named([name_of(value) for value in distinct], places, is_declared=dtype != nw.String)
    if not (dtype.is_numeric() or dtype == nw.Boolean):
        raise Error(f"{title} holds {dtype}, which is neither numbers nor categories; convert it, or leave it out")
    if series.null_count() > 0 or dtype == nw.Decimal:
        series = series.cast(nw.Float32 if dtype == nw.Float32 else nw.Float64)
    return column_of(series.to_numpy(), title)


def _named(names: Iterable[Any]) -> dict[int, Field]:
    """Columns that merely count from 0 have no names."""
    listed = list(names)
    return {} if listed == list(range(len(listed))) else {j: Field(str(name)) for j, name in enumerate(listed)}


def _frame_table(frame: "nw.DataFrame[Any]") -> Table:
    types = set(frame.schema.values())
    if types in ({nw.Float32()}, {nw.Float64()}):
        return Table(numbers(frame.to_numpy(), "x"), [], _named(frame.columns))

    def read(name: str) -> Column:
        return _series_column(frame.get_column(name), f"the column {name!r}")

    return Table(None, [partial(read, name) for name in frame.columns], _named(frame.columns))


def _array_table(values: Any, title: str) -> Table:
    if not (is_sparse(values) or is_tensor(values) or is_on_device(values)):
        # NumPy would turn the numbers in a list into text, if it holds any.
        is_mixed = isinstance(values, list | tuple) and np.asarray(values).dtype.kind == "U"
        values = np.asanyarray(values, object if is_mixed else None)
        if values.dtype.names:
            return table_of({name: values[name] for name in values.dtype.names}, title)
    if values.ndim not in (1, 2):
        raise Error(f"{title} has {values.ndim} dimensions, but must be rows, or rows by columns")
    matrix = values.reshape(-1, 1) if values.ndim == 1 else values
    if isinstance(values, np.ndarray) and (values.dtype.kind in "OUST" or (values.ndim == 1 and values.dtype == bool)):
        return Table(None, [partial(column_of, matrix[:, j], f"column {j} of {title}") for j in range(matrix.shape[1])])
    return Table(numbers(matrix, title))


def as_frame(values: Any) -> "nw.DataFrame[Any] | nw.Series[Any] | None":
    if is_of(values, "pyarrow", "RecordBatch"):
        return nw.from_arrow(values, backend="pyarrow")
    frame = nw.from_native(values, allow_series=True, pass_through=True)
    if isinstance(frame, nw.LazyFrame):
        return frame.collect()
    return frame if isinstance(frame, nw.DataFrame | nw.Series) else None


def is_column_mapping(values: Any) -> bool:
    return isinstance(values, Mapping) and not is_sparse(values)  # SciPy's DOK is a dict


def table_of(values: Any, title: str) -> Table:
    if is_column_mapping(values):
        readers = [partial(_flat_column, values[name], f"the column {name!r}") for name in values]
        return Table(None, list(readers), _named(values))
    frame = as_frame(values)
    if isinstance(frame, nw.DataFrame):
        return _frame_table(frame)
    if frame is not None:
        fields = {0: Field(frame.name)} if isinstance(frame.name, str) else {}
        return Table(None, [partial(_series_column, frame, title)], fields)
    return _array_table(values, title)


def _flat_column(values: Any, title: str) -> Column:
    table = table_of(values, title)
    if table.count != 1 or is_on_device(table.matrix):
        raise Error(f"{title} must be one array of one dimension, on the host")
    return table.column(0)
