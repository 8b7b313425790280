import dataclasses
import io
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from matplotlib.figure import Figure

import beam
from beam import plot, stats
from beam.plot._page import to_bytes
from tests.support.examples import T
from tests.support.figures import LONG, check_layout, drawn_texts
from tests.support.tables import AWKWARD, EXAMPLE, one_metric, result

pytestmark = pytest.mark.filterwarnings("ignore:Glyph .* missing")  # no CJK font need be installed
FIGURES = [
    (plot.critical_difference, "compare"),
    (plot.critical_difference, "compare control"),
    (plot.pairwise, "compare available"),
    (plot.coverage, "gaps"),
    (plot.rank_intervals, "compare available"),
    (plot.bootstrap_positions, "compare available"),
    (plot.ranking, "rank"),
    (plot.smaa, "rank"),
    (plot.funky_heatmap, "rank"),
    (plot.scores, "rank"),
    (plot.performance_profile, "compare"),
    (plot.cactus, "compare available"),
]
OF_DATASETS = [(plot.difficulty, "difficulty"), (plot.discrimination, "difficulty")]


@pytest.mark.parametrize(("draw", "kind"), FIGURES[:10])
def test_forty_long_names_fit_a_page(draw, kind):
    texts = check_layout(draw(result(kind, LONG)))
    assert all(any(tool in text for text in texts) for tool in LONG)


@pytest.mark.parametrize(
    ("draw", "kind"), [*FIGURES, *OF_DATASETS, (plot.pareto, "rank"), (plot.scatter, "rank")]
)
def test_one_column_with_the_leaders_and_no_title(draw, kind):
    figure = draw(result(kind, LONG), width=1, top=3, title=False)
    texts = check_layout(figure)
    assert figure.get_figwidth() == 3.3
    assert figure.axes[0].get_title() == ""
    assert len({text[:3] for text in texts if "Wide" in text.replace("… ", "")}) <= 6
    assert ("Only the first 3 of the" in plot.caption(figure)) == (draw is not plot.scatter)


@pytest.mark.parametrize(("draw", "kind"), FIGURES[::2] + FIGURES[-1:])
def test_names_come_out_as_typed(draw, kind):
    svg = ElementTree.fromstring(to_bytes(draw(result(kind)), "svg", live_text=True))
    texts = [node.text or "" for node in svg.iter("{http://www.w3.org/2000/svg}text")]
    assert all(any(name in text for text in texts) for name in AWKWARD)


def test_terminal_colour_codes_are_left_out():
    scores = one_metric(T, ["\x1b[31mred\x1b[0m", "a\x07b", "C"], metric="m\x1b[0m")
    for draw in (plot.critical_difference, plot.scatter):
        svg = ElementTree.fromstring(to_bytes(draw(beam.compare(scores)), "svg", live_text=True))
        assert "[31m" not in "".join(svg.itertext())
        assert "a b" in "".join(svg.itertext())


@pytest.mark.parametrize(("draw", "kind"), [*FIGURES[::3], *OF_DATASETS])
def test_the_users_axes_are_used_and_left_in_place(draw, kind):
    figure = Figure(figsize=(9, 4))
    left, right = figure.subplots(1, 2)
    position = right.get_position().bounds
    assert draw(result(kind), right, title="Mine") is figure
    assert (right.get_position().bounds, tuple(figure.get_size_inches())) == (position, (9, 4))
    assert right.has_data()
    assert not left.has_data()
    assert right.get_title().startswith("Mine")
    assert plot.caption(right) == plot.caption(figure)


def test_savefig_embeds_truetype_and_leaves_the_settings():
    plot.ranking(result("run")).savefig(buffer := io.BytesIO(), format="pdf")
    assert b"/FontFile2" in buffer.getvalue()
    assert b"/Type3" not in buffer.getvalue()
    assert matplotlib.rcParams["pdf.fonttype"] == 3


def bars(figure):
    """Each bar's members, found by following the line under each dot to its label."""
    (ax,) = figure.axes
    elbows = [
        line.get_xydata() for line in ax.lines if len(line.get_xdata()) == 4 and not line.get_gid()
    ]
    names = {}
    for _, (x, _), _, end in elbows:
        label = min(ax.texts, key=lambda text, end=end: np.hypot(*(text.get_position() - end)))
        names.setdefault(x, []).extend(word for word in label.get_text().split() if word.isalpha())
    groups = [line for line in ax.lines if line.get_gid() == "group"]
    return {
        "".join(sorted({n for x in line.get_xdata() for n in names[x]})): line.is_dashed()
        for line in groups
    }


def test_the_bars_agree_with_the_tests():
    figure = plot.critical_difference(
        beam.compare(one_metric(T), higher_is_better=False, posthoc="nemenyi")
    )
    assert bars(figure) == {"AB": False, "BC": False}
    text = " ".join(drawn_texts(figure)[0])
    assert all(fact in text for fact in ("Nemenyi", "N = 5", "α = 0.05", "1 is best", "CD = 1.48"))


def test_a_bar_marks_its_members_and_not_the_tool_between():
    test = stats.wilcoxon([[3, 3], [2, 2], [1, 1]], tool_names=list("ABC"))
    p = np.array([[1, 0.001, 0.5], [0.001, 1, 0.001], [0.5, 0.001, 1]])
    test = dataclasses.replace(test, p_value=p)
    assert bars(plot.critical_difference(test, style="bars")) == {"AC": True}
    assert squares(plot.critical_difference(test)) == [" +=", "- +", "=- "]


def squares(figure):
    """The rows of a matrix of outcomes, read from the colours."""
    (drawn,) = [each for each in figure.axes[0].collections if each.get_gid() == "outcomes"]
    signs = {"#0072b2": "+", "#f5c563": "-", "#ffffff": "=", "#b4b4b4": "?"}
    places = np.rint([path.vertices[:4].mean(axis=0) for path in drawn.get_paths()]).astype(int)
    grid = np.full(places.max(axis=0)[::-1] + 1, " ")
    grid[places[:, 1], places[:, 0]] = [
        signs[matplotlib.colors.to_hex(x)] for x in drawn.get_facecolors()
    ]
    return list(map("".join, grid))


def test_one_sided_tests_are_drawn_by_their_direction():
    scores = one_metric(np.add.outer([3, 2, 1], np.arange(9) / 10))
    comparison = beam.compare(scores, posthoc="sign", alternative="greater")
    assert squares(figure := plot.critical_difference(comparison)) == [" ++", "- +", "-- "]
    assert "one-sided for higher scores" in plot.caption(figure)
    against = beam.compare(scores, posthoc="sign", alternative="greater", control="B")
    assert squares(plot.pairwise(against)) == ["+", "="]


def test_every_dot_lies_in_its_confidence_set():
    sets = stats.rank_intervals([[3] * 14 + [0] * 6, [2] * 20, [1] * 20], n_resamples=200)
    assert sets.mean_ranks[2] < sets.lower[2]  # A mean rank is not a position.
    ends, dots = (line.get_xdata() for line in plot.rank_intervals(sets).axes[0].lines)
    assert dots.tolist() == [1, 2, 3]
    assert ((ends[::3] <= dots) & (dots <= ends[1::3])).all()


def test_tied_tools_get_a_dot_each():
    test = stats.wilcoxon([[3, 3], [1, 1], [1, 1]], tool_names=list("ABC"))
    p = np.array([[1, 0.5, 0.001], [0.5, 1, 0.001], [0.001, 0.001, 1]])
    assert bars(plot.critical_difference(dataclasses.replace(test, p_value=p))) == {"AB": False}


def test_nothing_significant_gives_one_group_and_a_note():
    comparison = beam.compare(one_metric([[1, 2, 3], [2, 3, 1], [3, 1, 2]]))
    figure = plot.critical_difference(comparison)
    assert (comparison.omnibus.statistic, comparison.omnibus.p_value, list(bars(figure))) == (
        0,
        1,
        ["ABC"],
    )
    assert "No pair differs significantly" in " ".join(check_layout(figure))


def test_the_bars_of_a_ranking_follow_the_scores():
    ranking = beam.rank([[1, 1], [0.7, None], [0, 0]], metrics=["f1", "auc"], missing="available")
    figure = plot.ranking(ranking)
    widths = np.reshape([bar.get_width() for bar in figure.axes[0].patches], (3, 2))
    np.testing.assert_allclose(widths / widths[0, 0], [[1, 1], [0.7, 0], [0, 0]])
    assert "add up" not in plot.caption(figure)


def test_the_bars_of_saw_add_up_to_the_composite():
    ranking = beam.rank([[0.9, 60], [0.8, 5], [0.5, 20]], [3, 1], metrics=["ari", "runtime"])
    figure = plot.ranking(ranking)
    widths = np.reshape([bar.get_width() for bar in figure.axes[0].patches], (3, 2)).sum(axis=1)
    composite = ranking.to_frame()["composite"]
    np.testing.assert_allclose(widths / widths[0], composite / composite[0])
    assert "add up" in plot.caption(figure)


def test_the_wrong_result_is_refused():
    with pytest.raises(beam.BeamError, match="needs a pairwise test"):
        plot.critical_difference(result("rank"))
    with pytest.raises(beam.BeamError, match="ax must be"):
        plot.ranking(result("rank"), ax="left")
    for options in ({"width": 1.5}, {"top": 0}, {"title": 3}):
        with pytest.raises(beam.BeamError, match=f"{next(iter(options))} must be"):
            plot.ranking(result("rank"), **options)


def test_captions_name_the_control_the_groups_and_the_failures():
    scores = np.arange(4.0)[::-1, None] + np.zeros(16)
    test = stats.max_t(scores, control="tool_4", groups=np.arange(16) // 2)
    figure = plot.critical_difference(test, top=2, style="matrix")
    assert [x.get_text()[-1] for x in figure.axes[0].get_yticklabels()] == [*"124"]
    assert "against tool_4 on 8 groups" in plot.caption(figure)
    board = beam.leaderboard(EXAMPLE / "clustering.csv", "ari")
    assert all("21 failed" in x for x in (plot.caption(plot.leaderboard(board)), beam.table(board)))


def test_a_one_sided_forest_draws_the_interval_of_the_test_that_it_marks():
    scores = np.arange(3.0)[::-1, None] + np.random.default_rng(0).normal(0, 0.1, (3, 20))
    figure = plot.forest(stats.max_t(scores, alternative="greater"))
    assert all(line[:, 0].max() < 0 for line in figure.axes[0].collections[0].get_segments())


def test_shortened_names_stay_distinct():
    names = [f"meta-llama/Llama-3.1-8B-Instruct-lr{x}e-5-openhermes-epochs3-bf16" for x in "125"]
    figure = plot.critical_difference(stats.max_t(np.eye(3), tool_names=names), width=1)
    assert len({x.get_text()[:-2] for x in figure.axes[0].get_yticklabels()}) == 3
