"""Trees as arrays with an entry for each node, on their way to the library."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._fields import Field, Schema, parts_of


@dataclass
class Nodes:
    """Node 0 is the root, and a leaf's `left` is negative. A row goes left if its value is at most `at_most`."""

    left: NDArray[Any]
    right: NDArray[Any]
    feature: NDArray[Any]
    at_most: NDArray[Any]
    missing_goes_left: NDArray[Any]
    gain: NDArray[Any]
    cover: NDArray[Any]
    values: NDArray[Any]
    """Nodes by outputs."""
    leaf_ids: NDArray[Any]
    output: int = 0
    codes_going_right: dict[int, list[int]] = field(default_factory=dict)

    @property
    def leaves(self) -> NDArray[Any]:
        return self.values[self.left < 0]


def _thresholds(at_most: NDArray[Any], doubles: bool) -> NDArray[np.float64]:
    """Kermes goes left below a threshold, so that is the next number of the type that rows are compared in."""
    with np.errstate(over="ignore"):
        rounded = at_most.astype(np.float64 if doubles else np.float32)
        return np.where(rounded > at_most, rounded, np.nextafter(rounded, np.inf)).astype(np.float64)


def _tree(nodes: Nodes, shift: NDArray[Any], scale: NDArray[Any], doubles: bool) -> _core.Tree:
    def integers(array: NDArray[Any]) -> NDArray[np.int64]:
        return np.ascontiguousarray(array, np.int64)

    def reals(array: NDArray[Any]) -> NDArray[np.float64]:
        return np.ascontiguousarray(array, np.float64)

    outputs = slice(nodes.output, nodes.output + nodes.values.shape[1])
    return _core.Tree.from_nodes(
        integers(nodes.left),
        integers(nodes.right),
        integers(nodes.feature),
        _thresholds(nodes.at_most, doubles),
        np.ascontiguousarray(nodes.missing_goes_left, bool),
        reals(nodes.gain),
        reals(nodes.cover),
        reals((nodes.values - shift[outputs]) / scale[outputs]),
        integers(nodes.leaf_ids),
        nodes.codes_going_right,
        nodes.output,
    )


def _scaling(centre: float, spread: float) -> Field:
    """Leaves are float32, so values that those would blur, or cannot hold, get an offset or a scale."""
    offset = centre if spread < 2**-12 * abs(centre) else 0.0
    size = max(spread, abs(centre - offset))
    return Field(offset=offset, scale=1.0 if size == 0 or 2**-64 < size < 2**64 else 2.0 ** math.frexp(size)[1])


def assemble(
    features: Sequence[Field],
    trees: Sequence[Nodes],
    intercepts: NDArray[Any],
    objective: str,
    link: _core.Link = _core.Link.identity,
    *,
    averages: bool = False,
    absent_is_zero: bool = True,
) -> _core.Model:
    """The trees are added to the intercepts. Where it `averages`, their values are whole, and the intercepts 0."""
    count = len(intercepts)
    ranges = np.zeros((len(trees), 2, count))
    for own, nodes in zip(ranges, trees, strict=True):
        own[:, nodes.output : nodes.output + nodes.values.shape[1]] = nodes.leaves.min(0), nodes.leaves.max(0)
    share = len(trees) if averages else 1
    low, high = intercepts + ranges.sum(0) / share
    is_regression = link == _core.Link.identity and objective != "sklearn:class_shares"
    outputs = [_scaling(low[k], high[k] - low[k]) if is_regression else Field() for k in range(count)]
    offsets, scales = np.array([(one.offset, one.scale) for one in outputs]).T
    shift = offsets if averages else np.zeros(count)

    doubles = any(one.is_double for one in features)
    described = {j: one for j, one in enumerate(features) if one != Field()}
    return _core.from_trees(
        Schema(len(features), described, [], []).feature_parts(),
        [parts_of(one) for one in outputs],
        ((intercepts - offsets + shift) / scales).tolist(),
        objective,
        link,
        [_tree(nodes, shift, scales * share, doubles) for nodes in trees],
        count // trees[0].values.shape[1] if trees else 1,
        averages,
        absent_is_zero,
    )
