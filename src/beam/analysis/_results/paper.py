"""The tables and figures of scores that `beam paper` chooses."""

from typing import Any

import numpy as np

from beam.analysis._hooks import Proposal, Survey, proposals_for
from beam.analysis._results.options import Options


def _plots(survey: Survey, j: int) -> dict[str, dict[str, Any]]:
    card, values = survey.data.metrics[j].card, survey.data.metrics[j].values
    plots: dict[str, dict[str, Any]] = {"scores": {}}
    # Ratios to the best show what the scores themselves cannot, if their scales differ.
    if not card.comparable and min(values.shape) > 1 and not (values <= 0).any():
        plots["performance_profile"] = {}
    if card.is_time and survey.data.metrics[j].counts.failed.any():
        plots["cactus"] = {}
    return plots


@proposals_for.register
def _(options: Options, survey: Survey) -> list[Proposal]:
    if not survey.has_datasets:
        return []
    k, n, _ = survey.data.values.shape
    return [
        Proposal(
            (1, survey.primary.index(j), 0) if j in survey.primary else (4, j),
            f"results {metric}",
            f"The score of every tool on every dataset, for {metric}.",
            {"metric": metric, **survey.policy(j), **({"turned": True} if k > n else {})},
            _plots(survey, j) if j in survey.primary else {},
        )
        for j, metric in enumerate(survey.data.metric_ids)
        if not np.isnan(survey.data.metrics[j].values).all()
    ]
