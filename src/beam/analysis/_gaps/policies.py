"""The tools' positions under each way to treat the gaps, side by side."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import TypeAlias

import numpy as np

from beam import stats
from beam._core.errors import option
from beam._core.types import Floats, Names
from beam.analysis._reruns import Reruns
from beam.cards import Card
from beam.data._gaps import gaps_last
from beam.data._options import Preparation
from beam.data._scores import Scores
from beam.data._table import MetricTable, Prepared
from beam.mcda._combinations import Alternative, Combinations, Order, attempts
from beam.stats._blocks import Blocks

# The positions under each policy, and the reason for each policy that gave none.
SideBySide: TypeAlias = tuple[dict[str, Floats], dict[str, str]]

MEANINGS_FOR_ONE = {
    "mean": "averaging the available scores",
    "available": "ranking on the available scores",
    "complete": "keeping the largest complete block",
    "worst": "counting gaps as last place",
    "finished": "ranking on the finished runs alone",
    "posterior": "predicting the ranks of the completed table",
}
MEANINGS_FOR_SEVERAL = {
    "mean": MEANINGS_FOR_ONE["mean"],
    "available": "scoring a tool on the metrics that it has",
    "worst": "counting a metric that a tool lacks as worst",
    "impute": "imputing the mean for a metric that a tool lacks",
    "adjusted": "using adjusted ranks across datasets",
    "complete": MEANINGS_FOR_ONE["complete"],
    "last": "counting every gap as last place on its dataset",
    "finished": MEANINGS_FOR_ONE["finished"],
}
POLICY_HEADINGS = {name: name.capitalize() for name in MEANINGS_FOR_ONE | MEANINGS_FOR_SEVERAL}


def applicable_part(metric: MetricTable) -> Blocks:
    """The table for the bounds, without the datasets that apply to no tool."""
    blocks, counts = metric.bounded, metric.counts
    kept = (counts.not_applicable < np.maximum(counts.total, 1)).any(axis=0)
    return blocks if kept.all() else blocks.take(range(blocks.k), np.flatnonzero(kept))


def _counts_failures(data: Prepared) -> bool:
    return data.has_failures and any(part.rule.how != "gap" for part in data.parts)


# Ranks need no scaling, which gaps could prevent.
_FINISHED = {"on_failure": "gap", "fallback": None, "scale": None, "reference": None, "clip": False}


def _side_by_side(runs: Mapping[str, Callable[[], Order]]) -> SideBySide:
    found, skipped = attempts(runs, "Trying the policies")
    by_rank = option("across_datasets", "rank")  # which `gaps` does not take
    reasons = {policy: why.replace(by_rank, "another policy") for policy, why in skipped.items()}
    return {policy: order.positions for policy, order in found.items()}, reasons


def for_one_metric(data: Prepared, j: int) -> SideBySide:
    metric = data.metrics[j]
    reruns, rule = (
        Reruns(data, missing="available"),
        metric.summary.replace("rank", "arithmetic_mean"),
    )
    by_ranks = partial(reruns.leaderboard, metric=metric.id, summary="win_rate", over="datasets")
    runs = {
        "mean": partial(reruns.rank, metrics=metric.id, across_datasets=rule, normalization="rank"),
        **{
            policy: partial(by_ranks, missing=policy)
            for policy in ("available", "complete", "worst")
        },
    }
    if _counts_failures(data):
        runs["finished"] = partial(by_ranks, **_FINISHED)
    return _side_by_side(runs)


def _on_complete_block(data: Prepared, rank: Callable[..., Order]) -> Order:
    lacking = (data.gaps & ~data.gaps.all(axis=0)).any(axis=2)
    tools, datasets = data.scores.tool_names, data.scores.dataset_names
    block = stats.complete_block(
        Blocks(np.where(lacking, np.nan, 0.0), True, tools, datasets, True)
    )
    return rank(
        drop_tools=np.delete(tools, block.tools).tolist(),
        drop_datasets=np.delete(datasets, block.datasets).tolist(),
    )


def _with_gaps_last(data: Prepared) -> Order:
    worst, scores = data.with_missing_last, data.scores
    tables = [gaps_last(worst.metrics[j].bounded).doubled for j in range(len(data.cards))]
    ranks = np.where(data.gaps.all(axis=0), np.nan, np.stack(tables, axis=2))
    table = Scores(ranks, scores.tool_names, scores.dataset_names, scores.metric_ids)
    cards = tuple(Card(metric, "lower_is_better") for metric in scores.metric_ids)
    return Reruns(Prepared(table, cards, Preparation())).rank(
        missing="available", across_datasets="rank"
    )


def for_several_metrics(data: Prepared) -> SideBySide:
    """By SAW with equal weights. A policy is listed only if the table has gaps that it acts on."""
    rank = Reruns(data, missing="available").rank
    by_ranks = partial(rank, across_datasets="rank")
    runs: dict[str, Callable[[], Order]] = {"mean": rank}
    if data.gaps.all(axis=1).any():
        runs = {name: partial(rank, missing=name) for name in ("available", "worst", "impute")}
    some_lack = bool((data.gaps & ~data.gaps.all(axis=0)).any())
    if some_lack or not data.all_finished:
        runs["adjusted"] = by_ranks
    if some_lack:
        runs["complete"] = partial(_on_complete_block, data, by_ranks)
    if some_lack or data.lacking_runs.any():
        runs["last"] = partial(_with_gaps_last, data)
    if _counts_failures(data):
        runs["finished"] = partial(by_ranks, **_FINISHED)
    return _side_by_side(runs)


def first_places(
    positions: Mapping[str, Floats], tools: Names, meanings: Mapping[str, str]
) -> list[str]:
    """Who is first under the policies, in the words of `robustness`."""
    if len(positions) < 2:
        return []
    ways = {"policy": tuple(Alternative(meanings[name], {}) for name in positions)}
    picks = np.arange(len(positions))[:, None]
    entries = "; ".join(f"{policy}, {meanings[policy]}" for policy in positions)
    grid = Combinations(tools, ways, picks, np.array(list(positions.values())), {})
    return [*grid.first_place("when"), f"The policies: {entries}."]


def policy_order(positions: Mapping[str, Floats], tools: Names) -> list[int]:
    """The tools by their mean position over the policies."""
    lead = (
        np.nan_to_num(list(positions.values()), nan=len(tools)).reshape(-1, len(tools)).sum(axis=0)
    )
    return sorted(range(len(tools)), key=lambda i: (lead[i], tools[i]))
