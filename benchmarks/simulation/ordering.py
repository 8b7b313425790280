"""How well each estimator orders the tools of a real table after cells are removed."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from beam import stats
from benchmarks.simulation._tools import Mask, Study, Table, markdown

TITLE = "Ordering tools when scores are missing"
DRAWS = 40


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
    "30% at random": at_random,
    "A third of the tools skip the hardest third of the datasets": skip_hardest,
    "The better and the worse half of the tools share 10% of the datasets": two_leagues,
    "A third of the tools hide their own worst fifth, by rank": hide_worst,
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
    for seed, (name, remove) in enumerate(SCENARIOS.items()):
        rng = np.random.default_rng(seed)
        tables = [np.where(remove(scores, rng), np.nan, scores) for _ in range(DRAWS)]
        shares = (
            float(np.mean([misordered(estimate(table), estimate(scores)) for table in tables]))
            for estimate in ESTIMATORS.values()
        )
        rows.append([name, *(f"{share:.2%}" for share in shares)])
    return markdown(["Cells removed", *ESTIMATORS], rows)


def section(study: Study) -> str:
    ucr = study.ucr
    return f"""\
The data are the mean accuracies of {len(ucr)} classifiers on the {ucr.shape[1]} UCR datasets that
all of them ran on. Each figure is the share of tool pairs that an estimator orders otherwise than
it does on the whole table, over {DRAWS} draws.

{ordering_table(ucr)}

No estimator repairs the last row. Only `rank_bounds`, which assumes nothing about gaps, covers it.
"""
