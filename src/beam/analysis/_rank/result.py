"""The result of `rank`: its tables, its methods paragraph and its check in R."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import field, replace
from functools import cached_property
from itertools import compress
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from beam import mcda
from beam._core.codec import decode
from beam._core.document import WeightedSum
from beam._core.errors import collecting, option
from beam._core.result import describe, record, source
from beam._core.table import Table, verbatim
from beam._core.text import cite, listed, plural
from beam._core.types import Floats, Ints, Mask, Names
from beam.analysis._cautions import Lead, fair_lead, lead_of, unit_noun
from beam.analysis._rank.options import (
    ranking_pipeline,
    ranking_recipe,
    summarising,
    within_datasets,
)
from beam.analysis._rank.sensitivity import (
    FEWEST_UNITS,
    Intervals,
    Sensitivity,
    resampled_composites,
)
from beam.analysis._verdicts import design_for
from beam.data._options import Preparation
from beam.data._table import Prepared
from beam.data._wording import data_facts, data_sentences
from beam.data._workflow import Resampling, Workflow
from beam.mcda import _sentences as mcda_text
from beam.mcda._combinations import varied_text
from beam.mcda._pipeline import Combined
from beam.mcda._recipe import AGGREGATIONS, Recipe
from beam.mcda._reduction import Reduction
from beam.r._checks import (
    has_one_fit,
    kept_for_ranks,
    left_out_values,
    r_check,
    ranking_values,
    taken,
)
from beam.r._source import Check, Items
from beam.stats import _sentences as stats_text
from beam.stats._intervals import Stability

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
    top_tool : str or None
        The tool that ranks first. Among tied tools, it is the first in the alphabet. It is None if
        the gaps decide who is first.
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
    adjusted_leaders : tuple of str or None
        If the gaps decide who is first, the tools that are first once the gaps are fitted.
    other_leaders : mapping
        Under ``"normalization"`` and ``"on_failure"``, the other scalings and rules for failures
        that change first place, each with the tools that it puts first.
    """

    tool_names: Names
    metric_ids: Names
    matrix: Floats
    result: mcda.Result
    top_tool: str | None
    coverage: Ints
    sensitivity: Sensitivity | None
    group_scores: "pd.DataFrame | None"
    dataset_composites: "pd.DataFrame | None"
    pareto: Names | None
    intervals: Intervals | None
    reduction: Reduction = source()  # of the composites, if the ranking is within each dataset
    adjusted_leaders: Names | None = None
    other_leaders: Mapping[str, Mapping[str, Names]] = field(default_factory=dict)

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

    @cached_property
    def lead(self) -> Lead:
        first, data = self.result.leaders, self.prepared
        if self.adjusted_leaders == ():
            advice = f"Rank each group by itself, with {option('drop_tools')}."
            return Lead(first[0], "", "some tools share no dataset with the others", advice)
        if self.adjusted_leaders:
            doubt = (
                f"the gaps decide it: {listed(first)} on the datasets that each tool has, but "
                f"{listed(self.adjusted_leaders)} once the gaps are allowed for"
            )
            way = option("across_datasets", "rank" if self.per_dataset else "adjusted")
            return Lead(first[0], "", doubt, f"Choose {way}, or complete the table.")
        lead, metrics = Lead(first[0]), list(compress(data.metrics, self.result.weights))
        if data.gaps.any():
            tables = [data.weighted_part(x.tested) for x in metrics]
            lead = lead_of(self.tool_names, self.result.ranks, tables, "dataset")

        def composites(left_out: Mask) -> Floats:
            weights = self.reduction.dataset_weights * ~left_out
            with collecting():
                return ranking_pipeline(data, self.options, {})[0].resampled(weights[None])[0]

        for metric in metrics:
            lead = fair_lead(lead, metric, self.tool_names, composites)
        return lead

    @property
    def withholds_winner(self) -> bool:
        return self.top_tool is None

    def title(self) -> str:
        return self.result.title()

    def facts(self) -> list[str]:
        lines = data_facts(self.prepared, numbers=self.uses_numbers)
        if self.per_dataset:
            lines.append(f"composite: {COMBINED[self.reduction.rules[0]]}")
        if self.n_partial:
            count = plural(self.n_partial, "summary rests", "summaries rest")
            lines.append(f"coverage: {count} on only some of the datasets")
        if self.result.missing != "error" and self.n_partial and not np.isnan(self.matrix).any():
            lines.append(
                f"The policy {self.result.missing} did not apply to these: it is for a tool "
                "that lacks a metric on every dataset."
            )
        return lines

    def _qualified(self, claim: str) -> str:
        """The claim of first place, with the choices on which it depends."""
        ways: dict[Names, list[str]] = {}
        for label, tools in (x for own in self.other_leaders.values() for x in own.items()):
            ways.setdefault(tools, []).append(label)
        if not ways:
            return claim
        others = "; ".join(
            f"{listed(tools)} {'tie' if tools[1:] else 'is first'} with {listed(labels, word='or')}"
            for tools, labels in ways.items()
        )
        verb = "decide" if len(self.other_leaders) > 1 else "decides"
        return f"{claim[:-1]}, but {varied_text(list(self.other_leaders))} {verb} this: {others}."

    def findings(self) -> list[str]:
        claim, others = self.result.claim(), self.result.findings()[1:]
        lead = self.lead._replace(doubt="") if self.top_tool else self.lead  # as it was stored
        lines = [lead.headline(self._qualified(claim)), *others]
        if (ends := self.intervals) and np.isnan(ends.lower).any():
            lacking = (
                "the composites"
                if np.isnan(ends.lower).all()
                else listed(compress(self.tool_names, np.isnan(ends.lower)), 5)
            )
            lines.append(
                f"There is no interval for {lacking}: that takes {FEWEST_UNITS} datasets, and a "
                "score that varies with them."
            )
        if self.sensitivity and self.top_tool is not None:
            lines += self.sensitivity.findings()
        return [*lines, HIDDEN_RESULTS] if self.adjusted else lines

    def figures(self) -> list[str]:
        overview = ["funky_heatmap"] if self.result.groups or len(self.metric_ids) > 4 else []
        front = ["pareto"] if len(self.result.part_names) == 2 else []
        smaa = self.sensitivity.figures() if self.sensitivity else []
        return ["ranking", *overview, *front, *smaa, *self.prepared.gap_figures]

    def weighted_sum(self) -> WeightedSum | None:
        # Composites that are made within each dataset cannot be recomputed from their means.
        return None if self.per_dataset else self.result.weighted_sum()

    def main_table(self) -> Table:
        return _ranking_table(self)

    def tables(self) -> list[Table]:
        return [_printed_ranking_table(self), *_weights_table(self)]

    def report_tables(self) -> list[Table]:
        return [*self.tables(), *_details_table(self)]

    def _exported(self) -> dict[str, Any]:
        return {"ranking": self.main_table().records(), **super()._exported()}

    def _used_annotations(self) -> tuple[Collection[str], Collection[str]]:
        declared = self.scores._origin.options.get("tool_info") is not None
        shown = list(self.scores._tool_info)[:SHOWN_ANNOTATIONS] if declared else []
        return shown, super()._used_annotations()[1]

    def resampling(self) -> Resampling:
        data, options = self.prepared, self.options
        design = design_for(data, data.scores.dataset_names, options.dataset_groups)
        composites = resampled_composites(ranking_pipeline(data, options, {})[0], design, options)
        stability = Stability.of(-self.result.composite.round(10), -composites.round(10))
        units = f"{design.n_units:,} {unit_noun(design)}"
        return Resampling(
            stability,
            self.tool_names,
            self.result.order,
            "composite score",
            units,
            options.n_resamples,
        )

    @property
    def stability(self) -> Stability:
        """The `frequencies` of the positions in a bootstrap of the ranking, and `kendall_tau`."""
        return self.resampling().stability

    def standings(self) -> dict[str, float]:
        return dict(zip(self.tool_names, self.result.ranks.tolist(), strict=True))

    @classmethod
    def _restore(cls, data: Mapping[str, Any], sources: dict[Any, Any], **given: Any) -> Self:
        prepared, options, stored = sources[Prepared], sources[Preparation], data["result"]
        recipe, rules = ranking_recipe(prepared, options)
        recipe = replace(recipe, weighting=stored["weighting"])
        if options.per_dataset:
            composites = np.array(list(data["dataset_composites"]["columns"].values()), float).T
            reduction = within_datasets(prepared, recipe, rules[0]).reduction(composites)
        else:
            reduction, recipe = summarising(prepared, recipe, rules, options)
        sources = sources | {Recipe: recipe, Floats: decode(data["matrix"], Floats, {})}
        base = decode(stored, Combined if options.per_dataset else mcda.Result, sources)
        sources |= {mcda.Result: base, Reduction: reduction}
        return super()._restore(data, sources, result=base)


def _summarised_values(result: RunResult) -> dict[str, Any]:
    run, reduction = result.result, result.reduction
    fitted = (
        rule == "rank" and has_one_fit(reduction.blocks(j)[0])
        for j, rule in enumerate(reduction.rules)
    )
    metrics = zip(result.prepared.metrics, fitted, strict=True)
    return {
        "kept": Items(kept_for_ranks(metric) if fits else None for metric, fits in metrics),
        "matrix": result.matrix,
        "fitted": Items(reduction.fitted.get(j) for j in range(len(reduction.rules))),
        "signed": bool((reduction.tensor < 0).any()),
        "on_front": None if result.pareto is None else np.isin(result.tool_names, result.pareto),
        "weighted_parts": run.parts[:, run.part_weights > 0],
    }


def _per_dataset_values(result: RunResult, composites: Floats) -> dict[str, Any]:
    by_rank = result.reduction.rules[0] == "rank"
    return {
        "composites": composites,
        "lowest": -2.0 if by_rank else AGGREGATIONS[result.result.recipe.method].lowest,
        "has_one_fit": not result.adjusted or has_one_fit(result.reduction.blocks(0)[0]),
    }


@r_check.register
def _(result: RunResult) -> Check:
    reduction, runs, composites = result.reduction, result.sensitivity, result.dataset_composites
    others = {
        "the intervals, which rest on beam's random draws.": result.intervals,
        "SMAA, which rests on beam's random draws.": runs and runs.smaa,
        "the influence of the metrics.": runs and runs.influence,
        "the grid of choices.": runs and runs.choice_grid,
    }
    weights = np.ones(len(reduction.datasets)) if reduction.weights is None else reduction.weights
    values = {
        **taken(result, "per_dataset adjusted"),
        "rules": reduction.rules,
        "dataset_weights": weights,
        "ranking": ranking_values(result.result),
        **(
            _summarised_values(result)
            if composites is None
            else _per_dataset_values(result, composites.to_numpy())
        ),
        "without_parts": runs
        and left_out_values(runs.leave_one_metric_out, result.result.part_names),
        "without_datasets": runs
        and left_out_values(runs.leave_one_dataset_out, reduction.datasets),
        "unchecked": [what for what, part in others.items() if part is not None],
    }
    return Check("check_rank", values)


_RESERVED = (
    *("rank", "tool", "composite", "lower", "upper", "best_rank", "worst_rank", "coverage"),
    *("pareto", "first_in_smaa", "without_a_metric", "without_a_group", "without_a_dataset"),
    "other_methods",
    "finished",
)
_HEADINGS = {"pareto": "Pareto front"}


def _own_columns(names: Iterable[str], values: Floats, noun: str) -> dict[str, Floats]:
    """Columns that the user named. A name that beam uses itself gets a suffix."""
    keys = [f"{name} ({noun})" if name in _RESERVED else name for name in names]
    return dict(zip(keys, values.T, strict=True))


def _ranking_table(result: "RunResult", extra: Mapping[str, Any] | None = None) -> Table:
    """The composites, with their intervals and the scores of the groups if there are any."""
    run, ends = result.result, result.intervals
    columns: dict[str, Any] = {
        "rank": run.ranks,
        "tool": run.tool_names,
        "composite": run.composite,
    }
    if ends:
        names = ("lower", "upper", "best_rank", "worst_rank")
        columns |= {name: getattr(ends, name) for name in names}
    groups = _own_columns(run.part_names, run.parts, "group") if run.groups else {}
    columns |= groups | dict(extra or {})
    title = "Ranking (a higher composite is better)"
    return Table(title, columns, _HEADINGS | verbatim(groups)).take(run.order)


def _printed_ranking_table(result: "RunResult") -> Table:
    """The ranking with each tool's coverage, its place on the Pareto front and its sensitivity."""
    extra: dict[str, Any] = {}
    if (coverage := result.coverage.mean(axis=1) / len(result.scores.dataset_names)).min() < 1:
        extra["coverage"] = coverage
    if result.prepared.has_failures:  # A failure counts as a score, but it is no coverage.
        counts = result.prepared.run_counts
        extra = {"finished": counts.finished.sum(axis=1) / counts.total.sum(axis=1)}
    if result.pareto is not None and len(result.result.part_names) > 1:
        extra["pareto"] = np.isin(result.tool_names, result.pareto)
    table = _ranking_table(result, extra)
    if not result.sensitivity:
        return table
    changes = result.sensitivity.main_table()
    return Table(
        table.title, {**table.columns, **changes.columns}, {**table.headings, **changes.headings}
    )


def _weights_table(result: "RunResult") -> list[Table]:
    """The table of the metrics and, if there are groups, that of the groups."""
    run = result.result
    columns = dict(run.metric_table().columns)
    columns["polarity"] = [
        result.prepared.metrics[j].card.polarity for j in range(len(run.metric_ids))
    ]
    if len(result.scores.dataset_names) > 1 and not result.per_dataset:
        fitted, rules = result.reduction.fitted, enumerate(result.reduction.rules)
        names = [f"adjusted {rule}" if j in fitted else rule for j, rule in rules]
        columns = {"metric": run.metric_ids, "across_datasets": names} | columns
    influence = result.sensitivity.influence if result.sensitivity else None
    moved = {} if influence is None else {"influence": influence}
    if not run.groups:
        return [Table("Metrics", columns | moved)]
    sizes = list(map(len, run.groups.values()))
    groups = {"group": run.part_names, "n_metrics": sizes, "weight": run.part_weights}
    return [Table("Groups of metrics", groups | moved), Table("Metrics", columns)]


def _by_tool(result: "RunResult", title: str, own: dict[str, Floats]) -> Table:
    return Table(title, {"tool": result.tool_names, **own}, verbatim(own)).take(result.result.order)


def _details_table(result: "RunResult") -> list[Table]:
    """The numbers behind the ranking, for which the report has room."""
    matrix = _own_columns(result.metric_ids, result.matrix, "metric")
    if result.dataset_composites is None:
        return [_by_tool(result, "Summaries over the datasets", matrix)]
    frame = result.dataset_composites
    composites = _own_columns(frame.columns, frame.to_numpy(), "dataset")
    return [
        _by_tool(result, "Composite score on each dataset", composites),
        _by_tool(result, "Mean normalized scores over the datasets", matrix),
    ]


_RULES = {
    "arithmetic_mean": "the arithmetic mean",
    "geometric_mean": "the geometric mean",
    "median": "the median",
    "rank": "the mean rank",
}


def _sensitivity_sentences(result: Sensitivity) -> list[str]:
    lines = mcda_text.smaa(result.smaa) if result.smaa else []
    return lines + mcda_text.variations(*result.variations().values())


def _summary_sentences(result: RunResult) -> list[str]:
    lines, reduction = [], result.reduction
    if len(reduction.datasets) > 1 or "rank" in reduction.rules:
        rules = mcda_text.per_metric((_RULES[rule] for rule in reduction.rules), result.metric_ids)
        own = result.n_partial and not reduction.fitted
        which = "the datasets on which it had a score" if own else "the datasets"
        lines.append(f"Each tool's scores were summarised over {which} by {rules}.")
    lines += _adjusted(result)
    if reduction.fitted and (result.n_partial or result.prepared.lacking_runs.any()):
        names = listed(result.metric_ids[j] for j in reduction.fitted)
        lines.append(
            f"Missing scores of {names} were first fitted by least squares as tool + dataset."
        )
    return lines + mcda_text.steps(result.result)


def _per_dataset_sentences(result: RunResult) -> list[str]:
    return [
        "The tools were first scored within each dataset, as follows.",
        *mcda_text.steps(result.result, per_dataset=True),
        f"The overall composite score was {COMBINED[result.reduction.rules[0]]}.",
        *_adjusted(result),
    ]


def _adjusted(result: RunResult) -> list[str]:
    return [f"The {stats_text.ADJUSTED}.", HIDDEN_RESULTS] if result.adjusted else []


def _pareto_sentences(result: RunResult) -> list[str]:
    run, front = result.result, result.pareto
    if front is None or len(run.part_names) < 2 or len(run.tool_names) < 2:
        return []
    names = f" ({listed(front)})" if len(front) <= 10 else ""
    return [
        f"The Pareto front of the {run.recipe.part_noun}s held {len(front):,} of the "
        f"{len(run.tool_names):,} tools{names}."
    ]


def _interval_sentences(result: RunResult) -> list[str]:
    if not (ends := result.intervals):
        return []
    data = result.prepared
    units = unit_noun(design_for(data, data.scores.dataset_names, result.options.dataset_groups))
    jackknife = "" if data.failures_first else ", widened to hold the jackknife t intervals,"
    return [
        f"The ranking was repeated on {ends.n_resamples:,} bootstrap resamples of the "
        f"{ends.n_units:,} {units} (seed {result.options.seed}), which gave {100 * ends.level:g}% "
        f"expanded percentile intervals{cite('hesterberg2015')}{jackknife} for each tool "
        "separately."
    ]


@describe.register
def _(result: RunResult) -> list[str]:
    lines, data = data_sentences(result, numbers=result.uses_numbers), result.prepared
    if any(data.metrics[j].has_target for j in range(len(result.metric_ids))):
        lines.append("Scores with a target were first replaced by their distance from it.")
    return [
        *lines,
        *(_per_dataset_sentences if result.per_dataset else _summary_sentences)(result),
        *([result.lead.headline("", advises=False)] if result.top_tool is None else []),
        *_pareto_sentences(result),
        *_interval_sentences(result),
        *(
            _sensitivity_sentences(result.sensitivity)
            if result.sensitivity and result.top_tool
            else []
        ),
    ]


@describe.register
def _(result: Sensitivity) -> list[str]:
    return describe(result.base) + _sensitivity_sentences(result)
