"""The coverage of the intervals of `leaderboard` and `rank`."""

from typing import Any

import numpy as np

import beam
from beam._core.errors import collecting
from beam.analysis._leaderboard.intervals import Intervals
from beam.analysis._leaderboard.summaries import SUMMARIES, Options, Summary, make_sample
from beam.cards import Registry
from beam.data._prepare import prepare
from beam.stats._runs import Runs
from benchmarks.simulation._tools import Study, Table, in_parallel, markdown

TITLE = "Intervals of leaderboards and rankings"
SIZES, REPLICATES, K, RESAMPLES = (6, 10, 20, 50, 112), (3, 5, 10), 6, 1000
CARDS = Registry()


def _summary(values: Table, metric: str, **given: Any) -> tuple[Summary, Any]:
    """`values` is tool by dataset, with or without a last axis of replicates."""
    k, n, r = (*values.shape, 1)[:3]
    at = np.flatnonzero(~np.isnan(values))
    runs = Runs.of((1, k, n), at // r, values.ravel()[at], 0, at % r, tuple(map(str, range(r))))
    names = [tuple(f"{axis}{i:04}" for i in range(size)) for axis, size in (("t", k), ("d", n))]
    options = Options(n_resamples=RESAMPLES, missing="available", **given)
    scores = beam.Scores(runs.table, *names, (metric,), _runs=runs)
    with collecting():
        data = prepare(scores, (CARDS.find(metric),), options, True)
        return SUMMARIES[options.summary](make_sample(data, options), options), data.metric


def _cell(covered: list[Table]) -> str:
    """The coverage of the intervals that were given."""
    found = np.concatenate(covered)
    if np.isnan(found).mean() > 0.9:
        return "–"
    return f"**{x:.0%}**" if round(x := float(np.nanmean(found)), 2) < 0.92 else f"{x:.0%}"


def _covers(lower: Table, upper: Table, truth: Table) -> Table:
    return np.where(np.isnan(lower), np.nan, (lower <= truth + 1e-9) & (truth - 1e-9 <= upper))


def coverage(
    name: str, real: Table, metric: str, summary: str, gaps: float, runs: int
) -> list[str]:
    over, cells = "runs" if real.ndim == 3 else "datasets", []
    first, second = np.triu_indices(K, 1)
    for size in REPLICATES if over == "runs" else SIZES:
        rng, tools, pairs = np.random.default_rng(size), [], []
        for run in range(runs):
            whole = real[rng.choice(len(real), K, False)]
            if over == "runs":
                whole = whole[:, rng.choice(whole.shape[1], 10, False)]
                scores = np.take_along_axis(
                    whole, rng.integers(whole.shape[2], size=(1, 10, size)), 2
                )
            else:
                scores = whole[:, rng.integers(whole.shape[1], size=size)]
                scores[:, 2:][rng.random((K, size - 2)) < gaps] = np.nan
            truth = _summary(whole, metric, summary=summary, over=over)[0].estimates
            found = Intervals(*_summary(scores, metric, summary=summary, over=over, seed=run))
            tools.append(_covers(*found.tools[1:], truth))
            pairs.append(_covers(*found.of_pairs(first, second)[1:], truth[first] - truth[second]))
        cells.append(f"{_cell(tools)} ({_cell(pairs)})")
    return [name, summary, *([] if over == "runs" else [f"{gaps:.0%}"]), *cells]


def composites(
    name: str, real: Table, metrics: list[str], per_dataset: bool, runs: int
) -> list[str]:
    cells, options = [], dict[str, Any](metrics=metrics, per_dataset=per_dataset, sensitivity=False)
    for n in SIZES[1:]:
        rng, covered = np.random.default_rng(n), []
        for run in range(runs):
            whole = real[rng.choice(len(real), K, False)]
            scores = whole[:, rng.integers(whole.shape[1], size=n)]
            ends = beam.rank(scores, intervals=True, n_resamples=200, seed=run, **options).intervals
            covered.append(
                _covers(ends.lower, ends.upper, beam.rank(whole, **options).result.composite)
            )
        cells.append(_cell(covered))
    return [name, "within datasets" if per_dataset else "of summaries", *cells]


def section(study: Study) -> str:
    runs, rng = study.runs(200), np.random.default_rng(0)
    times = np.exp(
        rng.normal(0, 0.5, (40, 1)) + rng.normal(0, 0.8, 300) + rng.normal(0, 0.6, (40, 300))
    )
    repeated = times[:, :40, None] * np.exp(rng.normal(0, 0.5, (40, 40, 100)))
    tables = {
        "UCR": (study.ucr, "accuracy", ("mean", "median", "iqm", "win_rate", "elo")),
        "TALENT": (study.talent, "rmse", ("geometric_mean", "median", "iqm", "win_rate", "elo")),
        "Running times": (times, "runtime", ("geometric_mean", "mean")),
        "UCR above 0.8": ((study.ucr > 0.8) * 1.0, "accuracy", ("mean",)),
    }
    cases = [
        (name, real, metric, summary, gaps, runs)
        for name, (real, metric, summaries) in tables.items()
        for summary in summaries
        for gaps in ((0, 0.2) if summary in (summaries[0], "win_rate") else (0,))
    ]
    of_runs = [("UCR", study.ucr_runs, "accuracy", x, 0, runs) for x in ("mean", "median", "iqm")]
    of_runs += [
        ("Running times", repeated, "runtime", x, 0, runs)
        for x in ("geometric_mean", "median", "iqm")
    ]
    both = {
        "UCR with running times": (np.dstack([study.ucr, times[:, :112]]), ["accuracy", "runtime"]),
        "TALENT with running times": (
            np.dstack([study.talent, times[:28, : study.talent.shape[1]]]),
            ["rmse", "runtime"],
        ),
    }
    ranked = [(name, *x, within, runs // 4) for name, x in both.items() for within in (False, True)]
    sizes = [f"N = {n}" for n in SIZES]
    return f"""
Each figure is the coverage of the 95% intervals of {K} random tools in {runs:,} tables, with that
of their differences in parentheses. Bold is below 92%, and a dash means that beam gives no
interval. The running times are log-normal, with a standard deviation of 1 on the log scale.

### Over datasets

N datasets are drawn with replacement, and the true value is that of the whole table.

{markdown(["Table", "Summary", "Gaps", *sizes], in_parallel(coverage, cases))}

### Over runs

On each of ten datasets, r runs are drawn with replacement.

{markdown(["Table", "Summary", *(f"r = {r}" for r in REPLICATES)], in_parallel(coverage, of_runs))}

### The composite of `rank`

These are from {runs // 4:,} tables each.

{markdown(["Table", "Composite", *sizes[1:]], in_parallel(composites, ranked))}
"""
