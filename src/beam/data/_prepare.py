"""`prepare`, and the warnings about what it found and about computing on its numbers."""

from collections.abc import Iterator

import numpy as np

from beam._core.errors import Fact, Note, option, warn
from beam._core.text import listed, plural
from beam.cards import Card
from beam.data._failures import badness
from beam.data._labels import NO_DATASET
from beam.data._options import Preparation
from beam.data._scaling import on_unequal_scales
from beam.data._scores import Scores
from beam.data._table import MetricTable, Prepared, Treatment


def failures_as_gaps(data: Prepared) -> Note:
    text = "Failed runs are treated as gaps, so a tool may gain by failing where it is weak."
    methods = "Leaving failed runs out may favour tools that fail where they are weak."
    return Note("failures_as_gaps", text, methods=methods, runs=data.run_counts.sums())


def _unequal_limits(part: Treatment, metric: str, by_pair: bool) -> Iterator[Note]:
    """`by_pair` says that ranks outside tests censor each pair at its own smaller limit."""
    if not part.unequal.any():
        return
    names = [part.scores.dataset_names[d] for d in np.flatnonzero(part.unequal)]
    where = "" if names == [NO_DATASET] else f" on {plural(len(names), 'dataset')}"
    start = f"Time limits differed between runs{where}"
    if part.rule.censors:
        late = part.n_late
        effect = f"added {plural(late, 'time-out')}" if late else "no finished run exceeded"
        text = (
            f"{start}, so {'for any test, leaderboard or mean ' if by_pair else ''}{metric} was "
            f"censored at the smallest limit of each dataset, which {effect}."
        )
        if by_pair:
            text += (
                " In any other ranks, a time-out lost only to runs that finished within its limit."
            )
        yield Fact("censored", text, methods=text, subject=metric, datasets=names, n_runs=late)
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
    for metric in data.metrics:
        table = metric.values
        varies = (np.fmin.reduce(table) < np.fmax.reduce(table)).any()
        compared = ((~np.isnan(table)).sum(axis=0) > 1).any()
        some_last = data.missing_last and np.isnan(table).any()
        if compared and not (varies or some_last or metric.runs.last.any()):
            text = f"All tools had the same {metric.id} wherever they were compared."
            yield Note("constant_metric", text, methods=text, subject=metric.id)


def _zero_times(data: Prepared) -> Iterator[Note]:
    """A run that stopped at once is often recorded as a time of 0."""
    for metric in (x for x in data.metrics if x.has_direction and x.card.is_time and x.has_zeros):
        zeros = metric.values <= 0
        tools = listed(np.array(data.scores.tool_names)[zeros.any(axis=1)], 4)
        count = plural(int(zeros.sum()), "score")
        text = f"A {metric.label} of 0 counted as the fastest, in {count} of {tools}."
        advice = " If those runs failed, record them as failures."
        yield Note("zero_times", text + advice, methods=text, subject=metric.id)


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


def prepare(
    scores: Scores, cards: tuple[Card | None, ...], options: Preparation, one_metric: bool = False
) -> Prepared:
    """Prepare the scores, refusing what cannot be done and warning of what readers should know."""
    data = Prepared(scores, cards, options, one_metric, getattr(options, "missing", "") == "worst")
    _ = data.weights, data.values  # These raise if the options do not fit the table.
    notes = [*_constant_metrics(data), *_scaled_among_others(data)]
    notes += () if getattr(options, "shift", 0) else _zero_times(data)
    if any(part.rule.how == "gap" and part.recorded.failed.any() for part in data.parts):
        notes.append(failures_as_gaps(data))
    for table in data.metrics:
        for part in table.parts:
            metric = scores.metric_ids[part.j]
            notes += _unequal_limits(part, metric, table.is_censored)
            notes += _rewarded_failures(part, metric)
    warn(notes)
    return data


def warn_if_units_decide(metric: MetricTable, what: str) -> None:
    """Warn if a computation that the user chose, such as "The mean", depends on the units."""
    if not (metric.units_decide and (on_unequal_scales(metric.values) or metric.merged)):
        return
    scales = ["log"] * metric.is_positive + ["min_max", "rank"]
    fact = f"{what} of {metric.id} gives more weight to the datasets that have larger units."
    cures = listed((option("scale", scale) for scale in scales), word="or")
    text = f"{fact} Put the datasets on one scale with {cures}."
    warn([Note("units_decide", text, methods=fact, subject=metric.id)])
