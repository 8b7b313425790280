"""Results as strict JSON data, and back again by the types of their fields.

NaN is stored as None, and the infinities as "Inf" and "-Inf".
"""

import dataclasses
import functools
import math
import typing
from collections.abc import Mapping
from types import NoneType, UnionType
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from beam._core import foreign
from beam._core.errors import Note, as_note
from beam._core.text import number

_DTYPES = {np.float64: np.float64, np.bool_: np.bool_, np.int8: np.int8}  # any other is int64
_ARRAYS = (np.ndarray, NDArray)  # From NumPy 2.5, the alias is the origin of its own types.
_PLAIN = {str, int, bool, NoneType}


def stored_fields(value: Any) -> list[dataclasses.Field[Any]]:
    """The fields of a dataclass that the JSON holds."""
    fields = dataclasses.fields(value)
    return [f for f in fields if not (f.name.startswith("_") or f.metadata.get("source"))]


def public_fields(value: Any) -> dict[str, Any]:
    """The stored fields by name. Warnings are stored as text, with their codes under "notes"."""
    fields = {field.name: getattr(value, field.name) for field in stored_fields(value)}
    if "warnings" in fields:
        fields["notes"] = [vars(as_note(note)) for note in fields["warnings"]]
    return fields


def _encode_frame(frame: Any) -> dict[str, Any]:
    labelled = frame.index.name is not None or not foreign.is_pandas(frame.index, "RangeIndex")
    return {
        "index_name": frame.index.name,
        "index": frame.index.to_list() if labelled else None,
        "columns": {name: column.to_list() for name, column in frame.items()},
        "types": [kind.name for kind in frame.dtypes],
    }


def _plain_array(values: Any) -> Any:
    kind = values.dtype.kind
    if kind in "biuU" or (kind == "f" and np.isfinite(values).all()):
        return values.tolist()
    if kind != "f":
        return jsonable(values.tolist())
    items = values.astype(object)
    items[np.isnan(values)] = None
    items[values == np.inf], items[values == -np.inf] = "Inf", "-Inf"
    return items.tolist()


def jsonable(value: Any) -> Any:
    """The value as plain lists, dictionaries, numbers and strings."""
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None if value != value else number(value)
    if type(value) in _PLAIN:
        return value
    if isinstance(value, np.ndarray) and value.ndim:
        return _plain_array(value)
    if isinstance(value, np.ndarray | np.generic):
        return jsonable(float(value) if value.dtype.kind == "f" else value.item())
    if hasattr(value, "_exported"):
        return jsonable(value._exported())
    if isinstance(value, Mapping):
        return {str(key): jsonable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(value) if set(map(type, value)) <= _PLAIN else list(map(jsonable, value))
    if dataclasses.is_dataclass(value):
        return jsonable(public_fields(value))
    if isinstance(value, msgspec.Struct):
        return jsonable(msgspec.structs.asdict(value))
    if foreign.is_pandas(value, "DataFrame"):
        return jsonable(_encode_frame(value))
    if foreign.is_pandas(value, "Series"):
        return jsonable(value.to_dict())
    return None if type(value).__name__ in ("NAType", "NaTType") else str(value)


def _decode_frame(data: Mapping[str, Any]) -> Any:
    import pandas as pd

    columns = {
        name: pd.Series(np.array(values, float) if kind == "float64" else values, dtype=kind)
        for (name, values), kind in zip(data["columns"].items(), data["types"], strict=True)
    }
    if data["index"] is None:
        return pd.DataFrame(columns)
    frame = pd.DataFrame(columns, index=range(len(data["index"])))
    return frame.set_axis(pd.Index(data["index"], name=data["index_name"]))


def decode_notes(data: Mapping[str, Any]) -> tuple[Note, ...]:
    """The warnings of a stored result. Those of the first release have no codes."""
    if "notes" not in data:
        return tuple(map(as_note, data["warnings"]))
    return tuple(
        Note(note["code"], text, methods=note["methods"], subject=note["subject"], **note["data"])
        for text, note in zip(data["warnings"], data["notes"], strict=True)
    )


@functools.cache
def _hints(cls: type) -> dict[str, Any]:
    import pandas as pd

    return typing.get_type_hints(cls, localns={"pd": pd})


def _members(kind: Any) -> tuple[Any, ...]:
    is_union = typing.get_origin(kind) in (UnionType, typing.Union)
    return typing.get_args(kind) if is_union else (kind,)


def _fit(data: Any, kind: Any) -> float:
    """How well stored data fit one member of a union; the best fit is taken."""
    origin = typing.get_origin(kind) or kind
    if data is None:
        return 2 if kind is NoneType else kind is float
    if dataclasses.is_dataclass(kind) and isinstance(data, dict):
        names = {field.name for field in stored_fields(kind)}
        return len(names & set(data)) / len(names | set(data))
    if isinstance(data, list):
        return origin in (tuple, list, *_ARRAYS)
    return 2 if origin is type(data) else 0.5 * (kind is not NoneType)


def decode_record(
    data: Mapping[str, Any], cls: Any, sources: Mapping[Any, Any], **given: Any
) -> Any:
    """A dataclass from its stored fields. `given` holds the fields that are decoded already."""
    hints = _hints(cls)
    for field in dataclasses.fields(cls):
        name = field.name
        if name in given:
            continue
        if field.metadata.get("source"):
            given[name] = sources[_members(hints[name])[0]]
        elif name == "warnings":
            given[name] = decode_notes(data)
        elif name in data:
            given[name] = decode(data[name], hints[name], sources)
    return cls(**given)


def decode(data: Any, kind: Any, sources: Mapping[Any, Any]) -> Any:
    """The value of a type from its `jsonable` form.

    `sources` holds, by type, the values of the fields that the JSON does not repeat.
    """
    kind = max(_members(kind), key=lambda member: _fit(data, member))
    origin, arguments = typing.get_origin(kind) or kind, typing.get_args(kind)
    if kind is float:
        return math.nan if data is None else float(data)
    if origin in _ARRAYS:
        scalar = typing.get_args(arguments[1])[0] if origin is np.ndarray else arguments[0]
        return np.array(data, _DTYPES.get(scalar, np.int64))
    if origin in (tuple, list):
        kinds = arguments[:1] * len(data) if origin is list or ... in arguments else arguments
        return origin(decode(x, each, sources) for x, each in zip(data, kinds, strict=True))
    if origin in (Mapping, dict):
        return {key: decode(item, arguments[1], sources) for key, item in data.items()}
    if dataclasses.is_dataclass(kind):
        return decode_record(data, kind, sources)
    return _decode_frame(data) if getattr(kind, "__name__", "") == "DataFrame" else data
