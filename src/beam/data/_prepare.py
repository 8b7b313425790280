"""`prepare`, and the warnings about what it found and about computing on its numbers."""

from collections.abc import Iterator
from itertools import compress
from typing import Literal

import numpy as np

from beam._core.errors import Note, option, warn
from beam._core.text import listed, number, percent, plural
from beam._core.types import Floats, Ints
from beam.cards import Card
from beam.data._failures import (
    badness,
    name_cells,
)
from beam.data._labels import NO_DATASET
from beam.data._options import Preparation
from beam.data._scores import Scores
from beam.data._table import Prepared, Treatment
from beam.data._wording import last_kind, reversals


def _failed_runs(data: Prepared) -> Iterator[Note]:
    ways = {part.rule.how for part in data.parts if part.recorded.failed.any()}
    counts, by_tool = data.run_counts.sums(), data.run_counts.failed.sum(axis=1)
    names = data.scores.tool_names
    order = sorted(np.flatnonzero(by_tool), key=lambda i: (-by_tool[i], names[i]))
    shares = [f"{by_tool[i]:,} of {names[i]}" for i in order]
    if len(rest := order[4:]) > 1:
        shares[4:] = [f"{by_tool[rest].sum():,} of {len(rest):,} other tools"]
    start = f"{counts['failed']:,} of the {counts['total']:,} runs failed: {listed(shares)}."
    if "gap" in ways:
        text = f"{start} They are treated as gaps, so a tool may gain by failing where it is weak."
        methods = "Leaving failed runs out may favour tools that fail where they are weak."
        yield Note("failures_as_gaps", text, methods=methods, runs=counts)
    elif "last" in ways:
        text = f"{start} They count as worse than any score; {option('on_failure')} changes that."
        yield Note("failed_runs", text, runs=counts)


def _missing_runs(data: Prepared) -> Iterator[Note]:
    if not (count := int(data.lacking_runs.sum())):
        return
    start = (
        f"{plural(count, 'run is', 'runs are')} missing where the tool has other runs on the same "
        f"dataset: {name_cells(data.scores, data.lacking_runs > 0, 3)}."
    )
    if data.missing_last:
        text = f"{start} They count as failures, which punishes a run that was simply not made."
    else:
        worst = f", or use {option('missing', 'worst')}" if hasattr(data.options, "missing") else ""
        text = (
            f"{start} Ranks and tests compare each pair of tools on the replicates that both have. "
            f"If those runs failed, say so in a status column{worst}."
        )
    yield Note("missing_runs", text, n_runs=count)


def _unequal_limits(part: Treatment, metric: str, by_pair: bool) -> Iterator[Note]:
    """`by_pair` says that ranks outside tests censor each pair at its own smaller limit."""
    if not part.unequal.any():
        return
    names = [part.scores.dataset_names[d] for d in np.flatnonzero(part.unequal)]
    where = "" if names == [NO_DATASET] else f" on {plural(len(names), 'dataset')}"
    start = f"Time limits differed between runs{where}"
    if part.rule.censors:
        late = int(part.prepared.failed.sum() - part.recorded.failed.sum())
        effect = f"added {plural(late, 'time-out')}" if late else "no finished run exceeded"
        text = (
            f"{start}, so {'for any test, leaderboard or mean ' if by_pair else ''}{metric} was "
            f"censored at the smallest limit of each dataset, which {effect}."
        )
        if by_pair:
            text += (
                " In any other ranks, a time-out lost only to runs that finished within its limit."
            )
        yield Note("censored", text, methods=text, subject=metric, datasets=names, n_runs=late)
    else:
        text = f"{start}, and {metric} was not adjusted for the advantage of a longer limit."
        yield Note("unequal_limits", text, methods=text, subject=metric, datasets=names)


def _rewarded_failures(part: Treatment, metric: str) -> Iterator[Note]:
    if isinstance(part.rule.how, str) or part.zero_is_scaled or part.card is None:
        return
    runs, number = part.recorded, part.rule.how
    worst = runs.by_dataset(np.fmax, badness(runs.value, part.card))
    beaten = (worst > badness(np.array(number), part.card)) & runs.datasets_with(runs.failed)
    if count := int(beaten.sum()):
        text = (
            f"On {plural(count, 'dataset')}, the {metric} of {number:g} that was given to a failed "
            "run was better than that of a run that finished."
        )
        yield Note("failure_beats_score", text, methods=text, subject=metric, n_datasets=count)


def _constant_metrics(data: Prepared) -> Iterator[Note]:
    for j, metric in enumerate(data.metric_ids):
        table = data.metrics[j].values
        if any((np.fmin.reduce(x) < np.fmax.reduce(x)).any() for x in (table[:, :4], table)):
            continue
        compared = ((~np.isnan(table)).sum(axis=0) > 1).any()
        some_last = data.missing_last and np.isnan(table).any()
        if compared and not some_last and not data.metrics[j].runs.last.any():
            text = f"All tools had the same {metric} wherever they were compared."
            yield Note("constant_metric", text, methods=text, subject=metric)


def _scaled_among_others(data: Prepared) -> Iterator[Note]:
    if data.options.scale not in ("min_max", "rank"):
        return
    present = ~np.isnan(data.values)
    if (present.any(axis=1, keepdims=True) & present.any(axis=0) & ~present).any():
        text = (
            "Each dataset was scaled among the tools that had a score there, and these were not "
            "the same tools everywhere."
        )
        yield Note("scaled_with_gaps", text, methods=text)


def preparation_notes(data: Prepared) -> list[Note]:
    notes = [*_constant_metrics(data), *_scaled_among_others(data)]

    notes += [*_failed_runs(data), *_missing_runs(data)]
    for j, table in enumerate(data.metrics):
        for part in table.parts:
            metric = data.scores.metric_ids[part.j]
            notes += _unequal_limits(part, metric, data.metrics[j].is_censored)
            notes += _rewarded_failures(part, metric)
    return notes


def prepare(
    scores: Scores, cards: tuple[Card | None, ...], options: Preparation, one_metric: bool = False
) -> Prepared:
    """Prepare the scores, refusing what cannot be done and warning of what readers should know."""
    data = Prepared(scores, cards, options, one_metric, getattr(options, "missing", "") == "worst")
    _ = data.weights, data.values  # These raise if the options do not fit the table.
    warn(preparation_notes(data))
    return data


_FAR_LARGER = 10  # how many times the usual spread of scores a dataset must have to dominate
_FAR_APART = 100  # the ratio of the sizes of scores at which datasets are on different scales
_USES = {
    "mean": "The mean of",
    "differences": "The test of differences in",
    "variance": "The decomposition of the variance of",
}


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
