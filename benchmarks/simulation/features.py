"""The level and the power of the test of a feature."""

import numpy as np

from beam.stats._blocks import read_blocks
from beam.stats._heterogeneity import feature_test
from benchmarks.simulation._tools import ALPHA, Study, Table, level_limit, markdown, marked

TITLE = "Whether the order of the tools depends on a feature"
PERMUTATIONS = 99
SHAPES = ((5, 15), (10, 60))
HEADER = ("Tools × datasets", "Gaps", "Categories", "Trend", "Split", "Any tool")
GAPS = ("none", "30% at random", "the best tools lack the high half", "rising with the feature")


def with_gaps(scores: Table, gaps: str, rng: np.random.Generator) -> Table:
    """The tools are in order of merit, and the datasets in order of the feature."""
    k, n = scores.shape
    high = np.arange(n) / (n - 1)
    chance = {
        GAPS[0]: 0,
        GAPS[1]: 0.3,
        GAPS[2]: (np.arange(k) < 0.4 * k)[:, None] & (high > 0.5),
        GAPS[3]: 0.6 * high,
    }
    return np.where(rng.random(scores.shape) < chance[gaps], np.nan, scores)


def rejections(ucr: Table, k: int, n: int, gaps: str, lead: float, runs: range) -> list[float]:
    rng, found = np.random.default_rng([k, n, GAPS.index(gaps), runs.start]), []
    ordered = ucr[np.argsort(-ucr.mean(axis=1))]
    for run in runs:
        tools = np.sort(rng.permutation(len(ucr))[:k])
        scores = ordered[np.ix_(tools, rng.permutation(ucr.shape[1])[:n])]
        scores[k // 2, n // 2 :] += lead * scores[:, n // 2 :].std(axis=0)
        blocks = read_blocks(with_gaps(scores, gaps, rng), n_threads=1)
        feature = np.arange(n, dtype=float)
        groups = feature_test(blocks, 3 * feature // n, False, PERMUTATIONS, run)
        numeric = feature_test(blocks, feature, True, PERMUTATIONS, run)
        any_tool = np.nanmin(groups.tool_p_values)
        found.append([groups.p_value, numeric.p_value, numeric.split_p_value, any_tool])
    return (np.array(found) <= ALPHA).mean(axis=0).tolist()


def section(study: Study) -> str:
    runs, levels, repeats, powers = study.runs(1000), [], [], []
    for k, n in SHAPES:
        for gaps in GAPS:
            shares = rejections(study.ucr, k, n, gaps, 0, range(runs))
            levels.append([f"{k} × {n}", gaps, *(marked(x, x > level_limit(runs)) for x in shares)])
            if max(shares) > level_limit(runs):
                shares = rejections(study.ucr, k, n, gaps, 0, range(runs, 6 * runs))
                cells = (marked(x, x > level_limit(5 * runs)) for x in shares)
                repeats.append([f"{k} × {n}", gaps, *cells])
        for gaps in GAPS[:2]:
            shares = rejections(study.ucr, k, n, gaps, 1, range(max(runs // 5, 1)))
            powers.append([f"{k} × {n}", gaps, *(f"{x:.0%}" for x in shares)])
    return f"""\
Each table is a random part of the UCR accuracies, so its tools differ, are correlated, and have
ties. Its datasets are in a random order, and the feature is the place in that order: as a number,
or cut into three categories. The tests of `beam.heterogeneity` use {PERMUTATIONS} permutations.
"Any tool" counts the tables in which some tool has an adjusted p-value of at most {ALPHA} for the
categories.

## False rejections

Each cell is the share of {runs:,} tables that are rejected at alpha = {ALPHA}. The target is at
most {level_limit(runs):.2%}, which is alpha plus two standard errors. The test is exact if the gaps
do not depend on the feature. In the last two designs they do: either the best 40% of the tools
lack the datasets with high values, or the share of gaps rises from 0% to 60% with the feature.

{markdown(HEADER, levels)}

A test of exactly the right level misses the target in about one cell in 40. Each row with a miss is
repeated on {5 * runs:,} further tables, for which the target is {level_limit(5 * runs):.2%}.

{markdown(HEADER, repeats) if repeats else "No cell misses."}

## Power

One tool gains one standard deviation of each dataset's scores on the high half of the feature.
Each cell is the share of {max(runs // 5, 1):,} tables that are rejected.

{markdown(HEADER, powers)}
"""
