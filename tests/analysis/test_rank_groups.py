"""`rank` with groups of metrics, within datasets, with weighted datasets and with intervals."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import example, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats

import beam
from beam._core import parallel
from beam._core.errors import find_note
from beam.cli import main
from beam.mcda import _smaa
from beam.mcda._run import pareto_front
from tests.support.runs import remark

METRICS = ("ari", "nmi", "kbet")
GROUPS = {"bio": ["ari", "nmi"], "batch": ["kbet"]}
WEIGHTS = {"bio": 0.6, "batch": 0.4}


def scores_of(values, **info):
    k, n, _ = values.shape
    return beam.Scores(
        values, tuple("ABCDEFGH"[:k]), tuple(f"d{i}" for i in range(n)), METRICS, **info
    )


def tensor(n=6, seed=0):
    return np.random.default_rng(seed).uniform(0.1, 0.9, (5, n, 3)).round(3)


def rank(values, **options):
    options = {"sensitivity": False} | options
    return beam.rank(scores_of(values) if isinstance(values, np.ndarray) else values, **options)


def by_hand(matrix):
    """The composite of one tool-by-metric table, and its two group scores."""
    frame = pd.DataFrame(matrix, columns=METRICS)
    frame = (frame - frame.min()) / (frame.max() - frame.min())
    groups = pd.DataFrame({name: frame[members].mean(axis=1) for name, members in GROUPS.items()})
    weights = groups.notna() * pd.Series(WEIGHTS)
    return ((groups * weights).sum(axis=1) / weights.sum(axis=1)).to_numpy(), groups.to_numpy()


def text(rows):
    return io.StringIO(rows.replace(" / ", "\n"))


def test_available_weights_are_rescaled_within_each_group():
    values = tensor(1)
    values[0, 0, 0] = values[1, 0, 2] = np.nan
    result = rank(values, metric_groups=GROUPS, weights=WEIGHTS, missing="available")
    composite, groups = by_hand(values[:, 0])
    np.testing.assert_allclose(result.result.composite, composite, rtol=1e-12)
    np.testing.assert_allclose(result.group_scores[["bio", "batch"]], groups, rtol=1e-12)
    np.testing.assert_allclose(result.result.contributions.sum(axis=1), composite, rtol=1e-12)
    assert result.result.weights.tolist() == pytest.approx([0.3, 0.3, 0.4])
    assert list(result.to_frame()) == ["rank", "tool", "composite", "bio", "batch"]
    assert "rescaled over them within each group" in beam.methods_text(result)


@pytest.mark.parametrize("method", ["saw", "topsis", "vikor", "promethee_ii", "comet"])
def test_groups_take_the_place_of_metrics(method):
    values = tensor(1)
    result = rank(values, metric_groups=GROUPS, weights="critic", method=method, sensitivity=True)
    table = pd.DataFrame(by_hand(values[:, 0])[1], columns=list(GROUPS))
    settings = {"polarity": "higher_is_better", "method": method, "bounds": (0, 1)}
    plain = beam.mcda.run(table, weights="critic", **settings)
    np.testing.assert_allclose(result.result.composite, plain.composite, atol=1e-12)
    draws, checks = beam.mcda.smaa(table, **settings), result.sensitivity
    np.testing.assert_allclose(checks.smaa.rank_acceptability_index, draws.rank_acceptability_index)
    assert checks.smaa.metric_ids == checks.leave_one_metric_out.labels == ("bio", "batch")
    assert checks.leave_one_metric_out.ranks[0].tolist() == stats.rankdata(-table["batch"]).tolist()


@pytest.mark.parametrize(
    ("weights", "expected"),
    [
        ("equal", [0.25, 0.25, 0.5]),
        ([3, 1], [0.375, 0.375, 0.25]),
        ({"bio": 3, "batch": 1, "ARI": 2}, [0.5, 0.25, 0.25]),
        ({"ari": 5, "nmi": 3, "kbet": 2}, [0.5, 0.3, 0.2]),
    ],
)
def test_weights_of_groups_and_within_them(weights, expected):
    result = rank(tensor(), metric_groups=GROUPS, weights=weights)
    assert result.result.weights.tolist() == pytest.approx(expected)
    again = beam.rank(scores_of(tensor()), **result.manifest["options"])
    assert again.result.weights.tolist() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"metric_groups": {"bio": ["ari", "nmi"]}}, r'kbet is in no group.*\["ari", "nmi"\]'),
        ({"metric_groups": GROUPS | {"x": "ari"}}, "ari is named twice, under bio and x"),
        ({"metric_groups": GROUPS | {"x": "kbte"}}, "no metric 'kbte'. Did you mean kbet"),
        ({"metric_groups": GROUPS | {"x": []}}, "The group x has no metric"),
        ({"metric_groups": ["ari"]}, "must be a mapping"),
        ({"metric_groups": GROUPS, "weights": {"bio": 1}}, "no value for batch"),
        ({"metric_groups": GROUPS, "weights": {"boi": 1}}, "neither a group nor a metric"),
        (
            {"metric_groups": GROUPS, "weights": WEIGHTS | {"kbet": 0}},
            "group batch has the weight 0",
        ),
        ({"per_dataset": True, "across_datasets": "geometric_mean"}, "With per_dataset=True"),
        ({"intervals": True, "drop_datasets": [f"d{i}" for i in range(5)]}, "at least 2 of them"),
    ],
)
def test_what_cannot_be_done_is_refused(options, message):
    with pytest.raises(beam.BeamError, match=message):
        rank(tensor(), **options)


@pytest.mark.parametrize(
    "typed",
    [["bio=ari,nmi;batch=kbet"], ["bio=ari,nmi,batch=kbet"], ["bio=ari, nmi", "batch=kbet"]],
)
def test_groups_on_the_command_line(typed, tmp_path):
    values = tensor(1)
    frame = pd.DataFrame(values[:, 0], pd.Index(list("ABCDE"), name="tool"), METRICS)
    frame.to_csv(tmp_path / "t.csv")
    flags = [f"--metric-groups={each}" for each in typed] + ["--weights=bio=0.6,batch=0.4"]
    command = ["rank", str(tmp_path / "t.csv"), *flags, "--no-sensitivity", "--format=csv"]
    printed = pd.read_csv(io.StringIO(CliRunner().invoke(main, command).stdout))
    np.testing.assert_allclose(printed.sort_values("tool")["composite"], by_hand(values[:, 0])[0])


@pytest.fixture
def gapped():
    """A lacks d0 altogether, B lacks one score on d1, and nobody has nmi on d2."""
    values = tensor()
    values[0, 0] = values[1, 1, 0] = values[:, 2, 1] = np.nan
    return values


@pytest.mark.parametrize("rule", ["arithmetic_mean", "median", "rank"])
def test_each_dataset_is_ranked_and_then_combined(gapped, rule, tmp_path):
    settings = {"metric_groups": GROUPS, "weights": WEIGHTS, "missing": "available"}
    result = rank(gapped, per_dataset=True, across_datasets=rule, **settings)
    table = np.column_stack([by_hand(gapped[:, d])[0] for d in range(6)])
    np.testing.assert_allclose(result.dataset_composites, table, rtol=1e-12)
    assert np.isnan(result.dataset_composites.loc["A", "d0"])
    expected = {
        "arithmetic_mean": np.nanmean(table, axis=1),
        "median": np.nanmedian(table, axis=1),
        "rank": (5 - beam.stats.adjusted_ranks(table)) / 4,
    }
    np.testing.assert_allclose(result.result.composite, expected[rule], rtol=1e-10)
    codes = {note.code for note in (*result.warnings, *result.remarks)}
    assert {"metrics_left_out", "metric_gaps", "dataset_gaps"} <= codes
    (tmp_path / "r.json").write_text(json.dumps(result.to_dict()))
    again = beam.read_result(tmp_path / "r.json")
    assert (repr(again), beam.methods_text(again)) == (repr(result), beam.methods_text(result))
    pd.testing.assert_frame_equal(again.dataset_composites, result.dataset_composites)


def test_the_policy_within_datasets(gapped):
    with pytest.raises(beam.IncompleteMatrixError, match="On the dataset d1: .*B lacks ari"):
        rank(gapped, per_dataset=True)
    for policy in ("worst", "impute"):
        result = rank(gapped, per_dataset=True, missing=policy)
        table = result.dataset_composites
        filled = table.fillna(0 if policy == "worst" else table.mean())
        np.testing.assert_allclose(result.result.composite, filled.mean(axis=1), rtol=1e-12)
        np.testing.assert_allclose(result.result.contributions.sum(axis=1), filled.mean(axis=1))


def test_sensitivity_within_datasets(gapped):
    settings = {"metric_groups": GROUPS, "per_dataset": True, "missing": "available"}
    checks = rank(gapped, sensitivity=True, n_samples=5, **settings).sensitivity
    for d in (0, 3):
        again = rank(gapped, drop_datasets=f"d{d}", **settings)
        assert checks.leave_one_dataset_out.ranks[d].tolist() == again.result.ranks.tolist()
    alone = rank(gapped, metrics="kbet", per_dataset=True)
    assert checks.leave_one_metric_out.ranks[0].tolist() == alone.result.ranks.tolist()
    one = rank(gapped, sensitivity=True, n_samples=1, **settings).sensitivity.smaa
    drawn = one.central_weights[one.rank_acceptability_index[:, 0].argmax()]
    assert rank(gapped, weights=drawn, **settings).result.ranks.tolist() == one.mean_ranks.tolist()


@pytest.mark.parametrize("per_dataset", [False, True])
@pytest.mark.parametrize("rule", ["arithmetic_mean", "median", "rank", "geometric_mean"])
def test_a_weight_of_two_is_a_dataset_listed_twice(gapped, rule, per_dataset):
    counts = [2, 1, 3, 0, 1, 1]
    rule = "card" if per_dataset and rule == "geometric_mean" else rule
    settings = {"across_datasets": rule, "per_dataset": per_dataset, "missing": "available"}
    weights = {f"d{d}": count / 7 for d, count in enumerate(counts)}
    weighted = rank(gapped, dataset_weights=weights, **settings)
    repeated = rank(gapped.repeat(counts, axis=1), **settings)
    np.testing.assert_allclose(weighted.result.composite, repeated.result.composite, atol=1e-9)


def test_groups_of_datasets_get_equal_weight():
    table = text("dataset,kind,A,B / a,x,.8,.7 / b,x,.8,.7 / c,x,.8,.7 / d,x,.8,.7 / e,y,.5,.7")
    scores = beam.load_scores(table, dataset_info="kind")
    result = rank(scores, metrics="accuracy", dataset_weights="kind")
    assert result.matrix[:, 0].tolist() == pytest.approx([0.65, 0.70])
    assert result.top_tool == "B"


@pytest.mark.parametrize("per_dataset", [False, True])
def test_the_bootstrap_repeats_the_whole_ranking(per_dataset, monkeypatch):
    values = tensor(10)
    settings = {"metric_groups": GROUPS, "weights": "entropy", "per_dataset": per_dataset}
    ends = rank(values, intervals=True, n_resamples=20, level=0.5, seed=4, **settings).intervals
    picks = np.random.default_rng(4).integers(10, size=(20, 10))
    reruns = [rank(values[:, columns], **settings).result for columns in picks]
    tail = stats.norm.cdf(np.sqrt(10 / 9) * stats.t.ppf(0.25, 9))
    expected = np.quantile([run.composite for run in reruns], [tail, 1 - tail], axis=0)
    whole = rank(values, **settings).result.composite
    without = [rank(np.delete(values, d, 1), **settings).result.composite for d in range(10)]
    half = stats.t.ppf(0.75, 9) * np.sqrt(9) * np.std(without, axis=0)
    hull = np.minimum(expected[0], whole - half), np.maximum(expected[1], whole + half)
    np.testing.assert_allclose([ends.lower, ends.upper], np.clip(hull, 0, 1), rtol=1e-9)
    assert ends.share_first.tolist() == np.mean([run.ranks == 1 for run in reruns], 0).tolist()
    monkeypatch.setattr(parallel, "BATCH_CELLS", 1)
    turned = scores_of(values).select(datasets=[f"d{d}" for d in range(10)[::-1]])
    again = rank(turned, intervals=True, n_resamples=20, level=0.5, seed=4, **settings).intervals
    np.testing.assert_allclose(again.lower, ends.lower, rtol=1e-12)


def test_intervals_say_when_a_tool_is_often_absent():
    values = tensor()
    values[0, 1:] = np.nan
    result = rank(values, intervals=True, n_resamples=50)
    assert "scores of A" in remark(result, "absent_from_resamples").text
    assert np.isnan(result.intervals.lower[0])


def test_smaa_does_not_depend_on_its_batches(monkeypatch):
    settings = tensor(1)[:, 0].round(1), "higher_is_better", 100
    whole = beam.mcda.smaa(*settings)
    monkeypatch.setattr(_smaa, "_BATCH_CELLS", 35)
    assert beam.mcda.smaa(*settings).to_dict() == whole.to_dict()


@given(arrays(float, (6, 3), elements=st.sampled_from([-np.inf, 0, 0.5, 1, np.nan])))
@example(np.vstack([(x := np.random.default_rng(0).dirichlet([1] * 3, 140)), x - 0.01, x[:9]]))
def test_the_pareto_front_by_brute_force(table):
    def dominates(a, b):
        pairs = [(x, y) for x, y in zip(a, b, strict=True) if not np.isnan(y)]
        return all(x >= y for x, y in pairs) and any(x > y for x, y in pairs)

    expected = [
        not np.isnan(row).all() and not any(dominates(other, row) for other in table)
        for row in table
    ]
    assert pareto_front(table).tolist() == expected


def test_the_pareto_front_follows_directions_and_ignores_weight_zero():
    table = [[0.9, 60, 0], [0.8, 5, 0], [0.7, 20, 1]]
    result = rank(table, metrics=["ari", "runtime", "nmi"], weights=[2, 1, 0])
    assert result.pareto == ("tool_1", "tool_2")


@pytest.mark.parametrize("extreme", ["3e12", "3e40"])
def test_one_extreme_cell_ties_no_other_tools(extreme):
    result = rank(text(f"dataset,A,B,C,D,E / d1,1,2,3,4,5 / d2,1,2,3,4,{extreme}"), metrics="rmse")
    assert result.result.ranks.tolist() == [1, 2, 3, 4, 5]
    note = find_note(result.warnings, "extreme_score")
    assert (note.data["tool"], note.data["dataset"]) == ("E", "d2")
    assert note.methods in beam.methods_text(result)


def test_rounding_errors_still_tie():
    assert beam.mcda.run([[0.1 + 0.2], [0.3], [9e12]], "lower_is_better").ranks.tolist() == [
        1,
        1,
        3,
    ]
    cancelled = [[0.1 + 0.2 - 0.3], [0], [-1]]
    assert beam.mcda.run(cancelled, "higher_is_better").ranks.tolist() == [1, 1, 3]


def test_a_mean_that_units_decide_is_flagged():
    rows = "dataset,A,B / a,.1,.2 / b,.2,.4 / c,.3,.6 / d,.15,.3 / e,.25,.5 / f,5050,5000"
    assert rank(text(rows), metrics="rmse").top_tool == "A"
    raw = rank(text(rows), metrics="rmse", across_datasets="arithmetic_mean")
    assert (raw.top_tool, raw.warnings[0].code) == ("B", "units_decide")
    relative = rank(text(rows), metrics="rmse", scale="ratio", reference="B")
    assert relative.matrix[:, 0].tolist() == pytest.approx([0.562, 1], abs=5e-4)
    assert relative.warnings == ()


def test_a_tool_that_ran_once_is_no_winner():
    result = rank(text("dataset,A,B / easy,.99,.98 / b,,.6 / c,,.5"), metrics="accuracy")
    reason = "No winner is named, because the first place of A rests on only 1 of the 3 datasets."
    assert (result.top_tool, result.findings()[0][: len(reason)]) == (None, reason)
    assert reason in beam.methods_text(result)


def test_a_winner_that_ran_on_a_third_of_many_datasets_is_named_with_its_basis():
    rows = " / ".join(f"d{j},{'.9' * (j < 6)},.{70 + j}" for j in range(18))
    result = rank(text(f"dataset,A,B / {rows}"), metrics="accuracy")
    assert result.top_tool == "A"
    assert result.findings()[0].endswith("For A, this rests on only 6 of the 18 datasets.")


def test_a_constant_metric_is_noted():
    values = tensor()
    values[:, :, 1] = 0.5
    assert find_note(rank(values).warnings, "constant_metric").subject == "nmi"
    assert rank(tensor()).warnings == ()


def test_a_failure_is_behind_the_worst_finished_run():
    rows = "dataset,tool,ari,status / a,A,.9,ok / a,B,.1,ok / a,C,,crash"
    rows += " / b,A,.9,ok / b,B,.5,ok / b,C,.4,ok"
    by_rank = rank(text(rows), across_datasets="rank")
    assert by_rank.matrix[:, 0].tolist() == [1, 2, 3]
    by_mean = rank(text(rows))
    assert by_mean.matrix[:, 0].tolist() == pytest.approx([0.9, 0.3, (0.4 - 0.5) / 2])
