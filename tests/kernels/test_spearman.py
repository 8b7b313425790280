import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from beam._ext import spearman
from tests.support import twins
from tests.support.arrays import awkward


def sort(variables):
    order, ends = np.empty(variables.shape, np.int32), np.empty(variables.shape, np.uint8)
    spearman.sort_variables(variables, 0, len(variables), order, ends)
    return order, ends


def correlate(variables, tiled):
    p, n = variables.shape
    present = (~np.isnan(variables)).view(np.uint8)
    shared, rho = present @ present.T.astype(np.int64), np.full((p, p), 9.0)
    kernel, units, masks = spearman.correlate_pairs, p, present
    if tiled:
        kernel, units = spearman.correlate_tiles, -(-p // 16)
        masks = np.zeros((units, n), np.uint16)
        spearman.fill_masks(present, masks)
    cells = units * (units + 1) // 2
    for start, stop in ((cells // 2, cells), (0, cells // 2)):
        kernel(*sort(variables), masks, shared, start, stop, rho)
    return rho


@pytest.mark.parametrize("n", [1, 2, 30, 300])
def test_sort_variables(n):
    for variables in awkward((3, n)):
        order, ends = sort(variables)
        ordered = np.sort(variables)
        assert_array_equal(np.sort(order), np.tile(np.arange(n), (3, 1)))
        assert_array_equal(np.take_along_axis(variables, order, 1), ordered)
        assert_array_equal(ends[:, :-1], ordered[:, 1:] != ordered[:, :-1])
        assert ends[:, -1].all()


@pytest.mark.parametrize("shape", [(1, 1), (2, 3), (5, 1100), (16, 9), (35, 40)])
def test_correlate(shape, vector):
    for variables in awkward(shape, gaps=[0.3] if shape[0] > 5 else [0, 0.3, 0.9]):
        expected = twins.spearman_matrix(variables)
        assert_allclose(correlate(variables, vector), expected, rtol=0, atol=1e-15)


def test_the_longest_variables_that_fit_in_16_bits(vector):
    rising = np.arange(32767.0)
    variables = np.stack([rising, -rising, rising, rising > 0, rising % 2, rising * 7919 % 32749])
    variables[5, 0] = np.nan
    expected = twins.spearman_matrix(variables)
    assert_allclose(correlate(variables, vector), expected, rtol=0, atol=1e-15)


# Rows that rise or fall have the largest products.
@pytest.mark.parametrize("shape", [(1, 1), (4, 15), (7, 1300), (9, 4096), (3, 8192)])
def test_multiply_ranks(shape):
    p, n = shape
    rising = np.tile(np.arange(float(n)), (p, 1)) * (-1) ** np.arange(p)[:, None]
    for variables in (rising, *awkward(shape, gaps=[0])):
        centred = twins.centred_ranks(variables.T).T
        short, out = np.zeros((p + -p % 4, n), np.int16), np.full((p, p), np.nan)
        short[:p] = centred
        for start, stop in ((p // 2, p), (0, p // 2)):
            spearman.multiply_ranks(short, start, stop, out)
        assert_array_equal(out, centred @ centred.T)
