from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import beam
from beam._core.errors import find_note
from beam.publish._outputs import Job, save
from tests.support.runs import loaded, random_runs, remark, typed

SUMMARIES = ("mean", "median", "iqm", "geometric_mean", "win_rate", "elo", "solved")


def runs_of(k=4, n=12, r=5, seed=0):
    rng = np.random.default_rng(seed)
    cells = np.linspace(0.3, 0, k)[:, None] + rng.uniform(1, 2, n) + rng.uniform(0, 0.6, (k, n))
    return (cells[:, :, None] + rng.uniform(0, 0.5, (k, n, r))).round(2)


def frame_of(runs):
    k, n, r = runs.shape
    labels = [list("ABCDEF"[:k]), [f"d{d:02}" for d in range(n)], range(r)]
    index = pd.MultiIndex.from_product(labels, names=["tool", "dataset", "fold"])
    return pd.DataFrame({"score": runs.ravel()}, index).dropna().reset_index()


def board(runs, **options):
    options = {"higher_is_better": True, "n_resamples": 200} | options
    return beam.leaderboard(frame_of(runs) if isinstance(runs, np.ndarray) else runs, **options)


def by_scipy(runs, summary):
    means = runs.mean(axis=2).round(10)
    if summary == "elo":
        return 1000 + 400 / np.log(10) * beam.stats.bradley_terry(means).strengths
    return {
        "mean": means.mean(axis=1),
        "median": np.median(means, axis=1),
        "iqm": stats.trim_mean(runs.reshape(len(runs), -1), 0.25, axis=1),
        "geometric_mean": stats.gmean(means, axis=1),
        "win_rate": (stats.rankdata(means, axis=0).mean(axis=1) - 1) / (len(runs) - 1),
    }[summary]


def pair(result, a, b):
    return result.differences.set_index(["tool_a", "tool_b"]).loc[a, b]


@pytest.mark.parametrize("summary", SUMMARIES[:-1])
def test_estimates_equal_scipy(summary):
    runs = runs_of(n=11)
    result = board(runs, summary=summary)
    np.testing.assert_allclose(result.estimates, by_scipy(runs, summary), rtol=1e-9)
    assert result.ranks.tolist() == stats.rankdata(-result.estimates, "min").tolist()
    positions = "position_from position_to " * (summary == "win_rate")
    assert (
        " ".join(result.to_frame())
        == f"rank tool estimate lower upper {positions}n_datasets finished"
    )


def test_the_interval_over_runs_is_welchs():
    runs = runs_of()
    result, parts = (
        board(runs, over="runs", test_fraction=0),
        runs.var(axis=2, ddof=1) / (5 * 12**2),
    )
    df = parts.sum(axis=1) ** 2 / (parts**2 / 4).sum(axis=1)
    # The tail is the reference, because the quantiles of SciPy 1.11 are only good to about 1e-8.
    t = (result.upper - result.estimates) / np.sqrt(parts.sum(axis=1))
    np.testing.assert_allclose(stats.t.sf(t, df), 0.025, rtol=1e-10)
    assert "says nothing about other datasets" in result.question


def test_runs_are_paired_only_if_their_replicates_match():
    runs = runs_of(2, 1, 8) + np.array([1, 0])[:, None, None]
    frame, (a, b) = frame_of(runs), runs[:, 0]
    paired = pair(board(frame, test_fraction=0), "A", "B")[["lower", "upper"]]
    np.testing.assert_allclose(paired, stats.ttest_rel(a, b).confidence_interval())
    frame["fold"] = range(16)
    apart = pair(board(frame, test_fraction=0), "A", "B")[["lower", "upper"]]
    np.testing.assert_allclose(apart, stats.ttest_ind(a, b, equal_var=False).confidence_interval())


@pytest.mark.parametrize(("fraction", "ratio"), [(None, 1 / 9), (0.2, 1 / 4)])
def test_one_dataset_gets_the_corrected_t_interval(fraction, ratio):
    runs = runs_of(2, 1, 10)
    result = board(runs, test_fraction=fraction)
    half = stats.t.ppf(0.975, 9) * np.sqrt((0.1 + ratio) * runs[:, 0].var(axis=1, ddof=1))
    np.testing.assert_allclose(result.upper - result.estimates, half, rtol=1e-9)

    assert "Nadeau and Bengio" in beam.methods_text(result)


@pytest.mark.parametrize("summary", ["median", "iqm"])
def test_the_bootstrap_of_datasets_by_brute_force(summary):
    runs = runs_of(n=25, r=3)
    found = pair(board(runs, summary=summary, n_resamples=40, seed=3, level=0.8), "A", "D")
    picks = np.random.default_rng(3).integers(25, size=(40, 25))
    resampled = np.array([by_scipy(runs[:, columns], summary) for columns in picks])
    tail = stats.norm.cdf(np.sqrt(25 / 24) * stats.t.ppf(0.1, 24))
    ends = np.quantile(resampled[:, 0] - resampled[:, 3], [tail, 1 - tail])
    assert found["upper"] - found["difference"] == pytest.approx(
        abs(ends - found["difference"]).max()
    )


def test_the_bootstrap_of_runs_agrees_with_a_plain_one():
    runs, rng = runs_of(), np.random.default_rng(0)
    result = board(runs, summary="iqm", over="runs", n_resamples=1500, level=0.8, test_fraction=0)
    picks = rng.integers(5, size=(600, 1, 12, 4))
    resampled = [by_scipy(np.take_along_axis(runs, each, axis=2), "iqm") for each in picks]
    half = abs(np.quantile(resampled, [0.094, 0.906], axis=0) - result.estimates).max(axis=0)
    np.testing.assert_allclose(result.upper - result.estimates, half, rtol=0.15)


def test_units_that_decide_are_flagged_if_the_mean_is_asked_for():
    scores = typed("dataset,A,B / a,.1,.2 / b,.2,.4 / c,.3,.6 / d,.15,.3 / e,.25,.5 / f,5050,5000")
    default, raw = (beam.leaderboard(scores, "rmse", summary=x) for x in (None, "mean"))
    assert (default.warnings, default.estimates[0] / default.estimates[1]) == (
        (),
        pytest.approx(0.562, abs=5e-4),
    )
    assert (raw.leaders, raw.warnings[0].code) == (("B",), "units_decide")


@pytest.mark.parametrize("over", ["datasets", "runs"])
@pytest.mark.parametrize("summary", ["iqm", "median", "elo"])
def test_a_seed_gives_one_result_whatever_the_order_and_threads(summary, over, monkeypatch):
    frame = random_runs(2, n=8)
    options = {"summary": summary, "over": over, "missing": "available", "n_resamples": 100}
    first = beam.leaderboard(loaded(frame), **options)

    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    monkeypatch.setenv("BEAM_PORTABLE", "1")
    again = beam.leaderboard(loaded(frame.sample(frac=1, random_state=0)), **options)
    pd.testing.assert_frame_equal(again.to_frame(), first.to_frame(), check_exact=True)
    pd.testing.assert_frame_equal(again.differences, first.differences, check_exact=True)


@settings(max_examples=15)
@given(st.lists(st.integers(0, 3), min_size=6, max_size=6).filter(any), st.sampled_from(SUMMARIES))
def test_a_weight_of_two_is_a_dataset_listed_twice(counts, summary):
    runs, weights = runs_of(n=6, r=4), {f"d{d:02}": count / 3 for d, count in enumerate(counts)}
    weighted = board(runs, summary=summary, dataset_weights=weights, n_resamples=1)
    repeated = board(runs.repeat(counts, axis=1), summary=summary, n_resamples=1)
    if not find_note(weighted.warnings, "unbounded_ratings"):
        np.testing.assert_allclose(weighted.estimates, repeated.estimates, rtol=1e-9)
    assert weighted.ranks.tolist() == repeated.ranks.tolist()


def test_groups_are_weighted_and_are_the_sample():
    rows = "dataset,kind,A,B / a,x,.8,.7 / b,x,.8,.7 / c,x,.8,.7 / d,x,.8,.7 / e,y,.5,.7"
    result = board(typed(rows, dataset_info="kind"), dataset_weights="kind")
    assert result.estimates.tolist() == pytest.approx([0.65, 0.70])
    assert (result.unit, result.n_units) == ("groups", 2)
    assert np.isnan(result.upper).all()
    by_size = board(typed(rows, dataset_info="kind"), dataset_groups="kind", summary="median")
    assert (by_size.estimates[0], by_size.n_units) == (0.8, 2)


def test_the_shifted_geometric_mean():
    scores = typed("dataset,A,B / a,0,.5 / b,12,20 / c,200,150")
    with pytest.raises(beam.BeamError, match="runtime of A on a is 0. If these runs failed"):
        beam.leaderboard(scores, "runtime", summary="geometric_mean")
    result = beam.leaderboard(scores, "runtime", summary="geometric_mean", shift=10)
    assert result.estimates.tolist() == pytest.approx([25.8823, 26.9383], abs=5e-5)
    assert result.leaders == ("A",)


def test_extreme_scores_leave_the_others_apart():
    scores = typed("dataset,A,B,C,D,E / d1,1,2,3,4,5 / d2,1,2,3,4,3e12")
    assert beam.leaderboard(scores, "rmse").ranks.tolist() == [1, 2, 3, 4, 5]
    runs = np.array([[[1, 2, np.nan], [3, 1e30, np.nan], [2, 2.5, 1.5]]])
    expected = board(np.minimum(runs, 9), summary="iqm", drop_datasets="d02").estimates
    assert board(runs, summary="iqm", drop_datasets="d02").estimates == expected == 2.5


@pytest.fixture
def gapped():
    runs = runs_of()
    runs[0, :3] = runs[1, 5] = np.nan
    return runs


def test_the_other_policies(gapped):
    means = gapped.mean(axis=2)
    adjusted = board(gapped, summary="win_rate", missing="available")
    np.testing.assert_allclose(
        adjusted.estimates, (4 - beam.stats.adjusted_ranks(means.round(10))) / 3
    )
    assert adjusted.comparable
    filled = np.where(np.isnan(means), np.nanmin(means, axis=0), means)
    np.testing.assert_allclose(board(gapped, missing="worst").estimates, filled.mean(axis=1))
    block = board(gapped, missing="complete")
    assert block.n_datasets.tolist() == [len(block.dataset_names)] * len(block.tool_names)
    assert "a complete block of" in beam.methods_text(block)


def test_a_tool_that_ran_once_is_no_winner(tmp_path):
    result = board(typed("dataset,A,B / easy,.99,.96 / b,,.6 / c,,.5"), missing="available")
    assert result.document().answer == [
        "No winner is named, because the first place of A rests on only 1 of the 3 datasets. "
        'Complete its scores, or leave it out with drop_tools="A".'
    ]
    save([Job("section", tmp_path / "results.tex", result)])
    assert "1 of the 3 datasets. See Table" in (tmp_path / "results.tex").read_text()
    assert (result.estimates[0], np.isnan(result.lower[0])) == (
        pytest.approx(2.06 / 3 + 0.03),
        True,
    )


def test_failures_are_counted_and_lose():
    rows = "dataset,tool,runtime,status / a,A,9,ok / a,B,.1,crash / b,A,3,ok / b,B,3,ok"
    scores = typed(rows, limit=10)
    assert beam.leaderboard(scores).estimates == pytest.approx([27**0.5, 30**0.5])
    assert beam.leaderboard(scores, on_failure="par10").estimates.tolist() == [6, 51.5]
    solved = beam.leaderboard(scores, summary="solved")
    assert solved.estimates.tolist() == solved.finished.tolist() == [1, 0.5]
    wilson = stats.binomtest(1, 2).proportion_ci(method="wilson")
    assert (solved.lower[1], solved.upper[1]) == pytest.approx(wilson)
    unlimited = beam.leaderboard(typed(rows), summary="win_rate")
    assert unlimited.differences["probability_of_improvement"].tolist() == [0.75]


def test_elo_with_a_reference_and_without_a_finite_maximum():
    result = board(
        typed("dataset,A,B / a,2,1 / b,2,1 / c,2,1 / d,1,2"), summary="elo", reference="B"
    )
    assert result.estimates.tolist() == pytest.approx([1000 + 400 * np.log10(3), 1000])
    unbeaten = board(typed("dataset,A,B / a,2,1 / b,2,1"), summary="elo", reference="B")
    assert unbeaten.estimates[0] == pytest.approx(1000 + 400 * np.log10(2.5 / 0.5))
    assert remark(unbeaten, "unbounded_ratings").methods in beam.methods_text(unbeaten)


def test_many_tools_get_the_pairs_of_the_leader():
    result = beam.leaderboard(np.random.default_rng(0).random((201, 12)), "accuracy")
    assert set(result.differences["tool_a"]) == set(result.leaders)
    assert (len(result.differences), result.notes_with("leader_pairs_only")) == (
        200,
        True,
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"over": "runs"}, "needs several runs"),
        ({"shift": 1, "summary": "mean"}, "only used with"),
        ({"test_fraction": 0.1}, "corrects the interval over runs"),
        ({"test_fraction": 1}, "below 1"),
        ({"reference": "A"}, "only used with"),
        ({"summary": "elo", "reference": "Z"}, "no tool 'Z'"),
        ({"summary": "elo", "reference": ["A", "B"]}, "the one tool"),
        ({"summary": "win_rate", "drop_tools": ["A", "B", "C"]}, "at least 2 tools"),
        ({"dataset_groups": "kind"}, "needs a column"),
    ],
)
def test_what_cannot_be_done_is_refused(options, message):
    with pytest.raises(beam.BeamError, match=message):
        board(runs_of(r=1), **options)


def test_the_figure_shows_the_estimates_and_their_intervals():
    result = board(runs_of())
    ax, frame = beam.plot.leaderboard(result).axes[0], result.to_frame()
    assert [label.get_text() for label in ax.get_yticklabels()] == frame["tool"].tolist()
    np.testing.assert_array_equal(ax.lines[0].get_xdata(), frame["estimate"])
    ends = np.array(ax.collections[1].get_segments())[:, :, 0]
    np.testing.assert_array_equal(ends, frame[["lower", "upper"]])


@pytest.mark.parametrize(
    "analysis",
    [
        partial(beam.leaderboard, summary="win_rate"),
        beam.rank,
        partial(beam.rank, per_dataset=True),
    ],
)
def test_a_tool_that_always_crashes_does_not_tie_with_the_only_one_that_finishes(analysis):
    rows = " / ".join(f"i{i},good,50,ok / i{i},broken,0.1,crash" for i in range(6))
    result = analysis(typed(f"dataset,tool,runtime,status / {rows}"))
    assert result.standings() == {"good": 1, "broken": 2}
    assert "6 failed" in " ".join(result.summary())


@pytest.mark.parametrize("summary", SUMMARIES[:4])
def test_gaps_are_refused_or_fitted(summary):
    runs = (
        np.array([[1.0], [2], [3]]) * np.arange(1, 13)
        if summary == "geometric_mean"
        else np.add.outer([1.0, 2, 3], np.arange(12))
    )[:, :, None]
    gapped = runs.copy()
    gapped[0, :3] = gapped[1, 5] = np.nan
    with pytest.raises(beam.IncompleteMatrixError, match="4 gaps"):
        board(gapped, summary=summary)
    result = board(gapped, summary=summary, missing="available")
    assert result.estimates == pytest.approx(by_scipy(runs, summary))
    assert result.n_datasets.tolist() == [9, 11, 12]
    assert "least-squares fit" in beam.methods_text(result)


def test_the_mean_has_the_hull_of_the_t_and_the_bootstrap_t_interval():
    runs = runs_of() ** 3
    result, means = board(runs, level=0.9, seed=5, summary="mean"), runs.mean(axis=2)
    picks = np.random.default_rng(5).integers(12, size=(200, 12))

    def hull(x):
        pivots = (x[picks].mean(axis=1) - x.mean()) / stats.sem(x[picks], axis=1)
        ends = x.mean() - stats.sem(x) * np.quantile(pivots, [0.05, 0.95])
        ends = [*ends, *stats.ttest_1samp(x, 0).confidence_interval(0.9)]
        return min(ends), max(ends)

    np.testing.assert_allclose(
        np.transpose([result.lower, result.upper]), list(map(hull, means)), rtol=1e-9
    )
    found = pair(result, "A", "D")
    np.testing.assert_allclose(found[["lower", "upper"]], hull(means[0] - means[3]), rtol=1e-9)
    chances = stats.mannwhitneyu(runs[0], runs[3], axis=1).statistic / 25
    assert found["probability_of_improvement"] == pytest.approx(chances.mean())


def test_the_median_has_the_interval_of_the_sign_test():
    runs = runs_of(n=25)
    result = board(runs, summary="median")
    expected = [stats.quantile_test(x).confidence_interval() for x in runs.mean(axis=2)]
    np.testing.assert_allclose(np.transpose([result.lower, result.upper]), expected)


def test_losing_a_last_run_does_not_raise_a_mean():
    text = "tool,dataset,seed,accuracy / A,x,1,.8 / A,x,2,.8 / A,y,1,.8 / B,y,1,.9 / B,x,2,"
    some, none = (beam.leaderboard(typed(text + x), missing="worst") for x in (" / B,x,1,.9", ""))
    assert (some.estimates[1], none.estimates[1]) == pytest.approx((0.675, 0.45))
    assert some.finished.tolist() == pytest.approx([1, 2 / 3])


def test_an_interval_of_penalised_times_ends_at_the_penalty():
    rows = " / ".join(f"d{d},{1 + d % 7 / 100 if d else 'timeout'},4" for d in range(20))
    scores = typed(f"dataset,A,B / {rows}", metrics="runtime", limit=10)
    assert beam.leaderboard(scores, on_failure="par10").upper[0] == 100
