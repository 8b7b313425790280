"""The rules by which failed runs enter an analysis."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from beam._core import checks
from beam._core.errors import BeamError, Fact, option, warn
from beam._core.text import listed, plural
from beam._core.types import Floats, Mask
from beam.cards import Card, Registry
from beam.cards._registry import find_metric
from beam.data._labels import NO_DATASET
from beam.data._options import Preparation
from beam.data._scores import Scores
from beam.stats._max_t import has_binary_scores
from beam.stats._runs import NOT_APPLICABLE, NOT_RUN, OK, TIMEOUT, UNKNOWN, Runs

PENALTIES = {"par2": 2, "par10": 10}


@dataclass(frozen=True)
class Rule:
    """How the failures of one metric are counted."""

    how: str | float  # a word of `on_failure`, or a number
    is_time: bool = False  # whether the time limit applies to the metric
    fallback: int | None = None  # the index of the tool that stands in

    @property
    def censors(self) -> bool:
        """Whether unequal limits are made equal before the rule is applied."""
        return self.is_time and self.how not in ("gap", "fallback")


def name_cells(scores: Scores, cells: Mask, most: int = 4) -> str:
    """'A on d1 and B on d2', from a tool by dataset mask."""
    tools, datasets = scores.tool_names, scores.dataset_names
    found = np.argwhere(cells)
    names = [
        tools[i] if datasets == (NO_DATASET,) else f"{tools[i]} on {datasets[d]}"
        for i, d in found[:most]
    ]
    return listed([*names, f"{len(found) - most:,} more"] if len(found) > most else names)


def _given_by_metric(scores: Scores, given: Mapping[str, str | float]) -> dict[int, str | float]:
    """The entries by position. The mapping may also name metrics that were left out."""
    registry, others, found = Registry(), scores._origin.left_out.get("metric", ()), {}
    for name, how in given.items():
        if (j := find_metric(name, scores.metric_ids, registry)) is not None:
            found[j] = how
        elif find_metric(name, others, registry) is None:
            checks.position(name, scores.metric_ids, "metric")
    return found


def _may_be_time(card: Card) -> bool:
    unknown = Registry().find(card.id) is None
    return card.polarity == "lower_is_better" and (card.is_time or unknown)


def _ways(
    scores: Scores, cards: tuple[Card | None, ...], options: Preparation
) -> list[str | float]:
    """`on_failure` for each metric. A penalty that is given for all applies to the times alone."""
    given = options.on_failure
    if isinstance(given, Mapping):
        by_position = _given_by_metric(scores, given)
        return [by_position.get(j, "last") for j in range(len(cards))]
    times = [card is not None and card.is_time for card in cards]
    if given in PENALTIES and any(times):
        return [given if is_time else "last" for is_time in times]
    return [given] * len(cards)


def failure_rules(
    scores: Scores, cards: tuple[Card | None, ...], options: Preparation
) -> tuple[Rule, ...]:
    """The checked rule of each metric."""
    ways = _ways(scores, cards, options)
    fallback = None
    if options.fallback is not None:
        fallback = checks.position(options.fallback, scores.tool_names, "tool")
    if "fallback" in ways and fallback is None:
        raise BeamError(
            f"{option('on_failure', 'fallback')} needs the tool that stands in for a failed run. "
            f"Name it with {option('fallback')}."
        )
    if fallback is not None and not options.uses_fallback():
        raise BeamError(
            f"{option('fallback')} is only used with {option('on_failure', 'fallback')}."
        )
    rules = []
    for card, how in zip(cards, ways, strict=True):
        if card is not None and how in PENALTIES and not _may_be_time(card):
            raise BeamError(
                f"{option('on_failure', how)} counts a failure as a multiple of the time limit, "
                f"but {card.id} is not a running time. Give a number, or a rule for each metric."
            )
        is_time = card is not None and card.is_time and card.polarity == "lower_is_better"
        rules.append(Rule(how, is_time or how in PENALTIES, fallback))
    return tuple(rules)


def _with_absent_runs(runs: Runs) -> Runs:
    """Add a missing run wherever a tool lacks a replicate that most other tools have there.

    That needs replicates to be paired, so most of the tool's own must be of that kind too.
    """
    listed = runs.counts
    if np.isin(listed, (0, len(runs.replicate_names))).all():
        return runs
    slot, dataset, replicate = runs.slots()
    holders, others = np.bincount(slot), (listed > 0).sum(axis=0) - 1
    paired = 2 * runs.count(2 * (holders[slot] - 1) > others[runs.dataset]) > listed
    usual = np.flatnonzero((2 * holders > others[dataset]) & (holders <= others[dataset]))
    column = np.full(len(holders), len(usual))
    column[usual] = np.arange(len(usual))
    has = np.zeros((runs.shape[0], len(usual) + 1), bool)
    has[runs.tool, column[slot]] = True
    tool, which = np.nonzero(paired[:, dataset[usual]] & ~has[:, :-1])
    cell, names = tool * runs.shape[1] + dataset[usual[which]], runs.replicate_names
    absent = Runs.of(runs.shape, cell, np.nan, NOT_RUN, replicate[usual[which]], names)
    return Runs.joined([runs, absent])


def _without_unmeasured_failures(runs: Runs) -> Runs:
    """Where other tools' runs show that a dataset lacks this metric, a failure is no result."""
    if not runs.failed.any():
        return runs
    blank = runs.datasets_with(np.isin(runs.status, (UNKNOWN, NOT_APPLICABLE)))
    unmeasured = blank & ~runs.datasets_with(runs.status == OK)
    status = np.where(runs.failed & unmeasured[runs.dataset], UNKNOWN, runs.status)
    return replace(runs, status=status.astype(np.int8))


def recorded_runs(scores: Scores, j: int) -> Runs:
    """The runs of metric j as they ended, with an entry for each absent run too."""
    return _with_absent_runs(_without_unmeasured_failures(scores._runs.of_metric(j)))


def unequal_limits(runs: Runs) -> Mask:
    """The datasets on which limits differ. They matter only if some run has timed out."""
    if not (runs.status == TIMEOUT).any():
        return np.zeros(runs.shape[1], bool)
    return runs.by_dataset(np.fmin, runs.limit) < runs.by_dataset(np.fmax, runs.limit)


def censored(runs: Runs) -> Runs:
    """The runs as they would have ended under the smallest limit of their dataset."""
    affected = unequal_limits(runs)[runs.dataset]
    if not affected.any():
        return runs
    limit = np.where(affected, runs.by_dataset(np.fmin, runs.limit)[runs.dataset], runs.limit)
    late = affected & (runs.value > limit)
    status = np.where(late, TIMEOUT, runs.status).astype(np.int8)
    return replace(runs, value=np.where(late, np.nan, runs.value), status=status, limit=limit)


def known_limits(runs: Runs) -> Floats:
    """Each run's limit: its own, else that of its dataset, else the only one in the table."""
    lowest = runs.by_dataset(np.fmin, runs.limit)
    if (only := np.fmin.reduce(lowest)) == np.fmax.reduce(runs.limit, initial=-np.inf):
        return np.full(len(runs.limit), only)
    return np.where(np.isnan(runs.limit), lowest[runs.dataset], runs.limit)


def _penalties(runs: Runs, how: str, scores: Scores) -> Floats:
    limits = known_limits(runs)
    if (unknown := runs.failed & ~np.isfinite(limits)).any():
        raise BeamError(
            f"{option('on_failure', how)} needs the time limit, which is not known for "
            f"{name_cells(scores, runs.count(unknown) > 0)}. Give it with {option('limit')} when "
            "the table is read."
        )
    return PENALTIES[how] * limits


def _fallback_scores(runs: Runs, tool: int, scores: Scores, metric: str) -> Floats:
    """The fallback's score in the same replicate or, if it has none there, its mean."""
    slot, dataset, _ = runs.slots()
    by_slot, own = np.full(len(dataset), np.nan), runs.tool == tool
    by_slot[slot[own]] = runs.value[own]
    unmatched = runs.failed & np.isnan(by_slot[slot])
    found = np.where(unmatched, runs.means[tool, runs.dataset], by_slot[slot])
    name = scores.tool_names[tool]
    if (unknown := runs.failed & np.isnan(found)).any():
        raise BeamError(
            f"The fallback, {name}, has no {metric} to stand in for "
            f"{name_cells(scores, runs.count(unknown) > 0)}. Choose another fallback, or leave "
            f"those datasets out with {option('drop_datasets')}."
        )
    if count := int(unmatched.sum()):
        text = (
            f"For {plural(count, 'failed run')}, {name} had no {metric} in the same replicate, so "
            "its mean on that dataset was used."
        )
        warn([Fact("fallback_mean", text, methods=text, subject=metric, n_runs=count)])
    return found


def apply_rule(runs: Runs, rule: Rule, scores: Scores, metric: str) -> Runs:
    """The runs with their failures given a number, marked as last, or left as gaps."""
    if rule.how == "gap" or not runs.failed.any():
        return runs
    if rule.how == "last":
        return replace(runs, last=runs.failed)
    numbers: Floats | float
    if not isinstance(rule.how, str):
        numbers = rule.how
    elif rule.how in PENALTIES:
        numbers = _penalties(runs, rule.how, scores)
    else:
        assert rule.fallback is not None
        numbers = _fallback_scores(runs, rule.fallback, scores, metric)
    return replace(runs, value=np.where(runs.failed, numbers, runs.value))


def missing_runs_last(runs: Runs) -> Runs:
    """Mark the missing runs of cells that have others. An empty cell is left to `missing`."""
    return replace(runs, last=runs.last | (runs.lacking & (runs.status != NOT_APPLICABLE)))


def badness(values: Floats, card: Card) -> Floats:
    """The values, turned so that higher is worse."""
    if card.polarity == "target_value":
        return abs(values - (card.target or 0.0))
    return -values if card.polarity == "higher_is_better" else values


def worst_end(runs: Runs, card: Card) -> float | None:
    """The worst end of the card's range, unless it is open.

    A metric with a target has none, since any number can move a mean towards the target.
    """
    ends = (0, 1) if card.range == (None, None) and has_binary_scores(runs.value) else card.range
    return None if card.polarity == "target_value" else ends[card.polarity != "higher_is_better"]


def worst_possible(runs: Runs, rule: Rule, card: Card) -> Floats:
    """By dataset: the time limit, or else `worst_end` if no score is beyond it; otherwise NaN."""
    end = np.array(worst_end(runs, card), float)
    beyond = badness(runs.value[runs.status == OK], card) > badness(end, card) + 1e-9
    out = np.full(runs.shape[1], np.nan if beyond.any() else end)
    if not rule.is_time:
        return out
    limits = runs.by_dataset(np.fmax, known_limits(runs))
    return np.where(np.isfinite(limits), limits, out)


def numbers_for_last(runs: Runs, possible: Floats, card: Card) -> Runs:
    """Give each run that is last the worst possible score, or else the worst of its dataset."""
    bad = np.where(runs.failed, np.nan, badness(runs.value, card))
    worst = runs.by_dataset(np.fmax, bad)
    seen = runs.by_dataset(np.fmax, np.where(bad == worst[runs.dataset], runs.value, np.nan))
    numbers = np.where(np.isnan(possible) | (worst > badness(possible, card)), seen, possible)
    return replace(runs, value=np.where(runs.last, numbers[runs.dataset], runs.value))
