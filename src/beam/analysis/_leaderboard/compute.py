"""`leaderboard`: one metric in its own units, with an interval for each tool."""

from collections.abc import Sequence

import msgspec
import numpy as np

from beam._core import limits
from beam._core.arrays import round_significant
from beam._core.errors import BeamError, option, warn
from beam._core.notes import Note
from beam._core.types import Floats, Ints, Labels
from beam.analysis._common.caveats import warn_if_units_decide, warn_of_numbers
from beam.analysis._common.leaders import broken_ties, thin_leaders
from beam.analysis._leaderboard.caveats import leaderboard_notes
from beam.analysis._leaderboard.differences import differences
from beam.analysis._leaderboard.intervals import METHODS, choose_methods
from beam.analysis._leaderboard.options import Options
from beam.analysis._leaderboard.result import Leaderboard
from beam.analysis._leaderboard.sample import BY_RANKS, Sample, make_sample, positions
from beam.analysis._leaderboard.summaries import SUMMARIES
from beam.analysis._options import (
    CardsLike,
    DatasetWeights,
    OnFailure,
    ScoresLike,
    Seed,
    documented,
)
from beam.analysis._runner import analyse
from beam.data._table import Prepared
from beam.stats._ties import fewer_failures_first
from beam.stats._weighted import weighted_means

_WITH_T = ("mean", "geometric_mean")


def _check_options(options: Options, n_tools: int) -> None:
    if options.shift and options.summary != "geometric_mean":
        raise BeamError(
            f"{option('shift')} is only used with {option('summary', 'geometric_mean')}."
        )
    if options.summary in BY_RANKS:
        if n_tools < 2:
            raise BeamError(f"{option('summary', options.summary)} needs at least 2 tools.")
        limits.within(n_tools, limits.PAIRED_TOOLS, "tools for a win rate or an Elo rating")
    if options.scale is None and isinstance(options.reference, tuple):
        raise BeamError(f"{option('reference')} names the one tool whose Elo rating is 1,000.")


def _folds_assumed(n_runs: int) -> Note:
    text = (
        f"The {n_runs:,} runs on the one dataset are taken as the folds of one cross-validation. "
        f"For a repeated cross-validation, give the share of the data in a test set with "
        f"{option('test_fraction')}. For independent runs, use {option('test_fraction', 0)}."
    )
    return Note("folds_assumed", text, n_runs=n_runs)


def _resolved(options: Options, sample: Sample, data: Prepared) -> Options:
    """The options with the question that this table can answer."""
    n_runs, fraction = int(sample.runs.counts.max()), options.test_fraction
    over = "runs" if sample.blocks.n == 1 and n_runs > 1 else options.over
    if over == "runs" and n_runs == 1:
        raise BeamError(
            f"{option('over', 'runs')} needs several runs of a tool on a dataset, but the table "
            f"has one. Use {option('over', 'datasets')}."
        )
    if over == "runs" and options.summary in BY_RANKS and data.metric.has_target:
        raise BeamError(
            f"The runs of a metric with a target cannot be resampled for ranks. Use "
            f"{option('over', 'datasets')}, or the distances from the target as the metric."
        )
    if fraction and (over != "runs" or options.summary not in _WITH_T):
        raise BeamError(
            f"{option('test_fraction')} corrects the t interval over runs, so it needs "
            f"{option('over', 'runs')} and a mean or a geometric mean."
        )
    if fraction is None and sample.blocks.n == 1 < n_runs and options.summary in _WITH_T:
        fraction = 1 / n_runs
        warn([_folds_assumed(n_runs)])
    return msgspec.structs.replace(options, over=over, test_fraction=fraction)


def _warn_of_preparation(data: Prepared, summary: str) -> None:
    if summary == "solved" and not data.has_failures and not data.missing_last:
        text = (
            "No run is recorded as failed, so every tool finished all its runs. Failures are read "
            f"from {option('status')}, {option('limit')} or {option('empty_runs', 'failed')}."
        )
        warn([Note("no_failures", text)])
    if summary not in (*BY_RANKS, "solved"):
        warn_of_numbers(data)
    if summary == "mean":
        warn_if_units_decide(data, 0, "mean")


def _ranks(sample: Sample, estimates: Floats, higher_is_better: bool, numbers: bool) -> Ints:
    """A failure may have the number of a finished run, so it also breaks ties."""
    costs, runs = round_significant(-estimates if higher_is_better else estimates), sample.runs
    tied = 1 + np.searchsorted(np.sort(costs), costs)
    if not numbers or not runs.last.any():
        return tied
    failed = weighted_means(runs.mean_of(runs.last), sample.design.weights[None])[0]
    ranks = fewer_failures_first(tied, failed)
    warn(broken_ties(sample.blocks.tools, tied, ranks))
    return ranks


def _finished(data: Prepared, tools: Ints, datasets: Ints) -> Floats:
    counts, cells = data.metric.counts, np.ix_(tools, datasets)
    finished, ended = counts.finished[cells], (counts.finished + counts.failed)[cells]
    total = (ended + counts.missing[cells] * (ended > 0)).sum(axis=1)
    return finished.sum(axis=1) / np.maximum(total, 1)


def _unit(options: Options, sample: Sample) -> str:
    if options.over == "runs":
        return "folds" if options.test_fraction else "runs"
    return "groups" if sample.design.n_units < sample.blocks.n else "datasets"


def compute(data: Prepared, options: Options) -> Leaderboard:
    _check_options(options, len(data.scores.tool_names))
    sample = make_sample(data, options)
    options, blocks = _resolved(options, sample, data), sample.blocks
    _warn_of_preparation(data, options.summary)
    summary, names = SUMMARIES[options.summary](sample, options), choose_methods(options)
    of_tools = METHODS[names[0]](summary)
    of_pairs = of_tools if METHODS[names[1]] is type(of_tools) else METHODS[names[1]](summary)
    ends, higher = of_tools.of_tools(), blocks.higher_is_better or options.summary in BY_RANKS
    ranks = _ranks(sample, summary.estimates, higher, options.summary not in BY_RANKS)
    warn(leaderboard_notes((of_tools, of_pairs), ends))
    warn(thin_leaders(blocks.tools, ranks, blocks.present))

    tools = positions(blocks.tools, data.scores.tool_names)
    datasets = positions(blocks.datasets, data.scores.dataset_names)
    listed = np.argsort(tools)  # The sample is sorted by name, and the result is like the table.
    tool_names = tuple(blocks.tools[i] for i in listed)
    return Leaderboard(
        metric=data.metric_ids[0],
        statistic=options.summary,
        tool_names=tool_names,
        dataset_names=tuple(blocks.datasets[d] for d in np.argsort(datasets)),
        estimates=summary.estimates[listed],
        lower=ends.lower[listed],
        upper=ends.upper[listed],
        ranks=ranks[listed],
        n_datasets=blocks.present.sum(axis=1)[listed],
        finished=_finished(data, tools[listed], datasets),
        higher_is_better=higher,
        comparable=not blocks.has_gaps or options.summary in BY_RANKS,
        unit=_unit(options, sample),
        n_units=sample.design.n_units,
        interval_method=names[0],
        difference_method=names[1],
        pairs=differences(
            of_pairs, np.argsort(ranks, kind="stable"), np.argsort(listed), tool_names
        ),
        prepared=data,
        options=options,
    )


@documented(Options)
def leaderboard(
    scores: ScoresLike,
    metric: str | Sequence[str] | None = None,
    *,
    summary: str = "mean",
    over: str = "datasets",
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
    ``400 / log(10)`` times the Bradley-Terry log-strength. Both are adjusted for gaps.

    Means have t intervals. Over runs, the variance is ``sum(s_d**2 / r_d) / N**2`` for N datasets
    with ``r_d`` runs each [3]_; for folds, ``1 / r_d`` becomes ``1 / r_d + n_test / n_train`` [4]_.
    The share solved has Wilson's interval, and the other summaries have bootstrap intervals. No
    interval is adjusted for the number of tools or pairs; `compare` tests all pairs at once.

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
    >>> board.to_frame().round(3)
       rank    tool  estimate  lower  upper  n_datasets  finished
    0     1  tool_1      0.85  0.817  0.883          12       1.0
    1     2  tool_2      0.75  0.717  0.783          12       1.0
    >>> board.differences["probability_of_improvement"].tolist()
    [0.75]
    """
    return analyse("leaderboard", **locals())
