"""Python's values as the text that the library's parameters are set from."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from . import _core
from ._fields import Schema, column_number

CONSTRAINTS = ("monotone_constraints", "interaction_constraints", "feature_weights")


def text_of(value: Any) -> str:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | tuple | set | range):
        return "[" + ",".join(map(text_of, value)) + "]"
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return str(int(value))  # searches draw whole numbers as floats
    return str(value)


def parameters_of(settings: Mapping[str, Any], start: _core.Model | None) -> _core.Parameters:
    """All but the constraints and weights, which may name columns."""
    texts = [(name, text_of(value)) for name, value in settings.items() if name not in CONSTRAINTS]
    parameters = _core.Parameters.of(texts, start)
    parameters.validate()
    return parameters


def add_constraints(parameters: _core.Parameters, settings: Mapping[str, Any], schema: Schema) -> None:
    for name in CONSTRAINTS:
        value = settings.get(name)
        if isinstance(value, Mapping):
            given = {column_number(key, schema.names, schema.count, name): one for key, one in value.items()}
            value = [given.get(j, int(name == "feature_weights")) for j in range(schema.count)]
        elif name == "interaction_constraints" and isinstance(value, list | tuple):
            value = [[column_number(key, schema.names, schema.count, name) for key in keys] for keys in value]
        if value is not None:
            parameters.set(name, text_of(value))
