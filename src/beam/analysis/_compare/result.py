"""The result of `compare`."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, Self

import numpy as np

from beam import stats
from beam._core.errors import collecting
from beam._core.result import Fact, record
from beam._core.table import Table
from beam._core.text import listed, plural
from beam._core.types import Floats, Ints, Names
from beam.analysis._common.facts import data_facts
from beam.analysis._common.wording import metric_heading
from beam.analysis._compare.cautions import reversed_pairs
from beam.analysis._compare.omnibus import Omnibus
from beam.analysis._compare.stored_pairs import restore_pairs, store_pairs
from beam.analysis._workflow import Workflow
from beam.data._gaps import gaps_last, without_empty_datasets
from beam.data._table import Prepared
from beam.stats._blocks import Blocks
from beam.stats._htest import HTest
from beam.stats._skillings_mack import GAP_ASSUMPTION
from beam.stats._ties import competition_ranks

_PRINTED_GROUPS = 26
_PRINTED_COLUMNS = (
    *("tool_a", "tool_b", "n", "wins", "ties", "losses"),
    *("estimate", "lower", "upper", "p_value", "better"),
)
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
        The test of whether any tools differ.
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
        The confidence sets for the positions, if they were asked for.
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

    kind = "compare"

    @cached_property
    def given(self) -> Blocks:
        """The datasets that have a score, before the policy for gaps."""
        with collecting():
            return without_empty_datasets(self.prepared.metric.tested, self.metric)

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

    @property
    def reversed_pairs(self) -> str:
        """The significant pairs whose better tool has the worse mean rank, in words."""
        return reversed_pairs(self.pairwise, self.mean_ranks)

    @property
    def filled_text(self) -> str:
        """A clause on the gaps that were given last place, if any were."""
        if self.missing != "worst" or not self.given.has_gaps:
            return ""
        return f", {plural(int((~self.given.present).sum()), 'gap')} counted as last place"

    def title(self) -> str:
        return f"Comparison on {metric_heading(self.prepared)}"

    def _leader_line(self) -> str:
        best, pairwise = int(self.order[0]), self.pairwise
        tied = [
            self.tool_names[i] for i in self.order if self.mean_ranks[i] == self.mean_ranks[best]
        ]
        if len(tied) > 1:
            return f"{listed(tied)} share the best {self.rank_name}."
        line = f"{tied[0]} has the best {self.rank_name}"
        # A test for worse scores cannot show that the leader is better.
        for_worse = pairwise.alternative == ("less" if self.higher_is_better else "greater")
        one_way = pairwise.alternative != "two-sided" and len(self.tool_names) == 2
        if pairwise.control is not None or (one_way and for_worse == (best == 0)):
            return line + "."
        ahead, others = int(self.significant_wins[best]), len(self.tool_names) - 1
        if others == 1 and self.reversed_pairs:
            return f"{line}, but the test favours {self.tool_names[1 - best]} significantly."
        if others == 1:
            return f"{line}, and is {'' if ahead else 'not '}significantly better."
        if not ahead:
            return f"{line}, but is not significantly better than any other tool."
        return f"{line}, and is significantly better than {ahead:,} of the {others:,} other tools."

    def _verdict(self) -> str:
        if np.isnan(self.p_value):
            return "There is no verdict."
        if self.p_value <= self.alpha:
            return "The tools differ."
        if len(self.tool_names) == 2 and self.pairwise.alternative != "two-sided":
            return "No difference is shown in that direction, and the other was not tested."
        return "No difference is shown, which does not prove that there is none."

    def summary(self) -> list[str]:
        lines = [
            *data_facts(self.prepared, self.blocks.size_text() + self.filled_text),
            Fact(f"estimates: {self.pairwise.effects_text()}"),
            self._leader_line(),
            f"{self.omnibus.title()}: {self.omnibus.outcome()}. {self._verdict()}",
        ]
        if len(self.tool_names) > 2:
            lines.append(f"{self.pairwise.title()}: {self.pairwise.verdict()}")
        return [*lines, GAP_ASSUMPTION] if self.blocks.has_gaps else lines

    def main_table(self) -> Table:
        columns = {
            "tool": self.tool_names,
            "mean_rank": self.mean_ranks,
            "n_datasets": self.coverage,
        }
        if self.intervals is not None:
            columns |= {"position_from": self.intervals.lower, "position_to": self.intervals.upper}
        if self.pairwise.control is None:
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
        title = f"{table.title[:-1]}; tools that share a letter do not differ significantly)"
        return Table(title, {**table.columns, "groups": letters}, table.headings)

    def _printed_pairs(self) -> list[Table]:
        """All the pairs if they are few, and else those that differ, the clearest first."""
        p, rows, name = self.pairwise.p_value[self.pairwise.pairs], None, "Pairs"
        if len(p) > 15 and self.pairwise.control is None:
            rows = np.flatnonzero(p <= self.alpha)
            if not len(rows):
                return []
            name = "Pairs that differ"
            if len(rows) > _MOST_LISTED_PAIRS:
                name = f"The {_MOST_LISTED_PAIRS:,} clearest of the pairs that differ"
            rows = rows[np.argsort(p[rows], kind="stable")[:_MOST_LISTED_PAIRS]]
        table = self.pairwise.main_table(rows)
        columns = {column: table.columns[column] for column in _PRINTED_COLUMNS}
        return [Table(table.title.replace("Pairs", name), columns, table.headings)]

    def tables(self) -> list[Table]:
        return [self._ranking(), *self._printed_pairs()]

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
            return self.tables()
        return [self._ranking(), self.pairwise.main_table()]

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
        pairwise = restore_pairs(data["posthoc"], data["pairwise"], blocks)
        return super()._restore(data, sources | {Blocks: blocks}, pairwise=pairwise)
