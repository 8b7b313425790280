"""How often the tests reject when the tools are exchangeable."""

import itertools
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from beam import stats
from benchmarks.simulation._tools import (
    ALPHA,
    DESIGN_HEADER,
    Study,
    Table,
    designs,
    level_limit,
    markdown,
    marked,
)

TITLE = "False rejections with exchangeable tools"
PERMUTATIONS = 199
NULL_SHAPES = ((2, 30), (2, 50), (3, 10), (5, 30), (10, 30), (20, 10))

Trial = Callable[[Table, int], tuple[bool, bool]]  # (rejected, warned that p is doubtful)


def omnibus(test: Callable[..., Any], options: Any, scores: Table, run: int) -> tuple[bool, bool]:
    result = test(scores, n_resamples=PERMUTATIONS, seed=run, **options)
    return result.p_value <= ALPHA, any(
        note.code == "rough_approximation" for note in result.warnings
    )


def omnibus_trials(test: Callable[..., Any], methods: Sequence[str]) -> dict[str, Trial]:
    return {
        method + ", tie-corrected" * ties: partial(
            omnibus, test, {"method": method, "tie_correction": ties}
        )
        for method in methods
        for ties in (False, True)
    }


def post_hoc(lead: float, scores: Table, run: int) -> tuple[bool, bool]:
    """If one more tool leads by `lead`, its pairs are no errors."""
    k = len(scores)
    if lead:
        scores = np.vstack([scores, np.random.default_rng(run).permutation(scores[0]) + lead])
    test = stats.wilcoxon if np.isnan(scores).any() else stats.nemenyi
    return bool(test(scores).significant[:k, :k].any()), False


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


def section(study: Study) -> str:
    runs = study.runs(2000)
    friedman = omnibus_trials(stats.friedman, ("chi2", "f", "permutation"))
    skillings_mack = omnibus_trials(stats.skillings_mack, ("chi2", "permutation"))
    post_hocs: dict[str, Trial] = {
        "All tools equal": partial(post_hoc, 0.0),
        "Beside one more tool, 2 ahead": partial(post_hoc, 2.0),
    }
    return f"""\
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

### Nemenyi's and Wilcoxon's tests

This is Nemenyi's test without gaps, and Wilcoxon-Holm with them. A run counts if any two equal
tools are found to differ, whatever the omnibus test says.

{rejection_table(post_hocs, (0, 20, 50), runs)}
"""
