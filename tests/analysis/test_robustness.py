"""`robustness`, and the other views of its engine."""

import itertools

import numpy as np
import pandas as pd
import pytest

import beam
from tests.support.tables import EXAMPLE

pytestmark = pytest.mark.filterwarnings("ignore::beam.BeamWarning")


def runs(seed, k=5, n=9):
    """Three folds, with crashes, absent cells, and two kinds of datasets."""
    rng = np.random.default_rng(seed)
    index = pd.MultiIndex.from_product(
        [list("ABCDEFG"[:k]), [f"d{i}" for i in range(n)], [1, 2, 3]],
        names=["tool", "dataset", "fold"],
    )
    table = pd.DataFrame(
        {"auc": rng.uniform(0.5, 1, len(index)), "runtime": rng.lognormal(1, 1, len(index))}, index
    ).reset_index()
    table["status"] = np.where(rng.random(len(table)) < 0.08, "crash", "ok")
    table.loc[table["status"] == "crash", ["auc", "runtime"]] = np.nan
    table["kind"] = np.where(table["dataset"] < "d4", "small", "large")
    absent = np.repeat(rng.random(k * n) < 0.1, 3) & (table["tool"] != "A")
    return beam.load_scores(table[~absent], dataset_info="kind", limit=1000)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "options",
    [
        {"metric": "auc", "dataset_groups": "kind", "drop_datasets": "d8", "scale": "min_max"},
        {"metric": "auc", "higher_is_better": False, "drop_tools": "B", "dataset_weights": "kind"},
        {"metric": ["auc", "runtime"], "choices": {"scale": [None, "rank"]}},
        {"weights": {"auc": 3, "runtime": 1}, "choices": {"method": ["saw", "vikor"]}},
    ],
)
def test_every_combination_equals_the_analysis_with_its_options(seed, options):
    result = beam.robustness(scores := runs(seed), **options)
    rows = result.specifications.to_dict("records")
    assert len(rows) > 12
    for row, positions in list(zip(rows, result.positions, strict=True))[seed::3]:
        first, arguments = row.pop("first"), result.fixed | row
        if result.analysis == "rank":
            direct = beam.rank(scores, sensitivity=False, **arguments)
        else:
            direct = beam.leaderboard(scores, n_resamples=20, **arguments)
        places = direct.standings()
        np.testing.assert_array_equal(positions, [places.get(x, np.nan) for x in result.tool_names])
        assert first.replace(",", " and") == " and ".join(
            sorted(x for x in places if places[x] == 1)
        )


def test_the_table_and_the_headline_count_the_rows():
    result = beam.robustness(EXAMPLE / "clustering.csv", "ari")
    counts, frame = result.specifications["first"].value_counts(), result.to_frame()
    assert list(frame) == ["tool", "share_first", "best_position", "worst_position"]
    assert frame["share_first"][:2].tolist() == (counts / counts.sum()).tolist()
    assert result.findings()[:3] == [
        f"gaussian_mixture came first in {counts.iloc[0]} of the {counts.sum()} ways of analysing "
        "the table, which varied the rule for failures, the treatment of gaps and the summary.",
        f"spectral came first in {counts.iloc[1]}.",
        "gaussian_mixture lost first place only with failures left out.",
    ]
    lost = result.specifications.query("first == 'spectral'")
    assert set(lost["on_failure"]) == {"gap"}


def test_influence_is_the_mean_gain_over_all_orders_of_the_choices():
    result = beam.robustness(runs(0), "auc")
    frame, positions = result.specifications.astype(str), pd.DataFrame(result.positions)
    centred = (positions - positions.mean()).fillna(0)

    def explained(names):
        means = (
            centred.groupby([frame[x] for x in names]).transform("mean") if names else 0 * centred
        )
        return (means**2).sum().sum() / (centred**2).sum().sum()

    for name, share in result.influence.items():
        before = [list(x[: x.index(name)]) for x in itertools.permutations(result.influence)]
        assert share == pytest.approx(
            np.mean([explained([*x, name]) - explained(x) for x in before])
        )
    assert sum(result.influence.values()) == pytest.approx(1)


def test_a_choice_that_changes_no_number_is_dropped():
    result = beam.robustness([[0.9, 0.9, 0.1], [0.8, 0.8, 0.8]], "accuracy")
    assert result.influence == {"summary": 1}
    result = beam.robustness([[1, 1, 0], [1, 0, 0]], "accuracy")
    assert result.findings() == [
        "tool_1 came first in the one way of analysing the table that was tried."
    ]


def test_choices_replace_add_and_fix_alternatives():
    choices = {"summary": ["mean", "iqm"], "on_failure": "last", "drop_tools": [None, ["A"]]}
    frame = beam.robustness(runs(1), "auc", choices=choices).specifications
    assert list(frame) == ["drop_tools", "missing", "summary", "first"]
    assert set(frame["summary"]) == {"mean", "iqm"}
    for bad, message in (
        ({"sumary": ["mean"]}, "Did you mean summary"),
        ({"summary": ["x"]}, "iqm"),
    ):
        with pytest.raises(beam.BeamError, match=message):
            beam.robustness(runs(1), "auc", choices=bad)


def test_a_named_fallback_is_one_more_rule():
    table = runs(2).runs().query("tool != 'A'").drop(columns="limit", errors="ignore")
    base = table.drop_duplicates(["dataset", "replicate", "metric"]).assign(
        tool="base", score=0.6, status="ok"
    )
    result = beam.robustness(pd.concat([table, base]), "auc", fallback="base")
    assert set(result.specifications["on_failure"]) == {"last", "gap", "fallback", 0.5}


@pytest.mark.parametrize(
    ("table", "metrics", "other"),
    [
        (
            [[0.95, 0.8, 0.9], [0.6, 0.801, 0.901]],
            ["accuracy", "f1", "auc"],
            "tool_1 is first with",
        ),
        ([[0.95, 0.8], [0.3, 0.81], [-900, 0.7]], ["r2", "f1"], "tool_1 and tool_2 tie with"),
    ],
)
def test_the_headline_of_rank_says_that_the_scaling_decides(table, metrics, other):
    for sensitivity in (True, False):
        headline = beam.rank(table, metrics=metrics, sensitivity=sensitivity).findings()[0]
        assert headline.startswith(f"tool_2 ranks first, but the scaling decides this: {other}")


def folds():
    scores = [0.9, None, 0.9, None, 0.9, 0.9] + [0.6] * 6
    keys = itertools.product("AB", "xyz", (1, 2))
    table = pd.DataFrame(keys, columns=["tool", "dataset", "fold"]).assign(accuracy=scores)
    return table.assign(status=np.where(table["accuracy"].isna(), "crash", "ok"))


def test_a_first_place_that_rests_on_the_rule_for_failures_says_so():
    assert "As long as failed runs count as last, and whatever" in beam.gaps(folds()).findings()[0]
    ranking = beam.rank(folds(), across_datasets="rank", choice_grid=True)
    assert ranking.findings()[0] == (
        "B ranks first, but the rule for failures decides this: A is first with failures left out."
    )
    grid = ranking.sensitivity.choice_grid
    assert "combinations of the rule for failures" in grid.holding_text()
    assert 0 < len(grid.changes_winner) < len(grid.labels)
    assert ranking.tables()[0].columns["finished"].tolist() == pytest.approx([1, 2 / 3])


def test_the_specification_curve_fits_one_column():
    figure = beam.plot.specification_curve(beam.robustness(EXAMPLE / "clustering.csv"), width=1)
    assert figure.get_figwidth() == pytest.approx(3.3)
    assert min(x.get_fontsize() for x in figure.axes[0].get_yticklabels()) >= 6


def test_an_analysis_counts_once_however_many_choices_lead_to_it():
    frame = beam.robustness(EXAMPLE / "clustering.csv", "ari").specifications
    assert frame.groupby("on_failure", sort=False)["missing"].nunique().tolist() == [1, 2, 1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"metric": "ari", "choices": {"on_failure": ["last", "par10"]}}, "not a running time"),
        ({"metric": "ari", "choices": {"drop_tools": [None, "kmaens"]}}, "no tool 'kmaens'"),
        ({"metric": "ari", "choices": {"higher_is_better": [False]}}, "cannot be varied"),
        ({"weights": [3, 1]}, "with the given weights"),
    ],
)
def test_what_the_user_asks_for_is_used_or_refused(options, message):
    with pytest.raises(beam.BeamError, match=message):
        beam.robustness(EXAMPLE / "clustering.csv", **options)


def test_the_summary_is_varied_for_shares_of_items_within_datasets():
    right = {"A": (9, 9, 1), "B": (8, 8, 8)}
    rows = [
        {"tool": tool, "task": d, "item": i, "correct": int(i < n)}
        for tool in right
        for d, n in enumerate(right[tool])
        for i in range(10)
    ]
    assert beam.robustness(rows, over="datasets").specifications["first"].tolist() == [
        "B",
        "A",
        "A",
    ]


def test_a_tool_without_results_is_never_first_and_one_without_a_position_does_not_lose():
    table = [[0.9, 0.9, None, None], *([x] * 4 for x in (0.8, 0.7, 0.6)), [None] * 4]
    result = beam.robustness(
        table, "f1", choices={"missing": ["available", "complete"], "summary": "mean"}
    )
    assert "tool_5" not in result.tool_names
    assert result.findings()[1:] == [
        "tool_2 came first in 1.",
        "No position could be given to tool_1 in 1.",
    ]
    assert "with the mean" in beam.methods_text(result)
