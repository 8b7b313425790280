"""The preparation: from the runs as they ended to one `MetricTable` per metric.

Direction, targets, ties and failures are settled here, so that no analysis has to know of them.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import msgspec
import numpy as np

from beam._core.errors import BeamError, option
from beam._core.text import listed
from beam._core.types import Floats, Ints, Mask, Names
from beam.cards import Card
from beam.data._counts import RunCounts, count_lacking, count_once, count_runs
from beam.data._failures import (
    PENALTIES,
    Rule,
    apply_rule,
    censored,
    failure_rules,
    missing_runs_last,
    name_cells,
    numbers_for_last,
    recorded_runs,
    unequal_limits,
    worst_possible,
)
from beam.data._options import Preparation, Weighting, weighting
from beam.data._outcomes import Extremes, RunBlocks, directed, stopped_early, views_of
from beam.data._scaling import (
    SCALED_NAMES,
    UNIT_SCALES,
    Scaling,
    as_distances,
    on_unequal_scales,
    reference_tools,
    scaled_card,
    spread_ranks,
)
from beam.data._scores import Scores
from beam.stats._blocks import Blocks
from beam.stats._max_t import has_binary_scores
from beam.stats._runs import OK, TIMEOUT, Runs
from beam.stats._summaries import adjusted_for_replicates


@dataclass(frozen=True, eq=False, repr=False)
class Treatment:
    """The runs of one metric of the table, from how they ended to their prepared values."""

    scores: Scores
    j: int
    card: Card | None
    rule: Rule
    options: Preparation
    references: tuple[int, ...]
    missing_last: bool
    failures_first: bool
    datasets: Mask | None = None  # those that use this metric, if several metrics are merged

    @cached_property
    def recorded(self) -> Runs:
        runs = recorded_runs(self.scores, self.j)
        return runs if self.datasets is None else runs.where(self.datasets[runs.dataset])

    @cached_property
    def unequal(self) -> Mask:
        """The datasets whose time limits differ."""
        return unequal_limits(self.recorded)

    @property
    def is_censored(self) -> bool:
        """Whether the times are cut at the smallest limit of some dataset."""
        return self.rule.censors and bool(self.unequal.any())

    @property
    def n_late(self) -> int:
        """The number of finished runs that censoring made time-outs."""
        return int(self.prepared.failed.sum() - self.recorded.failed.sum())

    @property
    def zero_is_scaled(self) -> bool:
        """Whether ``on_failure=0`` means the bottom of a scale from 0 to 1."""
        return self.rule.how == 0 and self.options.scale in UNIT_SCALES

    @property
    def takes_distances(self) -> bool:
        """Whether the runs have a target, and become distances from it before they are scaled."""
        changed = self.options.scale not in (None, "rank") or self.datasets is not None
        return changed and self.card is not None and self.card.polarity == "target_value"

    @cached_property
    def treated(self) -> Runs:
        """The runs after the rule for failures, before any scaling."""
        return self._by_rule(censored(self.recorded) if self.rule.censors else self.recorded)

    @cached_property
    def uncensored(self) -> Runs:
        """The same, with each run under its own time limit."""
        return self._by_rule(self.recorded)

    def _by_rule(self, runs: Runs) -> Runs:
        rule = replace(self.rule, how="last") if self.zero_is_scaled else self.rule
        runs = apply_rule(runs, rule, self.scores, self.scores.metric_ids[self.j])
        return missing_runs_last(runs) if self.missing_last else runs

    @cached_property
    def prepared(self) -> Runs:
        """The runs with their final numbers. Ranks, which need the whole table, come later."""
        if self.card is None:
            return self.recorded
        runs, card, scale = self.treated, self.card, self.options.scale
        if self.takes_distances:
            runs, card = as_distances(runs, card, spread=scale not in ("log", "ratio"))
        if scale not in UNIT_SCALES and runs.last.any():
            runs = numbers_for_last(runs, self.worst, card)
        if scale in (None, "rank"):
            return runs
        if runs.counts.max() == 1:
            runs = replace(runs, value=runs.means.ravel()[runs.cell])
        runs = Scaling(self.scores, card, self.options, self.references).apply(runs)
        if scale not in UNIT_SCALES:
            return runs
        if self.zero_is_scaled:
            runs = replace(
                runs, value=np.where(runs.failed, 0.0, runs.value), last=runs.last & ~runs.failed
            )
        # Between two references, a finished tool can be below 0, and a failure must not beat it.
        lowest = np.fmin(np.fmin.reduce(runs.where(~runs.last).means).round(12), 0.0) + 0.0
        return replace(runs, value=np.where(runs.last, lowest[runs.dataset], runs.value))

    @property
    def higher_is_better(self) -> bool:
        """The direction of `prepared`."""
        assert self.card is not None
        scaled = self.options.scale not in (None, "rank")
        card = scaled_card(self.card, self.options) if scaled else self.card
        return card.polarity == "higher_is_better"

    def own_limits(self) -> Floats:
        """Tool by dataset: where limits differ, the smallest at which a run was stopped, or inf."""
        runs = self.recorded.where(self.recorded.status == TIMEOUT)
        limits = np.full(runs.shape, np.inf)
        np.fmin.at(limits, (runs.tool, runs.dataset), runs.limit)
        return np.where(self.unequal, limits, np.inf)

    @cached_property
    def worst(self) -> Floats:
        """By dataset: the score of a run that is last, or NaN if no worst possible score exists."""
        assert self.card is not None
        if self.options.scale in UNIT_SCALES:
            return np.zeros(self.treated.shape[1])
        worst = worst_possible(self.treated, self.rule, self.card)
        if self.failures_first and not self.rule.is_time:
            return worst * np.nan
        return (
            np.where(worst > 0, worst, np.nan) if self.options.scale in ("log", "ratio") else worst
        )

    @cached_property
    def unbounded(self) -> Mask:
        """The datasets with a run that is last, and no worst possible score to give it."""
        with_last = self.prepared.datasets_with(self.prepared.last)
        return (
            with_last & (np.isnan(self.worst) | self.failures_first)
            if with_last.any()
            else with_last
        )


@dataclass(frozen=True, eq=False, repr=False)
class MetricTable:
    """One prepared metric. Its arrays are tool by dataset, and are worked out on first use."""

    parts: tuple[Treatment, ...]  # what was done to each of the table's metrics that make it up
    merged: bool  # whether each dataset uses a metric of its own

    @property
    def scores(self) -> Scores:
        return self.parts[0].scores

    @property
    def scale(self) -> str | None:
        return self.parts[0].options.scale

    @cached_property
    def id(self) -> str:
        return "/".join(self.scores.metric_ids[part.j] for part in self.parts)

    @property
    def label(self) -> str:
        """The metric's name for people."""

        return (self.has_direction and self.unscaled_card.label) or self.id.replace("_", " ")

    @property
    def has_direction(self) -> bool:
        return self.parts[0].card is not None

    @cached_property
    def unscaled_card(self) -> Card:
        """The card before any scaling, but after any merging."""
        card = self.parts[0].card
        assert card is not None
        if not self.merged or (len(self.parts) == 1 and card.target is None):
            return card
        higher = any(part.higher_is_better for part in self.parts)
        return Card(self.id, "higher_is_better" if higher else "lower_is_better", comparable=False)

    @cached_property
    def card(self) -> Card:
        """The card that describes `values`."""
        card = self.unscaled_card
        return scaled_card(card, self.parts[0].options) if self.scale else card

    @property
    def has_target(self) -> bool:
        """Whether `values` are judged by their distances from a target."""
        return self.card.polarity == "target_value"

    @property
    def higher_is_better(self) -> bool:
        """The direction of `directed` values."""
        return self.card.polarity == "higher_is_better"

    def directed(self, values: Floats) -> Floats:
        """Values on a scale that has a direction: for a target, their distances from it."""
        return directed(values, self.card)

    def direction_text(self) -> str:
        """'lower is better'."""
        way = "higher" if self.higher_is_better else "lower"
        return f"{f'nearer to {self.card.target:g}' if self.has_target else way} is better"

    @property
    def has_mixed_directions(self) -> bool:
        """Whether merged metrics had to be turned, after which higher is better."""
        return self.has_direction and len({part.higher_is_better for part in self.parts}) > 1

    @cached_property
    def recorded(self) -> Runs:
        """The runs as they ended, with an entry for each absent run too."""
        return Runs.joined([part.recorded for part in self.parts])

    @cached_property
    def counts(self) -> RunCounts:
        return count_runs(self.recorded)

    @cached_property
    def _unranked(self) -> Runs:
        def upwards(part: Treatment) -> Runs:
            if not self.has_mixed_directions or part.higher_is_better:
                return part.prepared
            turn = np.reciprocal if self.scale == "ratio" else np.negative
            return replace(part.prepared, value=turn(part.prepared.value))

        return Runs.joined(list(map(upwards, self.parts)))

    @cached_property
    def runs(self) -> Runs:
        """The runs with their prepared values."""
        runs = self._unranked
        return (
            replace(runs, value=spread_ranks(runs, self.values)) if self.scale == "rank" else runs
        )

    @cached_property
    def values(self) -> Floats:
        """One number per cell, and NaN for a gap."""
        if self.scale != "rank" or not self.has_direction:
            return self._unranked.means
        blocks = self._outcomes(self._unranked, self.unscaled_card)
        return np.where(blocks.present, blocks.doubled / 2, np.nan)

    @cached_property
    def gaps(self) -> Mask:
        """The cells with neither a score nor a failure that counts."""
        return self._unranked.count(self._unranked.observed) == 0

    @cached_property
    def ends(self) -> tuple[float, float]:
        """The lowest and the highest that `directed` values can be."""
        low, high = self.card.ends
        if self.is_binary or self.scale == "min_max":
            return 0.0, 1.0
        if self.has_target:
            return 0.0, max((self.card.target or 0.0) - low, high - (self.card.target or 0.0))
        if self.scale in ("ratio", "rank"):
            return (0.0, math.inf) if self.scale == "ratio" else (1.0, len(self.values))
        (part, *others), timed = self.parts, self.card.is_time and self.scale is None
        factor = {"last": 1, **PENALTIES}.get(str(part.rule.how))
        if timed and not others and factor and np.isfinite(part.worst).all():
            high = factor * float(part.worst.max())  # from the longest time limit
        # The user may have given a direction to scores that are outside the card's range.
        inside = not ((self.values < low) | (self.values > high)).any()
        return (low, high) if inside else (-math.inf, math.inf)

    @cached_property
    def is_binary(self) -> bool:
        """Whether every run scores 0 or 1, so that the values are shares."""
        plain = self.scale is None and self.has_direction and not self.has_target
        plain &= (
            self.scores._origin.items != "within"
        )  # A dataset's mean is a score like any other.
        bounded = plain and (self.card.comparable is not False or self.card.range == (None, None))
        return bounded and has_binary_scores(self.runs.value)

    @cached_property
    def units_decide(self) -> bool:
        """Whether the datasets have units of their own. Without a card, the scores tell."""
        if self.card.comparable or self.is_binary or self.values.shape[1] == 1:
            return False
        return self.card.comparable is False or on_unequal_scales(self.directed(self.values))

    @property
    def is_positive(self) -> bool:
        """Whether the logarithms of the scores can be taken, and mean the same everywhere."""
        return len(self.parts) == 1 and not self.has_target and not (self.runs.value <= 0).any()

    @cached_property
    def unbounded(self) -> Mask:
        """The datasets on which no number can stand for the runs that are last."""
        return np.logical_or.reduce([part.unbounded for part in self.parts])

    def has_summary(self, rule: str) -> bool:
        """Whether the runs that are last have a number that this summary can take."""
        zero = rule == "geometric_mean" and (self.runs.value[self.runs.last] <= 0).any()
        return "rank" in (rule, self.scale) or not (zero or self.unbounded.any())

    def require_summary(self, rule: str, other_way: str) -> None:
        """Refuse a summary of the scores that failures leave undefined."""
        if self.has_summary(rule):
            return
        cells = name_cells(self.scores, self.runs.count(self.runs.last) > 0, 3)
        ways = [f"give a failure a number with {option('on_failure')}", f"use {other_way}"]
        if any(part.rule.is_time for part in self.parts):
            ways.insert(0, f"give the time limit with {option('limit')} when the table is read")
        reason = "has no worst possible score" if self.unbounded.any() else "is 0 at worst"
        raise BeamError(
            f"Some runs have no score and count as last ({cells}). As {self.id} {reason}, they "
            f"have no number for this summary. You can {listed(ways, word='or')}, which needs "
            "none."
        )

    @cached_property
    def summary(self) -> str:
        """The rule over the datasets under which no dataset's units decide."""
        rule = self.card.across_datasets
        penalised = self.scale is None and any(part.rule.how in PENALTIES for part in self.parts)
        if rule == "geometric_mean" and penalised:
            return "arithmetic_mean"
        if (
            rule == "arithmetic_mean"
            and self.card.comparable is None
            and self.units_decide
            and not penalised
        ):
            rule = "geometric_mean"
        # A card that promises positive scores keeps its rule, under which a zero is refused by
        # name.
        promised = (
            self.card.ends[0] >= 0 and self.card.across_datasets == rule and len(self.parts) == 1
        )
        if rule == "geometric_mean" and not (self.is_positive or promised or self.scale):
            return "rank" if self.values.shape[1] > 1 else "arithmetic_mean"
        return rule

    @property
    def has_zeros(self) -> bool:
        """Whether `summary` is a geometric mean, which some finished run does not allow."""
        return self.summary == "geometric_mean" and bool((self.values <= 0).any())

    def adjusted_runs(self, logs: bool) -> Runs:
        """The runs that have a number, moved so that a cell's mean allows for missing replicates.

        For a target, a cell's mean is its distance from the target.
        """
        if logs not in self._adjusted:
            runs = self.runs
            if runs.lacking.any():
                runs = adjusted_for_replicates(
                    runs, self.scores.tool_names, logs and self.is_positive
                )
            self._adjusted[logs] = as_distances(runs.scored(), self.card)[0]
        return self._adjusted[logs]

    @cached_property
    def _adjusted(self) -> dict[bool, Runs]:
        return {}

    @cached_property
    def is_censored(self) -> bool:
        """Whether `tested` and `ranked` differ, because time limits differ within a dataset."""
        part, unchanged = self.parts[0], self.scale is None and len(self.parts) == 1
        last_time = part.rule.is_time and part.rule.how == "last"
        return unchanged and last_time and bool(part.unequal.any())

    def as_blocks(self, values: Floats, higher_is_better: bool) -> Blocks:
        """A tool by dataset array with this table's labels."""
        labels, has_gaps = (self.scores.tool_names, self.scores.dataset_names), np.isnan(values)
        return Blocks(np.array(values, order="C"), higher_is_better, *labels, bool(has_gaps.any()))

    def _outcomes(self, runs: Runs, card: Card, own_limits: bool = False) -> Blocks:
        plain = self.as_blocks(directed(runs.means, card), card.polarity == "higher_is_better")
        if not (runs.last.any() or runs.lacking.any()):
            return plain
        limits, early, unbounded = None, np.zeros(len(runs.last), bool), self.unbounded
        if own_limits:
            part = self.parts[0]
            runs, limits = part.uncensored, part.own_limits()
            longest = worst_possible(runs, part.rule, card)
            runs, early = numbers_for_last(runs, longest, card), stopped_early(runs, part.unequal)
        views = views_of(runs, card, unbounded, limits)
        return RunBlocks(
            plain.values,
            plain.higher_is_better,
            plain.tools,
            plain.datasets,
            bool(np.isnan(views.share[:, views.whole]).any()),
            views=views,
            extremes=Extremes(runs, card, early, unbounded, *map(np.arange, runs.shape)),
        )

    @cached_property
    def tested(self) -> Blocks:
        """The order within each dataset, for tests. Unequal limits are censored at the smallest."""
        if self.scale == "rank":
            return self.as_blocks(self.values, False)
        return self._outcomes(self._unranked, self.card)

    @cached_property
    def ranked(self) -> Blocks:
        """The order within each dataset, for ranks that only describe the table.

        Each pair is censored at the smallest limit at which either tool timed out (Gehan).
        """
        return self._outcomes(self._unranked, self.card, True) if self.is_censored else self.tested

    @cached_property
    def bounded(self) -> Blocks:
        """`ranked` for bounds, and for the datasets' levels, which these two scalings remove."""
        if self.scale not in ("rank", "min_max"):
            return self.ranked
        options = msgspec.structs.replace(self.parts[0].options, scale=None)
        rules = (replace(x.rule, how="last") if x.zero_is_scaled else x.rule for x in self.parts)
        parts = (
            replace(x, options=options, rule=y) for x, y in zip(self.parts, rules, strict=True)
        )
        return replace(self, parts=tuple(parts)).ranked

    def scaled(self, name: str) -> str:
        """A name of the metric, with its scaling."""
        return SCALED_NAMES[self.scale].format(name) if self.scale else name

    @property
    def value_label(self) -> str:
        """What the prepared values are, for the axis of a figure."""
        distance = self.has_direction and self.unscaled_card.polarity == "target_value"
        return self.scaled(f"distance of {self.label} from its target" if distance else self.label)


@dataclass(frozen=True, eq=False, repr=False)
class Prepared:
    """The scores as they were read, and the `MetricTable` that each metric becomes.

    It is a function of its fields alone, so a stored result can rebuild it.
    """

    scores: Scores
    cards: tuple[Card | None, ...]  # one per metric as read; None if its direction is not known
    options: Preparation
    one_metric: bool = False  # whether several metrics are merged into one, dataset by dataset
    missing_last: bool = False  # whether the missing runs of a cell that has others are last
    # Results of format version 1 ordered the tools by their share of failures on every metric.
    failures_first: bool = False

    @property
    def replicates(self) -> tuple[int, int] | None:
        """The fewest and the most finished runs behind a score, if the table has replicates."""
        return self.scores._replicates

    @property
    def lists_runs(self) -> bool:
        """Whether the table has replicates, causes or limits, and not only one score per cell."""
        return self.scores._runs.is_detailed

    def left_out(self, noun: str) -> Names:
        """The tools, datasets or metrics that the table had before it was cut down."""
        return self.scores._origin.left_out.get(noun, ())

    @cached_property
    def metric_of_dataset(self) -> Ints | None:
        """If metrics are merged, the one that each dataset uses: the first with the most scores."""
        if not self.one_metric or len(self.cards) == 1:
            return None
        runs = self.scores._runs
        return runs.count(runs.status == OK).sum(axis=1).argmax(axis=0)

    @cached_property
    def metrics(self) -> tuple[MetricTable, ...]:
        """The prepared metrics, of which there is one if several were merged."""
        scores, options, chosen = self.scores, self.options, self.metric_of_dataset
        rules = failure_rules(scores, self.cards, options)
        references = reference_tools(scores, options)
        each = [
            Treatment(
                scores, j, card, rule, options, references, self.missing_last, self.failures_first
            )
            for j, (card, rule) in enumerate(zip(self.cards, rules, strict=True))
        ]
        if chosen is None:
            return tuple(MetricTable((part,), False) for part in each)
        parts = tuple(replace(each[j], datasets=chosen == j) for j in np.unique(chosen))
        return (MetricTable(parts, True),)

    @property
    def metric(self) -> MetricTable:
        """The table of an analysis of one metric."""
        return self.metrics[0]

    @property
    def parts(self) -> list[Treatment]:
        """What was done to each metric of the table that is used."""
        return [part for metric in self.metrics for part in metric.parts]

    @cached_property
    def metric_ids(self) -> Names:
        return tuple(metric.id for metric in self.metrics)

    @cached_property
    def has_failures(self) -> bool:
        """Whether any run timed out, ran out of memory or crashed."""
        return any(metric.recorded.failed.any() for metric in self.metrics)

    @cached_property
    def all_finished(self) -> bool:
        """Whether no run failed, and no run is missing from a cell that has others."""
        return not self.has_failures and not any(x.recorded.lacking.any() for x in self.metrics)

    @cached_property
    def run_counts(self) -> RunCounts:
        """Tool by dataset: the numbers of runs, each counted once however many metrics it gave."""
        return count_once([metric.recorded for metric in self.metrics])

    @cached_property
    def lacking_runs(self) -> Ints:
        """Tool by dataset: the number of runs that are missing from a cell that has others."""
        return count_lacking([metric.recorded for metric in self.metrics])

    @cached_property
    def gaps(self) -> Mask:
        """Tool by dataset by metric: the gaps of all the metrics."""
        return np.stack([metric.gaps for metric in self.metrics], axis=2)

    @cached_property
    def values(self) -> Floats:
        """Tool by dataset by metric: the values of all the metrics."""
        values = np.stack([metric.values for metric in self.metrics], axis=2)
        values.flags.writeable = False
        return values

    @cached_property
    def with_missing_last(self) -> "Prepared":
        """The same runs, with the missing ones counted as last."""
        return self if self.all_finished else replace(self, missing_last=True)

    @cached_property
    def _weighting(self) -> Weighting:
        return weighting(self.scores, self.options.dataset_weights)

    @property
    def weights(self) -> Floats | None:
        """The weight of each dataset, summing to 1, or None if they are equal."""
        return self._weighting.weights

    @property
    def groups(self) -> Ints | None:
        """The index of each dataset's group, if `dataset_weights` names a column."""
        return self._weighting.groups

    @property
    def group_names(self) -> Names:
        return self._weighting.group_names

    def weighted_part(self, blocks: Blocks) -> Blocks:
        """The table without the datasets whose weight is 0."""
        if self.weights is None or self.weights.all():
            return blocks
        return blocks.take(np.arange(blocks.k), np.flatnonzero(self.weights))

    def refuse_weights(self, analysis: str) -> None:
        """Raise if weights were given to an analysis that cannot honour them."""
        if self.options.dataset_weights is not None:
            raise BeamError(
                f"{analysis} counts every dataset once, so it cannot honour "
                f"{option('dataset_weights')}. Leave that out, or use compare, leaderboard or "
                f"rank, which weight datasets. {option('by')} repeats an analysis within each "
                "group."
            )

    @property
    def gap_figures(self) -> list[str]:
        """The figure of the coverage, if some run has no score."""
        return ["coverage"] if self.gaps.any() or not self.all_finished else []

    def manifest(self) -> dict[str, Any]:
        """The numbers of runs and the rules that were applied to them, as plain data."""
        names, ids = self.scores.dataset_names, self.scores.metric_ids
        chosen = self.metric_of_dataset
        entries: dict[str, Any] = {
            "runs": self.run_counts.sums(),
            "on_failure": {ids[part.j]: part.rule.how for part in self.parts},
            "missing_runs": "last" if self.missing_last else "shared_replicates",
            "scale": self.options.scale,
            "polarity": {x.id: x.card.polarity for x in self.metrics if x.has_direction},
        }
        if chosen is not None:
            entries["metric_of_dataset"] = {x: ids[j] for x, j in zip(names, chosen, strict=True)}
        if self.weights is not None:
            entries["dataset_weights"] = dict(zip(names, self.weights.tolist(), strict=True))
        return entries
