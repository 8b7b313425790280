"""Python values as the R objects that beamstats returns."""

import dataclasses
import inspect
import json
import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from beam._core.codec import jsonable, stored_fields
from beam._core.errors import BeamError, as_note
from beam._core.result import BaseResult
from beam.analysis._stored import StoredResult
from beam.data._scores import Scores
from beam.data._stored import RunStore
from beam.data._workflow import Workflow
from beam.publish._tables import markdown_document
from beam.r._objects import RObject, components_of_test, data_frame, r_object
from beam.stats._blocks import Blocks

# Integers in fields of these names are indices, which count from 1 in R.
INDEX_FIELDS = ("order", "tools", "datasets", "cliques", "cells", "first", "second")
_SCALARS = (str, int, float, np.generic, type(None))


def documented_attributes(cls: type) -> list[str]:
    """The names in the Attributes section of a class's docstring."""
    section = re.search(
        r"^Attributes\n-+\n(.*?)(?=^\S[^\n]*\n-{3}|\Z)", inspect.getdoc(cls) or "", re.M | re.S
    )
    lines = re.findall(r"^(\w[\w, ]*?)(?: :.*)?$", section[1] if section else "", re.M)
    return [name for line in lines for name in line.split(", ")]


def _fields(value: Any) -> dict[str, Any]:
    if isinstance(value, StoredResult):
        return value.stored
    # The fields that every analysis has, such as its manifest, come last.
    stored = sorted(stored_fields(value), key=lambda field: bool(field.kw_only))
    names = [*(field.name for field in stored), *documented_attributes(type(value))]
    found = {name: getattr(value, name, None) for name in names}
    return {name: _from_one(x) if name in INDEX_FIELDS else x for name, x in found.items()}


def _from_one(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map(_from_one, value))
    return value + 1 if np.asarray(value).dtype.kind in "iu" else value


def note_object(message: str) -> RObject:
    note = as_note(message)
    return r_object({"message": str(note), **jsonable(vars(note))})


def _overview(result: BaseResult) -> dict[str, Any]:
    """The single numbers and words of a result, for glance()."""
    row: dict[str, Any] = {}
    if isinstance(result, Workflow):
        scores = result.scores
        row = {"n_tools": len(getattr(result, "tool_names", scores.tool_names))}
        blocks = result.find(Blocks)  # which has items, if those are the sample
        own = getattr(result, "dataset_names", blocks.datasets if blocks else ())
        used = set(scores.dataset_names).intersection(own)
        row["n_datasets"] = len(used or scores.dataset_names)
    row |= {k: v for k, v in _fields(result).items() if isinstance(v, str | int | float)}
    if test := getattr(result, "main_test", None):
        first = test.to_frame().iloc[0]
        row |= {"test": test.title(), "statistic": first["statistic"], "p_value": first["p_value"]}
    return row | {"n_warnings": len(result.warnings)}


def _overview_table(result: BaseResult) -> pd.DataFrame:
    if isinstance(result, Mapping):
        rows = [{"group": group} | _overview(each) for group, each in result.items()]
    else:
        rows = [_overview(result)]
    return pd.DataFrame(rows)


def _main_table(result: BaseResult) -> RObject | str:
    """The main table, or the reason why a stored result has none."""
    try:
        return data_frame(result.to_frame())
    except BeamError as error:
        return str(error)


def _json(result: BaseResult) -> str | None:
    """The JSON of a result that can be rebuilt from it."""
    if isinstance(result, Scores):
        store = RunStore([result])
        scores = store.store(result, result.tool_info, result.dataset_info)
        return json.dumps(
            {"kind": "scores", "scores": scores, "run_tables": jsonable(store.tables())}
        )
    return json.dumps(result.to_dict()) if isinstance(result, Workflow | StoredResult) else None


def _notes_table(result: BaseResult) -> pd.DataFrame:
    notes = list(map(as_note, result.warnings))
    columns = {
        "code": [note.code for note in notes],
        "message": list(map(str, notes)),
        "methods": [note.methods for note in notes],
    }
    return pd.DataFrame(columns, dtype=object)


def _result(result: BaseResult, path: tuple[str, ...]) -> RObject:
    """A list of the result's fields. Its attribute "beam" serves R's methods without Python."""
    stored = _json(result)
    path = () if stored else path
    fields = r_value(dict(result) if isinstance(result, Mapping) else _fields(result), path)
    classes = [f"beam_{result.kind}", "beam_result"]
    if test := components_of_test(result):
        kind, components = test
        fields, classes = r_object(components | {"details": fields}), ["beam_test", kind]
    document = result.document()
    metric = None
    if isinstance(result, Workflow) and "metric" in _fields(result):
        metric = result.prepared.metric
    about = {
        "title": document.title,
        "summary": [*document.facts, *document.answer],
        "printout": document.text(notes=False),
        "markdown": markdown_document(document),
        "figures": document.figures,
        "label": metric and metric.label,
        "value_label": metric and metric.value_label,
        "higher_is_better": blocks.higher_is_better if (blocks := result.find(Blocks)) else None,
        "table": _main_table(result),
        "overview": data_frame(_overview_table(result)),
        "notes": data_frame(_notes_table(result)),
        "json": stored,
        "path": path,
    }
    return fields.having({"class": classes, "beam": about})


def r_value(value: Any, path: tuple[str, ...] = ()) -> RObject:
    """The R object for whatever a function of beam returns.

    `path` holds the steps that lead to the value from the nearest result that has its own JSON.
    """
    if isinstance(value, BaseResult):
        return _result(value, path)
    if isinstance(value, pd.DataFrame):
        nested = (
            x for x in value if value[x].dtype == object and {list, dict} & set(map(type, value[x]))
        )
        return data_frame(
            value.assign(
                **{
                    str(x): value[x].map(
                        lambda y: y if y is None or isinstance(y, str) else json.dumps(y)
                    )
                    for x in nested
                }
            )
        )
    if isinstance(value, pd.Series):
        return r_object(value.to_numpy()).having({"names": list(map(str, value.index))})
    if isinstance(value, bytes):
        return RObject("raw", bytearray(value))
    if dataclasses.is_dataclass(value):
        value = _fields(value)
    if isinstance(value, Mapping):
        return r_object({key: r_value(item, (*path, str(key))) for key, item in value.items()})
    if isinstance(value, list | tuple) and not all(isinstance(item, _SCALARS) for item in value):
        return RObject("list", [r_value(item, (*path, str(i))) for i, item in enumerate(value)])
    return r_object(value)


def transported(value: RObject) -> dict[str, Any]:
    """The object as data that reticulate converts without loss."""
    node: dict[str, Any] = {"mode": value.mode, "values": value.values}
    if value.mode == "list":
        node["values"] = list(map(transported, value.values))
    elif value.mode == "character":
        # The column of a large table has few distinct strings.
        codes, levels = pd.factorize(np.array(value.values, object))
        node |= {"levels": list(levels), "values": np.where(codes < 0, np.nan, codes + 1.0)}
    return node | {"attributes": {k: transported(x) for k, x in value.attributes.items()}}
