"""The tools' positions under each way to treat the gaps, side by side."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from itertools import compress
from typing import TypeAlias

import numpy as np

from beam import stats
from beam._core.errors import BeamError, collecting
from beam._core.text import listed
from beam._core.types import Floats, Ints, Names
from beam.analysis._rank.compute import rank
from beam.cards import Card
from beam.data._gaps import gaps_last, treat_gaps
from beam.data._options import Preparation
from beam.data._scores import Scores
from beam.data._table import Prepared
from beam.mcda._reduce import check_summable, summarise
from beam.stats._blocks import Blocks
from beam.stats._ties import competition_ranks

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


def _side_by_side(runs: Mapping[str, Callable[[], Floats]]) -> SideBySide:
    results, skipped = {}, {}
    with collecting():
        for name, run in runs.items():
            try:
                results[name] = run()
            except BeamError as error:
                skipped[name] = str(error).splitlines()[0]
    return results, skipped


def _spread(places: Ints, some: Names, tools: Names) -> Floats:
    """The positions of some tools, among all; NaN for the others."""
    out = np.full(len(tools), np.nan)
    out[np.isin(tools, some)] = places
    return out


def scored_part(blocks: Blocks) -> Blocks:
    """The table without the datasets on which no tool has a result."""
    if blocks.sizes.all():
        return blocks
    return blocks.take(range(blocks.k), np.flatnonzero(blocks.sizes))


def _counts_failures(data: Prepared) -> bool:
    return data.has_failures and any(part.rule.how != "gap" for part in data.parts)


def for_one_metric(data: Prepared, j: int) -> SideBySide:
    card, tools = data.metrics[j].card, data.scores.tool_names

    def by_summary() -> Floats:
        blocks = scored_part(data.metrics[j].tested)
        rule = data.metrics[j].summary.replace("rank", "arithmetic_mean")
        data.metrics[j].require_summary(rule, "ranks")
        check_summable(blocks.values, rule, blocks.tools, blocks.datasets, card.id)
        merit = summarise(blocks.values, rule) * (1 if blocks.higher_is_better else -1)
        known = ~np.isnan(merit)
        if not known.any():
            raise BeamError("No run finished.")
        places = competition_ranks(merit[known] / (abs(merit[known]).max() or 1))
        return _spread(places, tuple(np.array(tools)[known]), tools)

    def under(policy: str, prepared: Prepared) -> Floats:
        part = treat_gaps(scored_part(prepared.metrics[j].bounded), policy)
        return _spread(competition_ranks(-stats.adjusted_ranks(part)), part.tools, tools)

    runs: dict[str, Callable[[], Floats]] = {
        "mean": by_summary,
        "available": partial(under, "available", data),
        "complete": partial(under, "complete", data),
        "worst": partial(under, "worst", data.with_missing_last),
    }
    if _counts_failures(data):
        runs["finished"] = partial(under, "available", data.with_failures_as_gaps)
    return _side_by_side(runs)


def _places(data: Prepared, missing: str = "available", across: str = "card") -> Floats:
    """The positions by SAW with equal weights. NaN for a tool that `available` cannot score."""
    scores = data.scores
    if missing == "available":
        scores = scores.select(
            tools=list(compress(scores.tool_names, (~data.gaps).sum(axis=(1, 2))))
        )
    ranking = rank(
        scores,
        sensitivity=False,
        missing=missing,
        across_datasets=across,
        cards=list(filter(None, data.cards)),
        **{name: getattr(data.options, name) for name in Preparation.__struct_fields__},
    )
    return _spread(ranking.result.ranks, scores.tool_names, data.scores.tool_names)


def _on_complete_block(data: Prepared) -> Floats:
    scores, lacking = data.scores, (data.gaps & ~data.gaps.all(axis=0)).any(axis=2)
    labels = scores.tool_names, scores.dataset_names
    block = stats.complete_block(Blocks(np.where(lacking, np.nan, 0.0), True, *labels, True))
    part = scores._take([block.tools.tolist(), block.datasets.tolist(), range(len(data.cards))])
    places = _places(replace(data, scores=part), across="rank")
    return _spread(places.astype(int), part.tool_names, scores.tool_names)


def _with_gaps_last(data: Prepared) -> Floats:
    worst, scores = data.with_missing_last, data.scores
    tables = [gaps_last(worst.metrics[j].bounded).doubled for j in range(len(data.cards))]
    ranks = np.where(data.gaps.all(axis=0), np.nan, np.stack(tables, axis=2))
    table = Scores(ranks, scores.tool_names, scores.dataset_names, scores.metric_ids)
    cards = tuple(Card(metric, "lower_is_better") for metric in scores.metric_ids)
    return _places(Prepared(table, cards, Preparation()), across="rank")


def for_several_metrics(data: Prepared) -> SideBySide:
    """By SAW with equal weights. A policy is listed only if the table has gaps that it acts on."""
    runs: dict[str, Callable[[], Floats]] = {"mean": partial(_places, data)}
    if data.gaps.all(axis=1).any():
        runs = {name: partial(_places, data, name) for name in ("available", "worst", "impute")}
    some_lack = bool((data.gaps & ~data.gaps.all(axis=0)).any())
    if some_lack or not data.all_finished:
        runs["adjusted"] = partial(_places, data, across="rank")
    if some_lack:
        runs["complete"] = partial(_on_complete_block, data)
    if some_lack or data.lacking_runs.any():
        runs["last"] = partial(_with_gaps_last, data)
    if _counts_failures(data):
        runs["finished"] = partial(_places, data.with_failures_as_gaps, across="rank")
    return _side_by_side(runs)


def policy_order(positions: Mapping[str, Floats], tools: Names) -> list[int]:
    """The tools by their mean position over the policies."""
    lead = (
        np.nan_to_num(list(positions.values()), nan=len(tools)).reshape(-1, len(tools)).sum(axis=0)
    )
    return sorted(range(len(tools)), key=lambda i: (lead[i], tools[i]))


def leaders(positions: Mapping[str, Floats], tools: Names) -> dict[str, list[str]]:
    """Who comes first, with the policies under which they do."""
    found: dict[str, list[str]] = {}
    for policy, places in positions.items():
        found.setdefault(listed(tools[i] for i in np.flatnonzero(places == 1)), []).append(policy)
    return found


def first_places(positions: Mapping[str, Floats], tools: Names) -> list[str]:
    found = leaders(positions, tools)
    parts = "; ".join(f"{leader} under {listed(policies)}" for leader, policies in found.items())
    opening = "First place depends on the policy" if len(found) > 1 else "First place"
    return [f"{opening}: {parts}."] if found else []


def legend(positions: Mapping[str, Floats], meanings: Mapping[str, str]) -> list[str]:
    entries = "; ".join(f"{policy}, {meanings[policy]}" for policy in positions)
    return [f"The policies: {entries}."] if positions else []
