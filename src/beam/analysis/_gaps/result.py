"""The result of `gaps`."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, field
from typing import Any, Self

import numpy as np

from beam import stats
from beam._core.codec import decode, decode_record
from beam._core.errors import option
from beam._core.result import BaseResult, describe, record, source
from beam._core.table import Table
from beam._core.text import cite, listed
from beam._core.types import Floats, Ints, Names
from beam.analysis._cautions import withheld
from beam.analysis._gaps.policies import (
    MEANINGS_FOR_ONE,
    MEANINGS_FOR_SEVERAL,
    POLICY_HEADINGS,
    applicable_part,
    first_places,
    policy_order,
)
from beam.data._outcomes import RunBlocks
from beam.data._table import Prepared
from beam.data._wording import data_facts, data_sentences
from beam.data._workflow import Workflow
from beam.r._checks import bounds_values, labelled, r_check, taken
from beam.r._source import Check, Items
from beam.stats import _sentences as stats_text
from beam.stats._blocks import Blocks, describe_groups
from beam.stats._gap_difficulty import ALPHA
from beam.stats._posterior import PosteriorRanks
from beam.stats._sentences import posterior

_POSITION_HEADINGS = {
    "posterior_mean_rank": "Predicted mean rank",
    "posterior_lower": "Predicted from",
    "posterior_upper": "Predicted to",
    **POLICY_HEADINGS,
}


@record
class MetricGaps(BaseResult):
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

    def _condition(self) -> str:
        """What the bounds assume of the failed runs."""
        if "finished" not in {**self.positions, **self.skipped}:
            return ""
        last = isinstance(self.blocks, RunBlocks) and self.blocks.extremes.runs.last.any()
        return (
            f"failed runs {'count as last' if last else 'keep the scores that stand in for them'}"
        )

    def title(self) -> str:
        return f"Gaps in {self.metric}"

    def findings(self, doubt: Sequence[str] = ()) -> list[str]:
        """`doubt` takes the place of the sentences that name a winner."""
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
        first = first_places(self.positions, self.tool_names, MEANINGS_FOR_ONE)
        return [
            *(doubt or [self.bounds.verdict(self._condition()), *first]),
            *lines,
            *found,
            *(f"No ranking under {policy}. {why}" for policy, why in self.skipped.items()),
        ]

    def figures(self) -> list[str]:
        return self.blocks.gap_figures

    def contents(self) -> list[object]:
        return [self.blocks, self.bounds, self.posterior]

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
        return Table(title, columns, _POSITION_HEADINGS).take(
            policy_order(self.positions, self.tool_names)
        )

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


_CAUSES = {
    "finished": "Finished",
    "timeout": "Timed out",
    "memory": "Out of memory",
    "crash": "Crashed",
    "missing": "Missing",
    "not_applicable": "Not applicable",
}
_METRIC_HEADINGS = {
    "components": "Linked groups",
    "pairs_sure": "Share of pairs sure",
    "sure_first": "Sure to be first",
    "gaps_on_hard_datasets": "Gaps on hard datasets",
}


@record
class GapsReport(Workflow):
    """The result of `gaps`.

    Attributes
    ----------
    tool_names, dataset_names, metric_ids : tuple of str
        The labels.
    n_gaps : int
        The number of cells that have neither a score nor a failure that counts.
    tool_coverage, dataset_coverage, metric_coverage : ndarray
        The share of the cells of each tool, dataset and metric that are not gaps.
    by_metric : mapping of MetricGaps
        For each metric whose direction is known, what its gaps could change.
    positions : mapping of ndarray
        Each tool's position under each policy, 1 being first. With one metric, see `MetricGaps`.
        With several, these are rankings by SAW with equal weights. If a tool lacks a whole metric,
        they are under the policies of `rank`, and otherwise there is ``"mean"``. By ranks across
        datasets, there are ``"adjusted"``, ``"complete"``, ``"last"`` (gaps tie for last place)
        and ``"finished"`` (failures are gaps).
    skipped : mapping of str
        The reason for each policy that gave no ranking.
    runs : mapping of ndarray
        For each of ``"finished"``, ``"timeout"``, ``"memory"``, ``"crash"``, ``"missing"`` and
        ``"not_applicable"``, each tool's number of such runs.
    """

    tool_names: Names
    dataset_names: Names
    metric_ids: Names
    n_gaps: int
    tool_coverage: Floats
    dataset_coverage: Floats
    metric_coverage: Floats
    by_metric: Mapping[str, MetricGaps]
    positions: Mapping[str, Floats]
    skipped: Mapping[str, str]
    runs: Mapping[str, Ints] = field(default_factory=dict)

    kind = "gaps"

    @property
    def only(self) -> MetricGaps | None:
        """The part of the one metric, if there is only one."""
        return self.by_metric.get(self.metric_ids[0]) if len(self.metric_ids) == 1 else None

    def title(self) -> str:
        return self.only.title() if self.only else "Gaps"

    def facts(self) -> list[str]:
        lines = data_facts(self.prepared, numbers=True)
        if not self.only and self.by_metric and (self.n_gaps or not self.prepared.all_finished):
            lines.append(f"For the details of one metric, choose it with {option('metric')}.")
        return lines

    def findings(self) -> list[str]:
        if self.only:
            leader = policy_order(self.positions, self.tool_names)[0]
            return self.only.findings(withheld(self.prepared, self.tool_names, leader))
        if not self.n_gaps and self.prepared.all_finished:
            return ["No conclusion depends on gaps."]
        return [
            *first_places(self.positions, self.tool_names, MEANINGS_FOR_SEVERAL),
            *(f"No ranking under {policy}. {why}" for policy, why in self.skipped.items()),
        ]

    def figures(self) -> list[str]:
        return ["coverage", "rank_intervals"] if self.only and self.n_gaps else ["coverage"]

    def contents(self) -> list[object]:
        return [self.only]

    def main_table(self) -> Table:
        if self.only:
            return self.only.main_table()
        columns = {"tool": self.tool_names, "coverage": self.tool_coverage, **self.positions}
        title = "Tools"
        if self.positions:
            title += ", and their positions over all metrics under each policy"
        return Table(title, columns, POLICY_HEADINGS).take(
            policy_order(self.positions, self.tool_names)
        )

    def _metric_table(self) -> Table:
        def facts(part: MetricGaps | None) -> list[Any]:
            if part is None:
                return [None, None, "", ""]
            ahead, k = part.bounds.always_better.sum(axis=1), len(self.tool_names)
            first = self.tool_names[ahead.argmax()] if ahead.max() == k - 1 else ""
            return [
                len(part.components),
                ahead.sum() / (k * (k - 1) / 2),
                first,
                listed(part.flagged(True), 3),
            ]

        rows = [facts(self.by_metric.get(metric)) for metric in self.metric_ids]
        columns = {"metric": self.metric_ids, "coverage": self.metric_coverage}
        rule = ", under this rule for failures" if self.prepared.has_failures else ""
        title = f"Metrics (sure: whatever the missing scores are{rule})"
        found = dict(zip(_METRIC_HEADINGS, zip(*rows, strict=True), strict=True))
        return Table(title, columns | found, _METRIC_HEADINGS)

    def runs_table(self) -> Table:
        """The runs of each tool by how they ended, the tool with the fewest finished first."""
        causes = {name: n for name, n in self.runs.items() if name == "finished" or n.any()}
        order = sorted(
            range(len(self.tool_names)), key=lambda i: (causes["finished"][i], self.tool_names[i])
        )
        return Table("Runs by tool and cause", {"tool": self.tool_names, **causes}, _CAUSES).take(
            order
        )

    def tables(self) -> list[Table]:
        tables = self.only.tables() if self.only else [self.main_table(), self._metric_table()]
        has_causes = self.prepared.lists_runs
        if has_causes and any(n.any() for name, n in self.runs.items() if name != "finished"):
            tables.insert(1, self.runs_table())
        columns = {"dataset": self.dataset_names, "coverage": self.dataset_coverage}
        if self.only:
            columns["difficulty"] = self.only.difficulty
        rows = [
            b
            for b in np.argsort(self.dataset_coverage, kind="stable")
            if self.dataset_coverage[b] < 1
        ]
        return [*tables, Table("Datasets with gaps", columns).take(rows)] if rows else tables

    @classmethod
    def _restore(cls, data: Mapping[str, Any], sources: dict[Any, Any], **given: Any) -> Self:
        parts = {}
        for metric, part in data["by_metric"].items():
            table = sources[Prepared].metrics[data["metric_ids"].index(metric)]
            bounded = {Blocks: applicable_part(table)}
            parts[metric] = decode_record(
                part,
                MetricGaps,
                {Blocks: table.bounded},
                bounds=decode(part["bounds"], stats.RankBounds, bounded),
                posterior=decode(part.get("posterior"), PosteriorRanks | None, bounded),
            )
        return super()._restore(data, sources, by_metric=parts)


def _metric_values(part: MetricGaps) -> dict[str, Any]:
    return {
        **taken(part, "metric difficulty gap_difficulty gap_p_value"),
        "has_posterior": part.posterior is not None,
        "from_outcomes": isinstance(part.blocks, RunBlocks),
        "bounds": bounds_values(part.bounds),
        "bounded": np.isin(part.dataset_names, part.bounds.blocks.datasets),
    }


@r_check.register
def _(result: GapsReport) -> Check:
    counted = result.prepared.has_failures and len(result.metric_ids) == 1
    values = {
        "coverage": Items(taken(result, "tool_coverage dataset_coverage metric_coverage").values()),
        "failures": {x: result.runs[x] for x in ("timeout", "memory", "crash") if counted},
        "has_positions": bool(result.positions),
        "by_metric": Items(map(_metric_values, result.by_metric.values())),
    }
    return Check("check_gaps", values)


@r_check.register
def _(result: MetricGaps) -> Check:
    blocks = result.blocks
    values = blocks.values if blocks.higher_is_better else -blocks.values
    if isinstance(blocks, RunBlocks):
        values = np.where(blocks.last, -np.inf, values)
    return Check(
        "check_metric_gaps", _metric_values(result), labelled(values, blocks.tools, blocks.datasets)
    )


def _policies(result: GapsReport | MetricGaps) -> list[str]:
    meanings = MEANINGS_FOR_ONE if isinstance(result, MetricGaps) else MEANINGS_FOR_SEVERAL
    ways = listed((meanings[policy] for policy in result.positions), 20)
    return [f"We compared the orders that result from {ways}."] if ways else []


def _gap_test(parts: list[MetricGaps]) -> list[str]:
    if not any(np.isfinite(part.gap_p_value).any() for part in parts):
        return []

    return [
        "Dataset difficulty was estimated by a least-squares fit of tool and dataset effects "
        "to the quantiles of the scores, and compared between the datasets that a tool lacked and "
        "those that it had "
        f"by two-sided Mann-Whitney tests{cite('mann1947')} with the normal "
        f"approximation and Holm's adjustment{cite('holm1979')} over tools.",
    ]


def _causes_in_bounds(parts: list[MetricGaps]) -> list[str]:
    tables = [part.blocks for part in parts if isinstance(part.blocks, RunBlocks)]
    clauses = []
    if any(table.has_gaps or table.extremes.runs.lacking.any() for table in tables):
        clauses.append("a missing run could have had any score or could have failed")
    if any(table.last.any() for table in tables):
        clauses.append("tools whose runs on a dataset had all failed could be in any order there")
    if any(table.extremes.early.any() for table in tables):
        clauses.append("a time-out under a shorter limit could have had any time beyond that limit")
    return [f"In these bounds, {'; '.join(clauses)}."] if clauses else []


def metric_gaps(result: MetricGaps) -> list[str]:
    if result.is_complete:
        return []
    lines = []
    if len(result.components) > 1:
        lines.append(f"The tools fell into {len(result.components)} groups that shared no dataset.")
    lines += _gap_test([result]) + _policies(result)
    if "finished" in result.positions or (
        "available" in result.positions and result.blocks.has_gaps
    ):
        lines.append(f"For rankings with gaps, {stats_text.ADJUSTED}.")
    lines += stats_text.bounds(result.bounds) + _causes_in_bounds([result])
    if result.posterior and not result.posterior.blocks.has_gaps:
        return [*lines, "No cell was empty, so the predicted mean ranks were the observed ones."]
    return lines + (posterior(result.posterior) if result.posterior else [])


@describe.register
def _(result: GapsReport) -> list[str]:
    lines = data_sentences(result, numbers=True)
    if not result.n_gaps and result.prepared.all_finished:
        return lines

    if result.only:
        return lines + metric_gaps(result.only)
    parts = list(result.by_metric.values())
    lines += _gap_test(parts)
    if result.positions:
        lines.append(
            "The tools were ranked over all metrics by simple additive "
            f"weighting{cite('fishburn1967')} with equal weights, under several treatments of "
            "the gaps."
        )
    lines += _policies(result)
    if parts:
        lines.append(
            "For each metric, mean ranks were bounded over all values of the missing scores."
        )
    return lines + _causes_in_bounds(parts)


@describe.register
def _(result: MetricGaps) -> list[str]:
    return stats_text.data(result.blocks) + metric_gaps(result)
