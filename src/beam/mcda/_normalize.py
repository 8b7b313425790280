"""Normalization, and the policies for the gaps that it carries through."""

import math
import numbers
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
from scipy import special

from beam._core import checks, limits
from beam._core.arrays import as_matrix, mean_present, refuse_cells
from beam._core.errors import BeamError, IncompleteMatrixError, Note, option, warn
from beam._core.text import listed, plural
from beam._core.types import NORMALIZATIONS, POLARITIES, Floats, Mask, Names, Numbers, PerLabel
from beam._ext.spacing import has_near_ties
from beam.stats._spearman_matrix import rank_rows
from beam.stats._ties import NOISE, TIE, merge_noise, target_distance

POLICIES = ("error", "available", "worst", "impute")


def refuse_gaps(matrix: Floats, tools: Names, metrics: Names, problem: str, advice: str) -> None:
    if np.isnan(matrix).any():
        raise IncompleteMatrixError(
            f"The tool-by-metric matrix has {_gap_text(matrix, tools, metrics)}, and {problem}.\n"
            f"{advice}"
        )


def _gap_text(matrix: Floats, tools: Names, metrics: Names) -> str:
    """The gaps, with tools that lack the same metrics named together."""
    gaps = np.isnan(matrix)
    by_pattern: dict[bytes, list[int]] = {}
    for i in np.flatnonzero(gaps.any(axis=1)):
        by_pattern.setdefault(gaps[i].tobytes(), []).append(int(i))
    parts = []
    for rows in list(by_pattern.values())[:10]:
        lacking = (
            "every metric"
            if gaps[rows[0]].all()
            else listed((metrics[j] for j in np.flatnonzero(gaps[rows[0]])), 6)
        )
        verb = "lacks" if len(rows) == 1 else "lack"
        parts.append(f"{listed((tools[i] for i in rows), 12)} {verb} {lacking}")
    if rest := sum(map(len, list(by_pattern.values())[10:])):
        parts.append(f"and {plural(rest, 'more tool')} with gaps")
    return f"{plural(int(gaps.sum()), 'gap')} ({'; '.join(parts)})"


def _metric_means(normalized: Floats) -> Floats:
    """Each metric's mean; 0.5 if it has no score."""
    means = np.nan_to_num(mean_present(np.sort(normalized, axis=0), axis=0), nan=0.5)
    # A mean that equals a score up to rounding must tie with it, or PROMETHEE counts a full win.
    distances = np.nan_to_num(abs(normalized - means), nan=np.inf)
    nearest = normalized[distances.argmin(axis=0), np.arange(len(means))]
    return np.where(abs(nearest - means) <= TIE, nearest, means)


def apply_policy(
    normalized: Floats, policy: str, tools: Names, metrics: Names, needs_complete: str | None
) -> tuple[Floats, list[Note]]:
    """The matrix to aggregate, and the warning that goes with it.

    `needs_complete` names the step of the ranking, if any, that cannot work around a gap.
    """
    gaps = np.isnan(normalized)
    if not gaps.any():
        return normalized, []
    worst, impute = option("missing", "worst"), option("missing", "impute")
    if policy == "error":
        refuse_gaps(
            normalized,
            tools,
            metrics,
            "beam does not fill gaps unless you ask it to",
            "Choose how to treat them, or leave out those metrics or tools:\n"
            f"  {option('missing', 'available')}: score each tool on the metrics that it has\n"
            f"  {worst}: count a gap as the worst score\n"
            f"  {impute}: fill a gap with the metric's mean",
        )
    where = _gap_text(normalized, tools, metrics)

    def note(text: str) -> list[Note]:
        lacking = [tools[i] for i in np.flatnonzero(gaps.any(axis=1))]
        return [Note("metric_gaps", text, policy=policy, n_gaps=int(gaps.sum()), tools=lacking)]

    if policy == "worst":
        text = f"The worst normalized score, 0, stands in for {where}."
        return np.where(gaps, 0.0, normalized), note(text)
    if policy == "impute":
        return np.where(gaps, _metric_means(normalized), normalized), note(
            f"The metric's mean was imputed for {where}. This invents values, and pulls those "
            "tools towards the mean."
        )
    if needs_complete:
        refuse_gaps(
            normalized,
            tools,
            metrics,
            f"{needs_complete} cannot work on the available scores alone",
            f"Use {worst}, {impute}, or a subset of the tools or metrics that is complete.",
        )
    refuse_unscored(np.asarray(gaps.all(axis=1)), tools, "no score at all")
    return normalized, note(
        f"The composites rest on different metrics, because of {where}. Each tool's weights are "
        "rescaled over the metrics that it has."
    )


def refuse_unscored(unscored: Mask, tools: Names, reason: str) -> None:
    if unscored.any():
        names = [tools[i] for i in np.flatnonzero(unscored)]
        raise IncompleteMatrixError(
            f"{listed(names)} {'has' if len(names) == 1 else 'have'} {reason}, and cannot be "
            f"ranked on the available scores. Leave {'it' if len(names) == 1 else 'them'} out "
            f"({option('drop_tools')} of rank), or use {option('missing', 'worst')}."
        )


Ends: TypeAlias = tuple[float | None, float | None]


@dataclass(frozen=True)
class Criterion:
    """How one metric is oriented and scaled."""

    id: str
    polarity: str
    normalization: str = "min_max"
    bounds: tuple[float | None, float | None] = (None, None)
    baseline: float | None = None
    target: float | None = None

    def __post_init__(self) -> None:
        checks.choice(self.polarity, POLARITIES, f"The polarity of {self.id}")
        checks.choice(self.normalization, NORMALIZATIONS, f"The normalization of {self.id}")
        if self.polarity == "target_value" and self.target is None:
            raise BeamError(f"{self.id} is a target_value metric, so it needs a target.")
        if self.normalization == "target_relative" and self.polarity != "target_value":
            raise BeamError(
                f"target_relative is for target_value metrics, and {self.id} is not one."
            )
        if self.normalization == "baseline_relative" and self.baseline is None:
            raise BeamError(f"baseline_relative needs a baseline for {self.id}.")

    def on_distances(self) -> "Criterion":
        """The criterion for scores already turned into distances from the target."""
        target = self.target
        if self.polarity != "target_value" or target is None:
            return self
        low, high = self.bounds
        reach = None if low is None or high is None else max(target - low, high - target)
        return replace(
            self,
            target=0.0,
            bounds=(None, None) if reach is None else (0.0, reach),
            baseline=None if self.baseline is None else abs(self.baseline - target),
        )

    def on_ranks(self) -> "Criterion":
        """The criterion for ranks of the scores, to which no bound, baseline or target applies."""
        anchored = self.normalization in ("baseline_relative", "target_relative")
        return Criterion(self.id, "lower_is_better", "min_max" if anchored else self.normalization)


def min_max(x: Floats, low: float | None = None, high: float | None = None) -> Floats:
    """(x - low) / (high - low), by default between the observed extremes; 0.5 if they are equal."""
    low, high = float(x.min() if low is None else low), float(x.max() if high is None else high)
    if math.isinf(high - low):
        return (x / 2 - low / 2) / (high / 2 - low / 2)
    return (x - low) / (high - low) if high > low else np.full_like(x, 0.5)


def _oriented(scaled: Floats, criterion: Criterion) -> Floats:
    return scaled if criterion.polarity == "higher_is_better" else 1 - scaled


def _log_min_max(x: Floats, criterion: Criterion) -> Floats:
    # A bound of zero cannot anchor a log scale, so the observed extreme serves.
    low, high = (float(np.log(b)) if b is not None and b > 0 else None for b in criterion.bounds)
    return _oriented(min_max(np.log(x), low, high), criterion)


def _rank(x: Floats, criterion: Criterion) -> Floats:
    return _oriented(0.5 + rank_rows(x[None])[0] / (2 * max(len(x) - 1, 1)), criterion)


def _zscore(x: Floats, criterion: Criterion) -> Floats:
    x = _oriented(min_max(x), criterion)
    return special.expit((x - x.mean()) / x.std(ddof=1)) if np.ptp(x) else x


def _baseline_relative(x: Floats, criterion: Criterion) -> Floats:
    sign = 1 if criterion.polarity == "higher_is_better" else -1
    bound, baseline = criterion.bounds[sign > 0], sign * (criterion.baseline or 0.0)
    top = float((sign * x).max()) if bound is None else sign * bound
    if top - baseline <= NOISE * abs(baseline):
        return np.zeros_like(x)
    return min_max(np.maximum(sign * x, baseline), baseline, top)


_SCALINGS: dict[str, Callable[[Floats, Criterion], Floats]] = {
    "min_max": lambda x, criterion: _oriented(min_max(x, *criterion.bounds), criterion),
    "log_min_max": _log_min_max,
    "rank": _rank,
    "zscore": _zscore,
    "baseline_relative": _baseline_relative,
    "target_relative": lambda x, criterion: 1 - min_max(x, *criterion.bounds),
}


def scale_column(column: Floats, criterion: Criterion, tools: Names) -> Floats:
    """Check one metric's scores and scale them, carrying gaps through."""

    def describe(i: int) -> str:
        return f"{criterion.id} of {tools[i]}"

    low, high = criterion.bounds
    refuse_cells(
        (column < (-math.inf if low is None else low))
        | (column > (math.inf if high is None else high)),
        column,
        describe,
        f"A score is outside its bounds {criterion.bounds}",
        "Widen the bounds.",
    )
    if criterion.target is not None and criterion.polarity == "target_value":
        column, criterion = target_distance(column, criterion.target), criterion.on_distances()
    if criterion.normalization != "rank":
        refuse_cells(
            np.isinf(column),
            column,
            describe,
            "An infinite score cannot be scaled",
            f"Make it a gap, or use {option('normalization', 'rank')}.",
        )
    if criterion.normalization == "log_min_max":
        refuse_cells(
            column <= 0,
            column,
            describe,
            "A log scale needs positive scores",
            f"Record a small positive value, or use {option('normalization', 'min_max')}.",
        )
    present, out = ~np.isnan(column), np.full(len(column), np.nan)
    if len(scores := column[present]):
        if has_near_ties(scores, NOISE):  # Looking costs far less than merging.
            scores = merge_noise(scores)
        out[present] = _SCALINGS[criterion.normalization](scores, criterion).clip(0, 1)
    return out


def scale(matrix: Floats, criteria: tuple[Criterion, ...], tools: Names) -> Floats:
    columns = np.ascontiguousarray(matrix.T)
    return np.column_stack([scale_column(columns[j], c, tools) for j, c in enumerate(criteria)])


def spread_bounds(bounds: Any, count: int) -> Any:
    """A single (low, high) stands for all metrics."""
    is_pair = isinstance(bounds, tuple | list) and len(bounds) == 2
    single = is_pair and all(end is None or isinstance(end, numbers.Real) for end in bounds)
    return [bounds] * count if single else bounds


def read_criteria(
    metrics: Names,
    polarity: Any,
    strategies: Any = None,
    bounds: Any = None,
    baselines: Any = None,
    targets: Any = None,
) -> tuple[Criterion, ...]:
    def optional(values: Any, name: str) -> list[float | None]:
        entries = checks.per_label(values, metrics, name)
        return [None if entry is None else checks.real(entry, name) for entry in entries]

    pairs = checks.per_label(spread_bounds(bounds, len(metrics)), metrics, "bounds")
    columns = (
        checks.per_label(polarity, metrics, "polarity"),
        checks.per_label(strategies, metrics, "normalization", default="min_max"),
        [checks.interval(p, f"The bounds of {m}") for p, m in zip(pairs, metrics, strict=True)],
        optional(baselines, "baselines"),
        optional(targets, "targets"),
    )
    found = tuple(Criterion(*fields) for fields in zip(metrics, *columns, strict=True))
    for name, given, choice, made in (
        ("baselines", columns[3], "baseline_relative", columns[1]),
        ("targets", columns[4], "target_value", columns[0]),
    ):
        if given.count(None) < len(given) and choice not in made:
            text = f'The {name} have no effect, since no metric is "{choice}".'
            warn([Note("option_unused", text, option=name)])
    return found


def axis_labels(given: Any, carried: Any, size: int, noun: str, argument: str) -> Names:
    """The labels passed as `argument`, else those that the data carried, else numbered ones."""
    return checks.renamed(given, carried, size, argument) or checks.numbered(noun, size)


def read_matrix(
    scores: Any, metric_ids: Any = None, tool_names: Any = None, name: str = "scores"
) -> tuple[Floats, Names, Names]:
    """A tool-by-metric matrix and its labels."""
    values, rows, columns, _ = as_matrix(scores, name, "tool by metric")
    k, m = values.shape
    if not values.size:
        raise BeamError(
            f"{name} must hold at least one tool and one metric, but has shape {(k, m)}."
        )
    limits.within(k, limits.TOOLS, "tools")
    limits.within(m, limits.METRICS, "metrics", "Tools go in rows and metrics in columns.")
    return (
        values,
        axis_labels(tool_names, rows, k, "tool", "tool_names"),
        axis_labels(metric_ids, columns, m, "metric", "metric_ids"),
    )


def normalize(
    scores: Numbers,
    polarity: PerLabel[str],
    strategies: PerLabel[str] = "min_max",
    bounds: PerLabel[Ends] | None = None,
    baselines: PerLabel[float] | None = None,
    targets: PerLabel[float] | None = None,
) -> Floats:
    """Scale each metric to the range 0 to 1, where 1 is best. Gaps stay gaps.

    Each argument after `scores` is one value for all metrics, a sequence with one value per metric
    or, for a data frame, a mapping by name.

    Parameters
    ----------
    scores : array_like of shape (n_tools, n_metrics)
        The scores, with NaN for a gap.
    polarity : str, sequence or mapping
        ``"higher_is_better"``, ``"lower_is_better"`` or ``"target_value"``.
    strategies : str, sequence or mapping, default "min_max"
        ``"min_max"``, ``"log_min_max"``, ``"rank"``, ``"zscore"``, ``"baseline_relative"`` or
        ``"target_relative"``.
    bounds : tuple, sequence or mapping, optional
        The ends ``(low, high)`` of the scale, in place of the observed extremes.
    baselines : float, sequence or mapping, optional
        The score of chance, for ``"baseline_relative"``.
    targets : float, sequence or mapping, optional
        The ideal value of a ``"target_value"`` metric. The distance from it is scaled.

    Returns
    -------
    ndarray of shape (n_tools, n_metrics)
        The normalized scores.

    Notes
    -----
    For a metric where higher is better, ``"min_max"`` is ``(x - low) / (high - low)``, and
    ``"log_min_max"`` is the same on the logarithms. ``"rank"`` is ``(r - 1) / (n - 1)`` of the
    mid-ranks, ``"zscore"`` is the logistic function of the z-score, and ``"baseline_relative"`` is
    ``max(x - baseline, 0) / (high - baseline)``.

    Examples
    --------
    >>> normalize([[0.5, 1], [1.0, 100], [0.75, None]], ["higher_is_better", "lower_is_better"],
    ...           ["min_max", "log_min_max"]).tolist()
    [[0.0, 1.0], [1.0, 0.0], [0.5, nan]]
    """
    matrix, tools, metrics = read_matrix(scores)
    return scale(
        matrix, read_criteria(metrics, polarity, strategies, bounds, baselines, targets), tools
    )


def read_normalized(matrix: Any, name: str, upper: float = 1.0) -> tuple[Floats, Names]:
    """The input of a weighting or an aggregation: complete, and between 0 and `upper`."""
    values, tools, metrics = read_matrix(matrix, name=name)
    refuse_gaps(
        values,
        tools,
        metrics,
        "this function needs every cell",
        'Use run with missing="worst" or "impute", or a subset.',
    )
    refuse_cells(
        np.isinf(values) | (values < -TIE) | (values > upper + TIE),
        values,
        lambda i, j: f"{metrics[j]} of {tools[i]}",
        f"{name} must be " + ("between 0 and 1" if upper == 1 else "finite and not negative"),
        "Pass it through normalize first.",
    )
    return np.maximum(values, 0), metrics
