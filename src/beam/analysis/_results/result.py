"""The result of `results`."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from beam._core.result import record
from beam._core.table import Table
from beam._core.text import listed, plural
from beam._core.types import Floats, Ints, Mask, Names
from beam.analysis._common.facts import data_facts
from beam.analysis._results.cells import Cells
from beam.analysis._results.layout import mean_columns, plain_table, printed_table
from beam.analysis._workflow import Workflow

if TYPE_CHECKING:
    import pandas as pd


@record
class ResultsTable(Workflow):
    """The result of `results`.

    Attributes
    ----------
    metric : str
        The metric that the table shows.
    tool_names, dataset_names : tuple of str
        The labels of the arrays, in the order of the input.
    means, sds : ndarray of shape (n_tools, n_datasets)
        The mean and the sample standard deviation of the runs that have a score. They are NaN
        where there are too few runs.
    best : ndarray of bool, of shape (n_tools, n_datasets)
        Whether a tool is best on a dataset, alone or tied.
    mean_ranks : ndarray of shape (n_tools,)
        The mean ranks, or NaN for a tool that could not be ranked. 1 is best.
    adjusted : bool
        Whether the mean ranks were adjusted for gaps.
    n_ranked : int
        The number of datasets behind the mean ranks.
    wins : ndarray of int
        The number of datasets on which each tool is best.
    failures : ndarray of int
        The number of each tool's runs that timed out, ran out of memory or crashed.
    """

    metric: str
    tool_names: Names
    dataset_names: Names
    means: Floats
    sds: Floats
    best: Mask
    mean_ranks: Floats
    adjusted: bool
    n_ranked: int
    wins: Ints
    failures: Ints

    kind = "results"

    @cached_property
    def cells(self) -> Cells:
        """The runs behind the table."""
        return Cells(self.prepared)

    @property
    def rank_name(self) -> str:
        """What the mean ranks are called."""
        return "adjusted mean rank" if self.adjusted else "mean rank"

    @cached_property
    def order(self) -> Ints:
        """The indices of the tools, in the order of the table."""
        if not self.options.sort:
            return np.arange(len(self.tool_names))
        return self.cells.blocks.best_first(np.nan_to_num(self.mean_ranks, nan=np.inf))

    def title(self) -> str:
        return f"Results on {self.cells.name()} ({self.cells.direction_text()})"

    def caption(self) -> str:
        """The heading of the table itself."""
        text = f"Scores of each tool on each dataset: {self.cells.name()}"
        return f"{text} ({self.cells.direction_text()})"

    def rank_legend(self) -> list[str]:
        """The sentences of the legend on how the datasets and the gaps enter the ranks."""
        lines = []
        if (chosen := self.prepared.metric_of_dataset) is not None:
            usual, ids = np.bincount(chosen).argmax(), self.scores.metric_ids
            parts = [
                f"{ids[j]} on {listed(np.array(self.dataset_names)[chosen == j], 60)}"
                for j in np.unique(chosen[chosen != usual])
            ]
            if parts:
                lines.append(f"The metric is {'; '.join(parts)}; and {ids[usual]} elsewhere.")
        if self.adjusted:
            lines.append("Mean ranks are adjusted for the rivals that each tool met.")
        elif self.cells.blocks.has_gaps and self.options.missing == "worst":
            lines.append("In the mean ranks, a gap counts as last place.")
        if 0 < self.n_ranked < len(self.dataset_names):
            lines.append(f"Mean ranks rest on {plural(self.n_ranked, 'dataset')}.")
        return lines

    def findings(self) -> list[str]:
        """Who has the best mean rank, and who has the most wins."""
        lines, names = [], np.array(self.tool_names, object)
        if self.n_ranked:
            lowest = np.nanmin(self.mean_ranks)
            first = sorted(names[self.mean_ranks <= lowest + 1e-9])
            verb = "has" if len(first) == 1 else "share"
            lines.append(f"{listed(first)} {verb} the best {self.rank_name}, {lowest:.2f}.")
        if most := int(self.wins.max()):
            first = sorted(names[self.wins == most])
            contested = int(self.best.any(axis=0).sum())
            lines.append(
                f"{listed(first)} {'is' if len(first) == 1 else 'are each'} best, alone or tied, "
                f"on {most:,} of {plural(contested, 'dataset')}, and no tool is best on more."
            )
        return lines

    def summary(self) -> list[str]:
        return [*data_facts(self.prepared), *self.findings()]

    def main_table(self) -> Table:
        return plain_table(self)

    @cached_property
    def _printed(self) -> Table:
        return printed_table(self)

    def tables(self) -> list[Table]:
        return [self._printed]

    def to_frame(self) -> "pd.DataFrame":
        """Return the means, laid out as in the table.

        Returns
        -------
        pandas.DataFrame
            One row per dataset and one column per tool, or the reverse if the table is turned. A
            cell in which no run has a score is NaN. `cell_frame` says why.

        Examples
        --------
        >>> import beam
        >>> beam.results([[0.9, 0.7], [0.8, None]], "accuracy").to_frame().shape
        (2, 3)
        """
        import pandas as pd

        return pd.DataFrame(mean_columns(self))

    def cell_frame(self) -> "pd.DataFrame":
        """Return everything that the table says about each cell.

        Returns
        -------
        pandas.DataFrame
            One row per tool and dataset, with ``mean``, ``sd`` and ``best``, and the numbers of
            runs by how they ended: ``finished``, ``timeout``, ``memory``, ``crash``, ``missing``
            and ``not_applicable``.

        Examples
        --------
        >>> import beam
        >>> beam.results([[0.9, 0.7], [0.8, None]], "accuracy").cell_frame()["missing"].tolist()
        [0, 0, 0, 1]
        """
        import pandas as pd

        arrays = {"mean": self.means, "sd": self.sds, "best": self.best}
        arrays |= self.cells.counts.by_cause()
        labels = self.tool_names, self.dataset_names
        index = pd.MultiIndex.from_product(labels, names=["tool", "dataset"])
        return pd.DataFrame({name: x.ravel() for name, x in arrays.items()}, index).reset_index()

    def standings(self) -> dict[str, float]:
        ranks = self.mean_ranks
        return {
            name: 1 + int((ranks < rank - 1e-9).sum())
            for name, rank in zip(self.tool_names, ranks, strict=True)
            if rank > 0
        }

    def _exported(self) -> dict[str, Any]:
        columns = {"tool": self.tool_names, "mean_rank": self.mean_ranks, "wins": self.wins}
        ranking = Table("", columns | {"failures": self.failures}).take(self.order)
        return {"ranking": ranking.records(), **super()._exported()}
