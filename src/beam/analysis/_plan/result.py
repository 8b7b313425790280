"""The result of `plan`."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from beam._core.result import describe, record
from beam._core.table import Table
from beam._core.text import listed, number, percent, plural
from beam._core.types import Floats, Ints
from beam.analysis._cautions import withheld
from beam.data._outcomes import RunBlocks
from beam.data._table import Prepared
from beam.data._wording import data_facts, data_sentences
from beam.data._workflow import Workflow
from beam.r._checks import kept_for_ranks, on_table, r_check, unchecked
from beam.r._source import Check
from beam.stats._blocks import Blocks
from beam.stats._posterior import PosteriorRanks
from beam.stats._sentences import prediction

if TYPE_CHECKING:
    import pandas as pd


@record
class RunPlan(Workflow):
    """The result of `plan`.

    ``to_frame()`` gives the predicted ranking, and a CSV file gives the next runs.

    Attributes
    ----------
    posterior : beam.stats.PosteriorRanks
        The predicted mean ranks, their intervals, the chance that each tool ends ahead of each
        other, and the bounds that assume nothing.
    next_runs : pandas.DataFrame
        The cells to run, the most useful first, with the columns tool, dataset and priority, and
        cost if costs were given.
    cells : ndarray of shape (n_runs, 2)
        The indices of the tool and the dataset of each of these cells.
    priority : ndarray of shape (n_runs,)
        The score by which each cell was chosen, as a share of the highest.
    cost : ndarray of shape (n_runs,) or None
        The cost of each cell.
    n_runnable : int
        The number of empty cells that could be run or, if there is none, of cells that lack some
        replicates.
    p_order : float
        The probability that the `top` tools, or else all tools, end in their predicted places.
        It is NaN if that depends only on missing replicates, which the model does not predict.
    certain : bool
        Whether they end there however the gaps are filled. No runs are proposed then.
    settled : bool
        Whether that is certain, or has a probability of at least `level` and is confirmed for each
        pair on the datasets that the two tools share.
    """

    posterior: PosteriorRanks
    cells: Ints
    priority: Floats
    cost: Floats | None
    n_runnable: int
    p_order: float
    certain: bool
    settled: bool

    kind = "plan"

    @property
    def next_runs(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(dict(self.csv_table().columns))

    @property
    def ranked_tools(self) -> list[str]:
        """The tools in their predicted order."""
        return [self.posterior.tool_names[i] for i in self.posterior.order]

    @property
    def question(self) -> str:
        """What the runs are meant to settle."""
        top = self.options.top
        if top is None or top >= len(self.ranked_tools):
            return "the order of the tools"
        return "first place" if top == 1 else f"the order of the top {top}"

    @property
    def completes_cells(self) -> bool:
        """Whether the proposed cells have results already, and lack only some replicates."""
        return bool(self.posterior.blocks.present[tuple(self.cells.reshape(-1, 2).T)].any())

    def title(self) -> str:
        return f"Predicted ranking by {self.prepared.metric_ids[0]}, and the runs to do next"

    def _verdict(self) -> str:
        question, tools = self.question.capitalize(), self.ranked_tools[: self.options.top]
        has_gaps = self.posterior.blocks.has_gaps
        if not has_gaps and not self.n_runnable:
            return f"{question} is settled: no cell of the table is empty."
        if self.certain:
            return f"{question} is settled, whatever the missing scores are: {listed(tools, 5)}."
        if not has_gaps:
            return f"{question} is not settled: the missing replicates could change it."
        if self.settled:
            chance = percent(min(self.p_order, 0.999))  # No number of draws proves 100%.
            return (
                f"{question} is settled if the model holds, with a chance of {chance}: "
                f"{listed(tools, 5)}."
            )
        return f"{question} is not settled."

    def _advice(self) -> str:
        if self.certain:
            return "No further run is needed for that."
        if not self.n_runnable:
            return "None of the gaps can be run, because they do not apply."
        cost = "" if self.cost is None else f", at a cost of {number(self.cost.sum())} in all"
        cells = plural(self.n_runnable, "cell")
        some = f"{len(self.cells):,} of " if len(self.cells) < self.n_runnable else ""
        which = "with missing replicates" if self.completes_cells else "that could be run"
        return f"The plan proposes {some}the {cells} {which}{cost}."

    def facts(self) -> list[str]:
        return [*data_facts(self.prepared), *self.posterior.model_facts()]

    def findings(self) -> list[str]:
        posterior = self.posterior
        if doubt := withheld(self.prepared, posterior.tool_names, posterior.order[0]):
            return [*doubt, self._advice()]
        return [f"{self._verdict()} {self._advice()}", *posterior.findings()]

    def figures(self) -> list[str]:
        return ["predicted_ranks", "next_runs"] if len(self.cells) else ["predicted_ranks"]

    def main_table(self) -> Table:
        return self.posterior.main_table()

    def csv_table(self) -> Table:
        """The next runs, which a job runner can read."""
        blocks = self.posterior.blocks
        columns: dict[str, Any] = {
            "tool": [blocks.tools[i] for i, _ in self.cells],
            "dataset": [blocks.datasets[d] for _, d in self.cells],
            "priority": self.priority,
        }
        if self.cost is not None:
            columns["cost"] = self.cost
        title = f"Next runs, to settle {self.question}"
        return Table(title, columns, {"priority": "Priority", "cost": "Cost"})

    def tables(self) -> list[Table]:
        return [self.main_table(), self.csv_table()] if len(self.cells) else [self.main_table()]

    def standings(self) -> Mapping[str, float]:
        ranks = self.posterior.mean_ranks
        places = 1.0 + np.searchsorted(np.sort(ranks), ranks)
        return dict(zip(self.posterior.tool_names, places.tolist(), strict=True))

    def _exported(self) -> dict[str, Any]:
        tables = {"ranking": self.main_table(), "next_runs": self.csv_table()}
        return {name: table.records() for name, table in tables.items()} | super()._exported()

    @classmethod
    def _restore(cls, data: Mapping[str, Any], sources: dict[Any, Any], **given: Any) -> "RunPlan":
        blocks = sources[Prepared].metric.bounded
        return super()._restore(data, sources | {Blocks: blocks}, **given)


@r_check.register
def _(result: RunPlan) -> Check:
    metric, blocks = result.prepared.metric, result.posterior.blocks
    if metric.scale == "rank" and isinstance(blocks, RunBlocks):
        return unchecked(
            "the prediction and the bounds, which use the runs before they are ranked."
        )
    proposes_gaps = len(result.cells) and not result.completes_cells
    proposed = Check("check_proposed_runs", {"cells": result.cells + 1}) if proposes_gaps else None
    return on_table(kept_for_ranks(metric, blocks), r_check(result.posterior), proposed)


def _selection(result: RunPlan) -> list[str]:
    if not len(result.cells):
        return []
    cells, top = plural(len(result.cells), "cell"), result.options.top
    per_cost = "" if result.cost is None else " per unit of cost"
    if result.completes_cells:
        return [
            f"We chose {cells} to be completed next, by the share of missing replicates{per_cost}."
        ]
    weighted = f", each pair being weighted by the chance that one of the two is in the top {top}"
    return [
        "Each missing cell was scored by the posterior variance of its rank, times the sum over "
        "the other tools of the normal approximation to the posterior density of a tie in mean "
        f"rank{weighted if top else ''}.",
        "The score was multiplied by exp(G/4), G being a standard Gumbel variate, and we chose the "
        f"{cells} with the highest score{per_cost} to be run next.",
    ]


@describe.register
def _(result: RunPlan) -> list[str]:
    return [*data_sentences(result), *prediction(result.posterior), *_selection(result)]
