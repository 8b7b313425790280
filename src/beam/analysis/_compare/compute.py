"""`compare`: which differences are real."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import msgspec
import numpy as np

from beam import stats
from beam._core import checks
from beam._core.errors import BeamError, IncompleteMatrixError, option, warn
from beam._core.notes import Note
from beam._core.text import listed
from beam._core.types import Floats, Label, Labels, Names
from beam.analysis._common.caveats import warn_if_units_decide
from beam.analysis._compare.cautions import conflicts, many_ties, second_opinion
from beam.analysis._compare.omnibus import Omnibus
from beam.analysis._compare.options import Options
from beam.analysis._compare.result import Comparison
from beam.analysis._options import (
    CardsLike,
    DatasetWeights,
    OnFailure,
    ScoresLike,
    Seed,
    documented,
)
from beam.analysis._runner import analyse
from beam.data._gaps import treat_gaps, without_empty_datasets
from beam.data._table import Prepared
from beam.stats._blocks import Blocks, read_blocks
from beam.stats._caveats import advising_options
from beam.stats._groups import maximal_groups
from beam.stats._intervals import check_interval_size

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
