"""The intervals of the tools of a leaderboard, and of their differences.

docs/simulation/intervals.md measures their coverage, which sets the sizes below.
"""

import itertools
import math
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
from scipy import special

from beam._core import parallel
from beam._core.errors import Fact, warn
from beam._core.parallel import batches
from beam._core.result import BaseResult, record
from beam._core.table import Table
from beam._core.types import Floats, Ints, Mask, Names
from beam.analysis._leaderboard.summaries import OF_K, Options, Sample, Summary
from beam.data._scaling import on_unequal_scales
from beam.data._table import MetricTable
from beam.stats._bootstrap import Design, StratifiedBootstrap, expanded_tail, percentiles
from beam.stats._mean_intervals import (
    Interval,
    agresti_min,
    cell_errors,
    clustered_wilson,
    difference_errors,
    hull,
    order_statistics,
    padded_student,
    standard_errors,
    student,
    welch,
    wilson,
)
from beam.stats._summaries import probability_of_improvement, weighted_means
from beam.stats._ties import NOISE

FEWEST_FOR_SKEWED = 20  # datasets
FEWEST_TO_RESAMPLE = 10  # datasets
FEWEST_RUNS_FOR_LOGS = 5
FEWEST_RUNS_TO_RESAMPLE = 3


@dataclass(frozen=True, eq=False, repr=False)
class Method:
    """A way to find intervals. Subclasses define `name`, `of_tools` and `of_pairs`."""

    summary: Summary
    metric: MetricTable
    name: ClassVar[str]

    @property
    def sample(self) -> Sample:
        return self.summary.sample

    @property
    def options(self) -> Options:
        return self.summary.options

    @property
    def pair_name(self) -> str:
        return self.name

    def obstacles(self) -> dict[str, Mask | bool]:
        """Each reason to give no interval, with the tools to which it applies."""
        return {"there is only one dataset or group": self.sample.sizes <= 1}

    def of_tools(self) -> Interval:
        raise NotImplementedError

    def of_pairs(self, first: Ints, second: Ints) -> Interval:
        """The intervals for the first tool's summary less the second's."""
        raise NotImplementedError

    def _difference(self, first: Ints, second: Ints) -> Floats:
        return self.summary.estimates[first] - self.summary.estimates[second]

    def _pair_sizes(self, first: Ints, second: Ints) -> Floats:
        return np.minimum(self.sample.sizes[first], self.sample.sizes[second])


class OverUnits(Method):
    """An interval from one value for each tool and independent unit."""

    def transformed(self, values: Floats) -> Floats:
        return values

    def complete_table(self) -> Floats | None:
        """The table of which the summary is the mean, if there is one."""
        return None if self.sample.blocks.has_gaps else self.transformed(self.sample.table)

    @cached_property
    def units(self) -> tuple[Floats, Design]:
        if (table := self.complete_table()) is not None:
            return self.sample.design.unit_means(table)
        return self.sample.design.jackknife(lambda w: self.transformed(self.summary.weighted(w)))

    @cached_property
    def centres(self) -> Floats:
        return self.transformed(self.summary.estimates)

    def around(self, centres: Floats, units: Floats, sizes: Floats, paired: bool) -> Interval:
        raise NotImplementedError

    def of_tools(self) -> Interval:
        return self.around(self.centres, self.units[0], self.sample.sizes, False)

    def of_pairs(self, first: Ints, second: Ints) -> Interval:
        centres, units = (x[first] - x[second] for x in (self.centres, self.units[0]))
        return self.around(centres, units, self._pair_sizes(first, second), True)


class Hull(OverUnits):
    name = "hull"

    def complete_table(self) -> Floats | None:
        table = super().complete_table()
        return None if table is None else self.sample.within_tasks(table)

    def obstacles(self) -> dict[str, Mask | bool]:
        metric, found = self.metric, super().obstacles()
        if self.options.summary != "mean" or not metric.units_decide:
            return found
        alike = metric.card.is_time or not (metric.merged or on_unequal_scales(metric.values))
        return found | {
            "the datasets have unlike units": not alike,
            f"a mean of such skewed scores needs {FEWEST_FOR_SKEWED} datasets": self.sample.sizes
            < FEWEST_FOR_SKEWED,
        }

    def around(self, centres: Floats, units: Floats, sizes: Floats, paired: bool) -> Interval:
        options, size = self.options, abs(self.units[0]).max()
        # Differences that are equal but for rounding would give any bootstrap-t interval.
        units = np.where(np.ptp(units, axis=1, keepdims=True) <= NOISE * size, units[:, :1], units)
        ends = hull(
            centres, units, self.units[1], sizes, options.level, options.n_resamples, options.seed
        )
        low, high = self.sample.ends
        if not math.isfinite(high - low) or self.sample.on_logs:
            return ends
        # If nothing varies, another value can still have the chance that so many datasets miss.
        chance = 1 - ((1 - options.level) / 2) ** (1 / np.maximum(sizes, 1))
        flat = ends.upper - ends.lower <= NOISE * (high - low)
        reach = np.array([[low - high], [high - low]] if paired else [[low], [high]])
        return Interval(centres, *np.where(flat, centres + chance * (reach - centres), ends[1:]))


class OnLogs(Method):
    """Intervals of geometric means, from those that the next class gives for their logarithms."""

    def transformed(self, values: Floats) -> Floats:
        return np.log(values + self.options.shift)

    def of_tools(self) -> Interval:
        with np.errstate(over="ignore"):
            return Interval(*(np.exp(part) - self.options.shift for part in super().of_tools()))

    def of_pairs(self, first: Ints, second: Ints) -> Interval:
        """With logarithms a and b, the difference is exp((a + b) / 2) times 2 sinh((a - b) / 2)."""
        tools, ratios = np.array(self._of_logs[1:]), self.log_ratios(first, second)[1:]
        with np.errstate(over="ignore", invalid="ignore"):
            products = (
                np.exp((tools[:, None, first] + tools[:, None, second]) / 2)
                * 2
                * np.sinh(ratios / 2)
            )
        return Interval(
            self._difference(first, second), products.min(axis=(0, 1)), products.max(axis=(0, 1))
        )

    def log_ratios(self, first: Ints, second: Ints) -> Floats:
        return np.array(super().of_pairs(first, second))

    @cached_property
    def _of_logs(self) -> Interval:
        return super().of_tools()


class HullOnLogs(OnLogs, Hull):
    name = "log_hull"


class Padded(OverUnits):
    name = "padded_t"

    def complete_table(self) -> Floats | None:
        blocks = self.sample.blocks
        if blocks.has_gaps or self.options.summary != "win_rate":
            return super().complete_table()
        return (blocks.k - blocks.doubled / 2) / (blocks.k - 1)

    def around(self, centres: Floats, units: Floats, sizes: Floats, paired: bool) -> Interval:
        errors = standard_errors(units, self.units[1])
        return padded_student(centres, errors, sizes, self.options.level, -1 if paired else 0)


class Shares(Padded):
    name, pair_name = "wilson", "padded_t"

    def of_tools(self) -> Interval:
        sample, level = self.sample, self.options.level
        most = sample.runs.counts.sum(axis=1).astype(float)
        if (sample.sizes == most).all() and not sample.blocks.has_gaps:  # independent trials
            return wilson(self.centres, most, special.ndtri((1 + level) / 2))
        return clustered_wilson(self.centres, *self.units, sample.sizes, most, level)


def _too_few(sample: Sample) -> dict[str, Mask | bool]:
    few = sample.sizes < FEWEST_TO_RESAMPLE
    return {f"this summary needs {FEWEST_TO_RESAMPLE} datasets or groups": few}


class Jackknife(OverUnits):
    name = "jackknife"

    def obstacles(self) -> dict[str, Mask | bool]:
        return _too_few(self.sample)

    def complete_table(self) -> None:
        return None

    @cached_property
    def centres(self) -> Floats:
        return self.summary.weighted(self.sample.design.weights[None])[0]

    def around(self, centres: Floats, units: Floats, sizes: Floats, paired: bool) -> Interval:
        return student(centres, units, self.units[1], sizes, self.options.level)


class Bootstrap(Method):
    name = "symmetric_bootstrap"

    @cached_property
    def resampled(self) -> Floats:
        """Tool by resample."""
        summary, options = self.summary, self.options
        found = self.sample.design.bootstrap(
            summary.weighted, options.n_resamples, options.seed, summary.cells
        )
        return np.ascontiguousarray(found.T)

    def tails(self, sizes: Floats) -> Floats | float:
        return np.where(
            sizes >= FEWEST_TO_RESAMPLE, expanded_tail(self.options.level, sizes), np.nan
        )

    def obstacles(self) -> dict[str, Mask | bool]:
        return _too_few(self.sample)

    def _around(self, centres: Floats, resampled: Floats, sizes: Floats) -> Interval:
        """The percentile interval and its mirror image, since the bias may have any sign."""
        lower, upper = percentiles(resampled.T, self.tails(sizes))
        half = np.maximum(centres - lower, upper - centres)
        return Interval(centres, centres - half, centres + half)

    def of_tools(self) -> Interval:
        return self._around(self.summary.estimates, self.resampled, self.sample.sizes)

    def of_pairs(self, first: Ints, second: Ints) -> Interval:
        differences, sizes = (
            self.resampled[first] - self.resampled[second],
            self._pair_sizes(first, second),
        )
        return self._around(self._difference(first, second), differences, sizes)


class OrderStatistics(Bootstrap):
    name, pair_name = "order_statistics", "symmetric_bootstrap"

    def obstacles(self) -> dict[str, Mask | bool]:
        return {
            "there are too few datasets or groups": 2 * 0.5 ** np.floor(self.sample.sizes)
            > 1 - self.options.level
        }

    def of_tools(self) -> Interval:
        summary, weights = self.summary, self.sample.design.weights
        return order_statistics(
            summary.estimates,
            summary.filled(weights),
            weights,
            self.sample.sizes,
            self.options.level,
        )


class OverRuns(Method):
    """An interval for new runs on these datasets."""

    fewest: ClassVar[int] = 2

    def obstacles(self) -> dict[str, Mask | bool]:
        runs = self.sample.runs
        few = ((runs.counts < self.fewest) & (runs.mean_of(runs.last) < 1)).sum(axis=1) > 0
        return {
            "the table has gaps, whose fit the runs cannot judge": self.sample.blocks.has_gaps,
            f"this summary needs {self.fewest} runs on every dataset": few,
        }


class Welch(OverRuns):
    name = "welch"

    @property
    def overlap(self) -> float:
        fraction = self.options.test_fraction or 0.0
        return fraction / (1 - fraction)

    @cached_property
    def parts(self) -> tuple[Floats, Floats]:
        """The table whose rows are averaged, and how far each run moves its cell."""
        runs, table, shift = self.sample.runs, self.sample.table, self.options.shift
        deviations = runs.value - runs.mean_of(runs.value).ravel()[runs.cell]
        if self.options.summary != "geometric_mean":
            return table, deviations
        # The logarithm of a mean of few runs is too low by half its squared relative error.
        relative = deviations / (table + shift).ravel()[runs.cell]
        return np.log(table + shift) + cell_errors(runs, relative, 0).errors ** 2 / 2, relative

    def of_tools(self) -> Interval:
        errors = cell_errors(self.sample.runs, self.parts[1], self.overlap)
        return welch(self.parts[0], errors, self.sample.design.weights, self.options.level)

    def of_pairs(self, first: Ints, second: Ints) -> Interval:
        table, deviations = self.parts
        errors = difference_errors(self.sample.runs, deviations, first, second, self.overlap)
        return welch(
            table[first] - table[second], errors, self.sample.design.weights, self.options.level
        )


class WelchOnLogs(OnLogs, Welch):
    name, fewest = "log_welch", FEWEST_RUNS_FOR_LOGS


class SharesOfRuns(OverRuns):
    """Each run counts as one trial, which can only overstate the variance of a share."""

    name, pair_name, fewest = "wilson", "agresti_min", 1

    def _sizes(self, counts: Ints) -> Floats:
        shares = self.sample.design.weights / self.sample.design.weights.sum()
        return 1 / (shares**2 / np.maximum(counts, 1)).sum(axis=1)

    def of_tools(self) -> Interval:
        z = special.ndtri((1 + self.options.level) / 2)
        return wilson(self.summary.estimates, self._sizes(self.sample.runs.counts), z)

    def of_pairs(self, first: Ints, second: Ints) -> Interval:
        a, b, counts = self.sample.table[first], self.sample.table[second], self.sample.runs.counts
        discordant = weighted_means(a + b - 2 * a * b, self.sample.design.weights[None])[0]
        sizes = self._sizes(np.minimum(counts[first], counts[second]))
        return agresti_min(self._difference(first, second), discordant, sizes, self.options.level)


class ResampledRuns(OverRuns, Bootstrap):
    name, fewest = "bootstrap_of_runs", FEWEST_RUNS_TO_RESAMPLE

    def obstacles(self) -> dict[str, Mask | bool]:
        folds = bool(self.options.test_fraction)
        return super().obstacles() | {"folds cannot be resampled as independent runs": folds}

    @cached_property
    def resampled(self) -> Floats:
        bootstrap, options = StratifiedBootstrap(self.sample.runs), self.options
        cells = 0 if options.summary == "iqm" else self.sample.table.size
        found = bootstrap.map(
            self.summary.of_counts(bootstrap), options.n_resamples, options.seed, cells
        )
        return np.ascontiguousarray(found.T)

    def tails(self, sizes: Floats) -> float:
        # As few as two cells may decide a median.
        runs = self.sample.runs.counts
        cells = 2 if self.options.summary == "median" else max(runs.shape[1] // 2, 1)
        df = cells * (runs[runs > 1].min() - 1)
        return special.ndtr(special.stdtrit(df, (1 - self.options.level) / 2))


class NoMethod(Method):
    name = "none"

    def obstacles(self) -> dict[str, Mask | bool]:
        return {"no method for this summary over runs covers the true value often enough": True}


# For each summary, the method over datasets and that over runs.
_METHODS: dict[str | None, tuple[type[Method], type[Method]]] = {
    "mean": (Hull, Welch),
    "geometric_mean": (HullOnLogs, WelchOnLogs),
    "median": (OrderStatistics, ResampledRuns),
    "iqm": (Bootstrap, ResampledRuns),
    "win_rate": (Padded, NoMethod),
    "elo": (Jackknife, NoMethod),
    "solved": (Shares, SharesOfRuns),
}


def _usable(
    found: Interval, estimates: Floats, ends: tuple[float, float], barred: Mask
) -> Interval:
    """The intervals within the range and around their estimates. One without a width is none."""
    lower, upper = (
        np.minimum(found.lower, estimates).clip(*ends),
        np.maximum(found.upper, estimates).clip(*ends),
    )
    with np.errstate(invalid="ignore"):
        usable = (
            ~barred
            & np.isfinite(upper - lower)
            & (found.upper - found.lower > 10 * NOISE * abs(estimates))
        )
    return Interval(estimates, *np.where(usable, [lower, upper], np.nan))


class Intervals:
    """The intervals that can be given, and the reasons for those that cannot."""

    def __init__(self, summary: Summary, metric: MetricTable) -> None:
        name, sample = summary.options.summary, summary.sample
        if name in OF_K or (name == "mean" and metric.is_binary):
            name = "solved"
        elif name == "median" and sample.blocks.n == 1:
            name = "mean"
        self.method = _METHODS[name][summary.options.over == "runs"](summary, metric)
        self.barred, self.reasons = np.zeros(sample.blocks.k, bool), dict[str, Mask]()
        for reason, tools in self.method.obstacles().items():
            self._bar(reason, tools)
        estimates = summary.estimates
        self.tools = Interval(estimates, *np.full((2, len(estimates)), np.nan))
        if not self.barred.all():
            self.tools = _usable(self.method.of_tools(), estimates, sample.ends, self.barred)
        if (rest := np.isnan(self.tools.lower) & ~self.barred).any():
            self.reasons["the scores are too few, or vary too little, to bound it"] = rest

    def _bar(self, reason: str, tools: Mask | bool) -> None:
        if (new := tools & ~self.barred).any():
            self.reasons[reason] = new
            self.barred |= new

    def of_pairs(self, first: Ints, second: Ints) -> Floats:
        """The differences, their lower ends and their upper ends; and the same for any ratios."""
        method, (low, high) = self.method, self.method.sample.ends
        estimates, as_ratio = (
            method.summary.estimates,
            isinstance(method, OnLogs) and not method.options.shift,
        )
        out = np.full((6 if as_ratio else 3, len(first)), np.nan)
        out[0] = estimates[first] - estimates[second]
        if as_ratio:
            out[3] = estimates[first] / estimates[second]
        rows = np.flatnonzero(~(self.barred[first] | self.barred[second]))
        size = parallel.BATCH_CELLS // max(method.sample.blocks.n, method.options.n_resamples)
        for part in batches(len(rows), size, "Comparing pairs"):
            at = rows[part]
            found = method.of_pairs(first[at], second[at])
            out[:3, at] = _usable(
                found, out[0, at], (low - high, high - low), np.zeros(len(at), bool)
            )
            if isinstance(method, OnLogs) and as_ratio:
                with np.errstate(over="ignore"):
                    out[4:, at] = (
                        np.exp(method.log_ratios(first[at], second[at])[1:]) + 0 * out[1, at]
                    )
        return out


MOST_TOOLS = 200


@record
class Differences(BaseResult):
    """The pairs of tools of a leaderboard. The first of each pair is the one that ranks higher.

    Attributes
    ----------
    tool_names : tuple of str
        The tools of the leaderboard.
    first, second : ndarray of shape (n_pairs,)
        The indices of the two tools.
    difference, lower, upper : ndarray of shape (n_pairs,)
        The summary of the first tool less that of the second, and the ends of its interval.
    probability_of_improvement : ndarray of shape (n_pairs,)
        The chance that a run of the first tool beats a run of the second on the same dataset.
    n_datasets : ndarray of shape (n_pairs,)
        The number of datasets that both tools have.
    level : float
        The confidence level of each interval.
    ratios : ndarray of shape (3, n_pairs) or None
        For geometric means without a shift, the first over the second, and the ends of its
        interval.
    """

    tool_names: Names
    first: Ints
    second: Ints
    difference: Floats
    lower: Floats
    upper: Floats
    probability_of_improvement: Floats
    n_datasets: Ints
    level: float
    warnings: tuple[str, ...] = ()
    ratios: Floats | None = None

    kind = "differences"

    def of_pair(self, a: str, b: str) -> Floats:
        """The ratio, or else the difference, of two tools, and the ends of its interval."""
        index = dict(zip(self.tool_names, itertools.count()))
        i, j = index.get(a), index.get(b)
        table = (
            np.array([self.difference, self.lower, self.upper])
            if self.ratios is None
            else self.ratios
        )
        for row in np.flatnonzero((self.first == j) & (self.second == i)):
            return (-table[:, row] if self.ratios is None else 1 / table[:, row])[[0, 2, 1]]
        rows = np.flatnonzero((self.first == i) & (self.second == j))
        return table[:, rows[0]] if len(rows) else np.full(3, np.nan)

    def title(self) -> str:
        return f"Differences between the tools, with {100 * self.level:g}% intervals"

    def findings(self) -> list[str]:
        return ["A difference is A less B. The intervals describe it, and compare tests it."]

    def main_table(self) -> Table:
        names = np.array(self.tool_names, object)
        columns = {"tool_a": names[self.first].tolist(), "tool_b": names[self.second].tolist()}
        numbers = ("difference", "lower", "upper", "probability_of_improvement")
        return Table(
            self.title(),
            columns | {name: getattr(self, name) for name in numbers},
            {"probability_of_improvement": "Probability of improvement"},
        )


def differences(intervals: Intervals, order: Ints, back: Ints, names: Names) -> Differences:
    """`order` holds the sample's tools, best first, and `back` their positions among `names`."""
    sample, level = intervals.method.sample, intervals.method.options.level
    blocks = sample.blocks
    if len(order) <= MOST_TOOLS:
        first, second = (order[side] for side in np.triu_indices(len(order), 1))
        shared = blocks.shared[first, second]
    else:
        text = f"With more than {MOST_TOOLS} tools, only the differences from the first are given."
        warn([Fact("leader_pairs_only", text)])
        first, second = np.full(len(order) - 1, order[0]), order[1:]
        shared = (blocks.present[first] & blocks.present[second]).sum(axis=1)
    chances = probability_of_improvement(
        sample.runs, blocks.higher_is_better, sample.design.weights, first, second
    )
    difference, lower, upper, *ratios = intervals.of_pairs(first, second)
    return Differences(
        names,
        back[first],
        back[second],
        difference,
        lower,
        upper,
        chances,
        shared,
        level,
        ratios=np.array(ratios) if ratios else None,
    )
