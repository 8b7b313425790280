"""`leaderboard`: one metric in its own units, with an interval for each tool."""

from collections.abc import Sequence
from itertools import compress

import msgspec
import numpy as np

from beam._core import limits
from beam._core.arrays import round_significant
from beam._core.errors import BeamError, Fact, Note, option, warn
from beam._core.text import listed
from beam._core.types import Floats, Ints, Labels, Mask, Names
from beam.analysis._cautions import broken_ties, few_resamples
from beam.analysis._leaderboard.intervals import Intervals, differences
from beam.analysis._leaderboard.result import ByDataset, Leaderboard, Positions
from beam.analysis._leaderboard.summaries import (
    BY_RANKS,
    OF_K,
    SUMMARIES,
    Elo,
    Options,
    Sample,
    Summary,
    default_summary,
    leaderboard_test,
    make_sample,
)
from beam.analysis._options import (
    CardsLike,
    DatasetWeights,
    OnFailure,
    ScoresLike,
    Seed,
    documented,
)
from beam.analysis._runner import analyse
from beam.data._failures import PENALTIES
from beam.data._items import datasets_of
from beam.data._labels import indices_of
from beam.data._prepare import warn_if_units_decide
from beam.data._table import Prepared
from beam.stats._summaries import weighted_means
from beam.stats._ties import fewer_failures_first


def _check_options(options: Options, n_tools: int) -> None:
    if options.shift and options.summary != "geometric_mean":
        raise BeamError(
            f"{option('shift')} is only used with {option('summary', 'geometric_mean')}."
        )
    if (options.k is not None) != (options.summary in OF_K):
        raise BeamError(
            f"{option('k')} and {option('summary', 'pass_at_k')}, or pass_all_k, need each other."
        )
    if options.summary in OF_K and options.over == "runs":
        raise BeamError(
            f"{option('summary', options.summary)} has no interval over runs. It needs several "
            "items."
        )
    if options.summary in BY_RANKS:
        if n_tools < 2:
            raise BeamError(f"{option('summary', options.summary)} needs at least 2 tools.")
        limits.within(n_tools, limits.PAIRED_TOOLS, "tools for a win rate or an Elo rating")
    if options.scale is None and isinstance(options.reference, tuple):
        raise BeamError(f"{option('reference')} names the one tool whose Elo rating is 1,000.")


def _finished(data: Prepared, tools: Ints) -> Floats:
    counts = data.metric.counts
    return (counts.finished.sum(axis=1) / np.maximum(counts.total.sum(axis=1), 1))[tools]


def _unit(options: Options, sample: Sample) -> str:
    if options.over == "runs":
        return "folds" if options.test_fraction else "runs"
    return "groups" if sample.design.n_units < sample.blocks.n else "datasets"


def settled(options: Options, data: Prepared) -> Options:
    """The checked options, with the summary and the question that suit this table."""
    metric, fraction = data.metric, options.test_fraction
    summary = options.summary or ("geometric_mean" if options.shift else default_summary(metric))
    n, n_runs = (
        int((~metric.gaps).any(axis=0).sum()),
        int(metric.runs.count(metric.runs.observed).max()),
    )
    units = "items" if data.scores._origin.items == "across" else "datasets"
    over = "runs" if n == 1 < n_runs or options.over == "runs" else units
    if over == "runs" and n_runs <= 1:
        raise BeamError(
            f"{option('over', 'runs')} needs several runs of a tool on a dataset, but the table "
            f"has one. Use {option('over', 'datasets')}."
        )
    if fraction and over != "runs":
        raise BeamError(
            f"{option('test_fraction')} corrects the interval over runs, so it needs "
            f"{option('over', 'runs')}."
        )
    if fraction is None and over == "runs" and (n_folds := data.scores._origin.n_folds):
        fraction = 1 / n_folds
    options = msgspec.structs.replace(options, summary=summary, over=over, test_fraction=fraction)
    _check_options(options, len(data.scores.tool_names))
    _check_summary(data, options)
    return options


def _check_summary(data: Prepared, options: Options) -> None:
    if options.summary == "solved" and not data.has_failures and not data.missing_last:
        text = (
            "No run is recorded as failed, so every tool finished all its runs. Failures are read "
            f"from {option('status')}, {option('limit')} or {option('empty_runs', 'failed')}."
        )
        warn([Note("no_failures", text)])
    if options.summary not in (*BY_RANKS, "solved"):
        rule = "mean" if options.shift else str(options.summary)
        data.metric.require_summary(rule, option("summary", "win_rate"))
    if options.summary == "mean" and not any(x.rule.how in PENALTIES for x in data.parts):
        warn_if_units_decide(data.metric, "The mean")


def ranks_of(summary: Summary) -> Ints:
    """A failure may have the number of a finished run, so it also breaks ties."""
    sample, runs = summary.sample, summary.sample.runs
    costs = round_significant(-summary.estimates if summary.higher_is_better else summary.estimates)
    tied = 1 + np.searchsorted(np.sort(costs), costs)
    if summary.options.summary in BY_RANKS or not runs.last.any():
        return tied
    failed = weighted_means(runs.mean_of(runs.last), sample.design.weights[None])[0]
    ranks = fewer_failures_first(tied, failed)
    warn(broken_ties(sample.blocks.tools, tied, ranks))
    return ranks


def _positions(data: Prepared, sample: Sample, options: Options) -> Positions | None:
    if (test := leaderboard_test(data, sample, options)) is None:
        return None
    n_flips = test.flips.n_resamples if test.flips else None
    return Positions(test.position_from, test.position_to, test.name_in_prose(), test.test, n_flips)


def _without_intervals(intervals: Intervals, tools: Names) -> tuple[str, ...]:
    def whose(which: Mask) -> str:
        return "" if which.all() else f" for {listed(compress(tools, which), 5, 'or')}"

    return tuple(
        f"no interval{whose(x)}, because {reason}" for reason, x in intervals.reasons.items()
    )


def _by_dataset(data: Prepared, sample: Sample, options: Options, back: Ints) -> ByDataset | None:
    """The same summary and interval on the items of each dataset, if there are several."""
    if data.scores._origin.items != "across" or options.summary in BY_RANKS:
        return None
    datasets, home = datasets_of(data.scores)
    home = home[indices_of(sample.blocks.datasets, data.scores.dataset_names)]
    if len(used := np.unique(home)) < 2:
        return None
    found = np.full((3, sample.blocks.k, len(used)), np.nan)
    for column, d in enumerate(used):
        tools, part = sample.part(np.flatnonzero(home == d))
        found[:, tools, column] = Intervals(
            SUMMARIES[options.summary](part, options), data.metric
        ).tools
    names = tuple(datasets.dataset_names[d] for d in used)
    return ByDataset(names, np.bincount(home)[used], *found[:, back])


def compute(data: Prepared, options: Options) -> Leaderboard:
    options = settled(options, data)
    sample = make_sample(data, options)
    blocks, summary = sample.blocks, SUMMARIES[options.summary](sample, options)
    intervals = Intervals(summary, data.metric)
    ranks = ranks_of(summary)
    if isinstance(summary, Elo) and summary.unbounded:
        text = (
            "Some tools won, or lost, every comparison with the others, so each tool was given one "
            "more game, a tie spread over its opponents, which keeps the ratings finite."
        )
        warn([Fact("unbounded_ratings", text, methods=text)])
    warn(few_resamples(options.n_resamples, options.level))
    tools = indices_of(blocks.tools, data.scores.tool_names)
    back = np.argsort(tools)  # The sample is sorted by name, and the result is like the table.
    names = sample.listed.tools
    return Leaderboard(
        metric=data.metric_ids[0],
        statistic=str(options.summary),
        tool_names=names,
        dataset_names=sample.listed.datasets,
        estimates=summary.estimates[back],
        lower=intervals.tools.lower[back],
        upper=intervals.tools.upper[back],
        ranks=ranks[back],
        n_datasets=blocks.present.sum(axis=1)[back],
        finished=_finished(data, tools[back]),
        higher_is_better=summary.higher_is_better,
        comparable=True,
        unit=_unit(options, sample),
        n_units=sample.design.n_units,
        interval_method=intervals.method.name,
        difference_method=intervals.method.pair_name,
        pairs=differences(intervals, np.argsort(ranks, kind="stable"), np.argsort(back), names),
        positions=_positions(data, sample, options),
        without_intervals=_without_intervals(intervals, blocks.tools),
        by_dataset=_by_dataset(data, sample, options, back),
        prepared=data,
        options=options,
    )


@documented(Options)
def leaderboard(
    scores: ScoresLike,
    metric: str | Sequence[str] | None = None,
    *,
    summary: str | None = None,
    over: str | None = None,
    k: int | None = None,
    level: float = 0.95,
    missing: str = "error",
    shift: float = 0.0,
    test_fraction: float | None = None,
    dataset_groups: str | None = None,
    n_resamples: int = 2000,
    seed: Seed = 0,
    higher_is_better: bool | None = None,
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
) -> Leaderboard:
    """Summarise one metric for each tool, with intervals for the tools and their differences.

    Parameters
    ----------
    {parameters}

    Returns
    -------
    Leaderboard
        The estimates with their intervals, and the differences between the tools.

    Notes
    -----
    Each dataset has the same weight unless weights are given. The mean, the median and the
    geometric mean, ``exp(mean(log(x + shift))) - shift``, are taken over a tool's means on the
    datasets. The interquartile mean is the mean of the middle half of all its runs [1]_. Among k
    tools, the win rate is ``(k - mean rank) / (k - 1)``, and the Elo rating [2]_ is
    ``400 / log(10)`` times the Bradley-Terry log-strength. Both are adjusted for gaps. For the
    other summaries, gaps and missing replicates are fitted by least squares, as score = tool +
    dataset.

    An interval describes, and is not adjusted for the number of tools or pairs. It lies within the
    metric's range, and is NaN where no method covers the true value often enough. Over runs, the
    variance of a mean is ``sum(s_d**2 / r_d) / N**2`` for N datasets with ``r_d`` runs each [3]_;
    for folds, ``1 / r_d`` becomes ``1 / r_d + n_test / n_train`` [4]_. Win rates and shares also
    have the possible positions of the test that `compare` makes.

    References
    ----------
    .. [1] Agarwal, R., Schwarzer, M., Castro, P. S., Courville, A. and Bellemare, M. G. (2021).
       Deep reinforcement learning at the edge of the statistical precipice. Advances in Neural
       Information Processing Systems, 34, 29304-29320.
    .. [2] Elo, A. E. (1978). The Rating of Chessplayers, Past and Present. Arco.
    .. [3] Welch, B. L. (1947). The generalization of "Student's" problem when several different
       population variances are involved. Biometrika, 34(1-2), 28-35.
    .. [4] Nadeau, C. and Bengio, Y. (2003). Inference for the generalization error. Machine
       Learning, 52(3), 239-281.

    Examples
    --------
    >>> board = leaderboard([[0.9, 0.8] * 6, [0.7, 0.8] * 6], "accuracy")
    >>> board.to_frame()[["tool", "estimate", "lower", "upper"]].round(2)
         tool  estimate  lower  upper
    0  tool_1      0.85   0.82   0.88
    1  tool_2      0.75   0.72   0.78
    >>> board.differences["probability_of_improvement"].tolist()
    [0.75]
    """
    return analyse("leaderboard", **locals())
