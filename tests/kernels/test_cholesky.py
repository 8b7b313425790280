import numpy as np
import pytest
from numpy.testing import assert_allclose

from beam._ext import cholesky


@pytest.mark.parametrize("k", [1, 2, 5, 23])
@pytest.mark.parametrize("stack", [1, 3])
def test_factor_and_substitute(k, stack):
    rng = np.random.default_rng(k)
    roots, right = rng.normal(size=(stack, k, 2 * k)), rng.normal(size=(3, k))
    matrices = roots @ roots.swapaxes(1, 2) + np.eye(k)
    factors, solutions = matrices.copy(), right.copy()
    for start, stop in ((0, stack * k // 2), (stack * k // 2, stack * k)):
        cholesky.factor(factors, start, stop)
    cholesky.substitute(factors, solutions, 0, 3)
    assert_allclose(np.tril(factors), np.linalg.cholesky(matrices), atol=1e-13)
    assert_allclose(solutions, np.linalg.solve(matrices, right[..., None])[..., 0], atol=1e-13)
