"""Descriptions of R objects, which `to_r` and the R package both build their objects from."""

import numbers
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from beam._core.result import BaseResult
from beam.r._source import string, vector
from beam.stats import PairwiseResult
from beam.stats._correlation import CorrelationTest
from beam.stats._htest import HTest

if TYPE_CHECKING:
    import pandas as pd

_LARGEST_INTEGER = 2**31 - 1
_ADJUSTMENTS = {"bh": "BH", "by": "BY"}


@dataclass(frozen=True)
class RObject:
    """An R vector or list with its attributes.

    The values of a character vector are strings, with None for NA. Those of the other vectors are
    an array of floats, with NaN for NA. Those of a list are `RObject`.
    """

    mode: str  # "NULL", "logical", "integer", "double", "character" or "list"
    values: Any = ()
    attributes: Mapping[str, "RObject"] = field(default_factory=dict)

    def having(self, attributes: Mapping[str, object]) -> "RObject":
        """The same object with further attributes."""
        added = {name: r_object(value) for name, value in attributes.items()}
        return RObject(self.mode, self.values, {**self.attributes, **added})

    def source(self) -> str:
        """R source that gives the object, with every bit of its numbers."""
        if self.mode == "NULL":
            return "NULL"
        if self.mode == "list":
            code = f"list({', '.join(item.source() for item in self.values)})"
        else:
            code = f"as.{self.mode}({vector(self.values)})"
        parts = [f"{string(name)} = {x.source()}" for name, x in self.attributes.items()]
        return f"structure({code}, {', '.join(parts)})" if parts else code


def _is_na(item: object) -> bool:
    return item is None or (isinstance(item, float) and item != item)


def _vector(items: Sequence[object]) -> RObject:
    """An atomic vector if the items are scalars of one kind, and otherwise a list."""
    present = [item for item in items if not _is_na(item)]
    if (present or not items) and all(isinstance(item, str) for item in present):
        return RObject("character", [None if _is_na(item) else str(item) for item in items])
    if not all(isinstance(item, numbers.Real | np.bool_) for item in present):
        return RObject("list", [r_object(item) for item in items])
    mode = _array(np.array(present, None if present else float)).mode
    return RObject(mode, np.array(items, float))


def _array(array: np.ndarray) -> RObject:
    flat = array.ravel(order="F")
    if flat.dtype.kind not in "biuf":
        whole_numbers = flat.size and all(type(item) is int for item in flat)
        found = _array(flat.astype(float)) if whole_numbers else _vector(flat.tolist())
    else:
        values = flat.astype(float)
        fits = flat.dtype.kind in "iu" and bool((abs(values) <= _LARGEST_INTEGER).all())
        mode = "logical" if flat.dtype.kind == "b" else "integer" if fits else "double"
        found = RObject(mode, values)
    return found.having({"dim": array.shape}) if array.ndim > 1 else found


def r_object(value: object) -> RObject:
    """Plain data as an R object. A mapping becomes a named list, and NaN becomes NA."""
    if isinstance(value, RObject):
        return value
    if value is None:
        return RObject("NULL")
    if isinstance(value, Mapping):
        items = RObject("list", [r_object(item) for item in value.values()])
        return items.having({"names": list(map(str, value))})
    if isinstance(value, np.ndarray):
        return _array(value)
    if isinstance(value, list | tuple | range):
        return _vector(value)
    return _vector([value if isinstance(value, numbers.Real | np.bool_) else str(value)])


def data_frame(frame: "pd.DataFrame") -> RObject:
    """A data frame, whose row names are the index if that holds labels."""

    def column(values: "pd.Series") -> RObject:
        if isinstance(values.dtype, np.dtype) and values.dtype.kind in "biuf":
            return _array(values.to_numpy())
        return _array(np.where(values.isna(), np.nan, values.to_numpy(object)))

    if frame.index.name is None and frame.index.dtype.kind == "i":
        rows: object = RObject("integer", np.array([np.nan, -len(frame)]))  # R's form of 1 to n
    else:
        rows = list(map(str, frame.index))
    columns = r_object({name: column(values) for name, values in frame.items()})
    return columns.having({"row.names": rows, "class": "data.frame"})


def _named_numbers(values: Mapping[str, float]) -> RObject | None:
    numbers = r_object(np.array(list(values.values()), float))
    return numbers.having({"names": list(values)}) if values else None


def _alternative(test: BaseResult) -> str | None:
    alternative = getattr(test, "alternative", None)
    return alternative and alternative.replace("-", ".")


def _htest(test: HTest) -> dict[str, object]:
    if isinstance(test.df, tuple):
        parameter = dict(zip(("num df", "denom df"), test.df, strict=True))
    else:
        parameter = {} if test.df is None else {"df": test.df}
    return {
        "statistic": _named_numbers({test.symbol: test.statistic}),
        "parameter": _named_numbers(parameter),
        "p.value": float(test.p_value),
        "estimate": _named_numbers(test.estimates()),
        "null.value": _named_numbers(
            {test.coefficient: 0} if isinstance(test, CorrelationTest) else {}
        ),
        "alternative": _alternative(test),
        "method": test.title(),
        "data.name": test.data_text(),
    }


def _pairwise_htest(test: PairwiseResult) -> dict[str, object]:
    """Each p-value is that of the row's tool against the column's, and is NA if not tested."""
    first, second = test.pairs
    found = test.p_value[first, second]
    if test.control is None and test.alternative == "two-sided":
        first, second = second, first  # R shows the lower triangle.
    (rows, i), (columns, j) = (np.unique(side, return_inverse=True) for side in (first, second))
    p = np.full((len(rows), len(columns)), np.nan)
    p[i, j] = found
    labels = [[test.tool_names[index] for index in side] for side in (rows, columns)]
    return {
        "method": test.title(),
        "data.name": test.blocks.size_text(),
        "p.value": r_object(p).having({"dimnames": labels}),
        "p.adjust.method": "single-step"
        if test.simultaneous
        else _ADJUSTMENTS.get(test.adjust, test.adjust),
        "alternative": _alternative(test),
    }


def components_of_test(result: BaseResult) -> tuple[str, dict[str, object]] | None:
    """R's class for a test, and the components of that class. None if it is not a test."""
    if isinstance(result, HTest):
        kind, components = "htest", _htest(result)
    elif isinstance(result, PairwiseResult):
        kind, components = "pairwise.htest", _pairwise_htest(result)
    else:
        return None
    return kind, {name: value for name, value in components.items() if value is not None}
