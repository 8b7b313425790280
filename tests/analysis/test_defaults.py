"""The default summaries and intervals, on tables that would mislead a naive one."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import beam
from tests.support.runs import loaded, random_runs, remark, typed

pytestmark = pytest.mark.filterwarnings("ignore::beam.BeamWarning")


def on_one_dataset(metric, replicate="seed", **tools):
    rows = [(t, "x", i, x) for t, runs in tools.items() for i, x in enumerate(runs)]
    return beam.load_scores(pd.DataFrame(rows, columns=["tool", "dataset", replicate, metric]))


def test_a_crash_has_the_worst_possible_score():
    scores = typed("dataset,A,B / x,.92,.9 / y,.92,.9 / z,crash,.9")
    board = beam.leaderboard(scores, "accuracy")
    assert (board.leaders, round(board.estimates[0], 3)) == (("B",), 0.613)
    assert beam.rank(scores, metrics="accuracy").top_tool == "B"


def test_one_failed_fold_does_not_put_a_tool_last():
    scores = on_one_dataset("accuracy", "fold", A=[0.9] * 49 + ["crash"], B=[0.5] * 50)
    assert beam.results(scores).best[:, 0].tolist() == [True, False]


def test_fewer_failures_break_a_tie():
    scores = on_one_dataset("accuracy", A=[0.8, "crash"], B=[0.4, 0.4])
    assert (
        beam.results(scores).mean_ranks.tolist()
        == beam.leaderboard(scores).ranks.tolist()
        == [2, 1]
    )


def test_without_a_worst_score_there_is_no_mean():
    scores = typed("dataset,A,B / x,1,2 / y,crash,3 / z,2,4")
    with pytest.raises(beam.BeamError, match=r"`limit`.*`on_failure`.*win_rate"):
        beam.leaderboard(scores, "runtime")
    ranking = beam.rank(scores, metrics="runtime")
    assert ranking.matrix[:, 0].tolist() == pytest.approx([4 / 3, 5 / 3])
    assert "ranks were used for runtime" in remark(ranking, "summarised_by_ranks").text


ANALYSES = [
    partial(beam.rank, sensitivity=False),
    partial(beam.results),
    *(
        partial(beam.leaderboard, summary=x, n_resamples=200)
        for x in (None, "median", "iqm", "win_rate")
    ),
]


@pytest.mark.parametrize("metric", ["accuracy", "runtime"])
@pytest.mark.parametrize("seed", range(12))
def test_no_failed_or_worsened_run_improves_a_position(metric, seed):
    frame = random_runs(seed, missing=0, metrics=(metric,)).reset_index(drop=True)
    row = np.random.default_rng(seed).choice(np.flatnonzero(frame.status == "ok"))
    tool, crashed, worse = frame.tool[row], frame.copy(), frame.copy()
    crashed.loc[row, [metric, "status"]] = np.nan, "crash"
    worse.loc[row, metric] *= 0.5 if metric == "accuracy" else 3
    before, *after = map(loaded, (frame, worse, crashed))
    for analysis in ANALYSES:
        assert (
            min(analysis(x).standings()[tool] for x in after) >= analysis(before).standings()[tool]
        )


@pytest.mark.parametrize("metric", ["rmse", "runtime", "return", "neg_mean_squared_error"])
def test_units_never_decide(metric):
    rng = np.random.default_rng(0)
    table = rng.lognormal(size=(4, 9)) * (-1 if metric.startswith("neg") else 1)
    for analysis in (
        partial(beam.leaderboard, metric=metric),
        lambda x: beam.rank(x[:, :, None], metrics=metric),
    ):
        assert (
            analysis(table * 10 ** rng.normal(0, 3, 9)).standings() == analysis(table).standings()
        )


def test_a_zero_time_is_refused_and_never_bold():
    times = np.arange(10.0, 25, 2) * [[1], [1.25]]
    times[1, -3:] = 0
    with pytest.raises(beam.BeamError, match=r"record them as failures.*`shift`"):
        beam.leaderboard(times, "runtime")
    assert not beam.results(times, "runtime").best[1].any()


def test_skipping_does_not_win():
    scores = typed("dataset,A,B / x,.9,.95 / y,.8,.86 / z,,.3")
    board = beam.leaderboard(scores, "accuracy", missing="available")
    assert (board.leaders, board.differences["difference"][0]) == (("B",), pytest.approx(0.055))
    ranking = beam.rank(scores, metrics="accuracy")
    assert (ranking.top_tool, ranking.adjusted_leaders) == (None, ("B",))
    assert ranking.matrix[:, 0] == pytest.approx([0.85, 2.11 / 3])
    assert "ranked first" not in beam.methods_text(ranking)
    adjusted = beam.rank(scores, metrics="accuracy", across_datasets="adjusted")
    assert (adjusted.top_tool, adjusted.matrix[:, 0]) == ("B", pytest.approx(board.estimates))


def test_the_adjusted_mean_is_that_of_least_squares():
    rng = np.random.default_rng(0)
    table = np.where(rng.random((5, 12)) < 0.25, np.nan, rng.uniform(0.3, 0.7, (5, 12)))
    tool, dataset = np.nonzero(~np.isnan(table))
    terms = np.linalg.lstsq(
        np.hstack([np.eye(5)[tool], np.eye(12)[dataset]]), table[tool, dataset]
    )[0]
    board = beam.leaderboard(table, "accuracy", missing="available")
    assert board.estimates == pytest.approx(terms[:5] + terms[5:].mean())


def test_the_runs_of_a_cell_are_averaged_before_the_distance():
    scores = on_one_dataset("bias", A=[-1, 1, -2, 2], B=[0.4, 0.6, 0.4, 0.6])
    assert beam.leaderboard(scores).estimates.tolist() == [0, 0.5]
    assert beam.rank(scores).top_tool == beam.rank(scores, scale="min_max").top_tool == "A"


@pytest.mark.parametrize(
    ("scores", "metric", "most"),
    [
        ([1, 2, 3, 2, 500], "runtime", np.inf),
        ([1, 1, 0.99, 1, 0.6], "accuracy", 1),
        ([0.5] * 9, "accuracy", 1),
    ],
)
def test_an_interval_is_within_the_range_and_has_a_width(scores, metric, most):
    board = beam.leaderboard([scores], metric)
    assert 0 <= board.lower[0] < board.estimates[0] < board.upper[0] <= most


@pytest.mark.parametrize(
    ("scores", "options", "reason"),
    [
        ([[1, 2, 3, 2, 500]], {"metric": "runtime", "summary": "mean"}, "needs 20 datasets"),
        ([10.0 ** np.arange(30)], {"metric": "rmse", "summary": "mean"}, "unlike units"),
        ([[0.1, 0.2, 0.3]], {"metric": "f1", "summary": "median"}, "too few"),
        (
            on_one_dataset("f1", A=[0.5], B=[0.4, 0.6]),
            {},
            "for A, because this summary needs 2 runs",
        ),
    ],
)
def test_an_interval_that_would_not_cover_is_not_given(scores, options, reason):
    board = beam.leaderboard(scores, **options)
    assert np.isnan(board.lower[0])
    assert reason in " ".join(board.summary())


def test_the_estimate_keeps_the_ties():
    gains = np.append(np.zeros(24), np.linspace(0.18, 0.22, 6))
    assert beam.compare([0.5 + gains, [0.5] * 30], "accuracy").pairwise.estimate[0, 1] == 0


def test_no_table_for_people_has_an_infinite_number():
    rows = " / ".join(f"d{d},{'timeout' if d % 4 else d + 1},{d + 2},{d + 3}" for d in range(12))
    for limit in (None, 100):
        pairs = beam.compare(typed(f"dataset,A,B,C / {rows}", limit=limit), "runtime").pairwise
        assert "Inf" not in str(pairs)
    assert np.isfinite(pairs.estimate).all()


def test_only_folds_are_corrected_as_folds():
    differences = np.array([0.01, 0.03, 0.005, 0.025, 0.02])
    row = beam.leaderboard(on_one_dataset("accuracy", A=0.5 + differences, B=[0.5] * 5)).differences
    assert row[["lower", "upper"]].round(4).to_numpy().tolist() == [[0.0051, 0.0309]]
    index = pd.MultiIndex.from_product(
        [["A", "B"], ["x"], range(5), range(10)], names=["tool", "dataset", "repeat", "fold"]
    )
    runs = pd.DataFrame({"accuracy": np.random.default_rng(0).random(100)}, index).reset_index()
    assert beam.leaderboard(runs).options.test_fraction == 0.1
    assert beam.bayes(runs, test="correlated_t").options.test_fraction == 0.1


def test_bayes_decides_only_what_it_may():
    ties = [[0.501] + [0.5] * 19, [0.5] * 20]
    assert beam.bayes(ties, "accuracy").to_frame()["decision"].tolist() == ["undecided"]
    apart = np.linspace(0.1, 0.2, 12) + np.array([[0.6], [0.3], [0]])
    assert not beam.bayes(apart, "accuracy").better.any()
    assert beam.bayes(apart, "accuracy", control="tool_3").better.sum() == 2


def test_a_column_of_numbers_holds_weights():
    rows = "dataset,n,A,B / w,1000,.8,.7 / x,100,.5,.6 / y,100,.6,.7 / z,100,.5,.6"
    board = beam.leaderboard(typed(rows, dataset_info="n"), "accuracy", dataset_weights="n")
    assert board.estimates.round(4).tolist() == [0.7385, 0.6846]


def test_plan_claims_no_order_between_twins_that_met_different_rivals():
    scores = np.random.default_rng(0).normal(size=(8, 200)) * np.repeat([0.3, 3], [5, 3])[:, None]
    scores[:2] += 0.6
    scores[[1, 5, 6, 7], :90] = scores[[0, 2, 3, 4], 90:180] = np.nan
    claims = beam.plan(scores, higher_is_better=True).posterior.claims
    assert (claims[0, 1], claims[1, 0], claims[0, 2]) == (False, False, True)


def test_no_dataset_is_the_hardest_if_their_metrics_differ():
    tensor = np.random.default_rng(0).random((4, 5, 2))
    tensor[:, 0, 1] = np.nan
    text = str(beam.difficulty(tensor, list("xxyy"), metrics=["ari", "nmi"]))
    assert "hardest" not in text
    assert "separates the tools most" not in text


@pytest.mark.parametrize(
    "name", ["leaderboard", "compare", "bayes", "results", "rank", "gaps", "plan", "heterogeneity"]
)
def test_a_clean_table_gives_no_warning(name):
    frame = random_runs(0, n=12, failed=0, missing=0, metrics=("accuracy",)).drop(columns="limit")
    assert getattr(beam, name)(frame).warnings == ()


def test_wins_are_counted_among_the_datasets_that_have_a_winner():
    result = beam.results([[10, 12, 14], [11, 13, 0]], "runtime")
    assert "on 2 of the 2 datasets with a winner" in result.findings()[1]


OUTSCORED = "dataset,A,B,C / iris,.90,.92,.70 / wine,.92,.95,.60 / cars,.85,.87,.52 / hard,,.40,.32"


def test_a_leader_that_a_rival_beats_wherever_it_ran_is_no_winner():
    reason = "No winner is named, because A leads only through the gaps: B equals or beats"
    ranking = beam.rank(typed(OUTSCORED), metrics="accuracy")
    board = beam.leaderboard(typed(OUTSCORED), "accuracy", missing="available")
    lacking = typed("tool,accuracy,runtime / A,.89, / B,.9,12 / C,.7,10 / D,.6,50")
    for result in (ranking, board, beam.rank(lacking, missing="available")):
        assert result.findings()[0].startswith(reason)
    assert (ranking.top_tool, ranking.result.leaders, board.leaders) == (None, ("A",), ("A",))
    assert beam.rank(typed(OUTSCORED.replace(".85", ".88")), metrics="accuracy").top_tool == "A"


def test_groups_name_no_winner_that_their_own_results_withhold():
    rows = "t1,text,.9,.92 / t2,text,.86,.89 / t3,text,,.4 / i1,image,.8,.83 / i2,image,,.31"
    scores = typed(f"dataset,domain,A,B / {rows}", dataset_info="domain")
    result = beam.rank(scores, metrics="accuracy", by="domain")
    assert (result.leaders, result.findings()[0][:18]) == ({}, "No winner is named")


def test_tools_that_never_met_are_not_ordered():
    apart = [[0.8] * 4 + [None] * 4, [0.7] * 4 + [None] * 4]
    apart += [row[::-1] for row in apart]
    with pytest.raises(beam.IncompleteMatrixError, match="share no dataset"):
        beam.robustness(apart, "accuracy")
    result = beam.compare([apart[0], apart[2], [0.5] * 8], "accuracy", missing="available")
    assert "share no dataset, so the data do not order them." in result.findings()[0]


def test_leaving_out_a_tool_moves_no_other():
    table = [[0.8, 0.7, 0.6, None, None], [0.9, 0.8, 0.7, 0.9, 0.8], [0.5, 0.4, 0.5, 0.3, 0.4]]
    result = beam.robustness(table, "accuracy", choices={"missing": ["available", "complete"]})
    assert np.isnan(result.positions).any()
    assert set(result.influence.values()) == {0}


def test_units_single_out_no_dataset():
    table = np.array([[0.1, 10, 8000], [0.2, 12, 8500], [0.3, 13, 9000]])
    assert beam.difficulty(table, metrics="rmse").findings()[0].startswith("No dataset is singled")
    logs = beam.difficulty(table, metrics="rmse", scale="log")
    assert logs.findings()[0].startswith("dataset_1 separates the tools most")


@pytest.mark.parametrize("n", [6, 8, 12, 30, 49])
def test_the_detectable_difference_has_its_power_on_few_datasets(n):
    table = np.random.default_rng(n).uniform(0.3, 0.7, (2, n))
    result = beam.power(table, "accuracy")
    shift = result.detectable[0] / result.standard_error[0]
    assert stats.nct.sf(stats.t.ppf(0.975, n - 1), n - 1, shift) == pytest.approx(0.8, abs=0.006)
    again = beam.power(table, "accuracy", difference=result.detectable[0] * 1.02)
    assert again.needed[0] == pytest.approx(n, abs=1)


def test_a_table_of_tools_by_metrics_is_read_alike_by_all():
    table = "tool,accuracy,runtime / A,.89,3 / B,.9,12"
    assert beam.leaderboard(typed(table), "accuracy").estimates.tolist() == [0.89, 0.9]
    for analysis in (beam.compare, beam.gaps, beam.results):
        with pytest.raises(beam.BeamError, match="accuracy and runtime are metrics"):
            analysis(typed(table))
    assert beam.rank([[0.5, 0.7], [0.9, 0.7]], metrics="accuracy").matrix.tolist() == [[0.6], [0.8]]


def test_ranks_say_that_a_time_of_zero_wins():
    result = beam.compare(typed("dataset,A,B / x,10,12 / y,12,15 / z,14,0"), "runtime")
    assert "A running time of 0 counted as the fastest, in 1 score of B." in beam.methods_text(
        result
    )


def test_every_analysis_withholds_a_winner_that_ran_once():
    table = [[0.9, None, None, None], [0.8, 0.7, 0.8, 0.7], [0.6, 0.5, 0.6, 0.6]]
    for analysis in (beam.compare, beam.results, beam.leaderboard):
        result = analysis(table, "accuracy", missing="available")
        assert result.findings()[0].startswith("No winner is named, because the first place")


def test_a_fit_that_reverses_a_clear_pair_names_no_winner():
    a, b = [1] * 90 + [None] * 100, [1] * 80 + [0] * 10 + [1] * 100
    result = beam.compare([a, b, b[:90] + [0] * 100], "accuracy", missing="available")
    assert "tool_1 equals or beats it wherever both have a score" in result.findings()[0]


def test_times_and_their_differences_stay_within_the_limit():
    rows = [f"d{j},{'timeout' if j > 4 else 0.1 + j / 10},{20 + j}" for j in range(12)]
    board = beam.leaderboard(
        typed(" / ".join(["dataset,A,B", *rows]), metrics="runtime", limit=100)
    )
    assert abs(board.differences[["lower", "upper"]]).max(axis=None) <= 100 >= board.upper.max()


def test_scaling_does_not_make_the_gaps_look_hard():
    table = np.random.default_rng(0).normal([[0.7], [0.5], [0.82], [0.9]], 0.01, (4, 14))
    table[:2, 7:] = table[2:, :6] = np.nan
    raw, scaled = (beam.gaps(table, metric="accuracy", scale=x).only for x in (None, "min_max"))
    np.testing.assert_array_equal(scaled.difficulty, raw.difficulty)


def test_a_tool_of_one_group_among_three_does_not_win_over_the_groups():
    rows = [f"d{j},g{j // 2},{'.9' * (j < 2)},.8,.7" for j in range(6)]
    scores = typed(" / ".join(["dataset,domain,A,B,C", *rows]), dataset_info="domain")
    result = beam.compare(scores, "accuracy", by="domain")
    assert "the first place of A rests on only 1 of the 3 groups" in result.findings()[0]


def test_a_weight_of_zero_leaves_a_metric_out_of_the_random_weights():
    table, metrics = [[0.9, 0.8, 90], [0.8, 0.7, 1]], ["ari", "nmi", "runtime"]
    smaa = beam.rank(table, [1, 1, 0], metrics=metrics).sensitivity.smaa
    assert smaa.rank_acceptability_index[:, 0].tolist() == [1, 0]


def test_an_exponent_that_could_be_shared_is_refused():
    with pytest.raises(beam.BeamError, match="9.0±0.1e-4"):
        typed("dataset,A,B / x,9.0±0.1e-4,1.5±0.2e-2 / y,8.0±0.1e-4,1.4±0.2e-2")
    assert typed("dataset,A,B / x,0.835±2.1e-05,9e-4±1e-5").values.ravel().tolist() == [0.835, 9e-4]


def test_times_of_zero_and_short_limits_make_no_winner():
    rows = [f"d{j},{10 + j},{0 if j > 2 else 20 + j}" for j in range(8)]
    zeros = typed(" / ".join(["dataset,A,B", *rows]), metrics="runtime")
    rows = [f"A,d{j},{'.9,ok' if j < 3 else ',timeout'},60 / B,d{j},.7,ok,3600" for j in range(8)]
    limits = typed(" / ".join(["tool,dataset,f1,status,limit", *rows]), limit="limit")
    for scores, cause in ((zeros, "times of 0"), (limits, "time-outs under shorter limits")):
        for analysis in (beam.compare, beam.results, partial(beam.leaderboard, summary="win_rate")):
            assert f"because B leads only through {cause}." in analysis(scores).findings()[0]
        assert f"through {cause}." in beam.rank(scores, across_datasets="rank").findings()[0]
    for within in (False, True):
        assert beam.rank(limits, per_dataset=within).top_tool is None
        assert beam.rank(limits, per_dataset=within, on_failure=0).top_tool == "B"
    assert beam.compare(limits, on_failure=0).findings()[0].startswith("B has the best")


def test_a_weighted_estimate_of_errors_is_a_ratio():
    a = np.array([0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 8000])
    weights = {f"dataset_{j}": j for j in range(1, 8)}
    ratios = np.array([2.1, 1.9, 2.2, 1.8, 2, 2.3, 0.9])
    test = beam.compare([a, a * ratios], "rmse", dataset_weights=weights).pairwise
    expected = np.exp(np.average(np.log(ratios), weights=range(1, 8)))
    assert (test.ratios, test.estimate[1, 0]) == (True, pytest.approx(expected))


@pytest.mark.parametrize(("column", "cause"), [("timed_out", "timeout"), ("is_oom", "memory")])
def test_the_advice_for_a_column_of_flags_works_at_once(column, cause):
    text = f"tool,dataset,runtime,{column} / A,x,1,True / B,x,5,False / A,y,2,False / B,y,6,False"
    with pytest.raises(beam.BeamError, match=f'status="{column}"'):
        typed(text)
    assert beam.gaps(typed(text, status=column)).runs[cause].tolist() == [1, 0]


def test_only_a_leaders_own_times_of_zero_cast_doubt_on_it():
    times = [[2, 2, 2, 3, 3], [5, 5, 3, 2, 2], [0, 0, 4, 4, 4], [6, 6, 1, 6, 6], [7, 7, 7, 1, 7]]
    assert beam.rank(times, metrics="runtime", across_datasets="rank").top_tool == "tool_1"
    assert "No winner" not in beam.compare(times, "runtime").findings()[0]
    zeros = np.repeat([[0], [1], [2]], 8, axis=1)
    assert "only through times of 0" in beam.compare(zeros, "runtime").findings()[0]


def test_timing_out_never_beats_finishing_late():
    text = "tool,dataset,runtime,status / A,x,50,ok / A,y,10,ok / B,x,,timeout / B,y,5,ok"
    board = beam.leaderboard(typed(text, limit=10), on_failure="par2")
    assert board.estimates.tolist() == [15, 12.5]


def test_times_of_zero_make_no_winner_in_the_other_analyses():
    times = np.array([[0] * 16 + [5] * 3, [1] * 19, [2] * 18 + [np.nan]])
    doubt = "No winner is named, because tool_1 leads only through times of 0."
    for analysis in (beam.robustness, beam.gaps, beam.plan):
        first, *others = analysis(times, "runtime").findings()
        assert first.startswith(doubt)
        assert not any("first" in line or "best" in line for line in others)
    pair = beam.bayes(times[:2], "runtime")
    assert (pair.findings()[0].startswith(doubt), pair.better.any()) == (True, False)
    against = beam.bayes(times, "runtime", control="tool_2").to_frame()
    assert against.decision.tolist() == ["undecided", "tool_2 is better"]
    assert beam.bayes(times[:2] + 0.1, "runtime").better[0, 1]
