import io
import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy.stats import norm

import beam
from beam.cli import main
from beam.stats._posterior import Draws, chance_of_order, log_priorities, needed_pairs
from tests.support.runs import loaded, random_runs, remark

pytestmark = pytest.mark.filterwarnings("ignore::beam.BeamWarning")
DATASETS = [f"d{d:02}" for d in range(40)]


def table(levels=(9, 6, 6, 0, 0), lacking=10):
    """Each tool lacks datasets of its own, as far as there are enough."""
    noise = np.random.default_rng(0).normal(size=(len(levels), 40))
    frame = pd.DataFrame(noise + np.c_[list(levels)], list("ABCDE"[: len(levels)]), DATASETS)
    for i in range(len(levels)):
        frame.iloc[i, 7 * i : 7 * i + lacking] = np.nan
    return frame.rename_axis("tool")


def plan(scores, **options):
    return beam.plan(scores, higher_is_better=True, n_samples=200, **options)


def test_priorities_follow_the_formula():
    rng = np.random.default_rng(0)
    totals, variance = rng.integers([0, 5, 20], [30, 35, 50], (1, 50, 3)), rng.uniform(1, 2, (3, 4))
    draws, noise = Draws(totals, variance), rng.gumbel(size=(3, 4))
    differences = [[totals[0, :, i] - totals[0, :, j] for j in {0, 1, 2} - {i}] for i in range(3)]
    doubt = [sum(norm.pdf(0, x.mean(), x.std()) for x in row) for row in differences]
    ratio = np.exp(log_priorities(draws, None, noise) - noise / 4) / (variance * np.c_[doubt])
    np.testing.assert_allclose(ratio, ratio[0, 0])
    first = (totals[0, :, 0] < totals[0, :, 1:].min(axis=1)).mean()
    assert chance_of_order(draws, needed_pairs(np.arange(3), 1)) == first
    in_order = (np.diff(totals[0]) > 0).all(axis=1).mean()
    assert chance_of_order(draws, needed_pairs(np.arange(3), None)) == in_order


def test_the_runs_are_gaps_of_the_tools_that_are_close():
    frame = table()
    result = plan(frame, n_runs=12)
    runs = result.next_runs
    assert list(runs) == ["tool", "dataset", "priority"]
    assert len(runs.drop_duplicates(["tool", "dataset"])) == 12
    assert all(np.isnan(frame.at[row.tool, row.dataset]) for row in runs.itertuples())
    assert runs.priority.iloc[0] == 1
    assert runs.priority.is_monotonic_decreasing
    assert "A" not in set(runs.tool)
    assert list(result.to_frame())[:5] == ["tool", "mean_rank", "lower", "upper", "p_first"]
    assert set(plan(frame, n_runs=8, top=2).next_runs.tool) <= {"B", "C"}
    assert len(plan(frame, n_runs=999).next_runs) == result.n_runnable == 50
    pd.testing.assert_frame_equal(plan(frame.iloc[::-1, ::-1], n_runs=12).next_runs, runs)


def test_it_says_when_the_question_is_settled():
    assert "The order of the tools is not settled" in repr(plan(table()))
    likely = plan(table(), top=1)
    assert (likely.settled, likely.certain, len(likely.next_runs)) == (True, False, 20)
    assert "First place is settled if the model holds" in repr(likely)
    sure = plan(table(lacking=2), top=1)
    assert (sure.settled, sure.certain, len(sure.next_runs)) == (True, True, 0)
    assert "No further run is needed for that." in sure.findings()[0]
    assert plan(table(lacking=0)).certain


def test_failures_are_last_and_cells_that_do_not_apply_are_never_proposed():
    runs = table().reset_index().melt("tool", var_name="dataset", value_name="score")
    runs["status"] = np.where(runs.score.isna(), "not_run", "ok")
    runs.loc[(runs.tool == "A") & runs.score.isna(), "status"] = "crash"
    runs.loc[(runs.tool == "B") & runs.score.isna(), "status"] = "not_applicable"
    result = plan(runs, n_runs=99)
    assert result.next_runs.tool.value_counts().to_dict() == {"C": 10, "D": 10, "E": 10}
    assert "10 cells" in remark(result, "cells_do_not_apply").text
    assert result.posterior.mean_ranks[0] == pytest.approx((10 * 5 + 30) / 40, abs=0.05)


@pytest.mark.parametrize("scale", [None, "rank"])
def test_missing_replicates_that_could_change_the_order_are_proposed(scale):
    rows = [
        (tool, f"d{d}", fold, np.nan if tool == "A" and fold < d else score)
        for tool, score in (("A", 0.8), ("B", 0.7))
        for d in range(3)
        for fold in range(4)
    ]
    runs = pd.DataFrame(rows, columns=["tool", "dataset", "fold", "accuracy"])
    result = beam.plan(runs, scale=scale)
    assert (result.settled, result.certain) == (False, False)
    assert np.isnan(result.p_order)
    assert result.posterior.bounds.worst[0] == pytest.approx(5 / 3)
    assert result.next_runs.dataset.tolist() == ["d2", "d1"]
    assert result.priority == pytest.approx([1, 0.5])
    assert "exact" not in repr(result) + beam.methods_text(result)
    assert "missing=" not in repr(result)  # plan has no such option
    assert beam.plan(runs, costs={"d1": 1, "d2": 4}).next_runs.dataset.tolist() == ["d1", "d2"]
    assert beam.plan(runs, drop_datasets="d2", scale=scale).certain is False  # A could only tie.
    more = pd.concat([runs, runs[runs.dataset == "d0"].assign(dataset="e")])
    assert beam.plan(more, drop_datasets="d2", scale=scale).certain


@pytest.mark.parametrize("limits", [(100,), (6, 100)])
@pytest.mark.parametrize("seed", range(6))
def test_with_failed_and_missing_runs_the_prediction_lies_within_the_bounds(seed, limits):
    runs = random_runs(seed, r=1 + seed % 3, failed=0.25, missing=0.3, limits=limits)
    found = beam.plan(loaded(runs), n_samples=40).posterior
    chain = [found.bounds.best, found.lower, found.mean_ranks, found.upper, found.bounds.worst]
    assert (np.diff(chain, axis=0) >= -1e-12).all()
    assert (found.ahead[found.bounds.always_better] == 1).all()
    assert found.mean_ranks.sum() == pytest.approx(10)


def test_costs_in_every_form(tmp_path):
    frame, by_tool = table(), {"A": 1.0, "B": 1.0, "C": 50.0, "D": 2.0, "E": 2.0}
    free = plan(frame, n_runs=50).next_runs
    priced = plan(frame, n_runs=50, costs=by_tool).next_runs
    both = priced.merge(free, on=["tool", "dataset"])
    ratio = both.priority_x * both.cost / both.priority_y
    np.testing.assert_allclose(ratio, ratio[0])
    cells = pd.DataFrame(dict.fromkeys(DATASETS, by_tool)).rename_axis("tool")
    long = cells.reset_index().melt("tool", var_name="dataset", value_name="cost")
    long.to_csv(tmp_path / "costs.csv", index=False)
    forms = [
        pd.Series(by_tool),
        list(by_tool.values()),
        cells.to_numpy(),
        cells.iloc[::-1],
        cells.T.to_dict(),
        cells.stack(),
        tmp_path / "costs.csv",
        pd.DataFrame({"tool": list(by_tool), "cost": list(by_tool.values())}),
    ]
    for costs in forms:
        result = plan(frame, n_runs=50, costs=costs)
        pd.testing.assert_frame_equal(result.next_runs, priced)
        assert result.manifest["options"]["costs"] == by_tool
    by_dataset = plan(frame, costs={name: 1 + d for d, name in enumerate(DATASETS)}).next_runs
    assert by_dataset.cost.tolist() == [1 + DATASETS.index(name) for name in by_dataset.dataset]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"costs": {"A": 1}}, "B lacks d07"),
        ({"costs": [1, 1, 0, 1, 1]}, "C lacks d14"),
        ({"costs": [1, 2]}, "one cost per tool"),
        ({"costs": dict.fromkeys("ABCDE", "dear")}, "dear"),
        ({"top": 6}, "more than the 5 tools"),
        ({"top": 0}, "top"),
        ({"dataset_weights": dict.fromkeys(DATASETS, 1)}, "cannot honour"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(beam.BeamError, match=message):
        plan(table(), **options)


def test_the_csv_is_for_a_job_runner(tmp_path):
    (table() / 100 + 0.5).to_csv(path := tmp_path / "scores.csv")
    command = ["plan", str(path), "--metric=accuracy", "--n-samples=40", "--format=csv"]

    def printed(*flags):
        return pd.read_csv(io.StringIO(CliRunner().invoke(main, [*command, *flags]).stdout))

    runs = printed("--n-runs=3", "--costs=A=1,B=2,C=3,D=4,E=5")
    assert (list(runs), len(runs)) == (["tool", "dataset", "priority", "cost"], 3)
    assert printed("--posterior").tool[0] == "A"


def test_a_plan_without_runs_is_stored_whole(tmp_path):
    result = plan(table(lacking=0), costs=[1] * 5)
    (tmp_path / "r.json").write_text(json.dumps(result.to_dict()))
    again = beam.read_result(tmp_path / "r.json")
    assert repr(again) == repr(result)
    assert again.next_runs.shape == (0, 4)


def test_the_map_of_next_runs_is_the_same_when_drawn_in_parts(monkeypatch):
    scores = np.random.default_rng(0).random((4, 60))
    result = beam.plan(np.where(scores < 0.1, np.nan, scores), "accuracy", n_samples=100)
    (whole,) = beam.plot.next_runs(result).axes[0].collections
    monkeypatch.setattr("beam.analysis._plan.figures._CELLS_PER_MESH", 100)
    parts = beam.plot.next_runs(result).axes[0].collections
    edges = [part.get_coordinates()[0, [0, -1], 0].tolist() for part in parts]
    assert edges == [[-0.5, 24.5], [24.5, 49.5], [49.5, 59.5]]
    assert (np.hstack([part.get_array() for part in parts]) == whole.get_array()).all()
