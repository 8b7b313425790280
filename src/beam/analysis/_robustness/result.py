"""The result of `robustness`, with its words and its check in R."""

from collections.abc import Mapping
from itertools import compress
from typing import TYPE_CHECKING, Any

import numpy as np

from beam._core.result import describe, record
from beam._core.table import Table
from beam._core.text import cite, listed, percent, plural
from beam._core.types import Floats, Names
from beam.data._scores import reading_text
from beam.data._workflow import Workflow
from beam.mcda._combinations import Combinations, choice_noun, varied_text
from beam.r._checks import r_check
from beam.r._source import Check, Code, Items

if TYPE_CHECKING:
    import pandas as pd


@record
class Robustness(Workflow):
    """The result of `robustness`.

    Attributes
    ----------
    tool_names : tuple of str
        The tools.
    specifications : pandas.DataFrame
        One row per combination. It has a column for each option that was varied, and ``first``,
        the tool or the tied tools in first place.
    positions : ndarray of shape (n_combinations, n_tools)
        The position of each tool, 1 being first. It is NaN if the combination leaves the tool out.
    influence : mapping
        Each choice's share of the variance of the positions. What choices explain only together is
        shared equally between them, so the shares add up to 1 unless no position varies.
    analysis : str
        ``"leaderboard"`` or ``"rank"``: the analysis whose options were varied.
    fixed : mapping
        The options that were the same in every combination. With these and the options of a row of
        `specifications`, the analysis gives that row of `positions`.
    skipped : mapping
        The reason for each combination that is not defined for this table.
    """

    grid: Combinations
    influence: Mapping[str, float]
    analysis: str

    kind = "robustness"

    @property
    def tool_names(self) -> Names:
        return self.grid.tool_names

    @property
    def positions(self) -> Floats:
        return self.grid.positions

    @property
    def skipped(self) -> Mapping[str, str]:
        return self.grid.skipped

    @property
    def fixed(self) -> dict[str, Any]:
        first, *others = map(self.grid.options, self.grid.picks)
        return {name: x for name, x in first.items() if all(row[name] == x for row in others)}

    def _winners(self) -> list[str]:
        return [listed(sorted(compress(self.tool_names, row == 1))) for row in self.positions]

    @property
    def specifications(self) -> "pd.DataFrame":
        import pandas as pd

        frame = pd.DataFrame(list(map(self.grid.options, self.grid.picks)), dtype=object)
        return frame.drop(columns=list(self.fixed)).assign(first=self._winners())

    def title(self) -> str:
        return f"Robustness of the order by {listed(self.prepared.metric_ids, 4)}"

    def ways(self) -> dict[str, list[str]]:
        """The alternatives that were used, for each choice that was varied."""
        used = zip(self.grid.choices.items(), self.grid.picks.T, strict=True)
        return {
            name: [ways[i].label for i in np.unique(picks)]
            for (name, ways), picks in used
            if name in self.grid.varied
        }

    def facts(self) -> list[str]:
        lines = [reading_text(self.scores)]
        lines += [f"{choice_noun(name)}: {'; '.join(ways)}" for name, ways in self.ways().items()]
        if self.skipped:
            others = plural(len(self.skipped), "further combination is", "further combinations are")
            lines.append(f"{others} not defined for this table.")
        lacking = np.isnan(self.positions)
        if count := int((lacking & ~lacking.all(axis=0)).any(axis=1).sum()):
            lines.append(f"In {plural(count, 'combination')}, some tools have no position.")
        return lines

    def findings(self) -> list[str]:
        lines = self.grid.first_place()
        if len(self.influence) > 1 and (most := max(self.influence.values())):
            names = [name for name, share in self.influence.items() if share > most - 1e-9]
            lines.append(
                f"The order was moved most by {varied_text(names)}, with {percent(most)} of the "
                f"variance of the positions{' each' if names[1:] else ''}."
            )
        return lines

    def figures(self) -> list[str]:
        return ["specification_curve"]

    def main_table(self) -> Table:
        columns = {
            "tool": self.tool_names,
            "share_first": self.grid.n_first / len(self.positions),
            "best_position": np.fmin.reduce(self.positions),
            "worst_position": np.fmax.reduce(self.positions),
        }
        headings = {"best_position": "Best position", "worst_position": "Worst position"}
        title = f"Positions over {plural(len(self.positions), 'combination')} of choices"
        return Table(title, columns, headings).take(self.grid.order)

    def report_tables(self) -> list[Table]:
        grid = self.grid
        columns = {
            choice_noun(name).capitalize(): [ways[i].label for i in picks]
            for (name, ways), picks in zip(grid.choices.items(), grid.picks.T, strict=True)
            if name in grid.varied
        }
        table = Table("First place in each combination", columns | {"first": self._winners()})
        return [self.main_table(), table]

    def _exported(self) -> dict[str, Any]:
        return {"ranking": self.main_table().records(), **super()._exported()}


@describe.register
def _(result: Robustness) -> list[str]:
    if not (ways := result.ways()):
        return ["The table left no choice of analysis that changed any number."]
    parts = (f"the {choice_noun(name)} ({listed(own, 20, 'or')})" for name, own in ways.items())
    defined = " that was defined for these data" if result.skipped else ""
    return [
        f"We ordered the tools under every combination{defined} of {listed(parts, 20)}"
        f"{cite('niessl2022')}.",
        *["The variance of the positions was divided among the choices by Shapley's rule."]
        * (len(ways) > 1),
    ]


@r_check.register
def _(result: Robustness) -> Check:
    grid = result.grid
    varied = [list(grid.choices).index(name) for name in grid.varied]
    values = {
        "positions": grid.positions.ravel(),
        "picks": Items(grid.picks.T[varied]),
        "tools": grid.tool_names,
        "share_first": grid.n_first / len(grid.picks),
        "influence": list(result.influence.values()),
    }
    return Check("check_robustness", values, Code("NULL"))
