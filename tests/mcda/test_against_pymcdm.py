"""Agreement with pymcdm on well-behaved matrices: positive, untied, and with no constant metric."""

from functools import cache
from typing import NamedTuple

import numpy as np
import pytest
from pymcdm import methods, normalizations
from pymcdm import weights as their_weights
from pymcdm.methods.comet_tools import MethodExpert
from pymcdm.weights.subjective import AHP

from beam import mcda
from tests.mcda.tables import HIGHER, LOWER, assert_close

MATRICES = 500
TOLERANCE = 1e-10
MIN_MAX = normalizations.minmax_normalization


class Problem(NamedTuple):
    scores: np.ndarray
    weights: np.ndarray
    types: np.ndarray
    q: np.ndarray
    p: np.ndarray

    @property
    def polarity(self):
        return np.where(self.types > 0, HIGHER, LOWER)

    def ours(self, method, **options):
        result = mcda.run(self.scores, self.polarity, self.weights, method, method_options=options)
        return result.composite

    def theirs(self, method):
        return method(self.scores, self.weights, self.types, validation=False)

    def oriented(self, transform=lambda x: x):
        columns = zip(transform(self.scores).T, self.types, strict=True)
        return np.column_stack([MIN_MAX(x, cost=kind < 0) for x, kind in columns])


@cache
def problems(most_metrics=7):
    rng, found = np.random.default_rng(0), []
    for _ in range(MATRICES):
        k, m = rng.integers(4, 16), rng.integers(2, most_metrics + 1)
        scores = rng.uniform(0.1, 1, (k, m)) * 10.0 ** rng.integers(-2, 4, m)
        q, p = rng.uniform(0, 0.3, m), rng.uniform(0.35, 0.9, m)
        found.append(Problem(scores, rng.dirichlet(np.ones(m)), rng.choice([1, -1], m), q, p))
    return found


@pytest.mark.parametrize(("strategy", "transform"), [("min_max", abs), ("log_min_max", np.log)])
def test_normalizations(strategy, transform):
    for x in problems():
        ours = mcda.normalize(x.scores, x.polarity, strategy)
        assert_close(ours, x.oriented(transform), TOLERANCE)


def test_min_max_from_0_is_their_max_normalization():
    for x in problems():
        theirs = np.apply_along_axis(normalizations.max_normalization, 0, x.scores)
        assert_close(mcda.normalize(x.scores, HIGHER, bounds=(0, None)), theirs, TOLERANCE)


@pytest.mark.parametrize(("method", "theirs"), [("saw", methods.WSM), ("topsis", methods.TOPSIS)])
def test_saw_and_topsis(method, theirs):
    for x in problems():
        assert_close(x.ours(method), x.theirs(theirs(MIN_MAX)), TOLERANCE)


def test_vikor():
    for x, v in zip(problems(), np.resize([0.5, 0, 0.3, 1], MATRICES), strict=True):
        assert_close(-x.ours("vikor", v=v), x.theirs(methods.VIKOR(v=v)), TOLERANCE)


@pytest.mark.parametrize(
    ("preference", "their_name", "needs"),
    [
        ("usual", "usual", ""),
        ("u_shape", "ushape", "q"),
        ("v_shape", "vshape", "p"),
        ("level", "level", "qp"),
        ("linear", "vshape_2", "qp"),
    ],
)
def test_promethee(preference, their_name, needs):
    for x in problems():
        thresholds = {name: getattr(x, name) for name in needs}
        in_units = {name: value * np.ptp(x.scores, axis=0) for name, value in thresholds.items()}
        theirs = x.theirs(methods.PROMETHEE_II(their_name, **in_units))
        assert_close(x.ours("promethee_ii", preference=preference, **thresholds), theirs, TOLERANCE)


def test_promethee_with_the_gaussian_preference():
    # pymcdm 1.4 has no Gaussian preference, so it is given the formula and computes the flows.
    for x in problems():
        method = methods.PROMETHEE_II("usual")
        method.pfs = [
            lambda d, s=s: (d > 0) * (1 - np.exp(-(d**2) / (2 * s**2)))
            for s in x.p * np.ptp(x.scores, axis=0)
        ]
        ours = x.ours("promethee_ii", preference="gaussian", s=x.p)
        assert_close(ours, x.theirs(method), TOLERANCE)


def test_comet():
    for x, n in zip(problems(4), np.resize([3, 3, 2, 3, 4], MATRICES).tolist(), strict=True):
        values = np.linspace(x.scores.min(axis=0), x.scores.max(axis=0), n).T
        expert = MethodExpert(methods.TOPSIS(MIN_MAX), x.weights, x.types)
        assert_close(
            x.ours("comet", n_values=n), x.theirs(methods.COMET(values, expert)), TOLERANCE
        )


@pytest.mark.parametrize(
    ("name", "theirs"),
    [
        ("std", their_weights.standard_deviation_weights),
        ("critic", their_weights.critic_weights),
        ("merec", lambda x: their_weights.merec_weights(1 + x, np.ones(x.shape[1]))),
    ],
)
def test_weights_of_the_pipeline(name, theirs):
    for x in problems():
        assert_close(mcda.run(x.scores, x.polarity, name).weights, theirs(x.oriented()), TOLERANCE)


def test_entropy_weights():
    # On the raw scores: pymcdm sets the entropy of a column that holds a 0 to 0.
    for x in problems():
        theirs = their_weights.entropy_weights(x.scores)
        assert_close(mcda.entropy_weights(x.scores), theirs, TOLERANCE)


def test_ahp():
    rng = np.random.default_rng(0)
    for m in rng.integers(3, 9, MATRICES):
        upper = np.triu(rng.integers(1, 10, (m, m)) ** rng.choice([1.0, -1.0], (m, m)), 1)
        comparisons = np.where(upper > 0, upper, 1) / np.where(upper > 0, upper, 1).T
        theirs = AHP(matrix=comparisons)()
        assert_close(mcda.ahp_weights(comparisons).weights, theirs, TOLERANCE)
