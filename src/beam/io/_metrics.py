"""Matching the names of metrics, and what a wide table's columns are."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from beam._core import checks
from beam._core.arrays import Names
from beam._core.errors import BeamError
from beam._core.text import listed
from beam.cards import Registry
from beam.cards._card import name_key
from beam.io._scores import NO_DATASET, NO_METRIC, Scores, read_polarity


def metric_ids(names: Sequence[str]) -> list[str]:
    """The names, with those that beam knows in its own spelling: 'Run Time' becomes run_time."""
    registry = Registry()
    ids = [name_key(name) if registry.find(name) else name for name in names]
    return ids if len(set(ids)) == len(ids) else list(names)


def find_metric(name: object, names: Sequence[str], registry: Registry) -> int | None:
    """Where a metric is: by name, else ignoring case and spacing, else by an alias."""
    card = registry.find(str(name))
    for found in (
        [j for j, other in enumerate(names) if other == name],
        [j for j, other in enumerate(names) if name_key(other) == name_key(str(name))],
        [j for j, other in enumerate(names) if card and registry.find(other) is card],
    ):
        if len(found) == 1:
            return found[0]
    return None


def metric_positions(
    wanted: Sequence[object], names: Sequence[str], registry: Registry
) -> list[int]:
    found = (find_metric(name, names, registry) for name in wanted)
    positions = (
        checks.position(name, names, "metric") if j is None else j
        for name, j in zip(wanted, found, strict=True)
    )
    return list(dict.fromkeys(positions))


def by_metric(value: Any, names: Names, registry: Registry) -> Any:
    """A per-metric argument, with the keys of a mapping spelled as the table spells them."""
    if not isinstance(value, Mapping):
        return value
    keys = metric_positions(list(value), names, registry)
    if len(keys) < len(value):
        raise BeamError(f"{listed(value)} name the same metric twice.")
    return {names[j]: entry for j, entry in zip(keys, value.values(), strict=True)}


def about(polarity: Any, kept: Names, registry: Registry) -> Any:
    """The directions of the metrics that were kept. A mapping may also name the others."""
    if not isinstance(polarity, Mapping):
        return polarity
    return {m: way for m, way in polarity.items() if find_metric(m, kept, registry) is not None}


def with_polarity(scores: Scores, polarity: Any, registry: Registry) -> Scores:
    """The scores with these directions added. One direction names a wide table's only metric."""
    if polarity is None or (isinstance(polarity, Mapping) and not polarity):
        return scores
    if scores.metric_ids == (NO_METRIC,) and isinstance(polarity, Mapping) and len(polarity) == 1:
        named = tuple(metric_ids([str(name) for name in polarity]))
        scores = replace(scores, metric_ids=named, polarity={})
    ids = scores.metric_ids
    given = read_polarity(by_metric(polarity, ids, registry), ids)
    return replace(scores, polarity={**scores.polarity, **given})


def as_metrics(scores: Scores) -> Scores:
    """A wide table, with its columns taken as metrics."""
    if not scores._origin.undecided or scores.dataset_names == (NO_DATASET,):
        return scores
    values, ids = scores.values.transpose(0, 2, 1), tuple(metric_ids(scores.dataset_names))
    polarity = {metric: way for way in scores.polarity.values() for metric in ids}
    return replace(
        scores, values=values, dataset_names=(NO_DATASET,), metric_ids=ids, polarity=polarity
    )


def as_datasets(scores: Scores, metric: str | None) -> Scores:
    """A wide table, with its columns taken as the datasets of one metric."""
    if not scores._origin.undecided:
        return scores
    values = scores.values.reshape(len(scores.tool_names), -1, 1)
    turned = scores.dataset_names == (NO_DATASET,)
    own = NO_METRIC if turned else scores.metric_ids[0]
    ids = tuple(metric_ids([metric or own]))
    ways = set(scores.polarity.values())
    return replace(
        scores,
        values=values,
        dataset_names=scores.metric_ids if turned else scores.dataset_names,
        metric_ids=ids,
        polarity={ids[0]: ways.pop()} if len(ways) == 1 else {},
    )
