"""The figures of `gaps`."""

from beam.analysis._common.figures import coverage, if_gaps
from beam.analysis._gaps.metric_gaps import MetricGaps
from beam.analysis._gaps.result import GapsReport
from beam.analysis._present import figures_of
from beam.analysis._stats.position_figures import rank_intervals
from beam.plot._canvas import Draw

__all__: list[str] = []


@figures_of.register
def _(result: GapsReport) -> list[Draw]:
    return [coverage, rank_intervals] if result.only and result.n_gaps else [coverage]


@figures_of.register
def _(result: MetricGaps) -> list[Draw]:
    return if_gaps(result)
