"""Items within datasets, and scores of 0 or 1."""

import itertools
import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import beam

pytestmark = pytest.mark.filterwarnings("ignore::beam.BeamWarning")


def table(sizes=(40, 15), tools="ABC", tries=1, seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "tool": tool,
            "task": f"t{d}",
            "item": i,
            "passage": f"p{d}-{i // 5}",
            "rep": r,
            "correct": int(rng.random() < 0.8 - 0.2 * t - 0.1 * d),
        }
        for t, tool in enumerate(tools)
        for d, size in enumerate(sizes)
        for i in range(size)
        for r in range(tries)
    )


def test_two_tools_that_differ_on_few_items():
    a, b = [1] * 14 + [0] * 4 + [1, 0] * 91, [0] * 14 + [1] * 4 + [1, 0] * 91
    rows = pd.DataFrame({"item": range(200), "A": a, "B": b})
    (pair,) = beam.compare(rows, "accuracy").pairwise.to_frame().to_dict("records")
    assert (pair["estimate"], pair["p_value"]) == pytest.approx(
        (0.05, stats.binomtest(4, 18).pvalue)
    )
    wins, _, losses = stats.dirichlet([14.5, 182.5, 4.5]).rvs(200_000, 1).T
    found = beam.bayes(rows, "accuracy", rope=0.01).p_better[0, 1]
    assert found == pytest.approx((wins - losses > 0.01).mean(), abs=0.004)


def test_the_table_of_tasks_has_wilsons_intervals_and_three_averages():
    runs = table()
    board = beam.leaderboard(runs)
    parts, cells = board.by_dataset, runs.groupby(["tool", "task"])["correct"]
    ends = [stats.binomtest(x.sum(), len(x)).proportion_ci(method="wilson") for _, x in cells]
    assert np.allclose(np.dstack([parts.lower, parts.upper]).reshape(-1, 2), ends)
    means = cells.mean().unstack()
    assert np.allclose(board.estimates, means.mean(axis=1))
    assert np.allclose(beam.leaderboard(runs, over="datasets").estimates, means.mean(axis=1))
    pooled = beam.leaderboard(runs, dataset_weights="size").estimates
    assert np.allclose(pooled, runs.groupby("tool")["correct"].mean())
    given = beam.leaderboard(runs, dataset_weights={"t0": 1, "t1": 3}).estimates
    assert np.allclose(given, means @ [0.25, 0.75])
    assert (
        "The items were taken as the sample, so the results say nothing about other tasks"
        in str(board)
    )
    assert "on 2 datasets" in str(beam.compare(runs, over="datasets"))
    assert beam.results(runs).scores.dataset_names == ("t0", "t1")


def test_a_missing_item_is_a_gap():
    runs = table().drop(3)
    with pytest.raises(beam.IncompleteMatrixError, match="t0/3"):
        beam.compare(runs)
    assert beam.compare(runs, missing="complete").n_datasets == 54


def test_clusters_are_flipped_whole():
    runs = table((40,))
    clustered = beam.compare(beam.load_scores(runs, cluster="passage")).pairwise
    flat = runs.drop(columns="task").rename(columns={"item": "dataset"})
    grouped = beam.compare(flat, dataset_groups="passage").pairwise
    assert np.array_equal(clustered.p_value, grouped.p_value, equal_nan=True)
    assert (np.nan_to_num(clustered.p_value) * 2**7 % 1 == 0).all()


@pytest.mark.parametrize(("summary", "rule"), [("pass_at_k", any), ("pass_all_k", all)])
def test_pass_at_k_is_the_mean_over_all_subsets_of_tries(summary, rule):
    runs = table((12,), tries=5)
    chance = runs.groupby(["tool", "item"])["correct"].agg(
        lambda x: np.mean([rule(tries) for tries in itertools.combinations(x, 3)])
    )
    assert np.allclose(
        beam.leaderboard(runs, summary=summary, k=3).estimates, chance.unstack().mean(axis=1)
    )
    with pytest.raises(beam.BeamError, match="fewest tries of any item, which is 5"):
        beam.leaderboard(runs, summary=summary, k=6)


def test_power_has_the_paired_standard_error_and_its_promise_holds():
    rng = np.random.default_rng(0)
    a, b = rng.normal(0.6, 0.05, (2, 200))
    (row,) = beam.power([a, b], "accuracy", difference=0.005).to_frame().to_dict("records")
    assert row["standard_error"] == pytest.approx(stats.sem(a - b))
    for size, difference in ((200, row["detectable"]), (int(row["needed"]), 0.005)):
        samples = rng.normal(difference, np.std(a - b, ddof=1), (size, 2000))
        assert (stats.ttest_1samp(samples, 0).pvalue < 0.05).mean() == pytest.approx(0.8, abs=0.03)
    assert beam.compare([a, b], "accuracy").detectable == pytest.approx(row["detectable"])
    with pytest.raises(beam.BeamError, match='scale="log"'):
        beam.power([a, b], "runtime")


@pytest.mark.parametrize(
    "analysis", ["compare", "leaderboard", "bayes", "power", "results", "rank"]
)
@pytest.mark.parametrize("by", [None, "task"])
def test_results_with_items_are_stored_and_reported(tmp_path, analysis, by):
    scores = beam.load_scores(table((40, 35), tries=2), cluster="passage")
    result = getattr(beam, analysis)(scores, by=by)
    (path := tmp_path / "r.json").write_text(json.dumps(result.to_dict()))
    again = beam.read_result(path)
    assert (str(again), beam.r.script(again)) == (str(result), beam.r.script(result))
    if not by:
        assert beam.report(again, tmp_path / "r.html").exists()


def test_cases_within_tasks_load_with_one_call():
    runs = (
        table()
        .drop(columns=["passage", "rep"])
        .rename(columns={"tool": "algorithm", "item": "case", "correct": "value"})
    )
    runs["value"] = np.random.default_rng(0).random(len(runs))
    result = beam.compare(runs, "dice", by="task")
    ranks = runs.pivot(index=["task", "case"], columns="algorithm", values="value").rank(
        axis=1, ascending=False
    )
    assert np.allclose(result["t1"].mean_ranks, ranks.loc["t1"].mean())


def test_the_figures_of_swebench(shared):
    path = shared / "data" / "as_saved" / "swebench.json"
    pair = (
        beam.power(path, "resolved", control="gpt-5")
        .to_frame()
        .set_index("tool_a")
        .loc["sonnet-4-5"]
    )
    assert (pair["standard_error"], pair["detectable"]) == pytest.approx((0.0175, 0.049), abs=1e-4)
    scores = beam.load_scores(path, label_pattern="{repo}__{item}", cluster="repo")
    assert not (beam.compare(scores, "resolved").pairwise.p_value <= 0.05).any()


def test_the_figures_of_cruxeval(shared):
    scores = beam.load_scores(shared / "data" / "cruxeval.csv.gz")
    first, fifth = (beam.leaderboard(scores, summary="pass_at_k", k=k).by_dataset for k in (1, 5))
    assert first.estimates[0] == pytest.approx([0.3595, 0.342125])
    assert fifth.estimates[0] == pytest.approx([0.449911, 0.402867], abs=1e-6)
    assert (first.upper - first.lower)[0, 0] / 2 / 1.96 == pytest.approx(0.0155, abs=2e-4)


def test_the_samples_of_the_harness_are_items(shared):
    folder = shared / "data" / "as_saved" / "lm_eval" / "gsm8k"
    runs = beam.load_scores(folder, item="doc_id", where={"filter": "strict-match"}).runs()
    assert runs.query("item == '16'")[
        ["tool", "dataset", "item", "metric"]
    ].to_numpy().tolist() == [
        [tool, "gsm8k", "16", "exact_match"] for tool in ("gemma3:12b-it-q4_K_M", "gemma3:12b-u1")
    ]


def test_percent_and_words_are_scores_of_0_or_1():
    runs = table((25,))
    for values in (runs["correct"] * 100, runs["correct"].map({0: "no", 1: "yes"})):
        board = beam.leaderboard(runs.assign(correct=values))
        assert board.to_frame().equals(beam.leaderboard(runs).to_frame())


def test_datasets_keep_their_weights_as_clusters_and_have_ranks_of_their_own():
    runs = table((4, 40, 20))
    means = runs.pivot_table("correct", "tool", "task")
    board = beam.leaderboard(beam.load_scores(runs, cluster="task"))
    assert np.allclose(board.estimates, means.mean(axis=1))
    result = beam.compare(runs, over="datasets")
    assert np.allclose(result.mean_ranks, means.rank(ascending=False).mean(axis=1))
    assert "64 items" in " ".join(str(result).split())


def test_power_needs_enough_items_on_which_the_tools_differ():
    assert np.isnan(beam.power([[1] * 200, [1] * 199 + [0]], "accuracy").detectable).all()
    result = beam.power([[1] * 2000, [1] * 1990 + [0] * 10], "accuracy", difference=0.02)
    assert stats.binom.sf(5, result.needed.item(), 0.02) == pytest.approx(0.8, abs=0.01)


def test_an_item_that_nobody_solved_is_nobodys_win():
    solved = np.array([[1, 0, 0, 1], [1, 0, 0, 0]])
    assert beam.results(solved, "accuracy").wins.tolist() == [2, 1]
    assert beam.results(1 - solved, "error_rate").wins.tolist() == [2, 1]


def test_categories_of_tasks_have_equal_weight():
    runs = table((20, 10, 30)).replace({"passage": r"^p[01].*"}, "easy", regex=True)
    runs["category"] = np.where(runs.pop("passage") == "easy", "easy", "hard")
    means = runs.groupby(["tool", "task"])["correct"].mean().unstack()
    scores = beam.load_scores(runs, dataset_info="category")
    board = beam.leaderboard(scores, dataset_weights="category")
    assert np.allclose(board.estimates, means @ [0.25, 0.25, 0.5])


def test_shares_and_mcnemars_test_equal_those_of_statsmodels():
    from statsmodels.stats import contingency_tables, proportion

    runs = table((60,), "AB")
    a, b = (x.to_numpy() for _, x in runs.groupby("tool")["correct"])
    board = beam.leaderboard(runs)
    ends = proportion.proportion_confint([a.sum(), b.sum()], 60, method="wilson")
    assert np.allclose([board.lower, board.upper], ends, 1e-12)
    exact = contingency_tables.mcnemar(pd.crosstab(a, b), exact=True)
    assert beam.compare(runs).p_value == pytest.approx(exact.pvalue, rel=1e-12)


def test_the_spread_between_fixed_tasks_does_not_widen_an_interval():
    rng, covered, widths = np.random.default_rng(0), [], []
    keys = pd.MultiIndex.from_product([["a", "b", "c"], range(8)], names=["task", "case"])
    for _ in range(150):
        dice = np.repeat([0.3, 0.6, 0.9], 8) + rng.normal(0, 0.01, 24)
        board = beam.leaderboard(
            pd.DataFrame({"tool": "A", "dice": dice}, keys).reset_index(), n_resamples=200
        )
        covered.append(board.lower[0] <= 0.6 <= board.upper[0])
        widths.append(board.upper[0] - board.lower[0])
    assert np.mean(covered) >= 0.92
    assert np.mean(widths) == pytest.approx(
        2 * stats.t.ppf(0.975, 21) * 0.01 / np.sqrt(24), rel=0.15
    )


def test_a_lead_that_is_constant_but_for_rounding_has_the_interval_of_a_constant_one():
    base = np.random.default_rng(0).uniform(0.2, 0.8, 10).round(2)
    noisy, exact = ([x + 0.05, x] for x in (base, np.full(10, 0.5)))
    found = [beam.leaderboard(x, "f1").differences[["lower", "upper"]] for x in (noisy, exact)]
    assert np.allclose(*found)


def test_the_estimate_of_a_pair_follows_the_weights_of_the_tasks():
    rng = np.random.default_rng(0)
    rows = [
        {"tool": tool, "task": task, "item": i, "f1": 0.5 + lead * own + rng.normal(0, 0.02)}
        for task, size, lead in (("a", 20, 0.1), ("b", 20, 0.1), ("c", 300, -0.05))
        for i in range(size)
        for tool, own in (("A", 1), ("B", 0))
    ]
    test, pairs = beam.compare(rows).pairwise, beam.leaderboard(rows).pairs
    assert (
        test.estimate[0, 1] == pytest.approx(pairs.difference[0]) == pytest.approx(0.05, abs=0.01)
    )
    assert 0 < test.lower[0, 1] < pairs.lower[0]


def test_bayes_decides_a_steady_lead_on_few_clusters_and_seldom_errs():
    def chance(seed, lead):
        right = np.random.default_rng(seed).random((2, 12, 40)) < [[[0.5 + lead]], [[0.5]]]
        rows = [
            {"tool": "AB"[t], "repo": c, "item": f"{c}-{i}", "correct": int(x)}
            for (t, c, i), x in np.ndenumerate(right)
        ]
        return beam.bayes(beam.load_scores(rows, cluster="repo"), n_samples=2000).p_better[0, 1]

    assert chance(0, 0.15) > 0.95
    assert sum(chance(seed, 0) >= 0.95 for seed in range(40)) <= 4


def unequal_tasks():
    shares = {"A": [0.9, 0.4], "B": [0.5, 0.6]}
    return [
        {"tool": tool, "dataset": f"d{d}", "item": i, "accuracy": float(i < own[d] * n)}
        for tool, own in shares.items()
        for d, n in enumerate((20, 200))
        for i in range(n)
    ]


def test_sizes_weight_the_datasets_in_every_analysis():
    board = beam.leaderboard(unequal_tasks(), dataset_weights="size", over="datasets")
    assert board.estimates == pytest.approx([98 / 220, 130 / 220])
    result = beam.robustness(unequal_tasks(), dataset_weights="size", scale="min_max")
    assert result.findings()[0].startswith("B came first")
    assert "Within each item" in beam.methods_text(result)


def test_groups_and_warnings_call_items_items():
    assert "on 200 items" in beam.methods_text(beam.leaderboard(unequal_tasks(), by="dataset"))
    few = [x for x in unequal_tasks() if x["dataset"] == "d0" and 8 <= x["item"] < 12]
    assert "few independent items" in beam.compare(few).warnings[0]
