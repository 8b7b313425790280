"""Ranks and differences from the outcomes of pairs, for tables with failed or missing runs.

Every dataset gives each pair of tools a win, a tie, a loss or nothing. Two tools are compared on
the replicates that neither lacks: first by their shares of runs that are last, and then by the
means of their other runs. With s tools present, a tool's rank is (s + 1) / 2 + (losses - wins) / 2.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from beam._core.types import Floats, Ints, Mask
from beam.cards import Card
from beam.stats._blocks import Blocks, centred_ranks, outcome_points
from beam.stats._runs import TIMEOUT, Runs
from beam.stats._ties import target_distance, tie_means

_NOTHING = -2  # the outcome of a pair that cannot be compared; the others are 1, 0 and -1


def directed(means: Floats, card: Card) -> Floats:
    """The numbers that are compared: the means, or their distances from a target."""
    return target_distance(means, card.target or 0.0) if card.polarity == "target_value" else means


def stopped_early(runs: Runs, unequal: Mask) -> Mask:
    """The time-outs that might have finished under the longest limit of their dataset."""
    longest = runs.by_dataset(np.fmax, runs.limit)[runs.dataset]
    return unequal[runs.dataset] & (runs.status == TIMEOUT) & (runs.limit < longest)


def _keys(share: Floats, mean: Floats, side: Ints) -> Ints:
    """Integers in the order of share, then mean, then side. A NaN mean is beyond all others."""
    levels, level = np.unique(mean, return_inverse=True)
    level = np.where(np.isnan(mean), np.where(side < 0, -1, len(levels)), level.reshape(mean.shape))
    return (np.searchsorted(np.unique(share), share) * (len(levels) + 2) + level + 1) * 3 + side + 1


@dataclass(frozen=True, eq=False, repr=False)
class Extremes:
    """Called, this gives each cell's best and worst possible result as keys, the lowest being best.

    A missing run may have any score, or fail. Tools whose runs are all last may stand in any order
    among themselves. A time-out that is marked as `early` may have any time beyond its limit.
    """

    runs: Runs
    card: Card
    early: Mask
    tools: Ints  # the rows and the columns that are asked for
    datasets: Ints

    def take(self, tools: Ints, datasets: Ints) -> "Extremes":
        return replace(self, tools=self.tools[tools], datasets=self.datasets[datasets])

    def _badness(self, runs: Runs) -> Floats:
        means = directed(runs.means, self.card)
        return -means if self.card.polarity == "higher_is_better" else means

    def __call__(self) -> tuple[Ints, Ints]:
        runs, early = self.runs, self.early
        total, missing = runs.counts, runs.count(~runs.observed)
        last, stopped = runs.count(runs.last), runs.count(early)
        hopeful = np.where(early, runs.limit, np.where(runs.last, np.nan, runs.value))
        best = np.where(missing > 0, np.nan, self._badness(replace(runs, value=hopeful)))
        worst = self._badness(runs.where(~runs.last))
        shares = (
            (last - stopped) / np.maximum(total, 1),
            np.where(total > 0, (last + missing) / np.maximum(total, 1), 1.0),
        )
        sides = np.where(np.isnan(best), -1, stopped > 0), np.isnan(worst).astype(int)
        keys = _keys(np.stack(shares), np.stack([best, worst]), np.stack(sides))
        low, high = keys[:, self.tools[:, None], self.datasets]
        return low, high


@dataclass(frozen=True, eq=False, repr=False)
class Views:
    """Each tool's result on a dataset, as seen by opponents that lack different replicates.

    A column holds the results of all tools on one subset of one dataset's replicates.
    """

    share: Floats  # tool by column: the share of runs that are last; NaN if there is no run
    mean: Floats  # tool by column: the mean of the other runs
    whole: Ints  # for each dataset, the column that leaves nothing out
    column: Ints  # tool by dataset: the column in which this tool sees its opponents
    dataset: Ints  # the dataset of each column, or -1 if the column is no longer used


@dataclass(frozen=True, eq=False, repr=False)
class RunBlocks(Blocks):
    """A table that knows its runs. Its `values` are for display, and decide no rank or test."""

    views: Views = field(kw_only=True)
    extremes: Extremes = field(kw_only=True)  # for `rank_bounds`

    @cached_property
    def present(self) -> Mask:
        return ~np.isnan(self.views.share[:, self.views.whole])

    @property
    def last(self) -> Mask:
        """The cells in which every run is last."""
        return self.views.share[:, self.views.whole] == 1

    @cached_property
    def irregular(self) -> Mask:
        """The datasets on which the runs that are compared depend on the pair."""
        return (self.views.column != self.views.whole).any(axis=0)

    @cached_property
    def _order(self) -> Floats:
        """One number for each share and mean of the views, the lowest being best."""
        share, mean = self.views.share, np.nan_to_num(self.views.mean, nan=0.0)
        levels, level = np.unique(-mean if self.higher_is_better else mean, return_inverse=True)
        failures = np.searchsorted(np.unique(share), share)
        return np.where(np.isnan(share), np.nan, failures * len(levels) + level.reshape(mean.shape))

    @cached_property
    def _regular(self) -> Blocks:
        order = np.ascontiguousarray(self._order[:, self.views.whole[~self.irregular]])
        return Blocks(order, False, None, None, self.has_gaps, self.n_threads)

    @cached_property
    def _outcomes(self) -> NDArray[np.int8]:
        """Irregular dataset by tool by tool: 1 where the row wins, and -1 where it loses."""
        out = np.empty((self.irregular.sum(), self.k, self.k), np.int8)
        for table, columns in zip(out, self.views.column.T[self.irregular], strict=True):
            seen = self._order[:, columns]
            lead = seen.T - seen
            table[:] = np.where(np.isnan(lead), _NOTHING, np.sign(lead))
        return out

    def pair_outcomes(self) -> Iterator[tuple[int, NDArray[np.int8]]]:
        """Each irregular dataset with its outcomes, which are -1 where the row loses."""
        return zip(np.flatnonzero(self.irregular).tolist(), self._outcomes, strict=True)

    @cached_property
    def centred(self) -> Ints:
        out = np.empty((self.k, self.n), np.int32)
        if self._regular.n:
            out[:, ~self.irregular] = centred_ranks(self._regular.values, self.n_threads)
        wins = self._outcomes == 1
        out[:, self.irregular] = (wins.sum(axis=1) - wins.sum(axis=2)).T
        return out

    @cached_property
    def totals(self) -> tuple[Ints, int]:
        centred = self.centred.astype(np.int64)
        return centred.sum(axis=1), int((centred * centred).sum())

    def wins(self) -> Ints:
        out = (self._outcomes == 1).sum(axis=0, dtype=np.int32)
        return out + self._regular.wins() if self._regular.n else out

    def points(self, counts: Ints | None = None) -> Ints:
        times = np.ones((1, self.n), np.int8) if counts is None else counts
        if not self.irregular.any():
            return self._regular.points(times)
        out = outcome_points(self._outcomes, times.compress(self.irregular, 1), self.n_threads)
        if self._regular.n:
            out += self._regular.points(times.compress(~self.irregular, 1))
        return out

    def paired(self, first: Ints, second: Ints) -> tuple[Floats, Ints, Ints]:
        """A tool with the larger share of last runs is infinitely worse than the other."""
        views, worst = self.views, -np.inf if self.higher_is_better else np.inf
        shares = views.share[:, views.whole]
        if not self.irregular.any() and not ((shares > 0) & (shares < 1)).any():
            table = np.where(shares == 1, worst, views.mean[:, views.whole])
            return np.ascontiguousarray(table), first, second
        own, other = np.concatenate([first, second]), np.concatenate([second, first])
        where = own[:, None], views.column[other]
        share, table = views.share[where], views.mean[where]
        excess = share - np.roll(share, len(first), axis=0)
        table[(excess < 0) | (share == 1)] = 0.0
        table[excess > 0] = worst
        rows = np.arange(len(first), dtype=first.dtype)
        return table, rows, rows + len(first)

    def take(self, tools: Any, datasets: Any) -> "RunBlocks":
        views, tools, datasets = self.views, np.asarray(tools, int), np.asarray(datasets, int)
        cells, owner = np.ix_(tools, datasets), np.full(self.n + 1, -1)
        owner[datasets] = np.arange(len(datasets))
        return replace(
            self,
            values=np.ascontiguousarray(self.values[cells]),
            tool_labels=tuple(self.tools[i] for i in tools),
            dataset_labels=tuple(self.datasets[d] for d in datasets),
            has_gaps=not self.present[cells].all(),
            extremes=self.extremes.take(tools, datasets),
            views=Views(
                views.share[tools],
                views.mean[tools],
                views.whole[datasets],
                views.column[cells],
                owner[views.dataset],
            ),
        )

    def with_gaps_last(self) -> "RunBlocks":
        """The table in which all the runs of an empty cell are last."""
        share = np.where(self.present[:, self.views.dataset], self.views.share, 1.0)
        worst = -np.inf if self.higher_is_better else np.inf
        values = np.where(self.present, self.values, worst)
        return replace(self, values=values, has_gaps=False, views=replace(self.views, share=share))


def _sums(runs: Runs, slot: Ints, weights: Floats | Mask, kept: Floats) -> Floats:
    """Tool by pattern: the sum of the weights over the slots that each pattern keeps."""
    k, width = runs.shape[0], len(kept)
    table = np.bincount(runs.tool * width + slot, weights, k * width).reshape(k, width)
    if np.isfinite(table).all():
        return table @ kept
    return np.stack([table[:, pattern > 0].sum(axis=1) for pattern in kept.T], axis=1)


def _dataset_views(runs: Runs, lacking: Mask, limits: Floats) -> tuple[Floats, Floats, Ints]:
    """The shares and means of one dataset for each pattern of missing runs, and whose it is.

    An opponent's time limit is part of its pattern: a run that took longer is last in its view.
    """
    gone = np.unique(runs.replicate[lacking])
    slot = np.where(np.isin(runs.replicate, gone), np.searchsorted(gone, runs.replicate), len(gone))
    rows = np.column_stack([np.ones((runs.shape[0], len(gone) + 1)), limits])
    rows[runs.tool[lacking], slot[lacking]] = 0
    keys = rows.view(f"V{rows.strides[0]}").ravel()
    _, first, own = np.unique(keys, return_index=True, return_inverse=True)
    share, mean, size = np.empty((3, runs.shape[0], len(first)))
    for limit in np.unique(limits):
        these = limits[first] == limit
        kept, last = rows[first[these], :-1].T, runs.last | (runs.value > limit)
        scored = runs.observed & ~last
        n_last, n_scored = _sums(runs, slot, last, kept), _sums(runs, slot, scored, kept)
        share[:, these] = n_last / (n_last + n_scored)
        for out, values in ((mean, runs.value), (size, abs(runs.value) + runs.size)):
            out[:, these] = _sums(runs, slot, np.where(scored, values, 0.0), kept) / n_scored
    # The two tools of a pair are in different columns, so ties are looked for across all of them.
    return share, tie_means(mean.reshape(-1, 1), size.reshape(-1, 1)).reshape(mean.shape), own


def _by_dataset(runs: Runs, datasets: Mask) -> Iterator[tuple[int, Runs, Mask]]:
    index = np.flatnonzero(datasets[runs.dataset])
    index = index[np.argsort(runs.dataset[index], kind="stable")]
    for part in np.split(index, np.flatnonzero(np.diff(runs.dataset[index])) + 1):
        if len(part):
            yield int(runs.dataset[part[0]]), runs.where(part), runs.lacking[part]


def views_of(runs: Runs, card: Card, limits: Floats | None = None) -> Views:
    """The views of a table of runs.

    With `limits`, which is tool by dataset and infinite where none applies, each pair is censored
    at the smaller of its two limits.
    """
    k, n = runs.shape
    limits = np.full((k, n), np.inf) if limits is None else limits
    irregular = runs.datasets_with(runs.lacking) | np.isfinite(limits.min(axis=0))
    column, owner = np.tile(np.arange(n), (k, 1)), list(range(n))
    with np.errstate(invalid="ignore"):
        shares = [runs.count(runs.last) / runs.count(runs.observed)]
        means = [runs.where(~runs.last).means]
        for d, part, lacking in _by_dataset(runs, irregular):
            share, mean, own = _dataset_views(part, lacking, limits[:, d])
            column[:, d] = len(owner) + own
            owner += [d] * share.shape[1]
            shares.append(share)
            means.append(mean)
    return Views(
        np.hstack(shares), directed(np.hstack(means), card), np.arange(n), column, np.array(owner)
    )
