"""Simulation-based calibration of the sampler behind posterior ranks."""

import numpy as np
from scipy.stats import chisquare, invwishart, multivariate_t, rankdata

from beam.stats._blocks import read_blocks
from beam.stats._posterior import sample
from benchmarks.simulation._tools import Study, Table, markdown

TITLE = "Calibration of the sampler of posterior ranks"


def from_prior(k: int, n: int, rng: np.random.Generator) -> Table:
    sigma = invwishart.rvs(2 * k + 2, (k + 1) * np.eye(k), random_state=rng)
    return multivariate_t.rvs(rng.normal(0, 2, k), sigma, df=4, size=n, random_state=rng).T


def calibration(k: int, n: int, leagues: bool, runs: int) -> list[str]:
    """Where the true mean rank of one tool falls among its posterior draws."""
    rng, places = np.random.default_rng([k, n]), []
    for seed in range(runs):
        latent, gaps = from_prior(k, n, rng), rng.random((k, n)) < 0.4
        if leagues:
            gaps = (np.arange(n) >= 2) & ((np.arange(k) < k // 2)[:, None] == np.arange(n) % 2)
        blocks = read_blocks(np.where(gaps, np.nan, -latent), n_threads=1)
        totals, truth = (
            sample(blocks, 400, seed).pooled[:, 0],
            2 * rankdata(latent, axis=0)[0].sum(),
        )
        below, equal = (totals < truth).sum(), (totals == truth).sum()
        places.append((below + rng.random() * (equal + 1)) / (len(totals) + 1))
    counts = np.histogram(places, 10, (0, 1))[0]
    inside = np.mean(abs(np.array(places) - 0.5) <= 0.475)
    design = "two leagues" if leagues else "40% at random"
    tenths = " ".join(map(str, counts))
    return [f"{k} × {n}", design, tenths, f"{chisquare(counts).pvalue:.2f}", f"{inside:.1%}"]


def section(study: Study) -> str:
    runs = study.runs(3000)
    checks = [calibration(*design, runs) for design in ((4, 10, False), (6, 14, True))]
    return f"""\
Each of {runs:,} tables is drawn from the model's own prior, and cells are removed. If the sampler
is right, the true mean rank of the first tool is equally likely to fall in each tenth of its 400
posterior draws, with ties broken at random. The p-value is that of a chi-square test of the ten
counts. The tests also compare the sampler with rejection sampling on a table of 3 × 3.

{markdown(["Tools × datasets", "Gaps", "Counts", "p-value", "In the central 95%"], checks)}
"""
