"""The result of `compare`."""

from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from typing import Any, Self

import numpy as np

from beam import stats
from beam._core.codec import decode_record, public_fields
from beam._core.errors import collecting, find_note, methods_of
from beam._core.result import BaseResult, describe, record
from beam._core.table import Table
from beam._core.text import listed, number, p_marked, plural, written
from beam._core.types import Floats, Ints, Names
from beam.analysis._cautions import Lead, fair_lead, lead_of, unit_noun
from beam.analysis._verdicts import design_for, lead_text
from beam.data._gaps import gaps_last, without_empty_datasets
from beam.data._labels import indices_of
from beam.data._table import Prepared
from beam.data._wording import data_facts, data_sentences, metric_heading
from beam.data._workflow import Resampling, Workflow
from beam.r._checks import kept, mean_ranks_check, on_table, r_check, unchecked
from beam.r._source import Check
from beam.stats import _sentences as stats_text
from beam.stats._blocks import Blocks
from beam.stats._htest import HTest
from beam.stats._intervals import Stability, intervals_of, tau_sentences
from beam.stats._pairs import EFFECTS, TEST_NAMES, pair_sizes
from beam.stats._sentences import size_of_difference
from beam.stats._skillings_mack import GAP_ASSUMPTION
from beam.stats._ties import competition_ranks


@record
class Omnibus(BaseResult):
    """The test of whether all orders of the tools are equally likely.

    Attributes
    ----------
    method : str
        ``"friedman"``, ``"skillings_mack"`` or ``"sign_flip"``; with two tools, the paired test.
    statistic : float
        The statistic of the test.
    df : int, tuple of int or None
        Its degrees of freedom, if it has any.
    p_value : float
        The probability of so extreme a statistic under the null hypothesis.
    p_method : str
        How the p-value was found.
    test : object
        The whole result, as `beam.stats` returns it.
    """

    method: str
    statistic: float
    df: int | tuple[int, int] | None
    p_value: float
    p_method: str
    test: (
        stats.FriedmanResult
        | stats.SkillingsMackResult
        | stats.SignFlipResult
        | stats.PairwiseResult
    )

    kind = "omnibus"

    @property
    def warnings(self) -> tuple[str, ...]:
        """The test's own caveats."""
        return self.test.warnings

    @property
    def main_test(self) -> HTest | stats.PairwiseResult:
        """The test that stands for the whole result."""
        return self.test

    def title(self) -> str:
        if isinstance(self.test, HTest):
            return self.test.title()
        return f"{TEST_NAMES[self.method]}, {self.test.sides_text()}"

    def outcome(self) -> str:
        """The statistic and the p-value, in one line."""
        return written(self.findings()[0])

    def findings(self) -> list[str]:
        if isinstance(self.test, HTest):
            return [self.test.outcome(partial(p_marked, digits=4))]
        if self.test.flips and self.test.flips.is_mcnemar:
            wins, names = self.test.wins, self.test.tool_names
            counts = f"{names[0]} won {wins[0, 1]:,} and {names[1]} {wins[1, 0]:,}"
            return [f"{counts}, {p_marked(self.p_value, 4)}"]
        return [f"statistic = {number(self.statistic, 5)}, {p_marked(self.p_value, 4)}"]

    def main_table(self) -> Table:
        return self.test.main_table()

    def tables(self) -> list[Table]:
        return []


_DIAGONALS = {"statistic": 0.0, "p_value": 1.0, "p_unadjusted": 1.0}


def store_pairs(test: stats.PairwiseResult) -> dict[str, Any]:
    """What the columns of the pairs leave out."""
    fields = {k: v for k, v in public_fields(test).items() if not isinstance(v, np.ndarray)}
    return fields | {"reversed_statistic": test.statistic.T[test.pairs]}


def restore_pairs(
    posthoc: Mapping[str, Any], stored: Mapping[str, Any], blocks: Blocks
) -> stats.PairwiseResult:
    index = {name: i for i, name in enumerate(blocks.tools)}
    first, second = (np.array([index[x] for x in stored[side]]) for side in ("tool_a", "tool_b"))
    columns = {name: np.array(stored[name], float) for name in (*_DIAGONALS, *EFFECTS)}
    matrices = {}
    for name, diagonal in _DIAGONALS.items():
        matrices[name] = matrix = np.full((blocks.k, blocks.k), np.nan)
        np.fill_diagonal(matrix, diagonal)
        if posthoc["alternative"] == "two-sided":
            matrix[second, first] = columns[name]
        matrix[first, second] = columns[name]
    matrices["statistic"][second, first] = np.array(posthoc["reversed_statistic"], float)
    effects = np.array([columns[name] for name in EFFECTS])
    if "rank_lower" in stored:
        matrices["rank_lower"] = lower = np.where(np.eye(blocks.k), 0, np.nan)
        lower[second, first] = -np.array(stored["rank_upper"], float)
        lower[first, second] = np.array(stored["rank_lower"], float)
    return decode_record(
        posthoc,
        stats.PairwiseResult,
        {Blocks: blocks},
        n=pair_sizes(blocks),
        _stored_effects=effects,
        **matrices,
    )


_PRINTED_GROUPS = 26
_MOST_LISTED_PAIRS = 1000  # among those that differ
_MOST_REPORTED_PAIRS = 5000


@record
class Comparison(Workflow):
    """The result of `compare`.

    Attributes
    ----------
    tool_names : tuple of str
        The tools that were compared.
    mean_ranks : ndarray of shape (n_tools,)
        Their mean ranks, adjusted if there are gaps; 1 is best.
    omnibus : Omnibus
        The test of whether all orders of the tools are equally likely. It gives no verdict on
        tools.
    pairwise : beam.stats.PairwiseResult
        The tests and the effect sizes of the pairs.
    groups : tuple of tuple of str
        The maximal sets of tools in which every pair was tested and none differs, best first. A
        tool that is in no larger set is a group alone. Empty with a control or one-sided tests.
    n_datasets : int
        The number of datasets used.
    coverage : ndarray of shape (n_tools,)
        The number of those on which each tool has a score of its own.
    metric : str
        The metric that was compared.
    higher_is_better : bool
        Its direction; False for the distances of a metric from its target.
    missing : str
        The policy for gaps.
    alpha : float
        The significance level.
    left_out_tools, left_out_datasets : tuple of str
        The tools and the datasets of the table that were not used.
    intervals : beam.stats.RankIntervals or None
        The frequencies of the positions under resampling, if they were asked for.
    on_logs : bool
        Whether two tools were compared on the logarithms of their scores.
    detectable : float or None
        If no pair differs, the mean difference of the two leading tools that could be detected.
    """

    tool_names: Names
    mean_ranks: Floats
    omnibus: Omnibus
    pairwise: stats.PairwiseResult
    groups: tuple[Names, ...]
    n_datasets: int
    coverage: Ints
    metric: str
    higher_is_better: bool
    missing: str
    alpha: float
    left_out_tools: Names
    left_out_datasets: Names
    intervals: stats.RankIntervals | None
    on_logs: bool = False
    detectable: float | None = None

    kind = "compare"

    @cached_property
    def given(self) -> Blocks:
        """The datasets that have a score, before the policy for gaps."""
        with collecting():
            data = self.prepared
            return without_empty_datasets(data.weighted_part(data.metric.tested), self.metric)

    @property
    def blocks(self) -> Blocks:
        """The table that was tested."""
        return self.pairwise.blocks

    @property
    def main_test(self) -> HTest | stats.PairwiseResult:
        """The test that stands for the whole result."""
        return self.omnibus.test

    @property
    def p_value(self) -> float:
        """The p-value of the omnibus test."""
        return self.omnibus.p_value

    @property
    def significant_wins(self) -> Ints:
        """For each tool, the number of tools that it is significantly better than."""
        return self.pairwise.significant_wins

    @property
    def order(self) -> Ints:
        """The indices of the tools, best first."""
        return self.blocks.best_first(self.mean_ranks)

    @property
    def rank_name(self) -> str:
        """What `mean_ranks` holds, in words."""
        return "adjusted mean rank" if self.blocks.has_gaps else "mean rank"

    def resampling(self) -> Resampling:
        options, test = self.options, self.pairwise
        design = design_for(self.prepared, self.blocks.datasets, options.dataset_groups)
        sets = self.intervals or intervals_of(test, design, options.n_resamples, options.seed)
        quantity = f"{self.rank_name if test.shares is None else 'share'} in {self.metric}"
        stability = Stability(sets.frequencies, sets.kendall_tau)
        units = f"{design.n_units:,} {unit_noun(design)}"
        return Resampling(stability, self.tool_names, self.order, quantity, units, sets.n_resamples)

    def title(self) -> str:
        return f"Comparison on {metric_heading(self.prepared)}"

    @cached_property
    def lead(self) -> Lead:
        ranks = competition_ranks(-self.mean_ranks)
        lead = lead_of(self.tool_names, ranks, [self.blocks], self.unit_word)
        return fair_lead(lead, self.prepared.metric, self.tool_names)

    @property
    def withholds_winner(self) -> bool:
        return bool(self.lead.doubt)

    def are_strangers(self, tools: Sequence[str]) -> bool:
        """Whether these are several tools, of which no two share a dataset."""
        at = indices_of(tuple(tools), self.tool_names)
        return len(at) > 1 and not np.triu(self.pairwise.n[np.ix_(at, at)], 1).any()

    def _leader_line(self) -> str:
        best, pairwise = int(self.order[0]), self.pairwise
        tied = [
            self.tool_names[i] for i in self.order if self.mean_ranks[i] == self.mean_ranks[best]
        ]
        quantity = self.rank_name if pairwise.shares is None else "share"
        if self.are_strangers(tied):
            return f"{listed(tied)} lead, but share no dataset, so the data do not order them."
        if len(tied) > 1:
            return f"{listed(tied)} tie for the best {quantity}."
        within = " within items" if self.is_over_items and "rank" in quantity else ""
        line, others = f"{tied[0]} has the best {quantity}{within}", len(self.tool_names) - 1
        # A test for worse scores cannot show that the leader is better.
        for_worse = pairwise.alternative == ("less" if self.higher_is_better else "greater")
        one_way = pairwise.alternative != "two-sided" and others == 1
        if pairwise.control is not None or (one_way and for_worse == (best == 0)):
            return line + "."
        if others == 1 and pairwise.better[1 - best, best]:
            return f"{line}, but the test favours {self.tool_names[1 - best]} significantly."
        return f"{line}, {lead_text(int(self.significant_wins[best]), others)}."

    def _control_lines(self) -> list[str]:
        if (name := self.pairwise.control) is None:
            return []
        better, control = self.pairwise.better, self.tool_names.index(name)
        sides = {"better": better[:, control], "worse": better[control]}
        return [
            f"Significantly {word} than {name}: "
            f"{listed(self.tool_names[i] for i in self.order if side[i])}."
            for word, side in sides.items()
            if side.any()
        ]

    def _test_lines(self) -> list[str]:
        test, outcome = self.pairwise, self.omnibus.findings()[0]
        if len(self.tool_names) == 2:
            logs = " on the logarithms" if self.on_logs else ""
            return [
                f"{test.title()}{logs}, {test.sides_text()}: {outcome}.",
                *size_of_difference(test),
            ]
        how = f" ({test.method_text()})" if test.flips else ""
        means = self.omnibus.method == "sign_flip"
        question = "" if means else " of whether all orders are equally likely"
        rough = (
            ", which is rough for so few datasets"
            if find_note(self.omnibus.warnings, "rough_approximation")
            else ""
        )
        weighed = test.flips and (test.flips.units is not None or test.flips.weights is not None)
        plain = " It takes no weights or groups." if weighed else ""
        return [
            f"{test.title()}{how}: {test.verdict()}",
            f"{self.omnibus.title()}{question}: {outcome}{rough}.{plain}",
        ]

    def facts(self) -> list[str]:
        size, flips = self.blocks.size_text(), self.pairwise.flips
        if flips and flips.units is not None:
            size += (
                f"; the test takes {plural(flips.units.max() + 1, 'group')} of datasets as "
                "independent"
            )
        return data_facts(self.prepared, size)

    def findings(self) -> list[str]:
        lines = [
            self.lead.headline(self._leader_line()),
            *self._control_lines(),
            *self._test_lines(),
        ]
        if self.detectable is not None:
            lines.append(
                f"A test of the two leading tools alone would detect a mean difference of about "
                f"{number(self.detectable, 2)} with 80% power."
            )
        lines += tau_sentences(self.intervals.kendall_tau) if self.intervals else []
        return [*lines, GAP_ASSUMPTION] if self.blocks.has_gaps else lines

    def figures(self) -> list[str]:
        sets = ["rank_intervals"] if self.intervals or self.pairwise.flips else []
        sets += ["bootstrap_positions"] if self.intervals else []
        return [
            "critical_difference",
            "scores",
            "forest",
            "pairwise",
            *sets,
            *self.prepared.gap_figures,
        ]

    def main_table(self) -> Table:
        columns: dict[str, Any] = {"tool": self.tool_names}
        if self.pairwise.shares is not None:
            columns["share"] = self.pairwise.shares
        sets, test = self.intervals, self.pairwise
        columns |= {
            "mean_rank": self.mean_ranks,
            "n_datasets": self.coverage,
            "position_from": sets.lower if sets else test.position_from,
            "position_to": sets.upper if sets else test.position_to,
        }
        if test.control is None:
            columns["significant_wins"] = self.significant_wins
        title = f"{self.rank_name.capitalize()}s (1 is best)"
        return Table(title, columns, {"significant_wins": "Significant wins"}).take(self.order)

    def _ranking(self) -> Table:
        """The main table, with a letter for each group if there are letters enough."""
        table = self.main_table()
        if not 0 < len(self.groups) <= _PRINTED_GROUPS:
            return table
        groups = [set(group) for group in self.groups]
        letters = [
            "".join(chr(97 + g) for g, group in enumerate(groups) if tool in group)
            for tool in table.columns["tool"]
        ]
        shared = "tools that share a letter do not differ significantly"
        title = f"{self.rank_name.capitalize()}s (1 is best; {shared})"
        return Table(title, {**table.columns, "groups": letters}, table.headings)

    def _clearest_pairs(self) -> list[Table]:
        """The pairs that differ, the clearest first."""
        p = self.pairwise.p_value[self.pairwise.pairs]
        rows = np.flatnonzero(p <= self.alpha)
        name = "Pairs that differ"
        if len(rows) > _MOST_LISTED_PAIRS:
            name = f"The {_MOST_LISTED_PAIRS:,} clearest of the pairs that differ"
        rows = rows[np.argsort(p[rows], kind="stable")[:_MOST_LISTED_PAIRS]]
        return [self.pairwise.brief_table(rows, name)] if len(rows) else []

    def tables(self) -> list[Table]:
        return [self._ranking()]

    def _exported(self) -> dict[str, Any]:
        pairwise = self.pairwise
        return {
            "omnibus": self.omnibus,
            "ranking": self.main_table().records(),
            "posthoc": store_pairs(pairwise),
            **super()._exported(),
            "pairwise": pairwise.main_table().columns,
        }

    def report_tables(self) -> list[Table]:
        if len(self.pairwise.pairs[0]) > _MOST_REPORTED_PAIRS:
            return [self._ranking(), *self._clearest_pairs()]
        return [self._ranking(), *self.pairwise.tables()]

    def standings(self) -> dict[str, float]:
        return dict(zip(self.tool_names, competition_ranks(-self.mean_ranks).tolist(), strict=True))

    @classmethod
    def _restore(cls, data: Mapping[str, Any], sources: dict[Any, Any], **given: Any) -> Self:
        whole = sources[Prepared].metric.tested
        blocks = whole.take(
            np.flatnonzero(~np.isin(whole.tools, data["left_out_tools"])),
            np.flatnonzero(~np.isin(whole.datasets, data["left_out_datasets"])),
        )
        if data["missing"] == "worst" and blocks.has_gaps:
            blocks = gaps_last(blocks)
        if data.get("on_logs"):
            blocks = blocks.with_logs()
        pairwise = restore_pairs(data["posthoc"], data["pairwise"], blocks)
        return super()._restore(data, sources | {Blocks: blocks}, pairwise=pairwise)


@r_check.register
def _(result: Comparison) -> Check:
    test, parts = result.omnibus.test, [r_check(result.pairwise)]
    if not isinstance(test, stats.PairwiseResult):
        parts.append(r_check(test))
    # The checks of Friedman's test and of the max-T test include the mean ranks.
    if not (result.pairwise.flips or isinstance(test, stats.FriedmanResult)):
        parts.append(mean_ranks_check(result.blocks, result.mean_ranks))
    if result.intervals:
        parts.append(
            unchecked("the frequencies of the positions, which rest on beam's random draws.")
        )
    table = kept(result.prepared.metric.tested, result.blocks) | {"logs": result.on_logs}
    return on_table(table, *parts)


@r_check.register
def _(result: Omnibus) -> Check:
    return r_check(result.test)


def _has_infinite_differences(result: Comparison) -> bool:
    filled = result.missing == "worst" and result.given.has_gaps
    return filled or bool(result.prepared.metric.unbounded.any())


@describe.register
def _(result: Comparison) -> list[str]:
    lines, blocks = data_sentences(result), result.blocks
    lines += stats_text.gap_policy(result.missing, result.prepared.metric.tested, blocks)
    if result.pairwise.shares is None:
        lines.append(stats_text.RANKED)
    if result.on_logs:
        lines.append(
            "As the datasets have units of their own, logarithms of the scores were compared."
        )
    if not isinstance(test := result.omnibus.test, stats.PairwiseResult):
        lines += [*stats_text.omnibus(test), *methods_of(test.warnings)]
    if blocks.has_gaps and result.pairwise.shares is None:
        lines.append(f"The {stats_text.ADJUSTED}.")

    lines += stats_text.pairwise(result.pairwise, with_effects=True)
    if _has_infinite_differences(result):
        lines.append(
            "A result that was counted as last differs infinitely from a score, so an estimate or "
            "a limit is infinite where the scores do not bound it."
        )
    if blocks.has_gaps and blocks.k == 2:
        lines.append(stats_text.GAPS_AT_RANDOM)
    return lines + (stats_text.intervals(result.intervals) if result.intervals else [])


@describe.register
def _(result: Omnibus) -> list[str]:
    return describe(result.test)
