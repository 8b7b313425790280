"""The mean ranks that a completed table would have, and the runs that would settle them."""

from collections.abc import Mapping
from dataclasses import field
from itertools import compress
from typing import NamedTuple

import numpy as np
from scipy import special

from beam._core import checks, limits
from beam._core.errors import announce
from beam._core.parallel import batches, map_chunks
from beam._core.result import BaseResult, record, source
from beam._core.table import Table
from beam._core.text import listed, plural
from beam._core.types import Floats, Ints, Labels, Mask, Names, Numbers
from beam._ext.posterior import Chain
from beam.stats._blocks import Blocks, read_blocks
from beam.stats._bounds import RankBounds, rank_bounds
from beam.stats._gap_difficulty import ALPHA, gap_difficulty
from beam.stats._htest import shared_parameters
from beam.stats._max_t import rank_difference_sums
from beam.stats._pairs import pairs_of

CHAINS = 4
WARM_UP = 100
_NANOSECONDS_PER_ROUND = 4e7


class Prior(NamedTuple):
    """The constants of the model."""

    weight_df: float  # w ~ Gamma(weight_df / 2, rate weight_df / 2)
    mean_precision: float  # mu ~ N(0, I / mean_precision)
    wishart_df: float  # Sigma ~ InvWishart(wishart_df, wishart_scale I)
    wishart_scale: float


def prior(k: int) -> Prior:
    return Prior(4.0, 0.25, 2.0 * k + 2, k + 1.0)


class Draws(NamedTuple):
    """What the chains drew."""

    totals: Ints  # chain by draw by tool: twice the sum of ranks
    cell_variance: Floats  # tool by dataset: the variance of the rank

    @property
    def pooled(self) -> Ints:
        """Draw by tool: the totals of all chains."""
        return self.totals.reshape(-1, self.totals.shape[-1])


def _starting_values(blocks: Blocks, rng: np.random.Generator) -> Floats:
    """Normal scores of the observed ranks, dataset by tool, with each gap near its tool's mean.

    The gaps of a tool are moved by one random amount, so that the chains start apart.
    """
    scores = special.ndtri(np.where(blocks.present, blocks.doubled / (2 * blocks.sizes + 2), 0.5))
    means = scores.sum(axis=1) / np.maximum(blocks.present.sum(axis=1), 1)
    gaps = means + rng.normal(0, 0.25, blocks.k)
    return np.ascontiguousarray(np.where(blocks.present, scores, gaps[:, None]).T)


def start_chain(blocks: Blocks, seed: list[int]) -> Chain:
    doubled = np.ascontiguousarray(blocks.doubled.T, np.int32)
    order = np.argsort(np.where(doubled > 0, doubled, 2 * blocks.k + 1), kind="stable")
    bits = np.random.SFC64(seed)
    latent = _starting_values(blocks, np.random.Generator(bits))
    worst = blocks.values == (-np.inf if blocks.higher_is_better else np.inf)
    floors = getattr(blocks, "last", worst).any(axis=0)
    return Chain(doubled, order.astype(np.int32), floors, latent, prior(blocks.k), bits)


def sample(blocks: Blocks, n_draws: int, seed: int) -> Draws:
    """Run the chains on threads, in rounds that are short enough to let Ctrl-C in.

    Each chain has its own generator, so the draws do not depend on the threads or the rounds.
    """
    k, n, each = blocks.k, blocks.n, -(-n_draws // CHAINS)
    chains = [start_chain(blocks, [number, seed]) for number in range(CHAINS)]
    totals = np.zeros((CHAINS, each, k), np.int64)
    cost = n * (200 + k * (50 + 2 * k)) + k**3

    def run_round(first: int, last: int) -> None:
        def work(start: int, stop: int) -> None:
            for i in range(start, stop):
                chains[i].run(totals[i], first, last)

        map_chunks(work, CHAINS, cost * (last - first), "Sampling", blocks.n_threads)

    for sweeps in batches(WARM_UP + each, int(_NANOSECONDS_PER_ROUND / cost), "Sampling"):
        run_round(sweeps.start - WARM_UP, sweeps.stop - WARM_UP)
    means = sum(np.asarray(chain.rank_sums) for chain in chains) / (CHAINS * each)
    squares = sum(np.asarray(chain.rank_squares) for chain in chains) / (CHAINS * each)
    return Draws(totals, np.maximum(squares - means**2, 0).T)


def split_r_hat(totals: Ints) -> Floats:
    """Each tool's potential scale reduction over the halves of the chains; 1 if it is constant."""
    half = totals.shape[1] // 2
    halves = np.concatenate([totals[:, :half], totals[:, -half:]])
    within = halves.var(axis=1, ddof=1).mean(axis=0)
    pooled = within * (half - 1) / half + halves.mean(axis=1).var(axis=0, ddof=1)
    return np.sqrt(np.divide(pooled, within, out=np.where(pooled > 0, np.inf, 1), where=within > 0))


# The model's own intervals are too short on real tables. This factor was chosen on the UCR table
# and two others. docs/simulation/gaps.md checks it on a further one.
WIDENING = 1.5
MOST_TOOLS = 200
_MOST_CELLS = 2_000_000
_SAMPLES = 10 * CHAINS, 100_000
_LARGEST_R_HAT = 1.2
_MOST_WORK = 5e9  # draws times tools squared times datasets, beyond which none is added


@record
class PosteriorRanks(BaseResult):
    """The result of `posterior_ranks`.

    Attributes
    ----------
    mean_ranks : ndarray of shape (n_tools,)
        The expected mean ranks of the completed table; 1 is best.
    lower, upper : ndarray of shape (n_tools,)
        The central posterior interval of each mean rank, widened by a factor of 1.5 and then cut
        at the bounds.
    ahead : ndarray of shape (n_tools, n_tools)
        ``[i, j]`` is the probability that tool i ends with a better mean rank than tool j. A tie
        counts half, and the diagonal is 0.
    p_first : ndarray of shape (n_tools,)
        The probability of the best mean rank. Tools that tie for it share it.
    r_hat : ndarray of shape (n_tools,)
        The split potential scale reduction of each mean rank. Near 1, the chains agree.
    bounds : RankBounds
        What holds however the gaps are filled.
    level : float
        The level of the intervals.
    n_samples, seed : int
        The number of draws that were kept, which is 0 without gaps, and their seed.
    tool_names : tuple of str
        The names of the tools.
    claims : ndarray of shape (n_tools, n_tools)
        Whether tool i is claimed to end ahead of tool j. That is so if the bounds show it, or if
        both the model and a t test on the datasets that the two share do, at the `level`.
    untrusted : mapping
        Each reason why the prediction cannot be trusted, with the tools that it concerns. Their
        intervals are the bounds, and nothing else is claimed of them.
    """

    mean_ranks: Floats
    lower: Floats
    upper: Floats
    ahead: Floats
    p_first: Floats
    r_hat: Floats
    bounds: RankBounds
    level: float
    n_samples: int
    seed: int
    tool_names: Names
    warnings: tuple[str, ...]
    claims: Mask | None = None
    untrusted: Mapping[str, Names] = field(default_factory=dict)
    blocks: Blocks = source(kw_only=True)

    kind = "posterior_ranks"

    @property
    def order(self) -> Ints:
        """The indices of the tools, from the best expected mean rank to the worst."""
        return self.blocks.best_first(self.mean_ranks)

    @property
    def is_exact(self) -> bool:
        """Whether no gap, missing replicate or order of failures could change a mean rank."""
        return not self.blocks.has_gaps and bool((self.bounds.best == self.bounds.worst).all())

    def title(self) -> str:
        return "Predicted mean ranks of the completed table"

    def findings(self) -> list[str]:

        k, shown = self.blocks.k, self.mean_ranks.round(2)
        if self.is_exact:
            return ["There are no gaps, so the mean ranks are exact."]
        if not self.blocks.has_gaps:
            return [
                "No cell is empty, so these are the observed mean ranks. The bounds allow for runs "
                "that are missing or were stopped early."
            ]
        sure = int((self.ahead >= self.level if self.claims is None else self.claims).sum())
        first = [self.tool_names[i] for i in self.order if shown[i] == shown.min()]
        verb = "share" if first[1:] else "has"
        line = f"{listed(first, 5)} {verb} the best predicted mean rank, {shown.min():.2f}."
        count = f"The data establish the order of {sure:,} of {plural(k * (k - 1) // 2, 'pair')}."
        trusted = all(map(set(first).isdisjoint, self.untrusted.values()))
        return [f"{line} {count}" if trusted else count, *self.distrust(), self.bounds.verdict()]

    def distrust(self) -> list[str]:
        """For which tools only the bounds are given, and why."""
        return [
            f"Only the bounds hold for {listed(tools, 5)}, because {reason}."
            for reason, tools in self.untrusted.items()
        ]

    def model_facts(self) -> list[str]:
        if not self.blocks.has_gaps:
            return []
        return [
            f"model: {self.n_samples:,} draws from {CHAINS} chains, seed {self.seed}; "
            f"{100 * self.level:g}% intervals, widened by a factor of {WIDENING:g}"
        ]

    def facts(self) -> list[str]:
        return [
            f"data: {self.blocks.size_text()}; {self.blocks.direction_text()}",
            *self.model_facts(),
        ]

    def figures(self) -> list[str]:
        return ["predicted_ranks", *self.blocks.gap_figures]

    def main_table(self) -> Table:
        columns = {
            "tool": self.tool_names,
            "mean_rank": self.mean_ranks,
            "lower": self.lower,
            "upper": self.upper,
            "p_first": self.p_first * (np.nan if self.untrusted else 1),
            "best_case": self.bounds.best,
            "worst_case": self.bounds.worst,
            "n_gaps": (~self.blocks.present).sum(axis=1),
        }
        title = "Mean ranks if the gaps were run, and the bounds that assume nothing (1 is best)"
        return Table(title, columns, {"p_first": "Chance of first"}).take(self.order)


def sample_count(value: object, name: str = "n_samples") -> int:
    count = checks.whole(value, name, _SAMPLES[0])
    limits.within(count, _SAMPLES[1], "posterior draws", "Ask for fewer.")
    return count


def _draw(given: Blocks, n_samples: int, seed: int) -> Draws:
    """Draws that do not depend on the order of a labelled table. Without gaps there is one."""
    if not given.has_gaps:
        return Draws(given.doubled.sum(axis=1)[None, None], np.zeros((given.k, given.n)))
    advice = "Leave out some tools, or use adjusted ranks."
    limits.within(given.k, MOST_TOOLS, "tools for posterior ranks", advice)
    limits.within(given.k * given.n, _MOST_CELLS, "cells for posterior ranks")
    blocks, tools, datasets = given.canonical()
    totals, variance = sample(blocks, n_samples, seed)
    back = np.argsort(tools)
    return Draws(totals[:, :, back], variance[np.ix_(back, np.argsort(datasets))])


def _untrusted(blocks: Blocks, r_hat: Floats) -> dict[str, Mask]:
    """Each reason to claim no more than the bounds, with the tools to which it applies."""
    found = {
        "their gaps fall on harder or on easier datasets": gap_difficulty(blocks).p_value <= ALPHA,
        "the chains of the sampler disagree": r_hat > _LARGEST_R_HAT,
        "some groups of tools share no dataset": np.full(blocks.k, len(blocks.components) > 1),
    }
    return {reason: tools for reason, tools in found.items() if tools.any()}


def _confirmed(blocks: Blocks, level: float) -> Mask:
    """[i, j]: whether a one-sided t test on the datasets that both have puts i ahead of j.

    Those are n of the N datasets of the table, so the variance has the factor 1 - n / N.
    """
    first, second = pairs_of(blocks.k, None, False)
    sums, squares, n = rank_difference_sums(blocks, first, second)
    out = np.zeros((blocks.k, blocks.k), bool)
    with np.errstate(all="ignore"):
        variance = np.maximum(squares - sums**2 / n, 0) / (n - 1) * n * (1 - n / blocks.n)
        t = sums.round(9) / np.sqrt(variance)
    # Differences that do not vary prove no more than a sign test of them does.
    chance = np.maximum(special.stdtr(n - 1, -abs(t)), 0.5**n * (n < blocks.n))
    out[first, second], out[second, first] = (
        (side * t > 0) & (chance <= 1 - level) for side in (1, -1)
    )
    return out


def _converged(blocks: Blocks, n_samples: int, seed: int) -> Draws:
    """The draws, or four or sixteen times as many if the chains disagree."""
    for count in (n_samples, 4 * n_samples, 16 * n_samples):
        draws = _draw(blocks, count, seed)
        last = not blocks.has_gaps or 4 * count * blocks.k**2 * blocks.n > _MOST_WORK
        if last or split_r_hat(draws.totals).max() <= _LARGEST_R_HAT:
            break
    return draws


def fit_posterior(
    blocks: Blocks, level: float, n_samples: int, seed: int
) -> tuple[PosteriorRanks, Draws]:
    """The posterior with its draws. Its warnings are not issued."""
    draws, bounds = _converged(blocks, n_samples, seed), rank_bounds(blocks)
    totals, scale = draws.pooled, 2 * blocks.n
    centre = totals.sum(axis=0) / len(totals)
    low, high = np.quantile(totals, [(1 - level) / 2, (1 + level) / 2], axis=0) - centre
    ahead = np.array([0.5 + np.sign(totals - own[:, None]).mean(axis=0) / 2 for own in totals.T])
    np.fill_diagonal(ahead, 0)
    first = totals == totals.min(axis=1, keepdims=True)
    r_hat, untrusted, claims = np.ones(blocks.k), {}, bounds.always_better
    if blocks.has_gaps:
        r_hat = split_r_hat(draws.totals)
        untrusted = _untrusted(blocks, r_hat)
        trusted = ~np.logical_or.reduce([np.zeros(blocks.k, bool), *untrusted.values()])
        low, high = np.where(trusted, [low, high], [[-np.inf], [np.inf]])
        claims = claims | (
            (ahead >= level) & _confirmed(blocks, level) & np.outer(trusted, trusted)
        )
    # The mean stays inside. Ranks from shared replicates can, rarely, lie outside the bounds.
    result = PosteriorRanks(
        centre / scale,
        np.minimum(np.maximum((centre + WIDENING * low) / scale, bounds.best), centre / scale),
        np.maximum(np.minimum((centre + WIDENING * high) / scale, bounds.worst), centre / scale),
        ahead,
        (first / first.sum(axis=1, keepdims=True)).mean(axis=0),
        r_hat,
        bounds,
        level,
        len(totals) if blocks.has_gaps else 0,
        seed,
        blocks.tools,
        (),
        claims,
        {reason: tuple(compress(blocks.tools, tools)) for reason, tools in untrusted.items()},
        blocks=blocks,
    )
    return result, draws


@shared_parameters
def posterior_ranks(
    scores: Numbers,
    *,
    higher_is_better: bool = True,
    level: float = 0.95,
    n_samples: int = 1000,
    seed: checks.Seed = 0,
    tool_names: Labels | None = None,
    tools_in: str = "rows",
    tool: str | None = None,
    dataset: str | None = None,
    score: str | None = None,
    n_threads: int | None = None,
) -> PosteriorRanks:
    """Predict the mean ranks that the table would have if its gaps were run.

    The question is about these datasets. For new datasets, see `rank_intervals`.

    Parameters
    ----------
    scores : array_like or DataFrame of shape (n_tools, n_datasets)
        The scores, with NaN for a gap. A table with gaps may have at most 200 tools. Give a failed
        run the worst infinite score: a gap can then tie with it, but cannot be worse.
    {higher_is_better}
    level : float, default 0.95
        The level of the intervals.
    n_samples : int, default 1000
        The number of draws to keep, which four chains share equally.
    {seed}
    {layout}
    n_threads : int, optional
        The number of threads, on which the result does not depend. By default, the usable cores,
        capped by ``OMP_NUM_THREADS``.

    Returns
    -------
    PosteriorRanks
        The expected mean ranks with their intervals, the chance that each tool ends ahead of each
        other, and the bounds that assume nothing. Without gaps, all of these are exact.

    Notes
    -----
    On dataset d, the k tools have latent values z_d ~ N(mu, Sigma / w_d), and the data say only
    in which order the observed ones lie. The priors are w_d ~ Gamma(2, rate 2), mu ~ N(0, 4 I) and
    Sigma ~ InvWishart(2 k + 2, (k + 1) I). This is a Thurstonian model with correlated tools (Yu
    2000) and heavy tails, which is sampled by Markov chain Monte Carlo. Each draw completes the
    table, and so gives one set of mean ranks. The manual's page on planning has the details.

    The model assumes that a run is not missing because of the result that it would have had. If
    tools hide their bad results, only the bounds hold.

    References
    ----------
    Yu, P. L. H. (2000). Bayesian analysis of order-statistics models for ranking data.
    Psychometrika, 65, 281-299.

    Examples
    --------
    >>> result = posterior_ranks([[3] * 30, [2] * 20 + [None] * 10, [1] * 30])
    >>> result.mean_ranks.round(1).tolist(), float(result.ahead[1, 2])
    ([1.0, 2.0, 3.0], 1.0)
    """
    level, n_samples = checks.probability(level, "level"), sample_count(n_samples)
    blocks = read_blocks(
        scores, higher_is_better, tool_names, tools_in, n_threads, columns=(tool, dataset, score)
    )
    return announce(fit_posterior(blocks, level, n_samples, checks.seed(seed))[0])


_NOISE = 0.25
# These keep a pair or a cell on which all draws agree from getting no priority at all.
_LEAST_SPREAD = 0.5  # of a difference of doubled rank sums
_LEAST_VARIANCE = 1e-3


def needed_pairs(order: Ints, top: int | None) -> Mask:
    """[i, j]: whether the claim that these are the leading tools, in order, puts i ahead of j."""
    place = np.argsort(order)
    return (place[:, None] < place) & (place[:, None] < (top or len(order)))


def chance_of_order(draws: Draws, needed: Mask) -> float:
    """The share of the draws in which all the needed pairs are in order."""
    totals = draws.pooled
    holds = [(totals[:, [i]] < totals[:, behind]).all(axis=1) for i, behind in enumerate(needed)]
    return float(np.all(holds, axis=0).mean())


def _log_doubt(totals: Ints, top: int | None) -> Floats:
    """For each tool, the log of the summed densities at 0 of its differences from the others.

    With `top`, a pair is weighted by the chance that at least one of the two ends among the top.
    """
    k = totals.shape[1]
    leading = totals <= np.sort(totals, axis=1)[:, [(top or k) - 1]]
    doubt = np.empty(k)
    for i in range(k):
        differences = np.delete(totals - totals[:, [i]], i, axis=1)
        spread = np.maximum(differences.std(axis=0), _LEAST_SPREAD)
        either = np.delete(leading | leading[:, [i]], i, axis=1).sum(axis=0)
        weights = (either + 0.01) / len(totals) / spread
        doubt[i] = special.logsumexp(-((differences.mean(axis=0) / spread) ** 2) / 2, b=weights)
    return doubt


def log_priorities(draws: Draws, top: int | None, noise: Floats) -> Floats:
    """Tool by dataset: the log of Var(rank of the cell) times the doubt about its tool's place.

    `noise` holds standard Gumbel variates, which spread a batch over the tools and datasets.
    """
    variance = np.maximum(draws.cell_variance, _LEAST_VARIANCE)
    return np.log(variance) + _log_doubt(draws.pooled, top)[:, None] + _NOISE * noise
