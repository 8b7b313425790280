"""The other side of each comparison.

A peer takes the array and returns the call to time, so imports and conversions are not timed.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from benchmarks.speed.tables import Table

Call: TypeAlias = Callable[[], Any]

PERMUTATIONS = 100_000
WEIGHT_DRAWS = 10_000
INDIFFERENCE, PREFERENCE = 0.1, 0.5
_PERMUTATION_BATCH = 1000


class Peer(NamedTuple):
    name: str
    prepare: Callable[[Table], Call]
    in_r: bool = False


def _r_call(source: str, x: Table) -> Call:
    from rpy2 import robjects

    matrix = robjects.r["matrix"](robjects.FloatVector(x.ravel(order="F")), nrow=len(x))
    matrix = robjects.r("function(x) replace(x, is.nan(x), NA)")(matrix)
    function = robjects.r(f"function(x) {source}")
    return lambda: np.array(function(matrix))


def _pandas_corr(x: Table) -> Call:
    import pandas as pd

    frame = pd.DataFrame(x)
    return lambda: frame.corr("spearman").to_numpy()


def _r_cor(x: Table) -> Call:
    use = "pairwise.complete.obs" if np.isnan(x).any() else "everything"
    return _r_call(f'cor(x, method = "spearman", use = "{use}")', x)


def _spearmanr(x: Table, field: str) -> Call:
    from scipy import stats

    return lambda: getattr(stats.spearmanr(x), field)


def _friedmanchisquare(x: Table) -> Call:
    from scipy import stats

    return lambda: tuple(stats.friedmanchisquare(*x))


def _skillings_mack(x: Table) -> Call:
    return _r_call('unlist(PMCMRplus::skillingsMackTest(x)[c("statistic", "p.value")])', x.T)


def _nemenyi(x: Table) -> Call:
    import scikit_posthocs

    return lambda: scikit_posthocs.posthoc_nemenyi_friedman(x.T).to_numpy()


def _wilcoxon(x: Table) -> Call:
    import scikit_posthocs

    return lambda: scikit_posthocs.posthoc_wilcoxon(x, correction=True, p_adjust="holm").to_numpy()


def _permutation_test(x: Table) -> Call:
    from scipy import stats

    def squared_rank_sums(*tools: Table, axis: int) -> Any:
        return sum(tool.sum(axis=axis) ** 2 for tool in tools)

    return lambda: (
        stats.permutation_test(
            stats.rankdata(x, axis=0),
            squared_rank_sums,
            permutation_type="samples",
            vectorized=True,
            n_resamples=PERMUTATIONS,
            batch=_PERMUTATION_BATCH,
            alternative="greater",
            rng=np.random.default_rng(1),
        ).pvalue
    )


def _topsis_loop(x: Table) -> Call:
    from pymcdm.methods import TOPSIS

    k, m = x.shape
    topsis, types = TOPSIS(), np.ones(m)

    def acceptability() -> Table:
        draws = np.random.default_rng(1).dirichlet(np.ones(m), WEIGHT_DRAWS)
        composites = np.array([topsis(x, weights, types, validation=False) for weights in draws])
        holders = np.argsort(-composites).T
        return np.column_stack([np.bincount(tools, minlength=k) for tools in holders]) / len(draws)

    return acceptability


def _promethee(x: Table, linear: bool) -> Call:
    from pymcdm.methods import PROMETHEE_II

    m, spread = x.shape[1], np.ptp(x, axis=0)
    # pymcdm takes thresholds on the raw scale, and beam on the normalized one.
    options = ("vshape_2", PREFERENCE * spread, INDIFFERENCE * spread) if linear else ("usual",)
    # An object that has thresholds can be called only once.
    return lambda: PROMETHEE_II(*options)(x, np.full(m, 1 / m), np.ones(m), validation=False)


PANDAS_CORR = Peer("pandas `corr`", _pandas_corr)
R_COR = Peer("R `cor`", _r_cor, in_r=True)
SPEARMANR = Peer("SciPy `spearmanr`", lambda x: _spearmanr(x, "statistic"))
SPEARMANR_P = Peer("SciPy `spearmanr`", lambda x: _spearmanr(x, "pvalue"))
FRIEDMAN = Peer("SciPy `friedmanchisquare`", _friedmanchisquare)
SKILLINGS_MACK = Peer("PMCMRplus `skillingsMackTest`", _skillings_mack, in_r=True)
NEMENYI = Peer("scikit-posthocs", _nemenyi)
WILCOXON = Peer("scikit-posthocs", _wilcoxon)
PERMUTATION_TEST = Peer("SciPy `permutation_test`", _permutation_test)
TOPSIS_LOOP = Peer("pymcdm in a loop", _topsis_loop)
PROMETHEE_USUAL = Peer("pymcdm", lambda x: _promethee(x, linear=False))
PROMETHEE_LINEAR = Peer("pymcdm", lambda x: _promethee(x, linear=True))
