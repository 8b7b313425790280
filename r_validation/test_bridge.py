"""beam.r: the scripts, run by Rscript, and the live functions."""

import dataclasses
import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from rpy2 import robjects
from rpy2.robjects import numpy2ri, pandas2ri

import beam
from beam import mcda, stats
from tests.support.examples import GAPPED, ISLANDS, T
from tests.support.tables import AWKWARD, KINDS, REAL, benchmark, one_metric, real_results, result

SHARED = Path(__file__).resolve().parents[2] / "shared"


def rscript(source, folder, **environment):
    (folder / "check.R").write_text(source, encoding="utf-8")
    command = ["Rscript", "--vanilla", "check.R"]
    return subprocess.run(
        command, cwd=folder, capture_output=True, encoding="utf-8", env=os.environ | environment
    )


def agrees(found):
    table = beam.r.cross_check(found)
    assert len(table) > 1
    assert table[~table["agrees"]].to_dict("records") == []
    return table


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_result_agrees(r, kind):
    agrees(result(kind))


@pytest.mark.parametrize("name", REAL)
def test_the_real_tables_agree(r, name):
    if not SHARED.is_dir():
        pytest.skip("../shared, with the external reference data, is absent")
    for found in real_results(SHARED, name).values():
        agrees(found)


@pytest.mark.parametrize("seed", range(40))
def test_random_workflows_agree(r, seed):
    rng = np.random.default_rng(seed)

    def pick(*choices):
        return choices[rng.integers(len(choices))]

    scores = benchmark(
        tuple("ABCDEFGH"[: rng.integers(2, 9)]), pick(6, 12, 60), pick(0, 0.1, 0.25), seed
    )
    method = pick("saw", "topsis", "vikor", "promethee_ii", "comet")
    options = {"preference": ["linear", "usual", "gaussian"], "q": 0.1, "p": 0.5, "s": 0.3}
    agrees(
        beam.rank(
            scores,
            pick("equal", "entropy", "std", "critic", "merec", [3, 0, 1]),
            method,
            across_datasets=pick("card", "median", "rank"),
            normalization=pick(None, "rank", "zscore"),
            polarity=pick(None, {"logloss": "target_value"}),
            targets={"logloss": 0.5},
            method_options=options if method == "promethee_ii" else None,
            n_samples=10,
        )
    )
    missing = pick("available", "complete", "worst")
    without_gaps = [] if missing == "available" else ["dunn", "conover"]
    posthoc = pick("auto", "wilcoxon", "exact_rank_sums", *without_gaps)
    ties = pick(None, True, False)
    agrees(
        beam.compare(
            scores,
            pick(0, 1),
            missing=missing,
            posthoc=posthoc,
            control=pick(None) if missing == "complete" else pick(None, 1),
            tie_correction=ties,
        )
    )
    agrees(beam.gaps(scores))


INFINITE = [[np.inf, 1, 2, -np.inf], [np.inf, 2, None, 0], [0, 0.1 + 0.2, 1, 5], [1, 0.3, 0, 5]]


@pytest.mark.parametrize(
    "make",
    [
        lambda: stats.skillings_mack(ISLANDS),
        lambda: stats.skillings_mack(np.pad(GAPPED, (0, 1), constant_values=np.nan)),
        lambda: stats.friedman(np.ones((3, 4))),
        lambda: stats.friedman([[1, 1], [2, 2]], method="f"),
        lambda: stats.wilcoxon(ISLANDS),
        lambda: stats.exact_rank_sums(T, control=1),
        lambda: stats.spearman([1, 2, 3, 4, 5], [2, 1, 3, 5, 4], alternative="less"),
        lambda: stats.spearman(range(20), np.arange(20) * 7 % 20, method="as89"),
        lambda: stats.spearman([1, 2, 3], [7, 7, None]),
        lambda: beam.compare(one_metric(INFINITE), missing="available"),
        lambda: beam.compare(one_metric(INFINITE), missing="worst", posthoc="wilcoxon"),
        lambda: beam.compare(one_metric([[3, 3, 3], [2, 1, None], [1, 2, 1]]), missing="available"),
        lambda: beam.gaps(one_metric(INFINITE)),
        lambda: beam.gaps(one_metric(ISLANDS)),
        lambda: beam.rank(
            [[0.9, 60], [0.8, None]],
            "ahp",
            comparisons=[[1, 3], [0.33, 1]],
            metrics=["ari", "runtime"],
            missing="available",
        ),
        lambda: mcda.run([[1], [2]], "higher_is_better"),
    ],
)
def test_awkward_cases_agree(r, make):
    agrees(make())


@pytest.mark.parametrize("locale", ["C", "C.UTF-8"])
def test_the_script_prints_both_values_and_the_names(tmp_path, locale):
    comparison = result("compare")
    run = rscript(beam.r.script(comparison), tmp_path, LC_ALL=locale)
    assert (run.returncode, run.stderr) == (0, "")
    assert all(f"mean rank  {name}\n" in run.stdout for name in AWKWARD)
    value = f"{comparison.omnibus.statistic:.12g}"
    assert re.search(f"ok +{value} +{value}  Friedman", run.stdout)


@pytest.mark.parametrize("kind", ["rank", "compare available", "gaps", "difficulty"])
@pytest.mark.parametrize(
    "value",
    [
        r'(?s)(.*"(?:composite|ranks|spread|best|rank_lower|mean_ranks)" = c\(\s*)(\d[\d.]*)',
        r"(?s)(.*?Data and checks.*? )(0\.\d+)",
    ],
)
def test_a_changed_value_makes_the_script_fail(tmp_path, kind, value):
    script = beam.r.script(result(kind))
    changed = re.sub(value, lambda m: m[1] + repr(float(m[2]) + 1e-5), script, count=1)
    assert changed != script
    run = rscript(changed, tmp_path)
    assert run.returncode == 1
    assert "DIFFERS" in run.stdout


def test_cross_check_leaves_the_session_alone_and_lists_the_unchecked(r):
    r("check <- 'mine'")
    table = agrees(result("permutation"))
    assert "permutation p-value" in table.attrs["unchecked"][0]
    assert set(AWKWARD) <= set(table["label"])
    assert (r("check")[0], r("exists('results')")[0]) == ("mine", False)


@pytest.mark.parametrize("converter", [numpy2ri.converter, pandas2ri.converter])
def test_the_live_functions_work_while_the_user_has_a_converter_on(r, converter):
    test = stats.friedman(T)
    expected = agrees(test)
    with (robjects.default_converter + converter).context():
        table, converted = agrees(test), beam.r.to_r(test)
    assert table.equals(expected)
    assert converted.rx2("p.value")[0] == test.p_value


def test_a_disagreement_is_a_note(r):
    with pytest.warns(beam.BeamWarning) as caught:
        table = beam.r.cross_check(dataclasses.replace(stats.friedman(T), p_value=0.5))
    assert (~table["agrees"]).sum() == 1
    note = caught[-1].message.note
    assert note.code == "differs_from_r"
    assert note.data["quantities"] == table["quantity"][~table["agrees"]].tolist()


@pytest.mark.parametrize("kind", KINDS)
def test_print_and_broom_accept_every_result(r, kind):
    converted = beam.r.to_r(result(kind))
    assert converted.rclass[-1] in ("htest", "pairwise.htest", "data.frame")
    assert r("function(x) length(capture.output(print(x)))")(converted)[0] > 1
    assert r("function(x) nrow(broom::tidy(x))")(converted)[0] > 0


def test_the_objects_equal_those_of_r(r):
    ours = beam.r.to_r(stats.friedman(T))
    same = r("""function(ours, x) {
      theirs <- friedman.test(matrix(x, 5))
      fields <- c("statistic", "parameter", "p.value")
      isTRUE(all.equal(unname(unlist(ours[fields])), unname(unlist(theirs[fields]))))
    }""")
    assert same(ours, r(f"c{tuple(T.ravel().tolist())}"))[0]
    test = result("compare").pairwise
    tidy = r("function(x) as.data.frame(broom::tidy(x))")(beam.r.to_r(test))
    for a, b, p in zip(*tidy, strict=True):
        assert p == pytest.approx(test.p_value[AWKWARD.index(a), AWKWARD.index(b)], rel=1e-15)
    assert len(tidy[0]) == 21
    assert (
        list(beam.r.to_r(result("rank")).rx2("tool")) == result("rank").to_frame()["tool"].tolist()
    )


def test_an_r_data_frame_is_a_score_table(r):
    frame = r("""data.frame(method = factor(c("B", "B", "A", "A")), task = c(1L, 2L, 1L, 2L),
                            ari = c(0.5, NA, 0.25, NaN), mae = c(1L, NA, 3L, 4L))""")
    scores = beam.load_scores(frame)
    assert (scores.tool_names, scores.dataset_names) == (("B", "A"), ("1", "2"))
    np.testing.assert_array_equal(
        scores.values.ravel(), [0.5, 1, np.nan, np.nan, 0.25, 3, np.nan, 4]
    )
