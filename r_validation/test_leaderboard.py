"""The R scripts of `leaderboard`, and of `rank` with groups, weights and failures."""

from dataclasses import replace

import numpy as np
import pytest

import beam
from r_validation.test_bridge import agrees, rscript
from tests.support.runs import loaded, random_runs, typed

SUMMARIES = ("mean", "median", "iqm", "geometric_mean", "win_rate", "elo", "solved")


def picker(seed):
    rng = np.random.default_rng(seed)
    return lambda *choices: choices[rng.integers(len(choices))]


def scores_for(seed, pick, metrics, n=7, r=4):
    troubles = pick({"failed": 0, "missing": 0}, {"failed": 0.15, "missing": 0.1})
    troubles["limits"] = (7, 100) if metrics == ("runtime",) and pick(True, False) else (100,)
    frame = random_runs(seed, n=n, r=r, metrics=metrics, **troubles)
    if n > 1 and pick(True, False):
        frame = frame[~(frame["tool"] + frame["dataset"]).isin(["Bd0", "Cd3"])]
    return replace(loaded(frame), _dataset_info={"kind": {f"d{d}": f"g{d % 3}" for d in range(n)}})


def dataset_weights(pick):
    return pick(None, None, "kind", {f"d{d}": [1, 2.5, 0.3, 1, 0, 4, 1][d] for d in range(7)})


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("over", ["datasets", "runs"])
@pytest.mark.parametrize("summary", SUMMARIES)
def test_random_leaderboards_agree(r, summary, over, seed):
    seed = [seed, SUMMARIES.index(summary), over == "runs"]
    pick = picker(seed)
    scaling = pick({}, {}, {"scale": "ratio", "reference": "A"}, {"scale": "min_max"})
    # The worst possible ARI is negative, so a run that is last has no ratio.
    metric = pick("runtime", "runtime" if "reference" in scaling else "ari")
    board = beam.leaderboard(
        scores_for(seed, pick, (metric,), r=pick(4, 6)),
        summary=summary,
        over=over,
        missing=pick("available", "available", "complete", "worst"),
        level=pick(0.95, 0.8),
        shift=10 if summary == "geometric_mean" else 0,
        on_failure=pick("gap", 0.05, *["last"] * 2 * ("reference" not in scaling)),
        dataset_weights=dataset_weights(pick),
        dataset_groups=pick(None, None, "kind"),
        n_resamples=10,
        **scaling,
    )
    assert "estimate" in set(agrees(board)["quantity"])


@pytest.mark.parametrize("summary", ["mean", "geometric_mean"])
@pytest.mark.parametrize("fraction", [None, 0, 0.2])
def test_cross_validation_agrees(r, summary, fraction):
    scores = scores_for(1, picker(1), ("runtime",), n=1, r=9)
    assert "lower end" in set(
        agrees(beam.leaderboard(scores, summary=summary, test_fraction=fraction))["quantity"]
    )


@pytest.mark.parametrize("seed", range(30))
def test_random_rankings_agree(r, seed):
    pick = picker(seed)
    grouped, method = pick(True, False), pick("saw", "saw", "topsis", "vikor", "promethee_ii")
    weights = pick("equal", "std", [3, 1] if grouped else [3, 1, 2])
    ranking = beam.rank(
        scores_for(seed, pick, ("ari", "nmi", "runtime")),
        weights,
        method,
        metric_groups={"quality": ["ari", "nmi"], "cost": "runtime"} if grouped else None,
        per_dataset=pick(True, False),
        across_datasets=pick("card", "median", "rank"),
        missing=pick("worst", "impute", *["available"] * (method == "saw" and weights != "std")),
        dataset_weights=dataset_weights(pick),
        n_samples=5,
    )
    assert "composite" in set(agrees(ranking)["quantity"])


def test_squeezed_ranks_agree(r):
    table = [[[1], [1]], [[2], [2]], [[3], [3]], [[4], [4]], [[5], [3e12]]]
    checked = agrees(beam.rank(table, metrics="rmse"))
    assert checked.query("quantity == 'rank'")["r"].tolist() == [1, 2, 3, 4, 5]


@pytest.mark.parametrize("per_dataset", [False, True])
def test_ties_that_failures_break_agree(r, per_dataset):
    rows = "dataset,tool,runtime,status / a,A,1,crash / a,B,5,ok / b,A,1,crash / b,B,5,ok"
    checked = agrees(beam.rank(typed(rows), per_dataset=per_dataset))
    assert checked.query("quantity == 'rank'")["r"].tolist() == [2, 1]


def test_the_script_runs_by_itself_and_can_fail(tmp_path):
    script = beam.r.script(beam.leaderboard(loaded(random_runs(0)), missing="available"))
    assert rscript(script, tmp_path).returncode == 0
    assert (
        "DIFFERS" in rscript(script.replace('"level" = 0.95', '"level" = 0.9999'), tmp_path).stdout
    )


def test_the_win_rate_on_one_dataset(r):
    rows = "tool,dataset,seed,accuracy / A,x,1,.5 / A,x,2,.6 / B,x,1,.4"
    agrees(beam.leaderboard(typed(rows), summary="win_rate", missing="available"))


def test_the_gaps_of_a_group_with_one_tool(r):
    rows = "tool,dataset,kind,accuracy / A,x,u,.5 / B,x,u,.4 / A,y,u,.3 / B,y,u,.6 / A,z,v,.2"
    agrees(beam.gaps(typed(rows), by="kind"))


def test_means_that_are_equal_on_paper_tie_after_scaling(r):
    times = {"A": (40, 8, 32), "B": (32, 8, 40), "C": ("", "", 16)}
    rows = [f"{t},d{d},{s},{x}" for t in times for d in range(12) for s, x in enumerate(times[t])]
    scores = typed(" / ".join(["tool,dataset,seed,runtime", *rows]))
    result = beam.compare(scores, scale="min_max", missing="available")
    assert result.pairwise.to_frame()["ties"][0] == 12
    agrees(result)
