"""Compare `beam.leaderboard` with evalica, bencheval and rliable, and write docs/peers.md.

rliable needs pandas below 3, so this needs an environment of its own:

    pip install . "pandas<3" evalica bencheval rliable
    python -m benchmarks.peers
"""

import itertools
import warnings
from collections.abc import Callable, Iterator
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import evalica
import numpy as np
import pandas as pd
from bencheval.elo_utils import EloHelper
from bencheval.winrate_utils import compute_winrate
from numpy.typing import NDArray
from rliable import library, metrics

import beam

PAGE = Path(__file__).resolve().parents[1] / "docs" / "peers.md"
TABLES = 20
Array = NDArray[np.float64]


def random_runs(seed: int, replicates: int, gaps: float = 0.0) -> Array:
    """Tool by dataset by replicate, with ties. Higher is better."""
    rng = np.random.default_rng(seed)
    k, n = rng.integers(3, 12), rng.integers(25, 60)
    cells = np.linspace(0, 1, k)[:, None] + rng.normal(size=n) + rng.normal(size=(k, n))
    cells[rng.random((k, n)) < gaps] = np.nan
    return (cells[:, :, None] + rng.normal(size=(k, n, replicates))).round(1)


def long_frame(runs: Array) -> pd.DataFrame:
    labels = (
        [f"{axis}{i:02}" for i in range(n)] for axis, n in zip("tds", runs.shape, strict=True)
    )
    index = pd.MultiIndex.from_product(list(labels), names=["tool", "dataset", "seed"])
    return pd.DataFrame({"score": runs.ravel()}, index).dropna().reset_index()


def board(runs: Array, **options: object) -> pd.DataFrame:
    found = beam.leaderboard(
        long_frame(runs), higher_is_better=True, missing="available", **options
    )
    return found.to_frame().set_index("tool").sort_index()


def _games(runs: Array) -> tuple[list[int], list[int], list[evalica.Winner]]:
    outcomes = {1: evalica.Winner.X, 0: evalica.Winner.Draw, -1: evalica.Winner.Y}
    games = [
        (i, j, outcomes[int(np.sign(a - b))])
        for i, j in itertools.combinations(range(len(runs)), 2)
        for a, b in zip(runs[i, :, 0], runs[j, :, 0], strict=True)
        if not np.isnan(a - b)
    ]
    return tuple(map(list, zip(*games, strict=True)))


def _errors(runs: Array) -> pd.DataFrame:
    frame = long_frame(runs)
    return pd.DataFrame(
        {"method": frame["tool"], "task": frame["dataset"], "error": -frame["score"]}
    )


def elo_by_evalica(seed: int) -> Array:
    runs = random_runs(seed, 1, 0.2 * (seed % 2))
    fit = evalica.bradley_terry(*_games(runs), tolerance=1e-13, limit=100_000)
    points = 400 * np.log10(fit.scores.sort_index().to_numpy())
    return board(runs, summary="elo")["estimate"] - (1000 + points - points.mean())


def win_rate_by_evalica(seed: int) -> Array:
    runs = random_runs(seed, 1)
    theirs = evalica.average_win_rate(*_games(runs)).scores.sort_index().to_numpy()
    return board(runs, summary="win_rate")["estimate"] - theirs


def elo_by_bencheval(seed: int) -> Array:
    runs = random_runs(seed, 1)
    theirs = EloHelper(error_col="error").compute_mle_elo_from_ranks(_errors(runs))
    return board(runs, summary="elo")["estimate"] - theirs


def win_rate_by_bencheval(seed: int) -> Array:
    runs = random_runs(seed, 1)
    return board(runs, summary="win_rate")["estimate"] - compute_winrate(_errors(runs))


def summaries_by_rliable(seed: int) -> Array:
    runs = random_runs(seed, 5)
    functions = {
        "iqm": metrics.aggregate_iqm,
        "mean": metrics.aggregate_mean,
        "median": metrics.aggregate_median,
    }
    return np.array(
        [
            board(runs, summary=name)["estimate"] - [f(x.T) for x in runs]
            for name, f in functions.items()
        ]
    )


def improvement_by_rliable(seed: int) -> Array:
    runs = random_runs(seed, 5)[:4]
    pairs = beam.leaderboard(long_frame(runs), higher_is_better=True).differences
    theirs = [
        metrics.probability_of_improvement(runs[int(a[1:])].T, runs[int(b[1:])].T)
        for a, b in zip(pairs["tool_a"], pairs["tool_b"], strict=True)
    ]
    return pairs["probability_of_improvement"] - theirs


def intervals_by_rliable(seed: int) -> Array:
    runs = random_runs(seed, 5)[:1]
    np.random.seed(seed)  # noqa: NPY002 (rliable draws from the global generator)
    _, ends = library.get_interval_estimates(
        {"tool": runs[0].T}, lambda x: np.array([metrics.aggregate_iqm(x)]), reps=10_000
    )
    ours = board(runs, summary="iqm", over="runs", n_resamples=100_000)[["lower", "upper"]]
    return (ours.to_numpy().ravel() - ends["tool"].ravel()) / np.ptp(ends["tool"])


class Row(NamedTuple):
    quantity: str
    peer: str
    differences: Callable[[int], Array]
    tolerance: float
    tables: int = TABLES


ROWS = [
    Row("Elo rating, with and without gaps", "evalica `bradley_terry`", elo_by_evalica, 1e-6),
    Row("Elo rating", "bencheval `compute_mle_elo_from_ranks`", elo_by_bencheval, 1e-4),
    Row("Win rate", "evalica `average_win_rate`", win_rate_by_evalica, 1e-11),
    Row("Win rate", "bencheval `compute_winrate`", win_rate_by_bencheval, 1e-11),
    Row(
        "Interquartile mean, mean and median", "rliable `aggregate_*`", summaries_by_rliable, 1e-11
    ),
    Row("Probability of improvement", "rliable", improvement_by_rliable, 1e-12),
    Row(
        "Interval of the interquartile mean over runs, as a share of its width",
        "rliable `get_interval_estimates`",
        intervals_by_rliable,
        0.03,
        3,
    ),
]


def _lines() -> Iterator[str]:
    for row in ROWS:
        worst = max(np.abs(np.asarray(row.differences(seed))).max() for seed in range(row.tables))
        if not worst <= row.tolerance:
            raise SystemExit(f"{row.quantity} differs from {row.peer} by {worst:g}.")
        yield f"| {row.quantity} | {row.peer} | {row.tables} | {worst:.1e} | {row.tolerance:g} |"


def main() -> None:
    warnings.simplefilter("ignore")
    versions = ", ".join(f"{name} {version(name)}" for name in ("evalica", "bencheval", "rliable"))
    rows = "\n".join(_lines())
    PAGE.write_text(
        f"""# Agreement with other leaderboard packages

`python -m benchmarks.peers` writes this page, and fails if a difference exceeds its tolerance. It
compares [`beam.leaderboard`](leaderboard.md) with {versions} on
random tables of 3 to 11 tools and 25 to 59 datasets, with ties.

| Quantity | Peer | Tables | Largest difference | Tolerance |
|---|---|---|---|---|
{rows}

bencheval adds a small ridge penalty to its fit, and bootstrap intervals agree only up to their
sampling error. Where there are gaps, beam's win rate is adjusted for them and evalica's is not.
bencheval can also count each fold as a game of its own, whereas beam counts one game per dataset.
""",
        encoding="utf-8",
    )


if __name__ == "__main__":
    main()
