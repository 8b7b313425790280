"""`rank`: which tool is best over several metrics."""

from collections.abc import Mapping
from dataclasses import field
from typing import Any

import numpy as np

from beam import mcda
from beam._core import checks
from beam._core.arrays import Floats, Ints, Names
from beam._core.errors import BeamError, announce, collecting, option, warn
from beam._core.result import Table, record
from beam._core.text import plural
from beam._core.vocabulary import RULES
from beam.analysis._coverage import coverage_warnings
from beam.analysis._inputs import cards_for, doubting, gather
from beam.analysis._manifest import Workflow, make_manifest
from beam.analysis._sensitivity import Sensitivity, analyse
from beam.cards import Card, Registry
from beam.io._metrics import by_metric
from beam.mcda._normalize import Criterion, spread_bounds
from beam.mcda._run import Plan, make_plan
from beam.mcda._variations import Reduction, make_reduction

HIDDEN_RESULTS = (
    "Adjusted ranks favour a tool whose gaps hide its own worst results, as time-outs hide the "
    "longest runtimes."
)


@record
class RunResult(Workflow):
    """The result of `rank`.

    Attributes:
        tool_names: The labels of the rows of `matrix`.
        metric_ids: The labels of its columns.
        matrix: Each tool's summary over the datasets, before normalization. It holds adjusted
            ranks where those were asked for, and distances from the target for a target_value
            metric.
        result: The normalized matrix, weights, composites and ranks.
        top_tool: The tool that ranks first; among tied tools, the first in the alphabet.
        coverage: Tool by metric: the number of datasets behind each summary.
        sensitivity: The sensitivity analyses, or None if they were turned off.
        manifest: The input's hash, every option, the cards, the seed and the versions.
    """

    tool_names: Names
    metric_ids: Names
    matrix: Floats
    result: mcda.Result
    top_tool: str
    coverage: Ints
    sensitivity: Sensitivity | None
    manifest: dict[str, Any]
    warnings: tuple[str, ...]
    _reduction: Reduction = field(kw_only=True)

    _kind = "rank"

    @property
    def _partial(self) -> int:
        """The number of summaries that rest on some of the datasets only."""
        n = len(self._reduction.datasets)
        return int(((self.coverage > 0) & (self.coverage < n)).sum())

    @property
    def _adjusted(self) -> bool:
        """Whether some metric's ranks were adjusted for gaps."""
        return any(
            rule == "rank" and self._reduction.blocks(j)[0].has_gaps
            for j, rule in enumerate(self._reduction.rules)
        )

    def _title(self) -> str:
        return self.result._title()

    def _summary(self) -> list[str]:
        lines = [self._data_line(self._scores._size_text())]
        if self._partial:
            lines[0] += (
                f"; {plural(self._partial, 'summary rests', 'summaries rest')} on only some of "
                "the datasets"
            )
        if self.result.missing != "error" and self._partial and not np.isnan(self.matrix).any():
            lines.append(
                f"The policy {self.result.missing} changed nothing: it is for a tool that lacks a "
                "metric on every dataset."
            )
        return [
            *lines,
            *self.result._answer(),
            *(self.sensitivity._summary() if self.sensitivity else ()),
            *[HIDDEN_RESULTS] * self._adjusted,
        ]

    def _tidy(self) -> Table:
        return self.result._tidy()

    def _metric_table(self) -> Table:
        columns = dict(self.result._metric_table().columns)
        columns["polarity"] = [card.polarity for card in self._cards]
        if len(self._reduction.datasets) > 1:
            columns = {
                "metric": self.metric_ids,
                "across_datasets": self._reduction.rules,
            } | columns
        if self.sensitivity and self.sensitivity.influence is not None:
            columns["influence"] = self.sensitivity.influence
        return Table("Metrics", columns)

    def _matrix_table(self) -> Table:
        columns = {
            m + " (metric)" * (m == "tool"): x
            for m, x in zip(self.metric_ids, self.matrix.T, strict=True)
        }
        table = Table("Summaries over the datasets", {"tool": self.tool_names, **columns})
        return table.take(self.result._order)

    def _tables(self) -> list[Table]:
        ranking = self._tidy()
        columns = dict(ranking.columns)
        if self._scores._has_gaps:
            columns["coverage"] = (self.coverage.mean(axis=1) / len(self._reduction.datasets))[
                self.result._order
            ]
        if self.sensitivity:
            columns |= self.sensitivity._tidy().columns
        return [Table(ranking.title, columns), self._metric_table()]

    def _exported(self) -> dict[str, Any]:
        return {"ranking": self._tidy().records(), **super()._exported()}


def _criterion(card: Card, rule: str, normalization: Any, bounds: Any, baseline: Any) -> Criterion:
    anchors = (
        card.range
        if isinstance(bounds, str) and checks.choice(bounds, ["card"], "bounds")
        else bounds
    )
    if rule == "rank":
        # The card describes scores, and what is scaled here are ranks.
        if anchors is not None or normalization in ("baseline_relative", "target_relative"):
            raise BeamError(
                f"{card.id} is summarised by ranks, to which bounds, baselines and targets do not "
                f"apply. Drop them, or change {option('across_datasets')}."
            )
        normalization = normalization or "min_max"
    return Criterion(
        card.id,
        card.polarity,
        card.normalization if normalization is None else normalization,
        checks.interval(anchors, f"The bounds of {card.id}"),
        card.baseline if baseline is None else checks.real(baseline, f"The baseline of {card.id}"),
        card.target,
    )


def _recorded(plan: Plan, rules: list[str]) -> dict[str, Any]:
    """The choices in a plan, as arguments of `rank` that would make it again."""

    def per_metric(values: Any) -> dict[str, Any]:
        return {
            m: v for m, v in zip(plan.metrics, values, strict=True) if v not in (None, (None, None))
        }

    given = plan.given_weights is not None and plan.comparisons is None
    return {
        "metrics": plan.metrics,
        "weights": per_metric(np.asarray(plan.given_weights).tolist()) if given else plan.weighting,
        "comparisons": plan.comparisons,
        "method": plan.method,
        "method_options": plan.options,
        "missing": plan.missing,
        "across_datasets": per_metric(rules),
        "normalization": per_metric(c.normalization for c in plan.criteria),
        "bounds": per_metric(c.bounds for c in plan.criteria),
        "baselines": per_metric(c.baseline for c in plan.criteria),
    }


def rank(
    scores: Any,
    weights: Any = "equal",
    method: str = "saw",
    sensitivity: bool = True,
    *,
    missing: str = "error",
    across_datasets: Any = "card",
    metrics: Any = None,
    polarity: Any = None,
    seed: checks.Seed = 0,
    normalization: Any = None,
    bounds: Any = None,
    baselines: Any = None,
    targets: Any = None,
    comparisons: Any = None,
    method_options: Mapping[str, Any] | None = None,
    n_samples: int = 1000,
    choice_grid: bool = False,
    drop_tools: Any = None,
    drop_datasets: Any = None,
    cards: Any = None,
) -> RunResult:
    """Rank the tools over several metrics, and say how firm the winner is.

    Each metric is summarised over the datasets, normalized and weighted, and the metrics are
    aggregated. A per-metric argument is one value for all, a sequence, or a mapping by metric.

    Args:
        scores: A `Scores`, a path, a data frame, or an array that is tool by metric or tool by
            dataset by metric.
        weights: ``"equal"``, ``"entropy"``, ``"std"``, ``"critic"``, ``"merec"``, ``"ahp"`` (with
            `comparisons`), or the values themselves.
        method: ``"saw"``, ``"topsis"``, ``"vikor"``, ``"promethee_ii"`` or ``"comet"``.
        sensitivity: Whether to run SMAA, leave each metric and dataset out, and measure influence.
        missing: For a tool with no score at all for a metric: ``"error"``, ``"available"``,
            ``"worst"`` or ``"impute"``; see `beam.mcda.run`.
        across_datasets: ``"card"`` for each card's rule over the available datasets, ``"rank"``
            for adjusted ranks, ``"arithmetic_mean"``, ``"geometric_mean"`` or ``"median"``.
        metrics: The metrics to use. For an array, their names.
        polarity: Directions, for metrics without a card or to override one.
        seed: An integer or a NumPy Generator, for SMAA.
        normalization: In place of the cards'; see `beam.mcda.normalize`.
        bounds: ``(low, high)`` per metric, or ``"card"``, to anchor the scale in place of the
            observed extremes.
        baselines: In place of the cards', for ``"baseline_relative"``.
        targets: In place of the cards', for ``"target_value"`` metrics.
        comparisons: The matrix for `beam.mcda.ahp_weights`.
        method_options: Keyword options of `beam.mcda.vikor`, `promethee_ii` or `comet`.
        n_samples: The number of SMAA draws.
        choice_grid: Whether to also rank under every other combination of methods.
        drop_tools: Tools to leave out.
        drop_datasets: Datasets to leave out.
        cards: The user's own cards; see `beam.cards.Registry`.

    Examples:
        >>> rank([[0.9, 60], [0.8, 5], [0.5, 20]], metrics=["ari", "runtime"]).top_tool
        'tool_2'
    """
    sensitivity, choice_grid = (
        checks.flag(sensitivity, "sensitivity"),
        checks.flag(choice_grid, "choice_grid"),
    )
    if choice_grid and not sensitivity:
        raise BeamError(f"{option('choice_grid')} is a sensitivity analysis, so leave those on.")
    n_samples, seed, registry = (
        checks.resamples(n_samples, "n_samples"),
        checks.seed(seed),
        Registry(cards),
    )
    with collecting() as notes:
        table = gather(
            scores,
            "metric",
            registry,
            metrics=metrics,
            polarity=polarity,
            drop_tools=drop_tools,
            drop_datasets=drop_datasets,
        )
    with collecting(notes), doubting(table):
        ids, found = table.metric_ids, cards_for(table, registry, targets)

        def each(value: Any, name: str, default: Any = None) -> list[Any]:
            return checks.per_label(by_metric(value, ids, registry), ids, name, default=default)

        rules = [
            checks.choice(rule, ("card", "rank", *RULES), "across_datasets").replace(
                "card", card.across_datasets
            )
            for card, rule in zip(
                found, each(across_datasets, "across_datasets", "card"), strict=True
            )
        ]
        scalings = (
            each(normalization, "normalization"),
            each(spread_bounds(bounds, len(ids)), "bounds"),
            each(baselines, "baselines"),
        )
        criteria = tuple(map(_criterion, found, rules, *scalings))
        weights = by_metric(weights, ids, registry)
        plan = make_plan(
            table.tool_names, criteria, weights, method, missing, comparisons, method_options
        )
        reduction, reduced_plan = make_reduction(table.values, table.dataset_names, plan, rules)
        matrix = reduction.matrix()
        result = reduced_plan.evaluate(matrix)
        warn([*result.warnings, *coverage_warnings(reduction, matrix)])
        checked = analyse(result, reduction, n_samples, seed, choice_grid) if sensitivity else None

    options = _recorded(plan, rules) | {
        "polarity": table.polarity,
        "sensitivity": sensitivity,
        "n_samples": n_samples,
        "choice_grid": choice_grid,
        "seed": seed,
    }
    manifest = make_manifest("rank", table, found, options)
    manifest["weights"] = dict(zip(ids, result.weights.tolist(), strict=True))
    return announce(
        RunResult(
            table.tool_names,
            ids,
            matrix,
            result,
            result._leaders[0],
            (~np.isnan(table.values)).sum(axis=1),
            checked,
            manifest,
            tuple(notes),
            _reduction=reduction,
            _scores=table,
            _cards=tuple(found),
            _files=tuple(registry._files),
        )
    )
