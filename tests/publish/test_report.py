from concurrent.futures import ThreadPoolExecutor
from html.parser import HTMLParser

import matplotlib
import pytest

import beam
from tests.support.tables import AWKWARD, EXAMPLE, result


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.texts, self.ids = [], [], [], set()
        self.feed(path.read_text(encoding="utf-8"))
        self.text = "".join(self.texts)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.ids.add(dict(attributes).get("id"))
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.texts.append(data)


def check(found, path):
    page = Page(beam.report(found, path))
    assert page.tags.count("script") == 1
    assert not {"link", "i"} & set(page.tags)
    assert "<b>x" not in path.read_text(encoding="utf-8")
    assert all(link.startswith(("data:", "#")) for link in page.links)
    assert {link[1:] for link in page.links if link[0] == "#"} <= page.ids
    assert "Not drawn" not in page.text
    parts = [found.title(), *found.warnings, beam.methods_text(found), '"versions"']
    places = [page.text.index(part) for part in parts]
    assert places == sorted(places)
    return page


@pytest.mark.parametrize(
    "kind", ["compare", "gaps", "friedman", "spearman", "run", "rank_bounds", "concordance"]
)
def test_a_report_is_self_contained(kind, tmp_path):
    page = check(result(kind), tmp_path / "a.html")
    if kind in ("compare", "gaps"):
        assert set(AWKWARD) <= set(page.texts)
        assert f"{result(kind).scores.values[2, 3, 0]:.2f}" in page.text
        assert "Scores of each tool on each dataset: accuracy" in page.text


def test_threads_write_equal_reports_and_leave_the_settings(tmp_path):
    settings, found = dict(matplotlib.rcParams), result("run")
    with ThreadPoolExecutor(3) as pool:
        paths = pool.map(beam.report, [found] * 3, [tmp_path / f"{i}.html" for i in range(3)])
        assert len({path.read_bytes() for path in paths}) == 1
    assert dict(matplotlib.rcParams) == settings


def test_a_figure_that_cannot_be_drawn_is_named(tmp_path):
    ranking = beam.rank([[0] * 101, [1] * 101], polarity="higher_is_better", sensitivity=False)
    assert (
        "Not drawn: ranking. 101 metrics in a figure"
        in Page(beam.report(ranking, tmp_path / "a.html")).text
    )


def test_the_input_is_never_replaced(tmp_path):
    (path := tmp_path / "a.csv").write_bytes(content := (EXAMPLE / "clustering.csv").read_bytes())
    with pytest.raises(beam.BeamError, match="is an input"):
        beam.report(beam.gaps(path), path)
    assert path.read_bytes() == content


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{", "not a JSON"),
        ("[]", "not a result"),
        ('{"format_version": 9, "kind": "rank"}', "Upgrade"),
    ],
)
def test_load_result_refuses_other_files(tmp_path, text, message):
    (tmp_path / "a.json").write_text(text)
    with pytest.raises(beam.BeamError, match=message):
        beam.load_result(tmp_path / "a.json")


def test_the_scores_of_a_report_assume_no_rule_for_failures(tmp_path):
    found = beam.compare(EXAMPLE / "clustering.csv", "ari", on_failure="gap", missing="available")
    text = beam.report(found, tmp_path / "a.html").read_text()
    assert ("T/O" in text, "worse than any score" in text) == (True, False)
