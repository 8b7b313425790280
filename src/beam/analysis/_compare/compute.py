"""`compare`: which differences are real."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Any, ClassVar

import msgspec
import numpy as np

from beam import stats
from beam._core import checks
from beam._core.errors import (
    BeamError,
    IncompleteMatrixError,
    Note,
    announce,
    collecting,
    option,
    warn,
)
from beam._core.options import About
from beam._core.text import listed
from beam._core.types import Label, Labels
from beam.analysis._compare.result import Comparison, Omnibus
from beam.analysis._options import (
    AlphaOption,
    CardsLike,
    DatasetGroupsOption,
    DatasetWeights,
    OneMetric,
    OnFailure,
    OverOption,
    ScoresLike,
    Seed,
    SeedOption,
    documented,
)
from beam.analysis._runner import analyse
from beam.analysis._verdicts import N_FLIPS, default_verdicts, design_for
from beam.data._gaps import treat_gaps, without_empty_datasets
from beam.data._prepare import warn_if_units_decide
from beam.data._table import Prepared
from beam.stats._adjust import ADJUSTMENTS, adjustment_name
from beam.stats._blocks import Blocks, read_blocks
from beam.stats._bootstrap import Design
from beam.stats._family import Family
from beam.stats._htest import ALTERNATIVES, advising_options
from beam.stats._intervals import check_interval_size, intervals_of
from beam.stats._max_t import max_t_test
from beam.stats._mean_intervals import detectable, paired_errors
from beam.stats._wilcoxon import ZERO_METHODS


class Options(OneMetric, frozen=True, kw_only=True):
    over_items: ClassVar[str] = "always"
    views: ClassVar[Mapping[str, str]] = {
        "pairwise": "Print the table of pairs in place of the ranks."
    }

    missing: Annotated[
        str,
        About(
            'How to treat gaps. "error" refuses them. "available" uses every score, and '
            'adjusts the ranks for the gaps. "complete" uses the largest '
            'complete block. "worst" ties the gaps for last place.',
            among=("error", "available", "complete", "worst"),
            flags=("--on-missing",),
        ),
    ] = "error"
    posthoc: Annotated[
        str,
        About(
            'The test of the pairs. "auto" is "max_t", the sign-flip test of all pairs at once; '
            "two tools get Wilcoxon's test, unless their scores are 0 or 1.",
            among=(
                "auto",
                "max_t",
                "nemenyi",
                "dunn",
                "conover",
                "wilcoxon",
                "sign",
                "exact_rank_sums",
            ),
        ),
    ] = "auto"
    adjust: Annotated[
        str,
        About(
            "The adjustment for multiple comparisons. The max-T test and Nemenyi's need none. See "
            "`beam.stats.p_adjust`.",
            among=tuple(ADJUSTMENTS),
            check=adjustment_name,
        ),
    ] = "holm"
    alpha: AlphaOption = 0.05
    control: Annotated[
        str | None,
        About("A tool to compare each of the others with, in place of all pairs.", metavar="TOOL"),
    ] = None
    alternative: Annotated[
        str,
        About(
            'The alternative of the pairwise tests. "greater" asks whether a tool has higher '
            "scores than the control, or the first of two tools than the second. With more tools "
            "and no control, both orders of each pair are tested.",
            among=ALTERNATIVES,
        ),
    ] = "two-sided"
    zero_method: Annotated[
        str | None,
        About(
            'How signed ranks and effect sizes treat a tie of two tools. "wilcox" leaves that '
            'dataset out, and "pratt" keeps it. By default, the effect sizes keep it and '
            "Wilcoxon's test leaves it out.",
            among=ZERO_METHODS,
        ),
    ] = None
    dataset_groups: DatasetGroupsOption = None
    method: Annotated[
        str,
        About(
            'How the p-value of the omnibus test is found. "f" needs a table without gaps. '
            '"sign_flip" makes the sign-flip test, which allows for families of similar tools.',
            among=("chi2", "f", "exact", "permutation", "sign_flip"),
        ),
    ] = "chi2"
    tie_correction: Annotated[
        bool | None,
        About(
            "Whether to correct the omnibus test for ties. By default Friedman's test is "
            "corrected, as in R, and the Skillings-Mack test is not, as published."
        ),
    ] = None
    intervals: Annotated[
        bool,
        About(
            "Whether to add how often each tool takes each position under resampling. See "
            "`beam.stats.rank_intervals`."
        ),
    ] = False
    n_resamples: Annotated[
        int,
        About("The number of flips, permutations and bootstrap resamples.", check=checks.resamples),
    ] = N_FLIPS
    seed: SeedOption = 0
    over: OverOption = None
    tools_in: Annotated[
        str | None,
        About(
            "Where a wide table or an array has its tools. Arrays and data frames have them in "
            "rows.",
            among=("rows", "columns"),
            flags=(),
        ),
    ] = None


POSTHOCS: dict[str, Callable[..., stats.PairwiseResult]] = {
    "nemenyi": lambda blocks, alpha, **_: stats.nemenyi(blocks, alpha=alpha),
    "dunn": stats.dunn,
    "conover": stats.conover,
    "wilcoxon": stats.wilcoxon,
    "sign": stats.sign_test,
    "exact_rank_sums": stats.exact_rank_sums,
}


def _tables(data: Prepared, options: Options) -> tuple[Blocks, Blocks, Blocks, str | None]:
    """The whole table, the datasets with a score, what the policy leaves, and the control."""
    whole, metric, control = read_blocks(data.metric.tested), data.metric.id, options.control
    if control is not None:
        control = whole.tools[checks.position(control, whole.tools, "tool")]
    given = without_empty_datasets(data.weighted_part(whole), metric)
    blocks = treat_gaps(given, options.missing, keep=control)
    if blocks.n < 2:
        folds = f" For the folds of one dataset, use bayes with {option('test', 'correlated_t')}."
        advice = folds if data.replicates else ""
        raise BeamError(f"A comparison needs at least 2 datasets, but {metric} has 1.{advice}")
    if control is not None and control not in blocks.tools:
        raise IncompleteMatrixError(f"The control, {control}, has no score to compare.")
    return whole, given, blocks, control


def _named_test(
    data: Prepared, blocks: Blocks, design: Design, options: Options
) -> stats.PairwiseResult:
    """A classical test that the user asked for by name."""
    if design.n_units < blocks.n or (design.weights != 1).any():
        raise BeamError(
            f"{option('posthoc', options.posthoc)} counts every dataset once, and as independent. "
            f"For weights or groups of datasets, use {option('posthoc', 'max_t')}."
        )
    if options.posthoc == "nemenyi" and (
        options.control is not None or options.alternative != "two-sided"
    ):
        raise BeamError(
            "Nemenyi's test is two-sided and for all pairs. With a control or a one-sided "
            f"alternative, use {option('posthoc', 'max_t')} or {option('posthoc', 'dunn')}."
        )
    arguments = {x: getattr(options, x) for x in ("adjust", "alpha", "control", "alternative")}
    if options.posthoc == "wilcoxon":
        warn_if_units_decide(data.metric, "Wilcoxon's test")
        arguments["zero_method"] = options.zero_method or "wilcox"
    return POSTHOCS[options.posthoc](blocks, **arguments)


def _max_t(
    data: Prepared, blocks: Blocks, design: Design, options: Options
) -> stats.PairwiseResult:
    family = Family("max_t", blocks, "none", options.alpha, options.control, options.alternative)
    draws, binary = options.n_resamples, data.metric.is_binary
    return announce(max_t_test(family, design, binary, draws, options.seed))


def _pairwise(
    data: Prepared, blocks: Blocks, design: Design, options: Options
) -> stats.PairwiseResult:
    # With weights or groups the estimate is a mean, which no dataset's units may decide.
    metric = data.metric
    if logs := not design.is_plain and metric.units_decide and metric.is_positive:
        blocks = blocks.with_logs()
    if options.posthoc in POSTHOCS:
        test = _named_test(data, blocks, design, options)
    elif options.posthoc == "max_t":
        test = _max_t(data, blocks, design, options)
    else:
        names = ("alpha", "seed", "control", "alternative", "n_resamples")
        given = {name: getattr(options, name) for name in names}
        zeros = options.zero_method or "wilcox"
        test = default_verdicts(data.metric, blocks, design, zero_method=zeros, **given)
    if test.flips and options.adjust != "holm":
        _warn_unused("The max-T test holds for all pairs at once", "adjust")
    return replace(
        test,
        zero_method=options.zero_method or "pratt",
        test_drops_zeros=options.zero_method is None and test.test == "wilcoxon",
        ratios=test.ratios or logs or options.scale == "log",
    )


def _warn_unused(reason: str, *names: str) -> None:
    text = f"{reason}, so {listed(map(option, names))} {'are' if names[1:] else 'is'} not used."
    warn([Note("option_not_used", text, options=list(names))])


def _test_of_all(blocks: Blocks, options: Options, with_gaps: bool) -> Omnibus:
    arguments: dict[str, Any] = {"n_resamples": options.n_resamples, "seed": options.seed}
    test: stats.FriedmanResult | stats.SkillingsMackResult | stats.SignFlipResult
    if options.method == "sign_flip":
        test = stats.sign_flip(blocks, **arguments)
    else:
        if options.tie_correction is not None:
            arguments["tie_correction"] = options.tie_correction
        run = stats.skillings_mack if with_gaps else stats.friedman
        test = run(blocks, method=options.method, **arguments)

    return Omnibus(test.kind, test.statistic, test.df, test.p_value, test.method, test)


def _test_of_two(pairwise: stats.PairwiseResult, options: Options) -> Omnibus:
    if options.method != "chi2" or options.tie_correction is not None:
        _warn_unused("Two tools get one paired test", "method", "tie_correction")
    statistic, p = pairwise.statistic[0, 1], pairwise.p_value[pairwise.pairs][0]
    return Omnibus(
        pairwise.test, float(statistic), pairwise.df, float(p), pairwise.method, pairwise
    )


def _detectable(
    data: Prepared, test: stats.PairwiseResult, blocks: Blocks, design: Design
) -> float | None:
    """What a comparison that finds nothing could have found, if the normal law is a guide."""
    metric, sized = (
        data.metric,
        data.options.scale is None and design.effective_sizes(blocks.present).min() >= 10,
    )
    if (
        not sized
        or metric.units_decide
        or metric.unbounded.any()
        or (test.p_value <= test.alpha).any()
    ):
        return None
    a, b = blocks.values[np.argsort(stats.adjusted_ranks(blocks), kind="stable")[:2]]
    if np.isinf([a, b]).any():
        return None
    errors = paired_errors(differences := (a - b)[None], design, metric.is_binary)
    (found,) = detectable(errors, design.effective_sizes(~np.isnan(differences)), test.alpha, 0.8)
    return None if np.isnan(found) else float(found)


def compute(data: Prepared, options: Options) -> Comparison:
    whole, given, blocks, control = _tables(data, options)
    options = msgspec.structs.replace(options, control=control)
    design = design_for(data, blocks.datasets, options.dataset_groups)
    if options.intervals:  # They come last, but a refusal must not.
        check_interval_size(blocks)
    with advising_options():
        pairwise = _pairwise(data, blocks, design, options)
    if blocks.k == 2:
        omnibus = _test_of_two(pairwise, options)
    else:
        with collecting():  # It gives no verdict, and its own line says if its p-value is rough.
            omnibus = _test_of_all(
                blocks, options, given.has_gaps and options.missing == "available"
            )
        if options.method == "sign_flip" and options.tie_correction is not None:
            _warn_unused("The sign-flip test allows for ties by itself", "tie_correction")
    intervals = None
    if options.intervals:
        every_pair = msgspec.structs.replace(options, control=None, alternative="two-sided")
        named = options.posthoc in POSTHOCS
        source = _max_t(data, blocks, design, every_pair) if named else pairwise
        intervals = intervals_of(source, design, options.n_resamples, options.seed)
    if pairwise.flips or not (pairwise.ratios or intervals):  # These options repeat the run.
        options = msgspec.structs.replace(options, posthoc=pairwise.test)
    tools, datasets = np.isin(whole.tools, blocks.tools), np.isin(whole.datasets, blocks.datasets)
    return Comparison(
        tool_names=blocks.tools,
        mean_ranks=pairwise.mean_ranks if pairwise.flips else stats.adjusted_ranks(blocks),
        omnibus=omnibus,
        pairwise=pairwise,
        groups=pairwise.groups,
        n_datasets=blocks.n,
        coverage=whole.present[np.ix_(tools, datasets)].sum(axis=1),
        metric=data.metric.id,
        higher_is_better=blocks.higher_is_better,
        missing=options.missing,
        detectable=_detectable(data, pairwise, blocks, design),
        alpha=options.alpha,
        left_out_tools=tuple(whole.tools[i] for i in np.flatnonzero(~tools)),
        left_out_datasets=tuple(whole.datasets[b] for b in np.flatnonzero(~datasets)),
        intervals=intervals,
        on_logs=pairwise.ratios and options.scale != "log",
        prepared=data,
        options=options,
    )


@documented(Options)
def compare(
    scores: ScoresLike,
    metric: str | Sequence[str] | None = None,
    *,
    higher_is_better: bool | None = None,
    missing: str = "error",
    posthoc: str = "auto",
    adjust: str = "holm",
    alpha: float = 0.05,
    control: Label | None = None,
    alternative: str = "two-sided",
    zero_method: str | None = None,
    dataset_groups: str | None = None,
    method: str = "chi2",
    tie_correction: bool | None = None,
    intervals: bool = False,
    n_resamples: int = 9999,
    seed: Seed = 0,
    over: str | None = None,
    tools_in: str | None = None,
    drop_tools: Labels | None = None,
    drop_datasets: Labels | None = None,
    cards: CardsLike | None = None,
    on_failure: OnFailure = "last",
    fallback: str | None = None,
    scale: str | None = None,
    reference: str | Sequence[str] | None = None,
    clip: bool = False,
    dataset_weights: DatasetWeights | None = None,
    by: str | None = None,
) -> Comparison:
    """Test which tools differ on one metric, and find the positions that each could have.

    The max-T test of `beam.stats.max_t` compares all pairs at once, with or without gaps. Two tools
    get Wilcoxon's test, on the logarithms if the datasets have units of their own. Every pair also
    gets a Hodges-Lehmann estimate of its difference, or with weights or groups a weighted mean,
    which describes its size.

    Parameters
    ----------
    {parameters}

    Returns
    -------
    Comparison
        The mean ranks, the possible positions, the tests of the pairs and the omnibus test.

    Examples
    --------
    >>> table = [[1] * 10, [2, 3] * 5, [3, 2] * 5]
    >>> compare(table, higher_is_better=False).groups
    (('tool_1',), ('tool_2', 'tool_3'))
    """
    return analyse("compare", **locals())
