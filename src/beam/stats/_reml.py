"""Variance components of a crossed design with gaps, by restricted maximum likelihood.

A run's score is mean + tool + dataset + interaction + residual, with independent normal effects.
The likelihood depends on the runs only through each cell's count and mean, and the sum of squares
within cells. The factor with more levels is eliminated in closed form, so the only matrix that is
inverted has one row per level of the other factor.
"""

from typing import NamedTuple

import numpy as np

from beam._core.arrays import mean_present
from beam._core.types import Floats, Ints
from beam.stats._blocks import components, shared_counts

_NOISE = 1e-27  # With scores scaled to at most 1, a variance this small is due to rounding.


class Components(NamedTuple):
    """Without replicates, `interaction` is NaN and `residual` is the sum of the two."""

    tool: float
    dataset: float
    interaction: float
    residual: float


class _Cells(NamedTuple):
    """A table that has no more rows than columns, and no empty row or column."""

    counts: Floats
    means: Floats  # 0 in a gap
    within: float  # the sum of squares within the cells


class _Evaluation(NamedTuple):
    deviance: float
    gradient: Floats
    residual: float


def _evaluate(cells: _Cells, ratios: Floats) -> _Evaluation:
    """-2 times the restricted log-likelihood, up to a constant, with the residual profiled out.

    `ratios` holds the variances of the rows, the columns and the cells, over that of the residual.
    The derivative for effects with the design Z is tr(Z' P Z) - |Z' P y|^2 / residual variance,
    where P is the inverse covariance with the mean projected out.
    """
    of_rows, of_columns, of_cells = ratios
    w = cells.counts / (1 + of_cells * cells.counts)  # the precision of each cell's mean
    sizes = w.sum(axis=0)
    kept = 1 / (1 + of_columns * sizes)  # the share of a column's mean that is not its own effect
    total, pull = sizes @ kept, w @ kept
    # links[:, j] is how the fitted mean and effect of column j follow the effects of the rows.
    links = w * (of_columns * kept) + np.outer(pull / total, kept)
    information = -links @ w.T
    np.fill_diagonal(information, 0)
    np.fill_diagonal(information, -information.sum(axis=1))

    def without_columns(y: Floats) -> tuple[Floats, Floats, float]:
        """P y, its column sums and y' P y, for the model that has no effects of the rows."""
        centres = (w * y).sum(axis=0) / sizes
        inside, between = y - centres, centres - (sizes * kept) @ centres / total
        sums = sizes * kept * between
        return w * (inside + kept * between), sums, (w * inside**2).sum() + sums @ between

    # The information is singular for a shift of all rows. Filling that in keeps the digits.
    filler = information.diagonal().mean()
    system = np.eye(len(w)) + of_rows * (information + filler / len(w))
    inverse = np.linalg.inv(system)
    row_sums = inverse @ without_columns(cells.means)[0].sum(axis=1)
    errors, column_sums, squares = without_columns(cells.means - of_rows * row_sums[:, None])
    df = cells.counts.sum() - 1
    residual = (squares + of_rows * row_sums @ row_sums + cells.within) / df
    determinants = np.linalg.slogdet(system)[1] - np.log1p(of_rows * filler) + np.log(total)
    determinants += np.log1p(of_cells * cells.counts).sum() - np.log(kept).sum()

    cross, spread = (w - np.outer(pull / total, sizes)) * kept, inverse @ links
    leverage = inverse.diagonal()[:, None] - 2 * spread + (links * spread).sum(axis=0)
    traces = [
        (inverse * information).sum(),
        total - ((sizes * kept) ** 2).sum() / total - of_rows * (cross * (inverse @ cross)).sum(),
        (w - w**2 * (of_columns * kept + kept**2 / total + of_rows * leverage)).sum(),
    ]
    sums = [(x**2).sum() for x in (row_sums, column_sums, errors)]
    gradient = np.array(traces) - np.array(sums) / residual
    return _Evaluation(df * np.log(residual) + determinants, gradient, residual)


def _least_squares(cells: _Cells) -> Floats:
    """The variances of the fitted effects of the rows and the columns, and that of the rest."""
    present = (cells.counts > 0).astype(float)
    shares = present / present.sum(axis=0)
    centres = (shares * cells.means).sum(axis=0)
    normal = np.diag(present.sum(axis=1)) - shares @ present.T
    rows = np.linalg.lstsq(normal, (present * (cells.means - centres)).sum(axis=1), rcond=1e-12)[0]
    columns = centres - rows @ shares
    rest = present * (cells.means - rows[:, None] - columns)
    df = max(present.sum() - sum(rest.shape) + 1, 1)
    return np.array([rows.var(ddof=1), columns.var(ddof=1), (rest**2).sum() / df])


def _maximise(cells: _Cells) -> Floats:
    """The variances of the rows, the columns, the cells and the residual.

    The search runs over log(1 + ratio / floor), where the floor is about the sampling variance of
    one effect. That is 0 on the boundary, and the deviance has a similar curvature throughout.
    """
    from scipy import optimize

    filled, n_runs = (cells.counts > 0).sum(), cells.counts.sum()
    rough, levels = _least_squares(cells), np.array([*cells.counts.shape, filled])
    if n_runs == filled and rough[2] <= _NOISE:
        return np.append(np.where(rough > _NOISE, rough, 0), 0)  # The effects add up exactly.
    unit = cells.within / (n_runs - filled) if n_runs > filled else rough[2]
    floors = levels / filled * max(rough[2] / unit, filled / n_runs)
    floors[2] = filled / n_runs
    stretch = np.sqrt(levels)
    upper = stretch * np.log1p(1e4 / unit / floors) * [1, 1, n_runs > filled]

    def objective(x: Floats) -> tuple[float, Floats]:
        found = _evaluate(cells, floors * np.expm1(x / stretch))
        return found.deviance, found.gradient * floors * np.exp(x / stretch) / stretch

    start = np.minimum(stretch * np.log1p(rough / unit / floors), upper)
    settings = {"ftol": 1e-15, "gtol": 1e-9, "maxiter": 500}
    bounds = optimize.Bounds(0 * upper, upper)
    x = optimize.minimize(objective, start, jac=True, bounds=bounds, options=settings).x
    # The deviance is too flat to give the last digits, which the root of the gradient does.
    if (free := (x > 0) & (x < upper)).any():
        spread = np.eye(3)[:, free]
        root = optimize.root(lambda step: objective(x + spread @ step)[1][free], 0 * x[free])
        if abs(root.x).max() < 0.01:
            x = np.maximum(x + spread @ root.x, 0)
    ratios = floors * np.expm1(x / stretch)
    return np.append(ratios, 1) * _evaluate(cells, ratios).residual


def _has_interaction(counts: Floats) -> bool:
    """Whether the cells outnumber the effects of the rows and columns."""
    present = counts > 0
    groups = len(components(shared_counts(present) > 0))
    return bool(present.sum() > sum(present.shape) - groups)


def variance_components(tool: Ints, dataset: Ints, values: Floats) -> Components:
    """Fit the model to finite scores, with one entry per run.

    All are NaN unless some tools share enough datasets to leave an interaction.
    """
    rows, columns = (np.unique(index, return_inverse=True)[1] for index in (tool, dataset))
    if swapped := rows.max(initial=0) > columns.max(initial=0):
        rows, columns = columns, rows
    shape = rows.max(initial=0) + 1, columns.max(initial=0) + 1
    cell = rows * shape[1] + columns
    counts = np.bincount(cell, minlength=shape[0] * shape[1]).reshape(shape).astype(float)
    if len(values) < 4 or not _has_interaction(counts):
        return Components(*[np.nan] * 4)
    replicated, y = counts.max() > 1, values - np.median(values)
    if not (scale := abs(y).max()):
        return Components(0.0, 0.0, 0.0 if replicated else np.nan, 0.0)
    y = y / scale
    means = np.bincount(cell, y, counts.size).reshape(shape) / np.maximum(counts, 1)
    within = float(((y - means.ravel()[cell]) ** 2).sum())
    if within > len(y) * _NOISE:
        found = _maximise(_Cells(counts, means, within))
    else:
        # Replicates that are all the same count as one, and leave the rest to the interaction.
        found = _maximise(_Cells(np.minimum(counts, 1), means, 0.0))
        found[2:] = (found[3], 0) if replicated else (np.nan, found[3])
    return Components(*(found[[1, 0, 2, 3] if swapped else slice(None)] * scale**2).tolist())


_MOST_EFFECTS = 2000


def group_variances(table: Floats, codes: Ints) -> Floats:
    """The variances of the tools, of tool by group, and of the rest, in a tool by dataset table.

    The datasets have fixed effects, which the centring within each of them removes. All are NaN if
    no pair of tools is in several groups, or no group has several datasets.
    """
    from scipy import linalg, optimize

    present, k = ~np.isnan(table), len(table)
    if k * (codes.max() + 2) > _MOST_EFFECTS:
        return np.full(3, np.nan)
    y = np.nan_to_num(table - mean_present(table, 0))
    shares = present / np.maximum(present.sum(axis=0), 1)
    groups = [codes == g for g in range(codes.max() + 1)]
    blocks = [np.diag(present[:, x].sum(axis=1)) - shares[:, x] @ present[:, x].T for x in groups]
    sums, within = np.concatenate([y[:, x].sum(axis=1) for x in groups]), linalg.block_diag(*blocks)
    df, rank = (
        present.sum() - present.any(axis=0).sum(),
        np.linalg.matrix_rank(within, 1e-9, hermitian=True),
    )
    if not np.linalg.matrix_rank(sum(blocks), 1e-9) < rank < df or not (squares := (y**2).sum()):
        return np.full(3, np.nan)
    same_tool = np.tile(np.eye(k), (len(groups), len(groups)))

    def fit(logs: Floats) -> tuple[float, float]:
        """The restricted deviance with the residual variance profiled out, and that variance."""
        covariance = np.expm1(logs[0]) * same_tool + np.expm1(logs[1]) * np.eye(len(sums))
        system = np.eye(len(sums)) + covariance @ within
        rest = (
            max(squares - sums @ np.linalg.solve(system, covariance @ sums), 1e-14 * squares) / df
        )
        return df * np.log(rest / squares) + np.linalg.slogdet(system)[1], rest

    settings = {"ftol": 1e-14, "gtol": 1e-7}
    logs = optimize.minimize(
        lambda x: fit(x)[0], [0.5, 0.5], jac="3-point", bounds=[(0, 15)] * 2, options=settings
    ).x
    return np.append(np.expm1(logs), 1) * fit(logs)[1]
