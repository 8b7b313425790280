"""Plain NumPy statements of what the kernels compute, where several tests need one."""

import itertools

import numpy as np


def centred_ranks(values):
    """Within each column, the scores below less the scores above; 0 for a gap."""
    out = np.zeros(values.shape, np.int64)
    for column, ranks in zip(values.T, out.T, strict=True):
        present = ~np.isnan(column)
        ordered = np.sort(column[present])
        below, up_to = (ordered.searchsorted(column[present], side) for side in ("left", "right"))
        ranks[present] = below - (len(ordered) - up_to)
    return out


def mid_ranks(values):
    """Ascending mid-ranks within each column; NaN for a gap."""
    present = ~np.isnan(values)
    return np.where(present, (centred_ranks(values) + present.sum(axis=0) + 1) / 2, np.nan)


def spearman(x, y):
    pair = np.column_stack([x, y])
    a, b = centred_ranks(pair[~np.isnan(pair).any(axis=1)]).T.astype(float)
    return a @ b / np.sqrt((a @ a) * (b @ b)) if a.any() and b.any() else np.nan


def spearman_matrix(variables):
    rho = np.empty((len(variables), len(variables)))
    for i, j in itertools.combinations_with_replacement(range(len(variables)), 2):
        rho[i, j] = rho[j, i] = spearman(variables[i], variables[j])
    return rho


def all_sums(values, present):
    """The row sums under every arrangement of each column's values among its present cells."""
    sums = np.zeros((1, len(values)))
    for column, used in zip(values.T, present.T, strict=True):
        orders = list(itertools.permutations(column[used]))
        moves = np.zeros((len(orders), len(values)))
        moves[:, used] = orders
        sums = (sums[:, None] + moves).reshape(-1, len(values))
    return sums


def largest_block(present, keep=()):
    """The most cells of a complete block of at least 2 x 2, by trying every set of rows."""
    best = 0
    for size in range(2, len(present) + 1):
        for rows in itertools.combinations(range(len(present)), size):
            width = present[list(rows)].all(axis=0).sum()
            if width >= 2 and set(keep) <= set(rows):
                best = max(best, size * width)
    return best
