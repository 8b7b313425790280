"""Summarising each tool and metric over the datasets."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from beam._core import checks, foreign
from beam._core.arrays import as_floats, refuse_cells
from beam._core.errors import BeamError, IncompleteMatrixError
from beam._core.types import Floats, Labels, Names, Numbers, PerLabel
from beam.mcda._normalize import axis_labels
from beam.stats._blocks import describe_gaps
from beam.stats._summaries import weighted_means, weighted_medians


def _mean(ordered: Floats, counts: Any) -> Floats:
    # A power of two rescales exactly, and keeps a sum of huge scores finite.
    scale = 2.0**64 if np.nanmax(abs(ordered), initial=0) > 1e290 else 1.0
    return np.nansum(ordered / scale, axis=1) / counts * scale


def _median(ordered: Floats, counts: Any) -> Floats:
    rows = np.arange(len(ordered))
    return ordered[rows, (counts - 1) // 2] / 2 + ordered[rows, counts // 2] / 2


# Each rule takes sorted rows, gaps last, and the number of scores in each.
RULES: dict[str, Callable[[Floats, Any], Floats]] = {
    "arithmetic_mean": _mean,
    "geometric_mean": lambda ordered, counts: np.exp(_mean(np.log(ordered), counts)),
    "median": _median,
}


def summarise(table: Floats, rule: str) -> Floats:
    """One value per row of a checked table, and NaN for a row with no score."""
    # Sorting makes the sums independent of the order of the datasets.
    ordered = np.sort(table, axis=1)
    counts = np.count_nonzero(~np.isnan(ordered), axis=1)
    with np.errstate(invalid="ignore"):
        summary = RULES[rule](ordered, counts)
    # Rounding must not move the mean of equal scores off their value.
    return np.clip(summary, ordered[:, 0], ordered[np.arange(len(ordered)), counts - 1])


def summarise_weighted(table: Floats, rule: str, weights: Floats) -> Floats:
    """The summaries of a checked table, with one row for each row of dataset weights."""
    if rule == "geometric_mean":
        means = np.exp(weighted_means(np.log(table), weights))
        return np.clip(means, np.fmin.reduce(table, axis=1), np.fmax.reduce(table, axis=1))
    return (weighted_medians if rule == "median" else weighted_means)(table, weights)


def check_summable(
    table: Floats, rule: str, tools: Names, datasets: Names, metric: str, by_rank: str = ""
) -> None:
    """`by_rank` is the option, if the caller has one, that takes ranks instead."""

    def describe(i: int, j: int) -> str:
        return f"{metric} of {tools[i]} on {datasets[j]}"

    refuse_cells(
        np.isinf(table),
        table,
        describe,
        "An infinite score cannot be averaged",
        f"Make it a gap, or use {by_rank}." if by_rank else "Make it a gap.",
    )
    if rule == "geometric_mean":
        refuse_cells(
            table <= 0,
            table,
            describe,
            "A geometric mean needs positive scores",
            f"If these runs failed, record them as failures. Otherwise use {by_rank}."
            if by_rank
            else 'Use the rule "median".',
        )


def read_tensor(
    tensor: Any, tool_names: Any, dataset_ids: Any, metric_ids: Any
) -> tuple[Floats, Names, Names, Names]:
    """A tool-by-dataset-by-metric array, and the labels of its axes."""
    values = as_floats(tensor, "scores", 3, "tool by dataset by metric")
    if not values.size:
        raise BeamError(f"scores is empty: its shape is {values.shape}.")
    own, (k, n, m) = foreign.r_dimnames(tensor) or [None] * 3, values.shape
    tools = axis_labels(tool_names, own[0], k, "tool", "tool_names")
    datasets = axis_labels(dataset_ids, own[1], n, "dataset", "dataset_ids")
    metrics = axis_labels(metric_ids, own[2], m, "metric", "metric_ids")
    return values, tools, datasets, metrics


def read_rules(rules: Any, metrics: Sequence[str]) -> list[str]:
    entries = checks.per_label(rules, metrics, "rules")
    return [
        checks.choice(rule, RULES, f"The rule of {metric}")
        for rule, metric in zip(entries, metrics, strict=True)
    ]


def reduce_tensor(
    tensor: Numbers,
    rules: PerLabel[str],
    metric_ids: Labels | None = None,
    on_zero_coverage: str = "error",
    *,
    tool_names: Labels | None = None,
    dataset_ids: Labels | None = None,
) -> Floats:
    """Summarise each tool and metric over the datasets on which it has a score.

    Parameters
    ----------
    tensor : array_like of shape (n_tools, n_datasets, n_metrics)
        The scores, with NaN for a gap.
    rules : str, sequence or mapping
        ``"arithmetic_mean"``, ``"geometric_mean"`` or ``"median"``, for all metrics or for each.
    metric_ids : sequence of str, optional
        The names of the metrics.
    on_zero_coverage : {"error", "nan"}, default "error"
        What to do about a tool that has no score at all for a metric. ``"nan"`` leaves a gap for
        the `missing` policy of `run`.
    tool_names, dataset_ids : sequence of str, optional
        The names of the tools and of the datasets, for messages.

    Returns
    -------
    ndarray of shape (n_tools, n_metrics)
        The summaries.

    Examples
    --------
    >>> reduce_tensor([[[0.25, 1], [0.75, 4]], [[0.5, 3], [None, 3]]],
    ...               ["arithmetic_mean", "geometric_mean"]).tolist()
    [[0.5, 2.0], [0.5, 3.0]]
    """
    checks.choice(on_zero_coverage, ("error", "nan"), "on_zero_coverage")
    values, tools, datasets, metrics = read_tensor(tensor, tool_names, dataset_ids, metric_ids)
    matrix = np.empty((len(tools), len(metrics)))
    for j, rule in enumerate(read_rules(rules, metrics)):
        check_summable(values[:, :, j], rule, tools, datasets, metrics[j])
        matrix[:, j] = summarise(values[:, :, j], rule)
    if on_zero_coverage == "error" and np.isnan(matrix).any():
        raise IncompleteMatrixError(
            "Some tools have no score for a metric on any dataset: "
            f"{describe_gaps(~np.isnan(matrix), tools, metrics)}. Leave them out, or pass "
            'on_zero_coverage="nan" and choose a missing policy.'
        )
    return matrix
