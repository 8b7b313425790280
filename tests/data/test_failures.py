"""Failed and missing runs in the analyses, from the file to the sentences."""

import io

import numpy as np
import pandas as pd
import pytest

import beam
from beam._core.errors import find_note
from benchmarks.simulation._tools import Study
from benchmarks.simulation.runs import gains, ucr_runs
from tests.support.runs import loaded, random_runs, remark, typed
from tests.support.tables import EXAMPLE, one_metric


def hard_fold(absent=False):
    """A lacks the hard third fold of 8 datasets, and B is better on the other two."""
    rows = [
        (tool, f"d{d}", fold, round(score - d / 100, 2))
        for d in range(8)
        for tool, scores in (("A", (0.90, 0.88, np.nan)), ("B", (0.91, 0.89, 0.61)))
        for fold, score in enumerate(scores)
    ]
    frame = pd.DataFrame(rows, columns=["tool", "dataset", "fold", "accuracy"])
    return frame.dropna() if absent else frame


@pytest.mark.parametrize("absent", [False, True])
@pytest.mark.parametrize("missing", ["error", "available", "complete", "worst"])
def test_a_tool_does_not_win_by_lacking_its_hard_fold(missing, absent):
    result = beam.compare(hard_fold(absent), missing=missing)
    assert result.mean_ranks.tolist() == [2, 1]
    assert result.omnibus.p_value == pytest.approx(2 / 256)
    assert "of the 48 runs, 8 were missing" in " ".join(result.summary())
    text = beam.methods_text(result)
    assert "Of the 48 runs, 8 were missing." in text
    assert "no score was missing" not in text
    assert beam.leaderboard(hard_fold(absent), missing=missing).leaders == ("B",)


def test_gaps_sees_the_missing_runs():
    report = beam.gaps(hard_fold(), posterior=True)
    assert report.runs["missing"].tolist() == [8, 0]
    assert report.positions["mean"].tolist() == [1, 2]
    assert report.positions["available"].tolist() == report.positions["worst"].tolist() == [2, 1]
    assert not report.only.bounds.always_better.any()
    assert "no gaps" not in repr(report) + beam.methods_text(report)


@pytest.mark.parametrize(
    ("seeds", "missing"),
    [
        (([1, 2, 3], [4, 5], [6]), [0, 0, 0]),
        (([1, 2, 3], [1, 2, 3], [7, 8]), [0, 0, 0]),
        (([1, 2, 3], [3, 4, 5]), [0, 0]),
        (([1, 2, 3], [1, 2], [1, 2], [1, 2]), [0, 0, 0, 0]),
        (([1, 2, 3], [1, 2, 3], [1]), [0, 0, 2]),
        (([1, 2, 3], [1, 2, 4]), [1, 1]),
    ],
)
def test_only_a_replicate_that_most_tools_have_can_be_missing(seeds, missing):
    rows = [(f"t{i}", "d", seed, seed / 10) for i, own in enumerate(seeds) for seed in own]
    report = beam.gaps(pd.DataFrame(rows, columns=["tool", "dataset", "seed", "f1"]))
    assert report.runs["missing"].tolist() == missing


def test_a_crash_is_not_a_fast_run():
    rows = " / ".join(f"i{d},good,50,ok / i{d},broken,0.1,crash" for d in range(6))
    result = beam.compare(typed("dataset,tool,runtime,status / " + rows))
    assert result.standings() == {"good": 1, "broken": 2}
    assert result.omnibus.p_value == pytest.approx(2 / 64)
    assert "6 failed (6 crashes)" in repr(result)
    assert result.manifest["preparation"]["runs"]["crash"] == 6
    assert find_note(result.warnings, "constant_metric") is None


def test_time_outs_tie_whatever_time_was_recorded():
    rows = " / ".join(f"{d},A,9,ok / {d},B,4999.7,timeout / {d},C,5003.4,timeout" for d in "xy")
    result = beam.compare(typed("dataset,tool,runtime,status / " + rows))
    assert result.mean_ranks.tolist() == [1, 2.5, 2.5]


def test_scores_that_differ_by_float_noise_tie():
    e = np.array([18, 41, 42, 43, 57, 58, 59, 69])
    result = beam.compare(one_metric([1 - e / 100, (100 - e) / 100]))
    assert (result.pairwise.ties[0, 1], result.omnibus.p_value) == (8, 1)
    assert find_note(result.warnings, "constant_metric").subject == "m"
    assert beam.compare(one_metric([[1 + 1e-11] * 2, [1, 1]])).mean_ranks.tolist() == [1, 2]
    assert beam.compare(one_metric([[1 + 4e-12] * 2, [1, 1]])).mean_ranks.tolist() == [1.5, 1.5]


def test_scores_without_a_near_tie_are_not_rounded():
    table = np.random.default_rng(0).random((4, 6))
    assert (beam.compare(one_metric(table)).prepared.values[:, :, 0] == table).all()


def test_float32_gives_the_p_values_of_float64():
    for seed in range(10):
        table = np.random.default_rng(seed).integers(60, 99, (2, 15)) / 100
        p = [beam.compare(table.astype(kind), "f1").omnibus.p_value for kind in ("f4", "f8")]
        assert p[0] == p[1]


SOLVERS = (
    "tool,dataset,runtime,f1,status / A,x,10,.9,ok / B,x,,,timeout / C,x,30,.6,ok / "
    "A,y,,,crash / B,y,20,.8,ok / C,y,40,.7,ok"
)


@pytest.mark.parametrize(
    ("options", "times", "scores", "words"),
    [
        ({}, (100, 100), (0, 0), "the worst possible score (0) for f1"),
        ({"on_failure": "gap"}, (np.nan,) * 2, (np.nan,) * 2, "treated as gaps"),
        ({"on_failure": "par2"}, (200, 200), (0, 0), "2 times the time limit of 100 (PAR2)"),
        ({"on_failure": "PAR10"}, (1000, 1000), (0, 0), "(0) for f1"),
        ({"on_failure": {"f1": 0, "runtime": "500"}}, (500, 500), (0, 0), "a score of 0 for f1"),
        ({"on_failure": "fallback", "fallback": "C"}, (30, 40), (0.6, 0.7), "the score of C"),
    ],
)
def test_the_number_that_stands_in_for_a_failure(options, times, scores, words):
    result = beam.difficulty(typed(SOLVERS, limit=100), **options)
    np.testing.assert_array_equal(result.prepared.values[[1, 0], [0, 1]].T, [times, scores])
    assert words in beam.methods_text(result)
    assert words in " ".join(result.summary())
    assert "Of the 6 runs, 2 failed (1 time-out and 1 crash)." in beam.methods_text(result)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"on_failure": "par3"}, "on_failure must be .*par10.* or a finite number"),
        ({"on_failure": np.nan}, "finite number"),
        ({"on_failure": {"f2": 0}}, "There is no metric 'f2'"),
        ({"on_failure": "par2"}, "needs the time limit, which is not known for A on y and B on x"),
        ({"on_failure": "par2", "metrics": "f1"}, "f1 is not a running time"),
        ({"on_failure": "fallback"}, "Name it with `fallback`"),
        ({"fallback": "C"}, "only used with"),
        ({"on_failure": "fallback", "fallback": "A"}, "has no runtime to stand in for A on y"),
    ],
)
def test_a_rule_that_cannot_be_applied_is_refused(options, message):
    with pytest.raises(beam.BeamError, match=message):
        beam.gaps(typed(SOLVERS), **options)


def test_a_number_that_rewards_failure_is_pointed_out():
    result = beam.compare(typed(SOLVERS), "runtime", on_failure={"runtime": 35, "f1": 0})
    assert find_note(result.warnings, "failure_beats_score").data["n_datasets"] == 1


def test_a_fallback_stands_in_fold_by_fold_or_else_by_its_mean():
    table = "tool,dataset,fold,f1 / A,x,1,crash / A,x,2,.9 / A,x,3,crash / B,x,1,.2 / B,x,2,.4"
    result = beam.gaps(typed(table), on_failure="fallback", fallback="B")
    assert result.prepared.metric.runs.dense()[0, 0] == pytest.approx([0.2, 0.9, 0.3])
    assert "For 1 failed run" in remark(result, "fallback_mean").text


def test_a_short_limit_does_not_make_a_time_out_cheap():
    table = "tool,dataset,runtime / A,x,>10 / B,x,50 / C,x,>100 / D,x,5"
    result = beam.gaps(typed(table), on_failure="par2")
    assert result.prepared.values.ravel().tolist() == [20, 20, 20, 5]
    assert "added 1 time-out" in remark(result, "censored").text
    bounds = beam.gaps(typed(table)).only.bounds
    assert (bounds.best.tolist(), bounds.worst.tolist()) == ([2, 2, 3, 1], [4, 3, 4, 1])


def test_a_dataset_on_which_every_run_failed_is_a_tie():
    scores = typed("tool,dataset,f1 / A,x,.9 / B,x,.8 / A,y,crash / B,y,OOM")
    assert beam.compare(scores).mean_ranks.tolist() == [1.25, 1.75]
    assert beam.leaderboard(scores).estimates.tolist() == [0.45, 0.4]


def test_a_run_that_gave_several_metrics_is_counted_once():
    frame = random_runs(5, metrics=("runtime", "f1"), missing=0)
    report = beam.gaps(loaded(frame))
    by_tool = pd.crosstab(frame.tool, frame.status)
    for cause, word in (("finished", "ok"), ("timeout", "timeout"), ("crash", "crash")):
        assert report.runs[cause].tolist() == by_tool[word].tolist()


def test_kendalls_w_puts_a_failure_behind_the_worst_score():
    table = "tool,dataset,f1,runtime,status / A,x,.9,1,ok / B,x,.8,2,ok / C,x,,,timeout"
    assert beam.difficulty(typed(table, limit=9)).discrimination.kendall_w.tolist() == [1]


def test_the_example_has_time_outs_and_no_gaps():
    report = beam.gaps(EXAMPLE / "clustering.csv", "runtime")
    assert (report.n_gaps, report.runs["timeout"].sum()) == (0, 21)
    as_gaps = beam.gaps(EXAMPLE / "clustering.csv", "runtime", on_failure="gap")
    sure = [part.only.bounds.always_better.sum() for part in (report, as_gaps)]
    assert as_gaps.n_gaps == 21
    assert sure[0] == 65 > sure[1]


@pytest.mark.parametrize(
    ("options", "statistic", "rank"),
    [
        ({"on_failure": "fallback", "fallback": "constantpredictor"}, 143.8677685950, 1.769231),
        ({}, 131.3705909299, 1.910256),
    ],
)
def test_the_automl_benchmark(shared, options, statistic, rank):
    path = shared / "data/as_saved/automl_folds.csv"
    scores = beam.load_scores(path, metrics="score", empty_runs="failed")
    result = beam.compare(scores, higher_is_better=True, **options)
    assert result.omnibus.statistic == pytest.approx(statistic, abs=1e-9)
    assert result.mean_ranks[result.tool_names.index("h2oautoml")] == pytest.approx(rank, abs=1e-6)
    assert "Of the 2,730 runs, 47 failed (47 crashes)." in beam.methods_text(result)


def test_runs_are_counted_also_for_a_metric_without_a_direction():
    report = beam.gaps(typed("tool,dataset,fold,m / A,x,1,1 / A,x,2,2 / B,x,1,3 / B,y,1,crash"))
    assert (report.runs["missing"].tolist(), report.runs["crash"].tolist()) == ([1, 1], [0, 1])
    assert "Of the 6 runs, 1 failed (1 crash) and 2 were missing." in beam.methods_text(report)


def test_a_tool_that_lacks_the_metric_has_gaps():
    rows = [f"{tool},{d},accuracy,0.{i}" for i, tool in enumerate("AB", 1) for d in "xy"]
    table = "tool,dataset,metric,value\n" + "\n".join([*rows, "C,x,runtime,3"])
    assert beam.gaps(io.StringIO(table), "accuracy").tool_coverage.tolist() == [1, 1, 0]


def test_losing_the_hardest_resamples_of_ucr_gains_no_tenth_of_a_rank(shared):
    gained = gains(ucr_runs(Study(shared / "data")), draws=8)
    means, shared_runs, failed = (x.mean() for x in gained.values())
    assert means > 1
    assert abs(shared_runs) < 0.1
    assert failed < 0


def test_a_shorter_limit_censors_nothing_if_no_run_reached_it():
    rows = [("A", "d0", 80, "ok", 100), ("B", "d0", 1, "crash", 60)]
    rows += [("A", "d1", 80, "ok", 100), ("B", "d1", 60, "timeout", 60)]
    runs = pd.DataFrame(rows, columns=["tool", "dataset", "runtime", "status", "limit"])
    found = beam.plan(loaded(runs)).posterior
    assert found.mean_ranks.tolist() == [1.25, 1.75]
    assert found.bounds.worst.tolist() == [1.5, 2]
    assert beam.rank(loaded(runs), across_datasets="rank").matrix.tolist() == [[1.25], [1.75]]
