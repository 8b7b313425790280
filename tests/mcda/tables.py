"""Names and tables that the tests of beam.mcda share."""

import numpy as np
import pandas as pd

HIGHER, LOWER, TARGET = "higher_is_better", "lower_is_better", "target_value"
METHODS = ["saw", "topsis", "vikor", "promethee_ii", "comet"]
OBJECTIVE = ["entropy", "std", "critic", "merec"]
NAN = np.nan


def assert_close(actual, expected, atol=1e-12):
    """Equal in shape, in the pattern of NaN, and to an absolute tolerance."""
    assert np.shape(actual) == np.shape(expected)
    np.testing.assert_allclose(actual, expected, rtol=0, atol=atol)


def read_long(path):
    """A long table as a tensor, with the labels of its three axes."""
    scores = pd.read_csv(path).set_index(["tool", "dataset", "metric"])["score"]
    labels = [scores.index.unique(level).to_list() for level in range(3)]
    tensor = scores.reindex(pd.MultiIndex.from_product(labels)).to_numpy()
    return tensor.reshape([len(axis) for axis in labels]), *labels
