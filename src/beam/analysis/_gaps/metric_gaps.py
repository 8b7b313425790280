"""What the gaps of one metric could change."""

from collections.abc import Mapping
from dataclasses import KW_ONLY

import numpy as np

from beam import stats
from beam._core.result import Result, record, source
from beam._core.table import Table
from beam._core.text import listed
from beam._core.types import Floats, Names
from beam.analysis._gaps.policies import (
    MEANINGS_FOR_ONE,
    POLICY_HEADINGS,
    first_places,
    for_one_metric,
    legend,
    policy_order,
    scored_part,
)
from beam.data._outcomes import RunBlocks
from beam.data._table import Prepared
from beam.stats._blocks import Blocks, describe_groups, read_blocks
from beam.stats._gap_difficulty import ALPHA, gap_difficulty
from beam.stats._posterior import PosteriorRanks, posterior_ranks
from beam.stats._ties import competition_ranks

_HEADINGS = {
    "posterior_mean_rank": "Predicted mean rank",
    "posterior_lower": "Predicted from",
    "posterior_upper": "Predicted to",
    **POLICY_HEADINGS,
}


@record
class MetricGaps(Result):
    """One metric's part of a `GapsReport`.

    Attributes
    ----------
    metric : str
        The metric.
    tool_names, dataset_names : tuple of str
        The labels.
    components : tuple of tuple of str
        The groups of tools that shared datasets link.
    difficulty : ndarray
        For each dataset, from about 0 (easy) to 1 (hard), and NaN if no tool has a score.
    gap_difficulty : ndarray
        For each tool, the chance that a dataset it lacks is harder than one it has. Random gaps
        give 0.5. It is NaN for a tool with no gaps or no scores.
    gap_p_value : ndarray
        The p-value of that chance, by a two-sided Mann-Whitney test, Holm-adjusted over the tools.
    positions : mapping of ndarray
        Each tool's position, 1 being first, by the summary of the available scores (``"mean"``)
        and under each policy of `compare`. If runs failed, ``"finished"`` treats them as gaps.
        ``"posterior"`` is there on request. A tool that a policy leaves out has NaN.
    bounds : RankBounds
        What holds whatever the missing runs would have scored.
    skipped : mapping of str
        The reason for each policy that gave no ranking.
    warnings : tuple of Note
        Empty, since the caveats are those of the whole report.
    posterior : PosteriorRanks or None
        The predicted mean ranks of the completed table, if they were asked for.
    """

    metric: str
    tool_names: Names
    dataset_names: Names
    components: tuple[Names, ...]
    difficulty: Floats
    gap_difficulty: Floats
    gap_p_value: Floats
    positions: Mapping[str, Floats]
    bounds: stats.RankBounds
    skipped: Mapping[str, str]
    warnings: tuple[str, ...]
    posterior: PosteriorRanks | None = None
    _: KW_ONLY
    blocks: Blocks = source()

    kind = "metric_gaps"

    @property
    def is_complete(self) -> bool:
        """Whether every run has a score, so that no policy can change anything."""
        known = not self.blocks.has_gaps and not isinstance(self.blocks, RunBlocks)
        return known and "finished" not in {**self.positions, **self.skipped}

    def flagged(self, harder: bool) -> list[str]:
        """The tools whose gaps fall significantly on harder, or else on easier, datasets."""
        found = (self.gap_p_value <= ALPHA) & ((self.gap_difficulty > 0.5) == harder)
        return [self.tool_names[i] for i in np.flatnonzero(found)]

    def title(self) -> str:
        return f"Gaps in {self.metric}"

    def summary(self) -> list[str]:
        blocks = self.blocks
        if self.is_complete:
            return [f"{self.metric} has no gaps, so no conclusion depends on them."]
        lines = ["Shared datasets link all the tools."] if blocks.has_gaps else []
        if len(self.components) > 1:
            groups = describe_groups(blocks.components, blocks.tools)
            lines = [f"These groups of tools share no dataset: {groups}."]
        found = [
            f"The gaps of {listed(tools)} fall on the {kind} datasets (adjusted p <= {ALPHA})."
            for kind in ("harder", "easier")
            if (tools := self.flagged(kind == "harder"))
        ]
        if not found and np.isfinite(self.gap_p_value).any():
            found = [
                "No tool's gaps are shown to fall on harder or easier datasets, which does not "
                "show that they are random."
            ]
        return [
            *lines,
            *found,
            *first_places(self.positions, self.tool_names),
            *legend(self.positions, MEANINGS_FOR_ONE),
            self.bounds.verdict(),
            *(f"No ranking under {policy}. {why}" for policy, why in self.skipped.items()),
        ]

    def main_table(self) -> Table:
        columns = {
            "tool": self.tool_names,
            "n_datasets": self.blocks.present.sum(axis=1),
            **self.positions,
            "best_case": self.bounds.best,
            "worst_case": self.bounds.worst,
            "always_ahead_of": self.bounds.always_better.sum(axis=1),
        }
        if self.posterior:
            columns |= {
                "posterior_mean_rank": self.posterior.mean_ranks,
                "posterior_lower": self.posterior.lower,
                "posterior_upper": self.posterior.upper,
            }
        title = "Positions under each policy, and the best and worst possible mean rank"
        return Table(title, columns, _HEADINGS).take(policy_order(self.positions, self.tool_names))

    def tables(self) -> list[Table]:
        columns = {
            "tool": self.tool_names,
            "n_gaps": (~self.blocks.present).sum(axis=1),
            "gap_difficulty": self.gap_difficulty,
            "p_value": self.gap_p_value,
        }
        tested = [
            i
            for i in np.argsort(-self.gap_difficulty, kind="stable")
            if self.gap_difficulty[i] >= 0
        ]
        title = "Chance that a dataset a tool lacks is harder than one it has"
        tests = [Table(title, columns).take(tested)] if tested else []
        return [self.main_table(), *tests]


def analyse_metric(data: Prepared, j: int, seed: int | None) -> MetricGaps:
    """With a `seed`, the posterior is drawn too."""
    blocks = read_blocks(data.metrics[j].bounded)
    scored, posterior = scored_part(blocks), None
    positions, skipped = for_one_metric(data, j)
    if seed is not None:
        posterior = posterior_ranks(scored, seed=seed)
        positions["posterior"] = competition_ranks(-posterior.mean_ranks).astype(float)
    components = tuple(tuple(blocks.tools[i] for i in group) for group in blocks.components)
    return MetricGaps(
        data.metric_ids[j],
        blocks.tools,
        blocks.datasets,
        components,
        *gap_difficulty(blocks),
        positions,
        posterior.bounds if posterior else stats.rank_bounds(scored),
        skipped,
        (),
        posterior,
        blocks=blocks,
    )
