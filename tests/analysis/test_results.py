import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import beam
from beam._core.table import fixed
from beam.analysis._results.scores import choose_decimals
from tests.support.runs import typed
from tests.support.tables import one_metric

RUNS = """tool,dataset,fold,auc
A,x,1,0.90\nA,x,2,0.92\nA,x,3,0.94\nB,x,1,0.99\nB,x,2,timeout\nB,x,3,0.97\nC,x,1,OOM\nC,x,2,OOM\nC,x,3,OOM
A,y,1,0.70\nA,y,2,0.80\nA,y,3,0.60\nB,y,1,0.70\nB,y,2,0.60\nB,y,3,0.80\nC,y,1,crash\nC,y,2,timeout\nC,y,3,crash
A,z,1,0.51\nA,z,2,0.52\nA,z,3,0.53\nC,z,1,0.61\nC,z,2,0.62\nC,z,3,0.63
"""


def rows(result):
    lines = beam.table(result).partition("\n\n")[0].splitlines()
    return [[cell.strip() for cell in line.strip("|").split("|")] for line in lines[:1] + lines[2:]]


def test_cells_marks_and_summaries():
    result = beam.results(io.StringIO(RUNS), missing="worst")
    assert rows(result) == [
        ["Dataset", "A", "B", "C"],
        ["x", "**0.920 ± 0.020**", "0.980 ± 0.014 (1T)", "OOM"],
        ["y", "**0.700 ± 0.100**", "**0.700 ± 0.100**", "failed (1T,2C)"],
        ["z", "0.520 ± 0.010", "–", "**0.620 ± 0.010**"],
        ["Mean rank", "1.50", "2.17", "2.33"],
        ["Wins", "2", "1", "1"],
        ["Failures", "0", "1", "6"],
    ]
    legend = beam.table(result).partition("\n\n")[2]
    for words in (
        "OOM (out of memory)",
        "T, time-out",
        "C, crash",
        "2 to 3 runs",
        "last place",
    ):
        assert words in legend


def test_turning_transposes_the_table():
    plain, turned = (rows(beam.results(io.StringIO(RUNS), turned=x)) for x in (False, True))
    assert [list(x) for x in zip(*turned, strict=True)][1:] == plain[1:]
    assert plain[4][0] == "Adjusted mean rank"


def test_the_numbers_equal_pandas():
    frame = pd.read_csv(io.StringIO(RUNS), na_values=["timeout", "OOM", "crash"])
    expected = frame.groupby(["tool", "dataset"])["auc"].agg(["mean", "std", "count"])
    found = beam.results(io.StringIO(RUNS)).cell_frame().set_index(["tool", "dataset"])
    np.testing.assert_allclose(found.loc[expected.index, ["mean", "sd", "finished"]], expected)


def test_a_fallback_is_shown_and_marked():
    result = beam.results(
        io.StringIO(RUNS), on_failure="fallback", fallback="A", sd=False, sort=False
    )
    assert rows(result)[1] == ["x", "0.920", "**0.960** (1T)", "0.920 (3M)"]
    assert "stand in for failures" in repr(result)


def test_merged_metrics_keep_their_own_values():
    text = "tool,dataset,auc,logloss\nA,x,.9,\nB,x,.8,\nA,y,,.5\nB,y,,.3\n"
    result = beam.results(io.StringIO(text), ["auc", "logloss"], sort=False)
    assert rows(result)[1:3] == [["x", "**0.9**", "0.8"], ["y", "0.5", "**0.3**"]]
    assert "logloss on y" in repr(result)


def test_digits_suit_each_row_and_the_points_line_up():
    table = [[0.0012345, 12.345, 123456.7, 3], [0.0023456, 45.678, 234567.8, 5]]
    result = beam.results(one_metric(table, metric="rmse", polarity="lower_is_better"))
    assert [row[2] for row in rows(result)[1:5]] == ["0.0023", "45.7", "234568", "5"]
    lines = result.tables()[0].text().splitlines()[1:3]
    assert len({line.index(".") for line in lines}) == 1


def test_scores_that_print_alike_are_bold_alike():
    result = beam.results(one_metric([[0.9121], [0.9119], [0.5]]), digits=2)
    assert rows(result)[1] == ["d1", "**0.91**", "**0.91**", "0.50"]
    assert result.wins.tolist() == [1, 0, 0]
    assert "before rounding" in repr(result)


@settings(max_examples=40)
@given(st.lists(st.floats(-1e12, 1e12).filter(lambda x: abs(x) > 1e-200), min_size=1, max_size=5))
def test_the_best_score_keeps_two_digits(values):
    means = np.array(values)
    text = fixed(means.max(), choose_decimals(means, means == means.max()))
    assert float(text) == pytest.approx(means.max(), rel=0.051)


def test_the_table_survives_without_ranks_and_with_clashing_names():
    apart = beam.results(one_metric([[1, None], [2, None], [None, 1], [None, 3]]))
    assert np.isnan(apart.mean_ranks).all()
    assert "no_mean_ranks" in [note.code for note in apart.warnings]
    clash = beam.Scores(np.ones((2, 2, 1)), ["dataset", "score"], ["Wins", "d"], ["ari"])
    assert rows(beam.results(clash))[0] == ["Dataset", "dataset", "score"]
    assert [row[0] for row in rows(beam.results(clash, turned=True))] == [
        "Tool",
        "dataset",
        "score",
    ]
    assert len(rows(beam.results(clash, turned=True))[0]) == 5


def test_gaps_are_refused_on_request():
    with pytest.raises(beam.IncompleteMatrixError, match="B lacks z"):
        beam.results(io.StringIO(RUNS), missing="error")


def test_the_mean_rank_of_automl(shared):
    path = shared / "data" / "as_saved" / "automl_folds.csv"
    result = beam.results(
        beam.load_scores(path, metrics="score", empty_runs="failed"), higher_is_better=True
    )
    assert result.failures.sum() == 47
    assert result.mean_ranks[result.tool_names.index("h2oautoml")] == pytest.approx(
        1.910256, abs=1e-6
    )


@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize("suffix", ["csv", "md", "tex", "html", "xlsx"])
def test_beam_reads_its_own_table_back(tmp_path, suffix, turned):
    tools = [
        "a_b & 50%",
        "=1+1",
        "<b>x</b>",
        "β-VAE",
        "x|y*",
        *(f"long_name_{i}" for i in range(14)),
    ]
    frame = pd.MultiIndex.from_product(
        [tools, ["iris", "wine {2}", "#3 DistalPhalanxOutline_12345678901234567890"], [1, 2]],
        names=["tool", "dataset", "fold"],
    ).to_frame(index=False)
    frame["ari"] = np.random.default_rng(0).integers(-40, 99, len(frame)).astype(object) / 100
    frame.loc[[0, 1, 8, 14, 15, 20, 21], "ari"] = ["T/O", "T/O", "OOM", "crash", "T/O", None, None]
    result = beam.results(frame, turned=turned, sort=False)
    format = {"md": "markdown", "tex": "latex"}.get(suffix, suffix)
    content = beam.table(result, format)
    (path := tmp_path / f"t.{suffix}").write_bytes(
        content if suffix == "xlsx" else content.encode()
    )
    again = beam.results(path, "ari", sort=False)
    assert (again.tool_names, again.dataset_names) == (result.tool_names, result.dataset_names)
    np.testing.assert_allclose(again.means, result.means, atol=1e-12)
    assert again.cell_frame()["timeout"][0] == 1


def test_tiny_and_huge_scores_keep_their_differences():
    table = beam.table(beam.results([[3e-6, 0.1], [1e-5, 0.2], [4e-5, 0.3]], "error_rate"))
    assert table.count("**") == 4
    assert fixed(123456789, 0) == "123456789"


def test_ranks_give_a_failure_a_number():
    scores = typed("dataset,A,B / x,1,2 / y,crash,5 / z,5,6", metrics="rmse")
    assert beam.leaderboard(scores, scale="rank").estimates == pytest.approx([4 / 3, 5 / 3])
