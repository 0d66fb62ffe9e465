"""What a model knows about its inputs and outputs."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Literal, TypeAlias

from . import _core
from ._core import Error

Transform: TypeAlias = Literal["none", "log", "asinh"]
TRANSFORMS: tuple[Transform, ...] = ("none", "log", "asinh")


@dataclass(frozen=True)
class Field:
    """A feature or an output. The trees see transform((value - offset) / scale)."""

    name: str = ""
    unit: str = ""
    _: KW_ONLY
    note: str = ""
    transform: Transform = "none"
    offset: float = 0.0
    scale: float = 1.0
    categorical: bool = False
    categories: tuple[str, ...] = ()
    """The name of each code, as training found them."""
    is_double: bool = field(default=False, repr=False)

    def __post_init__(self) -> None:
        if self.transform not in TRANSFORMS:
            raise Error(f"transform is {self.transform!r}, but must be 'none', 'log' or 'asinh'")


BLANK = Field()

Fields: TypeAlias = Field | str | Sequence[Field | str] | Mapping[str, Field] | Mapping[int, Field]
"""A Field or a name for every column, or Fields for some columns, by name or number."""


def parts_of(one: Field) -> "_core._Field":
    scaling = TRANSFORMS.index(one.transform), one.offset, one.scale
    return one.name, one.unit, one.note, *scaling, one.categorical, one.categories, one.is_double


def field_of(parts: "_core._Field") -> Field:
    name, unit, note, transform, offset, scale, categorical, categories, is_double = parts
    scaled = Field(name, unit, note=note, transform=TRANSFORMS[transform], offset=offset, scale=scale)
    return replace(scaled, categorical=categorical, categories=tuple(categories), is_double=is_double)


@dataclass(frozen=True)
class Schema:
    """What training rows, or a model, fix about the columns. Of the features, it holds those that are not blank."""

    count: int
    features: dict[int, Field]
    outputs: list[Field]
    classes: list[str]

    @staticmethod
    def of(model: _core.Model) -> "Schema":
        count, features = model.features()
        outputs = [field_of(parts) for parts in model.outputs()]
        return Schema(count, {j: field_of(parts) for j, parts in features.items()}, outputs, model.classes)

    @property
    def names(self) -> list[str]:
        return [one.name for _, one in sorted(self.features.items())] if self.features.get(0, BLANK).name else []

    def feature_parts(self) -> "_core._Features":
        return self.count, {j: parts_of(one) for j, one in self.features.items()}


def column_number(column: str | int, names: Sequence[str], count: int, argument: str) -> int:
    if isinstance(column, str):
        if column not in names:
            have = f"the columns are {', '.join(names)}" if names else "the columns have no names"
            raise Error(f"{argument} names the column {column!r}, but {have}")
        return names.index(column)
    if not -count <= column < count:
        raise Error(f"{argument} names the column {column}, but there are {count}")
    return int(column) % count


def require_unit(found: Field, wanted: Field, owner: str) -> None:
    if found.unit and wanted.unit and not _core.same_unit(found.unit, wanted.unit):
        title = found.name or "a column"
        raise Error(f"{title} is in {found.unit!r}, but {owner} has {wanted.unit!r}; convert the values")


def described(found: dict[int, Field], count: int, given: Fields | None, argument: str) -> dict[int, Field]:
    """The names and units that came with the data, and what the user has said about the columns."""
    if given is None:
        return dict(found)
    names = [one.name for one in found.values()] if found.get(0, BLANK).name else []
    said: Iterable[tuple[int, Field]]
    if isinstance(given, Mapping):
        said = [(column_number(key, names, count, argument), one) for key, one in given.items()]
    else:
        listed = [given] if isinstance(given, Field | str) else given
        fields = [one if isinstance(one, Field) else Field(str(one)) for one in listed]
        if len(fields) != count:
            raise Error(f"{argument} has {len(fields)} entries, but there are {count} columns")
        # A list that names the data's own columns means those, in whatever order.
        by_name = sorted(one.name for one in fields) == sorted(names)
        said = [(names.index(one.name) if by_name else j, one) for j, one in enumerate(fields)]
    merged = dict(found)
    for j, one in said:
        own = found.get(j, BLANK)
        if one.name and one.name != own.name and one.name in names:
            raise Error(f"{argument} calls column {j} {one.name!r}, which is the name of another")
        require_unit(own, one, argument)
        merged[j] = replace(one, name=one.name or own.name, unit=one.unit or own.unit)
    return merged
