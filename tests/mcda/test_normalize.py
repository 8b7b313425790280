import math

import numpy as np
import pandas as pd
import pytest

from beam import mcda
from tests.mcda.tables import HIGHER, LOWER, NAN, TARGET, assert_close


def scaled(column, *args, **kwargs):
    return mcda.normalize(np.array(column, float)[:, None], *args, **kwargs)[:, 0]


@pytest.mark.parametrize(
    ("strategy", "column", "expected"),
    [
        ("min_max", [2, 3, NAN, 6], [0, 0.25, NAN, 1]),
        ("min_max", [-1.5e308, 0, 1.5e308], [0, 0.5, 1]),
        ("log_min_max", [1, 10, NAN, 10_000], [0, 0.25, NAN, 1]),
        ("rank", [5, 7, 7, NAN, 100], [0, 0.5, 0.5, NAN, 1]),
        ("rank", [np.inf, 3, -np.inf], [1, 0.5, 0]),
        ("rank", [-np.inf, np.inf], [0, 1]),
        ("zscore", [1, 2, NAN, 3], [1 / (1 + math.e), 0.5, NAN, 1 / (1 + 1 / math.e)]),
    ],
)
def test_scalings_in_both_directions(strategy, column, expected):
    assert_close(scaled(column, HIGHER, strategy), expected)
    assert_close(scaled(column, LOWER, strategy), 1 - np.array(expected))


@pytest.mark.parametrize("strategy", ["min_max", "log_min_max", "rank", "zscore"])
@pytest.mark.parametrize("column", [[0.3], [0.3, 0.3, NAN], [0.3, 0.1 + 0.2], [NAN, NAN]])
def test_a_constant_metric_is_one_half(strategy, column):
    assert_close(scaled(column, LOWER, strategy), np.where(np.isnan(column), NAN, 0.5))


def test_a_small_real_difference_is_not_noise():
    assert_close(scaled([1, 1 + 1e-11], HIGHER), [0, 1])
    assert_close(scaled([1e-300, 2e-300, 3e-300], HIGHER), [0, 0.5, 1])


@pytest.mark.parametrize(
    ("strategy", "bounds", "expected"),
    [
        ("min_max", (0, 1000), [0.01, 0.1]),
        ("min_max", (0, None), [0.1, 1]),
        ("min_max", (-np.inf, 190), [0, 0.5]),
        ("log_min_max", (1, 10_000), [0.25, 0.5]),
        ("log_min_max", (0, 1000), [0, 0.5]),
    ],
)
def test_bounds_anchor_the_scale(strategy, bounds, expected):
    assert_close(scaled([10, 100], HIGHER, strategy, [bounds]), expected)


def test_one_pair_of_bounds_serves_every_metric():
    matrix = [[0.2, 0.4], [0.6, 0.9]]
    assert_close(mcda.normalize(matrix, HIGHER, bounds=(0, 1)), matrix)


@pytest.mark.parametrize(
    ("polarity", "column", "bounds", "expected"),
    [
        (HIGHER, [0.1, 0.4, 0.5], None, [0, 0.5, 1]),
        (HIGHER, [0.1, 0.65], (0, 1), [0, 0.5]),
        (LOWER, [0.1, 0.2, 0.9], None, [1, 0.5, 0]),
        (LOWER, [0.15, 0.9], (0, 1), [0.5, 0]),
        (HIGHER, [0.1, 0.2], None, [0, 0]),
        (HIGHER, [0.1, 0.1 + 0.2], None, [0, 0]),
    ],
)
def test_baseline_relative(polarity, column, bounds, expected):
    assert_close(scaled(column, polarity, "baseline_relative", [bounds], 0.3), expected)


@pytest.mark.parametrize("strategy", ["target_relative", "min_max"])
def test_a_target_scales_the_distance(strategy):
    assert_close(scaled([1, 4, 6, 8], TARGET, strategy, targets=5), [0, 1, 1, 1 / 3])
    assert_close(scaled([1, 5, 7], TARGET, strategy, [(0, 13)], targets=5), [0.5, 1, 0.75])


def test_scores_equally_far_from_a_large_target_tie():
    assert_close(scaled([1023.9, 1024.1], TARGET, targets=1024), [0.5, 0.5])


def test_arguments_by_name_leave_the_frame_unchanged():
    frame = pd.DataFrame({"ari": [0.3, 0.1 + 0.2, 0.5], "time": [1.0, 10, 100]})
    before = frame.copy()
    normalized = mcda.normalize(frame, {"time": LOWER, "ari": HIGHER}, {"time": "log_min_max"})
    assert_close(normalized, [[0, 1], [0, 0.5], [1, 0]])
    assert frame.equals(before)
