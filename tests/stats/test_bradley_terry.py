"""Strengths, and the check of the model behind rank sets. R checks the standard errors."""

import numpy as np
from numpy.testing import assert_allclose

from beam import stats
from beam._core.errors import find_note


def test_two_tools_have_the_log_odds_and_its_textbook_error():
    result = stats.bradley_terry([[1] * 30 + [0] * 10, [0.5] * 40], reference=1, robust=False)
    assert_allclose(result.strengths, [np.log(3), 0], atol=1e-12)
    assert_allclose(result.standard_errors, [np.sqrt(1 / 30 + 1 / 10), 0], atol=1e-12)


def test_a_tool_that_never_wins_leaves_the_others_as_they_were():
    scores = np.random.default_rng(0).normal(size=(4, 20))
    plain = stats.bradley_terry(scores)
    more = stats.bradley_terry([*scores, [-9] * 20, [9] * 20])
    assert_allclose(more.strengths, [*plain.strengths, -np.inf, np.inf])
    assert_allclose(more.standard_errors, [*plain.standard_errors, np.nan, np.nan])
    assert find_note(more.warnings, "infinite_strength").data["tools"] == ["tool_5", "tool_6"]


def test_random_gaps_are_not_flagged():
    rng = np.random.default_rng(1)
    scores = rng.normal(size=(6, 200)) * [[0.3], [3], [1], [1], [0.3], [3]] + np.arange(6)[:, None]
    scores[rng.random(scores.shape) < 0.3] = np.nan
    assert stats.rank_intervals(scores, n_resamples=200).warnings == ()
