"""False claims and coverage for scores of 0 or 1, on few items, at the ends and in clusters."""

import numpy as np
from scipy.stats import norm

from beam import stats
from beam.stats._bayesian import share_draws
from beam.stats._bootstrap import Design
from beam.stats._mean_intervals import clustered_wilson, wilson
from benchmarks.simulation._tools import Study, in_parallel, markdown

TITLE = "Scores of 0 or 1"
TOOLS, SHARES = 8, (0.02, 0.1, 0.5, 0.9, 0.98)
CASES = ((15, 15), (50, 50), (500, 500), (240, 12), (500, 50))  # items and clusters


def row(n: int, clusters: int, runs: int) -> list[str]:
    rng, home = np.random.default_rng(n + clusters), np.arange(n) % clusters
    labels = tuple(map(str, home))
    design, cells = Design.of(labels), []
    for share in SHARES:
        claims = covered = decided = 0.0
        for seed in range(runs):
            latent = 0.6 * rng.normal(size=n) + 0.5 * rng.normal(size=(TOOLS, clusters))[:, home]
            scores = 1.0 * (latent + 0.39**0.5 * rng.normal(size=(TOOLS, n)) < norm.ppf(share))
            test = stats.max_t(scores, groups=labels, n_resamples=999, seed=seed)
            claims += (test.p_value <= 0.05).any()
            draws = share_draws(
                scores[0] - scores[1], design.weights, design.units, 0.5, 2000, seed
            )
            decided += (draws > 0).mean() >= 0.95
            means, sizes = scores.mean(axis=1), np.full(TOOLS, float(clusters))
            if clusters == n:
                found = wilson(means, sizes, norm.ppf(0.975))
            else:
                units = design.unit_means(scores)
                found = clustered_wilson(means, *units, sizes, np.full(TOOLS, float(n)), 0.95)
            covered += ((found.lower <= share) & (share <= found.upper)).mean()
        cells.append(f"{claims / runs:.1%} / {covered / runs:.0%} / {decided / runs:.1%}")
    return [str(n), "none" if clusters == n else str(clusters), *cells]


def section(study: Study) -> str:
    runs = study.runs(1000)
    header = ["Items", "Clusters", *(f"Share {share:.0%}" for share in SHARES)]
    return f"""
Each cell rests on {runs:,} tables of {TOOLS} equal tools. Its first figure is the share of the
tables in which the max-T test calls some tool better than another, at alpha = 5% and with 999
flips. The second is the coverage of the 95% interval of one tool's share. The third is how
often `bayes` gives the first tool a probability of 0.95 of beating the second. Items differ in
difficulty, and each tool has its own strength in each cluster.

{markdown(header, in_parallel(row, [(*case, runs) for case in CASES]))}
"""
