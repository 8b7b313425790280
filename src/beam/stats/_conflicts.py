"""Pairs of tools on which groups of datasets, such as benchmarks, contradict each other."""

import math
from typing import NamedTuple

import numpy as np
from scipy import special

from beam._core.types import Floats, Ints, Mask
from beam.stats._blocks import Blocks


class Reversals(NamedTuple):
    """Pairs in which each tool wins most of the datasets of some group."""

    n_pairs: int  # that met in at least two groups
    found: Ints  # the two tools, the two groups, and the wins and losses of the first tool in each
    p_values: Floats


def _fisher(wins_a: int, losses_a: int, wins_b: int, losses_b: int) -> float:
    """The one-sided p-value of Fisher's exact test, for so many wins in the first group."""
    wins, size, total = wins_a + wins_b, wins_a + losses_a, wins_a + losses_a + wins_b + losses_b
    more = range(wins_a, min(wins, size) + 1)
    return sum(math.comb(wins, x) * math.comb(total - wins, size - x) for x in more) / math.comb(
        total, size
    )


def reversals(blocks: Blocks, codes: Ints) -> Reversals:
    """Each pair's two most opposed groups are compared by Fisher's test.

    The p-value is doubled, and multiplied by the number of all comparisons of a pair in two groups.
    """
    groups = (np.flatnonzero(codes == g) for g in range(codes.max() + 1))
    wins = np.array([blocks.take(np.arange(blocks.k), datasets).wins() for datasets in groups], int)
    first, second = np.triu_indices(blocks.k, 1)
    won, lost = wins[:, first, second], wins[:, second, first]
    met = (won + lost > 0).sum(axis=0)
    leads = (won - lost) / np.sqrt(np.maximum(won + lost, 1))
    pairs = np.flatnonzero((leads.max(axis=0) > 0) & (leads.min(axis=0) < 0))
    a, b = leads[:, pairs].argmax(axis=0), leads[:, pairs].argmin(axis=0)
    counts = np.column_stack([won[a, pairs], lost[a, pairs], won[b, pairs], lost[b, pairs]])
    p = np.array([_fisher(*row) for row in counts.tolist()]) * (met * (met - 1)).sum()
    found, order = (
        np.column_stack([first[pairs], second[pairs], a, b, counts]),
        p.argsort(kind="stable"),
    )
    return Reversals(int((met > 1).sum()), found[order], p[order].clip(max=1))


class Loops(NamedTuple):
    """Pairs whose direct lead has the other sign than their lead through common rivals."""

    n_pairs: int  # that have both kinds of evidence
    found: Ints  # the two tools, the one that leads directly being first
    leads: Floats  # the direct and the indirect lead, as differences of win rates
    p_values: Floats


def _leads(blocks: Blocks, i: int, j: int) -> tuple[float, float, float] | None:
    """The direct lead of i over j, the indirect one, and the p-value of their difference.

    Both are differences of the two tools' win rates against the same rivals. The direct one rests
    on the datasets that have both tools, and the indirect one on those that have only one of them.
    """
    has = blocks.present
    kinds = has[i] & has[j], has[i] & ~has[j], has[j] & ~has[i]
    rivals = np.logical_and.reduce([has[:, x].any(axis=1) for x in kinds])
    met = has[rivals].sum(axis=0)
    rates = [
        (np.sign(blocks.centred[rivals] - blocks.centred[x]) * has[rivals]).sum(axis=0)
        / np.maximum(2 * met, 1)
        for x in (i, j)
    ]
    samples = [
        x[kind & (met > 0)] for x, kind in zip([rates[0] - rates[1], *rates], kinds, strict=True)
    ]
    if (sizes := np.array(list(map(len, samples)))).min() < 3:
        return None
    direct, own, other = (x.mean() for x in samples)
    # Welch's test. A quarter, the largest variance of a rate, is added so that none is 0.
    variances = (sizes * [x.var() for x in samples] + 0.25) / sizes / (sizes - 1)
    df = variances.sum() ** 2 / (variances**2 / (sizes - 1)).sum()
    t = abs(direct - own + other) / np.sqrt(variances.sum())
    return direct, own - other, 2 * special.stdtr(df, -t)


def loops(blocks: Blocks, seen: Mask) -> Loops:
    """`seen` is tool by group. The p-values have Bonferroni's adjustment."""
    apart = seen @ ~seen.T
    pairs = np.argwhere(np.triu(apart & apart.T & (seen @ seen.T))).tolist()
    rows = [[*pair, *leads] for pair in pairs if (leads := _leads(blocks, *pair))]
    table = np.array(rows, float).reshape(-1, 5)
    table = table[table[:, 2] * table[:, 3] < -1e-12]
    table = table[table[:, 4].argsort(kind="stable")]
    found = np.where(table[:, 2:3] > 0, table[:, :2], table[:, 1::-1]).astype(int)
    leads = table[:, 2:4] * np.sign(table[:, 2:3])
    return Loops(len(rows), found, leads, (table[:, 4] * len(rows)).clip(max=1))
