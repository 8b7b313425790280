"""The record of a run: its input, every option, the cards and the versions."""

import hashlib
import json
import platform
import sys
from typing import Any

import numpy as np
import scipy

from beam._core.codec import jsonable
from beam._core.options import declared
from beam._core.version import RESULT_VERSION, VERSION
from beam.analysis._options import Common
from beam.data._scores import Scores
from beam.data._table import Prepared


def versions() -> dict[str, str]:
    return {
        "beam": VERSION,
        "python": platform.python_version(),
        "numpy": np.__version__,
        "scipy": scipy.__version__,
    }


def _runs_digest(scores: Scores) -> str | None:
    """The hash of every run, with its replicate, status and limit."""
    if not (runs := scores._runs).is_detailed:
        return None
    digest = hashlib.sha256(json.dumps([scores._axes, runs.replicate_names]).encode())
    columns = ((runs.cell, "<i4"), (runs.replicate, "<i4"), (runs.status, "i1"))
    for column, kind in (*columns, (runs.value, "<f8"), (runs.limit, "<f8")):
        digest.update(np.ascontiguousarray(column, kind).data)
    return digest.hexdigest()


def _input(scores: Scores) -> dict[str, Any]:
    origin = scores._origin
    digest = hashlib.sha256(json.dumps(scores._axes).encode())
    digest.update(scores.values.astype("<f8", copy=False).data)
    return {
        "name": origin.name,
        "sha256": origin.sha256 or digest.hexdigest(),
        "files": [{"name": name, "sha256": sha256} for name, sha256 in origin.files],
        "scores_sha256": digest.hexdigest(),
        "runs_sha256": _runs_digest(scores),
        "reader_options": origin.options,
        **{f"n_{noun}s": len(names) for noun, names in scores._axes.items()},
        "replicates": scores._replicates,
    }


def make_manifest(analysis: str, data: Prepared, options: Common) -> dict[str, Any]:
    """It holds no time and no folder, so that the same run gives the same manifest."""
    whole = options.by is None  # Otherwise each group has its own preparation and manifest.
    reader = {"pandas": sys.modules["pandas"].__version__} if data.scores._origin.sha256 else {}
    names = (each.name for each in declared(type(options)) if each.name != "cards")
    return jsonable(
        {
            "format_version": RESULT_VERSION,
            "analysis": analysis,
            "input": _input(data.scores) | ({"n_gaps": data.gaps.sum()} if whole else {}),
            "options": {name: getattr(options, name) for name in names},
            "preparation": data.manifest() if whole else None,
            "cards": [card.to_dict() for card in data.cards if card],
            "seed": getattr(options, "seed", None),
            "versions": versions() | reader,
        }
    )
