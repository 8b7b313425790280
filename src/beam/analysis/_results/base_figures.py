"""What the figures of scores share: finding the scores in any result, and their axis."""

from dataclasses import dataclass

import numpy as np
from matplotlib.axis import Axis
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from beam._core import checks
from beam._core.errors import BeamError, collecting
from beam._core.result import Result
from beam._core.text import plural
from beam._core.types import Floats, Ints
from beam.analysis._common.figures import blocks_part
from beam.analysis._results.cells import Cells
from beam.analysis._results.compute import mean_ranks, results
from beam.analysis._results.result import ResultsTable
from beam.analysis._workflow import Workflow
from beam.cards import Registry
from beam.cards._registry import find_metric
from beam.data._labels import NO_METRIC
from beam.data._scores import Scores


@dataclass(frozen=True)
class Shown:
    """One metric of a result, with its tools best first."""

    cells: Cells
    order: Ints

    @property
    def label(self) -> str:
        return f"{self.cells.name()} ({self.cells.direction_text()})"

    def merit(self, values: Floats) -> tuple[Floats, np.ndarray]:
        """Scores that have a direction, which for a target are distances from it."""
        return self.cells.table.directed(values), self.cells.higher

    def stand_in_note(self) -> str:
        count = int(self.cells.runs.failed.sum())
        return f"For {plural(count, 'failed run')}, the chosen stand-in is drawn." if count else ""

    def gap_note(self, consequence: str) -> str:
        count = int((self.cells.n_observed == 0).sum())
        return f"The table has {plural(count, 'gap')}; {consequence}." if count else ""


def _as_scores(result: Result) -> Scores:
    if isinstance(result, Scores):
        return result
    blocks = blocks_part(result)
    polarity = {NO_METRIC: "higher_is_better" if blocks.higher_is_better else "lower_is_better"}
    return Scores(blocks.values[:, :, None], blocks.tools, blocks.datasets, (NO_METRIC,), polarity)


def shown_metric(result: Result, metric: str | None) -> Shown:
    """The named metric of a result or of scores, or else the first."""
    with collecting():
        if not isinstance(result, Workflow):
            scores = _as_scores(result)
            result, metric = results(scores, metric or scores.metric_ids[0]), None
        data, ids = result.prepared, result.prepared.metric_ids
        j = 0 if metric is None else find_metric(str(metric), ids, Registry())
        j = checks.position(metric, ids, "metric") if j is None else j
        if isinstance(result, ResultsTable):
            cells, ranks = result.cells, result.mean_ranks
        elif not data.metrics[j].has_direction:
            raise BeamError(f"This figure needs the direction of {ids[j]}, which is not known.")
        else:
            ranks = mean_ranks(cells := Cells(data, j), "available")[0]
    if not np.isfinite(cells.means).any():
        raise BeamError(f"There is no finite score of {cells.metric} to draw.")
    return Shown(cells, cells.blocks.best_first(np.nan_to_num(ranks, nan=np.inf)))


def wants_log(values: Floats, log: bool | None, bounded: bool = False, span: float = 100) -> bool:
    """Whether to use a logarithmic axis: by default, if the values span this factor."""
    finite = values[np.isfinite(values)]
    positive = len(finite) > 0 and finite.min() > 0
    if log is None:
        return bool(positive and not bounded and finite.max() >= span * finite.min())
    if checks.flag(log, "log") and not positive:
        raise BeamError("A logarithmic axis needs positive scores, but some are 0 or less.")
    return log


def plain_ticks(axis: Axis, inches: float) -> None:
    """Ticks that are written as ordinary numbers, and that have room on an axis of this length."""
    count = int(np.clip(inches / 0.55, 2, 8))
    axis.set_major_formatter(FuncFormatter(lambda x, _: f"{x + 0.0:g}".replace("-", "−")))
    low, high = sorted(axis.get_view_interval())
    if axis.get_scale() != "log":
        axis.set_major_locator(MaxNLocator(count, steps=[1, 2, 5, 10]))
        return
    axis.set_minor_formatter(NullFormatter())
    if high < 4 * low:
        axis.set_major_locator(MaxNLocator(count, steps=[1, 2, 5, 10]))
    else:
        dense = 3 * np.log10(high / low) <= count + 2
        axis.set_major_locator(
            LogLocator(subs=(1, 2, 5)) if dense else LogLocator(numticks=count + 1)
        )
