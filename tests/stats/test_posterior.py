import _thread
import threading

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import rankdata

import beam
from beam.stats import _posterior as _posterior_sampler
from beam.stats._posterior import posterior_ranks

pytestmark = pytest.mark.filterwarnings("ignore::beam.BeamWarning")
GAP = np.nan


def table(k=6, n=40, gaps=0.25, seed=0):
    rng = np.random.default_rng(seed)
    scores = rng.normal(size=(k, n)) - np.arange(k)[:, None] / 2
    return np.where(rng.random((k, n)) < gaps, GAP, scores)


def test_a_complete_table_is_exact():
    scores = table(gaps=0).round()
    scores[1] = scores[0]
    result, ranks = posterior_ranks(scores), rankdata(-scores, axis=0).mean(axis=1)
    for found in (result.mean_ranks, result.lower, result.upper):
        np.testing.assert_array_equal(found, ranks)
    assert result.p_first.tolist() == [0.5, 0.5, 0, 0, 0, 0]
    assert result.ahead[0].tolist() == [0, 0.5, 1, 1, 1, 1]
    assert (result.n_samples, result.warnings) == (0, ())


@settings(max_examples=25)
@given(st.integers(2, 5), st.integers(1, 6), st.integers(0, 10**6))
def test_the_posterior_lies_within_the_bounds(k, n, seed):
    scores = np.random.default_rng(seed).choice([-np.inf, 1, 2, 3, GAP], size=(k, n))
    result = posterior_ranks(scores, n_samples=40)
    bounds = result.bounds
    chain = [bounds.best, result.lower, result.mean_ranks, result.upper, bounds.worst]
    assert (np.diff(chain, axis=0) >= -1e-12).all()
    assert (result.ahead[bounds.always_better] == 1).all()
    np.testing.assert_allclose(result.ahead + result.ahead.T, 1 - np.eye(k))
    assert result.mean_ranks.sum() == pytest.approx(k * (k + 1) / 2)
    assert result.p_first.sum() == pytest.approx(1)


def test_threads_rounds_direction_and_order_change_nothing(monkeypatch):
    frame = pd.DataFrame(table(), list("abcdef"), [f"d{d}" for d in range(40)])
    expected = posterior_ranks(frame, n_samples=200, n_threads=1).to_frame()
    long = frame.rename_axis("t").reset_index().melt("t", var_name="d")
    monkeypatch.setattr(_posterior_sampler, "_NANOSECONDS_PER_ROUND", 1e6)
    for scores, options in [
        (frame, {"n_threads": 3}),
        (-frame, {"higher_is_better": False}),
        (frame.iloc[::-1, ::-1], {}),
        (long, {"tool": "t", "dataset": "d", "score": "value"}),
    ]:
        found = posterior_ranks(scores, n_samples=200, **options).to_frame()
        pd.testing.assert_frame_equal(found, expected, check_exact=True)
    assert not posterior_ranks(frame, n_samples=200, seed=1).to_frame().equals(expected)


def test_a_twin_predicts_the_gaps():
    """Tool 0 follows tool 1, and lacks the datasets on which both are best."""
    rng = np.random.default_rng(0)
    scores = rng.normal(size=(6, 120))
    scores[0] = scores[1] + 0.05 * rng.normal(size=120)
    truth = rankdata(-scores, axis=0).mean(axis=1)[0]
    scores[0, scores[1] > 0.5] = GAP
    error = abs(posterior_ranks(scores, n_samples=200).mean_ranks[0] - truth)
    assert error < abs(beam.stats.adjusted_ranks(scores)[0] - truth) / 2


def test_a_gap_cannot_be_worse_than_a_failure():
    scores = np.array([[3.0] * 30, [2] * 29 + [-np.inf], [1] * 29 + [GAP]])
    assert posterior_ranks(scores).mean_ranks[2] <= (29 * 3 + 2.5) / 30
    scores[1, -1] = 2
    assert posterior_ranks(scores).mean_ranks[2] > (29 * 3 + 2.5) / 30


@pytest.mark.parametrize(
    ("scores", "options", "message"),
    [
        (table(201, 3), {}, "limit of 200"),
        (table(), {"n_samples": 3}, "n_samples"),
        (table(), {"n_samples": 10**7}, "limit of 100,000"),
        (table(), {"level": 95}, "level"),
    ],
)
def test_refusals(scores, options, message):
    with pytest.raises(beam.BeamError, match=message):
        posterior_ranks(scores, **options)


def test_ctrl_c_stops_the_chains(ctrl_c):
    scores, timer = table(60, 400), threading.Timer(0.1, _thread.interrupt_main)
    before = set(threading.enumerate())
    with pytest.raises(KeyboardInterrupt):  # noqa: PT012
        timer.start()
        posterior_ranks(scores, n_samples=20_000, n_threads=2)
    for thread in set(threading.enumerate()) - before:
        thread.join(5)  # One that was being started ends by itself, after its chunk.
    assert set(threading.enumerate()) == before


def test_a_prediction_that_cannot_be_trusted_gives_way_to_the_bounds():
    assert posterior_ranks(table()).untrusted == {}
    apart = table(4, gaps=0)
    apart[:2, :20] = apart[2:, 20:] = GAP
    result = posterior_ranks(apart)
    assert (result.claims == result.bounds.always_better).all()
    assert "share no dataset" in " ".join(result.summary())
    skipping = table(gaps=0) + np.arange(40)
    skipping[2, :12] = GAP
    result = posterior_ranks(skipping)
    assert list(result.untrusted.values()) == [("tool_3",)]
    assert (result.lower[2], result.upper[2]) == (result.bounds.best[2], result.bounds.worst[2])


def test_chains_that_disagree_run_longer():
    leagues = table(20, gaps=0)
    leagues[:10, 1:20] = leagues[10:, 20:] = GAP
    assert posterior_ranks(leagues, n_samples=40).n_samples == 640
