"""The dataset analyses: which datasets separate the tools, and which are hard for whom."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from beam._core import checks
from beam._core.arrays import cell_number, mean_present, refuse_cells
from beam._core.errors import BeamError, Note, announce, collecting, find_note, option
from beam._core.parallel import batches
from beam._core.result import BaseResult, record, source
from beam._core.table import Table
from beam._core.text import listed, number, plural
from beam._core.types import POLARITIES, Floats, Ints, Labels, Mask, Names, Numbers, PerLabel
from beam.mcda._normalize import min_max
from beam.mcda._reduce import read_tensor
from beam.stats import friedman, spearman_matrix
from beam.stats._ties import TIE, merge_noise


@dataclass(frozen=True, eq=False)
class Pooled:
    """A tensor, and its metrics oriented, min-max scaled over all their cells, and averaged."""

    tensor: Floats
    higher_is_better: tuple[bool, ...]
    tools: Names
    datasets: Names
    metrics: Names
    used: tuple[int, ...]  # the metrics that are not constant
    scores: Floats  # tool by dataset
    notes: tuple[Note, ...]
    ranks: Floats | None = None  # within each dataset, if runs decide them; the lowest is best

    @property
    def is_even(self) -> bool:
        """Whether all datasets have the same metrics, without which none is the hardest."""
        return find_note(self.notes, "uneven_metrics") is None

    def size_text(self) -> str:
        gaps = int(np.isnan(self.tensor).sum())
        return (
            f"{plural(len(self.tools), 'tool')}, {plural(len(self.datasets), 'dataset')} and "
            f"{plural(len(self.metrics), 'metric')}; "
            f"{gaps:,} of {self.tensor.size:,} cells are gaps"
        )


def _uneven_metrics(scaled: Floats, datasets: Names, metrics: list[str]) -> list[Note]:
    """A note if the pooled scores of the datasets do not all rest on the same metrics."""
    scored = np.count_nonzero(~np.isnan(scaled), axis=0) > 0
    lacking = ~scored & scored.any(axis=1, keepdims=True)
    if not lacking.any():
        return []
    names = [datasets[b] for b in np.flatnonzero(lacking.any(axis=1))]
    some = [metrics[j] for j in np.flatnonzero(lacking.any(axis=0))]
    fact = (
        f"There was no score for {listed(some, 4, 'or')} on some datasets ({listed(names, 4)}), so "
        "the datasets were pooled over different metrics, and are not put in an order."
    )
    way = option("shared_metrics", True)
    text = f"{fact} To order them, keep only the shared metrics, as {way} does in difficulty."
    return [Note("uneven_metrics", text, methods=fact, datasets=names, metrics=some)]


def pool(
    scores: Numbers,
    polarity: PerLabel[str],
    dataset_ids: Labels | None,
    tool_names: Labels | None,
    metric_ids: Labels | None,
) -> Pooled:
    tensor, tools, datasets, metrics = read_tensor(scores, tool_names, dataset_ids, metric_ids)
    directions = checks.per_label(polarity, metrics, "polarity")
    for direction, metric in zip(directions, metrics, strict=True):
        if checks.choice(direction, POLARITIES, f"The polarity of {metric}") == "target_value":
            raise BeamError(
                f"{metric} is a target_value metric, which cannot be pooled. "
                "Drop it from this analysis."
            )
    refuse_cells(
        np.isinf(tensor),
        tensor,
        lambda i, b, j: f"{metrics[j]} of {tools[i]} on {datasets[b]}",
        "An infinite score cannot be scaled",
        "Make it a gap.",
    )
    higher = tuple(direction == "higher_is_better" for direction in directions)
    scaled, used = np.full(tensor.shape, np.nan), []
    for j in range(len(metrics)):
        tensor[:, :, j] = merge_noise(tensor[:, :, j])
        present = ~np.isnan(tensor[:, :, j])
        values = tensor[present, j]
        if len(values) and values.min() < values.max():
            scaled[present, j] = min_max(values if higher[j] else -values)
            used.append(j)
    dropped = [metric for j, metric in enumerate(metrics) if j not in used]
    pooled = mean_present(np.sort(scaled, axis=2), axis=2)
    unscored = [tools[i] for i in np.flatnonzero(np.isnan(pooled).all(axis=1))]
    notes = []
    if dropped:
        text = f"Left out as constant or empty: {listed(dropped)}."
        notes.append(Note("metrics_not_pooled", text, metrics=dropped))
    if unscored and used:
        text = f"Left out for having no score: {listed(unscored)}."
        notes.append(Note("tools_left_out", text, names=unscored))
    notes += _uneven_metrics(scaled[:, :, used], datasets, [metrics[j] for j in used])
    return Pooled(tensor, higher, tools, datasets, metrics, tuple(used), pooled, tuple(notes))


def _highest(values: Floats, names: Names) -> list[str]:
    """The names that share the largest finite value, in the order of the alphabet."""
    return sorted(names[i] for i in np.flatnonzero(values >= np.fmax.reduce(values) - TIE))


def largest(values: Floats, names: Names | None) -> str | None:
    return next(iter(_highest(values, names)), None) if names else None


@record
class DatasetDiscriminationReport(BaseResult):
    """The result of `dataset_discrimination`. The vectors have one entry per dataset.

    Attributes
    ----------
    dataset_ids : tuple of str or None
        The labels, if any were given.
    pooled_score : ndarray
        Tool by dataset: the mean of the scaled metrics that are there.
    spread : ndarray
        The standard deviation of the pooled score across the tools.
    kendall_w : ndarray
        How well the metrics agree on the order of the tools, corrected for ties.
    p_value : ndarray
        The p-value of W by the chi-square approximation, without adjustment.
    significant : ndarray of bool
        Whether the p-value is at most `alpha`. Where it is NaN, False is not a verdict.
    n_methods_used : ndarray of int
        The number of tools behind W, which are those that have every metric seen on the dataset.
    n_metrics_used : ndarray of int
        The number of metrics behind W.
    order : ndarray of int
        The indices of the datasets by falling spread. Tied datasets are ordered by name.
    mean_spread, mean_kendall_w : float
        The means over the datasets on which these are defined.
    most_discriminating, least_discriminating : str or None
        The datasets with the largest and the smallest spread, if labels were given.
    alpha : float
        The significance level.
    min_methods : int
        The fewest tools for which W is given.
    warnings : tuple of Note
        The caveats.
    """

    dataset_ids: Names | None
    pooled_score: Floats
    spread: Floats
    kendall_w: Floats
    p_value: Floats
    significant: Mask
    n_methods_used: Ints
    n_metrics_used: Ints
    order: Ints
    mean_spread: float
    mean_kendall_w: float
    most_discriminating: str | None
    least_discriminating: str | None
    alpha: float
    min_methods: int
    warnings: tuple[str, ...]
    pooled: Pooled = source()

    kind = "dataset_discrimination"

    def title(self) -> str:
        return "How far each dataset separates the tools"

    def findings(self) -> list[str]:
        lines = []
        if self.most_discriminating != self.least_discriminating and self.pooled.is_even:
            most, least = (_highest(x * self.spread, self.pooled.datasets) for x in (1, -1))
            verb = "separate" if most[1:] else "separates"
            lines.append(f"{listed(most, 3)} {verb} the tools most, and {listed(least, 3)} least.")
        return [
            *lines,
            f"Mean spread {number(self.mean_spread, 3)}; "
            f"mean Kendall's W of the metrics {number(self.mean_kendall_w, 3)}.",
        ]

    def facts(self) -> list[str]:
        return [f"data: {self.pooled.size_text()}"]

    def figures(self) -> list[str]:
        return ["discrimination"]

    def main_table(self) -> Table:
        columns = {
            "dataset": self.pooled.datasets,
            "spread": self.spread,
            "kendall_w": self.kendall_w,
            "p_value": self.p_value,
            "n_tools": self.n_methods_used,
            "n_metrics": self.n_metrics_used,
        }
        return Table("Datasets", columns).take(self.order)


def _agreement(pooled: Pooled, min_methods: int) -> tuple[Floats, Floats, Ints, Ints]:
    """For each dataset: Kendall's W, its p-value, and the numbers of tools and metrics in it."""
    n = len(pooled.datasets)
    (w, p), (n_tools, n_metrics) = np.full((2, n), np.nan), np.zeros((2, n), np.int64)
    signs = np.where(pooled.higher_is_better, 1, -1)
    merit = pooled.tensor * signs if pooled.ranks is None else -pooled.ranks
    oriented = merit[:, :, list(pooled.used)]
    with collecting():
        for b in (part.start for part in batches(n, 1, "Testing datasets")):
            table = oriented[:, b, ~np.isnan(oriented[:, b]).all(axis=0)]
            table = table[~np.isnan(table).any(axis=1)]
            n_tools[b], n_metrics[b] = table.shape if table.size else (0, table.shape[1])
            if n_tools[b] >= min_methods and n_metrics[b] >= 2:
                test = friedman(table)
                w[b], p[b] = test.kendall_w, test.p_value
    return w, p, n_tools, n_metrics


def _notes(datasets: Names, undefined: Mask, few: Mask, min_methods: int) -> list[Note]:
    notes = []
    if names := [datasets[b] for b in np.flatnonzero(undefined)]:
        text = (
            f"Kendall's W is undefined for {listed(names)}: it needs 2 metrics, and {min_methods} "
            "tools that have them all and are not all tied."
        )
        notes.append(Note("kendall_w_undefined", text, datasets=names))
    if names := [datasets[b] for b in np.flatnonzero(few & ~undefined)]:
        text = (
            f"Kendall's W rests on under half of the tools for {listed(names)}, since the others "
            "lack a metric there."
        )
        notes.append(Note("kendall_w_on_few_tools", text, methods=text, datasets=names))
    return notes


def discrimination_of(
    pooled: Pooled, min_methods: int, alpha: float, labelled: bool = True
) -> DatasetDiscriminationReport:
    counts = np.count_nonzero(~np.isnan(pooled.scores), axis=0)
    variance = mean_present((pooled.scores - mean_present(pooled.scores, 0)) ** 2, 0)
    spread = np.sqrt(variance * counts / np.where(counts > 1, counts - 1, np.nan))
    w, p, n_tools, n_metrics = _agreement(pooled, min_methods)
    notes = _notes(pooled.datasets, np.isnan(w), 2 * n_tools < counts, min_methods)
    ids = pooled.datasets if labelled else None
    return announce(
        DatasetDiscriminationReport(
            ids,
            pooled.scores,
            spread,
            w,
            p,
            p <= alpha,
            n_tools,
            n_metrics,
            np.lexsort([np.array(pooled.datasets), -merge_noise(spread, size=1)]),
            float(mean_present(spread, 0)),
            float(mean_present(w, 0)),
            largest(spread, ids),
            largest(-spread, ids),
            alpha,
            min_methods,
            (*pooled.notes, *notes),
            pooled=pooled,
        )
    )


def dataset_discrimination(
    scores: Numbers,
    polarity: PerLabel[str],
    dataset_ids: Labels | None = None,
    min_methods: int = 3,
    alpha: float = 0.05,
    *,
    tool_names: Labels | None = None,
    metric_ids: Labels | None = None,
) -> DatasetDiscriminationReport:
    """Measure how far each dataset separates the tools, and whether its metrics agree on them.

    Parameters
    ----------
    scores : array_like
        The scores, tool by dataset by metric, with NaN for a gap.
    polarity : str, sequence or mapping
        ``"higher_is_better"`` or ``"lower_is_better"``, for all metrics or for each.
    dataset_ids : sequence of str, optional
        The labels of the datasets.
    min_methods : int, default 3
        W is NaN for a dataset with fewer tools than this, or with fewer than two metrics.
    alpha : float, default 0.05
        The level of `significant`.
    tool_names : sequence of str, optional
        The labels of the tools.
    metric_ids : sequence of str, optional
        The labels of the metrics.

    Returns
    -------
    DatasetDiscriminationReport
        The spread of the tools and the agreement of the metrics on each dataset.

    Notes
    -----
    Each metric is oriented and min-max scaled over all its cells, and a constant metric is dropped.
    The available metrics are averaged into one pooled score per tool and dataset. The spread is its
    standard deviation across the tools. With m metrics as raters of k tools, Kendall's coefficient
    of concordance is W = Q / (m (k - 1)), where Q is Friedman's tie-corrected statistic [1]_.

    References
    ----------
    .. [1] M. G. Kendall and B. Babington Smith, "The Problem of m Rankings", The Annals of
       Mathematical Statistics, 10(3), 1939.

    Examples
    --------
    >>> scores = [[[0.9, 0.8], [0.6, 0.6]], [[0.5, 0.4], [0.6, 0.7]], [[0.1, 0.2], [0.5, 0.5]]]
    >>> dataset_discrimination(scores, "higher_is_better", ["a", "b"]).most_discriminating
    'a'
    """
    min_methods = checks.whole(min_methods, "min_methods", 2)
    alpha = checks.probability(alpha, "alpha")
    pooled = pool(scores, polarity, dataset_ids, tool_names, metric_ids)
    return discrimination_of(pooled, min_methods, alpha, dataset_ids is not None)


@record
class DifficultyConcordanceReport(BaseResult):
    """The result of `difficulty_concordance`.

    Attributes
    ----------
    family_names : tuple of str
        The families, in order of first appearance.
    dataset_ids : tuple of str or None
        The labels of the datasets, if any were given.
    family_score : ndarray
        Family by dataset: the mean pooled score of the members. Higher means easier.
    concordance : ndarray
        Family by family: Spearman's rho over the datasets that both have.
    coverage : ndarray of int
        Family by family: the number of those datasets.
    mean_pairwise_concordance : float
        The mean of the finite entries off the diagonal.
    per_dataset_range : ndarray
        The largest family score of each dataset minus the smallest.
    most_divergent_dataset : str or None
        The dataset with the largest range, if labels were given and some range is finite.
    min_pairwise : int
        The fewest datasets that two families must share to be compared.
    families : tuple of str
        The family of each tool.
    warnings : tuple of Note
        The caveats.
    """

    family_names: Names
    dataset_ids: Names | None
    family_score: Floats
    concordance: Floats
    coverage: Ints
    mean_pairwise_concordance: float
    per_dataset_range: Floats
    most_divergent_dataset: str | None
    min_pairwise: int = 3
    families: Names = ()
    warnings: tuple[str, ...] = ()
    pooled: Pooled | None = source(default=None)

    kind = "difficulty_concordance"

    @property
    def datasets(self) -> Names:
        return self.dataset_ids or checks.numbered("dataset", self.family_score.shape[1])

    def title(self) -> str:
        return "Do the families find the same datasets hard?"

    def facts(self) -> list[str]:
        return [f"data: {self.pooled.size_text()}", self.families_text()] if self.pooled else []

    def families_text(self) -> str:
        sizes = (f"{name} ({self.families.count(name)})" for name in self.family_names)
        return f"families: {listed(sizes)}"

    def figures(self) -> list[str]:
        return ["difficulty"]

    def findings(self) -> list[str]:
        lines = [
            "Mean Spearman correlation of the families' difficulty profiles: "
            f"{number(self.mean_pairwise_concordance, 3)} (1 means the same order of datasets)."
        ]
        most = _highest(self.per_dataset_range, self.datasets)
        if (
            self.dataset_ids
            and self.is_ordered
            and 0 < len(most) < np.isfinite(self.per_dataset_range).sum()
        ):
            lines.append(f"The families differ most on {listed(most, 3)}.")
        return lines

    def main_table(self) -> Table:
        pairs = i, j = np.triu_indices(len(self.family_names), 1)
        names = np.array(self.family_names, dtype=object)
        columns = {
            "family_a": names[i],
            "family_b": names[j],
            "rho": self.concordance[pairs],
            "n_datasets": self.coverage[pairs],
        }
        return Table("Concordance", columns)

    def tables(self) -> list[Table]:
        scores = {
            f"{name} (family)" if name in ("dataset", "range") else name: row
            for name, row in zip(self.family_names, self.family_score, strict=True)
        }
        columns = {"dataset": self.datasets, **scores, "range": self.per_dataset_range}
        way = "higher is easier; hardest first" if self.is_ordered else "over different metrics"
        profiles = Table(f"Pooled score by family ({way})", columns)
        return [self.main_table(), profiles.take(self.dataset_order)]

    @property
    def is_ordered(self) -> bool:
        """Whether the datasets can be put in an order of difficulty."""
        return self.pooled is None or self.pooled.is_even

    @property
    def dataset_order(self) -> Ints:
        """The indices of the datasets, the hardest first if that is known."""
        means = mean_present(self.family_score, 0)
        return np.argsort(means, kind="stable") if self.is_ordered else np.arange(len(means))


def _is_blank(entry: object) -> bool:
    value = cell_number(entry)
    return not str(entry).strip() if value is None else math.isnan(value)


def _read_families(families: Any, tools: Names) -> Names:
    if isinstance(families := checks.unpacked(families, tools), Mapping):
        keys, values = [str(key) for key in families], list(families.values())
        entries = [None if (i := checks.find(tool, keys)) is None else values[i] for tool in tools]
    else:
        entries = checks.per_label(checks.items(families, "families"), tools, "families", "tool")
    lacking = [tool for tool, entry in zip(tools, entries, strict=True) if _is_blank(entry)]
    if lacking:
        raise BeamError(
            f"families gives no family for {listed(lacking)}. Add them, or leave those tools out."
        )
    return tuple(map(str, entries))


def concordance_of(
    pooled: Pooled, families: object, min_pairwise: int, labelled: bool = True
) -> DifficultyConcordanceReport:
    """`labelled` says whether the user gave the labels of the datasets."""
    members = _read_families(families, pooled.tools)
    names = tuple(dict.fromkeys(members))
    if len(names) < 2:
        raise BeamError(
            f"families must hold at least two families, but all tools are in {names[0]!r}."
        )
    profiles = np.array(
        [mean_present(pooled.scores[np.array(members) == name], 0) for name in names]
    )
    profiles = merge_noise(profiles, size=1)  # so that the order of a sum cannot split a tie
    with collecting():
        correlation = spearman_matrix(profiles.T, min_pairwise=min_pairwise)
    rho = correlation.rho
    np.fill_diagonal(rho, 1.0)
    notes = pooled.notes
    if np.isnan(rho).any():
        pairs = listed(
            (f"{names[i]} with {names[j]}" for i, j in np.argwhere(np.triu(np.isnan(rho)))), 5
        )
        text = (
            f"The concordance of {pairs} is undefined: they share fewer than "
            f"{max(min_pairwise, 2)} datasets, or a profile is constant."
        )
        notes += (Note("concordance_undefined", text),)
    ranges = np.fmax.reduce(profiles) - np.fmin.reduce(profiles)
    ranges[np.count_nonzero(~np.isnan(profiles), axis=0) < 2] = np.nan
    ids = pooled.datasets if labelled else None
    return announce(
        DifficultyConcordanceReport(
            names,
            ids,
            profiles,
            rho,
            correlation.n,
            float(mean_present(rho[np.triu_indices(len(names), 1)], 0)),
            ranges,
            largest(ranges, ids),
            min_pairwise,
            members,
            notes,
            pooled=pooled,
        )
    )


def difficulty_concordance(
    scores: Numbers,
    polarity: PerLabel[str],
    families: Mapping[str, str] | Labels,
    dataset_ids: Labels | None = None,
    min_pairwise: int = 3,
    *,
    tool_names: Labels | None = None,
    metric_ids: Labels | None = None,
) -> DifficultyConcordanceReport:
    """Measure whether families of tools find the same datasets hard.

    High concordance means that difficulty lies in the data, and low concordance that it depends on
    the kind of tool.

    Parameters
    ----------
    scores : array_like
        The scores, tool by dataset by metric, with NaN for a gap.
    polarity : str, sequence or mapping
        ``"higher_is_better"`` or ``"lower_is_better"``, for all metrics or for each.
    families : sequence or mapping
        Each tool's family, by position or, with `tool_names`, by name. There must be at least two.
    dataset_ids : sequence of str, optional
        The labels of the datasets.
    min_pairwise : int, default 3
        Two families that share fewer datasets than this get NaN.
    tool_names : sequence of str, optional
        The labels of the tools.
    metric_ids : sequence of str, optional
        The labels of the metrics.

    Returns
    -------
    DifficultyConcordanceReport
        Each family's score on each dataset, and the correlations between the families.

    Notes
    -----
    Scores are pooled as in `dataset_discrimination`, and averaged within each family. The
    concordance of two families is Spearman's rank correlation [1]_ of these means over the datasets
    that both have.

    References
    ----------
    .. [1] C. Spearman, "The Proof and Measurement of Association between Two Things", The American
       Journal of Psychology, 15(1), 1904.

    Examples
    --------
    >>> scores = [[[0.9], [0.5], [0.2]], [[0.7], [0.6], [0.1]]]
    >>> report = difficulty_concordance(scores, "higher_is_better", ["deep", "classical"])
    >>> report.mean_pairwise_concordance
    1.0
    """
    min_pairwise = checks.whole(min_pairwise, "min_pairwise")
    pooled = pool(scores, polarity, dataset_ids, tool_names, metric_ids)
    return concordance_of(pooled, families, min_pairwise, dataset_ids is not None)
