"""The tests that `beam paper` chooses."""

import math
from typing import Any

from beam.analysis._compare.options import Options
from beam.analysis._hooks import Proposal, Survey, proposals_for

_FEWEST_FOR_INTERVALS = 10  # datasets
_MOST_FOR_INTERVALS = 100  # tools


def _proposal(survey: Survey, j: int) -> Proposal:
    metric, blocks = survey.data.metric_ids[j], survey.data.metrics[j].tested
    k, n = int(blocks.present.any(axis=1).sum()), int((blocks.sizes > 1).sum())
    options: dict[str, Any] = {"metric": metric, **survey.policy(j)}
    plots: dict[str, dict[str, Any]] = {"critical_difference" if k > 2 else "scatter": {}}
    reason = f"Whether the tools differ in {metric}, and which of them do."
    # Tests of each pair alone do not depend on the other tools, but they need enough datasets.
    can_reject = n > math.log2(max(k * (k - 1), 1) / Options().alpha)
    if can_reject or k == 2 or (blocks.has_gaps and survey.missing == "available"):
        comparable = survey.data.metrics[j].card.comparable
        options["posthoc"] = "wilcoxon" if comparable else "sign"
        reason += "" if comparable else " The sign test does not depend on the datasets' scales."
    if 2 < k <= _MOST_FOR_INTERVALS and n >= _FEWEST_FOR_INTERVALS:
        options["intervals"], plots["rank_intervals"] = True, {}
    place = (1, survey.primary.index(j), 1)
    return Proposal(place, f"compare {metric}", reason, options, plots, {"intervals": False})


@proposals_for.register
def _(options: Options, survey: Survey) -> list[Proposal]:
    k, n, _ = survey.data.values.shape
    return [_proposal(survey, j) for j in survey.primary] if min(k, n) > 1 else []
