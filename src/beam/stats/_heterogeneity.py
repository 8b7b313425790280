"""How the order of the tools varies between datasets, and whether a feature explains that."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import special

from beam._core.parallel import map_streams
from beam._core.types import Floats, Ints, Mask
from beam.stats._adjust import p_adjust
from beam.stats._blocks import Blocks, centred_ranks
from beam.stats._bradley_terry import fit_resamples
from beam.stats._spearman_matrix import rank_rows

_LISTED_CYCLES = 10


def _deficits(blocks: Blocks) -> Floats:
    """[i, j]: the losses minus the wins of i against j, per dataset that they share."""
    wins = blocks.wins()
    return (wins.T - wins) / np.maximum(blocks.shared, 1)


def residual_ranks(blocks: Blocks) -> Floats:
    """Tool by dataset: the rank, minus the rank expected against the tools that are present.

    The expectation comes from each pair's record over all its shared datasets. So the absence of a
    strong rival does not pass for a good result. A gap has 0.
    """
    expected = np.einsum("ij,jd->id", _deficits(blocks), blocks.present)
    return (blocks.centred - expected) * blocks.present / 2


def rank_shifts(blocks: Blocks) -> Floats:
    """The residual ranks on the scale of a dataset that has all tools; NaN without a rival."""
    rivals = np.where(blocks.sizes > 1, blocks.sizes - 1, np.nan)
    return np.where(blocks.present, residual_ranks(blocks) * (blocks.k - 1) / rivals, np.nan)


def typicality(blocks: Blocks) -> Floats:
    """For each dataset, Spearman's rho between its order of the tools and that of the others.

    The order of the others is that of the adjusted ranks, less the part that is due to this
    dataset. Without gaps, these are the mean ranks on the other datasets.
    """
    shifts = rank_shifts(blocks)
    overall = fit_resamples(blocks).ranks[0] if blocks.has_gaps else _deficits(blocks).sum(1) / 2
    others = (~np.isnan(shifts)).sum(axis=1, keepdims=True) - 1.0
    elsewhere = np.round(overall[:, None] - shifts / np.where(others > 0, others, np.nan), 7)
    here = np.where(np.isnan(elsewhere), np.nan, blocks.centred)
    x, y = (centred_ranks(side).astype(float) for side in (here, elsewhere))
    scale = np.sqrt((x**2).sum(axis=0) * (y**2).sum(axis=0))
    defined = (scale > 0) & ((~np.isnan(here)).sum(axis=0) >= 3)
    return (x * y).sum(axis=0) / np.where(defined, scale, np.nan)


class Cycles(NamedTuple):
    """A tool beats another if it wins more of their shared datasets than it loses."""

    n_triples: int  # triples of tools in which each pair has a winner
    n_cyclic: int  # those in which A beats B, B beats C and C beats A
    n_significant: int  # those in which all three sign tests are significant
    groups: list[Ints]  # the sets of tools within which cycles of any length link all
    strongest: Ints  # some cyclic triples, by the largest p-value of their three pairs
    p_values: Floats  # that p-value, Holm-adjusted over all pairs


def _triangles(edges: Mask) -> int:
    steps = edges.astype(float)
    return round(((steps @ steps) * steps.T).sum() / 3)


def _strongest(beats: Mask, p: Floats, by_name: Ints) -> Ints:
    """Each cycle is found once, from the tool whose name comes first."""
    found = []
    for place, a in enumerate(by_name):
        later = by_name[place + 1 :]
        second, third = later[beats[a, later]], later[beats[later, a]]
        b, c = np.nonzero(beats[np.ix_(second, third)])
        b, c = second[b], third[c]
        weakest = np.maximum.reduce([p[a, b], p[b, c], p[c, a]])
        found += [
            (weakest[i], a, b[i], c[i]) for i in weakest.argsort(kind="stable")[:_LISTED_CYCLES]
        ]
    found.sort(key=lambda cycle: cycle[0])
    return np.array([cycle[1:] for cycle in found[:_LISTED_CYCLES]], np.int64).reshape(-1, 3)


def find_cycles(blocks: Blocks, alpha: float) -> Cycles:
    from scipy.sparse.csgraph import connected_components

    wins = blocks.wins().astype(np.int64)
    beats, games = wins > wins.T, wins + wins.T
    p = np.minimum(2 * special.bdtr(np.minimum(wins, wins.T), games, 0.5), 1)
    adjusted, tested = np.zeros(p.shape), np.triu(games > 0, 1)
    adjusted[tested] = p_adjust(p[tested])
    adjusted += adjusted.T
    labels = connected_components(beats, connection="strong")[1]
    triples = _strongest(beats, p, blocks.best_first(np.zeros(blocks.k)))
    return Cycles(
        _triangles(beats | beats.T) // 2,
        _triangles(beats),
        _triangles(beats & (adjusted <= alpha)),
        [np.flatnonzero(labels == x) for x in np.flatnonzero(np.bincount(labels) > 1)],
        triples,
        adjusted[triples, np.roll(triples, -1, axis=1)].max(axis=1, initial=0),
    )


_ROUNDING = 1 - 1e-10  # Statistics this close to the observed one count as equal to it.


class FeatureTest(NamedTuple):
    statistic: float
    p_value: float
    tool_statistics: Floats  # the share of the variance that is explained, times n - 1
    tool_p_values: Floats  # adjusted over the tools by the permuted maximum
    trend: Floats | None = None  # the correlation of each tool's residuals with a numeric feature
    cut: float | None = None  # the largest value of the feature below the best split
    split_statistic: float = np.nan
    split_p_value: float = np.nan


def smallest_side(n: int) -> int:
    """The fewest datasets that a split may leave on one side."""
    return max(3, -(-n // 10))


def _ratio(top: Floats, bottom: Floats) -> Floats:
    return np.divide(top, bottom, out=np.zeros(top.shape), where=bottom > 1e-9)


_FEWEST_TO_LACK = 3  # Absence from a smaller group may well be chance.


def groups_seen(blocks: Blocks, codes: Ints) -> Mask:
    """Tool by group: whether the tool belongs to that group's design."""
    seen = np.tile(np.bincount(codes) < _FEWEST_TO_LACK, (blocks.k, 1))
    tools, datasets = np.nonzero(blocks.present)
    seen[tools, codes[datasets]] = True
    return seen


def _shared_pairs(blocks: Blocks, codes: Ints) -> Iterator[tuple[Ints, Ints, Floats, int]]:
    """The pairs of tools that are seen in several groups, in sets that have the same groups.

    For each set: its tools, its datasets, the residual ranks that its pairs cause, and the number
    of its comparisons. Tools are of one kind if they are seen in the same groups.
    """
    kinds, kind = np.unique(groups_seen(blocks, codes), axis=0, return_inverse=True)
    sets: dict[tuple[bool, ...], list[tuple[int, int]]] = {}
    for a, b in itertools.combinations_with_replacement(range(len(kinds)), 2):
        if (groups := kinds[a] & kinds[b]).sum() > 1:
            sets.setdefault(tuple(groups), []).append((a, b))
    for shared, pairs in sets.items():
        datasets = np.flatnonzero(np.array(shared)[codes])
        residuals, count = np.zeros((blocks.k, len(datasets))), 0
        for a, b in pairs:
            for sign, own in [(1, (a, b))] + [(-1, (x, x)) for x in (a, b) if a != b]:
                part = blocks.take(tools := np.flatnonzero(np.isin(kind, own)), datasets)
                residuals[tools] += sign * residual_ranks(part)
                count += sign * int(part.sizes @ (part.sizes - 1))
        if count:
            yield (tools := np.flatnonzero(np.isin(kind, pairs))), datasets, residuals[tools], count


def standard_residuals(blocks: Blocks, residuals: Floats) -> tuple[Floats, Floats]:
    """Dataset by tool: the residual ranks, centred for each tool, and 1 where there is one.

    Dividing by sqrt(s^2 - 1) for a dataset with s tools gives all datasets about the same variance.
    """
    present = (blocks.present & (blocks.sizes > 1)).T.astype(float)
    scaled = (residuals / np.sqrt(np.maximum(blocks.sizes**2 - 1, 1))).T
    centred = (scaled - _ratio(scaled.sum(axis=0), present.sum(axis=0))) * present
    return np.round(centred, 14), present


# These take the residuals and their indicators as draw by dataset by tool.


def _between_groups(e: Floats, present: Floats, starts: Ints) -> Floats:
    sums, counts = (np.add.reduceat(x, starts, axis=1) for x in (e, present))
    return _ratio(sums**2, counts).sum(axis=1)


def _along_trend(e: Floats, present: Floats, ranks: Floats) -> Floats:
    """The signed root of the sum of squares that a straight line explains."""
    counts, sums, squares = (np.einsum("bdi,d->bi", present, ranks**power) for power in range(3))
    spread = np.sqrt(np.maximum(squares - _ratio(sums**2, counts), 0))
    return _ratio(np.einsum("bdi,d->bi", e, ranks), np.where(spread > 1e-3, spread, 0))


def _across_splits(e: Floats, present: Floats, ends: Ints) -> Floats:
    """Draw by split: the sum of squares between the datasets up to each end and the others."""
    sums, counts = (x.cumsum(axis=1)[:, ends] for x in (e, present))
    total = present[0].sum(axis=0)
    return _ratio(sums**2 * total, counts * (total - counts)).sum(axis=2)


def _p_values(observed: Floats, drawn: Floats) -> Floats:
    fewer = np.searchsorted(np.sort(drawn), observed * _ROUNDING - 1e-13)
    return (len(drawn) - fewer + 1) / (len(drawn) + 1)


def _permutation_test(
    e: Floats, present: Floats, values: Floats, numeric: bool, n_resamples: int, seed: int
) -> FeatureTest:
    """The datasets are in the order of their `values`."""
    n, full = len(values), present.all()
    ranks, steps = rank_rows(values[None])[0] / 2, np.flatnonzero(values[1:] > values[:-1])
    ends = steps[np.minimum(steps + 1, n - steps - 1) >= smallest_side(n)] if numeric else steps[:0]
    counts, squares = present.sum(axis=0), (e**2).sum(axis=0)
    precision = _ratio(counts - 1, squares)

    def explained(e: Floats, present: Floats) -> Floats:
        if numeric:
            return _along_trend(e, present, ranks) ** 2
        return _between_groups(e, present, np.append(0, steps + 1))

    def statistics(e: Floats, present: Floats) -> Floats:
        each = explained(e, present)
        best = _across_splits(e, present, ends).max(axis=1) if len(ends) else 0 * each[:, 0]
        return np.column_stack([each.sum(axis=1), (each * precision).max(axis=1), best])

    def permuted(count: int, bits: np.random.BitGenerator) -> Floats:
        orders = np.random.Generator(bits).permuted(np.tile(np.arange(n), (count, 1)), axis=1)
        return statistics(e[orders], present[None if full else orders])

    given = e[None], present[None]
    observed = statistics(*given)[0]
    drawn = np.concatenate(
        map_streams(permuted, n_resamples, 100 * e.size, seed, "Permuting", None)
    )
    by_tool = np.where(counts > 1, explained(*given)[0] * precision, np.nan)
    tool_p = np.where(counts > 1, _p_values(by_tool, drawn[:, 1]), np.nan)
    test = FeatureTest(
        float(observed[0]), float(_p_values(observed[0], drawn[:, 0])), by_tool, tool_p
    )
    if numeric:
        trend = _ratio(_along_trend(*given, ranks)[0], np.sqrt(squares))
        test = test._replace(trend=np.where(counts > 1, trend, np.nan))
    if not len(ends):
        return test
    best = np.argmax(_across_splits(*given, ends)[0] >= observed[2] * _ROUNDING)
    return test._replace(
        cut=float(values[ends[best]]),
        split_statistic=float(observed[2]),
        split_p_value=float(_p_values(observed[2], drawn[:, 2])),
    )


def feature_test(
    blocks: Blocks, feature: Floats, numeric: bool, n_resamples: int, seed: int
) -> FeatureTest | None:
    """`feature` holds a number or the code of a category for each dataset, and must vary.

    Pairs of tools are permuted only among the categories that have both. If they fall into several
    such sets, each set gets a share of the level in proportion to its comparisons (Bonferroni). If
    no pair is in two categories, there is no test.
    """
    blocks, by_name, datasets = blocks.canonical()
    order, back = np.argsort(feature[datasets], kind="stable"), np.argsort(by_name)
    values, blocks = feature[datasets][order], blocks.take(np.arange(blocks.k), order)
    # A numeric feature has no categories that could lack a tool.
    codes = np.arange(blocks.n) if numeric else np.unique(values, return_inverse=True)[1]
    if not (sets := list(_shared_pairs(blocks, codes))):
        return None
    total, statistic, p_value = sum(count for *_, count in sets), 0.0, 1.0
    by_tool, tool_p = np.full((2, blocks.k), np.nan)
    for tools, datasets, residuals, count in sets:
        e, present = standard_residuals(blocks.take(tools, datasets), residuals)
        test = _permutation_test(e, present, values[datasets], numeric, n_resamples, seed)
        statistic, p_value = (
            statistic + test.statistic,
            min(p_value, test.p_value * (total / count)),
        )
        by_tool[tools] = np.fmax(by_tool[tools], test.tool_statistics)
        tool_p[tools] = np.fmin(tool_p[tools], (test.tool_p_values * (total / count)).clip(max=1))
    trend = None if test.trend is None else test.trend[back]
    return FeatureTest(statistic, p_value, by_tool[back], tool_p[back], trend, *test[5:])
