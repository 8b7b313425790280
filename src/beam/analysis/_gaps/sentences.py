"""The methods paragraph of `gaps`."""

import numpy as np

from beam._core.text import listed, percent
from beam.analysis._citations import cite
from beam.analysis._common.sentences import data_sentences
from beam.analysis._gaps.metric_gaps import MetricGaps
from beam.analysis._gaps.policies import MEANINGS_FOR_ONE, MEANINGS_FOR_SEVERAL, leaders
from beam.analysis._gaps.result import GapsReport
from beam.analysis._plan.sentences import posterior
from beam.analysis._present import describe
from beam.analysis._stats import sentences as stats_text
from beam.data._outcomes import RunBlocks
from beam.stats._gap_difficulty import ALPHA


def _policies(result: GapsReport | MetricGaps) -> list[str]:
    meanings = MEANINGS_FOR_ONE if isinstance(result, MetricGaps) else MEANINGS_FOR_SEVERAL
    parts = "; ".join(
        f"{names} when {listed((meanings[policy] for policy in policies), word='or')}"
        for names, policies in leaders(result.positions, result.tool_names).items()
    )
    return [f"First place went to {parts}."] if parts else []


def _gap_test(parts: list[MetricGaps]) -> list[str]:
    if not any(np.isfinite(part.gap_p_value).any() for part in parts):
        return []
    nothing = "no association was found, which does not show that the gaps are random"
    findings = [
        f"the gaps of {listed(tools)}{f' in {part.metric}' if parts[1:] else ''} fell on {kind} "
        "datasets"
        for part in parts
        for kind in ("harder", "easier")
        if (tools := part.flagged(kind == "harder"))
    ]
    return [
        "Dataset difficulty was estimated by a least-squares fit of tool and dataset effects "
        "to the quantiles of the scores, and compared between the datasets that a tool lacked and "
        "those that it had "
        f"by two-sided Mann-Whitney tests{cite('mann1947')} with the normal "
        f"approximation and Holm's adjustment{cite('holm1979')} over tools.",
        f"At α = {ALPHA}, {'; '.join(findings) or nothing}.",
    ]


def _causes_in_bounds(parts: list[MetricGaps]) -> list[str]:
    tables = [part.blocks for part in parts if isinstance(part.blocks, RunBlocks)]
    clauses = []
    if any(table.has_gaps or table.extremes.runs.lacking.any() for table in tables):
        clauses.append("a missing run could have had any score or could have failed")
    if any(table.last.any() for table in tables):
        clauses.append("tools whose runs on a dataset had all failed could be in any order there")
    if any(table.extremes.early.any() for table in tables):
        clauses.append("a time-out under a shorter limit could have had any time beyond that limit")
    return [f"In these bounds, {'; '.join(clauses)}."] if clauses else []


def metric_gaps(result: MetricGaps) -> list[str]:
    if result.is_complete:
        return []
    lines = []
    if len(result.components) > 1:
        lines.append(f"The tools fell into {len(result.components)} groups that shared no dataset.")
    lines += _gap_test([result]) + _policies(result)
    if "finished" in result.positions or (
        "available" in result.positions and result.blocks.has_gaps
    ):
        lines.append(f"For rankings with gaps, {stats_text.ADJUSTED}.")
    lines += stats_text.bounds(result.bounds) + _causes_in_bounds([result])
    if result.posterior and not result.posterior.blocks.has_gaps:
        return [*lines, "No cell was empty, so the predicted mean ranks were the observed ones."]
    return lines + (posterior(result.posterior) if result.posterior else [])


@describe.register
def gaps(result: GapsReport) -> list[str]:
    lines = data_sentences(result, numbers=True)
    if not result.n_gaps and result.prepared.all_finished:
        return lines
    if result.prepared.all_finished:
        shares, what = result.tool_coverage, "had between {} and {} of their possible scores"
    else:
        counts = result.prepared.run_counts
        shares = counts.finished.sum(axis=1) / counts.total.sum(axis=1)
        what = "finished between {} and {} of their runs"
    lines.append(f"The tools {what.format(percent(shares.min()), percent(shares.max()))}.")
    if result.only:
        return lines + metric_gaps(result.only)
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
    return lines + _causes_in_bounds(parts)


@describe.register
def _(result: MetricGaps) -> list[str]:
    return stats_text.data(result.blocks) + metric_gaps(result)
