"""The pairs that are tested together, and the steps that all pairwise tests share."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from beam._core import checks
from beam._core.errors import Note
from beam._core.parallel import map_chunks
from beam._core.text import listed, plural
from beam._core.types import Floats, Ints, Mask
from beam.stats._adjust import adjustment_name, p_adjust
from beam.stats._blocks import Blocks
from beam.stats._htest import (
    ALTERNATIVES,
    FEWEST_FOR_TWO_TOOLS,
    name_of_test,
    rough_approximation,
    toward,
)
from beam.stats._pairs import TEST_NAMES, PairwiseResult, pair_sizes, pairs_of


class Family:
    """All pairs of tools, or each tool against a control."""

    def __init__(
        self,
        test: str,
        blocks: Blocks,
        adjust: object,
        alpha: object,
        control: object = None,
        alternative: object = "two-sided",
    ) -> None:
        self.test, self.blocks = test, blocks
        self.adjust = adjustment_name(adjust, "adjust")
        self.alpha = checks.probability(alpha, "alpha")
        self.alternative = checks.choice(alternative, ALTERNATIVES, "alternative")
        self.sides = 2 if self.alternative == "two-sided" else 1
        self.control = None if control is None else checks.position(control, blocks.tools, "tool")
        self.first, self.second = pairs_of(blocks.k, self.control, self.sides == 1)
        self.notes: list[Note] = []

    @cached_property
    def sizes(self) -> Ints:
        """Tool by tool: the number of datasets on which the two can be compared."""
        return pair_sizes(self.blocks)

    @cached_property
    def shared(self) -> Ints:
        """The number of datasets of each pair."""
        return self.sizes.take(self.first * self.blocks.k + self.second).astype(np.int32)

    def p_values(self, tail: Callable[[Any], Any], excess: Any) -> Floats:
        """P-values from a statistic that is symmetric about 0, where tail(x) is P(X >= x).

        `excess` is positive if the first tool has the higher scores.
        """
        return np.minimum(self.sides * tail(toward(excess, self.alternative)), 1.0)

    def rank_excess(self, rank_differences: Floats) -> Floats:
        """Differences of ranks, in which the best is lowest, with the sign of those of scores."""
        return -rank_differences if self.blocks.higher_is_better else rank_differences

    def rank_sum_differences(self) -> Floats:
        """Each pair's difference of rank sums, for a test that needs a complete table."""
        if self.blocks.has_gaps:
            self.blocks.require_complete(
                f"The {TEST_NAMES[self.test]}",
                f"Use {name_of_test('max_t')}, {name_of_test('wilcoxon')} or "
                f"{name_of_test('sign')}, which test each pair on the datasets that it shares, or "
                "use a complete block.",
            )
        sums = self.blocks.totals[0]
        return (sums[self.first] - sums[self.second]) / 2

    def doubt_two_tools(self) -> None:
        """Note that with two tools a normal approximation stands in for the sign test."""
        informative = self.blocks.totals[1] // 2  # An untied pair has the centred ranks -1 and 1.
        if self.blocks.k == 2 and 0 < informative < FEWEST_FOR_TWO_TOOLS:
            advice = f"Use {name_of_test('sign')}, which is exact."
            self.notes += rough_approximation(2, informative, advice)

    def matrix(self, forward: Any, backward: Any, diagonal: float = 0.0) -> Floats:
        """One value per pair as a matrix. `backward` goes into the mirrored cells."""
        out = np.full((k := self.blocks.k) * k, np.nan)
        out[:: k + 1] = diagonal
        out[self.second * k + self.first] = backward
        out[self.first * k + self.second] = forward
        return out.reshape(k, k)

    def in_chunks(
        self, test: Callable[[slice], tuple[Floats | Ints, Floats | Ints, Floats]], cost: float
    ) -> tuple[Floats, Floats]:
        """The matrix of statistics and the p-values, with a few pairs in memory at a time.

        `test` gives the statistic, the mirrored statistic and the p-value of some of the pairs.
        """
        statistic, p = np.full((self.blocks.k,) * 2, np.nan), np.empty(len(self.first))
        np.fill_diagonal(statistic, 0)
        shared = self.shared

        def fill(start: int, stop: int) -> None:
            part = slice(start, stop)
            i, j, apart = self.first[part], self.second[part], shared[part] == 0
            forward, backward, p[part] = test(part)
            statistic[i, j] = np.where(apart, math.nan, forward)
            statistic[j, i] = np.where(apart, math.nan, backward)

        map_chunks(fill, len(p), cost, "Testing pairs", self.blocks.n_threads)
        return statistic, p

    def named(self, chosen: Mask) -> str:
        """The first few of the chosen pairs, by name."""
        tools, rows = self.blocks.tools, np.flatnonzero(chosen)
        shown = [f"{tools[self.first[row]]} vs {tools[self.second[row]]}" for row in rows[:5]]
        return listed([*shown, f"{len(rows) - 5:,} more"] if len(rows) > 5 else shown)

    def _p_matrix(self, p: Floats) -> Floats:
        return self.matrix(p, p if self.sides == 2 else math.nan, 1.0)

    def result(
        self,
        method: str,
        statistic: Floats,
        p: Floats,
        smallest_p: Callable[[], Floats | float] = float,
        *,
        df: int | None = None,
        critical_difference: float | None = None,
        zero_method: str = "wilcox",
    ) -> PairwiseResult:
        """Adjust and label one p-value per pair. `smallest_p` gives the least that each can get."""
        blocks, apart = self.blocks, self.shared == 0
        if count := int(apart.sum()):
            p[apart] = math.nan
            text = (
                f"{plural(count, 'pair')} of tools {'shares' if count == 1 else 'share'} no "
                "dataset and cannot be tested, which is no evidence that they are alike: "
                f"{self.named(apart)}."
            )
            self.notes.append(Note("pairs_share_no_dataset", text, n_pairs=count))
        self.notes += power_note(self, np.where(np.isnan(p), math.nan, smallest_p()))
        raw = self._p_matrix(p)
        return PairwiseResult(
            test=self.test,
            statistic=statistic,
            p_value=raw if self.adjust == "none" else self._p_matrix(p_adjust(p, self.adjust)),
            p_unadjusted=raw,
            n=self.sizes,
            method=method,
            adjust=self.adjust,
            alpha=self.alpha,
            control=None if self.control is None else blocks.tools[self.control],
            tool_names=blocks.tools,
            warnings=tuple(self.notes),
            alternative=self.alternative,
            blocks=blocks,
            df=df,
            critical_difference=critical_difference,
            zero_method=zero_method,
        )


def power_note(family: Family, smallest_p: Floats) -> list[Note]:
    """A note if the least p-values that the pairs can get stay above alpha once adjusted."""
    n_tests = int(np.count_nonzero(~np.isnan(smallest_p)))
    times = 1 if family.adjust == "none" else n_tests * (1 + math.log(n_tests or 1))  # at most
    if not n_tests or np.fmax.reduce(smallest_p) * times <= family.alpha:
        return []
    hopeless = p_adjust(smallest_p, family.adjust) > family.alpha
    if not (count := int(hopeless.sum())):
        return []
    if count == n_tests:
        text = (
            f"No pair can reach alpha = {family.alpha:g} with so few independent datasets, "
            "whatever the scores, so finding no difference says nothing."
        )
        if family.test != "max_t" and family.shared.max() >= 6 and family.alpha >= 0.05:
            text += f" Use {name_of_test('max_t')}, for which six datasets can be enough."
    else:
        text = (
            f"{plural(count, 'pair')} of tools {'shares' if count == 1 else 'share'} too few "
            f"datasets to reach alpha = {family.alpha:g}, whatever the scores: "
            f"{family.named(hopeless)}."
        )
    methods = (
        f"{'Here' if count == n_tests else f'For {count:,} of the pairs'} the datasets were too "
        "few for any outcome to be significant, so the absence of a difference is uninformative."
    )
    return [Note("cannot_reach_alpha", text, methods=methods, n_pairs=count)]
