"""How often the intervals of effect sizes cover."""

import numpy as np

from beam import stats
from benchmarks.simulation._tools import Study, Table, markdown

TITLE = "Coverage of the intervals of estimates"


def shown(covered: Table) -> str:
    return f"{covered.mean():.2%}"


def hodges_lehmann_table(runs: int) -> str:
    """Each row of a table is one run, which is compared with a control that scores 0."""
    rng, rows = np.random.default_rng(0), []
    for n in (6, 10, 30, 100):
        noise = rng.standard_t(3, (runs, n))
        cases = (
            (noise + 0.5, 0.5, "wilcox"),
            *((noise.round() + 1, 1, rule) for rule in ("wilcox", "pratt")),
        )
        rows.append([str(n)])
        for differences, truth, rule in cases:
            table = np.vstack([np.zeros(n), differences])
            found = stats.wilcoxon(table, control=0, zero_method=rule).to_frame()
            rows[-1].append(shown(((found.lower <= truth) & (truth <= found.upper)).to_numpy()))
    return markdown(["Datasets", "Continuous", "Whole numbers", "The same, Pratt's rule"], rows)


def spearman_table(runs: int) -> str:
    rng, rows = np.random.default_rng(1), []
    for n, correlation in ((10, 0.3), (10, 0.9), (50, 0.3), (50, 0.9), (200, 0.9)):
        truth = 6 / np.pi * np.arcsin(correlation / 2)
        samples = rng.multivariate_normal([0, 0], [[1, correlation], [correlation, 1]], (runs, n))
        rows.append([str(n), f"{truth:.2f}"])
        for interval in ("bonett_wright", "fisher"):
            found = (stats.spearman(*x.T, method="t", interval=interval) for x in samples)
            rows[-1].append(shown(np.array([x.lower <= truth <= x.upper for x in found])))
    return markdown(["Pairs", "True rho", "Bonett and Wright (default)", "Fisher"], rows)


def section(study: Study) -> str:
    runs = study.runs(2000)
    return f"""\
Each figure is the share of {runs:,} samples whose 95% interval holds the true value. An undefined
interval counts as a miss.

### Hodges-Lehmann

The differences have Student's distribution on 3 degrees of freedom, around 0.5. As whole numbers
they lie around 1, and about a fifth of them are 0. `beam.stats.wilcoxon` leaves these out, so
its interval is that of the other differences. `compare` keeps them, by Pratt's rule.

{hodges_lehmann_table(runs)}

### Spearman's rho

The two variables are jointly normal.

{spearman_table(runs)}
"""
