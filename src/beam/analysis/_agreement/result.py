"""The result of `agreement`."""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from beam._core.result import describe, record
from beam._core.table import Table
from beam._core.text import cite, listed, plural
from beam._core.types import Floats, Ints, Names
from beam.data._labels import NO_DATASET
from beam.data._wording import data_facts, data_sentences
from beam.data._workflow import Workflow
from beam.r._checks import kept_for_ranks, r_check
from beam.r._source import Check, Items

if TYPE_CHECKING:
    import pandas as pd

_PRINTED_PAIRS = 10
_HEADINGS = {
    "metric_a": "Metric A",
    "metric_b": "Metric B",
    "lowest": "Lowest",
    "highest": "Highest",
    "redundant": "Redundant",
    "alpha_without": "Alpha without it",
    "rho_own": "Rho with its group",
    "nearest_group": "Nearest other group",
    "rho_nearest": "Rho with that",
}


def two_digits(value: float) -> str:
    return "undefined" if math.isnan(value) else f"{value:z.2f}"


@record
class Agreement(Workflow):
    """The result of `agreement`.

    Attributes
    ----------
    rho : pandas.DataFrame
        Metric by metric: the mean over the datasets of Spearman's rho across the tools, with every
        metric turned so that higher is better.
    lowest, highest : ndarray of shape (n_metrics, n_metrics)
        The range of that correlation over the datasets.
    n_datasets : ndarray of shape (n_metrics, n_metrics)
        The number of datasets on which it is defined.
    redundant, opposed : tuple of tuple of str
        The pairs whose rho is at least `threshold`, and those whose rho is at most its negative.
    groups : mapping
        The metrics of each group. Without `metric_groups`, there is the one group ``"all"``.
    alpha : mapping
        The standardized alpha of each group.
    alpha_without : mapping
        For each metric in a group, the alpha of the group without it.
    group_rho : ndarray of shape (n_metrics, n_groups)
        Each metric's mean correlation with the other metrics of each group.
    misplaced : mapping
        The metrics that correlate more with another group than with their own, and that group.
    linkage : ndarray of shape (n_metrics - 1, 4)
        The average-linkage clustering of 1 - rho, in SciPy's format.
    order : ndarray of shape (n_metrics,)
        The indices of the metrics in the order of that clustering.
    """

    rho: "pd.DataFrame"
    lowest: Floats
    highest: Floats
    n_datasets: Ints
    groups: Mapping[str, Names]
    alpha: Mapping[str, float]
    alpha_without: Mapping[str, float]
    group_rho: Floats
    linkage: Floats
    order: Ints

    kind = "agreement"

    @property
    def metric_ids(self) -> Names:
        """The names of the metrics."""
        return self.prepared.metric_ids

    @property
    def has_datasets(self) -> bool:
        """Whether the table has datasets, as opposed to one value per tool and metric."""
        return self.scores.dataset_names != (NO_DATASET,)

    def _pairs(self) -> tuple[Ints, Ints]:
        """The pairs by descending correlation."""
        i, j = np.triu_indices(len(self.rho), 1)
        order = np.argsort(-self.rho.to_numpy()[i, j], kind="stable")
        return i[order], j[order]

    def _pairs_beyond(self, sign: int) -> tuple[Names, ...]:
        pairs = np.column_stack(self._pairs())[::sign]
        far = sign * self.rho.to_numpy()[tuple(pairs.T)] >= self.options.threshold
        return tuple((self.metric_ids[i], self.metric_ids[j]) for i, j in pairs[far])

    @property
    def redundant(self) -> tuple[Names, ...]:
        return self._pairs_beyond(1)

    @property
    def opposed(self) -> tuple[Names, ...]:
        return self._pairs_beyond(-1)

    def _memberships(self) -> list[dict[str, Any]]:
        """For each metric in a group, how it relates to that group and to the nearest other."""
        rows, homes = [], {x: group for group, members in self.groups.items() for x in members}
        for metric, home in homes.items():
            means = dict(
                zip(self.groups, self.group_rho[self.metric_ids.index(metric)], strict=True)
            )
            own = means.pop(home)
            others = {group: mean for group, mean in means.items() if not math.isnan(mean)}
            nearest = max(others, key=others.__getitem__, default=None)
            row = {"metric": metric, "group": home, "alpha_without": self.alpha_without[metric]}
            near = {"nearest_group": nearest, "rho_nearest": others.get(nearest or "", math.nan)}
            rows.append(row | {"rho_own": own} | (near if len(self.groups) > 1 else {}))
        return rows

    @property
    def misplaced(self) -> dict[str, str]:
        rows = self._memberships()
        closer = (row for row in rows if row.get("rho_nearest", math.nan) > row["rho_own"])
        return {row["metric"]: row["nearest_group"] for row in closer}

    def pairs_text(self, pairs: tuple[Names, ...]) -> str:
        """'ari with nmi (0.93) and ...'."""
        return listed((f"{a} with {b} ({two_digits(self.rho[a][b])})" for a, b in pairs), 5)

    def alpha_text(self) -> str:
        """'0.71 for bio (9 metrics) and ...'."""
        if self.options.metric_groups is None:
            return f"{two_digits(self.alpha['all'])} for all {len(self.rho)} metrics"
        return listed(
            f"{two_digits(self.alpha[group])} for {group} ({plural(len(members), 'metric')})"
            for group, members in self.groups.items()
        )

    def title(self) -> str:
        return "Agreement of the metrics"

    def _redundancy(self) -> str:
        threshold, (i, j) = self.options.threshold, self._pairs()
        if self.redundant:
            return (
                f"Redundant, with rho of at least {threshold:g}: {self.pairs_text(self.redundant)}."
            )
        if math.isnan(self.rho.to_numpy()[i[0], j[0]]):
            return "No correlation between the metrics is defined."
        closest = self.pairs_text(((self.metric_ids[i[0]], self.metric_ids[j[0]]),))
        return (
            f"No pair reaches the {threshold:g} that counts as redundant; the closest is {closest}."
        )

    def facts(self) -> list[str]:
        within = " of each dataset, averaged over the datasets" if self.has_datasets else ""
        rho = f"rho: Spearman's, across the tools{within}; positive if two metrics agree"
        return [*data_facts(self.prepared), rho]

    def findings(self) -> list[str]:
        lines = [self._redundancy(), f"Standardized alpha is {self.alpha_text()}."]
        if self.misplaced:
            closer = listed(f"{x} (closer to {group})" for x, group in self.misplaced.items())
            lines.append(f"Closer to another group than to their own: {closer}.")
        return lines

    def figures(self) -> list[str]:
        return ["agreement", *self.prepared.gap_figures]

    def main_table(self) -> Table:
        pairs = i, j = self._pairs()
        names, rho = np.array(self.metric_ids, object), self.rho.to_numpy()[pairs]
        columns = {
            "metric_a": names[i],
            "metric_b": names[j],
            "rho": rho,
            "lowest": self.lowest[pairs],
            "highest": self.highest[pairs],
            "n_datasets": self.n_datasets[pairs],
            "redundant": rho >= self.options.threshold,
        }
        return Table("Pairs of metrics, with the range over the datasets", columns, _HEADINGS)

    def metric_table(self) -> Table:
        """How each metric fits its group."""
        rows = self._memberships()
        columns = {name: [row[name] for row in rows] for name in rows[0]}
        return Table("How each metric fits its group", columns, _HEADINGS)

    def tables(self) -> list[Table]:
        pairs = self.main_table()
        if len(pairs) > _PRINTED_PAIRS:
            title = f"The {_PRINTED_PAIRS} closest of the {len(pairs):,} pairs, with their range"
            pairs = Table(title, pairs.take(range(_PRINTED_PAIRS)).columns, _HEADINGS)
        return [pairs, self.metric_table()] if len(self.rho) > 2 else [pairs]

    def report_tables(self) -> list[Table]:
        return [self.main_table(), *self.tables()[1:]]

    def _exported(self) -> dict[str, Any]:
        derived = {
            "redundant": self.redundant,
            "opposed": self.opposed,
            "misplaced": self.misplaced,
        }
        return {"pairs": self.main_table().records(), **derived} | super()._exported()


@r_check.register
def _(result: Agreement) -> Check:
    data = result.prepared
    groups = (
        {
            "name": name,
            "members": members,
            "alpha": result.alpha[name],
            "without": [result.alpha_without[x] for x in members],
        }
        for name, members in result.groups.items()
    )
    values = {
        "kept": Items(map(kept_for_ranks, data.metrics)),
        "weights": np.ones(len(data.scores.dataset_names))
        if data.weights is None
        else data.weights,
        "min_tools": result.options.min_tools,
        "rho": result.rho.to_numpy(),
        "groups": Items(groups),
    }
    return Check("check_agreement", values)


def _correlations(result: Agreement) -> str:
    start = (
        "With every metric oriented so that higher is better, Spearman's "
        f"correlation{cite('spearman1904')} of each pair of metrics was computed across the tools "
        "that had both"
    )
    if not result.has_datasets:
        return f"{start}."
    mean = "averaged" if result.prepared.weights is None else "averaged, with the dataset weights,"
    return (
        f"{start} within each dataset, and {mean} over the datasets on which both metrics varied "
        f"over at least {result.options.min_tools} tools."
    )


@describe.register
def _(result: Agreement) -> list[str]:
    lines = [
        *data_sentences(result),
        _correlations(result),
        f"Pairs with a correlation of at least {result.options.threshold:g} were called redundant.",
        f"Standardized alpha{cite('cronbach1951')} was computed from these correlations.",
    ]
    if len(result.groups) > 1:
        lines.append("Each metric's mean correlation with each group was computed too.")
    return lines
