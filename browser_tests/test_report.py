import io
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import beam

pytestmark = pytest.mark.filterwarnings("ignore::beam.BeamWarning")
EXAMPLE = Path(beam.__file__).with_name("example") / "clustering.csv"
MARKUP = ("<img src=x onerror=alert(1)>", "</script><i>x</i>", "\"'&amp;", "{{ 7 * 7 }}", "`${1}`")


def cells(table, column):
    return [
        x.strip()
        for x in table.locator(f"tbody tr:visible td:nth-child({column})").all_inner_texts()
    ]


def random_scores(tools, n, metrics, gaps=0.0):
    generator = np.random.default_rng(3)
    values = generator.uniform(0.1, 0.9, (len(tools), n, len(metrics)))
    values[..., 1:] = np.where(
        generator.random((len(tools), 1, len(metrics) - 1)) < gaps, np.nan, values[..., 1:]
    )
    datasets = [f"dataset {d}" for d in range(n)]
    return beam.Scores(values, tools, datasets, metrics, dict.fromkeys(metrics, "higher_is_better"))


def test_it_is_complete_without_javascript(show):
    results = [beam.results(EXAMPLE, "ari"), beam.rank(EXAMPLE, sensitivity=False)]
    page = show(results, java_script_enabled=False)
    assert len(cells(page.locator(".table table").first, 1)) == 20
    assert results[1].top_tool in page.locator(".answer").last.inner_text()
    assert page.locator("input:visible, button:visible, .sliders:visible").count() == 0
    assert all(image.bounding_box()["height"] > 100 for image in page.locator("img").all())
    page.locator("#scores summary").click()
    assert page.locator("#scores table").first.is_visible()


def test_sorting_and_filtering(show):
    result = beam.results(EXAMPLE, "runtime")
    block = show(result).locator(".table").first
    table, frame = block.locator(".scroll table"), result.to_frame()
    for ascending in (True, False):
        table.get_by_role("button", name="optics").click()
        expected = frame.sort_values("optics", ascending=ascending)["dataset"].tolist()
        finished = frame["optics"].count()
        assert cells(table, 1)[:finished] == expected[:finished]
    assert table.locator("tr").last.inner_text().startswith("Failures")
    block.get_by_role("searchbox").fill("MOONS")
    assert sorted(cells(table, 1)) == ["moons", "moons_large"]


def test_downloads(show):
    result = beam.results(EXAMPLE, "ari")
    page = show(result)

    def download(kind):
        with page.expect_download() as started:
            page.get_by_role("link", name=kind, exact=True).first.click()
        return Path(started.value.path()).read_bytes()

    assert download("CSV").decode() == beam.table(result, "csv")
    assert download("LaTeX").decode() == beam.table(result, "latex")
    assert "spectral" in "".join(ElementTree.fromstring(download("SVG")).itertext())
    from matplotlib.image import imread

    assert imread(io.BytesIO(download("PNG")))[..., :3].std() > 0.05


def test_names_that_hold_html_stay_text(show):
    scores = random_scores(MARKUP, 4, ["<i>m</i>", '"><img src=y>'])
    page = show([beam.rank(scores, n_samples=50), beam.results(scores, "<i>m</i>")])
    assert set(cells(page.locator(".sliders table"), 2)) == set(MARKUP)
    assert set(cells(page.locator(".table table").first, 2)) == set(MARKUP)
    assert page.locator("i, img:not([src^='data:'])").count() == 0
    assert page.locator("script").count() == 1
    assert page.evaluate("() => [...document.images].every((image) => image.naturalWidth > 0)")


@pytest.mark.parametrize("groups", [None, {"one": ["a", "b"], "two": ["c", "d"]}])
def test_the_sliders_agree_with_python(show, groups):
    scores = random_scores([f"t{i}" for i in range(15)], 3, list("abcd"), gaps=0.25)
    values = scores.values.copy()
    values[1] = values[0]  # a tie
    scores = beam.Scores(
        values, scores.tool_names, scores.dataset_names, list("abcd"), scores.polarity
    )
    options = {"missing": "available", "metric_groups": groups, "sensitivity": False}
    names, generator = list(groups or "abcd"), np.random.default_rng(0)
    first = dict(zip(names, range(1, 5), strict=False))
    block = show(beam.rank(scores, first, **options)).locator(".sliders")

    def check(weights):
        expected = beam.rank(scores, weights, **options).to_frame()
        shown = pd.DataFrame(
            {name: cells(block, j + 1) for j, name in enumerate(expected.columns[:3])}
        )
        assert shown["tool"].tolist() == expected["tool"].tolist()
        assert shown["rank"].astype(int).tolist() == expected["rank"].tolist()
        np.testing.assert_allclose(
            shown["composite"].astype(float), expected["composite"], atol=5.1e-5
        )

    check(first)
    for _ in range(10):
        weights = dict(zip(names, generator.integers(1, 100, len(names)) / 100, strict=True))
        for slider, weight in zip(block.get_by_role("slider").all(), weights.values(), strict=True):
            slider.fill(str(weight))
        check(weights)
    block.get_by_role("button").click()
    check(first)
    assert "%" in block.locator("output").first.inner_text()
    for slider in block.get_by_role("slider").all():
        slider.fill("0")
    assert set(cells(block, 3)) == {"no score"}


def test_other_aggregations_have_no_sliders(show):
    assert (
        show(beam.rank(EXAMPLE, method="topsis", sensitivity=False)).locator(".sliders").count()
        == 0
    )


# The right edge of each visible table, after scrolling to it, less the width of the page.
OVERHANG = """() => [...document.querySelectorAll("table")]
.filter((x) => x.offsetWidth).map((x) => {
    x.parentNode.scrollLeft = 1e6;
    return x.getBoundingClientRect().right - document.documentElement.clientWidth;
})"""


def test_no_table_is_cut_off_on_a_phone_or_on_paper(show):
    tools = [f"a_rather_long_name_of_a_tool_{i}" for i in range(30)]
    scores = random_scores(tools, 35, ["m", "n"])
    results = [beam.results(scores, "m"), beam.rank(scores, n_samples=50)]
    page = show(results, viewport={"width": 360, "height": 740})
    assert page.evaluate("() => document.documentElement.scrollWidth") == 360
    assert max(page.evaluate(OVERHANG)) <= 0
    first = page.locator(".table tbody td").first.bounding_box()
    assert 0 <= first["x"] < first["x"] + first["width"] < 200  # The names stay in view.

    page.set_viewport_size({"width": 688, "height": 1000})  # A4 less its margins
    page.emulate_media(media="print")
    assert max(page.evaluate(OVERHANG)) <= 0
    assert set(tools) <= set(page.locator(".table").first.locator("th:visible").all_inner_texts())
