"""How often the tests reject when correlated tools have equal mean ranks."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from scipy.stats import norm, rankdata

from beam import stats
from benchmarks.simulation._tools import ALPHA, Study, Table, markdown

TITLE = "False rejections with correlated tools"
PATTERNS = 499
SHIFT = 0.1


def equalised(ucr: Table) -> Table:
    """Normal scores of the ranks, with each tool shifted until the mean ranks are equal."""
    k = len(ucr)
    scores = norm.ppf(rankdata(ucr, axis=0) / (k + 1))
    for step in range(2000):
        excess = rankdata(scores, axis=0).mean(axis=1, keepdims=True) - (k + 1) / 2
        scores -= excess / k / (1 + step / 50)
    return scores


def resampled(population: Table, n: int, gaps: float, runs: int) -> Iterator[Table]:
    rng = np.random.default_rng([n, round(100 * gaps)])
    for _ in range(runs):
        scores = population[:, rng.integers(population.shape[1], size=n)]
        yield np.where(rng.random(scores.shape) < gaps, np.nan, scores)


def omnibus_rates(tables: Iterator[Table]) -> Table:
    rejected = [
        (
            (stats.skillings_mack if np.isnan(scores).any() else stats.friedman)(scores).p_value,
            stats.sign_flip(scores, n_resamples=PATTERNS, seed=run).p_value,
        )
        for run, scores in enumerate(tables)
    ]
    return (np.array(rejected) <= ALPHA).mean(axis=0)


def omnibus_table(null: Table, runs: int) -> str:
    shifted = null + SHIFT * np.random.default_rng(0).normal(size=(len(null), 1))
    rows = []
    for n, gaps in ((10, 0), (30, 0), (112, 0), (30, 0.2), (112, 0.2)):
        usual, flipped = omnibus_rates(resampled(null, n, gaps, runs))
        power = omnibus_rates(resampled(shifted, n, gaps, runs // 4))
        level = [f"{usual:.2%}", f"{flipped:.2%}"]
        rows.append([str(n), f"{gaps:.0%}", *level, *(f"{share:.0%}" for share in power)])
    header = ["Friedman or Skillings-Mack", "Sign-flip", "Power of the first", "Power of sign-flip"]
    return markdown(["Datasets", "Gaps", *header], rows)


def any_pair(test: Callable[..., stats.PairwiseResult], equal: int, tables: Iterator[Table]) -> str:
    return f"{np.mean([test(x).significant[:equal, :equal].any() for x in tables]):.2%}"


def beside_distant_tools(equal: int, distant: int, runs: int) -> Iterator[Table]:
    rng, effects = (
        np.random.default_rng(distant),
        np.append(np.zeros(equal), np.arange(distant) + 1),
    )
    return (rng.normal(size=(len(effects), 20)) + 4 * effects[:, None] for _ in range(runs))


def among_correlated_tools(ucr: Table, runs: int) -> Iterator[Table]:
    """Equal mean ranks depend on the set of tools, so every fourth one is equalised afresh."""
    return resampled(equalised(ucr[::4]), 30, 0.2, runs)


def pairwise_table(ucr: Table, runs: int) -> str:
    cases = [
        ("4 equal tools and 2 distant ones", 4, partial(beside_distant_tools, 4, 2), stats.conover),
        ("4 equal tools and 6 distant ones", 4, partial(beside_distant_tools, 4, 6), stats.conover),
        ("10 UCR tools", 10, partial(among_correlated_tools, ucr), stats.exact_rank_sums),
    ]
    rows = [
        [name, f"`{test.__name__}`", any_pair(test, equal, tables(runs))]
        for name, equal, tables, liberal in cases
        for test in ([liberal, stats.wilcoxon] if liberal is stats.conover else [liberal])
    ]
    return markdown(["Tools", "Test, with Holm's adjustment", "Tables with a false pair"], rows)


def section(study: Study) -> str:
    runs, null = study.runs(4000), equalised(study.ucr)
    spread = np.ptp(rankdata(null, axis=0).mean(axis=1))
    return f"""\
Real tools come in families that succeed on the same datasets. The population here keeps that
correlation: it holds the normal scores of the within-dataset ranks of {len(null)} UCR classifiers,
with each tool shifted until the mean ranks agree to {spread:.2f}. A table draws its datasets from
these {null.shape[1]}, with replacement, and then loses cells at random.

### Omnibus tests

The table gives the share of {runs:,} tables that are rejected at alpha = {ALPHA}. The sign-flip
test uses {PATTERNS} patterns. For the power,
each tool is shifted by a normal amount with a standard deviation of {SHIFT}, in {runs // 4:,}
tables. Part of the first test's power is its excess of false rejections.

{omnibus_table(null, runs)}

### Pairwise tests

These are the tests that beam warns of. The equal tools are standard normal on 20 datasets, and the
distant ones lie 4, 8, ... above them. The UCR tools have 30 datasets and 20% gaps. Each figure is
from {runs // 4:,} tables.

{pairwise_table(study.ucr, runs // 4)}
"""
