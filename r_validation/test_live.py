import pytest

from r_validation.harness import all_checks, run_live


@pytest.mark.parametrize("check", all_checks(), ids=lambda check: check.name)
def test_agrees_with_r(check, r):
    assert sum(1 for _ in run_live(check, r)) == check.n_cases > 0
