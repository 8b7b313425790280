"""Intervals for means and for shares, and for their differences."""

from typing import NamedTuple

import numpy as np
from scipy import special

from beam._core.types import Floats, Ints
from beam._ext import summaries
from beam.stats._bootstrap import Design, percentiles
from beam.stats._runs import Runs
from beam.stats._summaries import weighted_means, weighted_quantiles


class Interval(NamedTuple):
    estimate: Floats
    lower: Floats
    upper: Floats


def _around(means: Floats, terms: Floats, df: Floats, level: float) -> Interval:
    """The squares of each row of `terms` add up to the variance of the mean."""
    half = special.stdtrit(df, (1 + level) / 2) * np.hypot.reduce(terms, axis=1)
    return Interval(means, means - half, means + half)


_MOST_UNITS_TO_RESAMPLE = 1000  # With more, the t interval needs no help.


def _degrees(sizes: Floats) -> Floats:
    return np.where(sizes > 1, np.maximum(sizes - 1, 1), np.nan)


def _norms(rows: Floats) -> Floats:
    """The Euclidean length of each row, scaled so that no square overflows."""
    sizes = np.maximum(abs(rows).max(axis=1, initial=0), np.finfo(float).tiny)
    return sizes * np.sqrt(np.vecdot(scaled := rows / sizes[:, None], scaled))


def _residuals(units: Floats, design: Design) -> tuple[Floats, Floats]:
    """Each row less its mean, and the units' shares of the weight."""
    means = weighted_means(units, design.weights[None]).T
    means[np.isnan(units).any(axis=1)] = np.nan
    return units - means, design.weights / design.weights.sum()


def standard_errors(units: Floats, design: Design) -> Floats:
    """Of the weighted mean of each row, whose columns are independent units.

    With W the weights and u the weighted residuals, the variance is the sum of
    u^2 / (1 - 2 W + sum W^2). That is unbiased if the units have one variance, and it is s^2 / n if
    they have one weight.
    """
    residuals, shares = _residuals(units, design)
    leverage = np.maximum(1 - 2 * shares + shares @ shares, 1e-30)
    return _norms(residuals * (shares / np.sqrt(leverage)))


def student(
    centres: Floats, units: Floats, design: Design, sizes: Floats, level: float
) -> Interval:
    """The t interval around each centre. `sizes` are the effective numbers of units."""
    return _around(centres, standard_errors(units, design)[:, None], _degrees(sizes), level)


def hull(
    centres: Floats,
    units: Floats,
    design: Design,
    sizes: Floats,
    level: float,
    draws: int,
    seed: int,
) -> Interval:
    """The hull of the t interval and of the bootstrap-t interval, which allows for skewness.

    An end is infinite if too many resamples do not vary.
    """
    plain = student(centres, units, design, sizes, level)
    if not 1 < design.n_units <= _MOST_UNITS_TO_RESAMPLE:
        return plain
    residuals, shares = _residuals(units, design)
    errors = _norms(residuals * shares)
    scaled = np.nan_to_num(residuals / np.where(errors > 0, errors, np.inf)[:, None]).T

    def pivots(weights: Floats) -> Floats:
        first = weights / weights.sum(axis=1, keepdims=True)
        second = first * design.weights / weights.sum(axis=1, keepdims=True)
        means = first @ scaled
        squares = (
            second @ scaled**2
            - 2 * means * (second @ scaled)
            + means**2 * second.sum(axis=1, keepdims=True)
        )
        return means / np.sqrt(np.where(squares > 1e-12, squares, 1e-60))

    ends = np.array(
        percentiles(design.bootstrap(pivots, draws, seed, 4 * len(units), 1), (1 - level) / 2)
    )
    with np.errstate(invalid="ignore"):
        upper, lower = centres - errors * np.where(abs(ends) > 1e9, np.sign(ends) * np.inf, ends)
    known = ~np.isnan(plain.lower)
    return Interval(
        centres,
        *np.where(known, [np.fmin(plain.lower, lower), np.fmax(plain.upper, upper)], np.nan),
    )


def padded_student(
    centres: Floats, errors: Floats, sizes: Floats, level: float, low: float
) -> Interval:
    """The t interval for a mean between `low` and 1, after half a unit is added at each end."""
    means = (sizes * centres + (low + 1) / 2) / (sizes + 1)
    added = ((low - means) ** 2 + (1 - means) ** 2) / 2
    squares = sizes * ((sizes - 1) * errors**2 + (centres - means) ** 2) + added
    terms = np.sqrt(squares / sizes / (sizes + 1))[:, None]
    return _around(means, terms, _degrees(sizes) + 1, level)._replace(estimate=centres)


def order_statistics(
    medians: Floats, table: Floats, weights: Floats, sizes: Floats, level: float
) -> Interval:
    """The interval of each median from the binomial distribution. Few units give none."""
    n = np.floor(sizes)
    counts = np.arange(int(n.max()) + 1)
    depth = (
        special.bdtr(counts, np.maximum(n[:, None], counts).astype(int), 0.5) <= (1 - level) / 2
    ).sum(axis=1)
    shares = np.where(depth > 0, (depth - 1) / np.maximum(n, 1) + 1e-9, np.nan)
    lower, upper = (side * weighted_quantiles(side * table, weights, shares) for side in (1, -1))
    return Interval(medians, *np.where(depth > 0, [lower, upper], np.nan))


def wilson(shares: Floats, sizes: Floats, quantile: Floats | float) -> Interval:
    """Wilson's (1927) score interval, as R's prop.test gives without its continuity correction."""
    pull = quantile**2 / sizes
    centre = (shares + pull / 2) / (1 + pull)
    half = np.sqrt(pull * shares * (1 - shares) + pull**2 / 4) / (1 + pull)
    return Interval(shares, centre - half, centre + half)


def clustered_wilson(
    shares: Floats, units: Floats, design: Design, sizes: Floats, most: Floats, level: float
) -> Interval:
    """Wilson's interval with the effective number of trials, which is at most `most`."""
    residuals, weights = _residuals(units, design)
    with np.errstate(divide="ignore", invalid="ignore"):
        variances = ((residuals * weights) ** 2 / (1 - weights)).sum(axis=1)
        trials = np.where(shares % 1, np.minimum(shares * (1 - shares) / variances, most), sizes)
    return wilson(shares, trials, special.stdtrit(_degrees(sizes), (1 + level) / 2))


def paired_errors(differences: Floats, design: Design, binary: bool) -> Floats:
    """The standard error of each row's weighted mean, over its units. NaN is a gap.

    A unit's squared residual is divided by 1 less its weight, which for equal weights gives the
    usual standard error. It is NaN where fewer than 6 differences are not 0, or 10 for `binary`
    scores, because so few say too little about the spread.
    """
    weights = ~np.isnan(differences) * design.weights
    place = (np.arange(len(weights))[:, None] * design.n_units + design.units).ravel()

    def by_unit(values: Floats) -> Floats:
        size = len(weights) * design.n_units
        return np.bincount(place, values.ravel(), size).reshape(len(weights), -1).astype(float)

    with np.errstate(divide="ignore", invalid="ignore"):
        weights /= weights.sum(axis=1, keepdims=True)
        values = np.nan_to_num(differences)
        residuals = weights * (values - (weights * values).sum(axis=1, keepdims=True))
        shares = by_unit(weights)
        errors = np.sqrt((by_unit(residuals) ** 2 / (1 - shares)).sum(axis=1))
    varies = errors > 1e-12 * abs(values).max(axis=1)
    varies &= np.count_nonzero(weights * values, axis=1) >= (10 if binary else 6)
    return np.where(varies & (np.count_nonzero(shares, axis=1) > 1), errors, np.nan)


FEWEST_FOR_NORMAL = 50  # units; from there on, the normal law overstates power by under 2 points


def detectable(errors: Floats, units: Floats, alpha: float, power: float) -> Floats:
    """The smallest difference that a two-sided test finds with this power."""
    df = np.where(units < FEWEST_FOR_NORMAL, np.maximum(units - 1, 1), np.inf)
    return (special.stdtrit(df, 1 - alpha / 2) + special.stdtrit(df, power)) * errors


def units_needed(
    errors: Floats, units: Floats, difference: float, alpha: float, power: float
) -> Floats:
    """The units with which a difference is found. A t test needs z^2 / 2 more than a z test."""
    z = special.ndtri(1 - alpha / 2)
    normal = units * ((z + special.ndtri(power)) * errors / difference) ** 2
    return normal + z**2 / 2 * (normal < FEWEST_FOR_NORMAL)


def agresti_min(differences: Floats, discordant: Floats, sizes: Floats, level: float) -> Interval:
    """The Wald interval after adding half a case to each kind of pair (Agresti and Min 2005)."""
    centre = differences * sizes / (sizes + 2)
    variance = ((sizes * discordant + 1) / (sizes + 2) - centre**2) / (sizes + 2)
    half = special.ndtri((1 + level) / 2) * np.sqrt(variance)
    return Interval(differences, centre - half, centre + half)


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
    present = ~np.isnan(table)
    own = present * weights
    shares = own / np.where(present.any(axis=1), own.sum(axis=1), 1)[:, None]
    shares = np.tile(shares, errors.df.shape[1] // table.shape[1])
    terms, known = shares * errors.errors, ((errors.df > 0) & (shares > 0)).any(axis=1)
    parts = (terms / np.maximum(np.hypot.reduce(terms, axis=1, keepdims=True), 1e-300)) ** 2
    inverse = (parts**2 / np.maximum(errors.df, 1)).sum(axis=1)
    df = np.where(known, 1 / np.where(inverse > 0, inverse, 1), np.nan)
    return _around(weighted_means(table, weights[None])[0], terms, df, level)
