"""Ranks, wins and bounds with failed and missing runs, against their definitions."""

import itertools
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import rankdata

import beam
from beam.cards import Registry
from beam.data._gaps import gaps_last
from beam.data._options import Preparation
from beam.data._table import Prepared
from beam.stats._runs import CRASH, NOT_RUN, OK, TIMEOUT, Runs

FAILED, MISSING = "failed", "missing"
seeds = st.integers(0, 10**6)


def draw(seed, k, n, r, failed=0.2, missing=0.2):
    """Tool by dataset by replicate: a small whole number, FAILED or MISSING."""
    rng = np.random.default_rng(seed)
    table, fate = rng.integers(1, 5, (k, n, r)).astype(object), rng.random((k, n, r))
    table[fate < failed] = FAILED
    table[fate > 1 - missing] = MISSING
    return table


def prepared(table, limits=None, missing_last=False):
    """The table as running times. `limits` has one entry per tool."""
    k, n, r = table.shape
    flat = table.ravel()
    failure = CRASH if limits is None else TIMEOUT
    status = np.array([{FAILED: failure, MISSING: NOT_RUN}.get(x, OK) for x in flat], np.int8)
    runs = Runs.of(
        (1, k, n),
        np.arange(k * n).repeat(r),
        np.where(status == OK, flat, np.nan).astype(float),
        status,
        np.tile(np.arange(r), k * n),
        tuple(map(str, range(r))),
        np.nan if limits is None else np.repeat(np.array(limits, float), n * r),
    )
    labels = list("ABCDEF"[:k]), [f"d{d}" for d in range(n)], ["runtime"]
    scores = beam.Scores(runs.table, *labels, _runs=runs)
    return Prepared(scores, (Registry().find("runtime"),), Preparation(), False, missing_last)


def key(runs):
    finished = [x for x in runs if x != FAILED]
    return Fraction(len(runs) - len(finished), len(runs)), Fraction(
        sum(finished), len(finished) or 1
    )


def outcome(own, other):
    """1 for a win, -1 for a loss, 0 for a tie, and None if the two share no replicate."""
    shared = [pair for pair in zip(own, other, strict=True) if MISSING not in pair]
    if not shared:
        return None
    a, b = (key(side) for side in zip(*shared, strict=True))
    return (a < b) - (a > b)


def outcomes(table):
    k, n, _ = table.shape
    found = [outcome(table[i, d], table[j, d]) for i, j, d in np.ndindex(k, k, n)]
    return np.array(found, float).reshape(k, k, n)


def assert_follows(blocks, expected, differences=None):
    assert (blocks.centred == -np.nansum(expected, axis=1)).all()
    assert (blocks.totals[0] == blocks.centred.sum(axis=1)).all()
    assert blocks.totals[1] == (blocks.centred**2).sum()
    counts = np.arange(2 * blocks.n).reshape(2, -1) % 3
    points = 2 * (expected == 1) + (expected == 0)
    assert (blocks.points(counts) == np.einsum("ijd,cd->cij", points, counts)).all()
    assert (blocks.wins() == (expected == 1).sum(axis=2)).all()
    first, second = np.triu_indices(blocks.k, 1)
    table, a, b = blocks.paired(first, second)
    signs = np.where(table[a] == table[b], 0, np.where(table[a] < table[b], 1.0, -1.0))
    signs[np.isnan(table[a]) | np.isnan(table[b])] = np.nan
    np.testing.assert_array_equal(
        signs, (expected if differences is None else differences)[first, second]
    )


@given(seeds, st.integers(1, 4))
def test_ranks_wins_and_differences_follow_the_outcomes_of_the_pairs(seed, r):
    table = draw(seed, 5, 4, r)
    blocks = prepared(table).metric.tested
    assert_follows(blocks, outcomes(table))
    tools, datasets = [3, 0, 4], [2, 2, 1]
    assert_follows(blocks.take(tools, datasets), outcomes(table[np.ix_(tools, datasets)]))


@given(seeds, st.integers(1, 3))
def test_worst_makes_every_missing_run_a_failure(seed, r):
    table = draw(seed, 4, 4, r)
    blocks = gaps_last(
        prepared(table, missing_last=True).metric.tested.take([1, 0, 2, 3], [3, 1, 0])
    )
    part = table[np.ix_([1, 0, 2, 3], [3, 1, 0])]
    assert_follows(blocks, outcomes(np.where(part == MISSING, FAILED, part)))


@given(seeds, st.integers(1, 3))
def test_making_a_run_fail_never_improves_a_tool(seed, r):
    table = draw(seed, 4, 3, r, missing=0.1 * (seed % 2))
    before = prepared(table).metric.tested
    for d, fold in np.argwhere(~np.isin(table[0], [FAILED, MISSING])):
        changed = table.copy()
        changed[0, d, fold] = FAILED
        after = prepared(changed).metric.tested
        assert (after.doubled[0] >= before.doubled[0]).all()
        lead_before, lead_after = (x.doubled[1:] - x.doubled[0] for x in (before, after))
        assert (lead_after.sum(axis=1) <= lead_before.sum(axis=1)).all()


def timed(seed, k, n, r, limits):
    table = draw(seed, k, n, r, 0, 0)
    table[table > np.array(limits)[:, None, None]] = FAILED
    table[0, 0, 0] = FAILED
    return table


def censored(runs, limit):
    """The total time with the limit in place of each time-out, and the number of time-outs."""
    late = [x == FAILED or x > limit for x in runs]
    return sum(limit if out else x for x, out in zip(runs, late, strict=True)), sum(late)


@given(seeds, st.integers(1, 3))
def test_unequal_limits_censor_each_pair_for_ranks_and_each_dataset_for_tests(seed, r):
    limits = [2, 3, 4, 4]
    table = timed(seed, 4, 3, r, limits)
    data = prepared(table, limits)
    for for_tests in (True, False):
        expected, differences = np.empty((2, 4, 4, 3))
        for i, j, d in np.ndindex(4, 4, 3):
            stopped = [limits[t] for t in (i, j) if FAILED in table[t, d]]
            limit = 2 if for_tests else min(stopped, default=np.inf)
            a, b = censored(table[i, d], limit), censored(table[j, d], limit)
            expected[i, j, d], differences[i, j, d] = (a < b) - (a > b), np.sign(b[0] - a[0])
        assert_follows(
            data.metric.tested if for_tests else data.metric.ranked, expected, differences
        )


def possible_keys(runs, beyond):
    """Every result that a cell could have. `beyond` are the times that its failures may hide."""
    anything = [-40, 40, FAILED, *np.arange(0.5, 5, 0.5)]
    if len(runs) > 1:  # so that the mean can land on, and between, those of the other cells
        anything = [-40, 40, FAILED, *np.arange(-3, 9, 0.5)]
    options = [
        anything if x == MISSING else [FAILED, *beyond] if x == FAILED else [x] for x in runs
    ]
    keys = set()
    for filled in itertools.product(*options):
        finished = [x for x in filled if x != FAILED]
        share = 1 - len(finished) / len(runs)
        means = [np.mean(finished)] if finished else range(3)  # Failures stand in any order.
        keys |= {1000 * share + mean for mean in means}
    return sorted(keys | ({-100.0 * len(keys), -90.0} if set(runs) == {MISSING} else set()))


def brute_force(table, beyond):
    k, n, _ = table.shape
    best, worst, deficit = np.zeros(k), np.zeros(k), np.zeros((k, k))
    for d in range(n):
        cells = [possible_keys(table[i, d], beyond[i]) for i in range(k)]
        ranks = rankdata(np.stack(np.meshgrid(*cells), -1).reshape(-1, k), axis=1)
        best, worst = best + ranks.min(axis=0), worst + ranks.max(axis=0)
        deficit += (ranks[:, :, None] - ranks[:, None]).max(axis=0)
    return best / n, worst / n, deficit < 0


def assert_sharp(table, limits=None):
    k = len(table)
    beyond = [[]] * k
    if limits:
        beyond = [np.arange(x + 0.25, 5.5, 0.25) if x < max(limits) else [] for x in limits]
    bounds = beam.stats.rank_bounds(prepared(table, limits).metric.ranked)
    best, worst, always = brute_force(table, beyond)
    assert bounds.best == pytest.approx(best, abs=1e-12)
    assert bounds.worst == pytest.approx(worst, abs=1e-12)
    assert (bounds.always_better == always).all()


@given(seeds)
def test_the_bounds_equal_brute_force(seed):
    assert_sharp(draw(seed, 4, 3, 1, 0.3, 0.12))


@pytest.mark.parametrize("seed", range(12))
def test_the_bounds_equal_brute_force_with_replicates(seed):
    assert_sharp(draw(seed, 3, 3, 2, 0.25, 0.1))


@pytest.mark.parametrize("seed", range(12))
def test_the_bounds_equal_brute_force_under_unequal_limits(seed):
    assert_sharp(timed(seed, 4, 3, 1, [2, 3, 4, 4]), [2, 3, 4, 4])


def test_a_time_out_holds_a_place_behind_the_finished_runs():
    table = np.array([[[1]], [[2]], [[FAILED]], [[FAILED]], [[FAILED]]], object)
    bounds = beam.stats.rank_bounds(prepared(table).metric.tested)
    assert (bounds.best.tolist(), bounds.worst.tolist()) == ([1, 2, 3, 3, 3], [1, 2, 5, 5, 5])
    assert bounds.always_better.sum() == 7
