"""Summaries over weighted datasets: means, medians, ranks, Elo ratings and improvement."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from beam._core.arrays import round_significant
from beam._core.parallel import map_chunks, use_vector
from beam._core.types import Floats, Ints, Mask, Names
from beam._ext import summaries
from beam.stats._blocks import Blocks, components
from beam.stats._bootstrap import LANES, StratifiedBootstrap, from_lanes, to_lanes
from beam.stats._bradley_terry import fit_wins, half_wins, laplacian
from beam.stats._runs import NOT_APPLICABLE, Runs

_HALF_TOLERANCE = 1e-12


def weighted_sums(table: Floats | Mask, weights: Floats) -> Floats:
    return np.einsum(
        "rn,kn->rk", np.ascontiguousarray(weights, float), np.ascontiguousarray(table, float)
    )


def weighted_means(table: Floats, weights: Floats) -> Floats:
    """The mean of the scores that each tool has."""
    present = ~np.isnan(table)
    # Measured from the score nearest to 0, the mean of equal scores is exactly their value.
    centre = np.clip(0, np.fmin.reduce(table, axis=1), np.fmax.reduce(table, axis=1))
    shares = weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-300)
    halves = np.where(present, table / 2 - centre[:, None] / 2, 0)
    with np.errstate(invalid="ignore"):
        return 2 * (centre / 2 + weighted_sums(halves, shares) / weighted_sums(present, shares))


def with_fitted_gaps(table: Floats, weights: Floats) -> Floats:
    """The table with the least-squares fit of score = row + column in place of its gaps.

    A gap stays if no chain of scores in columns of positive weight links its row and its column.
    """
    present = ~np.isnan(table)
    if present.all():
        return table
    if len(table) > len(weights) and (weights == 1).all():  # The smaller system has the same fit.
        return np.ascontiguousarray(with_fitted_gaps(table.T, np.ones(len(table))).T)
    sizes = np.maximum(present.sum(axis=0), 1)
    levels, links = np.nansum(table, axis=0) / sizes, (present * (weights / sizes)) @ present.T
    group = np.zeros(len(table), np.int64)
    for number, members in enumerate(components(links > 0)):
        group[members] = number
    bound = np.equal.outer(group, group)
    rows = np.linalg.solve(laplacian(links, bound), np.nan_to_num(table - levels) @ weights)
    fitted = rows[:, None] + (levels - rows @ present / sizes)
    linked = np.equal.outer(group, group[present.argmax(axis=0)]) & present.any(axis=0)
    return np.where(present | ~linked, table, fitted)


def adjusted_means(table: Floats, weights: Floats) -> Floats:
    """The fit of score = tool + dataset, averaged over the datasets. Without gaps, the means."""
    return weighted_means(with_fitted_gaps(table, weights), weights[None])[0]


def adjusted_for_replicates(runs: Runs, tools: Names, logs: bool) -> Runs:
    """The runs, moved so that a cell's mean is the one that it would have without missing runs.

    Those are fitted as run = tool + replicate within their dataset.
    """
    wanted = runs.lacking & (runs.status != NOT_APPLICABLE)
    values = np.where(np.isfinite(runs.value), runs.value, np.nan)
    # Rows and columns go by name, so that the order of the table cannot change the rounding.
    row, column = (np.argsort(np.argsort(x)) for x in (tools, runs.replicate_names))
    order = np.argsort(runs.dataset, kind="stable")
    starts = np.searchsorted(runs.dataset[order], np.arange(runs.shape[1] + 1))
    for d in np.unique(runs.dataset[wanted]):
        own = order[starts[d] : starts[d + 1]]
        at = row[runs.tool[own]], np.unique(column[runs.replicate[own]], return_inverse=True)[1]
        table = np.full((runs.shape[0], at[1].max() + 1), np.nan)
        table[at] = np.log(values[own]) if logs else values[own]
        fitted = with_fitted_gaps(table, np.ones(table.shape[1]))[at]
        values[own[wanted[own]]] = (np.exp(fitted) if logs else fitted)[wanted[own]]
    seen, whole = (runs.mean_of(x).ravel()[runs.cell] for x in (runs.value, values))
    with np.errstate(invalid="ignore"):
        moved = runs.value * (whole / seen) if logs else runs.value + (whole - seen)
    return replace(runs, value=np.where(np.isfinite(moved), moved, runs.value))


def weighted_medians(table: Floats, weights: Floats) -> Floats:
    """The score that has half of the weight on each side, or the mean of two such scores."""
    out = np.empty((len(weights), len(table)))
    order = np.argsort(table, axis=1)
    ordered = np.take_along_axis(table, order, axis=1)
    step = max(1, 2**18 // weights.size)
    for start in range(0, len(table), step):
        rows = np.arange(start, min(start + step, len(table)))
        below = np.cumsum(weights[:, order[rows]] * ~np.isnan(ordered[rows]), axis=2)
        half = below[:, :, -1:] / 2
        low = (below >= half * (1 - _HALF_TOLERANCE)).argmax(axis=2)
        high = (below > half * (1 + _HALF_TOLERANCE)).argmax(axis=2)
        middle = ordered[rows, low] / 2 + ordered[rows, high] / 2
        out[:, rows] = np.where(half[:, :, 0] > 0, middle, np.nan)
    return out


def weighted_quantiles(table: Floats, weights: Floats, shares: Floats) -> Floats:
    """For each row of a complete table, the lowest score at or below which lies its share."""
    order = np.argsort(table, axis=1)
    reached = np.cumsum(weights[order], axis=1) >= shares[:, None] * weights.sum() * (
        1 - _HALF_TOLERANCE
    )
    rows = np.arange(len(table))
    return table[rows, order[rows, reached.argmax(axis=1)]]


def weighted_wins(blocks: Blocks, weights: Floats) -> Floats:
    """For each set, the weight of the datasets on which one tool beats another; a tie is half."""
    if (weights == np.rint(weights)).all() and weights.sum(axis=1).max() < 2**30:
        return half_wins(blocks, weights.astype(np.int32))
    # The kernel counts in integers, so each weight is split into a coarse and a fine whole part.
    unit = 2.0 ** (np.frexp(weights.sum(axis=1, keepdims=True))[1] - 29)
    coarse, rest = np.divmod(weights / unit, 1)
    finer = 2 ** (29 - blocks.n.bit_length())
    fine = half_wins(blocks, np.rint(rest * finer).astype(np.int32))
    return (half_wins(blocks, coarse.astype(np.int32)) + fine / finer) * unit[:, :, None]


def weighted_ranks(blocks: Blocks, weights: Floats) -> Floats:
    """The mean ranks, which are adjusted by the Bradley-Terry model if there are gaps."""
    if not blocks.has_gaps:
        return np.round(weighted_means(blocks.doubled / 2, weights), 11)
    wins = weighted_wins(blocks, weights)
    return np.where(has_games(wins), fit_wins(wins).ranks, np.nan)


def has_games(wins: Floats) -> Mask:
    """Whether each tool met any other."""
    return (wins.sum(axis=-1) + wins.sum(axis=-2)) > 0


@dataclass(frozen=True, eq=False, repr=False)
class InterquartileMean:
    """The runs of a cell share the weight of its dataset. Every tool must have a run.

    Of a tool's n runs, floor(n / 4) / n of the weight is cut from each end. If all runs weigh the
    same, this is the 25% trimmed mean of SciPy and R.
    """

    runs: Runs

    @cached_property
    def _starts(self) -> Ints:
        return self.runs.starts[:: self.runs.shape[1]].copy()

    @cached_property
    def _order(self) -> Ints:
        """The runs in ascending order within each tool."""
        ends = zip(self._starts[:-1], self._starts[1:], strict=True)
        return np.concatenate([a + np.argsort(self.runs.value[a:b]) for a, b in ends])

    @cached_property
    def _sorted(self) -> tuple[Floats, Floats, Ints]:
        """In that order: the values less a centre, their shares of a dataset, and the datasets."""
        runs, cell = self.runs, self.runs.cell[self._order]
        values = runs.value[self._order] - np.repeat(self._centres, np.diff(self._starts))
        return values, runs.counts.max() / runs.counts.ravel()[cell], cell % runs.shape[1]

    @cached_property
    def _centres(self) -> Floats:
        """Each tool's middle run. Measured from it, the mean of equal runs is exact."""
        return self.runs.value[self._order[(self._starts[:-1] + self._starts[1:]) // 2]]

    def _totals(self, weights: Floats) -> Floats:
        return weighted_sums(self.runs.counts > 0, weights) * self.runs.counts.max()

    def _trim(self, weights: Floats, units: Ints, counts: Floats | Ints, totals: Floats) -> Floats:
        sizes, out = np.diff(self._starts), np.empty(totals.shape)
        shares, values = sizes // 4 / sizes, self._sorted[0]
        summaries.trimmed_means(
            values, weights, units, self._starts, shares, counts, totals, out, use_vector()
        )
        return from_lanes(out) + self._centres

    def weighted(self, weights: Floats) -> Floats:
        """The means under each row of dataset weights."""
        _, shares, datasets = self._sorted
        counts, totals = to_lanes(weights), to_lanes(self._totals(weights))
        parts = map_chunks(
            lambda a, b: self._trim(shares, datasets, counts[a:b], totals[a:b]),
            len(counts),
            LANES * len(shares),
            "Trimming",
            None,
        )
        return np.concatenate(parts)[: len(weights)]

    def of_counts(
        self, weights: Floats, bootstrap: StratifiedBootstrap
    ) -> Callable[[Ints], Floats]:
        """The means as a function of the counts of resampled runs, for these dataset weights."""
        runs, cell = self.runs, self.runs.cell[self._order]
        shares = runs.counts.max() / bootstrap.draws.ravel()[cell] * weights[self._sorted[2]]
        units = bootstrap.units[self._order]
        totals = np.repeat(self._totals(weights[None])[:, :, None], LANES, axis=2)
        return lambda counts: self._trim(shares, units, counts, totals.repeat(len(counts), axis=0))


def _sorted_within_cells(runs: Runs, values: Floats) -> Floats:
    sizes = runs.counts.ravel()
    for size in np.unique(sizes[sizes > 1]):
        at = runs.starts[:-1][sizes == size, None] + np.arange(size)
        values[at] = np.sort(values[at], axis=1)
    return values


def probability_of_improvement(
    runs: Runs, higher_is_better: bool, weights: Floats, first: Ints, second: Ints
) -> Floats:
    """The chance that a run of the first tool beats one of the second, on a dataset that both have.

    On one dataset it is the Mann-Whitney statistic over the number of pairs of runs, with a tie
    counting half. These shares are averaged with the weights of the datasets.
    """
    values = round_significant(runs.value)  # Runs that differ only by rounding must tie.
    merits = np.where(runs.last, -np.inf, values if higher_is_better else -values)
    merits, starts, out = _sorted_within_cells(runs, merits), runs.starts, np.empty(len(first))
    map_chunks(
        lambda a, b: summaries.improvement(
            merits, starts, weights, first[a:b], second[a:b], out[a:b]
        ),
        len(first),
        8 * len(merits) / runs.shape[0],
        "Comparing runs",
        None,
    )
    return out


POINTS = 400 / math.log(10)  # A lead of 400 points stands for odds of 10 to 1.
BASE = 1000.0


def added_ties(k: int) -> float:
    """The ties that each pair is given, so that each of k tools has one more game."""
    return 1 / (k - 1)


def log_strengths(
    blocks: Blocks, weights: Floats, start: Floats | None = None
) -> tuple[Floats, bool]:
    """The strengths under each row of dataset weights, and whether ties were added.

    The likelihood has no finite maximum if some tools win all their games against the others. Each
    tool is then given one more game, a tie that is spread evenly over its opponents. Resamples,
    which have a `start`, always get it. A tool without any game has the strength NaN.
    """
    wins = weighted_wins(blocks, weights)
    if start is None and (fit := fit_wins(wins, None, blocks.n_threads)).bound.all():
        return fit.strength, False
    ties = added_ties(blocks.k) / 2 * (1 - np.eye(blocks.k))
    refit = fit_wins(wins + ties, start, blocks.n_threads, overwrite=True)
    return np.where(has_games(wins), refit.strength, np.nan), True


def ratings(strengths: Floats, observed: Floats, reference: int | None) -> Floats:
    """Ratings with the reference tool, or else the mean, at 1,000.

    Where a tool is absent, the others keep the mean that they have among the `observed` strengths.
    """
    if reference is not None:
        return BASE + POINTS * (strengths - strengths[:, reference, None])
    present = ~np.isnan(strengths)
    drift = np.nansum(strengths - observed, axis=1) / np.maximum(present.sum(axis=1), 1)
    return BASE + POINTS * (strengths - drift[:, None])
