"""xarray's fields on a grid, as tables with a row for each point."""

import sys
from collections.abc import Collection, Hashable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._core import Error
from ._devices import is_of
from ._fields import Field
from ._tables import Column, Table, column_of, table_of


def is_grid(value: object) -> bool:
    return is_of(value, "xarray", "Dataset")


def is_field(value: object) -> bool:
    return is_of(value, "xarray", "DataArray")


def _field_of(variable: Any) -> Field:
    return Field(variable.name if isinstance(variable.name, str) else "", str(variable.attrs.get("units", "")))


def _variables(value: Any) -> list[Any]:
    return list(value.data_vars.values()) if is_grid(value) else [value]


def loose_table(value: Any, title: str) -> Table:
    """Of anything that stands beside no xarray Dataset. A DataArray is a column, or rows by columns."""
    if not is_field(value):
        return Grid(_variables(value)).table(value, title) if is_grid(value) else table_of(value, title)
    table = table_of(value.values, title)
    own = _field_of(value)
    if value.ndim == 1:
        return Table(table.matrix, table.readers, {0: own})
    labels = value[value.dims[1]].values.tolist()
    fields = {j: Field(label if isinstance(label, str) else "", own.unit) for j, label in enumerate(labels)}
    return Table(table.matrix, table.readers, fields)


class Grid:
    """The dimensions and coordinates of the variable that has the most."""

    def __init__(self, variables: Sequence[Any]) -> None:
        if not variables:
            raise Error("the xarray Dataset has no variables")
        self.template = max(variables, key=lambda variable: variable.ndim)

    @staticmethod
    def around(x: Any, y: Any, wanted: Collection[str]) -> "Grid":
        if is_grid(y) or is_field(y):
            return Grid(_variables(y))
        features = [x[name] for name in wanted if name in x.variables] or _variables(x)
        dims = {dim for variable in features for dim in variable.dims}
        # Dimensions are crossed only on evidence: on a staggered grid, two of them are one direction.
        spanning = [variable for variable in _variables(x) if set(variable.dims) == dims]
        if not spanning and features and all(variable.name in x.dims for variable in features):
            spanning = list(sys.modules["xarray"].broadcast(*features))
        return Grid(features + spanning)

    def _column(self, variable: Any) -> Column:
        title = f"the variable {variable.name!r}"
        if not set(variable.dims) <= set(self.template.dims):
            raise Error(f"{title} has the dimensions {variable.dims}, but the rows lie on {self.template.dims}")
        try:
            sys.modules["xarray"].align(self.template, variable, join="exact", copy=False)
        except ValueError as error:
            raise Error(f"{title} lies on other coordinates than {self.template.name!r}: {error}") from None
        return column_of(variable.variable.set_dims(self.template.sizes).values.reshape(-1), title)

    def table(self, value: Any, title: str, wanted: Collection[str] = ()) -> Table:
        """A Dataset gives its variables, and the coordinates that are wanted."""
        if not (is_grid(value) or is_field(value)):
            is_on_grid = isinstance(value, np.ndarray) and value.shape == self.template.shape
            return table_of(value.reshape(-1) if is_on_grid else value, title)
        variables = _variables(value) + [value[name] for name in wanted if name in value.coords]
        fields = {j: _field_of(variable) for j, variable in enumerate(variables)}
        return Table(None, [partial(self._column, variable) for variable in variables], fields)

    def filled(self, labels: Any) -> NDArray[np.bool_]:
        """The rows whose label the file declared absent. xarray has made those NaN."""
        absent = np.zeros(self.template.size, bool)
        for variable in _variables(labels) if is_grid(labels) or is_field(labels) else []:
            if {"_FillValue", "missing_value"} & variable.encoding.keys():
                absent |= np.asarray(self._column(variable.isnull()))
        return absent

    def spread(self, values: NDArray[Any], axes: Sequence[Hashable], field: Field) -> Any:
        """Puts a value, or an array of them, on each point."""
        return sys.modules["xarray"].DataArray(
            values.reshape(self.template.shape + values.shape[1:]),
            self.template.coords,
            (*self.template.dims, *axes),
            field.name or None,
            {"units": field.unit} if field.unit else {},
        )
