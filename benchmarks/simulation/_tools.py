"""What the simulations share: their settings, synthetic designs and Markdown tables."""

import itertools
import math
import multiprocessing
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

import beam

Table = NDArray[np.float64]
Mask = NDArray[np.bool_]

ALPHA = 0.05
DESIGN_HEADER = ("Tools × datasets", "Gaps", "Ties")


@dataclass
class Study:
    """The settings of the command line."""

    folder: Path | None = None
    asked_runs: int | None = None

    def runs(self, default: int) -> int:
        """The number of simulated tables for each figure."""
        return self.asked_runs or default

    @property
    def data(self) -> Path:
        """The folder of real benchmark tables."""
        if self.folder is None:
            raise SystemExit("This simulation needs real tables. Give their folder with --data.")
        return self.folder

    @cached_property
    def ucr(self) -> Table:
        """The mean accuracies of the UCR bake-off, on the datasets that all tools ran on."""
        long = pd.read_csv(self.data / "ucr_bakeoff.csv.gz")
        means = long.pivot_table(index="tool", columns="dataset", values="accuracy").round(12)
        return means.dropna(axis="columns").to_numpy()

    @cached_property
    def talent(self) -> Table:
        """The root mean squared errors of TALENT, on the datasets where all are positive."""
        values = beam.load_scores(
            self.data / "as_saved" / "talent_regression.md", tools_in="columns"
        ).values
        return values[:, (values > 0).all(axis=(0, 2)), 0]

    @cached_property
    def ucr_runs(self) -> Table:
        """Tool by dataset by resample: the accuracies behind `ucr`."""
        scores = beam.load_scores(self.data / "ucr_bakeoff.csv.gz")
        runs = scores._runs.of_metric(0).dense()
        return runs[:, ~np.isnan(runs).any(axis=(0, 2))]


class Design(NamedTuple):
    k: int
    n: int
    gap_percent: int
    tied: bool

    def tables(self, runs: int, effects: Table) -> Iterator[Table]:
        """Normal scores plus each tool's effect. Heavy ties cut them to 0 or 1."""
        rng = np.random.default_rng([int(field) for field in self])
        for _ in range(runs):
            scores = rng.normal(size=(self.k, self.n)) + effects[:, None]
            scores = (scores > 0.5).astype(float) if self.tied else scores
            scores[rng.random(scores.shape) < self.gap_percent / 100] = np.nan
            yield scores

    def cells(self) -> list[str]:
        return [f"{self.k} × {self.n}", f"{self.gap_percent}%", "heavy" if self.tied else "none"]


def designs(shapes: Sequence[tuple[int, int]], gaps: Sequence[int]) -> list[Design]:
    grid = itertools.product(shapes, gaps, (False, True))
    return [Design(*shape, gap, tied) for shape, gap, tied in grid]


def markdown(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


def marked(share: float, missed: bool) -> str:
    return f"**{share:.2%}**" if missed else f"{share:.2%}"


def level_limit(runs: int) -> float:
    return ALPHA + 2 * math.sqrt(ALPHA * (1 - ALPHA) / runs)


def in_parallel(
    work: Callable[..., list[str]], cases: Sequence[tuple[Any, ...]]
) -> list[list[str]]:
    """The row of each case, from as many processes as there are cores."""
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("fork")) as pool:
        return list(pool.map(work, *zip(*cases, strict=True)))
