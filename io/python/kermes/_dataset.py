"""Rows as the user gives them, and as the library reads them."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, fields, replace
from typing import Any

from numpy.typing import NDArray

from . import _core
from ._arrays import held
from ._coding import coded_features, coded_labels, identities, in_model_order, plain_numbers
from ._core import Error
from ._devices import Place
from ._fields import BLANK, Field, Fields, Schema, column_number, described, parts_of, require_unit
from ._grids import Grid, is_grid, loose_table
from ._ranks import Ranks
from ._tables import Table, is_column_mapping

# The parts beside x, in the library's order, and the command's flag for each.
FLAGS = {"y": "label", "weights": "weight", "groups": "group", "row_ids": "row-id", "base_margins": "base-margin"}


@dataclass(frozen=True, eq=False)
class Batches:
    """Rows to train or evaluate on, of which one batch is in memory at a time. It takes the place of x.

    Each item, or `read(item)` if `read` is given, is a pair (x, y) or a Dataset; or a table, where y names its columns.
    `read` is called several times for each item, and must give the same rows each time.
    """

    items: Sequence[Any]
    read: Callable[[Any], Any] | None = None


@dataclass(frozen=True, eq=False)
class Dataset:
    """Rows to train or evaluate on. Nothing is read until it is used.

    x is rows by features: an array of NumPy, SciPy, CuPy or PyTorch, a data frame, an xarray Dataset, a dict of
    columns, or Batches. Each other array may instead be the name of a column of x, and y a list of names.
    """

    x: Any
    y: Any
    _: KW_ONLY
    weights: Any = None
    groups: Any = None
    """The query of each row. The rows of a query are adjacent."""
    row_ids: Any = None
    """Distinct integers. With them, the order of the rows does not affect the model."""
    base_margins: Any = None
    features: Fields | None = None
    outputs: Fields | None = None
    categorical: Sequence[str | int] = ()
    """The features whose numbers are categories. Columns of text or of a category type always are."""
    classes: Sequence[str] = ()
    """Names for the model to keep, where y holds the numbers of the classes."""


def dataset_of(x: Any, y: Any, options: dict[str, Any]) -> Dataset:
    """Takes a Dataset's own arguments out of `options`."""
    own = {one.name: options.pop(one.name) for one in fields(Dataset) if one.name in options}
    if isinstance(x, Dataset):
        return replace(x, **own) if y is None else replace(x, y=y, **own)
    if y is None and not isinstance(x, Batches):
        raise Error("y is missing: give the labels, or the name of their column in x")
    return Dataset(x, y, **own)


@dataclass(frozen=True, eq=False)
class Rows:
    x: Any
    y: Any
    weights: Any
    groups: Any
    row_ids: Any
    base_margins: Any
    schema: Schema
    flags: dict[str, str]
    """What the command would have been told about the columns."""

    @property
    def arrays(self) -> list[Any]:
        return [self.x, *(getattr(self, part) for part in FLAGS)]

    def take(self, rows: NDArray[Any]) -> "Rows":
        x, y, weights, groups, row_ids, base_margins = (None if array is None else array[rows] for array in self.arrays)
        return Rows(x, y, weights, groups, row_ids, base_margins, self.schema, self.flags)

    def held(self, place: Place, ranks: Ranks, is_described: bool = False) -> _core.Rows:
        """Unless the rows describe themselves, the library takes that from the model."""
        schema = self.schema if is_described else Schema(0, {}, [], [])
        outputs = [parts_of(one) for one in schema.outputs]
        with ranks.together():
            arrays = [held(array, place) for array in self.arrays]
        return _core.Rows(arrays, schema.feature_parts(), outputs, schema.classes, ranks.core)


def _column_names(part: str, value: Any, x: Any) -> list[str]:
    """Empty unless the value names columns. A list of text is otherwise the labels themselves."""
    if isinstance(value, str):
        return [value]
    own = x.variables if is_grid(x) else x if is_column_mapping(x) else getattr(x, "column_names", None)
    own = getattr(x, "columns", ()) if own is None else own
    is_list = part in ("y", "base_margins") and isinstance(value, list | tuple)
    return list(value) if is_list and all(isinstance(name, str) and name in own for name in value) else []


def tables_of(data: Dataset, known: Schema | None) -> tuple[Table, dict[str, Table], dict[str, str], Any]:
    """Returns x, the other parts, the flags for those that are columns of x, and the rows to leave out."""
    given = {part: getattr(data, part) for part in FLAGS if getattr(data, part) is not None}
    chosen = {part: names for part, value in given.items() if (names := _column_names(part, value, data.x))}
    taken = [name for names in chosen.values() for name in names]
    absent = None
    if is_grid(data.x):
        said = [data.features] if isinstance(data.features, Field | str) else data.features or ()
        keys = [one.name if isinstance(one, Field) else one for one in said]
        wanted = known.names if known else [key for key in keys if isinstance(key, str)]
        labels = data.x[chosen["y"]] if "y" in chosen and set(chosen["y"]) <= set(data.x.data_vars) else data.y
        grid = Grid.around(data.x, labels, wanted)
        x = grid.table(data.x, "x", [*wanted, *taken])
        tables = {part: grid.table(value, part) for part, value in given.items() if part not in chosen}
        absent = grid.filled(labels)
    else:
        x = loose_table(data.x, "x")
        tables = {part: loose_table(value, part) for part, value in given.items() if part not in chosen}
    for part, names in chosen.items():
        tables[part] = x.select([column_number(name, x.names, x.count, part) for name in names])
    if taken:
        x = x.select([j for j, name in enumerate(x.names) if name not in taken])
    flags = {FLAGS[part]: ",".join(names) for part, names in chosen.items()}
    if tables["y"].names:
        flags["label"] = ",".join(tables["y"].names)
    return x, tables, flags, absent


def new_schema(data: Dataset, x: Table, y: Table) -> Schema:
    features = described(x.fields, x.count, data.features, "features")
    names = Schema(x.count, features, [], []).names
    if len(set(names)) < len(names):
        raise Error(f"two columns are named {next(name for name in names if names.count(name) > 1)!r}; rename one")
    for column in [data.categorical] if isinstance(data.categorical, str) else data.categorical:
        j = column_number(column, names, x.count, "categorical")
        features[j] = replace(features.get(j, BLANK), categorical=True)
    outputs = described(y.fields, y.count, data.outputs, "outputs")
    return Schema(x.count, features, [outputs.get(k, BLANK) for k in range(y.count)], [])


def read(data: Dataset, parameters: _core.Parameters, known: Schema | None, ranks: Ranks) -> Rows:
    """Reads the rows as `known` says, or else as they describe themselves. It is collective."""
    with ranks.together():
        x, tables, flags, absent = tables_of(data, known)
        y = tables.pop("y")
        if known:
            x = in_model_order(x, known)
            if y.names:
                y = y.select(_core.match_labels(y.names, [one.name for one in known.outputs]))
            for own, output in zip(y.fields.values(), known.outputs, strict=False):
                require_unit(own, output, "the model")
        schema = known or new_schema(data, x, y)
        others = {
            part: (identities if part in ("groups", "row_ids") else plain_numbers)(table, part)
            for part, table in tables.items()
        }
    matrix, features = coded_features(x, schema.features, known is not None, parameters.missing, ranks)
    if data.classes:
        labels, classes = plain_numbers(y, "y"), list(data.classes)
    else:
        labels, classes = coded_labels(y, parameters, known, ranks)
    schema = known or replace(schema, features=features, classes=classes)
    weights, groups, row_ids, base_margins = (others.get(part) for part in list(FLAGS)[1:])
    rows = Rows(matrix, labels, weights, groups, row_ids, base_margins, schema, flags)
    if absent is None or not absent.any():
        return rows
    warnings.warn(f"{absent.sum()} of {absent.size} rows have no label, and are left out", stacklevel=2)
    return rows.take(~absent)
