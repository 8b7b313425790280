"""From `metric_groups` and `weights` to the groups of a ranking and their weights."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from beam._core import checks, foreign
from beam._core.errors import BeamError, option
from beam._core.text import listed, suggestion
from beam._core.types import Ints, Names
from beam.analysis._common.metric_groups import MetricGroups, read_groups
from beam.cards import Registry
from beam.cards._registry import find_metric
from beam.mcda._groups import Groups
from beam.mcda._weights import read_weights


def _homes(members: Mapping[str, list[int]], ids: Names) -> Ints:
    of_metric = np.full(len(ids), -1)
    for g, positions in enumerate(members.values()):
        of_metric[positions] = g
    if loose := [ids[j] for j in np.flatnonzero(of_metric < 0)]:
        grouped = [ids[j] for j in np.flatnonzero(of_metric >= 0)]
        raise BeamError(
            f"{listed(loose)} {'is' if len(loose) == 1 else 'are'} in no group. Put every metric "
            f"in a group, or use the grouped ones alone with {option('metrics', grouped)}."
        )
    return of_metric


def _split(
    weights: Mapping[Any, Any], names: Names, ids: Names, registry: Registry
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The entries that name a group, and those that name a metric."""
    of_groups, of_metrics = {}, {}
    for key, weight in weights.items():
        if str(key) in names or (j := find_metric(key, ids, registry)) is None:
            if (g := checks.find(key, names)) is None:
                raise BeamError(
                    f"{option('weights')} names {key!r}, which is neither a group nor a metric."
                    f"{suggestion(key, names + ids)} The groups are {listed(names)}."
                )
            of_groups[names[g]] = weight
        else:
            of_metrics[ids[j]] = weight
    return of_groups, of_metrics


def group_metrics(
    metric_groups: MetricGroups, weights: Any, ids: Names, registry: Registry
) -> tuple[Groups, Any]:
    """The groups, and the value of `weights` for the groups alone.

    A mapping may also name metrics. Beside the weights of groups, these are relative weights within
    a group, by default 1. Without any, each group weighs as much as its metrics together.
    """
    names = tuple(metric_groups)
    of_metric = _homes(read_groups(metric_groups, ids, registry), ids)
    if foreign.is_pandas(weights, "Series") and weights.index.dtype.kind != "i":
        weights = weights.to_dict()
    if not isinstance(weights, Mapping):
        return Groups(names, of_metric, np.ones(len(ids))), weights
    of_groups, of_metrics = _split(weights, names, ids, registry)
    within = (dict.fromkeys(ids, 1) if of_groups else {}) | of_metrics
    totals = np.bincount(of_metric, read_weights(within, ids))
    if not totals.all():
        raise BeamError(
            f"Every metric of the group {names[totals.argmin()]} has the weight 0. Give the group "
            "itself the weight 0 instead."
        )
    return Groups(names, of_metric, np.array([within[m] for m in ids], float)), of_groups or totals
