"""Ranks and differences from the outcomes of pairs, for tables with failed or missing runs.

Every dataset gives each pair of tools a win, a tie, a loss or nothing. Two tools are compared on
the replicates that neither lacks: by their means, in which a run that is last has the worst
possible score, and then by their shares of such runs. Where no worst score exists, the shares come
first. With s tools present, a tool's rank is (s + 1) / 2 + (losses - wins) / 2.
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


def _keys(share: Floats, mean: Floats, tie: Floats) -> Ints:
    """Integers in the order of share, then mean, then tie."""
    keys = np.zeros(share.shape, np.int64)
    for part in (share, mean, tie):
        levels, level = np.unique(part, return_inverse=True)
        keys = keys * len(levels) + level.reshape(share.shape)
    return keys


@dataclass(frozen=True, eq=False, repr=False)
class Extremes:
    """Called, this gives each cell's best and worst possible result as keys, the lowest being best.

    A missing run may have any score, or fail. Tools whose runs are all last may stand in any order
    among themselves. A time-out that is marked as `early` may have any time beyond its limit.
    """

    runs: Runs
    card: Card
    early: Mask
    unbounded: Mask  # by dataset
    tools: Ints  # the rows and the columns that are asked for
    datasets: Ints

    def take(self, tools: Ints, datasets: Ints) -> "Extremes":
        return replace(self, tools=self.tools[tools], datasets=self.datasets[datasets])

    def _badness(self, runs: Runs) -> Floats:
        means = directed(runs.means, self.card)
        return -means if self.card.polarity == "higher_is_better" else means

    def __call__(self) -> tuple[Ints, Ints]:
        runs, early = self.runs, self.early
        beyond = runs.last & self.unbounded[runs.dataset]
        total, missing = np.maximum(runs.counts, 1), runs.count(~runs.observed)
        last, unscored = runs.count(runs.last), runs.count(beyond)
        hopeful = np.where(early, runs.limit, np.where(beyond, np.nan, runs.value))
        best = np.where(missing > 0, np.nan, self._badness(replace(runs, value=hopeful)))
        # At worst a missing run fails. Without a failure to show its score, it is behind any.
        scores = runs.by_dataset(np.fmax, np.where(runs.last & ~beyond, runs.value, np.nan))
        fearful = np.where(runs.observed, runs.value, scores[runs.dataset])
        worst = self._badness(replace(runs, value=np.where(beyond, np.nan, fearful)))
        hopeless = last + missing == runs.counts
        worst[hopeless] = np.nan
        behind = np.where(np.isnan(scores), unscored + missing, 0)
        shares = runs.count(beyond & ~early) / total, np.where(hopeless, 1, behind / total)
        means = np.where(np.isnan(best), -np.inf, best), np.where(np.isnan(worst), np.inf, worst)
        ties = (
            np.where(np.isnan(best), -1, (last - hopeless / 1024) / total),
            np.where(np.isnan(worst), 2, (last + missing) / total),
        )
        keys = _keys(np.stack(shares), np.stack(means), np.stack(ties))
        low, high = keys[:, self.tools[:, None], self.datasets]
        return low, high


@dataclass(frozen=True, eq=False, repr=False)
class Views:
    """Each tool's result on a dataset, as seen by opponents that lack different replicates.

    A column holds the results of all tools on one subset of one dataset's replicates.
    """

    failed: Floats  # tool by column: the share of runs that are last; NaN if there is no run
    share: Floats  # the same for those of them that have no worst possible score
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
        return self.views.failed[:, self.views.whole] == 1

    @cached_property
    def irregular(self) -> Mask:
        """The datasets on which the runs that are compared depend on the pair."""
        return (self.views.column != self.views.whole).any(axis=0)

    @cached_property
    def _order(self) -> Floats:
        """One number for each entry of the views, the lowest being best."""
        views, mean = self.views, np.nan_to_num(self.views.mean, nan=0.0)
        keys = _keys(views.share, -mean if self.higher_is_better else mean, views.failed)
        return np.where(np.isnan(views.share), np.nan, keys)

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

    @cached_property
    def differ(self) -> Mask:
        out = np.count_nonzero(self.centred, axis=0) > 0
        out[self.irregular] = (self._outcomes == 1).any(axis=(1, 2))
        return out

    def leads(self, sets: Ints, n_sets: int) -> Ints:
        out = np.empty((n_sets, self.k, self.n), np.int16)
        if self._regular.n:
            out[:, :, ~self.irregular] = self._regular.leads(sets, n_sets)
        members = np.equal.outer(np.arange(n_sets), sets).astype(np.float32)
        for d, outcomes in zip(np.flatnonzero(self.irregular), self._outcomes, strict=True):
            out[:, :, d] = members @ np.where(outcomes == _NOTHING, 0, outcomes).T
        return out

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
        """Without a worst possible score, the tool with more failures is infinitely worse."""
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
                views.failed[tools],
                views.share[tools],
                views.mean[tools],
                views.whole[datasets],
                views.column[cells],
                owner[views.dataset],
            ),
        )

    def with_logs(self) -> "RunBlocks":
        views = replace(self.views, mean=np.log(self.views.mean))
        return replace(self, values=super().with_logs().values, views=views)

    def with_gaps_last(self) -> "RunBlocks":
        """The table in which an empty cell ties with one whose runs are all last."""
        views = self.views
        failed = np.where(self.present[:, views.dataset], views.failed, 1.0)
        last = failed == 1
        share, mean = np.where(last, 1.0, views.share), np.where(last, np.nan, views.mean)
        worst = -np.inf if self.higher_is_better else np.inf
        views = replace(views, failed=failed, share=share, mean=mean)
        return replace(
            self, values=np.where(self.present, self.values, worst), has_gaps=False, views=views
        )


def _sums(runs: Runs, slot: Ints, weights: Floats | Mask, kept: Floats) -> Floats:
    """Tool by pattern: the sum of the weights over the slots that each pattern keeps."""
    k, width = runs.shape[0], len(kept)
    table = np.bincount(runs.tool * width + slot, weights, k * width).reshape(k, width)
    if np.isfinite(table).all():
        return table @ kept
    return np.stack([table[:, pattern > 0].sum(axis=1) for pattern in kept.T], axis=1)


def _dataset_views(
    runs: Runs, lacking: Mask, limits: Floats, unbounded: bool
) -> tuple[Floats, Floats, Ints]:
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
        scored = runs.observed & ~(last & unbounded)
        times = np.where(
            last, np.minimum(runs.value, np.minimum(limit, limits[runs.tool])), runs.value
        )
        n_last, n_scored = _sums(runs, slot, last, kept), _sums(runs, slot, scored, kept)
        share[:, these] = n_last / _sums(runs, slot, runs.observed, kept)
        for out, values in ((mean, times), (size, abs(times) + runs.size)):
            out[:, these] = _sums(runs, slot, np.where(scored, values, 0.0), kept) / n_scored
    # The two tools of a pair are in different columns, so ties are looked for across all of them.
    return share, tie_means(mean.reshape(-1, 1), size.reshape(-1, 1)).reshape(mean.shape), own


def _by_dataset(runs: Runs, datasets: Mask) -> Iterator[tuple[int, Runs, Mask]]:
    index = np.flatnonzero(datasets[runs.dataset])
    index = index[np.argsort(runs.dataset[index], kind="stable")]
    for part in np.split(index, np.flatnonzero(np.diff(runs.dataset[index])) + 1):
        if len(part):
            yield int(runs.dataset[part[0]]), runs.where(part), runs.lacking[part]


def views_of(runs: Runs, card: Card, unbounded: Mask, limits: Floats | None = None) -> Views:
    """The views of a table of runs. The `unbounded` datasets have no worst possible score.

    With `limits`, which is tool by dataset and infinite where none applies, each pair is censored
    at the smaller of its two limits.
    """
    k, n = runs.shape
    limits = np.full((k, n), np.inf) if limits is None else limits
    irregular = runs.datasets_with(runs.lacking) | np.isfinite(limits.min(axis=0))
    column, owner = np.tile(np.arange(n), (k, 1)), list(range(n))
    with np.errstate(invalid="ignore"):
        shares = [runs.count(runs.last) / runs.count(runs.observed)]
        means = [runs.where(~(runs.last & unbounded[runs.dataset])).means]
        for d, part, lacking in _by_dataset(runs, irregular):
            share, mean, own = _dataset_views(part, lacking, limits[:, d], unbounded[d])
            column[:, d] = len(owner) + own
            owner += [d] * share.shape[1]
            shares.append(share)
            means.append(mean)
    failed, mean = np.hstack(shares), directed(np.hstack(means), card)
    return Views(failed, failed * unbounded[owner], mean, np.arange(n), column, np.array(owner))
