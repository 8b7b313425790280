"""Simultaneous confidence sets for the tools' positions, and bootstrap position frequencies.

The method is set out in docs/missing-data.md.
"""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeVar

import numpy as np
from scipy import special

from beam._core import checks, limits
from beam._core.errors import BeamError, Note, announce
from beam._core.parallel import map_chunks, map_resamples, use_vector
from beam._core.result import BaseResult, record, source
from beam._core.table import Table
from beam._core.text import listed, plural
from beam._core.types import Floats, Ints, Labels, Mask, Names, Numbers
from beam._ext.design import largest_differences
from beam._ext.ranks import tally_positions
from beam.stats._blocks import Blocks, centred_ranks, read_blocks
from beam.stats._bradley_terry import (
    Fit,
    excess_wins,
    fit_blocks,
    fit_resamples,
    information,
    model_notes,
)
from beam.stats._htest import shared_parameters

_T = TypeVar("_T")

_MOST_TOOLS = 500
_MOST_KEPT = 2**24  # the resampled ranks that are held in memory


@record
class RankIntervals(BaseResult):
    """The result of `rank_intervals`.

    Attributes
    ----------
    lower, upper : ndarray of shape (n_tools,)
        The best and the worst position in each tool's confidence set; 1 is first.
    frequencies : ndarray of shape (n_tools, n_tools)
        ``[i, r]`` is the share of resamples with tool i in position r + 1, ties being shared
        equally. They describe stability, and are not probabilities of the true position.
    mean_ranks : ndarray of shape (n_tools,)
        The mean ranks, adjusted if there are gaps, that define the positions.
    level : float
        The probability that all the sets hold together.
    n_resamples, seed : int
        The number of bootstrap resamples, and their seed.
    tool_names : tuple of str
        The names of the tools.
    """

    lower: Ints
    upper: Ints
    frequencies: Floats
    mean_ranks: Floats
    level: float
    n_resamples: int
    seed: int
    tool_names: Names
    warnings: tuple[str, ...]
    blocks: Blocks = source()

    kind = "rank_intervals"

    @property
    def could_be_first(self) -> Names:
        """The tools whose sets hold the first position, the best one first."""
        order = self.blocks.best_first(self.mean_ranks)
        return tuple(self.tool_names[i] for i in order if self.lower[i] == 1)

    def title(self) -> str:
        return f"Simultaneous {100 * self.level:g}% confidence sets for positions"

    def facts(self) -> list[str]:
        return [
            f"data: {self.blocks.size_text()}; {self.blocks.direction_text()}; "
            f"{self.n_resamples:,} bootstrap resamples of the datasets, seed {self.seed}"
        ]

    def findings(self) -> list[str]:
        return [
            f"Could be first: {listed(self.could_be_first)}.",
            "The share of resamples in first place describes stability; it is not a probability.",
        ]

    def figures(self) -> list[str]:
        return ["rank_intervals", "bootstrap_positions", *self.blocks.gap_figures]

    def main_table(self) -> Table:
        columns = {
            "tool": self.tool_names,
            "mean_rank": self.mean_ranks,
            "lower": self.lower,
            "upper": self.upper,
            "stability_first": self.frequencies[:, 0],
        }
        return Table("Positions (1 is best)", columns).take(
            np.argsort(self.mean_ranks, kind="stable")
        )


def check_interval_size(blocks: Blocks) -> None:
    limits.within(blocks.k, _MOST_TOOLS, "tools for rank intervals")
    if blocks.n < 2:
        raise BeamError("Rank intervals need at least 2 datasets to resample, but scores has 1.")


def _influence(blocks: Blocks, fit: Fit | None) -> Floats:
    """Tool by dataset: how far the ranks move, to first order, if a dataset counts once more."""
    if fit is None:
        return (blocks.centred - blocks.centred.mean(axis=1, keepdims=True)) / (2 * blocks.n)
    slopes = fit.beats[0] * fit.beats[0].T * fit.bound[0]
    shifts = np.linalg.solve(information(blocks, fit), excess_wins(blocks, fit))
    return slopes @ shifts - shifts * slopes.sum(axis=1)[:, None]


class _Bootstrap:
    """The resamples of the datasets. They are drawn once, unless they are too many to keep."""

    def __init__(self, blocks: Blocks, fit: Fit | None, draws: int, seed: int) -> None:
        self.blocks, self.draws, self.seed = blocks, draws, seed
        self.influence = np.ascontiguousarray(_influence(blocks, fit))
        self.unchanged = self.influence.sum(axis=1)
        self.kept = np.empty((draws, blocks.k)) if draws * blocks.k <= _MOST_KEPT else None
        tally, done = np.zeros((blocks.k, blocks.k)), 0
        centred = blocks.centred.astype(float) if fit is None else np.empty(0)

        def resample(counts: Ints) -> tuple[Ints, Floats | None]:
            if fit is None:
                ranks = counts @ centred.T  # exact, as all are whole numbers
            else:
                ranks = np.round(fit_resamples(blocks, counts, fit.strength[0]).ranks, 8)
            order = centred_ranks(-ranks.T, blocks.n_threads)
            return order, None if self.kept is None else self._shifts(counts)

        for order, shifts in self._map(resample, blocks.k ** (2 if fit else 1)):
            tally_positions(order, tally, np.empty(order.shape))
            if self.kept is not None:
                self.kept[done : done + order.shape[1]] = shifts
            done += order.shape[1]
        self.frequencies = tally / draws

    def _map(self, work: Callable[[Ints], _T], cells: int) -> Iterator[_T]:
        blocks = self.blocks
        return map_resamples(work, blocks.n, self.draws, self.seed, cells, blocks.n_threads)

    def _shifts(self, counts: Ints) -> Floats:
        """Resample by tool: the changes of the ranks, to first order."""
        return counts @ self.influence.T - self.unchanged

    def maxima(self, scale: Floats) -> Floats:
        """For each resample, the largest scaled change of the difference between two ranks."""
        largest = partial(_largest_differences, scale=scale, n_threads=self.blocks.n_threads)
        if self.kept is not None:
            return largest(self.kept)
        again = self._map(lambda counts: largest(self._shifts(counts)), scale.size)
        return np.concatenate(list(again))


def _largest_differences(shifts: Floats, scale: Floats, n_threads: int | None) -> Floats:
    out, vector = np.empty(len(shifts)), use_vector()
    map_chunks(
        lambda start, stop: largest_differences(shifts, scale, start, stop, out, vector),
        len(shifts),
        10 + scale.size / 4,
        "Stepping down",
        n_threads,
    )
    return out


def _linking_datasets(shared: Ints) -> Ints:
    """For each pair, the datasets on the weakest link of the best chain of tools between them."""
    links = shared.copy()
    for via in range(len(links)):
        np.maximum(links, np.minimum.outer(links[via], links[via]), out=links)
    return links


def _step_down(bootstrap: _Bootstrap, ranks: Floats, level: float) -> Mask:
    """[i, j]: whether i is significantly behind j (Mogstad et al. 2024, after Romano and Wolf)."""
    blocks = bootstrap.blocks
    k, links = blocks.k, _linking_datasets(blocks.shared)
    covariance = bootstrap.influence @ bootstrap.influence.T
    variance = np.maximum(
        np.add.outer(covariance.diagonal(), covariance.diagonal()) - 2 * covariance, 0
    )
    # With few datasets the plain bootstrap covers too rarely. So each variance is made unbiased,
    # gains two datasets' worth of null variance (a unanimous pair would have none), and each t is
    # turned into the z with the same tail.
    df = np.maximum(links - 1, 1)
    t = np.subtract.outer(ranks, ranks) / np.sqrt(
        variance * links / df + k * (k + 1) / 3 / links**2
    )
    z = np.where(links > 1, -special.ndtri(special.stdtr(df, -t)), 0)
    scale = np.where(variance > 1e-18, 1 / np.sqrt(np.maximum(variance, 1e-18)), 0)

    behind = np.zeros((k, k), bool)
    least = special.ndtri((1 + level) / 2)
    while (z[~behind] > least).any():
        critical = np.quantile(bootstrap.maxima(scale * ~behind), level, method="higher")
        found = (z > max(critical, least)) & ~behind
        if not found.any():
            break
        behind |= found
    return behind


def _sample_notes(blocks: Blocks, level: float, draws: int) -> list[Note]:
    notes = []
    if (fewest := int(blocks.shared.diagonal().min())) < 10:
        text = (
            f"A tool has only {plural(fewest, 'dataset')}, and a bootstrap of so few is rough: the "
            "confidence sets may cover less often than stated."
        )
        notes.append(Note("rough_bootstrap", text, methods=text, n_datasets=fewest))
    if draws < (needed := math.ceil(10 / (1 - level) - 1e-9)):
        notes.append(
            Note(
                "few_resamples",
                f"{draws} resamples are too few for this level; use {needed:,} or more.",
                methods="The resamples were too few to give the stated level reliably.",
                n_resamples=draws,
                needed=needed,
            )
        )
    return notes


@shared_parameters
def rank_intervals(
    scores: Numbers,
    *,
    level: float = 0.95,
    n_resamples: int = 2000,
    seed: checks.Seed = 0,
    higher_is_better: bool = True,
    tool_names: Labels | None = None,
    tools_in: str = "rows",
    tool: str | None = None,
    dataset: str | None = None,
    score: str | None = None,
    n_threads: int | None = None,
) -> RankIntervals:
    """Find confidence sets for the positions of all tools at once, by a bootstrap over datasets.

    Parameters
    ----------
    scores : array_like or DataFrame of shape (n_tools, n_datasets)
        The scores, with NaN for a gap.
    level : float, default 0.95
        The probability that all the sets cover together.
    n_resamples : int, default 2000
        The number of bootstrap resamples.
    {seed}
    {higher_is_better}
    {tool_names}
    {tools_in}
    {columns}
    {n_threads}

    Returns
    -------
    RankIntervals
        The best and the worst position of each tool.

    Notes
    -----
    A tool's position is its place in the order of mean ranks, in the population that the datasets
    were drawn from. If a step-down test finds a tools ahead of it and b tools behind it, its set
    runs from 1 + a to k - b.

    With gaps, the ranks are those of `adjusted_ranks`, so the sets assume a Bradley-Terry model.
    Each pair that the test orders is checked on the datasets that both tools ran, and a warning
    names the pairs for which the model and these results disagree. Groups of tools that share no
    dataset are refused.

    References
    ----------
    Mogstad, M., Romano, J. P., Shaikh, A. M. and Wilhelm, D. (2024). Inference for ranks with
    applications to mobility across neighbourhoods and academic achievement across countries.
    Review of Economic Studies, 91, 476-518.

    Examples
    --------
    >>> result = rank_intervals([[3] * 20, [2, 1] * 10, [1, 2] * 10])
    >>> result.lower.tolist(), result.upper.tolist()
    ([1, 2, 2], [1, 3, 3])
    """
    level, draws = checks.probability(level, "level"), checks.resamples(n_resamples)
    given = read_blocks(
        scores, higher_is_better, tool_names, tools_in, n_threads, columns=(tool, dataset, score)
    )
    check_interval_size(given)
    entropy = checks.seed(seed)
    blocks, order, _ = given.canonical()
    fit, notes = fit_blocks(blocks) if blocks.has_gaps else (None, [])
    ranks = blocks.mean_ranks if fit is None else fit.ranks[0]
    bootstrap = _Bootstrap(blocks, fit, draws, entropy)
    behind = _step_down(bootstrap, ranks, level)
    notes += _sample_notes(blocks, level, draws)
    if fit is not None:
        notes += model_notes(blocks, fit, behind.T, 1 - level)
    back = np.argsort(order)
    return announce(
        RankIntervals(
            lower=(1 + behind.sum(axis=1))[back],
            upper=(blocks.k - behind.sum(axis=0))[back],
            frequencies=bootstrap.frequencies[back],
            mean_ranks=ranks[back],
            level=level,
            n_resamples=draws,
            seed=entropy,
            tool_names=given.tools,
            warnings=tuple(notes),
            blocks=given,
        )
    )
