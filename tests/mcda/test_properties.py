"""Whatever comes in, the outcome is a sound result or a BeamError."""

import inspect
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from beam import BeamError, mcda
from beam._core.types import NORMALIZATIONS, POLARITIES, RULES
from tests.mcda.tables import HIGHER, LOWER, METHODS, NAN, OBJECTIVE, assert_close

FUNCTIONS = [name for name in mcda.__all__ if inspect.isfunction(getattr(mcda, name))]
TAKE_TENSORS = {
    "reduce_tensor",
    "leave_one_dataset_out",
    "dataset_discrimination",
    "difficulty_concordance",
}
EXTREMES = [0.0, 1.0, 5e-324, 1e-300, 1e-160, 1e160, 1.7e308]
CELLS = [
    st.sampled_from([0, 0.1, 0.3, 0.1 + 0.2, 1]),
    st.sampled_from([0.5, 1, NAN]),
    st.sampled_from(EXTREMES),
    st.sampled_from(EXTREMES + [-value for value in EXTREMES]),
    st.floats(0, 1),
    st.floats(),
]
JUNK = st.recursive(
    st.sampled_from([None, True, -1, 0, 2, 10**400, NAN, np.inf, 1j, "", "x", b"x", np.array(1.0)]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from([0, "x"]), inner),
    max_leaves=4,
)


def plausible(name, k, m):
    """A strategy for each argument that is likely to get past the checks."""
    number = st.sampled_from(EXTREMES) | st.floats(-2, 2)
    given_weights = st.lists(st.sampled_from([*EXTREMES[:-1], 2.0]), min_size=m, max_size=m)
    shape = (k, 3, m) if name in TAKE_TENSORS else (k, m)
    table = st.sampled_from(CELLS).flatmap(lambda cell: arrays(float, shape, elements=cell))
    aggregates = "normalized" in inspect.signature(getattr(mcda, name)).parameters
    return {
        **dict.fromkeys(["scores", "tensor", "matrix", "normalized"], table),
        **dict.fromkeys(["normalization", "strategies"], st.sampled_from(NORMALIZATIONS[:-1])),
        **dict.fromkeys(["baselines", "targets"], number),
        "polarity": st.sampled_from(POLARITIES),
        "weights": given_weights
        if aggregates
        else given_weights | st.sampled_from(["equal", *OBJECTIVE]),
        "method": st.sampled_from(METHODS),
        "missing": st.sampled_from(["worst", "impute", "available"]),
        "bounds": st.sampled_from([None, None, (0, 1), (None, 9e307), (-9e307, 9e307)]),
        "rules": st.sampled_from(RULES),
        "families": st.just(list("abab"[:k])),
        "n": st.integers(0, 5),
        "n_samples": st.just(5),
    }


@pytest.mark.parametrize("name", FUNCTIONS)
@given(data=st.data())
def test_arbitrary_input(name, data):
    function = getattr(mcda, name)
    parameters = dict(inspect.signature(function).parameters)
    if parameters.pop("options", None):
        parameters |= inspect.signature(mcda.run).parameters
        del parameters["scores" if name in TAKE_TENSORS else "tool_names"]
    known = plausible(name, data.draw(st.integers(1, 4)), data.draw(st.integers(1, 3)))
    if name == "ahp_weights":
        known["comparisons"] = known["matrix"]
    arguments = {key: data.draw(known[key], label=key) for key in parameters if key in known}
    if data.draw(st.booleans()):
        key = data.draw(st.sampled_from(list(parameters)))
        arguments[key] = data.draw(JUNK, label=key)
    try:
        outcome = function(**arguments)
    except BeamError:
        return
    if isinstance(outcome, np.ndarray):
        assert not np.isinf(outcome).any()
        assert name in ("normalize", "reduce_tensor") or not np.isnan(outcome).any()
    elif name == "ahp_weights":
        assert_close(outcome.weights.sum(), 1)
    else:
        assert str(outcome)
        json.dumps(outcome.to_dict(), allow_nan=False)
        assert np.isfinite(getattr(outcome, "composite", 0)).all()


SMALL_TABLES = arrays(float, (5, 3), elements=st.integers(0, 6), fill=st.nothing())


@given(SMALL_TABLES, st.sampled_from(METHODS), st.sampled_from(OBJECTIVE), st.floats(1e-3, 1e3))
def test_units_and_the_sign_convention_do_not_matter(scores, method, weighting, unit):
    before = mcda.run(scores, HIGHER, weighting, method)
    after = mcda.run((7 - scores) * unit, LOWER, weighting, method)
    assert_close(after.composite, before.composite)
    assert after.ranks.tolist() == before.ranks.tolist()


@given(SMALL_TABLES, st.sampled_from(METHODS))
def test_acceptabilities_sum_to_1_both_ways(scores, method):
    shares = mcda.smaa(scores, HIGHER, 30, method).rank_acceptability_index
    assert_close([shares.sum(axis=0), shares.sum(axis=1)], np.ones((2, 5)))
