"""Warnings for analyses that compute on numbers, and not only on ranks."""

from itertools import compress
from typing import Literal

import numpy as np

from beam._core.errors import option, warn
from beam._core.notes import Note
from beam._core.text import listed, number, percent, plural
from beam._core.types import Floats, Ints
from beam.analysis._common.wording import last_kind
from beam.data._failures import name_cells
from beam.data._outcomes import RunBlocks
from beam.data._table import Prepared

_FAR_LARGER = 10  # how many times the usual spread of scores a dataset must have to dominate
_FAR_APART = 100  # the ratio of the sizes of scores at which datasets are on different scales
_USES = {
    "mean": "The mean of",
    "differences": "The test of differences in",
    "variance": "The decomposition of the variance of",
}


def reversals(data: Prepared, j: int) -> tuple[int, str]:
    """How often the means of two cells and their outcome disagree, and the first such pair."""
    count, example = 0, ""
    if not isinstance(blocks := data.metrics[j].tested, RunBlocks):
        return count, example
    merit = blocks.values if blocks.higher_is_better else -blocks.values
    for d, outcome in blocks.pair_outcomes():
        losers, winners = np.nonzero((outcome == -1) & np.greater.outer(merit[:, d], merit[:, d]))
        if len(losers) and not count:
            tools = blocks.tools
            example = f"{tools[losers[0]]} over {tools[winners[0]]} on {blocks.datasets[d]}"
        count += len(losers)
    return count, example


def _means_of_survivors(data: Prepared, j: int) -> list[Note]:
    (count, example), metric = reversals(data, j), data.metric_ids[j]
    if not count:
        return []
    fact = (
        f"In {plural(count, 'comparison')} of two tools on a dataset, the means of {metric} over "
        "the available runs favoured the tool that was worse on the runs that both had"
    )
    text = f"{fact}, such as {example}. This summary uses the means."
    methods = f"{fact}."
    return [Note("means_reverse_pairs", text, methods=methods, subject=metric, n_pairs=count)]


def _without_stand_in(data: Prepared, j: int) -> list[Note]:
    runs, metric = data.metrics[j].runs, data.metric_ids[j]
    empty = runs.datasets_with(runs.last & np.isnan(runs.value))
    if not (names := list(compress(data.scores.dataset_names, empty))):
        return []
    text = (
        f"No run finished on {listed(names, 4)}, so no {metric} can stand in for the failures "
        "there, and summaries of the scores leave them out."
    )
    return [Note("no_finished_run", text, methods=text, subject=metric, datasets=names)]


def _worst_score_stands_in(data: Prepared, j: int) -> list[Note]:
    runs, metric = data.metrics[j].runs, data.metric_ids[j]
    filled = runs.last & ~np.isnan(runs.value)
    if "worst" not in data.metrics[j].stand_ins or not filled.any():
        return []
    scores = np.where(runs.last, np.nan, runs.value)
    flat = runs.by_dataset(np.fmin, scores) == runs.by_dataset(np.fmax, scores)
    effect = "can flatter a tool that fails"
    if count := int((flat & runs.datasets_with(filled)).sum()):
        effect += f", and on {plural(count, 'dataset')} it ties a failure with the best score"
    text = (
        f"The worst finished {metric} of a dataset stands in for a {last_kind(data)} run "
        f"({name_cells(data.scores, runs.count(filled) > 0, 3)}). That {effect}."
    )
    if any(part.rule.is_time for part in data.metrics[j].parts):
        text += f" To use the time limit, give it with {option('limit')} when the table is read."
    elif data.has_failures:
        text += f" To set the penalty, give {option('on_failure')} a number."
    methods = f"Letting the worst finished {metric} stand in {effect}."
    return [Note("failures_as_worst_score", text, methods=methods, subject=metric, n_tied=count)]


def _zero_stands_in(data: Prepared, j: int) -> list[Note]:
    """Under a scaling from 0 to 1, a failure is 0, and finished runs may have no more than that."""
    runs, metric = data.metrics[j].runs, data.metric_ids[j]
    if "zero" not in data.metrics[j].stand_ins:
        return []
    scores = runs.where(~runs.last).means
    lowest = np.fmin.reduce(scores).round(12)[runs.datasets_with(runs.last)]
    if not (count := int((lowest <= 0).sum())):
        return []
    text = (
        f"On {plural(count, 'dataset')}, the scaled {metric} of 0 that stood in for "
        f"a {last_kind(data)} run was no worse than the mean of some tool's finished runs, which "
        "can flatter a tool that fails."
    )
    return [Note("failures_as_zero", text, methods=text, subject=metric, n_datasets=count)]


def warn_of_numbers(data: Prepared, j: int = 0) -> None:
    """Warn of what one number per cell hides about the failed and missing runs of metric j."""
    for notes in (_without_stand_in, _worst_score_stands_in, _zero_stands_in, _means_of_survivors):
        warn(notes(data, j))


def _dominant(spreads: Floats) -> Ints:
    """The one or two datasets whose scores differ more than those of all the others together."""
    order = np.argsort(-spreads, kind="stable")
    for count in (1, 2):
        top, rest = spreads[order[:count]], spreads[order[count:]]
        if (
            rest.any()
            and top.sum() > rest.sum()
            and top[-1] >= _FAR_LARGER * np.median(rest[rest > 0])
        ):
            return order[:count]
    return order[:0]


def _unequal_scales(data: Prepared, j: int) -> tuple[str, list[str]]:
    """A clause that says how the scales of the datasets differ, if they do, and which dominate."""
    values = np.where(np.isfinite(data.metrics[j].values), data.metrics[j].values, np.nan)
    spreads = np.nan_to_num(np.fmax.reduce(values) - np.fmin.reduce(values))
    if len(top := _dominant(spreads)):
        names = [data.scores.dataset_names[d] for d in top]
        share = percent(spreads[top].sum() / spreads.sum())
        return f"{listed(names)} alone accounted for {share} of the spread between tools", names
    if len(data.metrics[j].parts) > 1:
        return "the datasets used different metrics", []
    sizes = np.fmin.reduce(abs(values))[spreads > 0]
    if data.metrics[j].card.comparable is False and len(sizes := sizes[sizes > 0]):
        low, high = np.quantile(sizes, [0.1, 0.9], method="nearest")
        if high >= _FAR_APART * low:
            span = f"{number(sizes.min(), 3)} to {number(sizes.max(), 3)}"
            return f"the smallest score of a dataset ranged from {span}", []
    return "", []


def warn_if_units_decide(
    data: Prepared, j: int, what: Literal["mean", "differences", "variance"]
) -> None:
    """Warn if a computation on the raw scores depends on the units of the datasets."""
    if data.metrics[j].card.comparable:
        return
    clause, names = _unequal_scales(data, j)
    if not clause:
        return
    metric = data.metric_ids[j]
    subject = f"{_USES[what]} {metric}"
    positive = not (data.metrics[j].values <= 0).any() and len(data.metrics[j].parts) == 1
    cures = [option("scale", "min_max"), option("scale", "rank")]
    if positive:
        ratio = f"{option('scale', 'ratio')} (and a {option('reference')})"
        cures.insert(0, ratio if what == "mean" else option("scale", "log"))
    text = (
        f"{subject} depends on the units of the datasets: {clause}. Put the datasets on one scale "
        f"with {listed(cures, word='or')}."
    )
    methods = f"{subject} gave more weight to datasets on larger scales: {clause}."
    warn([Note("units_decide", text, methods=methods, subject=metric, datasets=names, use=what)])
