"""The methods paragraphs of the tests and estimates. They say what was done, and no result."""

import math

import numpy as np

from beam._core.result import describe
from beam._core.text import cite, listed, number, percent, plural
from beam.stats._blocks import Blocks
from beam.stats._bounds import RankBounds
from beam.stats._bradley_terry import BradleyTerryResult
from beam.stats._complete_block import CompleteBlock
from beam.stats._friedman import FriedmanResult
from beam.stats._htest import HTest
from beam.stats._intervals import RankIntervals
from beam.stats._kendall import KendallMatrixResult, KendallResult
from beam.stats._page import TRENDS, PageResult
from beam.stats._pairs import EFFECTS, PairwiseResult, SignFlips
from beam.stats._posterior import CHAINS, WARM_UP, WIDENING, PosteriorRanks, prior
from beam.stats._quade import QuadeResult
from beam.stats._sign_flip import SignFlipResult
from beam.stats._skillings_mack import SkillingsMackResult
from beam.stats._spearman import SpearmanResult
from beam.stats._spearman_matrix import SpearmanMatrixResult

# The name of each test, in which {} stands for "test" or "tests", and its sources.
_TESTS = {
    "dunn": ("z {} of their mean ranks", ("dunn1961", "demsar2006")),
    "conover": ("Conover {}", ("conover1999",)),
    "exact_rank_sums": ("exact {} of their rank sums", ("eisinga2017",)),
    "wilcoxon": ("Wilcoxon signed-rank {}", ("wilcoxon1945",)),
    "sign": ("exact sign {}", ("dixon1946",)),
}
_ADJUSTMENTS = {
    "holm": "adjusted by Holm's method" + cite("holm1979"),
    "hochberg": "adjusted by Hochberg's method" + cite("hochberg1988"),
    "hommel": "adjusted by Hommel's method" + cite("hommel1988"),
    "bonferroni": "adjusted by the Bonferroni method" + cite("dunn1961"),
    "bh": "adjusted to control the false discovery rate" + cite("benjamini1995"),
    "by": "adjusted to control the false discovery rate under any dependence"
    + cite("benjamini2001"),
    "none": "not adjusted for multiple comparisons",
}
_WILCOXON_P = {
    "exact": "were exact, conditional on ties",
    "normal": "used the normal approximation with tie and continuity corrections",
    "mixed": "were exact, conditional on ties, below 50 non-zero differences, and otherwise used "
    "the normal approximation with tie and continuity corrections",
}
_ZEROS = {
    "wilcox": "Zero differences were dropped",
    "pratt": "Zero differences were ranked with the others before their ranks were dropped"
    + cite("pratt1959"),
}


def _test_name(test: PairwiseResult) -> str:
    sides = "two-sided" if test.alternative == "two-sided" else "one-sided"
    if test.flips and test.flips.is_mcnemar:
        return f"McNemar's exact test{cite('mcnemar1947')}, {sides}"
    if test.flips:
        return f"a {sides} single-step max-T test{cite('westfall1993')}"
    if test.simultaneous:
        return "the Nemenyi test" + cite("nemenyi1963", "demsar2006")
    name, sources = _TESTS[test.test]
    one = test.blocks.k == 2
    text = f"a {sides} {name.format('test')}" if one else f"{sides} {name.format('tests')}"
    return text + cite(*sources)


def _max_t(test: PairwiseResult, flips: SignFlips) -> list[str]:
    """The statistic is beam's own, so a reader needs its definition."""
    what = "ranks" if flips.shares is None else "scores"
    if test.blocks.has_gaps and flips.shares is None and test.blocks.k > 2:
        what += " among the rivals that both met"
    if flips.weights is not None:
        what += ", times the weight of the dataset"
    unit = "datasets"
    if flips.units is not None:
        what += ", summed within each group of datasets"
        unit = f"groups, of which there were {flips.units.max() + 1:,}"
    floor = "4v" if flips.shares is None or flips.units is not None else "max(4v, 2)"
    how = "in all possible ways"
    if flips.n_resamples:
        how = f"{flips.n_resamples:,} times at random (seed {flips.seed})"
    return [
        f"With D the difference of two tools' {what}, and v the mean of D² over all pairs, the "
        f"statistic was the sum of D over the square root of (the sum of D² + {floor}).",
        f"The distribution of its maximum, which gives p-values and intervals that hold for all "
        f"pairs at once, came from flipping, {how}, the signs of whole {unit}.",
    ]


def _design(test: PairwiseResult) -> list[str]:
    if test.blocks.k == 2:
        who, first = "The two tools were compared", test.tool_names[test.pairs[0][0]]
    elif test.control is None:
        who, first = "Pairs of tools were compared", "the first tool, in both orders of each pair"
    else:
        who, first = f"Each tool was compared with {test.control}", "that tool than for the control"
    n = test.n[test.pairs]
    counts = listed(dict.fromkeys([n.min(), n.max()]), word="to")
    where = f" on the {counts} datasets that they shared" if test.blocks.has_gaps else ""
    lines = [f"{who} by {_test_name(test)}{where}."]
    if test.alternative != "two-sided":
        way = "higher" if test.alternative == "greater" else "lower"
        lines.append(f"The alternative was that scores are {way} for {first}.")
    if test.test == "wilcoxon":
        zeros = "wilcox" if test.test_drops_zeros else test.zero_method
        lines.append(f"{_ZEROS[zeros]}; p-values {_WILCOXON_P[test.method]}.")
    elif test.test == "sign":
        lines.append("Ties were dropped.")
    elif test.flips and not test.flips.is_mcnemar:
        lines += _max_t(test, test.flips)
    return lines


def size_of_difference(test: PairwiseResult) -> list[str]:
    """The estimate of a test of two tools, with its interval. It belongs in the findings."""
    (row,) = test.main_table().records()
    if not math.isfinite(row["estimate"]):
        return []
    what = "ratio of {} to {}" if test.ratios else "difference, {} minus {},"
    if test.shares is not None:
        what = "difference of the shares, {} minus {},"
    estimate, lower, upper = (number(row[name], 3) for name in EFFECTS[:3])
    ends = {
        (True, True): f" ({100 * (1 - test.alpha):g}% interval {lower} to {upper})",
        (True, False): f" (at least {lower}, with {100 * (1 - test.alpha):g}% confidence)",
        (False, True): f" (at most {upper}, with {100 * (1 - test.alpha):g}% confidence)",
    }.get((math.isfinite(row["lower"]), math.isfinite(row["upper"])), "")
    return [f"The estimated {what.format(row['tool_a'], row['tool_b'])} is {estimate}{ends}."]


def _effects(test: PairwiseResult) -> list[str]:
    """How the effect sizes were found."""
    if test.shares is not None:
        return ["The sizes of differences are differences of shares, with the test's intervals."]
    zeros = "all shared datasets" if test.zero_method == "pratt" else "the datasets without a tie"
    sided = "" if test.alternative == "two-sided" else "one-sided "
    scale = ", found on the log scale and given as ratios" if test.ratios else ""
    if test.design:
        return [
            f"The sizes of differences are weighted means{scale}, with pointwise "
            f"{100 * (1 - test.alpha):g}% {sided}t intervals that allow for weights and groups."
        ]
    return [
        f"The sizes of differences are Hodges-Lehmann estimates{cite('hodges1963')} over {zeros}"
        f"{scale}, with rank-biserial correlations and pointwise {100 * (1 - test.alpha):g}% "
        f"{sided}confidence intervals from the signed-rank test."
    ]


def pairwise(test: PairwiseResult, with_effects: bool = False) -> list[str]:
    """What was tested, and how."""
    lines, untested = _design(test), np.isnan(test.p_value[test.pairs])
    if untested.any():
        lines.append(f"{plural(int(untested.sum()), 'pair')} could not be tested.")
    if (~untested).sum() > 1 and not test.simultaneous:
        lines.append(f"The {(~untested).sum():,} p-values were {_ADJUSTMENTS[test.adjust]}.")
    lines.append(f"The significance level was {test.alpha:g}.")
    return lines + (_effects(test) if with_effects else [])


GAPS_AT_RANDOM = (
    "This assumes that scores are missing by design or completely at random, which does not hold "
    "if tools failed on the datasets that are hard for them."
)


def data(blocks: Blocks) -> list[str]:
    gaps = ~blocks.present
    missing = f", of which {int(gaps.sum()):,} ({percent(gaps.mean())}) were missing"
    return [
        f"The data were the scores of {plural(blocks.k, 'tool')} on {plural(blocks.n, 'dataset')}"
        f"{missing if blocks.has_gaps else ''}; "
        f"{'higher' if blocks.higher_is_better else 'lower'} scores are better."
    ]


def gap_policy(missing: str, whole: Blocks, used: Blocks, unit: str = "dataset") -> list[str]:
    """What the policy for gaps did, which turned the table `whole` into `used`."""
    left = [
        f"{plural(len(names), noun)} ({listed(names, 8)})"
        for noun, every, kept in (
            ("tool", whole.tools, set(used.tools)),
            (unit, whole.datasets, set(used.datasets)),
        )
        if (names := [name for name in every if name not in kept])
    ]
    policy = missing if not whole.present[:, whole.sizes > 0].all() else None
    if policy == "complete":
        return [
            "The analysis was restricted to a block without gaps, chosen to hold as many scores as "
            f"possible, of {plural(used.k, 'tool')} on {plural(used.n, unit)}; this left out "
            f"{listed(left)}."
        ]
    lines = [f"For lack of scores to compare, {listed(left)} could not be used."] if left else []
    if policy == "worst":
        lines.append(
            "A missing score was counted as a tie for last place, which treats every gap as a "
            "failure."
        )
    elif policy == "available":
        lines.append("No gap was filled.")
    return lines


RANKED = "Tools were ranked within each dataset, with rank 1 for the best and mid-ranks for ties."
ADJUSTED = (
    "mean ranks were adjusted for the gaps by fitting a Bradley-Terry model"
    + cite("bradley1952")
    + " to the within-dataset wins, a tie counting half, and taking 1 plus the summed "
    "probabilities that each other tool is better"
)


_APPROXIMATIONS = {
    "chi2": "the chi-square approximation",
    "f": "the F approximation" + cite("iman1980"),
    "t": "the t approximation",
    "as89": "the Edgeworth approximation" + cite("best1975"),
    "normal": "the normal approximation with a correction for ties",
    "exact": "the exact null distribution",
    "permutation": "permutations",  # None are drawn if the statistic is undefined.
}


def _p_method(test: HTest) -> str:
    if test.sampling_error is None:
        return _APPROXIMATIONS[test.method]
    fields = vars(test)
    return (
        f"a permutation p-value{cite('phipson2010')} from {fields['n_resamples']:,} permutations "
        f"(seed {fields['seed']})"
    )


def _sign_flip(test: SignFlipResult) -> str:
    how = f"all {2**test.n_datasets:,} patterns" if test.method == "exact" else _p_method(test)
    return (
        "Equality of the mean ranks was tested by a sign-flip test, which allows for correlated "
        "tools. Its statistic T is the sum of the squares of the tools' standardized rank sums, "
        f"weighted as in the Skillings-Mack test{cite('skillings1981')}, and its null distribution "
        f"comes from reversing the ranks of whole datasets, using {how}."
    )


def _friedman_type(test: FriedmanResult | SkillingsMackResult) -> str:
    if isinstance(test, SkillingsMackResult):
        name = (
            f"Skillings-Mack test{cite('skillings1981')} on the "
            f"{plural(test.n_datasets, 'dataset')} with at least two scores"
        )
    else:
        name = f"Friedman test{cite('friedman1937')}"
    ties = "with" if test.tie_correction else "without"
    return (
        "The hypothesis that all orders of the tools are equally likely was tested by the "
        f"{name}, {ties} correction for ties and using {_p_method(test)}."
    )


def omnibus(test: FriedmanResult | SkillingsMackResult | SignFlipResult) -> list[str]:
    line = _sign_flip(test) if isinstance(test, SignFlipResult) else _friedman_type(test)
    return [line, GAPS_AT_RANDOM] if test.blocks.has_gaps else [line]


def intervals(result: RankIntervals) -> list[str]:
    return [
        f"Simultaneous {100 * result.level:g}% confidence sets for the tools' positions were found "
        f"from {result.test}, which treats the datasets as a sample."
    ]


def bounds(result: RankBounds) -> list[str]:
    unknown = "all possible values of the missing scores"
    if np.any(getattr(result.blocks, "last", False)):
        unknown = "all orders of the failed runs and all values of any missing scores"
    return [f"Each tool's mean rank was bounded over {unknown}, with no assumption about them."]


def _association(test: SpearmanResult | KendallResult, name: str, symbol: str) -> str:
    dropped = test.variables.shape[1] - test.n
    left_out = f" (leaving out {dropped:,} with a missing value)" if dropped else ""
    relation = ">" if test.alternative == "greater" else "<"
    sided = "two-sided" if test.alternative == "two-sided" else f"one-sided ({symbol} {relation} 0)"
    return (
        f"Association was measured by {name} over {plural(test.n, 'complete pair')}{left_out}, "
        f"and tested {sided} using {_p_method(test)}."
    )


@describe.register
def _(test: SpearmanResult) -> list[str]:
    name = f"Spearman's rank correlation{cite('spearman1904')}, with mid-ranks for ties,"
    lines = [_association(test, name, "ρ")]
    if not math.isnan(test.lower):
        variance = (
            "1/(n - 3)" if test.interval == "fisher" else f"(1 + ρ²/2)/(n - 3){cite('bonett2000')}"
        )
        lines.append(
            f"Its {100 * test.level:g}% confidence interval came from Fisher's z with the variance "
            f"{variance}."
        )
    return lines


@describe.register
def _(test: KendallResult) -> list[str]:
    return [_association(test, f"Kendall's tau-b{cite('kendall1945')}", "τ")]


@describe.register
def _(result: SpearmanMatrixResult | KendallMatrixResult) -> list[str]:
    p, n = result.variables.shape
    if isinstance(result, SpearmanMatrixResult):
        name, method = f"Spearman's rank correlations{cite('spearman1904')}", "t"
    else:
        name, method = f"Kendall's tau-b correlations{cite('kendall1945')}", "normal"
    return [
        f"{name} were computed between {plural(p, 'variable')} on {plural(n, 'observation')}.",
        "Each pair was ranked afresh on the observations that it shared, with mid-ranks for ties, "
        f"and left undefined if it shared fewer than {max(result.min_pairwise, 2)}.",
        f"Two-sided p-values used {_APPROXIMATIONS[method]} and were not adjusted.",
    ]


@describe.register
def _(result: FriedmanResult | SkillingsMackResult | SignFlipResult) -> list[str]:
    return [*data(result.blocks), RANKED, *omnibus(result)]


@describe.register
def _(test: QuadeResult) -> list[str]:
    line = (
        "The hypothesis that the tools are exchangeable was tested by the Quade test"
        f"{cite('quade1979')}, which weights each dataset by the rank of its range."
    )
    return [*data(test.blocks), RANKED, line]


@describe.register
def _(test: PageResult) -> list[str]:
    return [
        f"The data were the scores of {test.blocks.size_text()}, ranked within each dataset.",
        f"Whether the scores {TRENDS[test.alternative]} in the order {listed(test.order, 20)} was "
        f"tested by Page's test{cite('page1963')}, using {_p_method(test)}.",
    ]


@describe.register
def _(result: BradleyTerryResult) -> list[str]:
    zero = "their mean" if result.reference is None else f"that of {result.reference}"
    errors = "are sandwich estimates, clustered by dataset"
    if not result.robust:
        errors = "take all wins as independent, although those on one dataset are not"
    return [
        *data(result.blocks),
        f"A Bradley-Terry model{cite('bradley1952')} was fitted by maximum likelihood to the "
        "within-dataset wins of every two tools, a tie counting half.",
        f"Strengths are on the log-odds scale, with {zero} at 0; standard errors {errors}.",
    ]


@describe.register
def _(result: PairwiseResult) -> list[str]:
    ranked = [] if result.test in ("wilcoxon", "sign") else [RANKED]
    return [*data(result.blocks), *ranked, *pairwise(result, with_effects=True)]


@describe.register
def _(result: RankBounds) -> list[str]:
    return [*data(result.blocks), RANKED, *bounds(result)]


@describe.register
def _(result: RankIntervals) -> list[str]:
    adjusted = [f"The {ADJUSTED}."] if result.blocks.has_gaps else []
    return [*data(result.blocks), RANKED, *adjusted, *intervals(result)]


@describe.register
def _(result: CompleteBlock) -> list[str]:
    return [
        f"The table had {result.blocks.size_text()}.",
        "Its largest block without gaps was sought by branch and bound.",
    ]


def posterior(result: PosteriorRanks) -> list[str]:
    """The model and the sampler. The sentence about the bounds is not among them."""
    if not result.blocks.has_gaps:
        exact = "The table had no gaps, so its mean ranks were exact."
        return [exact if result.is_exact else "No cell was empty, so no rank was predicted."]
    constants = prior(result.blocks.k)
    return [
        "The mean ranks that the table would have with its gaps filled were predicted by a "
        f"Bayesian Thurstonian model with correlated tools{cite('yu2000')}.",
        "On each dataset the tools had latent values from a multivariate t distribution with "
        f"{constants.weight_df:g} degrees of freedom, of which only the order among the observed "
        "tools was known; ties were left unordered.",
        "The locations had independent normal priors with mean 0 and variance "
        f"{1 / constants.mean_precision:g}, and the scale matrix had an inverse Wishart prior with "
        f"{constants.wishart_df:g} degrees of freedom and {constants.wishart_scale:g} times the "
        "identity as its scale.",
        "The model assumes that no run is missing because of the result that it would have had.",
        f"We kept {result.n_samples:,} draws from {CHAINS} Markov chains, after {WARM_UP} warm-up "
        f"sweeps each (seed {result.seed}), and checked them by split R-hat{cite('gelman2013')}.",
        f"Central {100 * result.level:g}% posterior intervals were widened about the mean by a "
        f"factor of {WIDENING:g}, which had been chosen on real benchmark tables for its "
        "coverage; probabilities were not adjusted.",
        *["An order was claimed only if a one-sided t test on the pair's shared datasets agreed."]
        * (result.claims is not None),
        *result.distrust(),
    ]


def prediction(result: PosteriorRanks) -> list[str]:
    limits = [] if result.is_exact else bounds(result.bounds)
    return [RANKED, *posterior(result), *limits]


@describe.register
def _(result: PosteriorRanks) -> list[str]:
    return [*data(result.blocks), *prediction(result)]
