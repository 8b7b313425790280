"""The result of an analysis that was repeated within groups of datasets."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from beam._core.errors import methods_of
from beam._core.nouns import reworded, rewording
from beam._core.result import describe, record
from beam._core.table import Table, verbatim
from beam._core.text import cite, listed, plural, written
from beam._core.types import Floats, Names
from beam.analysis._cautions import lead_of
from beam.data._scores import Scores, reading_text
from beam.data._stored import RunStore
from beam.data._workflow import Workflow
from beam.r._checks import checks_of, mean_ranks_check, merits, r_check
from beam.r._source import Check, Code
from beam.stats._blocks import read_blocks
from beam.stats._ties import competition_ranks

if TYPE_CHECKING:
    import pandas as pd


def _own_table(result: Workflow) -> Table:
    return reworded(result.main_table(), rewording(result))


@record
class ByGroup(Workflow, Mapping[str, Workflow]):
    """The result of any analysis with ``by=``. It maps each group to that group's result.

    Attributes
    ----------
    by : str
        The column of the dataset annotations that defines the groups.
    results : mapping
        The result of each group that could be analysed.
    skipped : mapping
        The reason for each group that could not.
    tool_names : tuple of str
        The labels of the rows of `positions`.
    positions : ndarray of shape (n_tools, n_groups)
        Each tool's position within each group, 1 being first. It is NaN where the analysis gives
        a tool no position, as it is throughout for an analysis that does not order the tools.
    mean_ranks : ndarray of shape (n_tools,)
        The mean over the groups of each tool's rank, adjusted where a tool lacks a group. Every
        group counts equally, whatever its size. These define the consensus order.
    details : pandas.DataFrame
        The main tables of the groups, one below the other, with the column ``group``. For a
        leaderboard, these are the scores with their intervals.
    """

    by: str
    results: Mapping[str, Workflow]
    skipped: Mapping[str, str]
    tool_names: Names
    positions: Floats
    mean_ranks: Floats

    kind = "by_group"
    __eq__, __hash__ = object.__eq__, object.__hash__

    def __getitem__(self, group: str) -> Workflow:
        return self.results[str(group)]

    def __iter__(self) -> Iterator[str]:
        return iter(self.results)

    def __len__(self) -> int:
        return len(self.results)

    @property
    def has_positions(self) -> bool:
        """Whether the analysis puts the tools in an order."""
        return bool(np.isfinite(self.positions).any())

    @property
    def consensus(self) -> Names:
        """The tools in the consensus order, best first. Those without a mean rank come last."""
        ranks = np.nan_to_num(self.mean_ranks, nan=np.inf)
        return tuple(tool for _, tool in sorted(zip(ranks, self.tool_names, strict=True)))

    @property
    def leaders(self) -> dict[str, list[str]]:
        """The groups in which each tool, or each set of tied tools, is first."""
        found: dict[str, list[str]] = {}
        for group, places in zip(self, self.positions.T, strict=True):
            first = sorted(self.tool_names[i] for i in np.flatnonzero(places == 1))
            if first and not self[group].withholds_winner:
                found.setdefault(listed(first, 5), []).append(group)
        return dict(sorted(found.items(), key=lambda item: -len(item[1])))

    def standings(self) -> dict[str, float]:
        known = ~np.isnan(self.mean_ranks)
        tools = [tool for tool, is_known in zip(self.tool_names, known, strict=True) if is_known]
        return dict(zip(tools, competition_ranks(-self.mean_ranks[known]).tolist(), strict=True))

    def title(self) -> str:
        return f"{next(iter(self.values())).title()}, by {self.by}"

    def facts(self) -> list[str]:
        sizes = (f"{group} ({len(each.scores.dataset_names):,})" for group, each in self.items())
        noun = "items" if any(each.is_over_items for each in self.values()) else "datasets"
        groups = f"groups, with their numbers of {noun}: {listed(sizes, 20)}"
        return [reading_text(self.scores), groups]

    def figures(self) -> list[str]:
        return ["group_positions" if self.has_positions else "coverage"]

    def _consensus_line(self, first: list[str], withheld: Iterable[Workflow]) -> str:
        if any(each.standings().get(tool) == 1 for each in withheld for tool in first):
            return "No winner is named over the groups, since it would rest on a doubtful lead."
        places, known = self.standings(), ~np.isnan(self.mean_ranks)
        table = read_blocks(self.positions[known], False, list(places)) if len(places) > 1 else None
        if (
            table
            and (lead := lead_of(table.tools, np.array([*places.values()]), [table], "group")).doubt
        ):
            return lead.headline("")
        line = (
            f"{listed(first)} {'are' if first[1:] else 'is'} first in the consensus order, in "
            f"which each of the {plural(len(self), 'group')} counts equally."
        )
        for tool in first:
            if (n := np.isfinite(self.positions[self.tool_names.index(tool)]).sum()) < len(self):
                line += f" For {tool}, this rests on only {n:,} of them."
        return line

    def findings(self) -> list[str]:
        lines, withheld = [], {x: each for x, each in self.items() if each.withholds_winner}
        if len(self) > 1 and (first := [x for x, place in self.standings().items() if place == 1]):
            lines.append(self._consensus_line(first, withheld.values()))
        if wins := [f"{tools} in {listed(groups, 8)}" for tools, groups in self.leaders.items()]:
            more = "; and others in the remaining groups" if len(wins) > 8 else ""
            lines.append(f"First place: {'; '.join(wins[:8])}{more}.")
        lines += [f"In {x}: {each.findings()[0]}" for x, each in list(withheld.items())[:8]]
        if self.has_positions:
            lines.append("Positions do not show whether a difference is significant.")
        return lines

    def _group_table(self) -> Table:
        answers = [rewording(x)(written("".join(x.findings()[:1]))) for x in self.values()]
        unit = {"n_datasets": "Items"} if any(x.is_over_items for x in self.values()) else {}
        columns = {
            "group": list(self),
            "n_datasets": [len(each.scores.dataset_names) for each in self.values()],
            "finding": answers,
        }
        return Table(
            f"Groups by {self.by}", columns, {"group": "Group", "finding": "Finding"} | unit
        )

    def main_table(self) -> Table:
        if not self.has_positions:
            return self._group_table()
        places = self.standings()
        columns: dict[str, Any] = {
            "rank": [float(places.get(tool, np.nan)) for tool in self.tool_names],
            "tool": self.tool_names,
            "mean_rank": self.mean_ranks,
        }
        for group, column in zip(self, self.positions.T, strict=True):
            columns[f"{group} ({self.by})" if group in columns else group] = column
        title = f"Positions within each {self.by} (1 is first; the mean gives ties their middle)"
        table = Table(title, columns, verbatim(list(columns)[3:]) | {"mean_rank": "Mean position"})
        return table.take([self.tool_names.index(tool) for tool in self.consensus])

    def _stacked(self, tables: list[Table], group_first: bool = True) -> Table:
        rows = [
            {**row, "group": x} for x, y in zip(self, tables, strict=True) for row in y.records()
        ]
        names = dict.fromkeys(
            ["group"] * group_first + [x for y in tables for x in y.columns] + ["group"]
        )
        columns = {name: [row.get(name) for row in rows] for name in names}
        return replace(tables[0], title=f"{tables[0].title}, by {self.by}", columns=columns)

    @property
    def details(self) -> "pd.DataFrame":
        import pandas as pd

        frames = {group: each.to_frame() for group, each in self.items()}
        key = "group" if all("group" not in x for x in frames.values()) else f"group ({self.by})"
        return pd.concat(frames, names=[key]).reset_index(0).reset_index(drop=True)

    def tables(self) -> list[Table]:
        within = list(map(_own_table, self.values()))
        scored = self.has_positions and not within[0].scores
        return [self.main_table(), *([self._stacked(within)] if scored else [])]

    def csv_table(self) -> Table:
        """The positions or, for an analysis whose CSV is a table of its own, those stacked."""
        if type(next(iter(self.values()))).csv_table is Workflow.csv_table:
            return self.main_table()
        return self._stacked([each.csv_table() for each in self.values()], group_first=False)

    def report_tables(self) -> list[Table]:
        within = [
            replace(table, title=f"{group}: {table.title}")
            for group, table in zip(self, map(_own_table, self.values()), strict=True)
        ]
        return [self.main_table(), *([self._group_table()] if self.has_positions else []), *within]

    def _exported(self) -> dict[str, Any]:
        return {"ranking": self.main_table().records(), **super()._exported()}

    def _all_scores(self) -> list[Scores]:
        return [self.scores, *(each.scores for each in self.values())]

    def _stored(self, store: RunStore | None) -> dict[str, Any]:
        data = super()._stored(store)
        if store:
            for group, each in self.items():
                data["results"][group]["scores"] = store.store(
                    each.scores, *each._used_annotations()
                )
        return data


@r_check.register
def _(result: ByGroup) -> Check:
    """The check of the consensus order. The script checks each group's result by itself."""
    placed = np.flatnonzero(~np.isnan(result.mean_ranks))
    if len(placed) < 2:
        return checks_of(data=Code("NULL"))
    blocks = read_blocks(result.positions[placed], False, [result.tool_names[i] for i in placed])
    return checks_of(mean_ranks_check(blocks, result.mean_ranks[placed]), data=merits(blocks))


def _within_groups(result: ByGroup) -> list[str]:
    """The first group in full, and of the others what is not true of every group."""
    texts = {
        group: [*map(rewording(each), describe(each)), *methods_of(each.warnings)]
        for group, each in result.items()
    }
    everywhere = set.intersection(*map(set, texts.values()))
    (first, sentences), *others = texts.items()
    lines = [f"The group {first} was analysed as follows.", *sentences]
    if others:
        lines.append("For the other groups, we state only what was not the same in all groups.")
    for group, sentences in others:
        if own := [sentence for sentence in sentences if sentence not in everywhere]:
            lines += [f"Group {group}: {own[0]}", *own[1:]]
    return lines


def _consensus(result: ByGroup) -> list[str]:
    if not result.standings():
        return []
    adjusted = ""
    if np.isnan(result.positions[~np.isnan(result.mean_ranks)]).any():
        adjusted = (
            ", adjusted by a Bradley-Terry model"
            f"{cite('bradley1952')} for the groups in which a tool had no position"
        )
    return [
        "The consensus order was that of the tools' mean ranks over the groups, with equal weight "
        f"for each group{adjusted}."
    ]


@describe.register
def _(result: ByGroup) -> list[str]:
    excluded = [*result.options.drop_tools, *result.options.drop_datasets]
    return [
        *([f"We first excluded {listed(excluded, 20)}."] if excluded else []),
        f"The datasets were divided by {result.by}, and the analysis was made within each of "
        f"{plural(len(result), 'group')}, with no adjustment for the number of groups.",
        *_within_groups(result),
        *_consensus(result),
    ]
