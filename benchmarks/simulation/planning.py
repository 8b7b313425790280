"""Planned runs against random ones, and the prediction on small tables."""

import numpy as np

import beam
from beam import stats
from beam.stats._blocks import read_blocks
from benchmarks.simulation._tools import Mask, Study, Table, markdown
from benchmarks.simulation.ordering import at_random, mean_of_ranks, misordered, two_leagues
from benchmarks.simulation.prediction import talent

TITLE = "Choosing the next runs"
STEPS = 4  # batches of 10%, from 30% observed


def planned(scores: Table, seen: Mask, seed: int) -> list[float]:
    """The misordered share before each batch, and after the last."""
    truth, seen, shares = mean_of_ranks(scores), seen.copy(), []
    for _ in range(STEPS + 1):
        table = np.where(seen, scores, np.nan)
        plan = beam.plan(table, higher_is_better=True, n_runs=scores.size // 10, seed=seed)
        shares.append(misordered(plan.posterior.mean_ranks, truth))
        seen[tuple(plan.cells.T)] = True
    return shares


def race(name: str, scores: Table, draws: int) -> list[list[str]]:
    truth, rng = mean_of_ranks(scores), np.random.default_rng(0)
    chosen, random = [], []
    for seed in range(draws):
        turn = rng.permutation(scores.size).reshape(scores.shape) / scores.size
        chosen.append(planned(scores, turn < 0.3, seed)[::2])
        later = (np.where(turn < share, scores, np.nan) for share in (0.5, 0.7))
        fits = (stats.posterior_ranks(table, seed=seed) for table in later)
        random.append([chosen[-1][0], *(misordered(fit.mean_ranks, truth) for fit in fits)])
    rows = []
    for how, shares in (("planned", chosen), ("random", random)):
        error = np.std(shares, axis=0, ddof=1)[-1] / np.sqrt(draws)
        cells = [f"{x:.2%}" for x in (*np.mean(shares, axis=0), error)]
        rows.append([name, how, *cells])
    return rows


def small_table(scores: Table, k: int, n: int, runs: int) -> list[str]:
    cells = [f"{k} × {n}"]
    for remove in (at_random, two_leagues):
        rng, shares = np.random.default_rng([k, n]), []
        while len(shares) < runs:
            part = rng.permutation(rng.permutation(scores)[:k], axis=1)[:, :n]
            table, truth = np.where(remove(part, rng), np.nan, part), mean_of_ranks(part)
            if len(read_blocks(table).components) == 1:
                estimates = stats.adjusted_ranks(table), stats.posterior_ranks(table).mean_ranks
                shares.append([misordered(estimate, truth) for estimate in estimates])
        cells += [f"{share:.1%}" for share in np.mean(shares, axis=0)]
    return cells


def section(study: Study) -> str:
    draws, parts = study.runs(10), study.runs(40)
    races = race("UCR", study.ucr, draws) + race("TALENT", talent(study), draws)
    observed = ["30% observed", "50% observed", "70% observed", "Standard error at 70%"]
    small = [small_table(study.ucr, *shape, parts) for shape in ((14, 8), (20, 20), (10, 30))]
    columns = [f"{x}, {y}" for x in ("At random", "Two leagues") for y in ("adjusted", "posterior")]
    return f"""\
## Planned and random runs

The tables are those of the simulation `prediction`. A random 30% of the cells are
observed at first. More are then revealed in batches of 10%, either as `beam.plan` proposes or at
random. Each figure is the share of pairs of tools that the posterior mean ranks misorder, over
{draws} draws.

{markdown(["Table", "Runs", *observed], races)}

## Small tables

Each figure is the share of misordered pairs in {parts} random parts of the UCR table. On few
datasets the posterior can be worse than adjusted ranks.

{markdown(["Tools × datasets", *columns], small)}
"""
