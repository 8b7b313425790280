"""Draws of the mean ranks of a completed table. docs/planning.md gives the model."""

from typing import NamedTuple

import numpy as np
from scipy import special

from beam._core.parallel import batches, map_chunks
from beam._core.types import Floats, Ints
from beam._ext.posterior import Chain
from beam.stats._blocks import Blocks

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
            for number in range(start, stop):
                chains[number].run(totals[number], first, last)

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
