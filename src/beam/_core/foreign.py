"""Tables of pandas, polars, Arrow and R, recognised without importing their packages."""

import sys
from typing import TYPE_CHECKING, Any

import numpy as np

from beam._core.errors import BeamError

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


def as_frame(value: Any) -> "pd.DataFrame | None":
    """The table as a pandas DataFrame, or None if it is not a labelled table."""
    if is_pandas(value, "DataFrame"):
        return value
    package = _package(value)
    if package == "pyarrow" and hasattr(value, "schema"):
        return value.to_pandas()
    if package == "polars" and hasattr(value, "get_columns"):
        import pandas as pd

        return pd.DataFrame({column.name: column.to_numpy() for column in value.get_columns()})
    return _r_frame(value) if _is_r(value) else None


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


def _attribute(value: Any, name: str) -> Any:
    return value.do_slot(name) if name in tuple(value.list_attrs()) else None


def _r_values(vector: Any) -> np.ndarray:
    """The elements of an R vector, each kind of NA becoming NaN or None."""
    from rpy2 import rinterface

    kind = vector.typeof.name
    if not len(vector):  # rpy2 has no view of an empty vector.
        return np.empty(0)
    if kind == "REALSXP":
        return np.array(rinterface.FloatSexpVector(vector).memoryview()).ravel(order="F")
    if kind in ("INTSXP", "LGLSXP"):
        plain = rinterface.IntSexpVector if kind == "INTSXP" else rinterface.BoolSexpVector
        codes = np.array(plain(vector).memoryview()).ravel(order="F")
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
    return pd.DataFrame(as_plain(value), names[0], names[1]) if len(names) == 2 else None
