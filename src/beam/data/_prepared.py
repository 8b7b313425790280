"""Scores after their preparation, in the forms that analyses work on."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import msgspec
import numpy as np

from beam._core.errors import BeamError, option, warn
from beam._core.types import Floats, Ints, Mask, Names
from beam.cards import Card
from beam.data._caveats import preparation_notes
from beam.data._counts import RunCounts, count_by_metric, count_lacking, count_once
from beam.data._extremes import Extremes, compared, stopped_early
from beam.data._failures import failure_rules
from beam.data._outcomes import RunBlocks, views_of
from beam.data._preparation import Preparation
from beam.data._run_table import RunTable, tie_noise
from beam.data._runs import OK, Runs, is_failure
from beam.data._scaling import UNIT_SCALES, reference_tools, scaled_card, spread_ranks
from beam.data._scores import Scores
from beam.data._steps import Steps, merged_runs
from beam.data._weights import Weighting, weighting
from beam.stats._blocks import Blocks


@dataclass(frozen=True, eq=False, repr=False)
class Prepared:
    """The scores as they were read, and what the preparation makes of them.

    It is a function of its fields alone, so a stored result can rebuild it. The argument `j` of
    its methods counts the prepared metrics, of which there is one if several were merged.
    """

    scores: Scores
    cards: tuple[Card | None, ...]  # one per metric as read; None if its direction is not known
    options: Preparation
    one_metric: bool = False  # whether several metrics are merged into one, dataset by dataset
    missing_last: bool = False  # whether the missing runs of a cell that has others are last
    _blocks: dict[tuple[int, bool], Blocks] = field(default_factory=dict, init=False)
    _variants: dict[tuple[object, ...], "Prepared"] = field(default_factory=dict, init=False)

    @property
    def replicates(self) -> tuple[int, int] | None:
        """The fewest and the most finished runs behind a score, if the table has replicates."""
        return self.scores._origin.replicates

    @property
    def listed_runs(self) -> Runs | None:
        """The runs as the table lists them, or None if it has only one score per cell."""
        return self.scores._runs

    def left_out(self, noun: str) -> Names:
        """The tools, datasets or metrics that the table had before it was cut down."""
        return self.scores._origin.left_out.get(noun, ())

    def reading_text(self) -> str:
        """One line on what was taken as tools, datasets, metrics and replicates."""
        return self.scores._reading_text()

    @cached_property
    def metric_of_dataset(self) -> Ints | None:
        """If metrics are merged, the one that each dataset uses: the first with the most scores."""
        if not self.one_metric or len(self.cards) == 1:
            return None
        shape = self.scores.values.shape
        finished = self.scores._all_runs.totals(self.scores.values.size)[1]
        return finished.reshape(shape).sum(axis=0).argmax(axis=1)

    @cached_property
    def steps(self) -> tuple[tuple[Steps, ...], ...]:
        """For each prepared metric, the preparation of the metrics that make it up."""
        scores, options, chosen = self.scores, self.options, self.metric_of_dataset
        rules = failure_rules(scores, self.cards, options)
        references = reference_tools(scores, options)
        each = [
            Steps(scores, j, card, rule, options, references, self.missing_last)
            for j, (card, rule) in enumerate(zip(self.cards, rules, strict=True))
        ]
        if chosen is None:
            return tuple((part,) for part in each)
        return (tuple(replace(each[j], datasets=chosen == j) for j in np.unique(chosen)),)

    @property
    def parts(self) -> list[Steps]:
        """The preparation of each metric of the table that is used."""
        return [part for parts in self.steps for part in parts]

    @cached_property
    def metric_ids(self) -> Names:
        """The names of the prepared metrics."""
        ids = self.scores.metric_ids
        return tuple("/".join(ids[part.j] for part in parts) for parts in self.steps)

    def unscaled_card(self, j: int) -> Card:
        """The card of metric j before its scaling, but after any merging."""
        parts = self.steps[j]
        card = parts[0].card
        assert card is not None
        if self.metric_of_dataset is None or (len(parts) == 1 and card.target is None):
            return card
        higher = any(part.higher_is_better for part in parts)
        polarity = "higher_is_better" if higher else "lower_is_better"
        return Card(self.metric_ids[j], polarity, comparable=False)

    def card(self, j: int = 0) -> Card:
        """The card that describes the prepared values of metric j, with their direction."""
        card = self.unscaled_card(j)
        return scaled_card(card, self.options) if self.options.scale else card

    @cached_property
    def has_failures(self) -> bool:
        """Whether any run timed out, ran out of memory or crashed."""
        if self.scores._runs is None or not is_failure(self.scores._runs.status).any():
            return False
        return any(runs.failed.any() for runs in self._recorded)

    @cached_property
    def all_finished(self) -> bool:
        """Whether no run failed, and no run is missing from a cell that has others."""
        runs = self.scores._runs
        if runs is None:
            return True
        counts = runs.totals(self.scores.values.size)[1]
        if (runs.status == OK).all() and np.isin(counts, (0, len(runs.replicate_names))).all():
            return True
        return not self.has_failures and not any(runs.lacking.any() for runs in self._recorded)

    @cached_property
    def _recorded(self) -> list[RunTable]:
        return [
            RunTable.joined([part.recorded for part in parts]) if parts[1:] else parts[0].recorded
            for parts in self.steps
        ]

    def recorded(self, j: int = 0) -> RunTable:
        """The runs of metric j as they ended, with an entry for each absent run too."""
        return self._recorded[j]

    @cached_property
    def counts(self) -> RunCounts:
        """Tool by dataset by metric: the numbers of runs, by how they ended."""
        return count_by_metric(self._recorded)

    @cached_property
    def run_counts(self) -> RunCounts:
        """Tool by dataset: the same, with each run counted once however many metrics it gave."""
        return count_once(self._recorded)

    @cached_property
    def lacking_runs(self) -> Ints:
        """Tool by dataset: the number of runs that are missing from a cell that has others."""
        return count_lacking(self._recorded)

    @cached_property
    def gaps(self) -> Mask:
        """Tool by dataset by metric: the cells with neither a score nor a failure that counts."""
        if self.all_finished:
            return np.isnan(self.values)
        return np.stack([runs.count(runs.observed) == 0 for runs in self._unranked], axis=2)

    @cached_property
    def _unranked(self) -> list[RunTable]:
        return [merged_runs(parts) for parts in self.steps]

    def runs(self, j: int = 0) -> RunTable:
        """The runs of metric j with their prepared values."""
        runs = self._unranked[j]
        if self.options.scale != "rank":
            return runs
        return replace(runs, value=spread_ranks(runs, self.values[:, :, j]))

    def stand_ins(self, j: int = 0) -> set[str]:
        """The numbers that the last runs of metric j have: "limit", "zero" or "worst"."""
        return set().union(*(part.stand_ins for part in self.steps[j]))

    @property
    def _as_read(self) -> bool:
        return self.options.scale is None and self.metric_of_dataset is None and self.all_finished

    def _cell_values(self, j: int) -> Floats:
        runs = self._unranked[j]
        if self.options.scale == "rank" and self.steps[j][0].card is not None:
            blocks = self._outcomes(j, runs.means(), self.unscaled_card(j), True)
            return np.where(blocks.present, blocks.doubled / 2, np.nan)
        means = runs.means()
        if self.options.scale in UNIT_SCALES and runs.count().max() > 1:
            return np.round(means, 12) + 0.0  # Noise near 0 survives the significant digits.
        return means

    @cached_property
    def values(self) -> Floats:
        """Tool by dataset by metric: one number per cell, and NaN for a gap."""
        if self._as_read:
            values = tie_noise(self.scores.values)
        else:
            values = np.stack([self._cell_values(j) for j in range(len(self.steps))], axis=2)
        values.flags.writeable = False
        return values

    def _outcomes(self, j: int, values: Floats, card: Card, for_tests: bool) -> Blocks:
        labels = self.scores.tool_names, self.scores.dataset_names
        higher, values = (
            card.polarity == "higher_is_better",
            compared(np.array(values, order="C"), card),
        )
        runs = None if self.all_finished else self._unranked[j]
        if runs is None or not (runs.last.any() or runs.lacking.any()):
            return Blocks(values, higher, *labels, bool(np.isnan(values).any()))
        limits, early = None, np.zeros(len(runs.last), bool)
        if not for_tests and self.is_censored(j):
            part = self.steps[j][0]
            runs, limits = part.treated(censor=False), part.own_limits()
            early = stopped_early(runs, part.unequal)
        views = views_of(runs, card, limits)
        ranges = Extremes(runs, card, early, *map(np.arange, runs.shape))
        has_gaps = bool(np.isnan(views.share[:, views.whole]).any())
        return RunBlocks(values, higher, *labels, has_gaps, views=views, extremes=ranges)

    def is_censored(self, j: int) -> bool:
        """Whether `blocks` depends on `for_tests`, because time limits differ within a dataset."""
        part, unchanged = self.steps[j][0], self.options.scale is None and not self.steps[j][1:]
        last_time = part.rule.is_time and part.rule.how == "last"
        return unchanged and last_time and bool(part.unequal.any())

    def blocks(self, j: int = 0, for_tests: bool = True) -> Blocks:
        """Metric j for ranks and tests. A target_value metric gives distances from its target.

        Where time limits differ within a dataset, tests censor it at the smallest. Ranks that only
        describe the table censor each pair at the smallest limit at which either timed out (Gehan).
        """
        if (j, for_tests) not in self._blocks:
            values = self.values[:, :, j]
            if self.options.scale == "rank":
                labels = self.scores.tool_names, self.scores.dataset_names
                found = Blocks(values.copy(), False, *labels, bool(np.isnan(values).any()))
            else:
                found = self._outcomes(j, values, self.card(j), for_tests)
            self._blocks[j, for_tests] = found
        return self._blocks[j, for_tests]

    def with_options(self, **changes: object) -> "Prepared":
        """The same runs under other options. It is kept, because each metric asks for it."""
        if (key := tuple(changes.items())) not in self._variants:
            options = msgspec.structs.replace(self.options, **changes)
            self._variants[key] = replace(self, options=options)
        return self._variants[key]

    @cached_property
    def with_missing_last(self) -> "Prepared":
        """The same runs, with the missing ones counted as last."""
        return self if self.all_finished else replace(self, missing_last=True)

    def run_blocks(self, j: int = 0) -> Blocks:
        """Metric j for bounds, which need the runs of which ``scale="rank"`` keeps only ranks."""
        ranked = self.options.scale == "rank"
        return (self.with_options(scale=None) if ranked else self).blocks(j, for_tests=False)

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

    def refuse_weights(self, analysis: str) -> None:
        """Raise if weights were given to an analysis that cannot honour them."""
        if self.options.dataset_weights is not None:
            raise BeamError(
                f"{analysis} counts every dataset once, so it cannot honour "
                f"{option('dataset_weights')}. Leave that out, or use rank or leaderboard, which "
                f"weight datasets. {option('by')} repeats an analysis within each group."
            )

    def manifest(self) -> dict[str, Any]:
        """The numbers of runs and the rules that were applied to them, as plain data."""
        names, ids = self.scores.dataset_names, self.scores.metric_ids
        chosen = self.metric_of_dataset
        entries: dict[str, Any] = {
            "runs": self.run_counts.sums(),
            "on_failure": {ids[part.j]: part.rule.how for part in self.parts},
            "missing_runs": "last" if self.missing_last else "shared_replicates",
            "scale": self.options.scale,
            "polarity": {
                name: self.card(j).polarity
                for j, name in enumerate(self.metric_ids)
                if self.steps[j][0].card is not None
            },
        }
        if chosen is not None:
            entries["metric_of_dataset"] = {x: ids[j] for x, j in zip(names, chosen, strict=True)}
        if self.weights is not None:
            entries["dataset_weights"] = dict(zip(names, self.weights.tolist(), strict=True))
        return entries


def prepare(
    scores: Scores, cards: tuple[Card | None, ...], options: Preparation, one_metric: bool = False
) -> Prepared:
    """Prepare the scores, refusing what cannot be done and warning of what readers should know."""
    data = Prepared(scores, cards, options, one_metric, getattr(options, "missing", "") == "worst")
    _ = data.steps, data.weights, data.values  # These raise if the options do not fit the table.
    warn(preparation_notes(data))
    return data
