"""Whether families of tools find the same datasets hard."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from beam._core import checks, foreign
from beam._core.arrays import cell_number, mean_present
from beam._core.errors import BeamError, announce, collecting
from beam._core.notes import Note
from beam._core.result import Fact, Result, record, source
from beam._core.table import Table
from beam._core.text import listed, number
from beam._core.types import Floats, Ints, Labels, Names, Numbers, PerLabel
from beam.mcda._pooling import Pooled, largest, pool
from beam.stats import spearman_matrix
from beam.stats._ties import merge_noise


@record
class DifficultyConcordanceReport(Result):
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

    def summary(self) -> list[str]:
        sizes = (f"{name} ({self.families.count(name)})" for name in self.family_names)
        lines: list[str] = (
            [Fact(f"data: {self.pooled.size_text()}"), Fact(f"families: {listed(sizes)}")]
            if self.pooled
            else []
        )
        lines.append(
            "Mean Spearman correlation of the families' difficulty profiles: "
            f"{number(self.mean_pairwise_concordance, 3)} (1 means the same order of datasets)."
        )
        if self.most_divergent_dataset is not None:
            lines.append(f"The families differ most on {self.most_divergent_dataset}.")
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
        profiles = Table("Pooled score by family (higher is easier; hardest first)", columns)
        return [
            self.main_table(),
            profiles.take(np.argsort(mean_present(self.family_score, 0), kind="stable")),
        ]


def _is_blank(entry: object) -> bool:
    value = cell_number(entry)
    return not str(entry).strip() if value is None else math.isnan(value)


def _read_families(families: Any, tools: Names, named: bool) -> Names:
    if named and foreign.is_pandas(families, "Series") and families.index.dtype.kind != "i":
        families = families.to_dict()
    if isinstance(families, Mapping):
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
    pooled: Pooled, families: object, min_pairwise: int, named: bool = True, labelled: bool = True
) -> DifficultyConcordanceReport:
    """`named` and `labelled` say whether the user gave the labels of the tools and datasets."""
    members = _read_families(families, pooled.tools, named)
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
    labels = tool_names is not None, dataset_ids is not None
    return concordance_of(pooled, families, min_pairwise, *labels)
