"""The result of `robustness`, with its words and its check in R."""

from collections.abc import Callable, Mapping
from itertools import compress
from typing import TYPE_CHECKING, Any

import numpy as np

from beam._core.result import describe, record
from beam._core.table import Table
from beam._core.text import cite, listed, percent, plural
from beam._core.types import Floats, Names
from beam.analysis._cautions import withheld
from beam.data._options import Preparation
from beam.data._wording import data_facts, data_sentences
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
    labels : mapping
        For each choice that was varied, the alternative of each combination, in words.
    positions : ndarray of shape (n_combinations, n_tools)
        The position of each tool, 1 being first. It is NaN if the combination leaves the tool out.
    influence : mapping
        Each choice's share of the variance of the positions among the tools that are always
        placed. What choices explain only together is shared equally between them, so the shares
        add up to 1 unless no position varies.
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
        options, ids, ways = self.options, self.prepared.metric_ids, self.scores.polarity
        given = {x: getattr(options, x) for x in (*Preparation.__struct_fields__, "cards")}
        given["drop_datasets"] = list(self.prepared.left_out("dataset"))
        given["drop_tools"] = [
            *self.prepared.left_out("tool"),
            *(x for x in self.scores.tool_names if x not in self.tool_names),
        ]
        if self.analysis == "rank":
            given |= {"metrics": list(ids), "polarity": dict(ways)}
        else:
            given |= {"metric": ids[0], "over": options.over}
        given = {name: x for name, x in given.items() if x or (name == "on_failure")}
        if self.analysis != "rank" and ways:  # Only cards can give several directions in turn.
            given["cards"] = self.manifest["cards"]
        rows = [given | self.grid.options(pick) for pick in self.grid.picks]
        return {name: x for name, x in rows[0].items() if all(row[name] == x for row in rows)}

    def _winners(self) -> list[str]:
        return [listed(sorted(compress(self.tool_names, row == 1))) for row in self.positions]

    @property
    def specifications(self) -> "pd.DataFrame":
        import pandas as pd

        frame = pd.DataFrame(list(map(self.grid.options, self.grid.picks)), dtype=object)
        return frame.drop(columns=list(self.fixed), errors="ignore").assign(first=self._winners())

    def title(self) -> str:
        return f"Robustness of the order by {listed(self.prepared.metric_ids, 4)}"

    @property
    def labels(self) -> dict[str, list[str]]:
        used = zip(self.grid.choices.items(), self.grid.picks.T, strict=True)
        return {
            x: [ways[i].label for i in picks] for (x, ways), picks in used if x in self.grid.varied
        }

    def ways(self) -> dict[str, list[str]]:
        """The alternatives that were used, for each choice that was varied."""
        return {name: list(dict.fromkeys(labels)) for name, labels in self.labels.items()}

    def held(self) -> list[str]:
        """The alternatives of the choices that matter for this table, but were not varied."""
        data, asked = self.prepared, self.options.choices or {}
        matters = {"on_failure": data.has_failures, "missing": data.gaps.any(), "summary": True}
        ways = zip(self.grid.choices, self.grid.chosen(self.grid.picks[0]), strict=True)
        return [
            way.label
            for x, way in ways
            if x not in self.grid.varied and (matters.get(x) or x in asked)
        ]

    def described(self, describe: Callable[..., list[str]], subject: object) -> list[str]:
        """The lines on the data, whose combinations may each take the items as their sample."""
        within = self.scores._origin.items == "within" and self.options.over != "datasets"
        if not (within and self.analysis == "leaderboard"):
            return describe(subject, rules=False)
        lines = describe(subject, averaged=False, rules=False)
        lines = [x.replace("ithin each dataset", "ithin each item") for x in lines]
        return [*lines, "Each summary was taken over the items."]

    def facts(self) -> list[str]:
        lines = self.described(data_facts, self.prepared)
        lines += [f"{choice_noun(name)}: {'; '.join(ways)}" for name, ways in self.ways().items()]
        if held := self.held():
            lines.append(f"in every combination: {'; '.join(held)}")
        if self.skipped:
            others = plural(len(self.skipped), "further combination is", "further combinations are")
            lines.append(f"{others} not defined for this table.")

        return lines

    def doubt(self) -> list[str]:
        """Why the tool that most often came first is not named, if it is not."""
        return withheld(self.prepared, self.tool_names, self.grid.order[0])

    def findings(self) -> list[str]:
        lines = self.doubt() or self.grid.first_place()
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
        columns = {choice_noun(name).capitalize(): x for name, x in self.labels.items()}
        table = Table("First place in each combination", columns | {"first": self._winners()})
        return [self.main_table(), table]

    def _exported(self) -> dict[str, Any]:
        return {"ranking": self.main_table().records(), **super()._exported()}


def combinations_text(result: Robustness) -> str:
    held = f", with {listed(result.held())}" if result.held() else ""
    if not (ways := result.ways()):
        return f"We ordered the tools in one way only{held}."
    parts = (f"the {choice_noun(name)} ({listed(own, 20, 'or')})" for name, own in ways.items())
    every = (
        "every distinct"
        + " and defined" * bool(result.skipped)
        + (" combination" if len(ways) > 1 else " choice")
    )
    return f"We ordered the tools under {every} of {listed(parts, 20)}{held}{cite('niessl2022')}."


@describe.register
def _(result: Robustness) -> list[str]:
    lines = [*result.described(data_sentences, result), combinations_text(result)]
    if len(result.influence) > 1:
        lines.append(
            "The variance of the positions was divided among the choices by Shapley's rule."
        )
    return lines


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
