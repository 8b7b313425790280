"""The differences between the tools of a leaderboard."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from beam._core.errors import warn
from beam._core.notes import Note
from beam._core.parallel import batches
from beam._core.result import Result, record
from beam._core.table import Table
from beam._core.types import Floats, Ints, Names
from beam.analysis._leaderboard.intervals import Method
from beam.stats._improvement import probability_of_improvement

MOST_TOOLS = 200
MOST_PATTERNS = 50


@record
class Differences(Result):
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

    def summary(self) -> list[str]:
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
