"""Methods sentences for rank, compare, gaps and difficulty."""

import numpy as np

from beam import stats
from beam._core.text import listed, percent, plural
from beam.analysis import (
    Comparison,
    DifficultyReport,
    GapsReport,
    MetricGaps,
    RunResult,
    Sensitivity,
)
from beam.analysis._coverage import DISTORTED
from beam.analysis._manifest import Workflow
from beam.analysis._metric_gaps import ALPHA
from beam.analysis._policies import MEANINGS_FOR_ONE, MEANINGS_FOR_SEVERAL, leaders
from beam.analysis._rank import HIDDEN_RESULTS
from beam.cards import Card
from beam.io._scores import NO_DATASET
from beam.publish import _describe_mcda as mcda_text
from beam.publish import _describe_stats as stats_text
from beam.publish._describe_mcda import ALL
from beam.publish._references import cite, key_of

_RULES = {
    "arithmetic_mean": "the arithmetic mean",
    "geometric_mean": "the geometric mean",
    "median": "the median",
    "rank": "the mean rank",
}


def _metrics(cards: tuple[Card, ...]) -> list[str]:
    ways: dict[str, list[str]] = {}
    for card in cards:
        way = (
            f"values nearer to {card.target or 0:g}"
            if card.polarity == "target_value"
            else f"{card.polarity.partition('_')[0]} values"
        )
        key = key_of(card.citation)
        source = cite(key) if key else f" ({card.citation})" * bool(card.citation)
        ways.setdefault(way, []).append(card.id + source * (len(cards) <= 6))
    text = "; ".join(f"{way} are better for {listed(names, ALL)}" for way, names in ways.items())
    return [f"{text[0].upper()}{text[1:]}."] if text else []


def _data(result: Workflow) -> list[str]:
    scores = result._scores
    k, n, m = scores.values.shape
    gaps = np.isnan(scores.values)
    datasets = f" on {plural(n, 'dataset')}" * (scores.dataset_names != (NO_DATASET,))
    missing = (
        f"{int(gaps.sum()):,} of the {gaps.size:,} scores ({percent(gaps.mean())}) were"
        if gaps.any()
        else "no score was"
    )
    lines = [
        f"We analysed {plural(k, 'tool')}{datasets} with {plural(m, 'metric')}; {missing} missing."
    ]
    excluded = [
        f"{plural(len(names), f'further {noun}')} ({listed(names)})"
        for noun in ("tool", "dataset")
        if (names := scores._origin.left_out.get(noun))
    ]
    if excluded:
        lines.append(f"We had first excluded {listed(excluded)}.")
    if replicates := scores._origin.replicates:
        counts = listed(dict.fromkeys(replicates), word="to")
        lines.append(
            f"Each score was the mean of {counts} replicates, rounded to 12 significant digits; "
            "replicates were not counted as datasets."
        )
    return lines + _metrics(result._cards)


def sensitivity(result: Sensitivity) -> list[str]:
    lines = mcda_text.smaa(result.smaa) if result.smaa else []
    return lines + mcda_text.variations(*result._variations().values())


def rank(result: RunResult) -> list[str]:
    lines, reduction = _data(result), result._reduction
    if any(card.polarity == "target_value" for card in result._cards):
        lines.append("Scores with a target were first replaced by their distance from it.")
    if len(reduction.datasets) > 1 or "rank" in reduction.rules:
        rules = mcda_text.per_metric((_RULES[rule] for rule in reduction.rules), result.metric_ids)
        which = "the datasets on which it had a score" if result._partial else "the datasets"
        lines.append(f"Each tool's scores were summarised over {which} by {rules}.")
    if result._adjusted:
        lines += [f"The {stats_text.ADJUSTED}.", HIDDEN_RESULTS]
    if result._partial and set(reduction.rules) != {"rank"}:
        found = [
            m
            for m in result.metric_ids
            if any(w.startswith(f"{DISTORTED} {m}:") for w in result.warnings)
        ]
        lines.append(
            "Such summaries favour a tool that lacks the harder datasets"
            + f"; for {listed(found, ALL)} the order of some tools "
            "differed from that on the datasets that they shared" * bool(found) + "."
        )
    return (
        lines
        + mcda_text.ranking(result.result)
        + (sensitivity(result.sensitivity) if result.sensitivity else [])
    )


def compare(result: Comparison) -> list[str]:
    lines, blocks = _data(result), result._blocks
    left = [
        f"{plural(len(names), noun)} ({listed(names, 8)})"
        for noun, names in (("tool", result.left_out_tools), ("dataset", result.left_out_datasets))
        if names
    ]
    policy = result.missing if result._given.has_gaps else None
    if policy == "complete":
        lines.append(
            "The analysis was restricted to a block without gaps, chosen to hold as many "
            f"scores as possible, of {blocks.size_text()}; this left out {listed(left)}."
        )
    elif left:
        lines.append(f"For lack of scores to compare, {listed(left)} could not be used.")
    if policy == "worst":
        lines.append(
            "A missing score was counted as a tie for last place, which treats every gap as a "
            "failure."
        )
    elif policy == "available":
        lines.append("No missing score was imputed.")
    lines.append(stats_text.RANKED)
    if isinstance(test := result.omnibus.test, stats.FriedmanResult | stats.SkillingsMackResult):
        lines += stats_text.omnibus(test)
    if blocks.has_gaps:
        lines.append(f"The {stats_text.ADJUSTED}.")
    best = result.mean_ranks.min()
    first = [result.tool_names[i] for i in result._order if result.mean_ranks[i] == best]
    lines.append(f"{listed(first)} had the best {result._rank_name} ({best:.2f}).")
    lines += stats_text.pairwise(result.pairwise)
    if blocks.k > 2 and (against := result._reversed_pairs):
        lines.append(f"The pairwise tests favoured {against}, against the order of the mean ranks.")
    if blocks.has_gaps and blocks.k == 2:
        lines.append(stats_text.GAPS_AT_RANDOM)
    return lines + (stats_text.intervals(result.intervals) if result.intervals else [])


def _policies(result: GapsReport | MetricGaps) -> list[str]:
    meanings = MEANINGS_FOR_ONE if isinstance(result, MetricGaps) else MEANINGS_FOR_SEVERAL
    parts = "; ".join(
        f"{names} when {listed((meanings[policy] for policy in policies), word='or')}"
        for names, policies in leaders(result.positions, result.tool_names).items()
    )
    return [f"First place went to {parts}."] * bool(parts)


def _gap_test(parts: list[MetricGaps]) -> list[str]:
    if not any(np.isfinite(part.gap_p_value).any() for part in parts):
        return []
    nothing = "no association was found, which does not show that the gaps are random"
    findings = [
        f"the gaps of {listed(tools)}{f' in {part.metric}' * (len(parts) > 1)} fell on {kind} "
        "datasets"
        for part in parts
        for kind in ("harder", "easier")
        if (tools := part._flagged(kind == "harder"))
    ]
    return [
        "Dataset difficulty was estimated by a least-squares fit of tool and dataset effects "
        "to the "
        "quantiles of the scores, and compared between the datasets that a tool lacked and those "
        f"that it had by two-sided Mann-Whitney tests{cite('mann1947')} with the normal "
        f"approximation and Holm's adjustment{cite('holm1979')} over tools.",
        f"At α = {ALPHA}, {'; '.join(findings) or nothing}.",
    ]


def metric_gaps(result: MetricGaps) -> list[str]:
    if not result._blocks.has_gaps:
        return []
    groups = [f"The tools fell into {len(result.components)} groups that shared no dataset."] * (
        len(result.components) > 1
    )
    adjusted = [f"For the ranking on the available scores, {stats_text.ADJUSTED}."] * (
        "available" in result.positions
    )
    return (
        groups
        + _gap_test([result])
        + _policies(result)
        + adjusted
        + stats_text.bounds(result.bounds)
    )


def gaps(result: GapsReport) -> list[str]:
    lines = _data(result)
    if not result.n_gaps:
        return lines
    shares = result.tool_coverage
    lines.append(
        f"The tools had between {percent(shares.min())} and {percent(shares.max())} of their "
        "possible scores."
    )
    if result._only:
        return lines + metric_gaps(result._only)
    parts = list(result.by_metric.values())
    lines += _gap_test(parts)
    if result.positions:
        lines.append(
            "The tools were ranked over all metrics by simple additive "
            f"weighting{cite('fishburn1967')} with equal weights, under several treatments of "
            "the gaps."
        )
    lines += _policies(result)
    if parts:
        k = len(result.tool_names)
        sure = [part.bounds.always_better.sum() / (k * (k - 1) / 2) for part in parts]
        span = listed(dict.fromkeys([percent(min(sure)), percent(max(sure))]), word="to")
        lines.append(
            f"Depending on the metric, the order of mean ranks held for {span} of the pairs of "
            "tools whatever the values of the missing scores."
        )
    return lines


def difficulty(result: DifficultyReport) -> list[str]:
    lines = (
        _data(result)
        + mcda_text.pooling(result.discrimination._pooled)
        + mcda_text.discrimination(result.discrimination)
    )
    return lines + (mcda_text.concordance(result.concordance) if result.concordance else [])
