"""The result of a test of pairs, with its estimates and its groups of tools."""

import functools
from dataclasses import KW_ONLY, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import special

from beam._core.errors import collecting, find_note
from beam._core.parallel import BATCH_CELLS, batches, map_chunks, use_vector
from beam._core.result import BaseResult, record, source
from beam._core.table import Table
from beam._core.text import number, plural
from beam._core.types import Floats, Ints, Mask, Names
from beam._ext import paired, walsh
from beam.stats._adjust import ADJUSTMENTS
from beam.stats._blocks import Blocks
from beam.stats._bootstrap import Design
from beam.stats._bradley_terry import adjusted_ranks
from beam.stats._htest import P_VALUE_METHODS
from beam.stats._mean_intervals import paired_errors
from beam.stats._summaries import weighted_means

EFFECTS = ("estimate", "lower", "upper", "effect_size")
RANK_COLUMNS = ("rank_difference", "rank_lower", "rank_upper")
# By the method of the p-values, the most differences for which the distribution is exact.
MOST_EXACT = {"mixed": 49, "exact": 1000, "normal": 0}


@functools.lru_cache(maxsize=32)
def _exact_depths(most: int, tail: float) -> Ints:
    """For each n up to `most`, how many values v have P(V <= v) < tail.

    The limits of the interval are the Walsh averages at that depth from either end.
    """
    depths, mass = np.zeros(most + 1, np.int64), np.eye(1, most * (most + 1) // 2 + 1)[0]
    for n in range(1, most + 1):
        live = mass[: n * (n + 1) // 2 + 1]
        live[n:] += live[:-n].copy()
        live /= 2
        depths[n] = np.searchsorted(np.cumsum(live), tail)
    return depths


def effect_sizes(
    blocks: Blocks,
    first: Ints,
    second: Ints,
    alpha: float,
    alternative: str,
    pratt: bool,
    most_exact: int | None,
) -> Floats:
    """One row for each of EFFECTS and one column per pair. `pratt` keeps differences of zero.

    If `most_exact` is None, only the rank-biserial correlation is filled in.
    """
    tail = alpha / 2 if alternative == "two-sided" else alpha
    depths, z = _exact_depths(min(most_exact or 0, blocks.n), tail), -special.ndtri(tail)
    out, vector = np.empty((len(EFFECTS), len(first))), use_vector()

    def fill(start: int, stop: int) -> None:
        rows = blocks.paired(first[start:stop], second[start:stop])
        limits, ranks = np.empty((stop - start, 3)), np.empty((stop - start, 5))
        if most_exact is not None:
            walsh.hodges_lehmann(*rows, pratt, depths, z, limits)
        paired.signed_ranks(*rows, 0, pratt, 0, vector, ranks)
        out[:3, start:stop] = limits.T
        positive, negative = ranks[:, 0], ranks[:, 1]
        out[3, start:stop] = (positive - negative) / np.maximum(positive + negative, 1)

    map_chunks(fill, len(first), 300 * blocks.n, "Estimating differences", blocks.n_threads)
    return out


def mean_differences(
    blocks: Blocks, first: Ints, second: Ints, design: Design, alpha: float, alternative: str
) -> Floats:
    """As `effect_sizes`, for weights or groups: the weighted means, with t intervals."""
    tail, out = alpha / (1 + (alternative == "two-sided")), np.full((4, len(first)), np.nan)
    for part in batches(len(first), BATCH_CELLS // blocks.n, "Estimating differences"):
        table, a, b = blocks.paired(first[part], second[part])
        with np.errstate(invalid="ignore"):
            d = np.where(table[a] == table[b], 0, table[a] - table[b])
        d[np.isinf(d).any(axis=1)] = np.nan  # A failure without a number leaves no mean.
        means, df = weighted_means(d, design.weights[None])[0], design.effective_sizes(d == d) - 1
        half = special.stdtrit(np.maximum(df, 1), 1 - tail) * paired_errors(d, design, False)
        half[np.isnan(half)] = np.inf
        out[:3, part] = means, means - half, means + half
    return out


def _members(bits: int) -> list[int]:
    """The places of the bits that are set."""
    raw = np.frombuffer(bits.to_bytes(bits.bit_length() // 8 + 1, "little"), np.uint8)
    return np.flatnonzero(np.unpackbits(raw, bitorder="little")).tolist()


def _runs(alike: Mask) -> list[tuple[int, ...]] | None:
    """The cliques, if they are runs of neighbours in the order, as they are for mean ranks."""
    positions = np.arange(len(alike))
    ends = positions + np.triu(alike, 1).sum(axis=1)
    if (np.diff(ends) < 0).any() or np.triu(alike != (positions <= ends[:, None]), 1).any():
        return None
    return [tuple(range(i, ends[i] + 1)) for i in np.flatnonzero(np.diff(ends, prepend=-1))]


def _cliques(alike: Mask, most: int) -> list[tuple[int, ...]]:
    """Bron and Kerbosch's search with a pivot, on bit sets."""
    rows = np.packbits(alike & ~np.eye(len(alike), dtype=bool), axis=1, bitorder="little")
    neighbours = [int.from_bytes(row.tobytes(), "little") for row in rows]
    found: list[tuple[int, ...]] = []
    stack = [(0, (1 << len(alike)) - 1, 0)]
    while stack and len(found) <= most:
        clique, candidates, excluded = stack.pop()
        reach = {
            v: (neighbours[v] & candidates).bit_count() for v in _members(candidates | excluded)
        }
        size = candidates.bit_count()
        if any(reach[v] == size for v in _members(excluded)):
            continue
        # A candidate that is linked to all the others is in every clique from here on.
        for v in [v for v in _members(candidates) if reach[v] == size - 1]:
            clique |= 1 << v
            candidates ^= 1 << v
            excluded &= neighbours[v]
        if not candidates:
            found += [] if excluded else [tuple(_members(clique))]
            continue
        pivot = max(_members(candidates | excluded), key=reach.__getitem__)
        for v in _members(candidates & ~neighbours[pivot]):
            stack.append((clique | 1 << v, candidates & neighbours[v], excluded & neighbours[v]))
            candidates, excluded = candidates ^ 1 << v, excluded | 1 << v
    return sorted(found)


def maximal_groups(alike: Mask, order: Ints, most: int) -> list[tuple[int, ...]]:
    """The maximal cliques of the graph `alike`, in `order`. The search stops once past `most`."""
    ordered, tools = alike[order][:, order], order.tolist()
    cliques = _runs(ordered) or _cliques(ordered, most)
    return [tuple(map(tools.__getitem__, clique)) for clique in cliques]


TEST_NAMES = {
    "max_t": "Max-T sign-flip test",
    "nemenyi": "Nemenyi test",
    "conover": "Conover test",
    "dunn": "Dunn test of mean ranks",
    "exact_rank_sums": "Exact test of rank sums",
    "wilcoxon": "Wilcoxon signed-rank test",
    "sign": "Sign test",
}


def pairs_of(k: int, control: int | None, one_sided: bool) -> tuple[Ints, Ints]:
    """The indices of the first and of the second tool in each pair of a family."""
    tools = np.arange(k, dtype=np.int64)
    if control is not None:
        return np.delete(tools, control), np.full(k - 1, control, np.int64)
    chosen = tools[:, None] != tools if one_sided and k > 2 else tools[:, None] < tools
    return np.repeat(tools, chosen.sum(axis=1)), np.broadcast_to(tools, (k, k))[chosen]


def pair_sizes(blocks: Blocks) -> Ints:
    """The number of datasets on which each two tools can be compared.

    In a table that knows its runs, two tools can both have a dataset and yet share no run on it.
    """
    if type(blocks) is Blocks:
        return blocks.shared
    points = blocks.points()[0]
    sizes = np.floor_divide(points + points.T, 2, dtype=np.int64)
    np.fill_diagonal(sizes, blocks.shared.diagonal())
    return sizes


@record
class SignFlips:
    """What is particular to a max-T test."""

    mean_ranks: Floats
    shares: Floats | None  # if the test is of scores of 0 or 1
    critical_value: float
    n_resamples: int | None  # None if the p-values are exact
    seed: int
    is_mcnemar: bool
    weights: Floats | None
    units: Ints | None  # the group of each dataset


_MOST_GROUPS = 1000


@record
class PairwiseResult(BaseResult):
    """The result of a pairwise test. Matrices are tool by tool, in the order of `tool_names`.

    The effect sizes, `estimate`, `lower`, `upper` and `effect_size`, describe the differences in
    the units of the scores, and carry no verdict. They are computed on first use. With weights or
    groups, the estimate is the weighted mean difference, and there is no `effect_size`.

    Attributes
    ----------
    test : str
        The test, as the `posthoc` argument of `beam.compare` names it.
    statistic : ndarray
        The statistic of the row's tool against the column's.
    df : int or None
        The degrees of freedom of Conover's test.
    p_value : ndarray
        The adjusted p-values. The diagonal is 1, and a pair that was not tested has NaN.
    p_unadjusted : ndarray
        The p-values before adjustment. Those of the max-T test and of Nemenyi's are simultaneous
        as they stand.
    n : ndarray
        The number of datasets that each pair shares.
    method : str
        How the p-values were found.
    adjust : str
        The adjustment for multiple comparisons.
    alpha : float
        The significance level. The intervals have the level 1 - alpha.
    control : str or None
        The tool that each of the others was compared with.
    critical_difference : float or None
        For Nemenyi's test, the least significant difference of mean ranks.
    tool_names : tuple of str
        The names of the tools.
    alternative : str
        With ``"greater"``, ``p_value[i, j]`` asks whether tool i has higher scores than tool j, and
        with ``"less"`` whether it has lower ones. Each tool is tested against the control, or the
        first of two tools against the second. Otherwise the family holds both orders of each pair,
        so that the order of the table does not matter.
    zero_method : str
        ``"wilcox"`` if differences of zero are left out of the effect sizes, and ``"pratt"`` if
        they are kept.
    ratios : bool
        Whether the scores are logarithms, so that the estimates are given as ratios.
    rank_lower : ndarray or None
        For the max-T test, the lower limit of the simultaneous interval for `rank_difference`.
    """

    test: str
    statistic: Floats
    df: int | None
    p_value: Floats
    p_unadjusted: Floats
    n: Ints
    method: str
    adjust: str
    alpha: float
    control: str | None
    critical_difference: float | None
    tool_names: Names
    warnings: tuple[str, ...]
    alternative: str = "two-sided"
    zero_method: str = "wilcox"
    ratios: bool = False
    test_drops_zeros: bool = False  # whether Wilcoxon's test did, although the effect sizes do not
    flips: SignFlips | None = None
    rank_lower: Floats | None = None
    _: KW_ONLY
    blocks: Blocks = source()
    _stored_effects: Floats | None = field(kw_only=True, default=None)

    kind = "pairwise"

    @cached_property
    def pairs(self) -> tuple[Ints, Ints]:
        """The indices of the first and of the second tool in each pair of the family."""
        control = None if self.control is None else self.tool_names.index(self.control)
        return pairs_of(len(self.tool_names), control, self.alternative != "two-sided")

    @cached_property
    def wins(self) -> Ints:
        """The number of datasets on which the row's tool has the better score."""
        return self.blocks.wins().astype(np.int64)

    @property
    def losses(self) -> Ints:
        """The number of datasets on which the row's tool has the worse score."""
        return self.wins.T

    @property
    def ties(self) -> Ints:
        """The number of datasets on which the two tools have the same score."""
        return self.n - self.wins - self.losses

    @property
    def simultaneous(self) -> bool:
        """Whether the p-values hold for all pairs at once without an adjustment."""
        return self.test in ("max_t", "nemenyi")

    @property
    def significant(self) -> Mask:
        """Whether a test of the pair has p <= alpha. False is no verdict if none was made."""
        rejected = self.p_value <= self.alpha
        return rejected if self.alternative == "two-sided" else rejected | rejected.T

    @cached_property
    def lead(self) -> Floats:
        """A matrix that is positive where the statistic favours the row's tool."""
        if self.simultaneous:
            return self.rank_difference
        if self.test in ("wilcoxon", "sign"):
            excess = self.statistic - self.statistic.T
            return excess if self.blocks.higher_is_better else -excess
        return -self.statistic

    @cached_property
    def better(self) -> Mask:
        """Whether the row's tool is significantly better than the column's."""
        significant = self.significant
        return significant & (self.lead > 0) if significant.any() else significant

    @property
    def significant_wins(self) -> Ints:
        """For each tool, the number of tools that it is significantly better than."""
        return self.better.sum(axis=1)

    @cached_property
    def mean_ranks(self) -> Floats:
        """The tools' mean ranks, adjusted if there are gaps; 1 is best."""
        if self.flips:
            return self.flips.mean_ranks
        with collecting():
            return adjusted_ranks(self.blocks)

    @property
    def rank_difference(self) -> Floats:
        """The column's mean rank less the row's, which is positive if the row's tool is better."""
        return self.mean_ranks[None] - self.mean_ranks[:, None]

    @property
    def rank_upper(self) -> Floats | None:
        """For the max-T test, the upper limit of the interval for `rank_difference`."""
        return None if self.rank_lower is None else 0.0 - self.rank_lower.T

    @property
    def shares(self) -> Floats | None:
        """Each tool's share of scores of 1, if the max-T test was made on scores of 0 or 1."""
        return self.flips.shares if self.flips else None

    @property
    def design(self) -> Design | None:
        """The weights and the groups of the datasets, if the test has any."""
        if not (flips := self.flips) or flips.weights is flips.units is None:
            return None
        n = self.blocks.n
        weights = np.ones(n) if flips.weights is None else flips.weights
        return Design(weights, np.arange(n) if flips.units is None else flips.units)

    @property
    def position_from(self) -> Ints:
        """Each tool's best possible position: 1 plus the number of tools that are better."""
        return 1 + self.better.sum(axis=0)

    @property
    def position_to(self) -> Ints:
        """Each tool's worst possible position."""
        return len(self.tool_names) - self.significant_wins

    @cached_property
    def groups(self) -> tuple[Names, ...]:
        """The maximal sets of tools in which every pair was tested and none differs, best first.

        There are none with a control or one-sided tests, or if they would be more than 1,000.
        """
        if self.control is not None or self.alternative != "two-sided":
            return ()
        order = self.blocks.best_first(self.mean_ranks)
        found = maximal_groups(self.p_value > self.alpha, order, _MOST_GROUPS)
        named = (tuple(self.tool_names[i] for i in group) for group in found)
        return () if len(found) > _MOST_GROUPS else tuple(named)

    @property
    def n_hopeless(self) -> int:
        """The number of pairs that share too few datasets for any scores to be significant."""
        note = find_note(self.warnings, "cannot_reach_alpha")
        return note.data["n_pairs"] if note else 0

    @property
    def most_exact(self) -> int:
        """The number of differences up to which signed ranks get their exact distribution."""
        return MOST_EXACT[self.method if self.test == "wilcoxon" else "mixed"]

    def rank_columns(self, first: Ints, second: Ints) -> list[Floats]:
        """For these pairs of a max-T test, `rank_difference` and its two limits."""
        if (lower := self.rank_lower) is None:
            return []
        difference = (self.mean_ranks[second] - self.mean_ranks[first]).round(11)
        return [difference, lower[first, second], 0.0 - lower[second, first]]

    def _effects_of(self, first: Ints, second: Ints) -> Floats:
        pratt = self.zero_method == "pratt"
        most_exact = self.most_exact if self.shares is None else None
        given = self.blocks, first, second
        if self.shares is None and (design := self.design):
            found = mean_differences(*given, design, self.alpha, self.alternative)
        else:
            found = effect_sizes(*given, self.alpha, self.alternative, pratt, most_exact)
        if self.alternative != "two-sided":
            greater = self.alternative == "greater"
            found[EFFECTS.index("upper" if greater else "lower")] = np.inf if greater else -np.inf
        if self.shares is not None:
            unit = (2 if self.blocks.higher_is_better else -2) / self.blocks.k
            ends = np.sort(unit * np.array(self.rank_columns(first, second)[1:]), axis=0)
            found[:3] = np.round([self.shares[first] - self.shares[second], *ends], 12) + 0.0
        found[:, self.n[first, second] == 0] = np.nan
        if self.ratios:
            with np.errstate(over="ignore"):
                np.exp(found[:3], out=found[:3])
        return found

    @cached_property
    def _effects(self) -> Floats:
        stored = self._stored_effects
        return self._effects_of(*self.pairs) if stored is None else stored

    def _effect_matrix(self, name: str, mirror: str) -> Floats:
        forward, backward = (self._effects[EFFECTS.index(x)] for x in (name, mirror))
        as_ratio = self.ratios and name != "effect_size"
        out = np.full(self.n.shape, np.nan)
        np.fill_diagonal(out, float(as_ratio))
        with np.errstate(divide="ignore"):
            out.T[self.pairs] = 1 / backward if as_ratio else -backward
        out[self.pairs] = forward
        return out

    @cached_property
    def estimate(self) -> Floats:
        """The row's score minus, or over, the column's: Hodges-Lehmann's estimate, or of shares."""
        return self._effect_matrix("estimate", "estimate")

    @cached_property
    def lower(self) -> Floats:
        """The lower limit of the confidence interval of `estimate`."""
        return self._effect_matrix("lower", "upper")

    @cached_property
    def upper(self) -> Floats:
        """The upper limit of the confidence interval of `estimate`."""
        return self._effect_matrix("upper", "lower")

    @cached_property
    def effect_size(self) -> Floats:
        """The rank-biserial correlation; 1 if the row's tool always has the higher score."""
        return self._effect_matrix("effect_size", "effect_size")

    def title(self) -> str:
        if self.flips and self.flips.is_mcnemar:
            return "McNemar's exact test"
        if self.simultaneous or len(self.pairs[0]) == 1:
            return TEST_NAMES[self.test]
        return f"{TEST_NAMES[self.test]}, {ADJUSTMENTS[self.adjust]} adjustment"

    def name_in_prose(self) -> str:
        """'the max-T sign-flip test'."""
        title = self.title().replace(", ", " with ")
        if self.flips and self.flips.is_mcnemar:
            return title
        eponymous = self.test not in ("max_t", "sign", "exact_rank_sums")
        return f"the {title if eponymous else title[0].lower() + title[1:]}"

    def sides_text(self) -> str:
        """The alternative hypothesis, in words."""
        if self.alternative == "two-sided":
            return self.alternative
        first = self.tool_names[self.pairs[0][0]] if len(self.pairs[0]) == 1 else "tool A"
        way = "higher" if self.alternative == "greater" else "lower"
        return f"one-sided, for {way} scores of {first}"

    def method_text(self) -> str:
        """How the p-values were found, in words."""
        if self.flips and self.flips.n_resamples:
            return f"{self.flips.n_resamples:,} random flips, seed {self.flips.seed}"
        return P_VALUE_METHODS[self.method]

    def verdict(self) -> str:
        """A sentence that counts the pairs that differ."""
        p = self.p_value[self.pairs]
        tested, found = int((~np.isnan(p)).sum()), int((p <= self.alpha).sum())
        if not tested:
            return "No pair could be tested."
        against = "" if self.control is None else f" against {self.control}"
        if self.alternative == "two-sided":
            text = f"{found:,} of {plural(tested, 'tested pair')}{against} differ"
        else:
            text = f"{found:,} of {plural(tested, 'test')}{against} ({self.sides_text()}) reject"
        text += f"{'s' if found == 1 else ''} at alpha = {self.alpha:g}"
        if self.critical_difference is not None:
            text += f"; the critical difference of mean ranks is {number(self.critical_difference)}"
        return text + "."

    def effects_text(self) -> str:
        """What the estimates and their limits are, in words."""
        what = "tool A over tool B" if self.ratios else "tool A minus tool B"
        ties = "" if self.zero_method == "pratt" else ", ties left out"
        level = f"{100 * (1 - self.alpha):g}%"
        sided = "" if self.alternative == "two-sided" else " one-sided"
        if self.shares is not None:
            return (
                f"the share of {what.replace('minus', 'minus that of')}, with simultaneous{sided} "
                f"{level} limits"
            )
        if self.design:
            return f"weighted means, {what}, with pointwise{sided} {level} limits"
        return f"Hodges-Lehmann, {what}{ties}, with pointwise{sided} {level} limits"

    def facts(self) -> list[str]:
        return [
            f"data: {self.blocks.size_text()}; {self.blocks.direction_text()}",
            f"p-values: {self.sides_text()}, {self.method_text()}",
            f"estimates: {self.effects_text()}",
        ]

    def findings(self) -> list[str]:
        return [self.verdict()]

    def figures(self) -> list[str]:
        return ["critical_difference", "pairwise", *self.blocks.gap_figures]

    def main_table(self, rows: Ints | None = None, name: str = "Pairs") -> Table:
        """The table of all pairs, or of those at the positions `rows` in `pairs`."""
        chosen = slice(None) if rows is None else rows
        pairs = i, j = self.pairs[0][chosen], self.pairs[1][chosen]
        at_hand = rows is None or self._stored_effects is not None or "_effects" in vars(self)
        effects = self._effects[:, chosen] if at_hand else self._effects_of(i, j)
        names, p = np.array(self.tool_names, dtype=object), self.p_value[pairs]
        n, wins, losses = self.n[pairs], self.wins[pairs], self.losses[pairs]
        better = np.where(p <= self.alpha, names[np.where(self.better[pairs], i, j)], "")
        columns = {
            "tool_a": names[i],
            "tool_b": names[j],
            "n": n,
            "wins": wins,
            "ties": n - wins - losses,
            "losses": losses,
            "statistic": self.statistic[pairs],
            "p_unadjusted": self.p_unadjusted[pairs],
            "p_value": p,
            "significant": np.where(np.isnan(p), None, p <= self.alpha),  # type: ignore[call-overload]
            "better": better,
            **dict(zip(RANK_COLUMNS, self.rank_columns(i, j), strict=False)),
            **dict(zip(EFFECTS, effects, strict=True)),
        }
        adjusted = "adjusted" if self.adjust != "none" or self.simultaneous else "not adjusted"
        title = f"{name} (the p-value is {adjusted}; wins, ties and losses are those of tool A)"
        headings = {"p_unadjusted": "Simultaneous p"} if self.simultaneous else {}
        return Table(title, columns, headings | ({"estimate": "Ratio"} if self.ratios else {}))

    def brief_table(self, rows: Ints | None = None, name: str = "Pairs") -> Table:
        """`main_table` with the columns that a reader needs."""
        table = self.main_table(rows, name)
        ranks = RANK_COLUMNS if self.flips and self.shares is None else ()
        names = (
            "tool_a",
            "tool_b",
            "n",
            "wins",
            "ties",
            "losses",
            *EFFECTS[:3],
            *ranks,
            "p_value",
            "better",
        )
        return replace(table, columns={column: table.columns[column] for column in names})

    def tables(self) -> list[Table]:
        return [self.brief_table() if self.flips else self.main_table()]

    def _exported(self) -> dict[str, Any]:
        derived = ("wins", "ties", "losses", "significant_wins", *EFFECTS)
        return super()._exported() | {name: getattr(self, name) for name in derived}
