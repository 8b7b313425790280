"""Warnings about what decides a ranking: one extreme score, or the gaps within datasets."""

import numpy as np

from beam import mcda
from beam._core.errors import option
from beam._core.notes import Note
from beam._core.text import listed, number, plural
from beam._core.types import Floats
from beam.analysis._common.leaders import broken_ties
from beam.data._labels import NO_DATASET
from beam.mcda._per_dataset import PerDataset
from beam.mcda._reduction import Reduction
from beam.stats._ties import competition_ranks, fewer_failures_first, merge_noise

_LINEAR = ("min_max", "zscore", "target_relative", "baseline_relative")
_NARROW = 0.01  # the share of a scale within which the other tools count as squeezed


def _outlier(column: Floats) -> tuple[int, float] | None:
    """The tool that stretches the range, if the others fill under 1% of it, and their share."""
    ordered = np.sort(column[np.isfinite(column)]) / 2
    if len(ordered) < 4 or ordered[0] == ordered[-1]:
        return None
    for rest, extreme in ((ordered[:-1], np.nanargmax), (ordered[1:], np.nanargmin)):
        share = (rest[-1] - rest[0]) / (ordered[-1] - ordered[0])
        if share < _NARROW and len(np.unique(merge_noise(rest[[0, -1]]))) > 1:
            return int(extreme(column)), float(share)
    return None


def extreme_scores(result: mcda.Result, reduction: Reduction) -> list[Note]:
    """A note for each metric whose scale is set by one tool, naming its most extreme cell."""
    notes = []
    for j, criterion in enumerate(result.plan.criteria):
        linear = criterion.normalization in _LINEAR and criterion.bounds == (None, None)
        if not linear or not result.weights[j] or not (found := _outlier(result.matrix[:, j])):
            continue
        (i, share), metric, column = found, criterion.id, result.matrix[:, j]
        if reduction.rules[j] == "rank" or np.ptp(np.delete(result.normalized[:, j], i)) > 0.1:
            continue
        cells = reduction.tensor[i, :, j]
        b = int((np.nanargmax if column[i] == np.nanmax(column) else np.nanargmin)(cells))
        tool, dataset = result.tool_names[i], reduction.datasets[b]
        where = "" if dataset == NO_DATASET else f" on {dataset}"
        text = (
            f"One tool sets the scale of {metric}: {tool} scores {number(cells[b])}{where}, which "
            f"leaves all the other tools within 1% of the range, where the metric hardly separates "
            f"them. {option('normalization', 'rank')} is not affected by extreme scores."
        )
        methods = (
            f"The scale of {metric} was set by an extreme score of {tool}, and the other tools "
            "spanned under 1% of it."
        )
        data = {"tool": tool, "dataset": dataset, "share": share}
        notes.append(Note("extreme_score", text, methods=methods, subject=metric, **data))
    return notes


def failures_decide(result: mcda.Result) -> list[Note]:
    if (failed := result.plan.failed) is None:
        return []
    tied, shares = competition_ranks(result.composite), np.array(list(failed.values()))
    return broken_ties(
        result.tool_names, tied, np.minimum(fewer_failures_first(tied, shares), result.ranks)
    )


_WITHIN = {
    "available": "The weights were rescaled over the metrics that each tool had there.",
    "worst": "These were given the worst normalized score, 0.",
    "impute": "These were given the mean of the other tools, which invents values.",
}
_ACROSS = {
    "worst": "These were given the lowest possible composite score.",
    "impute": "These were given the mean composite score of the dataset, which invents values.",
}


def _absent_tools(pipeline: PerDataset) -> list[Note]:
    plan, gaps = pipeline.plan, np.isnan(pipeline.composites)
    gaps = gaps[:, ~gaps.all(axis=0)]
    if not (count := int(gaps.sum())):
        return []
    tools = [plan.tools[i] for i in np.flatnonzero(gaps.any(axis=1))]
    around = (
        "The ranks were adjusted for these gaps."
        if pipeline.rule == "rank"
        else "Each tool was summarised over its own datasets, on which it met different rivals."
    )
    text = (
        f"In {plural(count, 'case')}, a tool had no score at all on a dataset "
        f"({listed(tools, 5)}). {_ACROSS.get(plan.missing, around)}"
    )
    return [Note("dataset_gaps", text, methods=text, tools=tools, n_gaps=count)]


def per_dataset_gaps(pipeline: PerDataset) -> list[Note]:
    """Notes on the metrics, the scores and the tools that some datasets lack."""
    plan, notes = pipeline.plan, []
    unused = np.asarray(np.isnan(pipeline.tensor).all(axis=0))
    if unused.any():
        metrics = [plan.metrics[j] for j in np.flatnonzero(unused.any(axis=0))]
        text = (
            f"On {plural(int(unused.any(axis=1).sum()), 'dataset')}, no tool had a score for some "
            f"metric ({listed(metrics, 5)}). Such a metric was left out there, and the weights "
            "were rescaled over the others."
        )
        notes.append(Note("metrics_left_out", text, methods=text, metrics=metrics))
    if count := sum(int(np.isnan(ranking.matrix).sum()) for ranking in pipeline.rankings):
        text = (
            f"In {plural(count, 'case')}, a tool lacked a metric that other tools had on the same "
            f"dataset. {_WITHIN[plan.missing]}"
        )
        notes.append(Note("metric_gaps", text, methods=text, policy=plan.missing, n_gaps=count))
    return notes + _absent_tools(pipeline)
