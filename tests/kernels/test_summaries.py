from itertools import pairwise

import numpy as np
import pytest
from scipy import stats

from beam._ext import summaries

LANES = summaries.LANES
STARTS = np.array([0, 1, 4, 41, 43])


def drawn(groups, starts=STARTS):
    counts = np.full((groups, starts[-1], LANES), 99, np.uint8)
    summaries.stratified_counts(np.random.SFC64(1), starts, counts)
    return counts


def test_each_stratum_is_drawn_uniformly_and_independently():
    counts = drawn(300).swapaxes(1, 2).reshape(-1, STARTS[-1])
    assert (
        np.add.reduceat(counts, STARTS[:-1], axis=1) == np.maximum(np.diff(STARTS) - 1, 1)
    ).all()
    assert stats.chisquare(counts[:, 4:41].sum(axis=0)).pvalue > 1e-3
    seen = np.bincount(counts[:, 1].astype(int))
    assert stats.chisquare(seen, len(counts) * stats.binom.pmf(range(3), 2, 1 / 3)).pvalue > 1e-3
    assert abs(np.corrcoef(counts[:-1, 1], counts[1:, 1])[0, 1]) < 0.04


def test_the_draws_do_not_depend_on_the_batches():
    generator, parts = np.random.SFC64(1), np.empty((3, 1, STARTS[-1], LANES), np.uint8)
    for part in parts:
        summaries.stratified_counts(generator, STARTS, part)
    np.testing.assert_array_equal(parts[:, 0], drawn(3))


@pytest.mark.parametrize("unit", [np.uint8(1), 0.3])
@pytest.mark.parametrize("share", [0, 0.2, 0.25])
def test_trimmed_means_equal_their_twin(vector, share, unit):
    rng, counts = np.random.default_rng(0), unit * drawn(2)
    values, weights, units = np.sort(rng.normal(size=70)), rng.random(70), rng.integers(43, size=70)
    reached = np.cumsum(weights[:, None] * counts[:, units], axis=1)
    totals, out = reached[:, -1:].copy(), np.empty((2, 1, LANES))
    inside = np.diff(np.clip(reached / totals, share, 1 - share), axis=1, prepend=share)
    ends, shares = np.array([0, 70]), np.array([float(share)])
    summaries.trimmed_means(values, weights, units, ends, shares, counts, totals, out, vector)
    np.testing.assert_allclose(out[:, 0], values @ inside / (1 - 2 * share), atol=1e-13)


def test_sums_and_pairs_equal_their_twins(vector):
    rng, counts = np.random.default_rng(0), drawn(2)
    starts, out = np.array([0, 3, 3, 6, 11]), np.empty((2, 4, LANES))
    values, units = rng.integers(4, size=11).astype(float), rng.integers(43, size=11)
    cells = [slice(a, b) for a, b in pairwise(starts)]
    for cell in cells:
        values[cell].sort()
    summaries.cell_sums(values, units, starts, counts, out, vector)
    np.testing.assert_array_equal(
        out, np.stack([values[c] @ counts[:, units[c]] for c in cells], 1)
    )
    found, first = np.empty(1), np.array([0])
    summaries.improvement(values, starts, np.array([2.0, 5.0]), first, first + 1, found)
    assert found[0] == pytest.approx(stats.mannwhitneyu(values[:3], values[3:6]).statistic / 9)
    summaries.paired_squares(values, starts, first, first + 2, found)
    assert found[0] == ((values[:3] - values[3:6]) ** 2).sum()
