"""`compare`: which differences are real."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Any, ClassVar

import msgspec
import numpy as np

from beam import stats
from beam._core import checks
from beam._core.errors import BeamError, IncompleteMatrixError, Note, collecting, option, warn
from beam._core.options import About
from beam._core.text import listed, p_in_prose, p_text, percent
from beam._core.types import Floats, Label, Labels, Names
from beam.analysis._compare.result import Comparison, Omnibus, reversed_pairs
from beam.analysis._options import (
    AlphaOption,
    CardsLike,
    DatasetWeights,
    OneMetric,
    OnFailure,
    ScoresLike,
    Seed,
    SeedOption,
    documented,
)
from beam.analysis._runner import analyse
from beam.analysis._survey import Proposal, Survey
from beam.data._gaps import treat_gaps, without_empty_datasets
from beam.data._prepare import warn_if_units_decide
from beam.data._table import Prepared
from beam.stats._adjust import ADJUSTMENTS, adjustment_name
from beam.stats._blocks import Blocks, read_blocks
from beam.stats._htest import ALTERNATIVES, advising_options
from beam.stats._intervals import check_interval_size
from beam.stats._pairs import maximal_groups
from beam.stats._wilcoxon import ZERO_METHODS


class Options(OneMetric, frozen=True, kw_only=True):
    views: ClassVar[Mapping[str, str]] = {
        "pairwise": "Print the table of pairs in place of the ranks."
    }

    missing: Annotated[
        str,
        About(
            'How to treat gaps. "error" refuses them. "available" uses every score, with the '
            'Skillings-Mack test, adjusted ranks and Wilcoxon tests. "complete" uses the largest '
            'complete block. "worst" ties the gaps for last place.',
            among=("error", "available", "complete", "worst"),
            flags=("--on-missing",),
        ),
    ] = "error"
    posthoc: Annotated[
        str,
        About(
            'The test of the pairs. "auto" is "wilcoxon" with gaps, two tools or the Pratt rule; '
            'else "dunn" with a control; else "nemenyi", or "wilcoxon" if it is one-sided.',
            among=("auto", "nemenyi", "dunn", "conover", "wilcoxon", "sign", "exact_rank_sums"),
        ),
    ] = "auto"
    adjust: Annotated[
        str,
        About(
            "The adjustment for multiple comparisons. Nemenyi's test needs none. See "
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
        str,
        About(
            'How signed ranks and effect sizes treat a tie of two tools. "wilcox" leaves that '
            'dataset out, and "pratt" keeps it.',
            among=ZERO_METHODS,
        ),
    ] = "wilcox"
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
            "Whether to add confidence sets for the positions. Their level is 1 - alpha. See "
            "`beam.stats.rank_intervals`."
        ),
    ] = False
    n_resamples: Annotated[
        int,
        About("The number of permutations, and of bootstrap resamples.", check=checks.resamples),
    ] = 9999
    seed: SeedOption = 0
    tools_in: Annotated[
        str,
        About("Where a wide table or an array has its tools.", among=("rows", "columns"), flags=()),
    ] = "rows"


# The check by the sign-flip test takes fewer draws if this many products would not do.
_MOST_WORK, _FEWEST_DRAWS = 500_000_000, 199
_MOST_TIES = 0.15


def conflicts(omnibus_p: float, pairwise: stats.PairwiseResult, ranks: Floats) -> list[Note]:
    """Where the pairwise tests disagree with the omnibus test or with the mean ranks."""
    notes = []
    if pairwise.better.any() and omnibus_p > pairwise.alpha:
        text = "Some pairs differ although the omnibus test is not significant. Report both."
        methods = "The pairs were tested although the overall test was not significant."
        notes.append(Note("pairs_without_omnibus", text, methods=methods))
    if pairs := reversed_pairs(pairwise, ranks):
        against = f"{pairs}, against the order of the mean ranks."
        methods = f"The pairwise tests favoured {against}" if len(ranks) > 2 else ""
        notes.append(
            Note("pairs_reversed", f"The pairwise test favours {against}", methods=methods)
        )
    return notes


def many_ties(pairwise: stats.PairwiseResult) -> list[Note]:
    """A note if leaving out ties can bias the estimates by more than their intervals allow for."""
    if pairwise.zero_method == "pratt" or pairwise.blocks.n < 10:
        return []
    pairs = i, j = pairwise.pairs
    decided = int(pairwise.wins[i, j].sum() + pairwise.wins[j, i].sum())
    share = 1 - decided / max(int(pairwise.n[pairs].sum()), 1)
    if not decided or share <= _MOST_TIES:
        return []
    fact = (
        f"Ties make up {percent(share)} of the comparisons of two tools on a dataset. The "
        "estimates leave them out, and so can overstate the typical difference."
    )
    text = f"{fact} {option('zero_method', 'pratt')} keeps them."
    return [Note("estimates_leave_out_ties", text, methods=fact, share=share)]


def second_opinion(
    test: stats.FriedmanResult | stats.SkillingsMackResult, options: Options
) -> list[Note]:
    """A note if the sign-flip test, which allows for families of tools, gives another verdict."""
    blocks, alpha = test.blocks, options.alpha
    draws = min(options.n_resamples, max(_FEWEST_DRAWS, _MOST_WORK // (blocks.k * blocks.n)))
    with collecting():
        other = stats.sign_flip(blocks, n_resamples=draws, seed=options.seed)
    can_reject = max(2.0 ** (1 - other.n_datasets), 1 / (draws + 1)) <= alpha
    rejected = other.p_value <= alpha
    if not can_reject or np.isnan(test.p_value) or rejected == (test.p_value <= alpha):
        return []
    verdict = "significant" if rejected else "not significant"
    return [
        Note(
            "sign_flip_disagrees",
            "The omnibus test assumes that the tools are exchangeable, which fails if similar "
            "tools succeed on the same datasets. The sign-flip test allows for that, and is "
            f"{verdict} ({p_text(other.p_value)}). Use it with {option('method', 'sign_flip')}.",
            methods="A test that reverses the ranks of whole datasets at random, and so allows "
            f"for correlated tools, was {verdict} ({p_in_prose(other.p_value)}), unlike the "
            "overall test above.",
            p_value=other.p_value,
        )
    ]


POSTHOCS: dict[str, Callable[..., stats.PairwiseResult]] = {
    "nemenyi": lambda blocks, alpha, **_: stats.nemenyi(blocks, alpha=alpha),
    "dunn": stats.dunn,
    "conover": stats.conover,
    "wilcoxon": stats.wilcoxon,
    "sign": stats.sign_test,
    "exact_rank_sums": stats.exact_rank_sums,
}
_MOST_GROUPS = 1000


def _groups(pairwise: stats.PairwiseResult, ranks: Floats) -> tuple[Names, ...]:
    if pairwise.control is not None or pairwise.alternative != "two-sided":
        return ()
    order = pairwise.blocks.best_first(ranks)
    groups = maximal_groups(pairwise.p_value > pairwise.alpha, order, _MOST_GROUPS)
    if len(groups) > _MOST_GROUPS:
        text = f"The tools form over {_MOST_GROUPS:,} groups, so none is listed. Read the pairs."
        warn([Note("too_many_groups", text)])
        return ()
    return tuple(tuple(map(pairwise.tool_names.__getitem__, group)) for group in groups)


def _tables(data: Prepared, options: Options) -> tuple[Blocks, Blocks, Blocks, str | None]:
    """The whole table, the datasets with a score, what the policy leaves, and the control."""
    whole, metric, control = read_blocks(data.metric.tested), data.metric.id, options.control
    if control is not None:
        control = whole.tools[checks.position(control, whole.tools, "tool")]
    given = without_empty_datasets(whole, metric)
    blocks = treat_gaps(given, options.missing, keep=control)
    if blocks.n < 2:
        folds = f" For the folds of one dataset, use bayes with {option('test', 'correlated_t')}."
        advice = folds if data.replicates else ""
        raise BeamError(f"A comparison needs at least 2 datasets, but {metric} has 1.{advice}")
    if control is not None and control not in blocks.tools:
        raise IncompleteMatrixError(f"The control, {control}, has no score to compare.")
    return whole, given, blocks, control


def _posthoc(options: Options, blocks: Blocks, with_gaps: bool) -> str:
    one_sided = options.alternative != "two-sided"
    if options.posthoc == "nemenyi" and (options.control is not None or one_sided):
        raise BeamError(
            "Nemenyi's test is two-sided and for all pairs. With a control or a one-sided "
            f"alternative, use {option('posthoc', 'dunn')}."
        )
    if options.posthoc != "auto":
        return options.posthoc
    if with_gaps or blocks.k == 2 or options.zero_method == "pratt":
        return "wilcoxon"
    if options.control is not None:
        return "dunn"
    return "wilcoxon" if one_sided else "nemenyi"


def _pairwise(data: Prepared, blocks: Blocks, options: Options) -> stats.PairwiseResult:
    names = ["adjust", "alpha", "control", "alternative"]
    if options.posthoc == "wilcoxon":
        warn_if_units_decide(data, 0, "differences")
        names.append("zero_method")
    with advising_options():
        test = POSTHOCS[options.posthoc](blocks, **{x: getattr(options, x) for x in names})
    return replace(test, zero_method=options.zero_method, ratios=options.scale == "log")


def _warn_unused(reason: str, *names: str) -> None:
    text = f"{reason}, so {listed(map(option, names))} {'are' if names[1:] else 'is'} not used."
    warn([Note("option_not_used", text, options=list(names))])


def _test_of_all(blocks: Blocks, options: Options, with_gaps: bool) -> Omnibus:
    arguments: dict[str, Any] = {"n_resamples": options.n_resamples, "seed": options.seed}
    test: stats.FriedmanResult | stats.SkillingsMackResult | stats.SignFlipResult
    if options.method == "sign_flip":
        if options.tie_correction is not None:
            _warn_unused("The sign-flip test allows for ties by itself", "tie_correction")
        test = stats.sign_flip(blocks, **arguments)
    else:
        if options.tie_correction is not None:
            arguments["tie_correction"] = options.tie_correction
        run = stats.skillings_mack if with_gaps else stats.friedman
        test = run(blocks, method=options.method, **arguments)
        warn(second_opinion(test, options))
    return Omnibus(test.kind, test.statistic, test.df, test.p_value, test.method, test)


def _test_of_two(pairwise: stats.PairwiseResult, options: Options) -> Omnibus:
    if options.method != "chi2" or options.tie_correction is not None:
        _warn_unused("Two tools get one paired test", "method", "tie_correction")
    statistic, p = pairwise.statistic[0, 1], pairwise.p_value[pairwise.pairs][0]
    return Omnibus(
        pairwise.test, float(statistic), pairwise.df, float(p), pairwise.method, pairwise
    )


def _intervals(blocks: Blocks, options: Options) -> stats.RankIntervals:
    return stats.rank_intervals(
        blocks, level=1 - options.alpha, n_resamples=options.n_resamples, seed=options.seed
    )


def compute(data: Prepared, options: Options) -> Comparison:
    data.refuse_weights("compare")
    whole, given, blocks, control = _tables(data, options)
    if options.intervals:  # They come last, but a refusal must not.
        check_interval_size(blocks)
    with_gaps = given.has_gaps and options.missing == "available"
    posthoc = _posthoc(options, blocks, with_gaps)
    options = msgspec.structs.replace(options, posthoc=posthoc, control=control)
    # These come first, so that their scratch space is free again for the many pairs.
    omnibus = _test_of_all(blocks, options, with_gaps) if blocks.k > 2 else None
    ranks = stats.adjusted_ranks(blocks)
    pairwise = _pairwise(data, blocks, options)
    omnibus = omnibus or _test_of_two(pairwise, options)
    warn([*conflicts(omnibus.p_value, pairwise, ranks), *many_ties(pairwise)])
    tools, datasets = np.isin(whole.tools, blocks.tools), np.isin(whole.datasets, blocks.datasets)
    return Comparison(
        tool_names=blocks.tools,
        mean_ranks=ranks,
        omnibus=omnibus,
        pairwise=pairwise,
        groups=_groups(pairwise, ranks),
        n_datasets=blocks.n,
        coverage=whole.present[np.ix_(tools, datasets)].sum(axis=1),
        metric=data.metric.id,
        higher_is_better=blocks.higher_is_better,
        missing=options.missing,
        alpha=options.alpha,
        left_out_tools=tuple(whole.tools[i] for i in np.flatnonzero(~tools)),
        left_out_datasets=tuple(whole.datasets[b] for b in np.flatnonzero(~datasets)),
        intervals=_intervals(blocks, options) if options.intervals else None,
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
    zero_method: str = "wilcox",
    method: str = "chi2",
    tie_correction: bool | None = None,
    intervals: bool = False,
    n_resamples: int = 9999,
    seed: Seed = 0,
    tools_in: str = "rows",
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
    """Test whether the tools differ on one metric, and which pairs do.

    A complete table gets Friedman's test and Nemenyi's. Two tools get one paired test. Every pair
    also gets a Hodges-Lehmann estimate of its difference, with an interval and an effect size.

    Parameters
    ----------
    {parameters}

    Returns
    -------
    Comparison
        The mean ranks, the omnibus test, the tests of the pairs and the groups that they form.

    Examples
    --------
    >>> table = [[1, 1, 1, 2, 1], [2, 3, 2, 1, 2], [3, 2, 3, 3, 3]]
    >>> compare(table, higher_is_better=False).groups
    (('tool_1', 'tool_2'), ('tool_2', 'tool_3'))
    """
    return analyse("compare", **locals())


_FEWEST_FOR_INTERVALS = 10  # datasets
_MOST_FOR_INTERVALS = 100  # tools


def _proposal(survey: Survey, j: int) -> Proposal:
    metric, blocks = survey.data.metric_ids[j], survey.data.metrics[j].tested
    k, n = int(blocks.present.any(axis=1).sum()), int((blocks.sizes > 1).sum())
    options: dict[str, Any] = {"metric": metric, **survey.policy(j)}
    plots: dict[str, dict[str, Any]] = {"critical_difference" if k > 2 else "scatter": {}}
    reason = f"Whether the tools differ in {metric}, and which of them do."
    # Tests of each pair alone do not depend on the other tools, but they need enough datasets.
    can_reject = n > math.log2(max(k * (k - 1), 1) / Options().alpha)
    if can_reject or k == 2 or (blocks.has_gaps and survey.missing == "available"):
        comparable = survey.data.metrics[j].card.comparable
        options["posthoc"] = "wilcoxon" if comparable else "sign"
        reason += "" if comparable else " The sign test does not depend on the datasets' scales."
    if 2 < k <= _MOST_FOR_INTERVALS and n >= _FEWEST_FOR_INTERVALS:
        options["intervals"], plots["rank_intervals"] = True, {}
    place = (1, survey.primary.index(j), 1)
    return Proposal(place, f"compare {metric}", reason, options, plots, {"intervals": False})


def proposals(survey: Survey) -> list[Proposal]:
    """How `beam paper` uses this analysis."""
    k, n, _ = survey.data.values.shape
    return [_proposal(survey, j) for j in survey.primary] if min(k, n) > 1 else []
