"""Prediction from rows that are already numbers."""

from typing import Any

from . import _core
from ._arrays import held
from ._devices import Place, as_type, empty_beside


class Predictor:
    """Keeps the model as it was last packed, for the host and for the device."""

    def __init__(self, model: _core.Model) -> None:
        self.model = model
        self._packed: dict[bool, tuple[tuple[int, int], _core.Packed]] = {}

    def _pack(self, on_device: bool, rounds: tuple[int, int]) -> _core.Packed:
        kept = self._packed.get(on_device)
        if kept is None or kept[0] != rounds:
            kept = self._packed[on_device] = rounds, _core.Packed.of(on_device, self.model, *rounds)
        return kept[1]

    def __call__(self, x: Any, base_margins: Any, kind: str, rounds: tuple[int, int], place: Place) -> Any:
        """Rows by columns, where x lies."""
        if kind == "validity":
            out = empty_beside(x, (x.shape[0], 2), "float32")
            _core.check(place.core, self.model, held(x, place), place.exported(out))
            return out
        packed = self._pack(place.on_device, rounds)
        out = empty_beside(x, (x.shape[0], packed.columns(kind)), "float64" if packed.is_double(kind) else "float32")
        packed.predict(place.core, kind, held(x, place), held(base_margins, place), place.exported(out))
        return as_type(out, "int32") if kind == "leaf" else out


def without_single_axis(values: Any) -> Any:
    return values[:, 0] if values.ndim > 1 and values.shape[1] == 1 else values
