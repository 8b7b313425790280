"""Correlations between metrics within datasets, and Cronbach's (1951) standardized alpha."""

from typing import NamedTuple

import numpy as np

from beam._core.errors import collecting
from beam._core.parallel import batches
from beam._core.types import Floats, Ints
from beam.stats._spearman_matrix import spearman_matrix


class WithinDatasets(NamedTuple):
    """Metric by metric summaries over the datasets on which Spearman's rho is defined."""

    mean: Floats
    lowest: Floats
    highest: Floats
    n_datasets: Ints


def correlate_within(values: Floats, weights: Floats | None, min_tools: int) -> WithinDatasets:
    """Correlate the metrics of a tool by dataset by metric array over each dataset's tools."""
    _, n, m = values.shape
    sums, mass, counts = np.zeros((m, m)), np.zeros((m, m)), np.zeros((m, m), np.int64)
    lowest, highest = np.full((2, m, m), np.nan)
    with collecting():
        for part in batches(n, 1, "Correlating"):
            if not (weight := 1.0 if weights is None else weights[part.start]):
                continue
            rho = spearman_matrix(values[:, part.start], min_pairwise=min_tools).rho
            defined = ~np.isnan(rho)
            sums += weight * np.where(defined, rho, 0)
            mass += weight * defined
            counts += defined
            lowest, highest = np.fmin(lowest, rho), np.fmax(highest, rho)
    # Rounded, so that the order of the datasets cannot move a mean across a threshold.
    mean = np.round(sums / np.where(counts > 0, mass, np.nan), 13) + 0.0
    return WithinDatasets(mean, lowest, highest, counts)


def mean_correlation(rho: Floats) -> float:
    """The mean of the entries off the diagonal."""
    return float(rho[np.triu_indices(len(rho), 1)].mean()) if len(rho) > 1 else np.nan


def standardized_alpha(rho: Floats) -> float:
    """m r / (1 + (m - 1) r), for m metrics whose mean correlation is r."""
    m, r = len(rho), mean_correlation(rho)
    return m * r / (1 + (m - 1) * r) if 1 + (m - 1) * r > 1e-12 else np.nan


def alpha_without_each(rho: Floats) -> Floats:
    return np.array(
        [standardized_alpha(np.delete(np.delete(rho, j, 0), j, 1)) for j in range(len(rho))]
    )
