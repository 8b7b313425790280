"""The methods paragraph of `rank`."""

from beam._core.text import listed
from beam.analysis._citations import cite
from beam.analysis._common.resampling import unit_labels, unit_noun
from beam.analysis._common.sentences import data_sentences
from beam.analysis._mcda import sentences as mcda_text
from beam.analysis._present import describe
from beam.analysis._rank.result import COMBINED, HIDDEN_RESULTS, RunResult
from beam.analysis._rank.sensitivity import Sensitivity
from beam.analysis._stats import sentences as stats_text
from beam.stats._bootstrap import Design

_RULES = {
    "arithmetic_mean": "the arithmetic mean",
    "geometric_mean": "the geometric mean",
    "median": "the median",
    "rank": "the mean rank",
}


def sensitivity(result: Sensitivity) -> list[str]:
    lines = mcda_text.smaa(result.smaa) if result.smaa else []
    return lines + mcda_text.variations(*result.variations().values())


def _summarised(result: RunResult) -> list[str]:
    lines, reduction = [], result.reduction
    if len(reduction.datasets) > 1 or "rank" in reduction.rules:
        rules = mcda_text.per_metric((_RULES[rule] for rule in reduction.rules), result.metric_ids)
        which = "the datasets on which it had a score" if result.n_partial else "the datasets"
        lines.append(f"Each tool's scores were summarised over {which} by {rules}.")
    lines += _adjusted(result)
    if result.n_partial and result.uses_numbers:
        lines.append("Such summaries favour a tool that lacks the harder datasets.")
    return lines + mcda_text.steps(result.result)


def _within_datasets(result: RunResult) -> list[str]:
    return [
        "The tools were first scored within each dataset, as follows.",
        *mcda_text.steps(result.result, per_dataset=True),
        f"The overall composite score was {COMBINED[result.reduction.rules[0]]}.",
        *_adjusted(result),
    ]


def _adjusted(result: RunResult) -> list[str]:
    return [f"The {stats_text.ADJUSTED}.", HIDDEN_RESULTS] if result.adjusted else []


def _pareto(result: RunResult) -> list[str]:
    run, front = result.result, result.pareto
    if front is None or len(run.part_names) < 2 or len(run.tool_names) < 2:
        return []
    names = f" ({listed(front)})" if len(front) <= 10 else ""
    return [
        f"The Pareto front of the {run.plan.part_noun}s held {len(front):,} of the "
        f"{len(run.tool_names):,} tools{names}."
    ]


def _intervals(result: RunResult) -> list[str]:
    if not (ends := result.intervals):
        return []
    i, data = result.result.order[0], result.prepared
    units = unit_noun(Design.of(unit_labels(data, result.options.dataset_groups), data.weights))
    return [
        f"The ranking was repeated on {ends.n_resamples:,} bootstrap resamples of the "
        f"{ends.n_units:,} {units} (seed {result.options.seed}), which gave expanded percentile "
        f"intervals{cite('hesterberg2015')} for each tool separately.",
        f"For {result.top_tool}, the {100 * ends.level:g}% interval was {ends.lower[i]:.3f} to "
        f"{ends.upper[i]:.3f} for the composite score, and {ends.best_rank[i]} to "
        f"{ends.worst_rank[i]} for the rank.",
    ]


@describe.register
def rank(result: RunResult) -> list[str]:
    lines, data = data_sentences(result, numbers=result.uses_numbers), result.prepared
    if any(data.metrics[j].has_target for j in range(len(result.metric_ids))):
        lines.append("Scores with a target were first replaced by their distance from it.")
    return [
        *lines,
        *(_within_datasets if result.per_dataset else _summarised)(result),
        *mcda_text.outcome(result.result),
        *_pareto(result),
        *_intervals(result),
        *(sensitivity(result.sensitivity) if result.sensitivity else []),
    ]


@describe.register
def _(result: Sensitivity) -> list[str]:
    return describe(result.base) + sensitivity(result)
