"""The intervals of the tools of a leaderboard, and of their differences."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from beam._core.errors import Note, warn
from beam._core.parallel import batches
from beam._core.result import BaseResult, record
from beam._core.table import Table
from beam._core.types import Floats, Ints, Names
from beam.analysis._leaderboard.summaries import Options, Sample, Summary
from beam.stats._bootstrap import expanded_tail, percentiles
from beam.stats._mean_intervals import (
    Interval,
    agresti_min,
    cell_errors,
    dataset_shares,
    difference_errors,
    student,
    welch,
    wilson,
)
from beam.stats._summaries import probability_of_improvement, weighted_means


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
        return student(self.sample.table, self.sample.design, self.options.level)

    def of_pairs(self, first: Ints, second: Ints) -> Interval:
        table = self.sample.table
        return student(table[first] - table[second], self.sample.design, self.options.level)


class StudentOnLogs(Method):
    def of_tools(self) -> Interval:
        shift, logs = self.options.shift, np.log(self.sample.table + self.options.shift)
        return _exponentiated(student(logs, self.sample.design, self.options.level), shift)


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
        errors = cell_errors(self.sample.runs, deviations, self.overlap)
        return welch(table, errors, self.sample.design.weights, self.options.level)

    def _of_pairs(self, table: Floats, deviations: Floats, first: Ints, second: Ints) -> Interval:
        errors = difference_errors(self.sample.runs, deviations, first, second, self.overlap)
        differences = table[first] - table[second]
        return welch(differences, errors, self.sample.design.weights, self.options.level)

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
        shares = dataset_shares(counts > 0, design.weights)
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
            shares = dataset_shares(~np.isnan(a - b), design.weights)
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


MOST_TOOLS = 200
MOST_PATTERNS = 50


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

    kind = "differences"

    def title(self) -> str:
        return f"Differences between the tools, with {100 * self.level:g}% intervals"

    def findings(self) -> list[str]:
        return ["A difference is A less B. The intervals are not adjusted for their number."]

    def main_table(self) -> Table:
        names = np.array(self.tool_names, object)
        columns = {"tool_a": names[self.first].tolist(), "tool_b": names[self.second].tolist()}
        numbers = ("difference", "lower", "upper", "probability_of_improvement")
        return Table(
            self.title(),
            columns | {name: getattr(self, name) for name in numbers},
            {"probability_of_improvement": "Probability of improvement"},
        )


def _pairs(order: Ints, n_patterns: int) -> tuple[Ints, Ints]:
    """All pairs, the better tool first, or those of the leader alone if all would take too long."""
    if len(order) <= MOST_TOOLS and n_patterns <= MOST_PATTERNS:
        first, second = np.triu_indices(len(order), 1)
        return order[first], order[second]
    reason = (
        f"more than {MOST_TOOLS} tools"
        if len(order) > MOST_TOOLS
        else f"more than {MOST_PATTERNS} different patterns of gaps"
    )
    text = f"With {reason}, only the differences from the first tool are given."
    warn([Note("leader_pairs_only", text)])
    return np.full(len(order) - 1, order[0]), order[1:]


def _same_datasets(
    method: Method, patterns: Ints, first: Ints, second: Ints
) -> Iterator[tuple[Ints, Floats]]:
    """Some pairs with their intervals, from a table of the datasets that both tools have."""
    sample, keys = method.sample, np.sort([patterns[first], patterns[second]], axis=0)
    keys = keys[0] * len(patterns) + keys[1]
    order = np.argsort(keys, kind="stable")
    parts = np.split(order, np.flatnonzero(np.diff(keys[order])) + 1)
    for step in batches(len(parts), 1, "Comparing pairs"):
        pairs = parts[step.start]
        tools, which = np.unique(np.append(first[pairs], second[pairs]), return_inverse=True)
        if len(shared := np.flatnonzero(sample.blocks.present[tools].all(axis=0))):
            own = replace(
                method, summary=replace(method.summary, sample=sample.take(tools, shared))
            )
            yield pairs, _in_batches(own, *which.reshape(2, -1))


def _in_batches(method: Method, first: Ints, second: Ints) -> Floats:
    """The differences, their lower ends and their upper ends, as three rows."""
    size = 2**16 // max(method.sample.blocks.n, method.options.n_resamples)
    parts = [
        method.of_pairs(first[part], second[part])
        for part in batches(len(first), size, "Comparing pairs")
    ]
    return np.concatenate(parts, axis=1)


def differences(method: Method, order: Ints, back: Ints, names: Names) -> Differences:
    """`order` holds the sample's tools, best first, and `back` their positions among `names`."""
    sample, patterns = method.sample, np.zeros(len(order), np.int64)
    blocks = sample.blocks
    if blocks.has_gaps and method.summary.needs_same_datasets:
        patterns = np.unique(blocks.present, axis=0, return_inverse=True)[1].ravel()
    first, second = _pairs(order, patterns.max() + 1)
    ends = np.full((3, len(first)), np.nan)
    if patterns.any():
        for pairs, found in _same_datasets(method, patterns, first, second):
            ends[:, pairs] = found
    elif len(first):
        ends = _in_batches(method, first, second)
    weights = sample.design.weights
    chances = probability_of_improvement(
        sample.runs, blocks.higher_is_better, weights, first, second
    )
    if len(first) < blocks.k:
        shared = (blocks.present[first] & blocks.present[second]).sum(axis=1)
    else:
        shared = blocks.shared[first, second]
    difference, lower, upper = ends
    indices, level = (back[first], back[second]), method.options.level
    return Differences(names, *indices, difference, lower, upper, chances, shared, level)
