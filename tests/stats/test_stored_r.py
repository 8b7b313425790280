"""The checks of r_validation, replayed from R's stored answers."""

import numpy as np
import pytest

from r_validation import storage
from r_validation.harness import Tolerance, all_checks, largest_error


@pytest.mark.parametrize("check", all_checks(), ids=lambda check: check.name)
def test_agrees_with_stored_r(check):
    stored = storage.load(check)
    assert len(stored) >= storage.FEWEST_CASES
    for line, (case, expected) in enumerate(stored, 1):
        check.verify(case, expected, f"line {line}")


@pytest.mark.parametrize(
    ("found", "expected"),
    [(0, 1e-30), (1 + 1e-9, 1), (np.nan, 1), (1, np.nan), (np.inf, -np.inf), ([1, 1], 1)],
)
def test_the_comparison_can_fail(found, expected):
    with pytest.raises(AssertionError):
        largest_error(found, expected, Tolerance(relative=1e-10), "")
