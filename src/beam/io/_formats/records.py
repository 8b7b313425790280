"""JSON, JSON Lines and Python's own dictionaries: records, columns, or scores nested by label."""

import itertools
import json
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from beam._core import limits
from beam._core.errors import BeamError, Fact, warn
from beam._core.text import listed
from beam.data._labels import is_replicate
from beam.io._formats.sheet import SAMPLED_ROWS, Sheet, cell_text, frame_of, from_frame
from beam.io._notation import KEY_ROLES, SPLITS, is_search, usual_role
from beam.io._options import Request

Record = dict[str, Any]
Run = dict[tuple[str, ...], Any]  # each value by the keys that lead to it
_LISTS = list | tuple | np.ndarray | pd.Series
_PLAIN = {str, int, float, bool, type(None)}
_DEEPEST = 8


def _distinct(pairs: list[tuple[str, Any]]) -> Record:
    found: Record = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f"the key {key!r} appears twice in one object")
        found[key] = value
    return found


_DECODER = json.JSONDecoder(object_pairs_hook=_distinct)


def parse_json(text: str, name: str) -> Any:
    """One JSON value, or the list of those that follow each other as in JSON Lines."""
    values, at = [], 0
    try:
        while (at := json.decoder.WHITESPACE.match(text, at).end()) < len(text):  # type: ignore[attr-defined]
            value, at = _DECODER.raw_decode(text, at)
            values.append(value)
    except (ValueError, RecursionError) as error:
        raise BeamError(f"{name} is not valid JSON: {error}.") from error
    return values[0] if len(values) == 1 else values


def _is_records(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(x, Mapping) for x in value)


def _roles(names: Any, request: Request) -> set[str]:
    """The keys that fields with these names hold."""
    names = list(map(str, names))
    return {*map(request.named_keys.get, names), *map(usual_role, names)}.intersection(KEY_ROLES)  # type: ignore[return-value]


def _fields(record: Mapping[Any, Any], above: tuple[str, ...] = ()) -> Iterator[tuple[Any, Any]]:
    for key, value in record.items():
        if isinstance(value, Mapping) and len(above) < _DEEPEST:
            yield from _fields(value, (*above, str(key)))
        else:
            yield (*above, str(key)), value


def _unboxed(value: Any) -> Any:
    """R's jsonlite writes a single value as a list of one."""
    return value[0] if type(value) is list and len(value) == 1 else value


def _short_names(paths: Collection[tuple[str, ...]]) -> dict[tuple[str, ...], str]:
    """A nested field goes by its last name, such as acc for metrics.acc, if no other has it.

    The name of a model is the model.
    """
    last = {
        path: path[-2]
        if path[1:] and path[-1] in ("name", "id") and usual_role(path[-2])
        else path[-1]
        for path in paths
    }
    counts = Counter(last.values())
    return {path: ".".join(path) if counts[name] > 1 else name for path, name in last.items()}


def _flat(records: Sequence[Mapping[Any, Any]]) -> list[Record]:
    rows = [dict(_fields(record)) for record in records]
    names = _short_names(dict.fromkeys(itertools.chain(*rows)))
    return [{names[path]: _unboxed(value) for path, value in row.items()} for row in rows]


def _with_runs_as_rows(record: Record, request: Request) -> Iterator[Record]:
    """A list of scores in a record holds its replicates."""
    runs = {
        name: list(value)
        for name, value in record.items()
        if isinstance(value, _LISTS) and (request.is_metric(name) or usual_role(name))
    }
    if all(usual_role(name) == "metric" for name in runs):  # It only lists the record's metrics.
        record, runs = {name: x for name, x in record.items() if name not in runs}, {}
    numbers = {} if "replicate" in _roles(runs, request) else {"replicate": None}
    for i in range(max(map(len, runs.values()), default=0)):
        run = {name: values[i] if i < len(values) else None for name, values in runs.items()}
        yield record | run | dict.fromkeys(numbers, i + 1)
    if not any(runs.values()):
        yield record | dict.fromkeys(runs)


def from_records(records: Sequence[Mapping[str, Any]]) -> Sheet:
    # jsonlite keeps the row names of a data frame under _row.
    header = sorted(dict.fromkeys(itertools.chain(*records)), key="_row".__ne__)
    size, filled = len(header) * len(records), sum(map(len, records))
    limits.within(size, limits.CELLS, "cells")
    if size > max(20 * filled, 10**7):
        raise BeamError(
            f"The {len(records):,} records have {len(header):,} different keys. Give every record "
            "the same keys, such as tool, dataset and score."
        )

    first = records[: max(20, min(SAMPLED_ROWS, 20_000 // max(len(header), 1)))]
    return Sheet(
        ["" if name == "_row" else name.strip() for name in header],
        [[cell_text(record.get(name)) for name in header] for record in first],
        lambda *_: frame_of([list(map(record.get, header)) for record in records], len(header)),
        lambda i: str(i + 1),
        typed=True,
        records=records,
    )


def _leaves(data: Any, path: tuple[str, ...], request: Request) -> Iterator[tuple[Any, Any]]:
    """Each record or list of runs, with the keys that lead to it."""
    values = list(data.values()) if isinstance(data, Mapping) else []
    nested = any(isinstance(value, Mapping | _LISTS) for value in values)
    if isinstance(data, Mapping | list) and not data:
        yield path, None
    elif _is_records(data):
        for i, record in enumerate(_flat(data), 1):
            told_apart = len(data) == 1 or _roles(record, request)
            yield path, record if told_apart else record | {"replicate": i}
    elif nested and len(path) < _DEEPEST and not _roles(data, request):
        for key, value in data.items():
            yield from _leaves(value, (*path, str(key)), request)
    elif isinstance(data, Mapping):
        for record in _with_runs_as_rows(_flat([data])[0], request):
            yield path, record
    elif data is not None:
        for i, score in enumerate(data if isinstance(data, _LISTS) else [data], 1):
            yield path, {"replicate": i, "score": score}


def _nested(
    data: Mapping[Any, Any], name: str, given: set[str], request: Request, stem: str
) -> Sheet:
    """The keys of each depth label the next axis that has no labels: tool, dataset, metric."""
    found = list(_leaves(data, (), request))
    leaves = [(path, record) for path, record in found if record is not None]
    if len({len(path) for path, _ in leaves}) != 1:
        raise BeamError(
            f"The entries of {name} are not all nested to the same depth, so beam cannot tell "
            "scores from settings. Save the scores alone, as a list of records."
        )
    fields = {field for _, record in leaves for field in record}
    known, runs = given | _roles(fields, request), fields == {"replicate", "score"}
    depths = [set(keys) for keys in zip(*(path for path, _ in leaves), strict=True)]
    last = ["metric"] if runs and any(map(request.is_metric, depths[-1])) else []
    turned = request.options.tools_in == "columns"
    # pandas' to_json puts the columns outermost, and these are often the metrics.
    outer = depths[0] if len(depths) > runs and not (last or turned or "metric" in known) else ()
    first = ["metric"] if 0 < len(outer) <= 2 * sum(map(request.is_metric, outer)) else []
    order = ("dataset", "tool") if turned else ("tool", "dataset")
    axes = [axis for axis in (*order, "metric" if runs else "replicate") if axis not in known]
    own: Record = {}
    if "tool" not in known and (not depths or (runs and len(depths) == 1)):
        own = {"tool": stem} if stem else {}  # {dataset: [runs]}
        axes = [axis for axis in axes if axis not in own]
    if len(depths) > len(axes):
        raise BeamError(
            f"{name} nests its scores under {len(depths)} levels of keys, but only {len(axes)} of "
            "tool, dataset, metric and replicate are left for them. Save it as a list of records."
        )
    axes = first + axes[: len(depths) - len(first + last)] + last
    axes = [
        "split" if axis == "replicate" and all(map(SPLITS.fullmatch, keys)) else axis
        for axis, keys in zip(axes, depths, strict=True)
    ]
    sheet = from_records([own | dict(zip(axes, path, strict=True)) | row for path, row in leaves])
    assumed = "outer keys" if axes[:1] == ["tool"] and "dataset" not in known else None
    absent = tuple(dict(zip(axes, path, strict=False)) for path, row in found if row is None)
    return replace(sheet, absent=absent, assumed=assumed, added=frozenset([*axes, *own]))


def _as_columns(data: Mapping[Any, Any], request: Request) -> pd.DataFrame | None:
    """The frame that pandas' to_json or to_dict, or scikit-learn's cv_results_, describes."""
    if {"columns", "data"} <= set(data) <= {"columns", "data", "index"}:
        return pd.DataFrame(**data)
    if _roles(data, request) & {"tool", "dataset"} or is_search(list(map(str, data))):
        if all(isinstance(column, Mapping) for column in data.values()):
            return pd.DataFrame(data).reset_index(drop=True)
        if all(isinstance(column, _LISTS) for column in data.values()):
            return pd.DataFrame({name: list(column) for name, column in data.items()})
    return None


def without_curves(data: Mapping[Any, Any], request: Request) -> Mapping[Any, Any]:
    """Beside a final score, the scores of the steps of training are no replicates."""
    curves = [
        key
        for key, value in data.items()
        if _is_records(value)
        and {"epoch", "step", "iteration"} & value[0].keys()
        and not _roles(value[0], request) & {"tool", "dataset"}
    ]
    finals = (path[-1] for path, value in _fields(data) if type(value) in _PLAIN)
    if not curves or not any(map(request.is_metric, finals)):
        return data
    text = f"The final scores were read, and not the steps in {listed(map(repr, curves))}."
    warn([Fact("fields_left_out", text)])
    return {key: value for key, value in data.items() if key not in curves}


def one_run(data: Any, given: set[str], request: Request) -> Run | None:
    """The fields of a mapping that holds a single run of a named tool."""
    if not isinstance(data, Mapping) or not data:
        return None
    if set(map(type, data.values())) <= _PLAIN:
        named = "tool" in given or "tool" in _roles(data, request)
        return {(str(key),): value for key, value in data.items()} if named else None
    run = {path: _unboxed(x) for path, x in _fields(data)}
    outer = _roles((path[0] for path in run if not path[1:]), request)
    if not (outer and "tool" in given | outer):  # Then the outer keys could be labels.
        known = given | _roles(_short_names(run).values(), request)
        numbered = any(key.isdecimal() or is_replicate(key) for path in run for key in path)
        if numbered or not known >= {"tool", "dataset"}:
            return None
    return run if run and set(map(type, run.values())) <= _PLAIN else None


def field_names(runs: Collection[Run]) -> dict[tuple[str, ...], str]:
    """One name for each field of many runs. A null in place of a group of fields gets none."""
    paths = dict.fromkeys(itertools.chain.from_iterable(runs))
    groups = {path[:n] for path in paths for n in range(1, len(path))}
    filled = {path for run in runs for path in groups & run.keys() if run[path] is not None}
    return _short_names([path for path in paths if path not in groups - filled])


def from_data(data: Any, name: str, given: set[str], request: Request, stem: str) -> Sheet:
    """`given` are the keys that the path of the file supplies, and `stem` could be its tool."""
    if given and not data:
        return from_records([])
    rows = list(data.values()) if isinstance(data, Mapping) else []
    if _is_records(rows) and _roles(rows[0], request) >= {"tool", "dataset"}:
        data = rows  # The keys only name the rows, as in to_json(orient="index").
    if isinstance(data, Mapping):
        try:
            frame = _as_columns(data, request)
        except (ValueError, TypeError) as error:
            raise BeamError(f"The columns in {name} do not form a table: {error}.") from error
        if frame is not None:
            return from_frame(frame)
        tables = [key for key, value in data.items() if _is_records(value)]
        if len(tables) == 1 and (
            tables[0] in ("results", "data", "runs")
            or any(x for k, x in data.items() if k != tables[0])
        ):
            beside = {key: value for key, value in data.items() if key != tables[0]}
            keys = {key: value for key, value in beside.items() if _roles([key], request)}
            if lost := [str(key) for key in beside if key not in keys]:
                text = f"In {name}, beam read {tables[0]!r} and left out {listed(map(repr, lost))}."
                warn([Fact("fields_left_out", text, fields=lost)])
            data = [keys | record for record in data[tables[0]]]
        elif given >= {"tool", "dataset"} and all(
            request.is_metric(str(key)) and not isinstance(x, Mapping) for key, x in data.items()
        ):
            data = [data]  # Its metrics are columns, as in a file of one run.
    if _is_records(data):
        return from_records(
            [row for each in _flat(data) for row in _with_runs_as_rows(each, request)]
        )
    if not isinstance(data, Mapping) or not data:
        raise BeamError(f"{name} holds neither a list of records nor scores by name.")
    return _nested(data, name, given, request, stem)
