"""The steps that every analysis takes: check the options, read, prepare, compute and record."""

import os
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from beam._core.errors import BeamError, announce, collecting, option, warn
from beam._core.notes import merged
from beam._core.options import checked, declared
from beam._core.text import listed
from beam.analysis import _inputs
from beam.analysis._by_group.compute import repeat_by_group
from beam.analysis._manifest import make_manifest
from beam.analysis._options import Common, ManyMetrics, OneMetric
from beam.analysis._registry import ANALYSES, Analysis
from beam.analysis._workflow import Workflow
from beam.cards import Card, Registry
from beam.data._caveats import prepare
from beam.data._scores import Scores
from beam.data._table import Prepared


def _cards(
    analysis: Analysis, table: Scores, options: Common, registry: Registry
) -> tuple[Card | None, ...]:
    """A card for each metric, with the scores checked against it."""
    if not isinstance(options, OneMetric):
        targets = getattr(options, "targets", None)
        return _inputs.cards_for(table, registry, targets, required=options.needs_directions)
    if options.metric is None and len(table.metric_ids) > 1:
        raise BeamError(
            f"{analysis.name} takes one metric at a time. Choose it with {option('metric')}: "
            f"{listed(table.metric_ids, 15, 'or')}."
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


def _compute(
    analysis: Analysis, cards: tuple[Card | None, ...], table: Scores, options: Common
) -> Workflow:
    """Prepare the scores and compute. The warnings go into the result, and are not issued."""
    inputs = table, cards, options, isinstance(options, OneMetric)
    with collecting() as notes:
        if options.by is None:
            result = analysis.compute(prepare(*inputs), options)
        else:  # Each group is prepared by itself, so one that is refused spares the others.
            result = repeat_by_group(Prepared(*inputs), options, partial(_compute, analysis, cards))
    manifest = make_manifest(analysis.name, result.prepared, result.options) | result.manifest
    return replace(result, manifest=manifest, warnings=merged(notes))


def analyse(name: str, scores: object, **arguments: Any) -> Any:
    """Run the analysis that is registered under this name."""
    analysis = ANALYSES[name]
    options = checked(analysis.options(**arguments))
    registry = Registry(options.cards)
    with collecting() as notes:
        table = _inputs.gather(scores, options, registry)
    with collecting(notes), _inputs.naming_doubtful_labels(table):
        cards = _cards(analysis, table, options, registry)
        result = _compute(analysis, cards, table, _resolved(options, table))
        warn(result.warnings)
    files = _input_files(table, options, registry)
    return announce(replace(result, warnings=merged(notes), input_files=files))
