"""The steps that every analysis takes: check the options, read, prepare, compute and record."""

import hashlib
import json
import os
import platform
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import scipy

from beam._core.codec import jsonable
from beam._core.errors import BeamError, announce, as_note, collecting, option, sorted_notes, warn
from beam._core.nouns import rewording
from beam._core.options import checked, declared
from beam._core.registry import ANALYSES, Analysis
from beam._core.text import listed
from beam._core.version import RESULT_VERSION, VERSION
from beam.analysis import _inputs
from beam.analysis._by_group.compute import repeat_by_group
from beam.analysis._options import Common, ManyMetrics, OneMetric
from beam.cards import Card, Registry
from beam.data._items import across_items, as_items, with_sizes
from beam.data._prepare import prepare
from beam.data._scores import Scores
from beam.data._table import Prepared
from beam.data._workflow import Workflow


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


def _cards(
    analysis: Analysis, table: Scores, options: Common, registry: Registry
) -> tuple[Card | None, ...]:
    """A card for each metric, with the scores checked against it."""
    if not isinstance(options, OneMetric):
        targets = getattr(options, "targets", None)
        return _inputs.cards_for(table, registry, targets, required=options.needs_directions)
    if options.metric is None and len(table.metric_ids) > 1:
        others = f", or name {listed(table.metric_ids[1:], 15, 'or')}"
        raise BeamError(
            f"{analysis.name} takes one metric at a time. Choose it with "
            f"{option('metric', table.metric_ids[0])}{others}."
        )
    return _inputs.cards_for(table, registry, spelled="higher_is_better")


def _resolved(options: Common, table: Scores) -> Common:
    """The options with the selection spelled as in the table, so that they repeat the run."""
    ids, left_out = table.metric_ids, table._origin.left_out
    fields: dict[str, Any] = {f"drop_{x}s": left_out.get(x, ()) for x in ("tool", "dataset")}
    if isinstance(options, OneMetric):
        fields["metric"] = ids[0] if len(ids) == 1 else ids
    elif isinstance(options, ManyMetrics):
        fields |= {"metrics": ids, "polarity": table.polarity}
        fields |= {name: None for name in ("metric", "higher_is_better") if hasattr(options, name)}
    return msgspec.structs.replace(options, **fields)


def _input_files(table: Scores, options: Common, registry: Registry) -> tuple[Path, ...]:
    named = [getattr(options, each.name) for each in declared(type(options)) if each.about.path]
    paths = [x for x in (*table._origin._paths, *named) if isinstance(x, str | os.PathLike)]
    return tuple(Path(path).expanduser().absolute() for path in (*paths, *registry._files))


def sampled(table: Scores, options: Common) -> Scores:
    """The scores with the units that are taken as the sample on their second axis."""
    over, has_one = getattr(options, "over", None), len(table.dataset_names) == 1
    if table._origin.items != "within":
        return as_items(table) if over == "items" and not table._origin.items else table
    always = options.over_items == "always" and over != "datasets"
    if always or (has_one and options.over_items != "never"):
        return across_items(table)
    return with_sizes(table) if options.dataset_weights == "size" else table


def _compute(
    analysis: Analysis, cards: tuple[Card | None, ...], table: Scores, options: Common
) -> Workflow:
    """Prepare the scores and compute. The warnings go into the result, and are not issued."""
    inputs = cards, options, isinstance(options, OneMetric)
    with collecting() as notes:
        if options.by is None:
            result = analysis.compute(prepare(sampled(table, options), *inputs), options)
        else:  # Each group is prepared by itself, so one that is refused spares the others.
            result = repeat_by_group(
                Prepared(table, *inputs), options, partial(_compute, analysis, cards)
            )
    manifest = make_manifest(analysis.name, result.prepared, result.options) | result.manifest
    if result.is_over_items:
        notes = [as_note(x).reworded(rewording(result)) for x in notes]
    warnings, remarks = sorted_notes(notes)
    return replace(result, manifest=manifest, warnings=warnings, remarks=remarks)


def analyse(name: str, scores: object, **arguments: Any) -> Any:
    """Run the analysis that is registered under this name."""
    analysis = ANALYSES[name]
    options = checked(analysis.options(**arguments))
    registry = Registry(options.cards)
    with collecting() as notes:
        table = _inputs.gather(scores, options, registry)
    with collecting(notes):
        cards = _cards(analysis, table, options, registry)
        result = _compute(analysis, cards, table, _resolved(options, table))
        warn(result.warnings)
    files = _input_files(table, options, registry)
    warnings, remarks = sorted_notes(notes)
    remarks = (*table._origin.remarks, *remarks, *result.remarks)
    return announce(replace(result, warnings=warnings, remarks=remarks, input_files=files))
