import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import beam
from beam import stats
from beam.stats import _complete_block
from tests.support import twins
from tests.support.arrays import noisy, tables


@settings(max_examples=200)
@given(tables((2, 8), (1, 9), (0.1, 0.3, 0.6)), st.sampled_from([[], [0], [0, 1]]))
def test_equals_brute_force(scores, keep):
    present = ~np.isnan(scores)
    if not (cells := twins.largest_block(present, keep)):
        with pytest.raises(beam.IncompleteMatrixError, match="no complete block"):
            stats.complete_block(scores, keep=keep)
        return
    block = stats.complete_block(scores, keep=keep)
    assert block.optimal
    assert set(keep) <= set(block.tools)
    assert present[np.ix_(block.tools, block.datasets)].all()
    assert len(block.tools) * len(block.datasets) == cells


@pytest.mark.parametrize("keep", ["C", ["C"], 2, np.int64(2), np.array([2])])
def test_keep_by_name_or_index(keep):
    scores = [[1, 1, 1, 1], [2, 2, 2, 2], [3, 3, None, None]]
    block = stats.complete_block(scores, keep=keep, tool_names=list("ABC"))
    assert block.tool_names == ("A", "B", "C")
    assert "leaving out 2 datasets (dataset_3 and dataset_4)" in repr(block)


def test_a_search_cut_short_is_flagged(monkeypatch):
    monkeypatch.setattr(_complete_block, "_BUDGET", 100_000)
    scores = noisy(60, 100, 0.1)
    with pytest.warns(beam.BeamWarning, match="cut short"):
        block = stats.complete_block(scores)
    assert not block.optimal
    assert not np.isnan(scores[np.ix_(block.tools, block.datasets)]).any()
