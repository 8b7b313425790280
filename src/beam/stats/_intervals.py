"""Simultaneous confidence sets for the tools' positions, and bootstrap position frequencies.

The sets come from the max-T test.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from beam._core import checks, limits
from beam._core.arrays import round_significant
from beam._core.errors import BeamError, announce
from beam._core.result import BaseResult, record, source
from beam._core.table import Table
from beam._core.text import listed
from beam._core.types import Floats, Ints, Labels, Names, Numbers
from beam._ext.ranks import tally_positions
from beam.stats._blocks import Blocks, centred_ranks, read_blocks
from beam.stats._bootstrap import Design
from beam.stats._bradley_terry import (
    fit_resamples,
    fit_wins,
)
from beam.stats._family import Family
from beam.stats._htest import shared_parameters
from beam.stats._max_t import design_of, has_binary_scores, max_t_test
from beam.stats._pairs import PairwiseResult
from beam.stats._summaries import weighted_means, weighted_wins

_MOST_TOOLS = 500


@dataclass(frozen=True, eq=False)
class Stability:
    """How the order of the tools varies over bootstrap resamples.

    Attributes
    ----------
    frequencies : ndarray of shape (n_tools, n_tools)
        The share of the resamples in which each tool took each position. Ties are shared equally.
    kendall_tau : mapping
        The ``"mean"``, ``"median"``, ``"q25"`` and ``"q75"`` of Kendall's tau-b between the order
        in a resample and that of all the data.
    """

    frequencies: Floats
    kendall_tau: Mapping[str, float]

    @classmethod
    def of(cls, costs: Floats, resampled: Floats) -> "Stability":
        """The best tool is lowest. One that a resample cannot score keeps its own cost."""
        k = len(costs)
        limits.within(k, _MOST_TOOLS, "tools for the bootstrap of positions")
        table = np.vstack([costs, np.where(np.isnan(resampled), costs, resampled)])
        ranks = centred_ranks(-round_significant(table).T, 1)
        tally = np.zeros((k, k))
        tally_positions(np.ascontiguousarray(ranks[:, 1:]), tally, np.empty((k, len(resampled))))
        agree, untied = np.zeros((2, len(table)))
        for i in range(1, k):
            signs = np.sign(ranks[:i] - ranks[i]).astype(np.float32)
            agree, untied = agree + signs[:, 0] @ signs, untied + abs(signs).sum(axis=0)
        defined = np.flatnonzero(untied[1:] * untied[0]) + 1
        tau = agree[defined] / np.sqrt(untied[defined] * untied[0]) if len(defined) else [np.nan]
        found = [np.mean(tau), *np.quantile(tau, [0.5, 0.25, 0.75])]
        names = ("mean", "median", "q25", "q75")
        return cls(tally / len(resampled), dict(zip(names, map(float, found), strict=True)))


def tau_sentences(tau: Mapping[str, float]) -> list[str]:
    if np.isnan(tau.get("median", np.nan)):
        return []
    return [
        "Kendall's tau between the order in a resample and that of all the data has a median of "
        f"{tau['median']:.2f} (quartiles {tau['q25']:.2f} and {tau['q75']:.2f})."
    ]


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
    kendall_tau : mapping
        The ``"mean"``, ``"median"``, ``"q25"`` and ``"q75"`` of Kendall's tau-b between the order
        in a resample and that of all the data.
    mean_ranks : ndarray of shape (n_tools,)
        The mean ranks, adjusted if there are gaps, that define the positions.
    level : float
        The probability that all the sets hold together.
    n_resamples, seed : int
        The number of bootstrap resamples, and their seed.
    tool_names : tuple of str
        The names of the tools.
    test : str
        The test that the sets come from, in words.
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
    test: str = "a step-down bootstrap test"  # as in the results of format version 1

    kendall_tau: Mapping[str, float] = field(default_factory=dict)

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
            f"data: {self.blocks.size_text()}; {self.blocks.direction_text()}",
            f"sets: from {self.test}",
            f"stability: {self.n_resamples:,} bootstrap resamples, seed {self.seed}",
        ]

    def findings(self) -> list[str]:
        return [
            f"Could be first: {listed(self.could_be_first)}.",
            "The share of resamples in first place describes stability; it is not a probability.",
            *tau_sentences(self.kendall_tau),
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


def intervals_of(test: PairwiseResult, design: Design, draws: int, seed: int) -> RankIntervals:
    """The positions that a test leaves possible, with their frequencies under resampling."""
    blocks = test.blocks
    start = fit_resamples(blocks).strength[0] if blocks.has_gaps else None

    def costs(weights: Floats) -> Floats:
        if test.shares is not None and not blocks.has_gaps:
            means = weighted_means(blocks.values.clip(0, 1), weights)
            return -means if blocks.higher_is_better else means
        if start is None:
            return weights @ blocks.centred.T
        return fit_wins(weighted_wins(blocks, weights), start, overwrite=True).ranks

    cells = blocks.k ** (2 if blocks.has_gaps else 1)

    resampled = design.bootstrap(costs, draws, seed, cells)
    stability = Stability.of(costs(design.weights[None])[0].round(8), resampled.round(8))
    return RankIntervals(
        lower=test.position_from,
        upper=test.position_to,
        frequencies=stability.frequencies,
        kendall_tau=stability.kendall_tau,
        mean_ranks=test.mean_ranks,
        level=1 - test.alpha,
        n_resamples=draws,
        seed=seed,
        tool_names=blocks.tools,
        warnings=test.warnings,
        blocks=blocks,
        test=test.name_in_prose(),
    )


@shared_parameters
def rank_intervals(
    scores: Numbers,
    *,
    level: float = 0.95,
    n_resamples: int = 9999,
    seed: checks.Seed = 0,
    higher_is_better: bool = True,
    tool_names: Labels | None = None,
    tools_in: str = "rows",
    tool: str | None = None,
    dataset: str | None = None,
    score: str | None = None,
    n_threads: int | None = None,
) -> RankIntervals:
    """Find confidence sets for the positions of all tools at once, by the max-T test.

    Parameters
    ----------
    scores : array_like or DataFrame of shape (n_tools, n_datasets)
        The scores, with NaN for a gap.
    level : float, default 0.95
        The probability that all the sets cover together.
    n_resamples : int, default 9999
        The number of flips of the test, and of bootstrap resamples for the frequencies.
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
    were drawn from. If `max_t` finds a tools ahead of it and b tools behind it, its set runs from
    1 + a to k - b. With gaps, the ranks are those of `adjusted_ranks`. Groups of tools that share
    no dataset are refused.

    References
    ----------
    .. [1] Westfall, P. H. and Young, S. S. (1993). Resampling-Based Multiple Testing. Wiley.

    Examples
    --------
    >>> result = rank_intervals([[3] * 20, [2, 1] * 10, [1, 2] * 10])
    >>> result.lower.tolist(), result.upper.tolist()
    ([1, 2, 2], [1, 3, 3])
    """
    level, draws = checks.probability(level, "level"), checks.resamples(n_resamples)
    blocks = read_blocks(
        scores, higher_is_better, tool_names, tools_in, n_threads, columns=(tool, dataset, score)
    )
    check_interval_size(blocks)
    design, entropy = design_of(blocks), checks.seed(seed)
    family = Family("max_t", blocks, "none", round(1 - level, 15))
    test = max_t_test(family, design, has_binary_scores(blocks.values), draws, entropy)
    return announce(replace(intervals_of(test, design, draws, entropy), level=level))
