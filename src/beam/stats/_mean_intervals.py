"""Intervals for means and for shares, and for their differences."""

from typing import NamedTuple

import numpy as np
from scipy import special

from beam._core.types import Floats, Ints, Mask
from beam._ext import summaries
from beam.stats._bootstrap import Design
from beam.stats._runs import Runs
from beam.stats._summaries import weighted_means


class Interval(NamedTuple):
    estimate: Floats
    lower: Floats
    upper: Floats


def dataset_shares(present: Mask, weights: Floats) -> Floats:
    """The weights of the datasets that each row has, rescaled to sum to 1."""
    own = present * weights
    return own / np.where(present.any(axis=1), own.sum(axis=1), 1)[:, None]


def _t_quantile(df: Floats, p: float) -> Floats:
    """Older releases of SciPy give only nine digits, and one step of Newton's method the rest."""
    t = special.stdtrit(df, p)
    with np.errstate(all="ignore"):
        log_density = -(df + 1) / 2 * np.log1p(t * t / df) - special.betaln(df / 2, 0.5)
        step = (special.stdtr(df, -t) - (1 - p)) * np.sqrt(df) / np.exp(log_density)
    return t + np.where(np.isfinite(step), step, 0)


def _around(means: Floats, terms: Floats, df: Floats, level: float) -> Interval:
    """The squares of each row of `terms` add up to the variance of the mean."""
    half = _t_quantile(df, (1 + level) / 2) * np.hypot.reduce(terms, axis=1)
    return Interval(means, means - half, means + half)


def student(table: Floats, design: Design, level: float) -> Interval:
    """For the mean of each row over new datasets, or new groups of them.

    With W the weights of the units and u their weighted sums of residuals, the variance is the sum
    of u^2 / (1 - 2 W + sum W^2). That is unbiased if the units have one variance, and it is s^2 / n
    if they have one weight. The degrees of freedom are 1 / sum W^2 - 1.
    """
    present = ~np.isnan(table)
    means, shares = (
        weighted_means(table, design.weights[None])[0],
        dataset_shares(present, design.weights),
    )
    residuals = design.unit_sums(np.where(present, shares * (table - means[:, None]), 0))
    weights, sizes = design.unit_sums(shares), design.effective_sizes(present)
    leverage = 1 - 2 * weights + (weights**2).sum(axis=1, keepdims=True)
    terms = residuals / np.sqrt(np.maximum(leverage, 1e-30))
    return _around(means, terms, np.where(sizes > 1, np.maximum(sizes - 1, 1), np.nan), level)


class RunErrors(NamedTuple):
    """Rows of independent standard errors, with the degrees of freedom of each."""

    errors: Floats
    df: Ints


def _errors(squares: Floats, counts: Ints, overlap: float) -> RunErrors:
    """`overlap` is n_test / n_train, if the runs are folds (Nadeau and Bengio 2003)."""
    df = np.maximum(counts - 1, 0)
    variances = squares / np.maximum(df, 1) * (1 / np.maximum(counts, 1) + overlap)
    return RunErrors(np.sqrt(variances), df)


def cell_errors(runs: Runs, deviations: Floats, overlap: float) -> RunErrors:
    """Tool by dataset: the standard error of each mean, from the deviations of its runs."""
    squares = np.bincount(runs.cell, deviations**2, runs.counts.size).reshape(runs.shape)
    return _errors(np.asarray(squares, float), runs.counts, overlap)


def difference_errors(
    runs: Runs, deviations: Floats, first: Ints, second: Ints, overlap: float
) -> RunErrors:
    """Two entries per dataset: the errors of both cells, or that of their paired difference."""
    own, n = cell_errors(runs, deviations, overlap), runs.shape[1]
    errors = np.stack([own.errors[first], own.errors[second]], axis=1)
    df = np.stack([own.df[first], own.df[second]], axis=1)
    pair, dataset = np.nonzero((runs.strata[first] == runs.strata[second]) & (own.df[first] > 0))
    cells, squares = (first[pair] * n + dataset, second[pair] * n + dataset), np.empty(len(pair))
    summaries.paired_squares(deviations, runs.starts, *cells, squares)
    errors[pair, 0, dataset] = _errors(squares, runs.counts.ravel()[cells[0]], overlap).errors
    errors[pair, 1, dataset] = df[pair, 1, dataset] = 0
    return RunErrors(errors.reshape(len(first), -1), df.reshape(len(first), -1))


def welch(table: Floats, errors: RunErrors, weights: Floats, level: float) -> Interval:
    """For the mean of each row over new runs on these datasets (Welch 1947).

    The variance is the sum of the cells' variances times their squared weights, and the degrees of
    freedom are Satterthwaite's. A cell with one run adds nothing.
    """
    shares = dataset_shares(~np.isnan(table), weights)
    shares = np.tile(shares, errors.df.shape[1] // table.shape[1])
    terms, known = shares * errors.errors, ((errors.df > 0) & (shares > 0)).any(axis=1)
    parts = (terms / np.maximum(np.hypot.reduce(terms, axis=1, keepdims=True), 1e-300)) ** 2
    inverse = (parts**2 / np.maximum(errors.df, 1)).sum(axis=1)
    df = np.where(known, 1 / np.where(inverse > 0, inverse, 1), np.nan)
    return _around(weighted_means(table, weights[None])[0], terms, df, level)


def wilson(shares: Floats, sizes: Floats, level: float) -> Interval:
    """Wilson's (1927) score interval, as R's prop.test gives without its continuity correction."""
    pull = special.ndtri((1 + level) / 2) ** 2 / sizes
    centre = (shares + pull / 2) / (1 + pull)
    half = np.sqrt(pull * shares * (1 - shares) + pull**2 / 4) / (1 + pull)
    lower, upper = np.where(shares == 0, 0, centre - half), np.where(shares == 1, 1, centre + half)
    return Interval(shares, lower, upper)


def agresti_min(differences: Floats, mean_squares: Floats, sizes: Floats, level: float) -> Interval:
    """The Wald interval after adding half a case to each kind of pair (Agresti and Min 2005).

    For outcomes of 0 and 1, the mean square of the differences is the share of discordant pairs.
    """
    centre = differences * sizes / (sizes + 2)
    variance = ((sizes * mean_squares + 1) / (sizes + 2) - centre**2) / (sizes + 2)
    half = special.ndtri((1 + level) / 2) * np.sqrt(variance)
    return Interval(differences, np.maximum(centre - half, -1), np.minimum(centre + half, 1))
