"""Training a model."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

from . import _core
from ._batches import BatchedRows, read
from ._core import Error
from ._dataset import FLAGS, Batches, Dataset, Rows, dataset_of
from ._devices import Place
from ._hooks import Callback, Loss, Round, Scorer, split_metrics, stepping
from ._model import History, Model, Path, load
from ._progress import progress_bar
from ._ranks import Ranks
from ._settings import add_constraints, parameters_of

ValidationSet: TypeAlias = Dataset | tuple[Any, Any] | Any
Validation: TypeAlias = ValidationSet | list[ValidationSet] | Mapping[str, ValidationSet]


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during training. `model` holds the rounds so far, and training can go on from it."""

    def __init__(self, model: Model) -> None:
        super().__init__(f"training stopped after {model.rounds} rounds; sys.last_value.model holds them")
        self.model = model


class Plan:
    """The settings of a training, and its rows as the library reads them."""

    def __init__(self, data: Dataset, settings: Mapping[str, Any], start: Model | None, ranks: Ranks) -> None:
        given = {name: value for name, value in settings.items() if value is not None}
        self.ranks = ranks
        self.n_jobs, self.device = given.pop("n_jobs", given.pop("nthread", None)), given.pop("device", None)
        self.loss: Loss | None = given.pop("loss", None)
        if callable(given.get("objective")):
            self.loss = given.pop("objective")
        if self.loss and start is None:
            given.setdefault("objective", "custom")
        given["eval_metric"], self.metrics = split_metrics(given.get("eval_metric"))
        with ranks.together():
            self.parameters = parameters_of(given, start._core if start else None)
            if self.parameters.objective == "custom" and not self.loss:
                raise Error("objective 'custom' needs a function as `loss`")
        self.rows = read(data, self.parameters, start._schema if start else None, ranks)
        add_constraints(self.parameters, given, self.rows.schema)

    def _finished(self, core: _core.Model, history: History | None = None) -> Model:
        flags = dict(self.rows.flags)
        if flags.get("label") == ",".join(parts[0] for parts in core.outputs()):
            del flags["label"]
        core.data_options |= flags
        return Model(core, history)

    def run(
        self,
        rows: Rows,
        sets: Mapping[str, Rows],
        start: Model | None,
        callbacks: Sequence[Callback],
        progress: bool | None,
    ) -> "tuple[Model, list[list[_core._Score]]]":
        ranks = self.ranks
        with ranks.together():
            if self.loss and isinstance(rows, BatchedRows):
                raise Error("a loss of your own needs all labels at once, so the rows cannot come in batches")
            if self.metrics and any(isinstance(part, BatchedRows) for part in sets.values()):
                raise Error("a metric of your own needs all labels at once, so its rows cannot come in batches")
            place = Place.of(
                [array for part in (rows, *sets.values()) for array in part.arrays], self.n_jobs, self.device
            )
        earlier = start.rounds if start else 0
        bar = progress_bar(progress if ranks.is_first else False, self.parameters.rounds_to_add, " rounds")

        def after_round(trainer: _core.Trainer, scores: "list[_core._Score]") -> bool:
            if scores:
                bar.set_postfix_str(f"{scores[-1][0]} {scores[-1][1]} {scores[-1][2]:.6g}", refresh=False)
            bar.update(trainer.rounds - earlier - bar.n)
            state = Round(trainer, scores, self._finished)
            try:
                return not any([callback(state) for callback in callbacks])
            finally:
                state._end()

        with bar:
            core, scores, raised = _core.train(
                place.core,
                self.parameters,
                rows.held(place, ranks, is_described=start is None),
                [(name, part.held(place, ranks)) for name, part in sets.items()],
                start._core if start else None,
                stepping(self.loss, rows, place, ranks) if self.loss else None,
                Scorer(self.metrics, sets, place, ranks) if self.metrics else None,
                after_round,
                every_round=bool(callbacks),
            )
            bar.update(len(scores) - bar.n)
        model = self._finished(core, _history_of(scores))
        model._first_scored_round = earlier
        with ranks.together():
            if raised:
                raise Interrupted(model) if isinstance(raised, KeyboardInterrupt) else raised
        return model, scores


def _history_of(rounds: "list[list[_core._Score]]") -> History:
    history: History = {}
    for scores in rounds:
        # A metric of the user's takes the place of an earlier one of the same name.
        for (name, metric), value in {score[:2]: score[2] for score in scores}.items():
            history.setdefault(name, {}).setdefault(metric, []).append(value)
    return history


def _validation_sets(validation: Validation, training: Dataset) -> dict[str, Dataset]:
    def as_dataset(one: ValidationSet) -> Dataset:
        if isinstance(one, Dataset):
            return one
        if isinstance(one, Batches):
            return Dataset(one, training.y if isinstance(training.y, str | list) else None)
        if isinstance(one, tuple | list) and len(one) == 2:
            return Dataset(*one)
        if not isinstance(training.y, str | list):
            raise Error("a validation set is a pair (x, y) or a Dataset; or a table, where y names its columns")
        arrays = {part: None for part in FLAGS if not isinstance(getattr(training, part), str | list)}
        return replace(training, x=one, **arrays)  # type: ignore[arg-type]

    if isinstance(validation, dict):
        return {name: as_dataset(one) for name, one in validation.items()}
    if isinstance(validation, list):
        return {f"valid_{at}" if len(validation) > 1 else "valid": as_dataset(one) for at, one in enumerate(validation)}
    return {} if validation is None else {"valid": as_dataset(validation)}


def train(
    x: Any,
    y: Any = None,
    parameters: Mapping[str, Any] | None = None,
    *,
    validation: Validation = None,
    start: Model | Path | None = None,
    callbacks: Sequence[Callback] = (),
    progress: bool | None = None,
    communicator: Any = None,
    **settings: Any,
) -> Model:
    """Trains a model on x and y, or on a Dataset.

    The settings, as keywords or in `parameters`, are the library's parameters and a Dataset's arguments, and also:
    `loss`, a function that gives the gradients; `n_jobs`; and `device`. `eval_metric` may hold functions and Metrics.
    `validation` is a pair (x, y) or a Dataset, or a list or dict of those. Early stopping watches the last metric on
    the last one. `start` is a model to go on from. With an mpi4py communicator, each rank gives its own rows.
    """
    settings = {**(parameters or {}), **settings}
    data, ranks = dataset_of(x, y, settings), Ranks(communicator)
    for callback in callbacks:
        if not callable(callback):
            raise TypeError(f"a callback is a function of a kermes.Round, not {callback!r}")
    if start is not None and not isinstance(start, Model):
        start = load(start, communicator)
    sets = _validation_sets(validation, data)
    plan = Plan(data, settings, start, ranks)
    rows = {name: read(one, plan.parameters, plan.rows.schema, ranks) for name, one in sets.items()}
    return plan.run(plan.rows, rows, start, callbacks, progress)[0]
