"""The probability of improvement (Agarwal et al. 2021)."""

import numpy as np

from beam._core.arrays import round_significant
from beam._core.parallel import map_chunks
from beam._core.types import Floats, Ints
from beam._ext import summaries
from beam.stats._runs import Runs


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
