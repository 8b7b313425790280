"""Matching the names of metrics, and what a wide table's columns are."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from beam._core import foreign
from beam.cards import Registry
from beam.cards._registry import by_metric, find_metric
from beam.data._labels import NO_DATASET, NO_METRIC
from beam.data._scores import Scores, read_polarity


def _named(scores: Scores, metric: str) -> Scores:
    """A table of one metric that had no name, with this name."""
    ids = (metric,)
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
            metric_ids=scores.dataset_names if by_dataset else (NO_METRIC,),
            polarity=ways.pop() if len(ways) == 1 else {},  # type: ignore[arg-type]
            _origin=replace(scores._origin, suspects=suspects),
        )._with_fresh_remarks()
    return _named(scores, metric) if metric and scores.metric_ids == (NO_METRIC,) else scores
