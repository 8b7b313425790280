"""The R scripts start from the runs, and repeat their preparation."""

import numpy as np
import pytest

import beam
from beam.stats._blocks import centred_ranks
from r_validation.test_bridge import SHARED, agrees, rscript
from tests.support.runs import loaded, random_runs
from tests.support.tables import EXAMPLE, benchmark, one_metric

FAILURES = (
    {},
    {},
    {"on_failure": "gap"},
    {"on_failure": {"runtime": "par2"}},
    {"on_failure": {"runtime": 500, "f1": 0.05}},
    {"on_failure": "fallback", "fallback": "A"},
)
SCALES = (
    {},
    {},
    {"scale": "min_max"},
    {"scale": "rank"},
    {"scale": "log"},
    {"scale": "ratio", "reference": "A"},
)


def case(seed):
    rng = np.random.default_rng(seed)

    def pick(*choices):
        return choices[rng.integers(len(choices))]

    limits = pick((100,), (100,), (6, 100))
    frame = random_runs(seed, 4, 6, pick(1, 3), 0.2, pick(0, 0.15), limits, ("runtime", "f1"))
    options = pick(*FAILURES) | pick(*SCALES)
    if len(limits) > 1 and "reference" in options:
        options = options | {"scale": "log", "reference": None}
    return loaded(frame), options, pick


@pytest.mark.parametrize("seed", range(16))
def test_gaps_and_difficulty_agree(r, seed):
    scores, options, _ = case(seed)
    agrees(beam.gaps(scores, **options))
    agrees(beam.difficulty(scores, list("xxyy"), **options))


@pytest.mark.parametrize("seed", range(10))
def test_rank_agrees(r, seed):
    scores, options, pick = case(seed)
    agrees(beam.rank(scores, across_datasets=pick("card", "rank"), sensitivity=False, **options))


@pytest.mark.parametrize("seed", range(24))
def test_compare_agrees(r, seed):
    scores, options, pick = case(seed)
    missing = pick("available", "worst", "complete")
    posthoc = pick("auto", "wilcoxon")
    agrees(beam.compare(scores, pick("runtime", "f1"), missing=missing, posthoc=posthoc, **options))


@pytest.mark.parametrize("scale", [None, "min_max", "rank", "log", "ratio"])
def test_a_metric_for_each_dataset_agrees(r, scale):
    frame = random_runs(1, metrics=("auc", "logloss"))
    frame.loc[frame.dataset < "d2", "auc"] = np.nan
    options = {"scale": scale, "reference": "A" if scale == "ratio" else None}
    agrees(beam.compare(loaded(frame), ["auc", "logloss"], missing="available", **options))


@pytest.mark.parametrize("options", [{}, {"clip": True}, {"on_failure": 0}])
def test_scaling_between_controls_agrees(r, options):
    frame = random_runs(2, metrics=("f1",))
    frame.loc[frame.tool == "A", "f1"] = 0.8
    frame.loc[frame.tool == "B", ["f1", "status"]] = 0.3, "ok"
    agrees(beam.gaps(loaded(frame), scale="between", reference=("B", "A"), **options))


@pytest.mark.parametrize("scale", [None, "min_max", "rank"])
def test_a_target_agrees(r, scale):
    card = {"id": "slope", "polarity": "target_value", "target": 0.45}
    scores = loaded(random_runs(3, metrics=("slope",)))
    agrees(beam.gaps(scores, cards=card, scale=scale))
    agrees(beam.compare(scores, cards=card, scale=scale, missing="available"))


def test_a_table_of_single_scores_is_scaled_and_tied_in_r_too(r):
    agrees(beam.gaps(benchmark(), scale="min_max"))
    e = np.array([18, 41, 42, 43, 57, 58, 59, 69])
    agrees(beam.compare(one_metric([1 - e / 100, (100 - e) / 100, e / 100])))


@pytest.mark.parametrize(
    "options", [{}, {"on_failure": "fallback", "fallback": "constantpredictor"}]
)
def test_the_automl_folds_agree(r, options):
    if not SHARED.is_dir():
        pytest.skip("../shared, with the external reference data, is absent")
    path = SHARED / "data/as_saved/automl_folds.csv"
    scores = beam.load_scores(path, metrics="score", empty_runs="failed")
    agrees(beam.compare(scores, higher_is_better=True, **options))


def test_the_script_fails_if_a_status_is_changed(r, tmp_path):
    source = beam.r.script(beam.gaps(EXAMPLE / "clustering.csv", "runtime"))
    assert rscript(source, tmp_path).returncode == 0
    changed = source.replace('c("ok", "timeout",', 'c("ok", "not_run",').replace(
        '"ok", "timeout", "memory"', '"ok", "not_run", "memory"'
    )
    assert changed != source
    assert "DIFFERS" in rscript(changed, tmp_path).stdout


@pytest.mark.parametrize("posthoc", ["nemenyi", "dunn", "sign", "exact_rank_sums"])
def test_cyclic_outcomes_agree_also_in_the_parts_of_a_result(r, posthoc):
    scores = loaded(random_runs(4, 5, 8, 5, 0.05, 0.25))
    result = beam.compare(scores, posthoc=posthoc)
    assert (centred_ranks(result.blocks.centred.astype(float)) != result.blocks.centred).any()
    for part in (result, result.omnibus, result.pairwise, beam.gaps(scores).only):
        agrees(part)
