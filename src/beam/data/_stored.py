"""Scores inside a stored result or an R script. The keys are part of the format of results.

A file holds each run once, in its ``run_tables``. The scores of each result name, for each of their
metrics, the table of which they are a part.

A table of runs is stored as columns. A column that mostly counts up or repeats itself is stored as
``{"steps": [...], "lengths": [...]}``: repeat each step by its length, and take the cumulative sum.
Any other is a plain list.
"""

import math
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from beam._core import limits
from beam._core.codec import decode_record, jsonable, public_fields
from beam._core.errors import BeamError
from beam._core.types import Ints
from beam.data._scores import Origin, Scores
from beam.stats._runs import OK, STATUSES, Runs
from beam.stats._ties import NOISE

_AXES = ("metric_ids", "tool_names", "dataset_names")  # in the order of the axes of `Runs`
_MISFIT = "The stored runs do not fit the stored scores."


def _pack(codes: Ints) -> Any:
    steps = np.diff(codes.astype(np.int64), prepend=0)
    starts = np.flatnonzero(np.diff(steps, prepend=steps[:1] - 1))
    if 2 * len(starts) >= len(codes):
        return codes
    return {"steps": steps[starts], "lengths": np.diff(starts, append=len(codes))}


def _unpack(data: Any, count: int, n_choices: int) -> Ints:
    """`count` codes, each of which is below `n_choices`."""
    if isinstance(data, Mapping):
        whole = sum(data["lengths"]) == count
        data = np.repeat(data["steps"], data["lengths"]).cumsum() if whole else []
    codes = np.array(data, np.int64)
    if codes.shape != (count,) or ((codes < 0) | (codes >= n_choices)).any():
        raise BeamError(_MISFIT)
    return codes


def _store_runs(runs: Runs) -> dict[str, Any]:
    stored = {
        "cell": _pack(runs.cell),
        "replicate": _pack(runs.replicate),
        "replicate_names": runs.replicate_names,
        "status": _pack(runs.status),
        "status_names": STATUSES,
        "value": runs.value,
    }
    if runs.has_limits:
        distinct, codes = np.unique(runs.limit, return_inverse=True)
        stored |= {"limit": _pack(codes), "limit_values": distinct}
    return stored


def _restore_runs(data: Mapping[str, Any]) -> Runs:
    value, shape = np.array(data["value"], float), tuple(len(data[axis]) for axis in _AXES)
    limits.within(math.prod(shape), limits.CELLS, "cells")

    def column(name: str, choices: Any) -> Any:
        return np.asarray(choices)[_unpack(data[name], len(value), len(choices))]

    names = tuple(map(str, data["replicate_names"]))
    status = column("status", [STATUSES.index(name) for name in data["status_names"]])
    return Runs.of(
        shape,
        _unpack(data["cell"], len(value), math.prod(shape)),
        np.where(status == OK, value, np.nan),
        status,
        _unpack(data["replicate"], len(value), len(names)),
        names,
        column("limit", np.array(data["limit_values"], float)) if "limit" in data else np.nan,
    )


class _RunTable(NamedTuple):
    """Runs with the labels of their three axes."""

    labels: Sequence[Sequence[str]]
    runs: Runs

    def part(self, metric: str, tools: Sequence[str], datasets: Sequence[str]) -> Runs | None:
        """The runs that have these labels, or None if the table lacks one of them."""
        if metric not in self.labels[0]:
            return None
        runs = self.runs.of_metric(self.labels[0].index(metric))
        if [*map(tuple, self.labels[1:])] == [tuple(tools), tuple(datasets)]:
            return runs
        known = [{name: i for i, name in enumerate(names)} for names in self.labels[1:]]
        if set(tools) - known[0].keys() or set(datasets) - known[1].keys():
            return None
        return runs.take([known[0][x] for x in tools], [known[1][x] for x in datasets])


class RunStore:
    """The runs of several `Scores`, in which those that they share stand once."""

    def __init__(self, several: Iterable[Scores]) -> None:
        self._tables: list[_RunTable] = []
        self._places: dict[Scores, list[int]] = {}
        for scores in sorted(several, key=lambda x: (-x.values[:, :, 0].size, -x.values.size)):
            found = [self._find(scores, j) for j in range(len(scores.metric_ids))]
            self._places[scores] = [len(self._tables) if i is None else i for i in found]
            if new := [j for j, i in enumerate(found) if i is None]:
                labels = (
                    [scores.metric_ids[j] for j in new],
                    scores.tool_names,
                    scores.dataset_names,
                )
                runs = Runs.stacked([scores._runs.of_metric(j) for j in new])
                self._tables.append(_RunTable(labels, runs))

    def _find(self, scores: Scores, j: int) -> int | None:
        """The table that holds the runs of metric j already."""
        for i, table in enumerate(self._tables):
            part = table.part(scores.metric_ids[j], scores.tool_names, scores.dataset_names)
            if part and not (part.is_detailed or scores._runs.is_detailed):
                part = part.scored()  # Such scores do not list their gaps.
            if part and part.equals(scores._runs.of_metric(j)):
                return i
        return None

    def tables(self) -> list[dict[str, Any]]:
        return [dict(zip(_AXES, x.labels, strict=True)) | _store_runs(x.runs) for x in self._tables]

    def reference(self, scores: Scores) -> dict[str, Any]:
        """The labels of the scores, and the index of the table that holds each of their metrics."""
        return {axis: getattr(scores, axis) for axis in _AXES} | {"tables": self._places[scores]}

    def store(self, scores: Scores, tool_info: Container[str], dataset_info: Container[str]) -> Any:
        """The scores without their runs, and with only these columns of the annotations."""
        path, stored = scores._origin.path, public_fields(scores) | self.reference(scores)
        del stored["values"]
        stored["origin"] = public_fields(scores._origin) | {"path": path and path.name}  # no folder
        stored["tool_info"] = {k: v for k, v in scores._tool_info.items() if k in tool_info}
        stored["dataset_info"] = {
            k: v for k, v in scores._dataset_info.items() if k in dataset_info
        }
        return jsonable(stored)


def scores_reader(stored: Sequence[Mapping[str, Any]]) -> Callable[[Mapping[str, Any]], Scores]:
    """The function that restores scores whose runs are in these stored tables."""
    tables = [_RunTable([data[axis] for axis in _AXES], _restore_runs(data)) for data in stored]

    def restore(data: Mapping[str, Any]) -> Scores:
        places = zip(data["tables"], data["metric_ids"], strict=True)
        found = [tables[i].part(x, data["tool_names"], data["dataset_names"]) for i, x in places]
        if None in found:
            raise BeamError(_MISFIT)
        runs, name = Runs.stacked(list(filter(None, found))), data["origin"]["path"]
        origin = decode_record(data["origin"], Origin, {}, path=name and Path(name))
        info = {f"_{key}": data[key] for key in ("tool_info", "dataset_info")}
        return decode_record(
            data, Scores, {}, values=runs.table, _origin=origin, _runs=runs, **info
        )

    return restore


def table_of_version_1(scores: Mapping[str, Any]) -> dict[str, Any]:
    """The table of runs for scores of format version 1, whose last axis was the metric."""
    labels, values = {axis: scores[axis] for axis in _AXES}, np.array(scores["values"], float)
    if not (old := scores["runs"]):
        return labels | _store_runs(Runs.of_table(values))
    cell = _unpack(old["cell"], len(old["value"]), values.size)
    place, metric = np.divmod(cell, values.shape[2])
    table = labels | old | {"cell": metric * values[:, :, 0].size + place}
    noise = NOISE * np.nanmax(abs(np.array([0, *old["value"]], float)))
    if not np.allclose(_restore_runs(table).table, values, 1e-11, noise, equal_nan=True):
        raise BeamError(_MISFIT)
    return table
