"""The runs of each tool on each dataset, as the table and the figures of scores show them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from beam._core.errors import collecting
from beam._core.types import Floats, Ints, Mask, Names
from beam.data._counts import RunCounts, count_runs
from beam.data._table import MetricTable, Prepared
from beam.stats._blocks import Blocks
from beam.stats._runs import Runs


@dataclass(frozen=True, eq=False, repr=False)
class Cells:
    """One metric. Its arrays are tool by dataset.

    Unlike in `Prepared.values`, no number stands in for a run that is last, and merged metrics
    keep their own signs.
    """

    data: Prepared
    j: int = 0

    @property
    def table(self) -> MetricTable:
        return self.data.metrics[self.j]

    @property
    def metric(self) -> str:
        return self.data.metric_ids[self.j]

    @property
    def tools(self) -> Names:
        return self.data.scores.tool_names

    @property
    def datasets(self) -> Names:
        return self.data.scores.dataset_names

    @cached_property
    def blocks(self) -> Blocks:
        with collecting():
            return self.table.ranked

    @cached_property
    def all_runs(self) -> Runs:
        """Every run, with the numbers that the user chose for failures."""
        with collecting():
            if self.data.options.scale is not None:
                return self.table.runs
            own_limits = self.table.is_censored  # as in `blocks`
            return Runs.joined(
                [x.uncensored if own_limits else x.treated for x in self.table.parts]
            )

    @cached_property
    def runs(self) -> Runs:
        """The runs that have a score to show."""
        return self.all_runs.where(~self.all_runs.last).scored()

    @cached_property
    def counts(self) -> RunCounts:
        """How the runs ended. A run that is censored at a smaller limit counts as a time-out."""
        censored = any(part.rule.censors and part.unequal.any() for part in self.table.parts)
        return count_runs(self.all_runs) if censored else self.table.counts

    @cached_property
    def n_scored(self) -> Ints:
        return self.runs.counts

    @cached_property
    def n_observed(self) -> Ints:
        """The number of runs that have a score or count as last."""
        return self.all_runs.count(self.all_runs.observed)

    @cached_property
    def means(self) -> Floats:
        if self.data.options.scale == "rank":
            return np.where(self.n_scored > 0, self.table.values, np.nan)
        return self.runs.means

    @cached_property
    def sds(self) -> Floats:
        """The sample standard deviations. They are NaN for fewer than two runs, and for ranks."""
        runs, n = self.runs, self.n_scored
        with np.errstate(all="ignore"):
            squares = (runs.value - runs.mean_of(runs.value).ravel()[runs.cell]) ** 2
            variance = runs.mean_of(squares) * n / (n - 1)
        return np.where((n > 1) & (self.data.options.scale != "rank"), np.sqrt(variance), np.nan)

    @cached_property
    def higher(self) -> Mask:
        """For each dataset, whether higher scores are better."""
        chosen = self.data.metric_of_dataset
        if chosen is None or self.data.options.scale is not None:
            return np.full(len(self.datasets), self.blocks.higher_is_better)
        return np.array([x and x.polarity == "higher_is_better" for x in self.data.cards])[chosen]

    @cached_property
    def best(self) -> Mask:
        """Whether a tool is best on a dataset, alone or tied. That takes a score and a rival."""
        blocks = self.blocks
        ranks = np.where(blocks.present, blocks.doubled, np.inf)
        return (ranks == ranks.min(axis=0)) & (self.n_scored > 0) & (blocks.sizes > 1)

    def direction_text(self) -> str:
        if self.table.has_target:
            return self.table.direction_text()
        if self.higher.all() or not self.higher.any():
            return f"{'higher' if self.higher[0] else 'lower'} is better"
        used = [part.card for part in self.table.parts if part.card]
        return ", ".join(f"{x.polarity.partition('_')[0]} {x.id} is better" for x in used)

    def name(self) -> str:
        """The metric, with its scaling."""
        scale = self.data.options.scale
        return _SCALED[scale].format(self.metric) if scale else self.metric


_SCALED = {
    "min_max": "min-max scaled {}",
    "rank": "rank by {}",
    "log": "log {}",
    "ratio": "{} relative to the reference",
    "between": "{} scaled between the references",
}
