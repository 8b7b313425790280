"""Scores inside the JSON of a result. The keys are part of that file format.

Runs are stored as columns, in the order of their entries. A column that mostly counts up or
repeats itself is stored as ``{"steps": [...], "lengths": [...]}``: repeat each step by its length,
and take the cumulative sum. Any other is a plain list.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from beam._core.codec import decode_record, jsonable, public_fields
from beam._core.errors import BeamError
from beam._core.types import Ints
from beam.data._origin import Origin
from beam.data._runs import OK, STATUSES, Runs
from beam.data._scores import Scores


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
        raise BeamError("The stored runs do not fit the stored scores.")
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
    if runs.limit is not None:
        limits, codes = np.unique(runs.limit, return_inverse=True)
        stored |= {"limit": _pack(codes), "limit_values": limits}
    return stored


def _restore_runs(data: Mapping[str, Any], size: int) -> Runs:
    value = np.array(data["value"], float)

    def column(name: str, choices: Any) -> Any:
        return np.asarray(choices)[_unpack(data[name], len(value), len(choices))]

    names = tuple(map(str, data["replicate_names"]))
    status = column("status", np.array([STATUSES.index(x) for x in data["status_names"]], np.int8))
    return Runs(
        _unpack(data["cell"], len(value), size),
        _unpack(data["replicate"], len(value), len(names)),
        np.where(status == OK, value, np.nan),
        status,
        names,
        column("limit", np.array(data["limit_values"], float)) if "limit" in data else None,
    )


def store_scores(scores: Scores) -> dict[str, Any]:
    path = scores._origin.path
    origin = public_fields(scores._origin) | {"path": path and path.name}  # but not its folder
    return jsonable(
        public_fields(scores)
        | {
            "origin": origin,
            "runs": scores._runs and _store_runs(scores._runs),
            "tool_info": scores._tool_info,
            "dataset_info": scores._dataset_info,
        }
    )


def restore_scores(data: Mapping[str, Any]) -> Scores:
    name = data["origin"]["path"]
    origin = decode_record(data["origin"], Origin, {}, path=name and Path(name))
    size = len(data["tool_names"]) * len(data["dataset_names"]) * len(data["metric_ids"])
    runs = _restore_runs(data["runs"], size) if data["runs"] else None
    info = {f"_{key}": data[key] for key in ("tool_info", "dataset_info")}
    scores: Scores = decode_record(data, Scores, {}, _origin=origin, _runs=runs, **info)
    if scores._runs is not runs:
        raise BeamError("The stored runs do not fit the stored scores.")
    return scores
