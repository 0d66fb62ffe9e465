"""Tables as the library reads them: features in the model's order, categories and classes as codes."""

import hashlib
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from . import _core
from ._arrays import numbers
from ._core import Error
from ._devices import is_on_device
from ._fields import BLANK, Field, Schema, parts_of, require_unit
from ._ranks import Ranks
from ._tables import Named, Table, name_of


def _title(fields: dict[int, Field], j: int) -> str:
    return fields.get(j, BLANK).name or f"feature {j}"


def stacked(columns: Sequence[Any], title: str) -> Any:
    if len(columns) == 1:
        return numbers(columns[0], title)[:, None]
    if len({len(column) for column in columns}) != 1:
        raise Error(f"the columns of {title} have unequal lengths" if columns else f"{title} has no columns")
    return np.array(columns, np.result_type(np.float32, *{column.dtype for column in columns})).T


def in_model_order(table: Table, known: Schema) -> Table:
    if table.names and known.names:
        table = table.select(_core.match_features(table.names, known.names))
    for j, own in table.fields.items():
        require_unit(own, known.features.get(j, BLANK), "the model")
    return table


def _refuse_unparsed_numbers(column: Named, title: str) -> None:
    texts = [name for name in column.names if not _core.has_numbers([name])]
    if 2 * len(texts) < len(column.names) and set(column.names) - {"True", "False"}:
        among = f", among them {texts[0]!r}" if texts else ""
        raise Error(f"{title} holds numbers as text{among}; convert the column, or name it in categorical")


def coded_features(
    table: Table, fields: dict[int, Field], is_known: bool, missing: Sequence[float], ranks: Ranks
) -> tuple[Any, dict[int, Field]]:
    """Returns the matrix, and the fields with the categories that it has found. It is collective."""
    with ranks.together():
        columns = {j: table.column(j) for j in range(table.count)} if table.matrix is None else {}
        named = {j for j, column in columns.items() if isinstance(column, Named)}
        # As in the command's files, a number stands for the category of that name, if the names are numbers.
        by_value = {
            j
            for j, one in fields.items()
            if j < table.count and (_core.has_numbers(one.categories) if is_known else one.categorical)
        }
        if table.matrix is not None and not isinstance(table.matrix, np.ndarray):
            if is_known and by_value:
                title = _title(fields, min(by_value))
                raise Error(f"the categories of {title} are named by numbers; give a dense array on the host")
            by_value = set()
        for j, column in columns.items():
            if isinstance(column, Named) and not (is_known or column.is_declared or j in by_value):
                _refuse_unparsed_numbers(column, _title(fields, j))

    everywhere = ranks.gather((table.count, named | by_value))
    chosen = sorted(set().union(*(mine for _, mine in everywhere)))
    if chosen and len({count for count, _ in everywhere}) > 1:
        raise Error(f"x has unequal numbers of columns on the ranks: {[count for count, _ in everywhere]}")
    fields = dict(fields)
    for j in chosen:
        given = columns[j] if columns else table.column(j)
        column = given if isinstance(given, Named) else Named.of_numbers(given, missing)
        one = fields.get(j, BLANK) if is_known else replace(fields.get(j, BLANK), categorical=True, categories=())
        codes, categories, doubts = _core.code_categories(
            column.names, parts_of(one), _title(fields, j), is_known, ranks.core
        )
        for doubt in doubts if ranks.is_first else []:
            warnings.warn(doubt, stacklevel=2)
        fields[j] = replace(one, categories=tuple(categories))
        if categories or j in named:
            columns = columns or {k: table.column(k) for k in range(table.count)}
            columns[j] = column.coded(codes).astype(np.float32 if one.categorical else np.float64)
    with ranks.together():
        return stacked(list(columns.values()), "x") if columns or table.matrix is None else table.matrix, fields


def plain_numbers(table: Table, title: str, remedy: str = "") -> Any:
    if table.matrix is not None:
        return table.matrix
    columns = []
    for j in range(table.count):
        column = table.column(j)
        if isinstance(column, Named):
            try:
                column = column.coded(np.array(column.names, float))
            except ValueError as error:
                raise Error(f"{title} must hold numbers: {error}{remedy}") from None
        columns.append(column)
    return stacked(columns, title)


def coded_labels(
    table: Table, parameters: _core.Parameters, known: Schema | None, ranks: Ranks
) -> tuple[Any, list[str]]:
    """Returns the labels and the names of the classes. For new rows it sets num_class. It is collective."""
    has_classes = parameters.has_classes or (known is not None and bool(known.classes))
    if not has_classes or table.count != 1 or is_on_device(table.matrix):
        with ranks.together():
            remedy = (
                "" if has_classes else "; labels that name classes need objective binary:logistic or multi:softprob"
            )
            return plain_numbers(table, "y", remedy), []
    with ranks.together():
        column = table.column(0)
    if not isinstance(column, Named) and column.dtype == bool:
        column = Named(["False", "True"], column.astype(np.intp))
    texts: list[str] = []
    if any(ranks.gather(isinstance(column, Named))):
        named = column if isinstance(column, Named) else Named.of_numbers(column)
        codes, texts, _ = _core.code_categories(named.names, parts_of(BLANK), "y", False, ranks.core)
        column = named.coded(codes)
    labels = np.array(column, np.float64)
    return labels, _core.code_classes(labels, texts, parameters, known.classes if known else None, ranks.core)


def class_names(classes: Iterable[Any]) -> list[str]:
    """What a model keeps of an estimator's `classes_`."""
    names = [name_of(label) for label in classes]
    return [] if names == [str(k) for k in range(len(names))] else names


def identities(table: Table, title: str) -> Any:
    """Queries or row ids, as integers."""
    if table.count != 1:
        raise Error(f"{title} has {table.count} columns, but must have one")
    column = table.column(0)
    if isinstance(column, Named) and title == "groups" and column.places.min(initial=0) >= 0:
        # The same name must give the same number in another batch, or on another rank.
        hashes = b"".join(hashlib.blake2b(name.encode(), digest_size=8).digest() for name in column.names)
        return np.frombuffer(hashes, np.int64)[column.places]
    if is_on_device(column):
        return column
    if isinstance(column, Named) or not np.array_equal(
        column, np.trunc(column) if column.dtype.kind == "f" else column
    ):
        raise Error(f"{title} must be whole numbers, with none missing")
    return column.astype(np.int64, copy=False)
