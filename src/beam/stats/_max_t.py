"""The max-T test, from which every claim that one tool is better than another comes.

docs/which-test.md sets out the method.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from beam._core import checks, limits
from beam._core.errors import BeamError, announce
from beam._core.parallel import batches, map_chunks, use_vector
from beam._core.types import Floats, Ints, Label, Labels, Mask, Numbers
from beam._ext import flips
from beam._ext.cells import only_0_and_1
from beam.stats._blocks import Blocks, bit_rows, read_blocks, shared_counts
from beam.stats._bootstrap import Design
from beam.stats._bradley_terry import adjusted_ranks
from beam.stats._family import Family
from beam.stats._htest import name_of_test, shared_parameters
from beam.stats._pairs import PairwiseResult, SignFlips, pairs_of
from beam.stats._summaries import adjusted_means, weighted_ranks

_MOST_CELLS = 100_000_000  # tools times patterns of gaps times datasets
_ROUNDING = 1e-10  # Statistics this close count as equal.
_FLIPS_AT_ONCE, _SUMS_AT_ONCE = 512, 2**22
_WORK_OF_A_STREAM = 2**16
_PAIRS_AT_ONCE, _TERMS_AT_ONCE = 2**18, 2**14


def gap_patterns(blocks: Blocks) -> tuple[Mask, Ints]:
    """The distinct sets of datasets that the tools have, and which of them each tool has."""
    if not blocks.has_gaps:
        return np.ones((1, blocks.n), bool), np.zeros(blocks.k, np.int64)
    bits = bit_rows(blocks.present)
    keys = bits.view(f"V{bits.strides[0]}").ravel()
    _, first, pattern = np.unique(keys, return_index=True, return_inverse=True)
    return blocks.present[first], pattern


def is_testable(blocks: Blocks) -> bool:
    """Whether the table is within the limits of the test."""
    cells = blocks.values.size * len(gap_patterns(blocks)[0])
    return 2 <= blocks.k <= limits.PAIRED_TOOLS and cells <= _MOST_CELLS


def _terms(
    blocks: Blocks, design: Design, masks: Mask, pattern: Ints, scores: Floats | None
) -> Floats:
    """Pattern by tool by unit: a tool's part of D against any tool that has that pattern.

    Datasets that the two do not share add nothing.
    """
    has, weights = masks.astype(float), design.weights
    if scores is not None:
        factors = has * (weights if blocks.higher_is_better else -weights)
        return design.unit_sums(np.nan_to_num(scores) * factors[:, None])
    if len(masks) == 1:
        return design.unit_sums(blocks.centred * (has * weights / -2)[:, None])
    leads = blocks.leads(pattern, len(masks)).swapaxes(0, 1)
    out, size = np.empty((len(has), blocks.k, design.n_units)), len(has) * max(has.shape)
    for tools in batches(blocks.k, _TERMS_AT_ONCE // size, "Adjusting for gaps"):
        shared = has * (has[pattern[tools], None] * weights)
        triples = shared @ has.T
        pairs = triples.diagonal(0, 1, 2)[:, :, None]
        factors = pairs / 2 / np.where(triples > 0, triples, np.inf)
        shared *= factors @ leads[tools].astype(float, "C")
        out[:, tools] = design.unit_sums(shared).swapaxes(0, 1)
    return out


class _Differences:
    """The differences D of all pairs, added up within the independent units.

    They are not held in memory: those of a pair are the difference of two `rows`.
    """

    def __init__(self, blocks: Blocks, design: Design, scores: Floats | None) -> None:
        masks, self.pattern = gap_patterns(blocks)
        limits.within(
            blocks.values.size * len(masks),
            _MOST_CELLS,
            "as the product of tools, datasets and patterns of gaps",
            f"Leave out tools that have many gaps, or use {name_of_test('wilcoxon')}.",
        )
        self.blocks, self.of_bits = blocks, False
        if design.is_plain and not blocks.has_gaps:  # Bytes are quicker to put in order.
            sign = 1 if blocks.higher_is_better else -1
            terms = blocks.centred / -2 if scores is None else scores if sign > 0 else -scores
            self.rows = design.unit_sums(flips.compact(terms, use_vector()))
            self.totals = self.rows.sum(axis=1) / (2 if self.rows.dtype == np.uint8 else 1)
            self.sizes, self.products = np.full((3, 1, 1), float(blocks.n)), self.totals[None]
            # Two halves make 1, and any other bit shows another score.
            self.of_bits = self.rows.dtype == np.uint8 and not np.bitwise_and(self.rows, 0xFD).any()
            return
        rows = _terms(blocks, design, masks, self.pattern, scores).reshape(-1, design.n_units)
        # By the patterns of a pair, the moments of its units' weights; by row, those with D.
        self.sizes = np.empty((3, len(masks), len(masks)))
        self.products = np.empty((len(masks), blocks.k))
        for p in batches(len(masks), _TERMS_AT_ONCE // masks.size, "Adjusting for gaps"):
            w = design.unit_sums(masks[p, None] * design.weights * masks)
            self.sizes[:, p] = (w > 0).sum(axis=2), w.sum(axis=2), np.vecdot(w, w)
            own = rows.reshape(len(masks), blocks.k, -1)[p]
            self.products[p] = np.einsum(
                "pig,pig->pi", own, w[:, self.pattern] if len(masks) > 1 else w
            )
        self.totals, self.rows = rows.sum(axis=1), flips.compact(rows, use_vector())

    def sides(self, first: Ints, second: Ints) -> tuple[Ints, Ints]:
        """The two rows of each pair."""
        k = self.blocks.k
        return self.pattern[second] * k + first, self.pattern[first] * k + second

    def size(self, power: int, first: Ints, second: Ints) -> Floats:
        """For each pair, the sum over its units of this power of their weights."""
        return self.sizes[power, self.pattern[first], self.pattern[second]]

    def squares(self, a: Ints, b: Ints) -> Floats:
        """The sum of D^2 for these rows."""
        if self.of_bits and len(a) > 4 * len(self.rows):
            both = shared_counts(self.rows > 0, self.blocks.n_threads)
            return (both[a, a] + both[b, b] - 2 * both[a, b]).astype(float)
        parts = map_chunks(
            lambda i, j: flips.squares(self.rows, a[i:j], b[i:j], use_vector()),
            len(a),
            self.rows[0].nbytes / 8,
            "Comparing pairs",
            self.blocks.n_threads,
        )
        return np.concatenate(parts)

    def mean_square(self, squares: Floats | None) -> float:
        """v: the mean of D^2 over all pairs and their units. `squares` are theirs, if at hand."""
        if squares is None:
            squares = self.squares(*self.sides(*pairs_of(self.blocks.k, None, False)))
        tools = np.bincount(self.pattern)
        units = tools @ self.sizes[0] @ tools - tools @ self.sizes[0].diagonal()
        return float(2 * squares.sum() / max(units, 1))


def rank_difference_sums(
    blocks: Blocks, first: Ints, second: Ints
) -> tuple[Floats, Floats, Floats]:
    """For each pair: the sum of D, that of D^2, and the number of datasets that the two share."""
    d = _Differences(blocks, Design(np.ones(blocks.n), np.arange(blocks.n)), None)
    a, b = d.sides(first, second)
    return d.totals[a] - d.totals[b], d.squares(a, b), d.size(0, first, second)


class _Null(NamedTuple):
    """The largest statistic under each pattern of signs, in ascending order, with its chance."""

    maxima: Floats
    tails: Floats  # P(maximum >= each of them), followed by 0
    n_flips: int | None  # None if the distribution is exact

    @classmethod
    def of(cls, maxima: Floats, drawn: bool) -> "_Null":
        count = len(maxima)
        return cls(np.sort(maxima), np.arange(count, -1, -1) / count, count - 1 if drawn else None)

    def p_values(self, statistics: Floats) -> Floats:
        return self.tails[np.searchsorted(self.maxima, statistics - _ROUNDING)]

    def critical_value(self, alpha: float) -> float:
        """The largest statistic that is not significant."""
        return max(float(self.maxima[np.count_nonzero(self.tails > alpha) - 1]), 0.0)


def _mcnemar(discordant: int, scale: float, sides: int) -> _Null:
    """For two tools with scores of 0 or 1, the flips have the binomial distribution."""
    wins = np.arange((discordant + 1) // 2 if sides == 2 else 0, discordant + 1)
    tails = np.minimum(sides * special.bdtrc(wins - 1, discordant, 0.5), 1)
    return _Null((2.0 * wins - discordant).astype(float) * scale, np.append(tails, 0), None)


def _flipped(
    rows: Floats, a: Ints, b: Ints, scale: Floats, family: Family, draws: int, seed: int
) -> _Null:
    """The distribution of the largest of the statistics sum(rows[a] - rows[b]) * scale."""
    units, two_sided = rows.shape[1], family.sides == 2
    listed = units <= (draws + 1).bit_length()  # Flipping all units only mirrors a pattern.
    count = 2 ** (units - two_sided) if listed else draws + 1
    by_row = len(rows) * units + 2 * len(a) < len(a) * units
    pairs = flips.Pairs(rows, a, b, scale, two_sided, by_row, use_vector())
    step = min(max(_SUMS_AT_ONCE // len(rows), 16), _FLIPS_AT_ONCE) if by_row else _FLIPS_AT_ONCE
    # A stream takes as long to start as many patterns of a small table take to flip.
    work = len(a) + (len(rows) if by_row else len(a)) * units // 16
    step = max(step, _FLIPS_AT_ONCE * (_WORK_OF_A_STREAM // work))

    def patterns(start: int) -> Ints:
        size = min(step, count - start)
        if listed:
            return np.arange(start, start + size, dtype=np.uint64)[None]
        bits = np.random.SFC64([start, seed]).random_raw((-(-units // 64), size))
        if not start:
            bits[:, 0] = 0  # The first pattern flips nothing.
        return bits

    parts = map_chunks(
        lambda i, j: pairs.largest(np.concatenate([patterns(step * n) for n in range(i, j)], 1)),
        -(-count // step),
        step * pairs.cost,
        "Flipping signs",
        family.blocks.n_threads,
    )
    return _Null.of(np.concatenate(parts), not listed)


def _shares(blocks: Blocks) -> tuple[Floats | None, Mask]:
    """The scores, with gaps that are last at their worst, and the datasets on which they differ."""
    values, low, high = blocks.values, np.fmin.reduce(blocks.values), np.fmax.reduce(blocks.values)
    if (low < 0).any() or (high > 1).any():
        finite = values[np.isfinite(values)]
        if np.isinf(values).any() and (finite == finite[:1]).all():  # Only those gaps differ.
            return None, blocks.differ
        values = values.clip(0, 1)
    return values, low.clip(0, 1) < high.clip(0, 1)


def _accepted(
    d: _Differences, first: Ints, second: Ints, squares: Floats, critical: float
) -> tuple[Floats, Floats]:
    """The ends of the set of shifts for which T is at most c, around the mean of D.

    `squares` includes 4v. An end is infinite where the units are too few to bound it.
    """
    a, b = d.sides(first, second)
    weight, weight_squares = d.size(1, first, second), d.size(2, first, second)
    products = d.products.ravel()[a] - d.products.ravel()[b]
    with np.errstate(divide="ignore", invalid="ignore"):
        mean = (d.totals[a] - d.totals[b]) / weight
        # With x the distance from the mean, the set is curve x^2 + 2 slope x - spread <= 0.
        curve = weight**2 - critical**2 * weight_squares
        slope = critical**2 * (products - mean * weight_squares)
        spread = critical**2 * (squares - 2 * mean * products + mean**2 * weight_squares)
        root = np.sqrt(slope**2 + curve * spread)
        below, above = (np.where(x > 0, spread / x, np.inf) for x in (root - slope, root + slope))
    # Without a positive curve the set is two rays, of which one is enough only if 0 is outside.
    whole = (curve <= 0) & ((mean * weight) ** 2 <= critical**2 * squares)
    if not critical:
        return mean, mean
    return np.where(whole, -np.inf, mean - below), np.where(whole, np.inf, mean + above)


def _ranks(blocks: Blocks, weights: Floats, scores: Floats | None) -> tuple[Floats, Floats | None]:
    """The mean ranks that are printed and, for scores of 0 or 1, the shares that give them."""
    blocks.require_connected("Adjusted ranks")
    if scores is not None:
        shares = np.einsum("in,n", scores, weights) / np.einsum("n,n", np.ones(blocks.n), weights)
        shares = (adjusted_means(scores, weights) if np.isnan(shares).any() else shares).clip(0, 1)
        leads = (shares - shares.mean()) * (1 if blocks.higher_is_better else -1)
        return np.round((blocks.k + 1) / 2 - blocks.k / 2 * leads, 11), shares
    if (weights == 1).all():
        return adjusted_ranks(blocks), None
    return weighted_ranks(blocks, weights[None])[0], None


def has_binary_scores(values: Floats) -> bool:
    """Whether every score is 0 or 1."""
    return only_0_and_1(np.ravel(values))


def max_t_test(
    family: Family, design: Design, on_scores: bool, draws: int, seed: int
) -> PairwiseResult:
    """The test of a family of pairs. `on_scores` says that the scores are shares of 0s and 1s."""
    blocks, first, second = family.blocks, family.first, family.second
    scores, differ = _shares(blocks) if on_scores else (None, blocks.differ)
    on_scores = scores is not None
    ranks, shares = _ranks(blocks, design.weights, scores)
    d = _Differences(blocks, design, scores)
    a, b = d.sides(first, second)
    squares, of_all = (
        d.squares(a, b),
        family.control is None and 2 * len(a) == blocks.k**2 - blocks.k,
    )
    floor = 4 * d.mean_square(squares if of_all else None)
    # Few items may differ at all, and then the flips alone give intervals that are too short.
    guarded = on_scores and design.n_units == blocks.n
    squares += max(floor, 2.0 * guarded) or 1.0
    # A positive D says that the first tool is better, and `turn` makes the alternative positive.
    turn = (
        -1
        if family.sides == 1 and (family.alternative == "greater") != blocks.higher_is_better
        else 1
    )
    scale = turn / np.sqrt(squares)
    statistic = ((d.totals[a] - d.totals[b]) * scale).round(12)
    observed = abs(statistic) if family.sides == 2 else statistic

    # Flipping a unit on which no tools differ changes nothing.
    informative, tested = np.bincount(design.units, differ * design.weights) > 0, family.shared > 0
    single = on_scores and blocks.k == 2 and design.is_plain
    if mcnemar := bool(single and has_binary_scores(blocks.values.clip(0, 1))):
        null = _mcnemar(int(informative.sum()), abs(scale[0]), family.sides)
    elif informative.any() and tested.any():
        rows = d.rows if informative.all() else d.rows.compress(informative, axis=1)
        used = slice(None) if tested.all() else tested
        null = _flipped(rows, a[used], b[used], scale[used], family, draws, seed)
    else:
        null = _Null.of(np.zeros(1), False)
    del a, b, scale
    p, critical = null.p_values(observed), null.critical_value(family.alpha)
    if guarded:
        least = -special.ndtri(family.alpha / family.sides)
        if not mcnemar:
            p = np.maximum(p, family.sides * special.ndtr(-observed))
        if not (mcnemar and p[0] <= family.alpha and observed[0] <= least):
            critical = max(critical, least)

    lower = np.full((blocks.k, blocks.k), np.nan)
    np.fill_diagonal(lower, 0)
    unit, widest = (blocks.k / 2, blocks.k / 2) if on_scores else (1, blocks.k - 1)
    for part in batches(len(p), _PAIRS_AT_ONCE, "Finding intervals"):
        i, j = first[part], second[part]
        printed = ranks[j] - ranks[i]
        p[part][(turn * statistic[part] * printed <= 0) & (observed[part] > 0)] = 1
        low, high = _accepted(d, i, j, squares[part], critical)
        kept = np.where(p[part] <= family.alpha, printed, 0)
        low = np.minimum.reduce([unit * low, printed, kept]).clip(-widest)
        high = np.maximum.reduce([unit * high, printed, kept]).clip(max=widest)
        if family.sides == 2 or turn < 0:
            lower[j, i] = np.where(tested[part], -high, np.nan)
        if family.sides == 2 or turn > 0:
            lower[i, j] = np.where(tested[part], low, np.nan)
    if family.sides == 1:
        lower[np.isnan(lower) & ~np.isnan(lower.T)] = -widest

    units = d.size(0, first, second)
    smallest = np.maximum(
        np.minimum(family.sides * 0.5**units, 1), 1 / ((null.n_flips or np.inf) + 1)
    )
    statistic *= turn
    result = family.result(
        "exact" if null.n_flips is None else "permutation",
        family.matrix(statistic, -statistic),
        p,
        lambda: smallest,
    )
    details = SignFlips(
        mean_ranks=ranks,
        shares=shares,
        critical_value=critical,
        n_resamples=null.n_flips,
        seed=seed,
        is_mcnemar=mcnemar,
        weights=None if (design.weights == 1).all() else design.weights,
        units=None if design.n_units == blocks.n else design.units,
    )
    return replace(result, flips=details, rank_lower=lower)


def design_of(blocks: Blocks, groups: Any = None, weights: Any = None) -> Design:
    """The design from one group and one weight for each dataset, in order or by name."""
    labels = blocks.datasets
    if groups is not None:
        entries = checks.per_label(groups, labels, "groups", "dataset")
        if any(entry is None or entry != entry for entry in entries):
            raise BeamError("groups must give a group for every dataset.")
        labels = tuple(map(str, entries))
    if weights is None:
        return Design.of(labels)
    given = np.array(
        [
            checks.real(x, "A weight")
            for x in checks.per_label(weights, blocks.datasets, "weights", "dataset")
        ]
    )
    if (given <= 0).any():
        raise BeamError("weights must be positive. Leave out the datasets that should not count.")
    return Design.of(labels, given)


@shared_parameters
def max_t(
    scores: Numbers,
    *,
    higher_is_better: bool = True,
    alpha: float = 0.05,
    control: Label | None = None,
    alternative: str = "two-sided",
    groups: Labels | Mapping[str, Label] | None = None,
    weights: Numbers | Mapping[str, float] | None = None,
    n_resamples: int = 9999,
    seed: checks.Seed = 0,
    tool_names: Labels | None = None,
    tools_in: str = "rows",
    tool: str | None = None,
    dataset: str | None = None,
    score: str | None = None,
    n_threads: int | None = None,
) -> PairwiseResult:
    """Test which tools differ in their expected ranks, for all pairs at once.

    Parameters
    ----------
    scores : array_like or DataFrame of shape (n_tools, n_datasets)
        The scores, with NaN for a gap.
    {higher_is_better}
    {alpha}
    {control}
    {alternative}
    groups : sequence or mapping, optional
        The group of each dataset. Whole groups, and not single datasets, are then taken as
        independent.
    weights : sequence or mapping, optional
        A positive weight for each dataset.
    n_resamples : int, default 9999
        The number of random patterns of signs. If there are no more than that, all are listed,
        and the p-values are exact.
    {seed}
    {tool_names}
    {tools_in}
    {columns}
    {n_threads}

    Returns
    -------
    PairwiseResult
        The p-values, the simultaneous intervals for the differences of mean ranks, the groups of
        tools that do not differ, and each tool's possible positions. These always agree.

    Notes
    -----
    This is a single-step max-T test. On each dataset, D is the difference of the two tools' ranks;
    with gaps, the two are compared only through rivals that both met. A pair's statistic is
    ``|sum(D)| / sqrt(sum(D**2) + 4 v)``, where v is the mean of ``D**2`` over all pairs. Its
    p-value is the share of the patterns of flipped signs, the same for all pairs, in which the
    largest statistic reaches its own. Fewer than six datasets cannot give a two-sided p below 0.05.

    If every score is 0 or 1, D is the difference of the scores, and `estimate`, `lower` and
    `upper` are the difference of the shares and its interval. For two tools this is McNemar's
    exact test.

    Gaps must not depend on the results that they hide. The product of the numbers of tools,
    datasets and distinct patterns of gaps may be at most 100 million.

    References
    ----------
    Westfall, P. H. and Young, S. S. (1993). Resampling-Based Multiple Testing: Examples and
    Methods for p-Value Adjustment. Wiley.

    Examples
    --------
    >>> result = max_t([[0.9] * 10, [0.8, 0.7] * 5, [0.7, 0.8] * 5], tool_names=["A", "B", "C"])
    >>> result.groups
    (('A',), ('B', 'C'))
    >>> result.position_from.tolist(), result.position_to.tolist()
    ([1, 2, 2], [1, 3, 3])
    """
    draws, entropy = checks.resamples(n_resamples), checks.seed(seed)
    blocks = read_blocks(
        scores, higher_is_better, tool_names, tools_in, n_threads, columns=(tool, dataset, score)
    )
    family = Family("max_t", blocks, "none", alpha, control, alternative)
    design, binary = design_of(blocks, groups, weights), has_binary_scores(blocks.values)
    return announce(max_t_test(family, design, binary, draws, entropy))
