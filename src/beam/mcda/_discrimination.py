"""How far each dataset separates the tools."""

import numpy as np

from beam._core import checks
from beam._core.arrays import mean_present
from beam._core.errors import announce, collecting
from beam._core.notes import Note
from beam._core.parallel import batches
from beam._core.result import Fact, Result, record, source
from beam._core.table import Table
from beam._core.text import listed, number
from beam._core.types import Floats, Ints, Labels, Mask, Names, Numbers, PerLabel
from beam.mcda._pooling import Pooled, largest, pool
from beam.stats import friedman
from beam.stats._ties import merge_noise


@record
class DatasetDiscriminationReport(Result):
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

    def summary(self) -> list[str]:
        lines: list[str] = [Fact(f"data: {self.pooled.size_text()}")]
        if self.most_discriminating != self.least_discriminating:
            lines.append(
                f"{self.most_discriminating} separates the tools most, "
                f"and {self.least_discriminating} least."
            )
        return [
            *lines,
            f"Mean spread {number(self.mean_spread, 3)}; "
            f"mean Kendall's W of the metrics {number(self.mean_kendall_w, 3)}.",
        ]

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
