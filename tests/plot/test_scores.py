"""The figures of scores, read back from their marks and checked by hand."""

import io

import numpy as np
import pytest

import beam
from beam import plot
from tests.support.runs import typed

TIMES = """tool,dataset,runtime
A,x,1\nA,y,8\nA,z,timeout\nA,w,2
B,x,2\nB,y,2\nB,z,30\nB,w,crash
C,x,4\nC,y,2\nC,z,
"""


@pytest.fixture(scope="module")
def times():
    return beam.load_scores(io.StringIO(TIMES))


def legend(figure):
    return [text.get_text() for text in figure.axes[0].get_legend().get_texts()]


def curves(figure):
    return dict(zip(legend(figure), figure.axes[0].lines, strict=False))


def test_the_performance_profile(times):
    figure = plot.performance_profile(times)

    def share(tool, factor):
        x, y = curves(figure)[tool].get_data()
        return y[np.searchsorted(x, factor, side="right") - 1]

    # The ratios are A: 1, 4, failed, 1; B: 2, 1, 1, failed; C: 4, 1 and two gaps.
    assert [share("A", x) for x in (1, 3.9, 4, 99)] == [0.5, 0.5, 0.75, 0.75]
    assert [share("B", x) for x in (1, 2, 99)] == [0.5, 0.75, 0.75]
    assert [share("C", x) for x in (1, 4)] == [0.5, 1]
    assert "2 gaps" in plot.caption(figure)


def test_a_profile_of_scores_that_are_not_positive_uses_differences():
    result = beam.results([[0.5, -0.1], [0.2, 0.3]], "ari")
    figure = plot.performance_profile(result)
    assert curves(figure)["tool_1"].get_xdata()[1:3].tolist() == [0, 0.4]
    with pytest.raises(beam.BeamError, match="need positive"):
        plot.performance_profile(result, measure="ratio")


def test_the_cactus_shows_only_finished_runs(times):
    penalised = beam.results(times, on_failure=100)
    for source in (times, penalised):
        found = {name: x.get_ydata().tolist() for name, x in curves(plot.cactus(source)).items()}
        assert found == {"A": [1, 2, 8], "B": [2, 2, 30], "C": [2, 4]}


def test_a_figure_says_when_it_draws_stand_ins(times):
    penalised = beam.results(times, on_failure=100)
    assert "For 2 failed runs" in plot.caption(plot.scores(penalised))
    assert "stand-in" not in plot.caption(plot.scores(times))


def test_the_scatter_counts_failures_as_losses(times):
    assert legend(plot.scatter(times, x="B", y="A")) == ["A is better (2)", "B is better (2)"]
    figure = plot.scatter(times, x="C", y="B")
    assert legend(figure) == ["B is better (1)", "tie (1)"]
    assert "lack of a score: 2 datasets" in plot.caption(figure)


def test_scores_show_each_dot_and_count_each_cause(times):
    ax = plot.scores(times).axes[0]
    tools = [label.get_text() for label in ax.get_yticklabels()]
    dots = {tool: line.get_xdata().tolist() for tool, line in zip(tools, ax.lines, strict=True)}
    assert dots == {"A": [1, 2, 8], "B": [2, 2, 30], "C": [2, 4]}
    texts = [tools[x.xy[1]] + x.get_text() if x.xy[1] >= 0 else x.get_text() for x in ax.texts]
    assert texts == ["T/O", "A1", "crash", "B1", "gap", "C2"]


def test_coverage_draws_runs_by_cause(times):
    figure = plot.coverage(times)
    assert legend(figure) == ["score", "time-out", "crash", "gap"]
    assert [len(x.get_paths()) for x in figure.axes[0].collections[:3]] == [1, 1, 2]
    assert "67% of the cells" in plot.caption(figure)


@pytest.mark.parametrize("seed", range(3))
def test_the_pareto_front_equals_brute_force(seed):
    points = np.random.default_rng(seed).integers(1, 7, (9, 2)) / 10
    result = beam.rank(points, metrics=["ari", "runtime"], sensitivity=False)
    front = {
        f"tool_{i + 1}"
        for i, (a, t) in enumerate(points)
        if not any(b >= a and u <= t and (b, u) != (a, t) for b, u in points)
    }
    assert set(legend(plot.pareto(result))) - {"dominated"} == front


def test_the_funky_heatmap_has_subtotals_annotations_and_gaps():
    values = np.array([[0.9, 0.8, 60], [0.8, np.nan, 5], [0.5, 0.2, 20]])[:, None]
    info = {"family": {"A": "deep", "B": "classic"}}
    scores = beam.Scores(values, list("ABC"), ["d"], ["ari", "nmi", "runtime"], _tool_info=info)
    groups = {"quality": ["ari", "nmi"], "cost": ["runtime"]}
    result = beam.rank(scores, metric_groups=groups, missing="available", sensitivity=False)
    ax = plot.funky_heatmap(result).axes[0]
    headings = ["family", "overall", "quality (50%)", "ari", "nmi", "cost (50%)", "runtime"]
    assert [label.get_text() for label in ax.get_xticklabels()] == headings
    assert [text.get_text() for text in ax.texts] == ["classic", "deep", ""]
    subtotals = np.array([bar.get_width() for bar in ax.patches[3:6]])
    np.testing.assert_allclose(subtotals / subtotals.max(), [0.75, 1, 0])
    crosses = np.concatenate([x.get_xydata() for x in ax.lines if x.get_marker() == "x"])
    assert crosses.tolist() == [[ax.get_xticks()[4], 0]]


def test_the_scatter_counts_wins_as_the_tests_do():
    result = beam.compare(typed("dataset,A,B / x,0,crash / y,.5,.4"), "accuracy")
    assert legend(plot.scatter(result)) == ["A is better (2)"]


def test_what_is_not_drawn_is_told(times):
    gaps = beam.results(times, on_failure="gap")
    assert "Failed runs are left out." in plot.caption(plot.performance_profile(gaps))
    figure = plot.cactus(beam.results([[np.inf, 30, 40], [35, 31, 39]], higher_is_better=True))
    assert curves(figure)["tool_1"].get_xdata().tolist() == [1, 2, 3]
    assert "Not drawn: 1 infinite score." in plot.caption(figure)


def test_one_zero_does_not_flatten_a_figure():
    errors = 10.0 ** np.arange(12) * [[1], [2]]
    errors[0, 0] = 0
    result = beam.results(errors, "rmse")
    assert plot.scores(result).axes[0].get_xscale() == "symlog"
    figure = plot.performance_profile(result)
    assert "Left out for a score of 0 or less: 1 dataset." in plot.caption(figure)
    x, y = curves(figure)["tool_2"].get_data()
    assert (x[1], y[-1]) == (2, pytest.approx(1))


def test_ticks_tell_close_scores_apart():
    figure = plot.scores(beam.results(2.5e6 + np.arange(12).reshape(3, 4), higher_is_better=True))
    assert "2500005" in [x.get_text() for x in figure.axes[0].get_xticklabels()]
