"""The family-wise error and the power of the max-T test, beside Nemenyi's and Wilcoxon's."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.stats import norm, rankdata

from beam import stats
from benchmarks.simulation._tools import Study, Table, in_parallel, markdown

TITLE = "False claims and power of the test"
SIZES, K, FLIPS = (6, 10, 20, 50, 112), 10, 999
Draw = Callable[[np.random.Generator, int], Table]


def independent(rng: np.random.Generator, n: int) -> Table:
    return rng.normal(size=(K, n))


def correlated(real: Table, rng: np.random.Generator, n: int) -> Table:
    """Equal tools that succeed together as ten tools of a real table do."""
    scores = norm.ppf(rankdata(real[rng.choice(len(real), K, False)], axis=0) / (K + 1))
    return rng.multivariate_normal(np.zeros(K), np.corrcoef(scores), n, method="eigh").T


def some_differ(rng: np.random.Generator, n: int) -> Table:
    return independent(rng, n) + 2.0 * (np.arange(K) >= K // 2)[:, None]


def with_gaps(rng: np.random.Generator, n: int) -> Table:
    return np.where(rng.random((K, n)) < 0.2, np.nan, independent(rng, n))


def lopsided(share: float, count: int, rng: np.random.Generator, n: int) -> Table:
    """Some tools are last on a share of the datasets, and so much better elsewhere as to tie."""
    lead = norm.ppf(0.5 / (1 - share)) * np.sqrt(2)
    scores = independent(rng, n)
    scores[:count] += np.where(rng.random((count, n)) < share, -100, lead)
    return scores


def claims(scores: Table, seed: int) -> list[np.ndarray | None]:
    """Who is better than whom, by the max-T test, by Nemenyi's and by Wilcoxon's."""
    gaps = np.isnan(scores).any()
    return [
        stats.max_t(scores, n_resamples=FLIPS, seed=seed, n_threads=1).better,
        None if gaps else stats.nemenyi(scores).better,
        stats.wilcoxon(scores, n_threads=1).better,
    ]


def errors(name: str, draw: Draw, runs: int) -> list[str]:
    halves = np.arange(K) >= K // 2 if draw is some_differ else np.zeros(K)
    shares = np.zeros((len(SIZES), 3))
    for row, n in zip(shares, SIZES, strict=True):
        rng = np.random.default_rng(n)
        for run in range(runs):
            while np.isnan(scores := draw(rng, n)).all(axis=1).any():
                pass
            found = claims(scores, run)
            row += [
                np.nan if x is None else x[~np.greater.outer(halves, halves)].any() for x in found
            ]
    shares /= runs
    own = [f"**{x:.1%}**" if x > 0.07 else f"{x:.1%}" for x in shares[:, 0]]
    return [name, *own, *("" if np.isnan(x) else f"{x:.1%}" for x in shares[:, 1:].max(axis=0))]


def power(name: str, real: Table, n: int, runs: int) -> list[str]:
    rng, found, missed = np.random.default_rng(n), np.zeros(3), 0
    for run in range(runs):
        whole = real[rng.choice(len(real), K, False)]
        ranks = stats.adjusted_ranks(whole)
        truth, scores = ranks[None] - ranks[:, None], whole[:, rng.integers(whole.shape[1], size=n)]
        found += [
            (x & (truth > 0)).sum() / (truth > 0).sum()
            for x in claims(scores, run)
            if x is not None
        ]
        missed += (stats.max_t(scores, n_resamples=FLIPS, seed=run).rank_lower > truth + 1e-9).any()
    return [name, str(n), *(f"{x:.0%}" for x in found / runs), f"{missed / runs:.1%}"]


def section(study: Study) -> str:
    runs, real = study.runs(2000), {"UCR": study.ucr, "TALENT": -study.talent}
    draws = {
        "Independent tools": independent,
        **{f"{name}'s correlations": partial(correlated, x) for name, x in real.items()},
        "Five tools are better than the other five": some_differ,
        "20% gaps": with_gaps,
        "Three tools are last on 10% of the datasets": partial(lopsided, 0.1, 3),
        "One tool is last on 45%, and nearly always first elsewhere": partial(lopsided, 0.45, 1),
    }
    wrong = in_parallel(errors, [(*case, runs) for case in draws.items()])
    found = in_parallel(power, [(*case, n, runs // 4) for case in real.items() for n in SIZES])
    return f"""
### Family-wise error

Each figure is the share of {runs:,} tables of {K} tools in which a tool is called better than one
that has the same expected rank, at alpha = 5% and with {FLIPS} flips. Bold is above 7%. The last
two columns give the worst of the five sizes. Wilcoxon's test has another hypothesis, so its excess
is an error only against the printed ranks.

{markdown(["Tools", *(f"N = {n}" for n in SIZES), "Nemenyi", "Wilcoxon-Holm"], wrong)}

### Power

In each of {runs // 4:,} tables, {K} tools of a real benchmark are drawn, and N of its datasets with
replacement. The table gives the share of the pairs that each test puts in their true order, and how
often some simultaneous interval of the max-T test misses its true difference of mean ranks.

{markdown(["Table", "N", "Max-T", "Nemenyi", "Wilcoxon-Holm", "Some interval misses"], found)}
"""
