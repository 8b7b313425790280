"""The ways to put an interval around a summary, and which of them each summary gets."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from beam._core.types import Floats, Ints
from beam.analysis._leaderboard.options import Options
from beam.analysis._leaderboard.sample import Sample
from beam.analysis._leaderboard.summaries import Summary
from beam.stats import _t_intervals as t
from beam.stats._bootstrap import expanded_tail, percentiles
from beam.stats._proportions import agresti_min, wilson
from beam.stats._t_intervals import Interval
from beam.stats._weighted import weighted_means


@dataclass(frozen=True, eq=False, repr=False)
class Method:
    summary: Summary

    @property
    def sample(self) -> Sample:
        return self.summary.sample

    @property
    def options(self) -> Options:
        return self.summary.options

    def of_tools(self) -> Interval:
        raise NotImplementedError

    def of_pairs(self, first: Ints, second: Ints) -> Interval:
        """The intervals for the first tool's summary less the second's."""
        raise NotImplementedError


def _exponentiated(logs: Interval, shift: float) -> Interval:
    with np.errstate(over="ignore"):
        return Interval(*(np.exp(part) - shift for part in logs))


class Student(Method):
    def of_tools(self) -> Interval:
        return t.student(self.sample.table, self.sample.design, self.options.level)

    def of_pairs(self, first: Ints, second: Ints) -> Interval:
        table = self.sample.table
        return t.student(table[first] - table[second], self.sample.design, self.options.level)


class StudentOnLogs(Method):
    def of_tools(self) -> Interval:
        shift, logs = self.options.shift, np.log(self.sample.table + self.options.shift)
        return _exponentiated(t.student(logs, self.sample.design, self.options.level), shift)


class Welch(Method):
    @property
    def overlap(self) -> float:
        fraction = self.options.test_fraction or 0.0
        return fraction / (1 - fraction)

    @cached_property
    def deviations(self) -> Floats:
        runs = self.sample.runs
        return runs.value - runs.mean_of(runs.value).ravel()[runs.cell]

    def _of_tools(self, table: Floats, deviations: Floats) -> Interval:
        errors = t.cell_errors(self.sample.runs, deviations, self.overlap)
        return t.welch(table, errors, self.sample.design.weights, self.options.level)

    def _of_pairs(self, table: Floats, deviations: Floats, first: Ints, second: Ints) -> Interval:
        errors = t.difference_errors(self.sample.runs, deviations, first, second, self.overlap)
        differences = table[first] - table[second]
        return t.welch(differences, errors, self.sample.design.weights, self.options.level)

    def of_tools(self) -> Interval:
        return self._of_tools(self.sample.table, self.deviations)

    def of_pairs(self, first: Ints, second: Ints) -> Interval:
        return self._of_pairs(self.sample.table, self.deviations, first, second)


class WelchOnLogs(Welch):
    """The delta method: a run moves the logarithm of its cell's mean by its relative deviation."""

    @cached_property
    def relative(self) -> Floats:
        shifted = self.sample.table + self.options.shift
        return self.deviations / shifted.ravel()[self.sample.runs.cell]

    def of_tools(self) -> Interval:
        shift, logs = self.options.shift, np.log(self.sample.table + self.options.shift)
        return _exponentiated(self._of_tools(logs, self.relative), shift)

    def of_pairs(self, first: Ints, second: Ints) -> Interval:
        estimates, runs = self.summary.estimates, self.sample.runs
        slopes = (estimates + self.options.shift)[runs.cell // runs.shape[1]]
        table = np.broadcast_to(estimates[:, None], runs.shape)
        return self._of_pairs(table, slopes * self.relative, first, second)


class Proportion(Method):
    """Each unit counts as one trial, which can only overstate the variance of a share."""

    def _sizes(self, counts: Ints) -> Floats:
        """The effective number of trials in each row, from the numbers of runs."""
        design = self.sample.design
        if self.options.over == "datasets":
            sizes = design.effective_sizes(counts > 0)
            return np.where(sizes > 0, sizes, np.nan)
        shares = t.dataset_shares(counts > 0, design.weights)
        inverse = (shares**2 / np.maximum(counts, 1)).sum(axis=1)
        return 1 / np.where(inverse > 0, inverse, np.nan)

    def of_tools(self) -> Interval:
        return wilson(
            self.summary.estimates, self._sizes(self.sample.runs.counts), self.options.level
        )

    def of_pairs(self, first: Ints, second: Ints) -> Interval:
        table, design, counts = self.sample.table, self.sample.design, self.sample.runs.counts
        a, b, weights = table[first], table[second], design.weights[None]
        if self.options.over == "runs":  # the chance that two runs end differently
            squares = weighted_means(a + b - 2 * a * b, weights)[0]
        else:
            shares = t.dataset_shares(~np.isnan(a - b), design.weights)
            sums, totals = design.unit_sums(np.nan_to_num(a - b) * shares), design.unit_sums(shares)
            squares = (sums**2 / np.where(totals > 0, totals, 1)).sum(axis=1)
        sizes = self._sizes(np.minimum(counts[first], counts[second]))
        return agresti_min(weighted_means(a - b, weights)[0], squares, sizes, self.options.level)


class Bootstrap(Method):
    @cached_property
    def resampled(self) -> Floats:
        over_runs = self.options.over == "runs"
        return self.summary.over_runs() if over_runs else self.summary.over_datasets()

    @cached_property
    def tails(self) -> Floats:
        """For each tool, the tail probability of its percentiles; NaN if nothing can vary."""
        if self.options.over == "datasets":
            return expanded_tail(self.options.level, self.sample.sizes)
        varies = (self.sample.runs.counts > 1).any(axis=1) | (not self.summary.needs_same_datasets)
        return np.where(varies, (1 - self.options.level) / 2, np.nan)

    def of_tools(self) -> Interval:
        return Interval(self.summary.estimates, *percentiles(self.resampled, self.tails))

    def of_pairs(self, first: Ints, second: Ints) -> Interval:
        estimates, by_tool = self.summary.estimates, self._by_tool
        wider = np.minimum if self.options.over == "datasets" else np.fmin
        tails = wider(self.tails[first], self.tails[second])
        ends = percentiles((by_tool[first] - by_tool[second]).T, tails)
        return Interval(estimates[first] - estimates[second], *ends)

    @cached_property
    def _by_tool(self) -> Floats:
        return np.ascontiguousarray(self.resampled.T)


METHODS: dict[str, type[Method]] = {
    "t": Student,
    "log_t": StudentOnLogs,
    "welch": Welch,
    "log_welch": WelchOnLogs,
    "wilson": Proportion,
    "agresti_min": Proportion,
    "bootstrap": Bootstrap,
    "stratified_bootstrap": Bootstrap,
}
_CHOICES = {
    ("mean", "datasets"): ("t", "t"),
    ("mean", "runs"): ("welch", "welch"),
    ("geometric_mean", "datasets"): ("log_t", "bootstrap"),
    ("geometric_mean", "runs"): ("log_welch", "log_welch"),
    ("solved", "datasets"): ("wilson", "agresti_min"),
    ("solved", "runs"): ("wilson", "agresti_min"),
}


def choose_methods(options: Options) -> tuple[str, str]:
    """The methods for the tools and for their differences."""
    bootstrap = "bootstrap" if options.over == "datasets" else "stratified_bootstrap"
    return _CHOICES.get((options.summary, options.over), (bootstrap, bootstrap))
