"""The same numbers from a few lines of vectorised NumPy and SciPy, without checks or labels.

Each handles the ties and gaps that its row is about, and skips that work where there are none.
"""

import glob
import json
from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import special, stats

from benchmarks.speed import peers, tables
from benchmarks.speed.peers import Call
from benchmarks.speed.tables import Table

_BATCH = 2000


def as_peer(function: Callable[..., object], **options: object) -> Callable[[Table], Call]:
    return lambda x: partial(function, x, **options)


def _tie_bounds(ordered: Table) -> tuple[Table, Table]:
    """For sorted rows, the first place of each run of equal values and the place after its last."""
    places = np.arange(ordered.shape[1])
    tied = ordered[:, 1:] == ordered[:, :-1]
    if not tied.any():
        return places, places + 1
    first = np.maximum.accumulate(np.where(np.pad(tied, ((0, 0), (1, 0))), 0, places), axis=1)
    last = np.where(np.pad(tied, ((0, 0), (0, 1))), len(places), places + 1)
    return first, np.minimum.accumulate(last[:, ::-1], axis=1)[:, ::-1]


def _ranks(x: Table) -> Table:
    """The mid-ranks within each column, as a row. Gaps come last, and their ranks mean nothing."""
    rows = np.ascontiguousarray(x.T)
    # NumPy's vectorised sort does not take NaN.
    order = np.argsort(np.fmin(rows, np.inf), axis=1)
    order += rows.shape[1] * np.arange(len(rows))[:, None]
    first, after = _tie_bounds(rows.ravel()[order])
    ranks = np.empty(rows.size)
    ranks[order] = (first + after + 1) / 2
    return ranks.reshape(rows.shape)


def spearman(x: Table, p_value: bool = False) -> Table:
    rho, df = np.corrcoef(_ranks(x)), len(x) - 2
    if not p_value:
        return rho
    upper, p = np.triu_indices(len(rho), 1), np.zeros(rho.shape)
    p[upper] = 2 * special.stdtr(df, -np.sqrt(df / (rho[upper] ** -2 - 1)))
    return p + p.T


def spearman_with_gaps(x: Table) -> Table:
    """Each variable is sorted once, and ranked among the rows of every other by running sums."""
    (n, m), present = x.shape, ~np.isnan(x)
    ranks, seen = np.zeros((m, m, n), np.int16), np.zeros((n + 1, m), np.int16)
    for i, column in enumerate(x.T):
        order = np.argsort(column)[: present[:, i].sum()]
        first, after = map(np.ravel, _tie_bounds(column[order][None]))
        np.cumsum(shared := present[order], axis=0, out=seen[1 : len(order) + 1])
        own = np.zeros((n, m), np.int16)
        own[order] = (seen[first] + seen[after] - seen[len(order)]) * shared
        ranks[i] = own.T
    products = np.einsum("ijn,jin->ij", ranks, ranks, dtype=np.int64)
    squares = np.einsum("ijn,ijn->ij", ranks, ranks, dtype=np.int64).astype(float)
    return products / np.sqrt(squares * squares.T)


def kendall(x: Table) -> Table:
    """Products of the signs of all the differences between two rows."""
    ranks = np.where(np.isnan(x), np.nan, _ranks(x).T).astype(np.float32)
    first, second = np.triu_indices(len(x), 1)
    differences = ranks[first] - ranks[second]
    signs = (differences > 0).astype(np.float32) - (differences < 0)
    untied = (abs(signs).T @ (differences == differences).astype(np.float32)).astype(float)
    return signs.T @ signs / np.sqrt(untied * untied.T)


def friedman(x: Table) -> tuple[float, float]:
    k, centred = len(x), _ranks(x) - (len(x) + 1) / 2
    statistic = (k - 1) * (centred.sum(axis=0) ** 2).sum() / np.vdot(centred, centred)
    return statistic, special.chdtrc(k - 1, statistic)


def skillings_mack(x: Table) -> tuple[float, float]:
    present = (~np.isnan(x)).astype(float)
    sizes = present.sum(axis=0)
    sums = np.sqrt(12 / (sizes + 1)) @ ((_ranks(x) - (sizes[:, None] + 1) / 2) * present.T)
    shared = present @ present.T
    covariance = np.diag(shared.sum(axis=1)) - shared
    statistic = sums[1:] @ np.linalg.solve(covariance[1:, 1:], sums[1:])
    return statistic, special.chdtrc(len(x) - 1, statistic)


def nemenyi(x: Table) -> Table:
    """The studentized range by the trapezoid rule, once for each distinct difference."""
    (k, n), sums = x.shape, _ranks(x).sum(axis=0)
    differences, where = np.unique(abs(sums[:, None] - sums), return_inverse=True)
    q, z = differences[:, None] / np.sqrt(n * k * (k + 1) / 12), np.arange(-2, 7.5, 0.1)
    inside = (special.ndtr(z) - special.ndtr(z - q)) ** (k - 1)
    return (1 - 0.1 * k * inside @ stats.norm.pdf(z))[where].reshape(k, k)


def wilcoxon(x: Table) -> Table:
    first, second = np.triu_indices(len(x), 1)
    p = stats.wilcoxon(x[first] - x[second], correction=True, method="asymptotic", axis=1).pvalue
    order, out = np.argsort(p), np.ones((len(x), len(x)))
    p[order] = np.minimum(np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)), 1)
    out[first, second] = out[second, first] = p
    return out


def _flipped_p(observed: Table, largest: Callable[[Table], Table], n: int, batch: int) -> Table:
    """The max-T p-values, where `largest` takes float32 flips of 0 or 1, as flip by dataset."""
    rng, maxima, flips = np.random.default_rng(1), [], np.empty((batch, n), np.float32)
    for start in range(0, peers.FLIPS, batch):
        size = min(batch, peers.FLIPS - start), -(-n // 64)
        bits = np.unpackbits(rng.bit_generator.random_raw(size).view(np.uint8), 1, n)
        flips[: len(bits)] = bits
        maxima.append(largest(flips[: len(bits)]))
    below = np.sort(np.concatenate(maxima)).searchsorted(abs(observed) - 1e-6)
    return 1 - below / (peers.FLIPS + 1)


def max_t(x: Table, binary: bool = False) -> Table:
    """Without gaps, BLAS flips each tool's ranks, and a pair's sum is a difference of two sums."""
    rows, upper = (x if binary else _ranks(x).T).astype(np.float32), np.triu_indices(len(x), 1)
    products, totals = rows @ rows.T, rows.sum(axis=1, keepdims=True)
    squares = products.diagonal() + products.diagonal()[:, None] - 2 * products
    scale = 1 / np.sqrt(squares + max(4 * squares[upper].mean() / x.shape[1], 2 * binary))
    lost = -2 * rows  # by flipping a dataset

    def largest(flips: Table) -> Table:
        sums, most = lost @ flips.T, np.zeros(len(flips), np.float32)
        sums += totals
        room = np.empty_like(sums)
        for i in range(1, len(x)):
            t = np.subtract(sums[:i], sums[i], out=room[:i])
            t *= scale[i, :i, None]
            np.maximum(most, np.abs(t, out=t).max(axis=0), out=most)
        return most

    observed = ((totals - totals.T) * scale)[upper]
    p = _flipped_p(observed, largest, x.shape[1], 500 if binary else 5000)
    return np.maximum(p, 2 * special.ndtr(-abs(observed))) if binary else p


def max_t_with_gaps(x: Table) -> Table:
    """BLAS flips each pair's differences."""
    (i, j), has = np.triu_indices(len(x), 1), (x == x).astype(np.float32)
    leads, both = (x[:, None] > x).astype(np.float32) - (x[:, None] < x), has[:, None] * has
    factors = both.sum(axis=2, keepdims=True) / np.maximum(both @ has.T, 1)
    parts = factors @ leads * both
    d = parts[i, j] - parts[j, i]
    squares = (d * d).sum(axis=1, keepdims=True)
    d /= np.sqrt(squares + 4 * squares.sum() / both[i, j].sum())

    def largest(flips: Table) -> Table:
        t = d @ (1 - 2 * flips).T
        return np.abs(t, out=t).max(axis=0)

    return _flipped_p(d.sum(axis=1), largest, x.shape[1], 1000)


def permutation(x: Table) -> float:
    rng, ranks = np.random.default_rng(1), _ranks(x)
    observed, extreme = (ranks.sum(axis=0) ** 2).sum(), 0
    batch = np.tile(ranks, (_BATCH, 1, 1))
    for _ in range(peers.PERMUTATIONS // _BATCH):
        sums = np.ones(len(ranks)) @ rng.permuted(batch, axis=2, out=batch)
        extreme += np.count_nonzero((sums**2).sum(axis=1) >= observed)
    return (extreme + 1) / (peers.PERMUTATIONS + 1)


def signed_rank(x: Table) -> Table:
    rng, differences = np.random.default_rng(1), np.r_[0, x[0] - x[1]]
    sums = differences[:, None] + differences
    sides = np.array([sums > 2 * peers.ROPE, sums < -2 * peers.ROPE], np.float32)
    wins = np.zeros(3)
    for _ in range(peers.POSTERIOR_DRAWS // _BATCH):
        weights = rng.standard_exponential((_BATCH, len(differences)), np.float32)
        weights[:, 0] = rng.standard_gamma(0.5, _BATCH)
        better, worse = np.einsum("sdi,di->sd", weights @ sides, weights)
        level = weights.sum(axis=1) ** 2 - better - worse
        wins += np.bincount(np.argmax([better, level, worse], axis=0), minlength=3)
    return wins / peers.POSTERIOR_DRAWS


def _points(x: Table) -> Table:
    """Tool by tool by dataset: 2 for a win and 1 for a tie."""
    return (x[:, None] > x).view(np.int8) + (x[:, None] >= x)


def _strengths(wins: Table, strength: Table) -> Table:
    """Newton's method on a stack of matrices of wins."""
    games, won, diagonal = wins + wins.swapaxes(1, 2), wins.sum(axis=2), np.arange(wins.shape[1])
    while True:
        odds = np.exp(strength)[:, :, None]
        p = odds / (odds + odds.swapaxes(1, 2))
        weights = (expected := games * p) * (1 - p)
        hessian = 1 - weights
        hessian[:, diagonal, diagonal] += weights.sum(axis=2)
        step = np.linalg.solve(hessian, (won - expected.sum(axis=2))[..., None])[..., 0]
        strength = strength + step
        if abs(step).max() < 1e-4:
            return strength


def bradley_terry(x: Table) -> Table:
    return _strengths(_points(x).sum(axis=2)[None], np.zeros((1, len(x))))[0]


def elo(x: Table) -> Table:
    (k, n), points = x.shape, _points(x)
    counts = np.random.default_rng(1).multinomial(n, np.full(n, 1 / n), peers.ELO_RESAMPLES)
    fit = _strengths(points.sum(axis=2)[None], np.zeros((1, k)))
    wins = (counts.astype(float) @ points.reshape(k * k, n).T).reshape(-1, k, k)
    resampled = np.vstack([_strengths(part, fit) for part in np.array_split(wins, 20)])
    width = np.ptp(np.quantile(resampled, [0.025, 0.975], axis=0), axis=0)
    return 400 / np.log(10) * np.array([fit[0], width]) + [[1000], [0]]


def iqm(x: Table) -> Table:
    """One set of draws serves all the tools."""
    rng, (k, n, runs) = np.random.default_rng(1), x.shape
    middle, starts = slice(n * runs // 4, -(n * runs // 4)), np.arange(n).repeat(runs) * runs
    values, means = x.reshape(k, -1), []
    for _ in range(peers.IQM_RESAMPLES // 250):
        picks = starts + rng.integers(runs, size=(250, n * runs), dtype=np.uint16)
        means.append([np.sort(row[picks])[:, middle].mean(axis=1) for row in values])
    widths = np.ptp(np.quantile(np.hstack(means), [0.025, 0.975], axis=1), axis=0)
    return np.array([np.sort(values)[:, middle].mean(axis=1), widths])


def _min_max(x: Table) -> Table:
    return (x - x.min(axis=0)) / np.ptp(x, axis=0)


def smaa(x: Table) -> Table:
    (k, m), unit = x.shape, _min_max(x)
    squares = np.random.default_rng(1).dirichlet(np.ones(m), peers.WEIGHT_DRAWS) ** 2
    holders = np.argsort((squares @ ((1 - unit) ** 2).T) / (squares @ (unit**2).T), axis=1)
    tally = np.bincount((holders * k + np.arange(k)).ravel(), minlength=k * k)
    return tally.reshape(k, k) / len(squares)


def promethee(x: Table) -> Table:
    return (2 * _ranks(x).mean(axis=0) - len(x) - 1) / (len(x) - 1)


def promethee_linear(x: Table) -> Table:
    """The ramp is a difference of hinges, and running sums of the sorted scores give a hinge."""
    flows, q, p = np.zeros(len(x)), peers.INDIFFERENCE, peers.PREFERENCE
    for column in _min_max(x).T:
        ordered = column[order := np.argsort(column)]
        knots = ordered + np.array([[-q], [-p], [p], [q]])
        below = ordered.searchsorted(knots)
        hinges = below * knots - np.r_[0, ordered.cumsum()][below]
        flows[order] += [1, -1, 1, -1] @ hinges / (p - q) - len(x)
    return flows / (x.shape[1] * (len(x) - 1))


def json_loop(x: Table) -> peers.Call:
    folder = tables.json_files(x)

    def score(path: str) -> float:
        with open(path) as file:
            return json.load(file)["r2"]

    return lambda: np.reshape([*map(score, sorted(glob.glob(f"{folder.name}/*.json")))], x.shape)
