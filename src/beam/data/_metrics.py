"""Matching the names of metrics, and what a wide table's columns are."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from beam._core import checks, foreign
from beam._core.arrays import Names
from beam._core.errors import BeamError
from beam._core.text import listed
from beam.cards import Registry
from beam.cards._card import bare_name, name_key
from beam.cards._respelled import RESPELLED
from beam.data._scores import NO_DATASET, NO_METRIC, Scores, read_polarity


def metric_ids(names: Sequence[str]) -> list[str]:
    """The names, with the commonest in one spelling: 'Run Time' becomes run_time."""
    ids = [key if (key := name_key(name)) in RESPELLED else name for name in names]
    return ids if len(set(ids)) == len(ids) else list(names)


def find_metric(name: object, names: Sequence[str], registry: Registry) -> int | None:
    """Where a metric is: by name, ignoring case and spacing, by an alias, or without its unit."""
    card, key, keys = registry.find(str(name)), name_key(str(name)), list(map(name_key, names))
    for found in (
        [j for j, other in enumerate(names) if other == name],
        [j for j, other in enumerate(keys) if other == key],
        [j for j, other in enumerate(names) if card and registry.find(other) is card],
        [j for j, other in enumerate(keys) if other.startswith(key) and bare_name(names[j]) == key],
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
    return list(dict.fromkeys(map(checks.Position, positions)))


def by_metric(value: Any, names: Names, registry: Registry) -> Any:
    """A per-metric argument, with the keys of a mapping spelled as the table spells them."""
    if not isinstance(value := foreign.as_argument(value), Mapping):
        return value
    keys = metric_positions(list(value), names, registry)
    if len(keys) < len(value):
        raise BeamError(f"{listed(value)} name the same metric twice.")
    return {names[j]: entry for j, entry in zip(keys, value.values(), strict=True)}


def _named(scores: Scores, metric: str) -> Scores:
    """A table of one metric that had no name, with this name."""
    ids = tuple(metric_ids([metric]))
    polarity = dict(zip(ids, scores.polarity.values(), strict=False))
    origin = replace(scores._origin, undecided=False)
    return replace(scores, metric_ids=ids, polarity=polarity, _origin=origin)


def with_polarity(scores: Scores, polarity: Any, registry: Registry) -> Scores:
    """The scores with these directions added. A mapping may also name metrics left out."""
    if isinstance(polarity := foreign.as_argument(polarity), Mapping):
        if scores.metric_ids == (NO_METRIC,) and len(polarity) == 1:
            scores = _named(scores, str(next(iter(polarity))))
        others = scores._origin.left_out.get("metric", ())
        polarity = {
            name: way
            for name, way in polarity.items()
            if find_metric(name, scores.metric_ids, registry) is not None
            or find_metric(name, others, registry) is None
        }
    given = read_polarity(by_metric(polarity, scores.metric_ids, registry), scores.metric_ids)
    return replace(scores, polarity={**scores.polarity, **given}) if given else scores


def resolve_wide_axis(scores: Scores, wide: str, metric: str | None, registry: Registry) -> Scores:
    """The scores as an analysis needs them, if their table did not say what its columns are.

    `wide` is "metric" or "dataset", and `metric` the one metric that is asked for, if any.
    """
    by_dataset = scores.dataset_names != (NO_DATASET,)
    if by_dataset and metric and registry.find(metric):
        wide = "dataset"
    if scores._origin.undecided and by_dataset != (wide == "dataset"):
        ways, turned = set(scores.polarity.values()), {"dataset": "metric", "metric": "dataset"}
        suspects = {turned.get(x, x): found for x, found in scores._origin.suspects.items()}
        scores = replace(
            scores,
            values=scores.values.transpose(0, 2, 1),
            dataset_names=(NO_DATASET,) if by_dataset else scores.metric_ids,
            metric_ids=tuple(metric_ids(scores.dataset_names)) if by_dataset else (NO_METRIC,),
            polarity=ways.pop() if len(ways) == 1 else {},  # type: ignore[arg-type]
            _origin=replace(scores._origin, suspects=suspects),
        )._with_fresh_remarks()
    return _named(scores, metric) if metric and scores.metric_ids == (NO_METRIC,) else scores
