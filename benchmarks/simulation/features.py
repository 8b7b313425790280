"""The level and the power of the test of a feature."""

import numpy as np

from beam.stats._blocks import read_blocks
from beam.stats._conflicts import loops, reversals
from beam.stats._heterogeneity import feature_test, groups_seen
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


# For each kind of tool, the benchmarks that have it.
DESIGNS = {
    "5 shared, and 3 of its own in each": ["012"] * 5 + ["0", "1", "2"] * 3,
    "5 shared, 4 in two, 6 in one": ["012"] * 5 + ["01"] * 4 + ["0", "1"] * 3,
    "2 shared, and 3 in each two": ["012"] * 2 + ["01", "02", "12"] * 3,
}


def across_benchmarks(ucr: Table, design: str, n: int, lead: float, runs: int) -> list[str]:
    """The shares rejected: by the test, on the tools of all benchmarks alone, and by any pair."""
    rng, found, codes = np.random.default_rng([n, len(design)]), [], np.arange(n) * 3 // n
    has = np.array([[str(g) in kind for g in codes] for kind in DESIGNS[design]])
    for run in range(runs):
        scores = ucr[
            np.ix_(rng.permutation(len(ucr))[: len(has)], rng.permutation(ucr.shape[1])[:n])
        ]
        scores[0, codes == 0] += lead * scores[:, codes == 0].std(axis=0)
        blocks = read_blocks(np.where(has, scores, np.nan), n_threads=1)
        parts = blocks, read_blocks(scores[has.all(axis=1)], n_threads=1)
        pairs = reversals(blocks, codes), loops(blocks, groups_seen(blocks, codes))
        tests = [feature_test(x, codes * 1.0, False, PERMUTATIONS, run).p_value for x in parts]
        found.append([*tests, *(x.p_values.min(initial=1) for x in pairs)])
    return [f"{x:.1%}" for x in (np.array(found) <= ALPHA).mean(axis=0)]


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
    several = [
        [
            design,
            str(n),
            f"{lead:g}",
            *across_benchmarks(study.ucr, design, n, lead, runs // (1 + lead)),
        ]
        for design in DESIGNS
        for n in (21, 60)
        for lead in (0, 2)
    ]
    columns = ("Tools", "Datasets", "Gain", "Test", "Shared tools alone", "Reversal", "Loop")
    return f"""\
Each table is a random part of the UCR accuracies, so its tools differ, are correlated, and have
ties. Its datasets are in a random order, and the feature is the place in that order: as a number,
or cut into three categories. The tests of `beam.heterogeneity` use {PERMUTATIONS} permutations.
"Any tool" counts the tables in which some tool has an adjusted p-value of at most {ALPHA} for the
categories.

## False rejections

Each cell is the share of {runs:,} tables that are rejected at alpha = {ALPHA}. A cell is marked
above {level_limit(runs):.2%}, which is alpha plus two standard errors. The test is exact if the
gaps do not depend on the feature. In the last two designs they do: either the best 40% of the tools
lack the datasets with high values, or the share of gaps rises from 0% to 60% with the feature.

{markdown(HEADER, levels)}

A test of exactly the right level is marked in about one cell in 40. Each row with a mark is
repeated on {5 * runs:,} further tables, in which a cell is marked above {
        level_limit(5 * runs):.2%}.

{markdown(HEADER, repeats) if repeats else "No cell is marked."}

## Power

One tool gains one standard deviation of each dataset's scores on the high half of the feature.
Each cell is the share of {max(runs // 5, 1):,} tables that are rejected.

{markdown(HEADER, powers)}

## Three benchmarks with different tools

One of the tools that all benchmarks share gains so many standard deviations in one of them.

{markdown(columns, several)}
"""
