import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import beam
from beam._core.errors import find_note

pytestmark = pytest.mark.filterwarnings("ignore::beam.BeamWarning")


def agree(values, metrics="abcde", polarity="higher_is_better", **options):
    names = list(metrics)[: values.shape[-1]]
    return beam.agreement(values, metrics=names, polarity=polarity, **options)


def two_factors():
    """Metrics a, b and c measure one thing, and d and e another."""
    rng = np.random.default_rng(0)
    factors = rng.normal(size=(20, 6, 2))[:, :, [0, 0, 0, 1, 1]]
    return factors + rng.normal(size=factors.shape) * [0.05, 0.05, 0.7, 0.6, 0.6]


@settings(max_examples=20)
@given(st.integers(2, 8), st.integers(1, 4), st.integers(0, 10**6))
def test_rho_is_the_mean_of_what_pandas_gives_within_datasets(k, n, seed):
    values = np.random.default_rng(seed).choice([1, 2, 3, 4, 5, np.nan], (k, n, 3))
    each = [pd.DataFrame(values[:, d]).corr("spearman", min_periods=3) for d in range(n)]
    each, result = pd.concat(each).groupby(level=0), agree(values)
    np.testing.assert_allclose(result.rho, each.mean(), atol=1e-12)
    np.testing.assert_allclose(result.lowest, each.min(), atol=1e-12)
    np.testing.assert_array_equal(result.n_datasets, each.count())
    assert "nan" not in (repr(result) + beam.methods_text(result)).split()


def test_difficulty_does_not_pass_for_agreement():
    values = np.random.default_rng(0).normal(size=(20, 30, 2)) + 10 * np.arange(30)[:, None]
    assert np.corrcoef(values.reshape(-1, 2).T)[0, 1] > 0.99
    assert abs(agree(values).rho.at["a", "b"]) < 0.1


def test_groups_alpha_and_clusters():
    result = agree(two_factors(), metric_groups={"one": ["a", "b"], "two": ["c", "d", "e"]})
    assert result.redundant == (("a", "b"),)
    assert result.misplaced == {"c": "one"}
    rho = result.rho.to_numpy()
    assert result.alpha["two"] == pytest.approx(3 / 2 * (1 - 3 / rho[2:, 2:].sum()))
    assert result.alpha_without["c"] == pytest.approx(2 * rho[3, 4] / (1 + rho[3, 4]))
    assert result.alpha_without["c"] > result.alpha["two"]
    assert np.isnan(result.alpha_without["a"])
    order = "".join(result.metric_ids[j] for j in result.order)
    assert {frozenset(order[:2]), frozenset(order[-2:])} & {frozenset("de")}
    turned = agree(two_factors()[:, :, ::-1], "edcba")
    assert "".join(turned.metric_ids[j] for j in turned.order) == order


def test_directions_and_weights():
    values, expected = two_factors()[:, :, :2], agree(two_factors()).rho.at["a", "b"]
    ways = ["higher_is_better", "lower_is_better"]
    assert agree(values * [1, -1], polarity=ways).rho.at["a", "b"] == expected
    assert find_note(agree(values * [1, -1]).warnings, "opposed_metrics").data["pairs"] == [
        ["a", "b"]
    ]
    weights = {f"dataset_{d + 1}": weight for d, weight in enumerate([3, 1, 0, 0, 0, 0])}
    first, second = (agree(values[:, d]).rho.at["a", "b"] for d in (0, 1))
    weighted = agree(values, dataset_weights=weights).rho.at["a", "b"]
    assert weighted == pytest.approx((3 * first + second) / 4)


def test_what_is_undefined_says_why():
    values = two_factors()
    values[:, :, 4] = 1
    result = agree(values, metric_groups={"one": "a", "two": ["c", "d", "e"]})
    assert len(find_note(result.warnings, "agreement_undefined").data["pairs"]) == 4
    assert find_note(result.warnings, "alpha_undefined").data["groups"] == ["one"]
    assert np.isnan(list(result.alpha.values())).all()
    assert np.isfinite(result.alpha_without["e"])
    with pytest.raises(beam.BeamError, match="at least 2 metrics"):
        agree(values[:, :, :1])


def test_failures_are_last_on_every_metric():
    runs = pd.DataFrame({"tool": list("ABCD"), "dataset": "d", "status": ["ok"] * 3 + ["crash"]})
    runs = runs.assign(ari=[0.9, 0.8, 0.7, None], nmi=[0.1, 0.2, 0.3, None])
    result = beam.agreement(runs)
    assert result.rho.at["ari", "nmi"] == pytest.approx(0.2)
    assert find_note(result.warnings, "failures_agree")
    without = beam.agreement(runs, on_failure="gap")
    assert without.rho.at["ari", "nmi"] == -1
    assert not find_note(without.warnings, "failures_agree")


def test_nmi_and_ari_are_redundant_in_scib(shared):
    table = pd.read_csv(shared / "data/as_saved/scib_rna.csv", index_col=0)
    keys = table.index.str.split("/", n=3)
    runs = table.assign(dataset=keys.str[1], tool=keys.str[3]).reset_index(drop=True)
    result = beam.agreement(runs, polarity="higher_is_better")
    assert result.redundant == (result.metric_ids[:2],)
    assert [name[:3].lower() for name in result.metric_ids[:2]] == ["nmi", "ari"]
    each = (
        table.map(lambda x: float(f"{x:.12g}")).groupby(keys.str[1]).corr("spearman", min_periods=3)
    )
    expected = each.groupby(level=1).mean().loc[table.columns]
    np.testing.assert_allclose(result.rho, expected, atol=1e-12)
