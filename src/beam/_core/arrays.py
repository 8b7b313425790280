"""The one way in for numbers: any array, list or table becomes beam's own float64 copy."""

import decimal
import numbers
import reprlib
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from beam._core import foreign, limits
from beam._core.errors import BeamError, option
from beam._core.parallel import BATCH_CELLS, map_chunks
from beam._core.types import Floats, Ints, Mask, Names
from beam._ext.cells import copy_quiet

if TYPE_CHECKING:
    import pandas as pd


_DOUBLE = np.dtype(float)


class Matrix(NamedTuple):
    """A 2-D input with the labels that it came with, if any."""

    values: Floats
    rows: Sequence[Any] | None
    columns: Sequence[Any] | None
    has_gaps: bool


def as_floats(data: Any, name: str, ndim: int | None, axes: str = "") -> Floats:
    """A C-ordered copy in which every kind of missing value is a quiet NaN."""
    frame = foreign.as_frame(data)
    values = _numeric(data, name, ndim, axes) if frame is None else _unpack(frame, name)[0]
    _check_ndim(values.shape, name, ndim, axes)
    return np.ascontiguousarray(np.where(np.isnan(values), np.nan, values)).reshape(values.shape)


def _is_plain(data: Any) -> bool:
    return type(data) is np.ndarray and data.dtype == _DOUBLE and data.flags.aligned


def as_matrix(
    data: Any, name: str, axes: str, transpose: bool = False, n_threads: int | None = None
) -> Matrix:
    """Like `as_floats` for a table, keeping its labels."""
    if axes == "tool by dataset" and not transpose:
        foreign.note_lost_names(data)
    small = _is_plain(data) and data.ndim == 2 and data.size <= BATCH_CELLS
    if small and not transpose and n_threads is None:
        return Matrix(values := np.empty(data.shape), None, None, copy_quiet(data, values))
    frame = None if type(data) is np.ndarray else foreign.as_frame(data)
    if frame is None:
        source, rows, columns = _numeric(data, name, 2, axes), None, None
    else:
        source, rows, columns = _unpack(frame, name)
    if transpose:
        source, rows, columns = source.T, columns, rows
    values = np.empty(source.shape)
    # Reading is fastest in the order of the source's memory.
    down, across = source.strides
    origin, target = (source, values) if abs(down) >= abs(across) else (source.T, values.T)
    m, n = origin.shape
    gaps = map_chunks(lambda a, b: copy_quiet(origin[a:b], target[a:b]), m, n, "Reading", n_threads)
    return Matrix(values, rows, columns, any(gaps))


def refuse_cells(
    bad: Mask, values: Floats, describe: Callable[..., str], problem: str, advice: str
) -> None:
    """Raise if any cell is bad, naming the first few by describe(*index)."""
    if bad.any():
        cells = np.argwhere(bad)
        shown = [f"{describe(*cell)} is {values[tuple(cell)]:g}" for cell in cells[:3]]
        more = f" (and {len(cells) - 3:,} more)" if len(cells) > 3 else ""
        raise BeamError(f"{problem}: {'; '.join(shown)}{more}. {advice}")


def mean_present(values: Floats, axis: int) -> Floats:
    """The mean of the values that are not NaN, and NaN where there are none."""
    present = ~np.isnan(values)
    with np.errstate(invalid="ignore"):
        return np.where(present, values, 0.0).sum(axis=axis) / present.sum(axis=axis)


def best_first(ranks: Floats | Ints, names: Names) -> list[int]:
    """The indices by ascending rank, and by name where ranks are equal."""
    keys = list(zip(ranks.tolist(), names, strict=True))
    return sorted(range(len(keys)), key=keys.__getitem__)


def round_significant(values: Floats, digits: int = 12) -> Floats:
    """Round to some significant digits. With twelve, float noise cannot split a tie."""
    with np.errstate(divide="ignore", invalid="ignore"):
        decimals = digits - 1 - np.floor(np.log10(abs(values)))
    exact = (decimals >= 0) & (decimals <= 22)  # these powers of ten are exact
    scale = np.array([float(10**n) for n in range(23)])[np.where(exact, decimals, 0).astype(int)]
    rounded = np.where(exact, np.rint(values * scale) / scale, values)
    others = ~exact & np.isfinite(decimals)
    rounded[others] = [float(f"{value:.{digits - 1}e}") for value in values[others]]
    return rounded


def shortest_decimals(narrow: NDArray[np.floating[Any]]) -> Floats:
    """Each float32 or float16 as the shortest decimal that stands for it: 0.1, not 0.100000001."""
    with np.errstate(invalid="ignore", over="ignore"):
        values = narrow.astype(np.float64, order="C")
        flat, source = values.reshape(-1), narrow.reshape(-1)
        left = np.flatnonzero(np.isfinite(flat))
        for digits in range(np.finfo(narrow.dtype).precision, 10):
            rounded = round_significant(flat[left], digits)
            fits = rounded.astype(narrow.dtype) == source[left]
            flat[left[fits]], left = rounded[fits], left[~fits]
    subnormal = (values != 0) & (abs(values) < np.finfo(narrow.dtype).smallest_normal)
    values[subnormal] = narrow[subnormal].astype(str).astype(float)  # these hold fewer digits
    return values


def widened(frame: "pd.DataFrame") -> "pd.DataFrame":
    """The frame with its float32 columns as decimals, and with R's integer NA as a gap."""

    def stored(kind: Any) -> Any:
        kind = kind.categories.dtype if kind.name == "category" else kind
        return getattr(kind, "numpy_dtype", kind)

    kinds = frame.dtypes.to_list()
    narrow = {kind for kind in set(kinds) if stored(kind) in (np.float16, np.float32, np.int32)}
    if narrow:
        frame = frame.copy(deep=False)
        for j, kind in enumerate(kinds):
            column = frame.iloc[:, j] if kind in narrow else None
            if column is not None and stored(kind) != np.int32:
                frame.isetitem(j, shortest_decimals(column.astype(stored(kind)).to_numpy()))
            elif column is not None and (column == foreign.R_NA_INTEGER).any():
                frame.isetitem(j, column.astype(float).replace(foreign.R_NA_INTEGER, np.nan).array)
    return frame


def _check_ndim(shape: tuple[int, ...], name: str, ndim: int | None, axes: str) -> None:
    if ndim is not None and len(shape) != ndim:
        layout = f" ({axes})" if axes else ""
        raise BeamError(f"{name} must be {ndim}-D{layout}, but has shape {shape}.")


def _numeric(data: Any, name: str, ndim: int | None, axes: str) -> Floats:
    """Float64 values, which may still be the caller's memory."""
    if _is_plain(data):
        _check_ndim(data.shape, name, ndim, axes)
        limits.within(data.size, limits.CELLS, f"cells in {name}")
        return data
    try:
        array = np.asarray(plain := foreign.as_plain(data))
        if array.dtype.kind in "US" and not isinstance(plain, np.ndarray):
            array = np.asarray(plain, dtype=object)  # so that the numbers are still numbers
    except (ValueError, TypeError) as error:
        raise BeamError(
            f"{name} is not a rectangular array of numbers. Give every row the same length, "
            f"with {option('gap')} for a gap."
        ) from error
    if array.ndim == 0 and array.dtype == object and cell_number(data) is None:
        is_scores = type(data).__name__ == "Scores"
        advice = " Pass scores.table(metric) or scores.values." if is_scores else ""
        raise BeamError(
            f"{name} must be an array or a data frame, not a {type(data).__name__}.{advice}"
        )
    _check_ndim(array.shape, name, ndim, axes)
    limits.within(array.size, limits.CELLS, f"cells in {name}")
    if (mask := _mask(data)).any():
        array = np.where(mask, np.nan if array.dtype.kind == "f" else None, array)  # type: ignore[arg-type]
    return _convert(
        array, lambda *index: f"{name}[{', '.join(str(i + foreign.in_r()) for i in index)}]"
    )


def _mask(data: Any) -> Mask:
    """Where a masked array, or a list that holds some, has no value."""
    if isinstance(data, np.ma.MaskedArray):
        return np.ma.getmaskarray(data)
    if isinstance(data, list | tuple) and data and np.ndim(data[0]):
        masks = list(map(_mask, data))
        if any(mask.any() for mask in masks):
            return np.array([np.broadcast_to(mask, np.shape(data[0])) for mask in masks])
    return np.zeros((), bool)


def _convert(array: np.ndarray, describe: Callable[..., str]) -> Floats:
    if array.dtype.kind == "i" and array.dtype.itemsize == 4:
        return np.where(array == foreign.R_NA_INTEGER, np.nan, array)
    if array.dtype.kind == "f" and array.dtype.itemsize < 8:
        return shortest_decimals(array)
    if array.dtype.kind in "biuf":
        with np.errstate(invalid="ignore", over="ignore"):
            return np.require(array, np.float64, "A")
    values = np.empty(array.shape)
    for index, item in np.ndenumerate(array):
        value = cell_number(item)
        if value is None:
            shown = reprlib.repr(str(item) if isinstance(item, str) else item)
            raise BeamError(
                f"{describe(*index)} is {shown}, not a real number. Use {option('gap')} for a gap; "
                "beam.load_scores reads tables that hold text."
            )
        values[index] = value
    return values


def cell_number(item: object) -> float | None:
    """The value of one cell, NaN for any kind of missing value, or None if it is not a number."""
    if item is None or type(item).__name__ in ("NAType", "NAIntegerType", "NALogicalType"):
        return np.nan
    if isinstance(item, numbers.Real | decimal.Decimal | np.bool_):
        try:
            return float(str(item) if isinstance(item, np.float32 | np.float16) else item)
        except (OverflowError, ValueError, TypeError):
            return None
    return None


def _unpack(frame: "pd.DataFrame", name: str) -> tuple[Floats, Any, Any]:
    """A frame's values and labels. Without an index, a first column of names serves as one."""
    limits.within(frame.size, limits.CELLS, f"cells in {name}")
    rows: Any = _axis_labels(frame.index)
    foreign.check_reticulate_columns(frame)
    numbered = rows is None or (rows.name is None and rows.dtype.kind == "i")
    if numbered and frame.shape[1] > 1 and all(isinstance(x, str) for x in frame.iloc[:, 0]):
        rows, frame = frame.iloc[:, 0].to_list(), frame.iloc[:, 1:]
    array = widened(frame).to_numpy()
    if array.dtype != np.float64:
        index = (
            frame.index + 1
            if foreign.in_r() and foreign.is_unlabelled(frame.index)
            else frame.index
        )
        array = _convert(array, lambda i, j: f"{name} at row {index[i]}, column {frame.columns[j]}")
    return array, rows, _axis_labels(frame.columns)


def _axis_labels(index: "pd.Index") -> "pd.Index | None":
    return None if foreign.is_unlabelled(index) else index
