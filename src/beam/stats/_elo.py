"""Elo ratings: Bradley-Terry strengths on the scale of chess (Elo 1978)."""

import math

import numpy as np

from beam._core.types import Floats, Mask
from beam.stats._blocks import Blocks
from beam.stats._bradley_terry import fit_wins
from beam.stats._weighted import has_games, weighted_wins

POINTS = 400 / math.log(10)  # A lead of 400 points stands for odds of 10 to 1.
BASE = 1000.0


def added_ties(k: int) -> float:
    """The ties that each pair is given, so that each of k tools has one more game."""
    return 1 / (k - 1)


def log_strengths(
    blocks: Blocks, weights: Floats, start: Floats | None = None
) -> tuple[Floats, Mask]:
    """The strengths under each row of dataset weights, and whether ties had to be added.

    The likelihood has no finite maximum if some tools win all their games against the others. Each
    tool is then given one more game, a tie that is spread evenly over its opponents. A tool without
    any game has the strength NaN.
    """
    # The error of a fit is about the square of its last step, which is ample for a resample.
    tolerance = 1e-8 if start is None else 1e-4
    fit = fit_wins(
        weighted_wins(blocks, weights), start, blocks.n_threads, overwrite=True, tolerance=tolerance
    )
    strengths, unbounded = fit.strength, fit.bound[:, 0].sum(axis=1) < blocks.k
    if unbounded.any():
        wins = weighted_wins(blocks, weights[unbounded])
        played = has_games(wins)
        ties = added_ties(blocks.k) / 2 * (1 - np.eye(blocks.k))
        refit = fit_wins(wins + ties, start, blocks.n_threads)
        strengths[unbounded] = np.where(played, refit.strength, np.nan)
    return strengths, unbounded


def ratings(strengths: Floats, observed: Floats, reference: int | None) -> Floats:
    """Ratings with the reference tool, or else the mean, at 1,000.

    Where a tool is absent, the others keep the mean that they have among the `observed` strengths.
    """
    if reference is not None:
        return BASE + POINTS * (strengths - strengths[:, reference, None])
    present = ~np.isnan(strengths)
    drift = np.nansum(strengths - observed, axis=1) / np.maximum(present.sum(axis=1), 1)
    return BASE + POINTS * (strengths - drift[:, None])
