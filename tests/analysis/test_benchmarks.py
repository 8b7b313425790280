"""Several benchmarks with different tools, and the bootstrap of positions."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import beam
from beam.stats._intervals import Stability

pytestmark = pytest.mark.filterwarnings("ignore::beam.BeamWarning")


def benchmarks(seed, shift=0.0, n=8):
    """Four shared tools, and three more in each benchmark. The first tool gains in one of them."""
    rng, table = np.random.default_rng(seed), np.full((13, 3 * n), np.nan)
    for g in range(3):
        rows = [*range(4), *range(4 + 3 * g, 7 + 3 * g)]
        table[rows, g * n : (g + 1) * n] = rng.normal(size=(7, n))
    table[0, :n] += shift
    return table + rng.normal(size=(13, 1)) / 2, np.repeat(["x", "y", "z"], n).tolist()


def effect(table, groups, **options):
    return beam.heterogeneity(table, higher_is_better=True, feature=groups, **options).feature


def test_tools_that_one_benchmark_has_do_not_change_the_test():
    table, groups = benchmarks(0, 1.5)
    whole, shared = effect(table, groups), effect(table[:4], groups)
    assert whole.p_value == pytest.approx(shared.p_value, abs=0.01)
    assert (whole.same_tools, shared.same_tools) == (False, True)
    tables = [benchmarks(seed, 3, 12) for seed in range(20)]
    assert sum(effect(*table, n_resamples=99).p_value <= 0.05 for table in tables) >= 16


def test_benchmarks_without_a_common_pair_have_no_test():
    table, groups = benchmarks(0)
    result = beam.heterogeneity(table[3:], higher_is_better=True, feature=groups)
    assert np.isnan(result.p_value)
    assert "no two tools were compared in more than one" in "".join(result.warnings)


def test_reversals_have_fishers_p_value():
    table = np.array([[2] * 7 + [0] + [0] * 6, [1] * 14, [-1] * 14], float)
    (row,) = effect(table, ["x"] * 8 + ["y"] * 6).conflicts.reversals.values.tolist()
    p = stats.fisher_exact([[7, 1], [0, 6]], alternative="greater").pvalue
    assert row == ["tool_1", "tool_2", "x", 7, 1, "y", 0, 6, pytest.approx(2 * 3 * p)]


def test_direct_results_can_contradict_those_through_a_rival():
    """Where both ran, A > C > B. Alone with C, A loses and B wins."""
    gap = [np.nan] * 8
    table = [[3] * 8 + [1] * 8 + gap, [1] * 8 + gap + [3] * 8, [2] * 24]
    conflicts = effect(table, np.repeat(["x", "y", "z"], 8).tolist()).conflicts
    ((a, b, direct, indirect, p),) = conflicts.loops.values.tolist()
    assert (a, b, direct, indirect) == ("tool_1", "tool_2", 1, -1)
    assert p == pytest.approx(2 * stats.t.sf(2 / np.sqrt(3 * 0.25 / 56), 21))
    assert "tool_1 leads tool_2 where both ran" in conflicts.findings(0.05)[-1]


def test_the_share_of_tool_by_benchmark_equals_that_of_a_balanced_anova():
    rng = np.random.default_rng(1)
    cube = rng.normal(size=(6, 3, 5)) + rng.normal(size=(6, 3, 1)) + 2 * rng.normal(size=(6, 1, 1))
    found = effect(cube.reshape(6, 15), np.repeat(["x", "y", "z"], 5).tolist()).variance
    cube -= cube.mean(axis=0)
    cells, tools = cube.mean(axis=2, keepdims=True), cube.mean(axis=(1, 2), keepdims=True)
    rest = ((cube - cells) ** 2).sum() / (5 * 3 * 4)
    both, own = 5 * ((cells - tools) ** 2).sum() / (5 * 2), 15 * (tools**2).sum() / 5
    assert list(found.values()) == pytest.approx([(own - both) / 15, (both - rest) / 5, rest], 1e-4)


def test_the_figures_of_three_benchmarks(shared):
    scores = beam.load_scores(shared / "data" / "three_benchmarks.csv", dataset_info="benchmark")
    five = scores.select(tools=["combat", "fastmnn", "harmony", "liger", "scanorama"])
    for metric, p in {"ari": 0.02, "kbet": 0.004, "ilisi": 0.77}.items():
        found = beam.heterogeneity(five, metric, feature="benchmark").p_value
        assert found == pytest.approx(p, abs=4 * np.sqrt(p * (1 - p) / 9999))
    assert beam.heterogeneity(scores, "ari", feature="benchmark").p_value < 0.05


def test_by_ranks_each_tool_where_it_ran_and_shows_its_scores():
    table, groups = benchmarks(0)
    frame = (
        pd.DataFrame(table)
        .stack()
        .dropna()
        .rename_axis(["tool", "dataset"])
        .rename("r2")
        .reset_index()
    )
    frame = frame.assign(
        r2=stats.norm.cdf(frame["r2"]), benchmark=np.array(groups)[frame["dataset"]]
    )
    scores = beam.load_scores(frame, dataset_info="benchmark")
    assert np.isfinite(beam.rank(scores, by="benchmark").positions).sum(axis=0).tolist() == [7] * 3
    boards = beam.leaderboard(scores, by="benchmark")
    alone = beam.leaderboard(frame.query("benchmark == 'y'").drop(columns="benchmark")).to_frame()
    within = boards.details.query("group == 'y'").drop(columns="group").reset_index(drop=True)
    pd.testing.assert_frame_equal(within, alone)
    assert f"{alone['lower'][0]:.4f}" in str(boards)


def test_the_bootstrap_of_positions_resamples_the_results_own_summary():
    """The first tool wins nine datasets in ten, and has by far the lower mean."""
    table = [([0.51] * 9 + [0.0]) * 6, [0.5] * 60]
    for summary, first in (("mean", 1), ("win_rate", 0), ("median", 0)):
        board = beam.leaderboard(table, "accuracy", summary=summary)
        assert board.stability.frequencies[first, 0] > 0.95
        assert f"by the {board.quantity}." in beam.plot.caption(
            beam.plot.bootstrap_positions(board)
        )
    assert (
        beam.rank(np.array(table)[:, :, None], metrics="accuracy").stability.frequencies[1, 0]
        > 0.95
    )


def test_kendalls_tau_of_the_resamples_equals_scipys():
    rng = np.random.default_rng(0)
    costs, resampled = rng.integers(1, 6, 7) * 1.0, rng.integers(1, 6, (50, 7)) * 1.0
    tau = [stats.kendalltau(costs, row).statistic for row in resampled]
    expected = [np.mean(tau), *np.quantile(tau, [0.5, 0.25, 0.75])]
    assert list(Stability.of(costs, resampled).kendall_tau.values()) == pytest.approx(expected)
