import baycomp
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import beam

COLUMNS = ["p_a_better", "p_equivalent", "p_b_better"]
DRAWS = 4000
MONTE_CARLO = 4 * 0.5 * np.sqrt(1 / DRAWS + 1 / 50_000)  # four standard errors at most


def scores(k=2, n=30, seed=0):
    rng = np.random.default_rng(seed)
    return rng.uniform(0.5, 0.8, n) + rng.normal(0, 0.02, (k, n))


def probabilities(table, metric="accuracy", **options):
    return beam.bayes(table, metric, **options).to_frame()[COLUMNS].to_numpy()


def codes(result):
    return [note.code for note in result.warnings]


@pytest.mark.parametrize(
    ("test", "peer"), [("signed_rank", "SignedRankTest"), ("sign", "SignTest")]
)
@pytest.mark.parametrize(("n", "rope"), [(8, 0.02), (30, 0.015), (30, 0)])
def test_agrees_with_baycomp(test, peer, n, rope):
    table = scores(n=n, seed=n)
    expected = getattr(baycomp, peer).probs(*table, rope, nsamples=DRAWS, random_state=0)
    found = probabilities(table, test=test, rope=rope)[0]
    assert 0.02 < max(expected) < 0.98
    assert_allclose(found if rope else found[::2], expected, atol=MONTE_CARLO)


@pytest.mark.parametrize(("rounds", "options"), [(1, {}), (3, {"test_fraction": 0.1})])
def test_the_correlated_t_test_equals_baycomp(rounds, options):
    table = scores(n=10 * rounds)
    rows = [(t, "iris", f, table[i, f]) for i, t in enumerate("AB") for f in range(10 * rounds)]
    runs = pd.DataFrame(rows, columns=["tool", "dataset", "fold", "accuracy"])
    result = beam.bayes(runs, test="correlated_t", rope=0.01, **options)
    expected = baycomp.two_on_single(*table, 0.01, rounds)
    assert_allclose(result.to_frame()[COLUMNS].iloc[0], expected, rtol=1e-9)
    assert codes(result) == []
    assert "the mean of" not in beam.methods_text(result) + repr(result)


def test_the_correlated_t_test_says_what_it_takes_as_folds():
    result = beam.bayes(scores(), "accuracy", test="correlated_t")
    assert codes(result) == ["datasets_as_folds"]
    rows = [(t, d, f, 0.5) for t in "AB" for d in "xy" for f in (1, 2)]
    runs = pd.DataFrame(rows, columns=["tool", "dataset", "fold", "accuracy"])
    with pytest.raises(beam.BeamError, match="folds of one dataset"):
        beam.bayes(runs, test="correlated_t")
    flat = beam.bayes(runs[runs.dataset == "x"], test="correlated_t")
    assert "no_residual_variance" in codes(flat)
    assert flat.to_frame().decision.tolist() == ["undecided"]


@pytest.mark.parametrize("test", ["signed_rank", "sign", "correlated_t"])
def test_order_direction_threads_and_other_tools_change_nothing(test, monkeypatch):
    table = pd.DataFrame(scores(3), list("ABC"), [f"d{i}" for i in range(30)])
    options = {"test": test, "rope": 0.01, "n_samples": 20_000}
    expected = probabilities(table, **options)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert_allclose(probabilities(table.iloc[::-1, ::-1], **options)[::-1, ::-1], expected, 1e-12)
    assert_allclose(probabilities(-table, "loss", higher_is_better=False, **options), expected)
    assert_array_equal(probabilities(table[:2], **options), expected[:1])


@pytest.mark.parametrize("test", ["signed_rank", "sign"])
def test_a_difference_on_the_bound_does_not_depend_on_rounding(test):
    whole = np.random.default_rng(0).integers(60, 64, (2, 30))
    expected = probabilities(whole, "m", higher_is_better=True, test=test, rope=1, n_samples=2000)
    assert_allclose(probabilities(whole / 100, test=test, rope=0.01, n_samples=2000), expected)


@pytest.mark.parametrize("test", ["signed_rank", "sign", "correlated_t"])
def test_the_draws_of_a_pair_give_its_probabilities(test):
    result = beam.bayes(scores(), "accuracy", test=test, rope=0.01, n_samples=20_000)
    for a, b in ((0, 1), (1, 0)):
        draws = result.posterior(a, b)
        ahead = draws > 0.01 if test == "correlated_t" else draws.argmax(axis=1) == 0
        assert ahead.mean() == pytest.approx(result.p_better[a, b], abs=0.015)


def test_identical_tools():
    table = np.tile(scores(1), (2, 1))
    assert probabilities(table).tolist() == [[0.5, 0, 0.5]]
    assert probabilities(table, rope=0.001).tolist() == [[0, 1, 0]]


def test_pairs_use_their_shared_datasets_and_few_decide_nothing():
    table = scores(3, 20) + np.array([[0.1], [0], [-0.1]])
    table[0, 12:] = table[1, :9] = table[2, :12] = np.nan
    result = beam.bayes(table, "accuracy", n_samples=1000)
    frame = result.to_frame()
    assert frame.n.tolist() == [3, 0, 8]
    assert frame.decision.tolist() == ["undecided"] * 3
    against = beam.bayes(table, "accuracy", n_samples=1000, control="tool_2")
    assert against.to_frame().decision.tolist() == ["undecided", "tool_2 is better"]
    assert frame.p_a_better.isna().tolist() == [False, True, False]
    assert codes(result) == ["pairs_share_no_dataset"]
    with pytest.raises(beam.IncompleteMatrixError, match="available"):
        beam.bayes(table, "accuracy", missing="error")


def test_tools_that_fail_in_turn_are_not_equivalent():
    table = scores()
    table[0, :15] = table[1, 15:] = np.nan
    result = beam.bayes(table, "accuracy", rope=0.05, missing="worst", n_samples=4000)
    assert_allclose(result.to_frame()[COLUMNS].iloc[0], [0.5, 0, 0.5], atol=0.04)
    assert "tie for last place" in beam.methods_text(result)


@pytest.mark.parametrize("option", [{"rope": -1}, {"prior": 0}, {"level": 0.5}, {"test": "t"}])
def test_bad_options_are_refused(option):
    with pytest.raises(beam.BeamError, match=next(iter(option))):
        beam.bayes(scores(), "accuracy", **option)


def test_the_figures_show_the_numbers():
    result = beam.bayes(scores(3), "accuracy", rope=0.01, control=1, n_samples=2000)
    texts = [text.get_text() for text in beam.plot.simplex(result, pair=[2, 1]).axes[0].texts]
    assert f"tool_3\nis better: {result.p_better[2, 1]:.3f}" in texts
    bars = beam.plot.bayes_matrix(result).axes[0].collections[0].get_paths()
    assert sum(np.ptp(bar.vertices[:, 0]) for bar in bars) == pytest.approx(2 * 0.88, abs=0.005)
    with pytest.raises(beam.BeamError, match="not compared"):
        beam.plot.simplex(result, pair=[0, 2])
