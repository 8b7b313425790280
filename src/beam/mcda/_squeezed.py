"""Ranks of tools whose differences an extreme score has squeezed out of the normalized scale.

Beside a score of 1e12, the scores 1 and 2 have composites that tie, although they plainly differ.
"""

import numpy as np

from beam._core.types import Floats, Ints
from beam.mcda._normalize import Criterion
from beam.stats._ties import NOISE, TIE, competition_ranks, merge_noise

_SQUEEZED = 1e-6  # the widest range of normalized scores that counts as no range
_DISTINCT = 1e-10  # the smallest relative difference of scores that is surely no rounding error


def _costs(column: Floats, criterion: Criterion) -> Floats:
    """The scores as far as they count, with lower being better."""
    if criterion.polarity == "target_value":
        column, criterion = abs(column - (criterion.target or 0.0)), criterion.on_distances()
    sign = -1 if criterion.polarity == "higher_is_better" else 1
    if criterion.normalization == "baseline_relative":
        return np.minimum(sign * column, sign * (criterion.baseline or 0.0))
    return sign * column


def _lost_lags(column: Floats, costs: Floats, normalized: Floats, tied: Ints) -> Floats | float:
    """How far each tied tool is behind the best of them, as a share of the metric's range."""
    own = costs[tied]
    if not np.ptp(normalized[tied]) <= _SQUEEZED or not np.isfinite(own).all():
        return 0.0
    # A sum that cancels leaves an error at the size of its terms. That takes a negative score.
    noise = NOISE * np.nanmax(abs(column)) if np.nanmin(column) < 0 else 0.0
    if np.ptp(own) <= max(noise, _DISTINCT * abs(column[tied]).min()):
        return 0.0
    return (own / 2 - own.min() / 2) / (np.nanmax(costs) / 2 - np.nanmin(costs) / 2)


def rank_composites(
    composite: Floats,
    matrix: Floats,
    normalized: Floats,
    criteria: tuple[Criterion, ...],
    weights: Floats,
) -> Ints:
    """Competition ranks, in which the scores themselves break the ties that squeezing made."""
    ranks, order = competition_ranks(composite), np.argsort(-composite, kind="stable")
    near = np.diff(composite[order]) >= -TIE
    if not near.any():
        return ranks
    close = abs(np.diff(normalized[order], axis=0)[near]) <= _SQUEEZED
    differs = matrix[order[1:][near]] != matrix[order[:-1][near]]
    suspects = np.flatnonzero((close & differs & ~np.isnan(matrix[order[1:][near]])).any(axis=0))
    if not len(suspects):
        return ranks
    costs = {j: _costs(matrix[:, j], criteria[j]) for j in suspects}
    edges = np.flatnonzero(np.diff(near, prepend=False, append=False))
    for start, stop in edges.reshape(-1, 2):
        tied, lags = order[start : stop + 1], np.zeros(stop + 1 - start)
        for j in suspects:
            lags += weights[j] * _lost_lags(matrix[:, j], costs[j], normalized[:, j], tied)
        if lags.any():
            lags = merge_noise(lags)
            ranks[tied] = start + 1 + np.searchsorted(np.sort(lags), lags)
    return ranks
