"""Spearman's rho between all columns, over the rows that each pair shares."""

from dataclasses import field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from beam._core import checks
from beam._core.errors import announce, collecting
from beam._core.parallel import batches, map_chunks, use_vector
from beam._core.result import record, source
from beam._core.types import Floats, Ints, Names, Numbers
from beam._ext import ranks, spearman
from beam.stats._blocks import shared_counts
from beam.stats._correlation import CorrelationMatrix, blank_undefined, read_many
from beam.stats._htest import shared_parameters

_TILE = 16
_MOST_TILED_ROWS = 2**15 - 1  # Centred ranks must fit in 16 bits.
_MOST_INTEGER_ROWS = 4096  # Beyond this, few products of ranks fit in a 32-bit sum.


@record
class SpearmanMatrixResult(CorrelationMatrix):
    """The result of `spearman_matrix`.

    Attributes
    ----------
    rho : ndarray of shape (n_variables, n_variables)
        The correlations; NaN where a side is constant or too few rows are shared.
    n : ndarray of shape (n_variables, n_variables)
        The number of rows that each pair shares.
    names : tuple of str
        The names of the variables.
    min_pairwise : int
        The least number of shared rows for which a pair has a correlation.
    """

    rho: Floats
    n: Ints
    names: Names
    min_pairwise: int
    warnings: tuple[str, ...]
    variables: Floats = source()
    _n_threads: int | None = field(kw_only=True, default=None)

    kind = "spearman_matrix"
    coefficient = "rho"
    _approximation = "t"

    @cached_property
    def p_value(self) -> Floats:
        """Two-sided p-values from the t approximation, not adjusted. Computed on first use."""
        out = np.empty_like(self.rho)

        def fill(start: int, stop: int) -> None:
            i, j = np.nonzero(np.tri(stop - start, stop, start, dtype=bool))
            i += start
            out[i, j] = out[j, i] = 2 * t_tail(abs(self.rho[i, j]), self.n[i, j])

        map_chunks(fill, len(out), 250 * len(out), "P-values", self._n_threads)
        return out

    def title(self) -> str:
        return "Spearman's rank correlations"

    def findings(self) -> list[str]:
        if not np.triu(self.p_value == 0, 1)[abs(self.rho) == 1].any():
            return []
        return ["Where rho is 1 or -1, the approximate p-value of 0 is an artefact."]


def t_tail(rho: Any, n: Any) -> Any:
    """P(T >= rho sqrt((n - 2) / (1 - rho^2))) on n - 2 degrees of freedom; NaN below 3 rows."""
    df = np.where(n > 2, n - 2, np.nan)
    with np.errstate(divide="ignore"):
        return special.stdtr(df, -rho * np.sqrt(df / ((1 - rho) * (1 + rho))))


def rank_rows(variables: Floats, n_threads: int | None = None) -> Ints:
    """Centred ranks within each row."""
    out = np.zeros(variables.shape, np.int32)
    map_chunks(
        lambda start, stop: ranks.rank_rows(variables, start, stop, out),
        len(variables),
        8 * variables.shape[1],
        "Ranking",
        n_threads,
    )
    return out


def _integer_products(centred: Ints, n_threads: int | None) -> Floats:
    p, n = centred.shape
    short, products = np.zeros((p + -p % 4, n), np.int16), np.empty((p, p))
    short[:p] = centred
    map_chunks(
        lambda start, stop: spearman.multiply_ranks(short, start, stop, products),
        p,
        p * (2 + n / 50),
        "Correlating",
        n_threads,
    )
    return products


def _float_products(centred: Ints) -> Floats:
    p, n = centred.shape
    # Each part's product is a sum of integers below 2^53, and so exact in whatever order BLAS adds.
    size = min(2**53 // n**2, max(256, 2**19 // p))
    products = np.zeros((p, p))
    for part in batches(n, size, "Correlating"):
        block = centred[:, part].astype(float)
        products += block @ block.T
    return products


def correlate_ranks(centred: Ints, n_threads: int | None = None) -> Floats:
    """Correlations between rows of centred ranks, as a matrix product."""
    short = centred.shape[1] <= _MOST_INTEGER_ROWS
    products = _integer_products(centred, n_threads) if short else _float_products(centred)
    scale = np.sqrt(np.multiply.outer(products.diagonal(), products.diagonal()))
    with np.errstate(invalid="ignore"):
        return np.clip(np.divide(products, scale, out=scale), -1, 1, out=scale)


def _correlate_with_gaps(variables: Floats, n_threads: int | None) -> tuple[Floats, Ints]:
    p, n = variables.shape
    present = ~np.isnan(variables)
    shared = shared_counts(present, n_threads)
    order, ends = np.empty((p, n), np.int32), np.empty((p, n), np.uint8)
    map_chunks(
        lambda start, stop: spearman.sort_variables(variables, start, stop, order, ends),
        p,
        8 * n,
        "Sorting",
        n_threads,
    )
    rho, masks = np.empty((p, p)), present.view(np.uint8)
    # Tiles need 544 bytes of scratch space per row, which a few long variables would not justify.
    if use_vector() and n <= _MOST_TILED_ROWS and p >= (8 if n <= 4096 else 32):
        units = -(-p // _TILE)
        kernel, cost, tiled = spearman.correlate_tiles, 80 * n, np.zeros((units, n), np.uint16)
        spearman.fill_masks(masks, tiled)
        masks = tiled  # type: ignore[assignment]
    else:
        kernel, cost, units = spearman.correlate_pairs, 5 * n, p  # type: ignore[assignment]
    map_chunks(
        lambda start, stop: kernel(order, ends, masks, shared, start, stop, rho),
        units * (units + 1) // 2,
        cost,
        "Correlating",
        n_threads,
    )
    return rho, shared


@shared_parameters
def spearman_matrix(
    x: Numbers, *, min_pairwise: int = 3, n_threads: int | None = None
) -> SpearmanMatrixResult:
    """Compute Spearman's rho between all columns of a table with gaps.

    Parameters
    ----------
    x : array_like or DataFrame of shape (n_rows, n_variables)
        The observations, with NaN for a gap.
    min_pairwise : int, default 3
        A pair of columns that shares fewer rows gets NaN.
    {n_threads}

    Returns
    -------
    SpearmanMatrixResult
        The correlations, their p-values and the numbers of shared rows.

    Notes
    -----
    Each pair of columns is cut to the rows that both have and then ranked, as in R's
    ``cor(x, method="spearman", use="pairwise.complete.obs")``. rho is Pearson's correlation of
    these ranks.

    References
    ----------
    Spearman, C. (1904). The proof and measurement of association between two things. American
    Journal of Psychology, 15, 72-101.

    Examples
    --------
    >>> result = spearman_matrix([[1, 2], [2, None], [3, None], [4, 1], [5, 3]])
    >>> float(result.rho[0, 1]), int(result.n[0, 1])
    (0.5, 3)
    """
    min_pairwise = checks.whole(min_pairwise, "min_pairwise")
    variables, names, has_gaps = read_many(x, n_threads)
    if has_gaps:
        rho, shared = _correlate_with_gaps(variables, n_threads)
    else:
        rho = correlate_ranks(rank_rows(variables, n_threads), n_threads)
        shared = np.full(rho.shape, variables.shape[1], np.int64)
    notes = blank_undefined("rho", rho, shared, min_pairwise, names)
    return announce(
        SpearmanMatrixResult(
            rho, shared, names, min_pairwise, notes, variables=variables, _n_threads=n_threads
        )
    )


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


def standardized_alpha(rho: Floats) -> float:
    """m r / (1 + (m - 1) r), for m metrics whose mean correlation is r."""
    m = len(rho)
    r = float(rho[np.triu_indices(m, 1)].mean()) if m > 1 else np.nan
    return m * r / (1 + (m - 1) * r) if 1 + (m - 1) * r > 1e-12 else np.nan


def alpha_without_each(rho: Floats) -> Floats:
    return np.array(
        [standardized_alpha(np.delete(np.delete(rho, j, 0), j, 1)) for j in range(len(rho))]
    )
