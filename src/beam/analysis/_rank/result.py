"""The result of `rank`."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from beam import mcda
from beam._core.codec import decode
from beam._core.result import Fact, record, source
from beam._core.table import Table
from beam._core.text import listed, plural
from beam._core.types import Floats, Ints, Names
from beam.analysis._common.facts import data_facts
from beam.analysis._common.leaders import headline_caveats
from beam.analysis._options import Common
from beam.analysis._rank import tables
from beam.analysis._rank.intervals import Intervals
from beam.analysis._rank.planning import plan_ranking, summarising, within_datasets
from beam.analysis._rank.sensitivity import Sensitivity
from beam.analysis._workflow import Workflow
from beam.data._table import Prepared
from beam.mcda._per_dataset import Combined
from beam.mcda._plan import Plan
from beam.mcda._reduction import Reduction

if TYPE_CHECKING:
    import pandas as pd

SHOWN_ANNOTATIONS = 3  # of the tools, in the funky heat map
COMBINED = {
    "arithmetic_mean": "the mean of a tool's composite scores on the datasets",
    "median": "the median of a tool's composite scores on the datasets",
    "rank": "a tool's mean rank on the datasets, rescaled so that always first is 1 and always "
    "last is 0",
}
HIDDEN_RESULTS = (
    "Adjusted ranks favour a tool whose gaps hide its own worst results, as time-outs hide the "
    "longest runtimes."
)


@record
class RunResult(Workflow):
    """The result of `rank`.

    Attributes
    ----------
    tool_names, metric_ids : tuple of str
        The labels of the rows and of the columns of `matrix`.
    matrix : ndarray of shape (n_tools, n_metrics)
        Each tool's summary over the datasets, before normalization. It holds adjusted ranks where
        those were asked for, and distances from the target for a metric that has one. With
        `per_dataset`, it holds the means of the normalized scores.
    result : beam.mcda.Result
        The normalized scores, the weights, the composite scores and the ranks.
    top_tool : str
        The tool that ranks first. Among tied tools, it is the first in the alphabet.
    coverage : ndarray of shape (n_tools, n_metrics)
        The number of datasets behind each summary.
    sensitivity : Sensitivity or None
        The sensitivity analyses, unless they were turned off.
    group_scores : pandas.DataFrame or None
        With `metric_groups`, the score of each tool (rows) in each group (columns), between 0 and
        1. With `per_dataset`, these are means over the datasets.
    dataset_composites : pandas.DataFrame or None
        With `per_dataset`, the composite score of each tool (rows) on each dataset (columns). It is
        NaN where a tool has no score.
    pareto : tuple of str or None
        The tools that no other tool equals or beats in every metric, or group of metrics, while
        beating them in one. They are listed best first. It is None above 5,000 tools.
    intervals : Intervals or None
        If they were asked for: the arrays `lower` and `upper` for the composite scores, `best_rank`
        and `worst_rank` for the ranks, and `share_first`, the share of resamples in first place.
    """

    tool_names: Names
    metric_ids: Names
    matrix: Floats
    result: mcda.Result
    top_tool: str
    coverage: Ints
    sensitivity: Sensitivity | None
    group_scores: "pd.DataFrame | None"
    dataset_composites: "pd.DataFrame | None"
    pareto: Names | None
    intervals: Intervals | None
    reduction: Reduction = source()  # of the composites, if the ranking is within each dataset

    kind = "rank"

    @property
    def per_dataset(self) -> bool:
        """Whether the tools were ranked within each dataset."""
        return self.dataset_composites is not None

    @property
    def n_partial(self) -> int:
        """The number of summaries that rest on some of the datasets only."""
        n = len(self.reduction.datasets)
        return 0 if self.per_dataset else int(((self.coverage > 0) & (self.coverage < n)).sum())

    @property
    def adjusted(self) -> bool:
        """Whether some ranks were adjusted for gaps."""
        return any(
            rule == "rank" and self.reduction.blocks(j)[0].has_gaps
            for j, rule in enumerate(self.reduction.rules)
        )

    @property
    def uses_numbers(self) -> bool:
        """Whether any metric enters by its values, and not only by its ranks."""
        return self.per_dataset or set(self.reduction.rules) != {"rank"}

    def title(self) -> str:
        return self.result.title()

    def _facts(self) -> list[str]:
        lines = data_facts(self.prepared, numbers=self.uses_numbers)
        if self.per_dataset:
            lines.append(Fact(f"composite: {COMBINED[self.reduction.rules[0]]}"))
        if self.n_partial:
            count = plural(self.n_partial, "summary rests", "summaries rest")
            lines.append(Fact(f"coverage: {count} on only some of the datasets"))
        if self.result.missing != "error" and self.n_partial and not np.isnan(self.matrix).any():
            lines.append(
                Fact(
                    f"The policy {self.result.missing} did not apply to these: it is for a tool "
                    "that lacks a metric on every dataset."
                )
            )
        return lines

    def _findings(self) -> list[str]:
        lines = self.result.findings()
        lines[0] += headline_caveats(self.warnings)
        if ends := self.intervals:
            first = [self.tool_names[i] for i in self.result.order if ends.best_rank[i] == 1]
            lines.append(
                f"The {100 * ends.level:g}% bootstrap interval of the rank includes first place "
                f"for {listed(first)}."
            )
        return lines

    def summary(self) -> list[str]:
        return [
            *self._facts(),
            *self._findings(),
            *(self.sensitivity.summary() if self.sensitivity else ()),
            *([HIDDEN_RESULTS] if self.adjusted else ()),
        ]

    def main_table(self) -> Table:
        return tables.ranking(self)

    def tables(self) -> list[Table]:
        return [tables.printed_ranking(self), *tables.weights(self)]

    def report_tables(self) -> list[Table]:
        return [*self.tables(), *tables.details(self)]

    def _exported(self) -> dict[str, Any]:
        return {"ranking": self.main_table().records(), **super()._exported()}

    def _used_annotations(self) -> tuple[Collection[str], Collection[str]]:
        declared = self.scores._origin.options.get("tool_info") is not None
        shown = list(self.scores._tool_info)[:SHOWN_ANNOTATIONS] if declared else []
        return shown, super()._used_annotations()[1]

    def standings(self) -> dict[str, float]:
        return dict(zip(self.tool_names, self.result.ranks.tolist(), strict=True))

    @classmethod
    def _restore(cls, data: Mapping[str, Any], sources: dict[Any, Any], **given: Any) -> Self:
        prepared, options, stored = sources[Prepared], sources[Common], data["result"]
        plan, rules = plan_ranking(prepared, options)
        plan = replace(plan, weighting=stored["weighting"])
        if options.per_dataset:
            composites = np.array(list(data["dataset_composites"]["columns"].values()), float).T
            reduction = within_datasets(prepared, plan, rules[0]).reduction(composites)
        else:
            reduction, plan = summarising(prepared, plan, rules)
        sources = sources | {Plan: plan, Floats: decode(data["matrix"], Floats, {})}
        base = decode(stored, Combined if options.per_dataset else mcda.Result, sources)
        sources |= {mcda.Result: base, Reduction: reduction}
        return super()._restore(data, sources, result=base)
