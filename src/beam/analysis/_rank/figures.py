"""The figures of `rank`."""

from beam.analysis._common.figures import if_gaps
from beam.analysis._mcda.figures import ranking, smaa
from beam.analysis._present import figures_of
from beam.analysis._rank.overview_figures import funky_heatmap
from beam.analysis._rank.pareto_figures import pareto
from beam.analysis._rank.result import RunResult
from beam.analysis._rank.sensitivity import Sensitivity
from beam.plot._canvas import Draw

__all__ = ["funky_heatmap", "pareto"]


@figures_of.register
def _(result: RunResult) -> list[Draw]:
    overview = [funky_heatmap] if result.result.groups or len(result.metric_ids) > 4 else []
    front = [pareto] if len(result.result.part_names) == 2 else []
    return [ranking, *overview, *front, *figures_of(result.sensitivity), *if_gaps(result)]


@figures_of.register
def _(result: Sensitivity) -> list[Draw]:
    return [smaa] if result.smaa else []
