"""What a tool gains by losing its hard runs, and how the tests behave under unequal time limits."""

import warnings
from collections.abc import Callable

import numpy as np
import pandas as pd

import beam
from beam.stats._runs import CRASH, OK, TIMEOUT, UNKNOWN, Runs
from benchmarks.simulation._tools import ALPHA, Mask, Study, Table, level_limit, markdown, marked

TITLE = "Failed and missing runs"
FOLDS, LOST_FOLDS, LOSERS = 10, 2, 13
LIMIT_DESIGNS = ((2, 30, 1), (5, 30, 1), (5, 100, 1), (10, 30, 1), (5, 30, 5))


def as_scores(
    values: Table, lost: Mask, cause: int, metric: str, limits: Table | None = None
) -> beam.Scores:
    """A tool by dataset by replicate array, in which the lost runs ended by this cause."""
    k, n, r = values.shape
    runs = Runs.of(
        (1, k, n),
        np.arange(k * n).repeat(r),
        np.where(lost, np.nan, values).ravel(),
        np.where(lost, cause, OK).astype(np.int8).ravel(),
        np.tile(np.arange(r), k * n),
        tuple(map(str, range(r))),
        np.nan if limits is None else limits.repeat(n * r),
    )
    labels = tuple(f"t{i}" for i in range(k)), tuple(f"d{d}" for d in range(n)), (metric,)
    return beam.Scores(runs.table, *labels, _runs=runs)


def ucr_runs(study: Study) -> Table:
    """The first resamples of the datasets that all tools ran on."""
    long = pd.read_csv(study.data / "ucr_bakeoff.csv.gz")
    wide = long.pivot_table(index="tool", columns=["dataset", "replicate"], values="accuracy")
    runs = wide.to_numpy().reshape(len(wide), long.dataset.nunique(), -1)
    return runs[:, ~np.isnan(runs).any(axis=(0, 2)), :FOLDS]


def gains(runs: Table, draws: int) -> dict[str, Table]:
    """Draw by loser: the mean rank that is gained by losing the hardest resamples."""
    hardest = runs.mean(axis=0).argsort(axis=1).argsort(axis=1) < LOST_FOLDS
    truth = beam.compare(as_scores(runs, np.zeros(runs.shape, bool), OK, "accuracy")).mean_ranks
    found: dict[str, list[Table]] = {}
    for draw in range(draws):
        losers = np.random.default_rng(draw).permutation(len(runs)) < LOSERS
        lost = losers[:, None, None] & hardest
        missing = as_scores(runs, lost, UNKNOWN, "accuracy")
        results = {
            "Means of the remaining runs": beam.compare(missing.values, "accuracy"),
            "Missing runs: shared replicates (default)": beam.compare(missing),
            "Failed runs: last (default)": beam.compare(as_scores(runs, lost, CRASH, "accuracy")),
        }
        for name, result in results.items():
            found.setdefault(name, []).append((truth - result.mean_ranks)[losers])
    return {name: np.array(rows) for name, rows in found.items()}


def rejections(k: int, n: int, r: int, runs: int) -> dict[str, float]:
    """All tools have the same log-normal times, but the first has a shorter limit."""
    rng, limits = np.random.default_rng([k, n, r]), np.append(1.0, np.full(k - 1, 5.0))
    ways: dict[str, Callable[[beam.Scores], beam.Comparison]] = {
        "Censoring (default)": beam.compare,
        "Gaps, `available`": lambda s: beam.compare(s.values, "runtime", missing="available"),
        "Gaps, `worst`": lambda s: beam.compare(s.values, "runtime", missing="worst"),
    }
    counts = dict.fromkeys(ways, 0)
    for _ in range(runs):
        times = np.exp(rng.normal(size=(k, n, r)) + rng.normal(size=(1, n, 1)))
        scores = as_scores(times, times > limits[:, None, None], TIMEOUT, "runtime", limits)
        for name, analyse in ways.items():
            counts[name] += analyse(scores).omnibus.p_value <= ALPHA
    return {name: count / runs for name, count in counts.items()}


def section(study: Study) -> str:
    draws, runs = min(study.runs(30), 30), study.runs(2000)
    with warnings.catch_warnings(action="ignore", category=beam.BeamWarning):
        gained = gains(ucr_runs(study), draws)
        rates = {design: rejections(*design, runs) for design in LIMIT_DESIGNS}
    gain_rows = [
        [name, f"{x.mean():.2f}", f"{x.mean(axis=1).max():.2f}", f"{x.max():.2f}"]
        for name, x in gained.items()
    ]
    rate_rows = [
        [" × ".join(map(str, design)), *(marked(x, x > level_limit(runs)) for x in row.values())]
        for design, row in rates.items()
    ]
    gain_header = "Analysis", "Mean gain", "In the worst draw", "Of the luckiest tool in any draw"
    return f"""### Losing the hardest runs

The table is the complete block of the UCR bake-off with its first {FOLDS} resamples. In each of \
{draws} draws, {LOSERS} random tools lose the {LOST_FOLDS} resamples of every dataset on which the \
mean accuracy of all tools is lowest. A gain is the fall in a tool's mean rank from that in the \
complete table, so a negative gain is a loss.

{markdown(gain_header, gain_rows)}

### Unequal time limits

All tools have the same running times, exp(dataset + noise), with both terms standard normal. One \
tool is stopped at 1 and the others at 5. The table gives the share of {runs:,} such tables in \
which the omnibus test of `compare` rejects at {ALPHA:.0%}. Bold is more than two standard errors \
above that level. The last two columns treat a cell without a finished run as a gap.

{markdown(["Tools × datasets × replicates", *next(iter(rates.values()))], rate_rows)}
"""
