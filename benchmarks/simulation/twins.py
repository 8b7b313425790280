"""Whether rank sets warn when the Bradley-Terry model separates two equal tools."""

import numpy as np

from beam import stats
from beam._core.errors import find_note
from benchmarks.simulation._tools import Study, Table, markdown, marked

TITLE = "Rank sets when the Bradley-Terry model is wrong"
RESAMPLES = 200
MOST_UNWARNED = 0.05


def twins(rng: np.random.Generator, n: int = 400, overlap: float = 0.1) -> Table:
    """Two equal tools, of which one mostly meets steady rivals and the other erratic ones."""
    scores = rng.normal(size=(8, n)) * np.repeat([0.3, 3], [5, 3])[:, None]
    scores[:2] += 0.6
    half = round(n * (1 - overlap) / 2)
    scores[[1, 5, 6, 7], :half] = scores[[0, 2, 3, 4], half : 2 * half] = np.nan
    return scores


def outcome(scores: Table, run: int) -> tuple[bool, bool, bool]:
    """Whether the twins' sets are disjoint, whether a note names them, and whether there is one."""
    sets = stats.rank_intervals(scores, n_resamples=RESAMPLES, seed=run, n_threads=1)
    note = find_note(sets.warnings, "model_contradicted")
    named = note is not None and {"tool_1", "tool_2"} in map(set, note.data["pairs"])
    return sets.upper[0] < sets.lower[1] or sets.upper[1] < sets.lower[0], named, note is not None


def twins_table(runs: int) -> str:
    rows = []
    for n, overlap in ((400, 0.1), (400, 0.025), (100, 0.1)):
        rng = np.random.default_rng([n, round(n * overlap)])
        apart, named, _ = np.array([outcome(twins(rng, n, overlap), i) for i in range(runs)]).T
        unwarned = (apart & ~named).mean()
        shares = [f"{apart.mean():.2%}", marked(unwarned, unwarned > MOST_UNWARNED)]
        rows.append([str(n), str(round(n * overlap)), *shares])
    return markdown(["Datasets", "With all tools", "Separated", "Without a warning"], rows)


def false_alarms(ucr: Table, runs: int) -> float:
    rng, alarms = np.random.default_rng(0), 0
    for run in range(runs):
        scores = ucr[rng.choice(len(ucr), 10, replace=False)]
        alarms += outcome(np.where(rng.random(scores.shape) < 0.3, np.nan, scores), run)[2]
    return alarms / runs


def section(study: Study) -> str:
    runs = study.runs(1000)
    return f"""\
Two tools both score N(0.6, 0.3²). On most datasets either the first meets three N(0, 0.3²) rivals,
or the second meets three N(0, 3²) rivals; on the rest all eight tools run. The first twin then
wins more often, and the model takes it for the stronger.

The table gives the share of {runs:,} tables in which the 95% sets of the twins do not overlap, and
the share in which no warning then names this pair. The target for the latter is at most
{MOST_UNWARNED:.0%}. Each table has {RESAMPLES} resamples.

{twins_table(runs)}

The check needs datasets that both tools ran, and has little power with ten of them.

On 10 random UCR tools with 30% of the cells removed at random, the warning appeared in
{false_alarms(study.ucr, runs):.2%} of {runs:,} tables.
"""
