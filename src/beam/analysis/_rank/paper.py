"""The overall ranking that `beam paper` chooses."""

from typing import Any

import numpy as np

from beam.analysis._hooks import Proposal, Survey, proposals_for
from beam.analysis._rank.options import Options

_MOST_METRICS = 60  # that one figure can show


@proposals_for.register
def _(options: Options, survey: Survey) -> list[Proposal]:
    data = survey.data
    scored = ~np.isnan(data.values)
    kept = np.flatnonzero(scored.any(axis=(0, 1))).tolist()
    if len(scored) < 2 or (len(kept) < 2 and survey.has_datasets):
        return []
    chosen: dict[str, Any] = {"metrics": [data.metric_ids[j] for j in kept], "weights": "equal"}
    reason = "One ranking over all metrics. Equal weights are only a start: give your own."
    uneven = (scored.any(axis=1) & ~scored.all(axis=1)).any() or data.has_failures
    if scored.shape[1] > 1 and (
        uneven or any(data.metrics[j].card.comparable is False for j in kept)
    ):
        chosen["across_datasets"] = "rank"
        reason += " Ranks keep hard or large datasets from deciding the summaries."
    if not scored[:, :, kept].any(axis=1).all():
        chosen["missing"] = survey.missing
    if survey.missing == "available" and not (has := scored.any(axis=(1, 2))).all():
        empty = [data.scores.tool_names[i] for i in np.flatnonzero(~has)]
        chosen["drop_tools"] = [*data.left_out("tool"), *empty]
        reason += " The tools that have no score at all are left out."
    plots: dict[str, dict[str, Any]] = {"funky_heatmap": {}} if len(kept) <= _MOST_METRICS else {}
    if len(kept) > 1:
        timed = any(data.metrics[j].card.is_time for j in kept)
        plots |= {"smaa": {}} | ({"pareto": {}} if timed or len(kept) == 2 else {})
    return [Proposal((2,), "ranking", reason, chosen, plots, {"sensitivity": False})]
