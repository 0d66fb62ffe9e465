"""What the plots share."""

from matplotlib import pyplot
from matplotlib.axes import Axes

from .._fields import Field, column_number
from .._model import Model


def literal(text: str) -> str:
    """matplotlib would read what stands between dollar signs as a formula."""
    return text.replace("$", r"\$")


def title_of(field: Field, unnamed: str) -> str:
    return literal((field.name or unnamed) + (f" [{field.unit}]" if field.unit else ""))


def output_number(model: Model, output: str | int) -> int:
    names = model.classes if len(model.classes) == len(model.outputs) else [one.name for one in model.outputs]
    return column_number(output, names, len(model.outputs), "output")


def axes(ax: Axes | None, width: float = 6.4, height: float = 4.8) -> Axes:
    return ax or pyplot.subplots(figsize=(width, height), layout="constrained")[1]
