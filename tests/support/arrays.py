"""One source of awkward arrays: gaps, infinities, ties, neighbouring floats and odd layouts."""

import numpy as np
from hypothesis import strategies as st

_EXTREMES = [np.inf, -np.inf, 0.0, -0.0, 5e-324, -5e-324, 1e-300, 1.7e308, -1.7e308, 1.0]
_KINDS = (
    lambda rng, shape: rng.normal(size=shape),
    lambda rng, shape: rng.normal(size=shape).round(1),
    lambda rng, shape: rng.integers(2, size=shape) * 1.0,
    lambda rng, shape: rng.choice(_EXTREMES, shape),
    lambda rng, shape: rng.normal(size=shape) * 10.0 ** rng.integers(-300, 300, shape),
    # Neighbouring floats among outliers take the radix sort through all its levels.
    lambda rng, shape: np.where(
        rng.random(shape) < 0.1, -1e300, 1 + 2.0**-52 * (2 ** (45 * rng.random(shape))).round()
    ),
    lambda rng, shape: np.full(shape, 7.0),
)


def awkward(shape, gaps=(0, 0.3, 0.9), seed=0):
    """Arrays of one shape: each kind of value with each share of gaps."""
    rng = np.random.default_rng([seed, *shape])
    for kind in _KINDS:
        for share in gaps:
            yield np.where(rng.random(shape) < share, np.nan, kind(rng, shape))


def noisy(k, n, gaps=0.0, seed=0, decimals=1):
    """An ordinary table, in which later tools are a little better."""
    rng = np.random.default_rng(seed)
    scores = (rng.normal(size=(k, n)) + np.linspace(0, 1, k)[:, None]).round(decimals)
    return np.where(rng.random((k, n)) < gaps, np.nan, scores)


@st.composite
def tables(draw, tools=(2, 6), datasets=(2, 10), gaps=(0, 0.2, 0.5)):
    """The same kinds of array, for Hypothesis."""
    shape = draw(st.integers(*tools)), draw(st.integers(*datasets))
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    values = draw(st.sampled_from(_KINDS[:-1]))(rng, shape)
    return np.where(rng.random(shape) < draw(st.sampled_from(gaps)), np.nan, values)


def layouts(values):
    """The same 2-D values, laid out in memory in every way."""
    yield np.asfortranarray(values)
    yield np.repeat(np.repeat(values, 2, axis=0), 3, axis=1)[::2, ::3]
    yield values[::-1, ::-1].copy()[::-1, ::-1]
    yield values.astype(values.dtype.newbyteorder())
    yield np.frombuffer(values.tobytes()).reshape(values.shape)  # read-only
    yield np.frombuffer(b"." + values.tobytes(), offset=1).reshape(values.shape)  # unaligned
    signalling = values.copy()
    signalling.view(np.uint64)[np.isnan(values)] = 0x7FF00000000007A2  # R's NA
    yield signalling
