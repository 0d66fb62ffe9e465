"""The user's own functions in a training: the loss, metrics and callbacks."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from . import _core
from ._arrays import held, numbers
from ._core import Error
from ._dataset import Rows
from ._devices import Place, empty_beside, is_on_device, to_host
from ._model import Model
from ._prediction import Predictor, without_single_axis
from ._ranks import Ranks

Loss: TypeAlias = Callable[..., tuple[Any, Any]]
"""Takes the labels and the margins, and returns the gradients and the hessians."""


@dataclass(frozen=True)
class Metric:
    """function(labels, predictions) gives a score. With weights, it also gets `sample_weight`."""

    function: Callable[..., float]
    name: str = ""
    higher_is_better: bool = False


class Round:
    """What a callback gets after each round."""

    rounds: int
    """So far, with those of the model that training went on from."""
    scores: dict[str, dict[str, float]]
    """By validation set and metric."""

    def __init__(
        self, trainer: _core.Trainer, scores: "Sequence[_core._Score]", finish: Callable[[_core.Model], Model]
    ):
        self._trainer: _core.Trainer | None = trainer
        self._finish = finish
        self.rounds = trainer.rounds
        self.scores = {}
        for name, metric, value, _ in scores:
            self.scores.setdefault(name, {})[metric] = value

    @property
    def model(self) -> Model:
        """A checkpoint. It can be had only while the callback runs."""
        if self._trainer is None:
            raise Error("this round is over; take its model inside the callback")
        return self._finish(self._trainer.model())

    def _end(self) -> None:
        self._trainer = None


Callback: TypeAlias = Callable[[Round], bool | None]
"""Returning True ends the training."""


def _weights_for(function: Callable[..., Any], rows: Rows) -> dict[str, Any]:
    takes_them = rows.weights is not None and "sample_weight" in inspect.signature(function).parameters
    return {"sample_weight": without_single_axis(rows.weights)} if takes_them else {}


def stepping(loss: Loss, rows: Rows, place: Place, ranks: Ranks) -> Callable[[_core.Trainer], None]:
    weights = _weights_for(loss, rows)

    def derivative(values: Any, title: str, shape: tuple[int, int]) -> _core.Array:
        array = numbers(values, title)
        if tuple(array.shape) not in (shape, (shape[0] * shape[1],)):
            raise Error(f"the loss gave {title} of the shape {tuple(array.shape)}, but the margins have {shape}")
        array = array.reshape(shape)
        if rows.weights is not None and not weights:
            array = array * (rows.weights if is_on_device(array) else to_host(rows.weights))
        if is_on_device(array) and not place.on_device:
            raise Error(f"the loss gave {title} on a GPU, but training runs on the host")
        return held(array, place)

    def step(trainer: _core.Trainer) -> None:
        shape = rows.x.shape[0], trainer.margins
        margins = empty_beside(rows.y, shape[::-1], "float32")
        trainer.read_margins(place.exported(margins))
        with ranks.together():
            gradients, hessians = loss(without_single_axis(rows.y), without_single_axis(margins.T), **weights)
            arrays = derivative(gradients, "gradients", shape), derivative(hessians, "hessians", shape)
        trainer.step(*arrays)

    return step


class Scorer:
    """Adds each round's trees to the margins of the validation sets, and calls the metrics on their values."""

    def __init__(self, metrics: Sequence[Metric], sets: Mapping[str, Rows], place: Place, ranks: Ranks) -> None:
        self.metrics, self.sets, self.place, self.ranks = metrics, sets, place, ranks
        self.margins = {name: rows.base_margins for name, rows in sets.items()}
        self.rounds = 0

    def _values(self, predict: Predictor, name: str) -> Any:
        x, end = self.sets[name].x, predict.model.rounds
        if predict.model.is_smooth:
            return predict(x, None, "value", (0, end), self.place)
        self.margins[name] = predict(x, self.margins[name], "margin", (self.rounds, end), self.place)
        return predict(x, self.margins[name], "value", (end, end), self.place)

    def _score(self, metric: Metric, rows: Rows, values: Any) -> tuple[float, int]:
        weights = _weights_for(metric.function, rows)
        if rows.weights is not None and not weights:
            raise Error(f"the validation rows have weights, so the metric {metric.name} must take sample_weight")
        if len(values) == 0:
            return 0, 0
        return float(metric.function(without_single_axis(rows.y), without_single_axis(values), **weights)), len(values)

    def __call__(self, trainer: _core.Trainer) -> "list[_core._Score]":
        scores = []
        predict = Predictor(trainer.model())
        for name, rows in self.sets.items():
            values = self._values(predict, name)
            for metric in self.metrics:
                with self.ranks.together():
                    mine = self._score(metric, rows, values)
                shares = self.ranks.gather(mine)
                mean = sum(score * (count / sum(count for _, count in shares)) for score, count in shares)
                scores.append((name, metric.name, mean, metric.higher_is_better))
        self.rounds = trainer.rounds
        return scores


def split_metrics(given: Any) -> tuple[list[str], list[Metric]]:
    """The library's metrics, and the user's."""
    listed = [] if given is None else given if isinstance(given, list | tuple) else [given]
    own = [one if isinstance(one, Metric) else Metric(one) for one in listed if not isinstance(one, str)]
    names = [one.name or getattr(one.function, "__name__", "metric") for one in own]
    named = [Metric(one.function, name, one.higher_is_better) for one, name in zip(own, names, strict=True)]
    return [one for one in listed if isinstance(one, str)], named
