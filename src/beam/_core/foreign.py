"""Tables of pandas, polars, Arrow and R, recognised without importing their packages."""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from beam._core import errors
from beam._core.errors import BeamError, Note, warn
from beam._core.text import listed

if TYPE_CHECKING:
    import pandas as pd

R_NA_INTEGER = -(2**31)


def _package(value: object) -> str:
    return type(value).__module__.partition(".")[0]


def is_pandas(value: object, kind: str) -> bool:
    return "pandas" in sys.modules and isinstance(value, getattr(sys.modules["pandas"], kind))


def _is_r(value: object) -> bool:
    """Whether it is an R object that can have attributes, which NULL cannot."""
    kind = getattr(value, "typeof", None) if _package(value) == "rpy2" else None
    return kind is not None and kind.name != "NILSXP"


def is_unlabelled(index: "pd.Index") -> bool:
    """Whether an axis only counts from 0. pandas 3 holds 2019, 2020, 2021 as a range too."""
    if not is_pandas(index, "RangeIndex") or index.name is not None:
        return False
    return len(index) == 0 or (index[0] == 0 and index[-1] == len(index) - 1)


def in_r() -> bool:
    """Whether the caller types R, in the R package or through reticulate."""
    return errors._spelling.get() == "r" or "rpytools" in sys.modules


def through_bare_reticulate() -> bool:
    """Whether reticulate converted the arguments, which loses names and some missing values."""
    return "rpytools" in sys.modules and errors._spelling.get() != "r"


def check_reticulate_columns(frame: "pd.DataFrame") -> None:
    """Refuse the columns that reticulate has turned into other numbers."""
    for name, column in frame.items() if through_bare_reticulate() else ():
        advice = "Convert the column with as.numeric(), or use the R package."
        if column.dtype == bool and not column.any():
            raise BeamError(
                f"The column {name} is logical and arrived as all FALSE, which is also what "
                f"reticulate makes of an empty column. {advice}"
            )
        if column.dtype == bool:
            text = f"reticulate turns any NA in the logical column {name} into FALSE. {advice}"
            warn([Note("logical_from_r", text, subject=str(name))])
        elif column.dtype == np.float64 and 0 < column.abs().max() < sys.float_info.min:
            raise BeamError(f"The column {name} is integer64, which reticulate garbles. {advice}")


def note_lost_names(data: object) -> None:
    """An array from reticulate has lost its dimnames, which may have said another order."""
    if through_bare_reticulate() and isinstance(data, np.ndarray):
        text = (
            f"reticulate drops the names of a matrix, so its {len(data)} rows were taken as "
            "tools. To keep the names, pass as.data.frame(x), or use the R package."
        )
        warn([Note("names_lost", text, n_rows=len(data))])


def _from_polars(table: Any) -> "pd.DataFrame":
    import pandas as pd

    def values(column: Any) -> Any:
        kind = column.dtype
        if kind.is_nested() or str(kind) in ("Int128", "UInt128"):
            return pd.Series(column.to_list(), dtype=object)
        return column.to_numpy()

    return pd.DataFrame({column.name: values(column) for column in table.get_columns()})


def as_frame(value: Any) -> "pd.DataFrame | None":
    """The table as a pandas DataFrame, or None if it is not a labelled table."""
    if is_pandas(value, "DataFrame"):
        return value
    package = _package(value)
    if package == "polars" and hasattr(value, "collect"):
        raise BeamError("The table is a polars LazyFrame. Call collect() on it first.")
    if package == "polars" and hasattr(value, "get_columns"):
        return _from_polars(value)
    if package == "pyarrow" and hasattr(value, "schema"):
        if not hasattr(value, "to_pandas"):
            raise BeamError(
                f"The table is a pyarrow {type(value).__name__}, which is not in memory. Read it "
                "into a Table first, as to_table() does for a Dataset."
            )
        return value.to_pandas()
    return _r_frame(value) if _is_r(value) else None


def as_argument(value: Any) -> Any:
    """An R vector or list as a list or, if it has names, a dictionary; anything else as it is."""
    if not _is_r(value):
        return value
    if value.typeof.name == "VECSXP":
        from rpy2.rinterface import ListSexpVector

        entries = [as_argument(entry) for entry in ListSexpVector(value)]
        entries = [x[0] if isinstance(x, list) and len(x) == 1 else x for x in entries]
    elif _attribute(value, "dim") is not None and len(_attribute(value, "dim")) > 1:
        return value
    else:
        entries = _r_values(value).tolist()
    if (names := _attribute(value, "names")) is None:
        return entries
    if "" in (names := list(names)) or len(set(names)) < len(names):
        raise BeamError(f"An R vector must have a different name for each entry: {listed(names)}.")
    return dict(zip(names, entries, strict=True))


def as_plain(value: Any) -> Any:
    """An R vector or array as a NumPy array; anything else as it is."""
    if isinstance(value, list) and "rpytools" in sys.modules:
        # reticulate passes an integer vector as a list, with NA as this number.
        return [None if type(x) is int and x == R_NA_INTEGER else as_plain(x) for x in value]
    if not _is_r(value):
        return value
    shape = _attribute(value, "dim")
    flat = _r_values(value)
    return flat if shape is None else flat.reshape(tuple(shape), order="F")


def r_dimnames(value: Any) -> list[list[str] | None]:
    """The labels of each axis of an R array; empty if it has none, or is not one."""
    if not _is_r(value):
        return []
    from rpy2.rinterface import ListSexpVector

    names = _attribute(value, "dimnames")
    axes = [] if names is None else ListSexpVector(names)
    return [list(axis) if axis.typeof.name == "STRSXP" else None for axis in axes]


def r_dimension_names(value: Any) -> list[str]:
    """The names of the dimensions of an R array, as tapply and xtabs give them."""
    dimnames = _attribute(value, "dimnames") if _is_r(value) else None
    names = None if dimnames is None else _attribute(dimnames, "names")
    return [] if names is None else list(names)


def labelled_matrix(
    values: np.ndarray, dimnames: Sequence[list[str] | None], dimensions: Sequence[str]
) -> "pd.DataFrame":
    """A matrix as a frame whose axes have the names of the matrix's dimensions."""
    import pandas as pd

    frame = pd.DataFrame(values, dimnames[0], dimnames[1])
    rows, columns = (name or None for name in dimensions or ("", ""))
    return frame.rename_axis(index=rows, columns=columns)


def _attribute(value: Any, name: str) -> Any:
    return value.do_slot(name) if name in tuple(value.list_attrs()) else None


def _r_values(vector: Any) -> np.ndarray:
    """The elements of an R vector, each kind of NA becoming NaN or None."""
    from rpy2 import rinterface

    kind = vector.typeof.name
    if not len(vector):  # rpy2 has no view of an empty vector.
        return np.empty(0)
    classes = set(() if (found := _attribute(vector, "class")) is None else found)
    if classes & {"POSIXct", "Date"} and kind in ("REALSXP", "INTSXP"):
        plain = rinterface.FloatSexpVector if kind == "REALSXP" else rinterface.IntSexpVector
        times = np.array(plain(vector).memoryview(), float).ravel(order="F")
        times[times == R_NA_INTEGER] = np.nan
        return times.astype("datetime64[D]" if "Date" in classes else "datetime64[s]")
    if kind == "REALSXP":
        values = np.array(rinterface.FloatSexpVector(vector).memoryview()).ravel(order="F")
        if "integer64" not in classes:
            return values
        bits = values.view(np.int64)  # bit64 keeps its integers in the bytes of doubles
        return np.where(bits == np.iinfo(np.int64).min, np.nan, bits)
    if kind in ("INTSXP", "LGLSXP"):
        whole = rinterface.IntSexpVector if kind == "INTSXP" else rinterface.BoolSexpVector
        codes = np.array(whole(vector).memoryview()).ravel(order="F")
        levels = _attribute(vector, "levels")
        if levels is None:
            return np.where(codes == R_NA_INTEGER, np.nan, codes)
        return np.array([None, *_r_values(levels)], dtype=object)[np.maximum(codes, 0)]
    if kind == "STRSXP":
        texts = rinterface.StrSexpVector(vector)
        return np.array([None if t is rinterface.NA_Character else t for t in texts], dtype=object)
    return np.full(len(vector), f"an R value of type {kind}", dtype=object)


def _r_frame(value: Any) -> "pd.DataFrame | None":
    import pandas as pd
    from rpy2.rinterface import ListSexpVector

    if "data.frame" in tuple(getattr(value, "rclass", ())):
        rows = _attribute(value, "row.names")
        header = list(_attribute(value, "names"))
        columns = [_r_values(column) for column in ListSexpVector(value)]
        for name, column in zip(header, columns, strict=True):
            if len(column) != len(rows):
                raise BeamError(
                    f"Column {name} of the R data frame is itself a table. Flatten it in R with "
                    "do.call(data.frame, x)."
                )
        frame = pd.DataFrame(dict(enumerate(columns))).set_axis(header, axis="columns")
        return frame.set_axis(list(rows)) if rows.typeof.name == "STRSXP" else frame
    names = r_dimnames(value)
    if len(names) != 2:
        return None
    return labelled_matrix(as_plain(value), names, r_dimension_names(value))
