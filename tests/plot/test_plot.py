import dataclasses
import io
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text

import beam
from beam import plot, stats
from beam.publish._figures import to_bytes
from tests.support.examples import T
from tests.support.tables import AWKWARD, REAL, one_metric, real_results, result

pytestmark = pytest.mark.filterwarnings("ignore:Glyph .* missing")  # no CJK font need be installed
FIGURES = [
    (plot.critical_difference, "compare"),
    (plot.critical_difference, "compare available"),
    (plot.critical_difference, "compare control"),
    (plot.pairwise, "compare available"),
    (plot.pairwise, "compare control"),
    (plot.coverage, "gaps"),
    (plot.rank_intervals, "compare available"),
    (plot.rank_intervals, "gaps of one metric"),
    (plot.ranking, "rank"),
    (plot.smaa, "rank"),
    (plot.difficulty, "difficulty"),
    (plot.discrimination, "difficulty"),
]
LONG = tuple(f"{i:02} Wide Multi-Modal Transformer With Memory W"[:44] for i in range(40))


def drawn_texts(figure):
    """The texts that a renderer is really given, with their boxes."""
    seen, draw = [], Text.draw

    def spy(text, renderer):
        if text.get_visible() and text.get_text():
            seen.append((text.get_text(), text.get_window_extent(renderer).extents))
        return draw(text, renderer)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Text, "draw", spy)
        figure.draw_without_rendering()
    return [text for text, _ in seen], np.array([box for _, box in seen])


def check_layout(figure):
    texts, boxes = drawn_texts(figure)
    assert (boxes[:, :2] >= 0).all()
    assert (boxes[:, 2:] <= figure.bbox.size).all()
    common = np.minimum(boxes[:, None, 2:], boxes[:, 2:]) - np.maximum(
        boxes[:, None, :2], boxes[:, :2]
    )
    assert [
        (texts[i], texts[j]) for i, j in np.argwhere(np.triu((common > 0).all(axis=2), 1))
    ] == []
    return texts


@pytest.mark.parametrize("tools", [("A", "B", "C"), LONG], ids=["3 tools", "40 long names"])
@pytest.mark.parametrize(("draw", "kind"), FIGURES)
def test_no_label_is_clipped_or_overlaps(draw, kind, tools):
    texts = check_layout(draw(result(kind, tools)))
    if kind != "difficulty":
        assert all(any(tool in text for text in texts) for tool in tools)


@pytest.mark.parametrize("name", REAL)
def test_the_real_tables(shared, name):
    found = real_results(shared, name)
    for draw, kind in (
        (plot.critical_difference, "compare"),
        (plot.coverage, "gaps"),
        (plot.discrimination, "difficulty"),
    ):
        check_layout(draw(found[kind]))


@pytest.mark.parametrize(("draw", "kind"), FIGURES)
def test_names_come_out_as_typed(draw, kind):
    svg = ElementTree.fromstring(to_bytes(draw(result(kind)), "svg", live_text=True))
    texts = [node.text or "" for node in svg.iter("{http://www.w3.org/2000/svg}text")]
    names = (
        AWKWARD if kind != "difficulty" else ("_<i>", "=f") if draw is plot.difficulty else ("d0",)
    )
    assert all(any(name in text for text in texts) for name in names)


@pytest.mark.parametrize(("draw", "kind"), FIGURES[1::2])
def test_the_users_axes_are_used_and_left_in_place(draw, kind):
    figure = Figure(figsize=(9, 4))
    left, right = figure.subplots(1, 2)
    position = right.get_position().bounds
    assert draw(result(kind), ax=right) is figure
    assert (right.get_position().bounds, tuple(figure.get_size_inches())) == (position, (9, 4))
    assert right.has_data()
    assert not left.has_data()


@pytest.mark.parametrize(
    ("kind", "start"), [("pdf", b"%PDF"), ("png", b"\x89PNG"), ("svg", b"<?xml")]
)
def test_formats(kind, start):
    plot.critical_difference(result("compare")).savefig(buffer := io.BytesIO(), format=kind)
    assert buffer.getvalue().startswith(start)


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
    figure = plot.critical_difference(beam.compare(one_metric(T), higher_is_better=False))
    assert bars(figure) == {"AB": False, "BC": False}
    text = " ".join(drawn_texts(figure)[0])
    assert all(fact in text for fact in ("Nemenyi", "N = 5", "α = 0.05", "← better", "CD = 1.48"))


def test_a_bar_marks_its_members_and_not_the_tool_between():
    test = stats.wilcoxon([[3, 3], [2, 2], [1, 1]], tool_names=list("ABC"))
    p = np.array([[1, 0.001, 0.5], [0.001, 1, 0.001], [0.5, 0.001, 1]])
    assert bars(plot.critical_difference(dataclasses.replace(test, p_value=p))) == {"AC": True}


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


def test_the_bars_of_saw_add_up_to_the_composite():
    ranking = beam.rank(
        [[0.9, 60], [0.8, None], [0.5, 20]], [3, 1], metrics=["ari", "runtime"], missing="available"
    )
    widths = np.reshape(
        [bar.get_width() for bar in plot.ranking(ranking).axes[0].patches], (3, 2)
    ).sum(axis=1)
    composite = ranking.to_frame()["composite"]
    np.testing.assert_allclose(widths / widths[0], composite / composite[0])


def test_the_wrong_result_is_refused():
    with pytest.raises(beam.BeamError, match="needs a pairwise test"):
        plot.critical_difference(result("rank"))
    with pytest.raises(beam.BeamError, match="ax must be"):
        plot.ranking(result("rank"), ax="left")
