"""Measure beam's error rates by simulation, and write docs/simulation.md.

python benchmarks/simulation.py PATH/TO/ucr_bakeoff.csv.gz
"""

import argparse
import itertools
import math
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

import beam
from beam import stats

Table = NDArray[np.float64]
Mask = NDArray[np.bool_]

PAGE = Path(__file__).parents[1] / "docs" / "simulation.md"
ALPHA = 0.05
PERMUTATIONS = 199
BOOTSTRAP_RESAMPLES = 200
LEAST_COVERAGE = 0.93
DRAWS = 40
NULL_SHAPES = ((2, 30), (2, 50), (3, 10), (5, 30), (10, 30), (20, 10))
COVERAGE_SHAPES = ((5, 30), (10, 30))
DESIGN_HEADER = ("Tools × datasets", "Gaps", "Ties")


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


# Adjusted ranks on real data


def complete_ucr_block(path: Path) -> Table:
    long = pd.read_csv(path)
    means = long.pivot_table(index="tool", columns="dataset", values="accuracy").round(12)
    return means.dropna(axis="columns").to_numpy()


def mean_of_ranks(scores: Table) -> Table:
    return pd.DataFrame(scores).rank(ascending=False).mean(axis="columns").to_numpy()


def at_random(scores: Table, rng: np.random.Generator) -> Mask:
    return rng.random(scores.shape) < 0.3


def a_third(count: int, rng: np.random.Generator) -> Mask:
    return (rng.permutation(count) < count // 3)[:, None]


def skip_hardest(scores: Table, rng: np.random.Generator) -> Mask:
    k, n = scores.shape
    return a_third(k, rng) & (scores.mean(axis=0).argsort().argsort() < n // 3)


def two_leagues(scores: Table, rng: np.random.Generator) -> Mask:
    k, n = scores.shape
    better = (mean_of_ranks(scores).argsort().argsort() < k // 2)[:, None]
    place = rng.permutation(n)
    return (place >= round(0.1 * n)) & (better == (place % 2 == 0))


def hide_worst(scores: Table, rng: np.random.Generator) -> Mask:
    k, n = scores.shape
    own_ranks = pd.DataFrame(scores).rank().to_numpy()
    return a_third(k, rng) & (own_ranks.argsort(kind="stable").argsort() < n // 5)


SCENARIOS = {
    "30% at random": (at_random, 0.04),
    "A third of the tools skip the hardest third of the datasets": (skip_hardest, 0.03),
    "The better and the worse half of the tools share 10% of the datasets": (two_leagues, 0.06),
    "A third of the tools hide their own worst fifth, by rank": (hide_worst, None),
}
ESTIMATORS: dict[str, Callable[[Table], Table]] = {
    "Mean of available scores": lambda scores: np.nanmean(scores, axis=1),
    "Mean of available ranks": mean_of_ranks,
    "Adjusted rank": stats.adjusted_ranks,
}


def misordered(estimate: Table, truth: Table) -> float:
    i, j = np.triu_indices(len(truth), 1)
    return float(np.mean(np.sign(estimate[i] - estimate[j]) != np.sign(truth[i] - truth[j])))


def ordering_table(scores: Table) -> str:
    rows = []
    for seed, (name, (remove, target)) in enumerate(SCENARIOS.items()):
        rng = np.random.default_rng(seed)
        tables = [np.where(remove(scores, rng), np.nan, scores) for _ in range(DRAWS)]
        *others, adjusted = (
            float(np.mean([misordered(estimate(table), estimate(scores)) for table in tables]))
            for estimate in ESTIMATORS.values()
        )
        shown = marked(adjusted, target is not None and adjusted > target)
        goal = "none" if target is None else f"{target:.0%}"
        rows.append([name, *(f"{share:.2%}" for share in others), shown, goal])
    return markdown(["Cells removed", *ESTIMATORS, "Target"], rows)


# False rejections

Trial = Callable[[Table, int], tuple[bool, bool]]  # (rejected, warned that p is doubtful)


def omnibus(test: Callable[..., Any], options: Any, scores: Table, run: int) -> tuple[bool, bool]:
    result = test(scores, n_resamples=PERMUTATIONS, seed=run, **options)
    return result.p_value <= ALPHA, any("doubtful" in note for note in result.warnings)


def omnibus_trials(test: Callable[..., Any], methods: Sequence[str]) -> dict[str, Trial]:
    return {
        method + ", tie-corrected" * ties: partial(
            omnibus, test, {"method": method, "tie_correction": ties}
        )
        for method in methods
        for ties in (False, True)
    }


def post_hoc(lead: float, scores: Table, run: int) -> tuple[bool, bool]:
    """The default of beam.compare. If one more tool leads by `lead`, its pairs are no errors."""
    k = len(scores)
    if lead:
        scores = np.vstack([scores, np.random.default_rng(run).permutation(scores[0]) + lead])
    test = stats.wilcoxon if np.isnan(scores).any() else stats.nemenyi
    return bool(test(scores).significant[:k, :k].any()), False


def level_limit(runs: int) -> float:
    return ALPHA + 2 * math.sqrt(ALPHA * (1 - ALPHA) / runs)


def rejection_table(trials: dict[str, Trial], gaps: Sequence[int], runs: int) -> str:
    rows, misses = [], []
    for design in designs(NULL_SHAPES, gaps):
        tables = list(design.tables(runs, np.zeros(design.k)))
        rows.append(design.cells())
        for name, trial in trials.items():
            rejected, warned = np.array([trial(table, i) for i, table in enumerate(tables)]).T
            missed = rejected.mean() > level_limit(runs)
            rows[-1].append(marked(rejected.mean(), missed))
            if missed:
                further = itertools.islice(design.tables(11 * runs, np.zeros(design.k)), runs, None)
                again = np.mean([trial(table, runs + i)[0] for i, table in enumerate(further)])
                shares = (rejected.mean(), (rejected & ~warned).mean(), again)
                misses.append([*design.cells(), name, *(f"{share:.2%}" for share in shares)])
    text = markdown([*DESIGN_HEADER, *trials], rows)
    if not misses:
        return f"{text}\n\nNo cell misses."
    header = [*DESIGN_HEADER, "Method", "Rejected", "Without a warning", "In further runs"]
    return (
        f"{text}\n\nThese cells miss. {10 * runs:,} further runs of each tell bad luck from a "
        f"level that is too high.\n\n{markdown(header, misses)}"
    )


# Coverage of the rank sets


def coverage(design: Design, effects: Table, runs: int) -> float:
    """The share of runs in which each set holds all the positions that its tool shares."""
    first = 1 + (effects > effects[:, None]).sum(axis=1)
    last = (effects >= effects[:, None]).sum(axis=1)
    covered = []
    for run, scores in enumerate(design.tables(runs, effects)):
        sets = stats.rank_intervals(scores, n_resamples=BOOTSTRAP_RESAMPLES, seed=run, n_threads=1)
        covered.append((sets.lower <= first).all() and (sets.upper >= last).all())
    return float(np.mean(covered))


def coverage_table(runs: int) -> str:
    rows = []
    for design in designs(COVERAGE_SHAPES, (0, 20, 50)):
        truths = (np.zeros(design.k), (np.arange(design.k) < design.k // 2).astype(float))
        shares = [coverage(design, effects, runs) for effects in truths]
        rows.append([*design.cells(), *(marked(s, s < LEAST_COVERAGE) for s in shares)])
    return markdown([*DESIGN_HEADER, "All tools equal", "Two groups, 1 sd apart"], rows)


def page(ucr: Table, runs: int) -> str:
    friedman = omnibus_trials(stats.friedman, ("chi2", "f", "permutation"))
    skillings_mack = omnibus_trials(stats.skillings_mack, ("chi2", "permutation"))
    post_hocs: dict[str, Trial] = {
        "All tools equal": partial(post_hoc, 0.0),
        "Beside one more tool, 2 ahead": partial(post_hoc, 2.0),
    }
    return f"""\
# Simulation

`python benchmarks/simulation.py ucr_bakeoff.csv.gz` writes this page, with beam {beam.__version__}.
It is seeded. A figure in **bold** misses its target.

## Ordering tools when scores are missing

The data are the mean accuracies of {len(ucr)} classifiers on the {ucr.shape[1]} datasets that all
of them ran on, from Middlehurst, Schäfer and Bagnall (doi:10.1007/s10618-024-01022-1). The input
has the columns `tool`, `dataset` and `accuracy`, and a row for each replicate. Each figure is the
share of tool pairs that an estimator orders otherwise than it does on the whole table, over
{DRAWS} draws. The target is for the adjusted rank.

{ordering_table(ucr)}

No estimator repairs the last row. Only `rank_bounds`, which assumes nothing about gaps, covers it.

## False rejections

Each cell is the share of {runs:,} null tables that are rejected at alpha = {ALPHA}. The target is
at most {level_limit(runs):.2%}, which is alpha plus two standard errors; a test of exactly that
level misses it in about one cell in 40. Scores are standard normal. With heavy ties they are 1
above 0.5, and otherwise 0. Gaps are completely at random. Permutation tests use {PERMUTATIONS}
draws.

### Friedman

It refuses gaps. The default is chi2, tie-corrected. With two tools, chi2 and F are a sign test
without a continuity correction, and too liberal at some numbers of datasets: on 50 without ties,
the binomial distribution gives a true level of 6.5%. beam warns below 170 informative datasets for
two tools, and below 10 for more.

{rejection_table(friedman, (0,), runs)}

### Skillings-Mack

The default is chi2 without the tie correction, as published. With heavy ties that rejects far too
rarely, and beam warns of it.

{rejection_table(skillings_mack, (0, 20, 50), runs)}

### The default post-hoc test

This is Nemenyi's test without gaps, and Wilcoxon-Holm with them. A run counts if any two equal
tools are found to differ, whatever the omnibus test says.

{rejection_table(post_hocs, (0, 20, 50), runs)}

## Coverage of 95% rank sets

Each cell is the share of {runs:,} runs of `rank_intervals`, with {BOOTSTRAP_RESAMPLES} resamples,
in which all the sets cover at once. Equal tools are the hardest case, since each set must then hold
every position that they share. The target is at least {LEAST_COVERAGE:.0%}.

{coverage_table(runs)}
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ucr", type=Path, help="the UCR bake-off table")
    parser.add_argument("--runs", type=int, default=2000, help="runs for each cell")
    parser.add_argument("--out", type=Path, default=PAGE)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", beam.BeamWarning)
    text = page(complete_ucr_block(arguments.ucr), arguments.runs)
    arguments.out.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
