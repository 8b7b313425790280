"""The coverage of the intervals of `leaderboard` and `rank`, and where beam warns of it."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

import beam
from beam._core.errors import collecting
from beam.analysis._leaderboard.compute import compute
from beam.analysis._leaderboard.summaries import Options
from beam.cards import Card
from beam.data._prepare import prepare
from beam.stats._runs import OK, TIMEOUT, Runs
from benchmarks.simulation._tools import Study, markdown

TITLE = "Intervals of leaderboards and rankings"

Array = NDArray[np.float64]
Draw = Callable[[np.random.Generator], beam.Scores]

CARD = Card("score", "higher_is_better")
RESAMPLES = 500
LEAST = 0.92
SIZES = (5, 10, 20, 50, 100)
SUMMARIES = ("mean", "geometric_mean", "median", "iqm", "win_rate", "elo", "solved")
ROUGH = {
    "few_datasets_for_intervals",
    "skewed_scores",
    "rough_run_bootstrap",
    "few_runs_for_logarithms",
    "lopsided_ratings",
}


def _scores(runs: Array, limit: float = np.inf) -> beam.Scores:
    """From an array that is tool by dataset by replicate. A run above the limit timed out."""
    k, n, r = runs.shape
    at = np.flatnonzero(~np.isnan(runs))
    values = runs.ravel()[at]
    status = np.where(values > limit, TIMEOUT, OK).astype(np.int8)
    listed = Runs.of(
        (1, k, n),
        at // r,
        np.where(status == OK, values, np.nan),
        status,
        at % r,
        tuple(map(str, range(r))),
    )
    names = [tuple(f"{axis}{i:05}" for i in range(size)) for axis, size in (("t", k), ("d", n))]
    return beam.Scores(listed.table, *names, ("score",), _runs=listed)


def _board(scores: beam.Scores, **options: Any) -> beam.Leaderboard:
    """The leaderboard, without the reading and the manifest, which would take half of the time."""
    settings = Options(**{"n_resamples": RESAMPLES, "missing": "available"} | options)
    with collecting() as notes:
        board = compute(prepare(scores, (CARD,), settings, True), settings)
    return replace(board, warnings=tuple(notes))


def _cell(covered: list[tuple[float, float]], warned: list[bool]) -> str:
    shares = np.mean(covered, axis=0)
    text = " / ".join(f"**{x:.1%}**" if x < LEAST else f"{x:.1%}" for x in shares)
    return f"{text} ({np.mean(warned):.0%} warned)" if any(warned) else text


def _holds(lower: Array, truth: Array, upper: Array) -> float:
    return float(((lower <= truth + 1e-12) & (truth - 1e-12 <= upper))[~np.isnan(lower)].mean())


def _coverage(draw: Draw, truth: Array, runs: int, **options: Any) -> str:
    rng, covered, warned = np.random.default_rng(1), [], []
    for seed in range(runs):
        board = _board(draw(rng), seed=seed, **options)
        pairs = board.pairs
        differences = truth[pairs.first] - truth[pairs.second]
        covered.append(
            (_holds(board.lower, truth, board.upper), _holds(pairs.lower, differences, pairs.upper))
        )
        warned.append(any(note.code in ROUGH for note in board.warnings))
    return _cell(covered, warned)


def _runtimes(n: int, r: int) -> Array:
    """Six tools with log-normal runtimes, whose median differs by a factor of 3."""
    rng = np.random.default_rng(0)
    cells = (
        np.linspace(-0.55, 0.55, 6)[:, None]
        + 0.8 * rng.normal(size=n)
        + 0.6 * rng.normal(size=(6, n))
    )
    return np.exp(cells[:, :, None] + 0.5 * rng.normal(size=(6, n, r)))


def _limit(summary: str, population: Array) -> float:
    return float(np.quantile(population, 0.8)) if summary == "solved" else np.inf


def _over_datasets(population: Array, runs: int) -> Iterator[list[str]]:
    for summary in SUMMARIES:
        limit = _limit(summary, population)
        truth = _board(_scores(population, limit), summary=summary, n_resamples=1).estimates

        def draw(rng: np.random.Generator, n: int, limit: float = limit) -> beam.Scores:
            return _scores(population[:, rng.integers(population.shape[1], size=n)], limit)

        yield [
            summary,
            *(
                _coverage(lambda rng, n=n: draw(rng, n), truth, runs, summary=summary)
                for n in SIZES
            ),
        ]


def _designs(population: Array, runs: int) -> Iterator[list[str]]:
    def sample(rng: np.random.Generator, n: int) -> Array:
        return population[:, rng.integers(population.shape[1], size=n)]

    def gapped(rng: np.random.Generator) -> beam.Scores:
        table = sample(rng, 40)
        return _scores(np.where(rng.random(table.shape) < 0.2, np.nan, table))

    def grouped(rng: np.random.Generator) -> beam.Scores:
        groups = np.repeat(np.arange(30), rng.integers(1, 6, 30))
        scores = _scores(sample(rng, 30)[:, groups])
        info = dict(zip(scores.dataset_names, groups.astype(float).tolist(), strict=True))
        return replace(scores, _dataset_info={"group": info})

    for summary in ("mean", "win_rate", "elo"):
        truth = _board(_scores(population), summary=summary, n_resamples=1).estimates
        yield [
            summary,
            _coverage(gapped, truth, runs, summary=summary),
            _coverage(grouped, truth, runs, summary=summary, dataset_weights="group"),
            _coverage(grouped, truth, runs, summary=summary, dataset_groups="group"),
        ]


def _over_runs(runs: int) -> Iterator[list[str]]:
    population = _runtimes(20, 2000)
    for summary in SUMMARIES:
        limit = _limit(summary, population)
        truth = _board(_scores(population, limit), summary=summary, n_resamples=1).estimates

        def draw(rng: np.random.Generator, r: int, limit: float = limit) -> beam.Scores:
            picks = rng.integers(2000, size=(1, 20, r))
            return _scores(np.take_along_axis(population, picks, axis=2), limit)

        count = runs // 10 if summary in ("win_rate", "elo") else runs
        options = {"summary": summary, "over": "runs"}
        yield [
            summary,
            *(
                _coverage(lambda rng, r=r: draw(rng, r), truth, count, **options)
                for r in (3, 5, 10, 30)
            ),
        ]


def _accuracies(x: Array, labels: Array, tests: Array) -> Array:
    """Tool by fold: nearest-mean classifiers on 2, 5 and 20 features. `tests` marks the folds."""
    out = []
    for train, test in zip(~tests, tests, strict=True):
        ends = [x[train & (labels == sign)].mean(axis=0) for sign in (-1, 1)]
        terms = (x[test] - (ends[0] + ends[1]) / 2) * (ends[1] - ends[0])
        out.append((np.cumsum(terms, axis=1)[:, [1, 4, 19]] * labels[test, None] > 0).mean(axis=0))
    return np.transpose(out)


def _cross_validation(runs: int) -> Iterator[list[str]]:
    def data(rng: np.random.Generator, n: int) -> tuple[Array, Array]:
        labels = rng.choice([-1.0, 1.0], n)
        return rng.normal(size=(n, 20)) + labels[:, None] * 0.5 / np.arange(1, 21) ** 0.7, labels

    def draw(rng: np.random.Generator, repeats: int) -> beam.Scores:
        folds = [rng.permutation(200) % 10 == np.arange(10)[:, None] for _ in range(repeats)]
        return _scores(_accuracies(*data(rng, 200), np.concatenate(folds))[:, None])

    rng, held_out = np.random.default_rng(0), np.arange(2180)[None] >= 180
    truth = np.mean([_accuracies(*data(rng, 2180), held_out)[:, 0] for _ in range(1000)], axis=0)
    for repeats in (1, 5):
        cells = (
            _coverage(lambda rng, m=repeats: draw(rng, m), truth, 2 * runs, test_fraction=fraction)
            for fraction in (0.1, 0)
        )
        yield [f"{repeats} × 10 folds", *cells]


def _rankings(population: Array, runs: int) -> Iterator[list[str]]:
    def ranked(tensor: Array, **options: Any) -> beam.RunResult:
        with collecting():
            return beam.rank(tensor, sensitivity=False, polarity="higher_is_better", **options)

    for per_dataset in (False, True):
        truth, cells = ranked(population, per_dataset=per_dataset).result, []
        for n in SIZES:
            rng, covered, warned = np.random.default_rng(n), [], []
            for seed in range(runs if per_dataset else runs // 4):
                tensor = population[:, rng.integers(population.shape[1], size=n)]
                found = ranked(
                    tensor, per_dataset=per_dataset, intervals=True, n_resamples=300, seed=seed
                )
                ends = found.intervals
                covered.append(
                    (
                        _holds(ends.lower, truth.composite, ends.upper),
                        _holds(ends.best_rank * 1.0, truth.ranks, ends.worst_rank),
                    )
                )
                warned.append(any(note.code in ROUGH for note in found.warnings))
            cells.append(_cell(covered, warned))
        yield ["within each dataset" if per_dataset else "of the summaries", *cells]


def section(study: Study) -> str:
    runs, sizes = study.runs(400), [f"{n} datasets" for n in SIZES]
    ucr = study.ucr[(study.ucr > 0).all(axis=1)][::5][:6, :, None]
    two_metrics = np.concatenate([ucr, study.ucr[2::6][:6, :, None]], axis=2)
    designs = ["Summary", "40 datasets, 20% gaps", "30 groups, equal weight", "30 groups, by size"]
    error = 100 * (0.95 * 0.05 / runs) ** 0.5
    return f"""Each cell gives the coverage of the 95% intervals of the tools and, after the slash,
that of their differences. A figure under {LEAST:.0%} is bold. In brackets is the share of tables
for which beam warned that its intervals may cover too rarely. Unless stated, there are 6 tools,
{RESAMPLES} resamples and {runs} tables per cell, so a figure has a standard error of up to
{error:.1f} points. The true values are those of the population from which the tables are drawn.

### Over datasets: accuracies from the UCR bake-off

{markdown(["Summary", *sizes], list(_over_datasets(ucr, runs)))}

In a group, one dataset is repeated 1 to 5 times.

{markdown(designs, list(_designs(ucr, runs)))}

### Over datasets: log-normal runtimes

The logarithms have a standard deviation of 1.1. For `solved`, the slowest 20% of the runs time out.

{markdown(["Summary", *sizes], list(_over_datasets(_runtimes(5000, 1), runs)))}

### Over runs: log-normal runtimes on 20 fixed datasets

`win_rate` and `elo` have {runs // 10} tables per cell.

{markdown(["Summary", "3 runs", "5 runs", "10 runs", "30 runs"], list(_over_runs(runs)))}

### Cross-validation on one dataset

Three nearest-mean classifiers are tested on {2 * runs} samples of 200 cases. The true value is
the expected accuracy after training on 180. The last column declares the folds independent, which
they are not.

{markdown(["Design", "Corrected t", "`test_fraction=0`"], list(_cross_validation(runs)))}

### `rank(intervals=True)`

Six tools have two metrics, which are the UCR accuracies of two sets of classifiers. After the slash
is the coverage of the rank. There are 300 resamples, and the first row has {runs // 4} tables
per cell.

{markdown(["Ranking", *sizes], list(_rankings(two_metrics, runs)))}
"""
