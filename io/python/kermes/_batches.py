"""Rows that come in batches."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from . import _core, _dataset
from ._coding import coded_labels, in_model_order
from ._core import Error
from ._dataset import Batches, Dataset, Rows, new_schema, tables_of
from ._devices import Place, is_on_device
from ._fields import BLANK, Schema, parts_of
from ._grids import loose_table
from ._ranks import ALONE, Ranks
from ._tables import Named, Table

MAX_CLASSES = 1 << 16


def _batch(data: Dataset, number: int) -> Dataset:
    """With the settings of `data` that the batch lacks."""
    item = data.x.items[number]
    given = data.x.read(item) if data.x.read else item
    if isinstance(given, tuple) and len(given) == 2:
        return replace(data, x=given[0], y=given[1])
    if isinstance(given, Dataset):
        own = {one.name: getattr(given, one.name) for one in fields(Dataset)}
        return replace(data, **{name: value for name, value in own.items() if not _is_unset(value)})
    if data.y is None:
        raise Error(f"batch {number} has no labels: give a pair (x, y) or a Dataset, or name their column in y")
    return replace(data, x=given)


def _is_unset(value: Any) -> bool:
    return value is None or (isinstance(value, tuple) and not value)


def _tables(data: Dataset, schema: Schema) -> Iterator[tuple[Table, Table]]:
    for number in range(len(data.x.items)):
        x, parts, _, absent = tables_of(_batch(data, number), None)
        if x.count != schema.count or set(x.names) != set(schema.names):
            raise Error(f"batch {number} has the features {x.names or x.count}, not {schema.names or schema.count}")
        y = parts["y"]
        if absent is not None and absent.any() and y.count == 1:
            y = loose_table(np.asarray(y.column(0))[~absent], "y")
        yield in_model_order(x, schema), y


def _surveyed(data: Dataset, parameters: _core.Parameters, ranks: Ranks) -> Schema:
    """The schema of all batches in one. They are read only if there are categories or classes. It is collective."""
    with ranks.together():
        first = _batch(data, 0)
        x, parts, _, _ = tables_of(first, None)
        schema, y = new_schema(first, x, parts["y"]), parts["y"]
        is_host_table = x.matrix is None or isinstance(x.matrix, np.ndarray)
        categories: dict[int, set[str]] = {
            j: set()
            for j in range(x.count if is_host_table else 0)
            if schema.features.get(j, BLANK).categorical or (x.matrix is None and isinstance(x.column(j), Named))
        }
        has_classes = parameters.has_classes and y.count == 1 and not is_on_device(y.matrix) and not first.classes
        labels: set[Any] = set()
        for x, y in _tables(data, schema) if categories or has_classes else ():
            for j, names in categories.items():
                column = x.column(j)
                names.update(
                    (column if isinstance(column, Named) else Named.of_numbers(column, parameters.missing)).names
                )
            if has_classes and len(labels) <= MAX_CLASSES:
                column = y.column(0)
                labels.update(column.names if isinstance(column, Named) else np.unique(column).tolist())
    if len(set(ranks.gather((tuple(categories), has_classes)))) > 1:
        raise Error("the ranks' first batches differ in their categorical features or labels")
    features = dict(schema.features)
    for j, names in categories.items():
        one = replace(features.get(j, BLANK), categorical=True, categories=())
        found = _core.code_categories(sorted(names), parts_of(one), one.name or f"feature {j}", False, ranks.core)[1]
        features[j] = replace(one, categories=tuple(found))
    classes = list(first.classes)
    if has_classes:
        classes = coded_labels(loose_table(np.array(sorted(labels, key=str)), "y"), parameters, None, ranks)[1]
    return replace(schema, features=features, classes=classes)


@dataclass(frozen=True, eq=False)
class BatchedRows(Rows):
    """Its arrays are one row of the first batch, which tells where they all lie."""

    count: int
    read: Callable[[int], Rows]

    def held(self, place: Place, ranks: Ranks, is_described: bool = False) -> _core.Rows:
        rows = super().held(place, ranks, is_described)
        rows.come_in_batches(self.count, lambda number: self.read(number).held(place, ALONE))
        return rows


def read(data: Dataset, parameters: _core.Parameters, known: Schema | None, ranks: Ranks) -> Rows:
    """As `_dataset.read`, for batches too."""
    if not isinstance(data.x, Batches):
        return _dataset.read(data, parameters, known, ranks)
    with ranks.together():
        if len(data.x.items) == 0:
            raise Error("there are no batches")
    schema = known or _surveyed(data, parameters, ranks)

    def read_one(number: int) -> Rows:
        try:
            return _dataset.read(_batch(data, number), parameters, schema, ALONE)
        except Error as error:
            raise Error(f"batch {number}: {error}") from error

    with ranks.together():
        first = read_one(0)
    x, y = first.x[:1], first.y[:1]
    return BatchedRows(x, y, None, None, None, None, schema, first.flags, len(data.x.items), read_one)
