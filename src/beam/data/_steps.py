"""The preparation of one metric, step by step, and the merging of several into one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from beam._core.types import Floats, Mask
from beam.cards import Card
from beam.data._failures import (
    Rule,
    apply_rule,
    censored,
    known_limits,
    missing_runs_last,
    numbers_for_last,
    unequal_limits,
)
from beam.data._preparation import Preparation
from beam.data._run_table import RunTable, recorded_runs
from beam.data._runs import TIMEOUT
from beam.data._scaling import UNIT_SCALES, Scaling, as_distances, scaled_card
from beam.data._scores import Scores


@dataclass(frozen=True, eq=False, repr=False)
class Steps:
    """The runs of one metric of the table, from how they ended to their prepared values."""

    scores: Scores
    j: int
    card: Card | None
    rule: Rule
    options: Preparation
    references: tuple[int, ...]
    missing_last: bool
    datasets: Mask | None = None  # those that use this metric, if several metrics are merged

    @cached_property
    def recorded(self) -> RunTable:
        runs = recorded_runs(self.scores, self.j)
        return runs if self.datasets is None else runs.take(self.datasets[runs.dataset])

    @cached_property
    def unequal(self) -> Mask:
        """The datasets whose time limits differ."""
        return unequal_limits(self.recorded)

    @property
    def zero_is_scaled(self) -> bool:
        """Whether ``on_failure=0`` means the bottom of a scale from 0 to 1."""
        return self.rule.how == 0 and self.options.scale in UNIT_SCALES

    @property
    def takes_distances(self) -> bool:
        """Whether the runs of a target_value metric become distances before they are averaged."""
        return self.options.scale not in (None, "rank") or self.datasets is not None

    def treated(self, censor: bool = True) -> RunTable:
        """The runs after the rule for failures, before any scaling."""
        runs = censored(self.recorded) if censor and self.rule.censors else self.recorded
        rule = replace(self.rule, how="last") if self.zero_is_scaled else self.rule
        runs = apply_rule(runs, rule, self.scores, self.scores.metric_ids[self.j])
        return missing_runs_last(runs) if self.missing_last else runs

    @cached_property
    def prepared(self) -> RunTable:
        """The runs with their final numbers. Ranks, which need the whole table, come later."""
        if self.card is None:
            return self.recorded
        runs, card, scale = self.treated(), self.card, self.options.scale
        if self.takes_distances:
            runs, card = as_distances(runs, card)
        if scale not in UNIT_SCALES:
            runs = numbers_for_last(runs, self.rule, card)
        if scale in (None, "rank"):
            return runs
        if runs.count().max() == 1:
            runs = replace(runs, value=runs.means().ravel()[runs.cell])
        runs = Scaling(self.scores, card, self.options, self.references).apply(runs)
        if scale not in UNIT_SCALES:
            return runs
        last = runs.last & ~runs.failed if self.zero_is_scaled else runs.last
        return replace(runs, value=np.where(runs.last, 0.0, runs.value), last=last)

    @cached_property
    def stand_ins(self) -> set[str]:
        last = self.prepared.last
        if not last.any() or self.options.scale == "rank":
            return set()
        if self.options.scale in UNIT_SCALES:
            return {"zero"}
        limited = np.isfinite(known_limits(self.prepared))[last] & self.rule.is_time
        return {"limit" if known else "worst" for known in np.unique(limited)}

    @property
    def higher_is_better(self) -> bool:
        """The direction of `prepared`."""
        assert self.card is not None
        scaled = self.options.scale not in (None, "rank")
        card = scaled_card(self.card, self.options) if scaled else self.card
        return card.polarity == "higher_is_better"

    def own_limits(self) -> Floats:
        """Tool by dataset: where limits differ, the smallest at which a run was stopped, or inf."""
        runs = self.recorded.take(self.recorded.status == TIMEOUT)
        limits = np.full(runs.shape, np.inf)
        np.fmin.at(limits, (runs.tool, runs.dataset), runs.limit)
        return np.where(self.unequal, limits, np.inf)


def merged_runs(parts: Sequence[Steps]) -> RunTable:
    """The runs of each dataset's own metric. If directions differ, higher becomes better."""
    tables = [part.prepared for part in parts]
    if len(parts) == 1:
        return tables[0]
    if len({part.higher_is_better for part in parts}) > 1:
        turn = np.reciprocal if parts[0].options.scale == "ratio" else np.negative
        tables = [
            runs if part.higher_is_better else replace(runs, value=turn(runs.value))
            for part, runs in zip(parts, tables, strict=True)
        ]
    return RunTable.joined(tables)
