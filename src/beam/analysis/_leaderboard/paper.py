"""The leaderboard that `beam paper` chooses."""

from beam.analysis._hooks import Proposal, Survey, proposals_for
from beam.analysis._leaderboard.options import Options


@proposals_for.register
def _(options: Options, survey: Survey) -> list[Proposal]:
    data = survey.data
    if len(survey.primary) != 1 or len(data.values) < 2 or not survey.has_datasets:
        return []
    (j,) = survey.primary
    one_dataset, reason = data.values.shape[1] == 1, "Each tool's mean, with its interval."
    if one_dataset and not data.replicates:
        return []
    chosen = {"metric": data.metric_ids[j], "summary": "mean", **survey.policy(j)}
    whole = data.all_finished and not data.metrics[j].gaps.any()
    if not one_dataset and not (whole and data.metrics[j].card.comparable):
        chosen["summary"] = "win_rate"
        reason = "Win rates, since a mean would depend on scales, on failures or on gaps."
    trial = {"n_resamples": 100}
    return [Proposal((1, 0, 2), "leaderboard", reason, chosen, {"leaderboard": {}}, trial)]
