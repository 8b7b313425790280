"""The types of arrays and of arguments, and the choices that several layers must know."""

import os
from collections.abc import Mapping, Sequence
from typing import IO, Any, Protocol, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

_T = TypeVar("_T")


Floats: TypeAlias = NDArray[np.float64]


Ints: TypeAlias = NDArray[np.integer[Any]]


Mask: TypeAlias = NDArray[np.bool_]


Names: TypeAlias = tuple[str, ...]


class Frame(Protocol):
    """A pandas, polars, Arrow or R data frame, or a pandas Series."""

    def __len__(self) -> int: ...

    def __getitem__(self, key: str, /) -> object: ...


# An array, nested lists in which None is a gap, or a data frame.
Numbers: TypeAlias = ArrayLike | Sequence[object] | Frame
# A path, an open file or a data frame.
TableSource: TypeAlias = str | os.PathLike[str] | IO[str] | IO[bytes] | Frame
# A name, or else a position that counts from 0.
Label: TypeAlias = str | int
Labels: TypeAlias = Label | Sequence[Label] | ArrayLike
# One value for all, a sequence with one value each, or a mapping by name.
PerLabel: TypeAlias = _T | Sequence[_T | None] | Mapping[str, _T]


POLARITIES = ("higher_is_better", "lower_is_better", "target_value")
NORMALIZATIONS = (
    "min_max",
    "log_min_max",
    "rank",
    "zscore",
    "baseline_relative",
    "target_relative",
)
RULES = ("arithmetic_mean", "geometric_mean", "median")
