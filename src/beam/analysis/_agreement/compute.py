"""`agreement`: whether the metrics measure different things."""

from collections.abc import Sequence
from itertools import compress
from typing import Annotated, ClassVar

import msgspec
import numpy as np

from beam._core import checks
from beam._core.arrays import mean_present
from beam._core.errors import BeamError, Note, warn
from beam._core.options import About
from beam._core.text import listed, plural
from beam._core.types import Floats, Ints, Labels, Names, PerLabel
from beam.analysis._agreement.result import Agreement
from beam.analysis._options import (
    CardsLike,
    DatasetWeights,
    ManyMetrics,
    MetricGroups,
    MetricGroupsOption,
    OnFailure,
    ScoresLike,
    documented,
    read_groups,
)
from beam.analysis._runner import analyse
from beam.cards import Registry
from beam.data._table import Prepared
from beam.stats._spearman_matrix import (
    WithinDatasets,
    alpha_without_each,
    correlate_within,
    standardized_alpha,
)


class Options(ManyMetrics, frozen=True, kw_only=True):
    wide: ClassVar[str] = "metric"

    metric_groups: MetricGroupsOption = None
    threshold: Annotated[
        float,
        About(
            "The correlation from which two metrics count as redundant.", check=checks.probability
        ),
    ] = 0.9
    min_tools: Annotated[
        int,
        About(
            "The fewest tools that must have both metrics for a dataset to count.",
            check=lambda value, name: checks.whole(value, name, 2),
        ),
    ] = 3


_FEW_TOOLS = 6


def _ranks(data: Prepared) -> Floats:
    """Tool by dataset by metric: ranks, which put failures last and orient every metric alike."""
    tables = (data.metrics[j].ranked for j in range(len(data.metric_ids)))
    return np.stack([np.where(each.present, each.centred, np.nan) for each in tables], axis=2)


def _clustering(rho: Floats, ids: Names) -> tuple[Floats, Ints]:
    """Cluster the metrics in the order of their names, so that their own order breaks no tie."""
    from scipy.cluster import hierarchy

    m, by_name = len(ids), np.argsort(ids)
    distances = 1 - np.nan_to_num(rho[np.ix_(by_name, by_name)])
    linkage = hierarchy.linkage(distances[np.triu_indices(m, 1)], "average", optimal_ordering=True)
    linkage[:, :2] = np.append(by_name, np.arange(m, 2 * m))[linkage[:, :2].astype(int)]
    return linkage, hierarchy.leaves_list(linkage).astype(np.int64)


def _data_notes(data: Prepared, ranks: Floats, found: WithinDatasets, least: int) -> list[Note]:
    ids, notes = data.metric_ids, []
    if pairs := [[ids[i], ids[j]] for i, j in np.argwhere(np.triu(found.n_datasets == 0, 1))]:
        text = (
            f"The correlation is undefined for {plural(len(pairs), 'pair')} of metrics "
            f"({listed((f'{a} with {b}' for a, b in pairs), 3)}): on no dataset do both vary over "
            f"at least {least} shared tools. So is the alpha of a group that holds such a pair."
        )
        notes.append(Note("agreement_undefined", text, methods=text, pairs=pairs))
    present = ~np.isnan(ranks)
    failed = np.stack([metric.counts.failed > 0 for metric in data.metrics], axis=2)
    failed_metrics = (failed & present).sum(axis=2)
    if failed_metrics.max() > 1 and data.options.on_failure != "gap":
        text = (
            "A failed run counts against its tool on several metrics at once, which can make them "
            "agree more than they do on the finished runs."
        )
        notes.append(Note("failures_agree", text, methods=text))
    most = int(present.any(axis=2).sum(axis=0).max())
    if most < _FEW_TOOLS and found.n_datasets.max() < 10:
        text = (
            f"The correlations are rough, because no dataset has more than {plural(most, 'tool')}."
        )
        notes.append(Note("few_tools_to_correlate", text, methods=text, n_tools=most))
    return notes


def _result_notes(result: Agreement) -> list[Note]:
    notes = []
    if result.opposed:
        pairs = result.pairs_text(result.opposed)
        text = (
            f"Some metrics order the tools in nearly opposite ways: {pairs}. If that is no real "
            "trade-off, check their directions."
        )
        notes.append(Note("opposed_metrics", text, pairs=list(map(list, result.opposed))))
    whole = [
        not result.rho.loc[list(x), list(x)].isna().any(axis=None) for x in result.groups.values()
    ]
    if groups := [x for x in compress(result.groups, whole) if np.isnan(result.alpha[x])]:
        where = "" if result.options.metric_groups is None else f" for {listed(groups)}"
        text = (
            f"Alpha is undefined{where}. It needs at least two metrics, whose "
            "standardized sum varies."
        )
        notes.append(Note("alpha_undefined", text, groups=groups))
    return notes


def compute(data: Prepared, options: Options) -> Agreement:
    import pandas as pd

    ids, groups = data.metric_ids, {"all": list(range(len(data.metric_ids)))}
    if len(ids) < 2:
        raise BeamError(f"agreement needs at least 2 metrics, but the table has only {ids[0]}.")
    if options.metric_groups is not None:
        groups = read_groups(options.metric_groups, ids, Registry(options.cards))
    names = {group: tuple(ids[j] for j in members) for group, members in groups.items()}
    if options.metric_groups is not None:
        options = msgspec.structs.replace(options, metric_groups=names)
    ranks = _ranks(data)
    found = correlate_within(ranks, data.weights, options.min_tools)
    warn(_data_notes(data, ranks, found, options.min_tools))
    rho, others = found.mean, np.where(np.eye(len(ids)), np.nan, found.mean)
    within = {group: rho[np.ix_(members, members)] for group, members in groups.items()}
    result = Agreement(
        pd.DataFrame(rho, pd.Index(list(ids), name="metric"), list(ids)),
        found.lowest,
        found.highest,
        found.n_datasets,
        names,
        {group: standardized_alpha(part) for group, part in within.items()},
        {
            metric: alpha
            for group, part in within.items()
            for metric, alpha in zip(names[group], alpha_without_each(part).tolist(), strict=True)
        },
        np.column_stack([mean_present(others[:, each], 1) for each in groups.values()]).round(12),
        *_clustering(rho, ids),
        prepared=data,
        options=options,
    )
    warn(_result_notes(result))
    return result


@documented(Options)
def agreement(
    scores: ScoresLike,
    *,
    metric_groups: MetricGroups | None = None,
    threshold: float = 0.9,
    min_tools: int = 3,
    metrics: Labels | None = None,
    polarity: PerLabel[str] | None = None,
    drop_tools: Labels | None = None,
    drop_datasets: Labels | None = None,
    cards: CardsLike | None = None,
    on_failure: OnFailure = "last",
    fallback: str | None = None,
    scale: str | None = None,
    reference: str | Sequence[str] | None = None,
    clip: bool = False,
    dataset_weights: DatasetWeights | None = None,
    by: str | None = None,
) -> Agreement:
    """Find whether the metrics order the tools alike, and whether their groups hold together.

    Parameters
    ----------
    {parameters}

    Returns
    -------
    Agreement
        The correlations, the redundant pairs, each group's alpha, and the metrics that are closer
        to another group than to their own.

    Notes
    -----
    Spearman's rho is computed across the tools of each dataset, and then averaged over the
    datasets. So two metrics do not agree merely because both are low on hard datasets. For m
    metrics with the mean correlation r, standardized alpha is m r / (1 + (m - 1) r).

    References
    ----------
    Cronbach, L. J. (1951). Coefficient alpha and the internal structure of tests. Psychometrika,
    16, 297-334.

    Examples
    --------
    >>> scores = [[0.9, 0.8, 5], [0.7, 0.6, 9], [0.5, 0.5, 2], [0.2, 0.3, 7]]
    >>> result = agreement(scores, metrics=["ari", "nmi", "runtime"])
    >>> result.redundant, float(result.rho.loc["ari", "runtime"])
    ((('ari', 'nmi'),), 0.0)
    """
    return analyse("agreement", **locals())
