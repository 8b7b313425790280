"""`leaderboard`: one metric in its own units, with an interval for each tool."""

from collections.abc import Sequence

import msgspec
import numpy as np

from beam._core import limits
from beam._core.arrays import round_significant
from beam._core.errors import BeamError, Note, option, warn
from beam._core.text import listed, plural
from beam._core.types import Floats, Ints, Labels, Mask
from beam.analysis._cautions import (
    absent_tools,
    broken_ties,
    few_resamples,
    few_units,
    thin_leaders,
)
from beam.analysis._leaderboard.intervals import (
    METHODS,
    Bootstrap,
    Method,
    choose_methods,
    differences,
)
from beam.analysis._leaderboard.result import NOUNS, Leaderboard
from beam.analysis._leaderboard.summaries import (
    BY_RANKS,
    SUMMARIES,
    Elo,
    Options,
    Sample,
    Summary,
    make_sample,
    positions,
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
from beam.analysis._survey import Proposal, Survey
from beam.data._prepare import warn_if_units_decide, warn_of_numbers
from beam.data._table import Prepared
from beam.stats._bootstrap import Design
from beam.stats._mean_intervals import Interval, dataset_shares
from beam.stats._summaries import weighted_means
from beam.stats._ties import fewer_failures_first

# Below these sizes, or above this skewness, a 95% interval covered less than 92% of the time in
# some simulation. See docs/simulation/leaderboard.md.
FEWEST_UNITS = {
    "mean": 20,
    "geometric_mean": 20,
    "median": 10,
    "iqm": 20,
    "win_rate": 30,
    "elo": 100,
    "solved": 6,
}
FEWEST_RUNS = 20
FEWEST_UPSETS = 30
FEWEST_RUNS_FOR_LOGS = 20
MOST_SKEW = 0.2  # of the mean: the skewness of the scores over the root of their number


def _names(sample: Sample, which: Mask) -> list[str]:
    return [sample.blocks.tools[i] for i in np.flatnonzero(which)]


def _not_comparable(sample: Sample, options: Options) -> list[Note]:
    blocks, noun = sample.blocks, NOUNS[options.summary][1]
    if not blocks.has_gaps or options.summary in BY_RANKS:
        return []
    tools = _names(sample, blocks.present.sum(axis=1) < blocks.n)
    text = (
        f"The {noun} rest on different datasets, so they are not comparable: the table has "
        f"{blocks.gap_text()}. The differences use the datasets that both tools have. "
        "Only the summaries win_rate and elo adjust for gaps."
    )
    methods = (
        f"As {plural(len(tools), 'tool')} lacked some datasets, the {noun} are not comparable "
        "between all tools; each difference was computed on the datasets that both tools had."
    )
    return [Note("not_comparable", text, methods=methods, tools=tools)]


def _unbounded(summary: Summary) -> list[Note]:
    if not isinstance(summary, Elo) or not summary.unbounded:
        return []
    text = (
        "Some tools won, or lost, every comparison with the others, so the Elo ratings have no "
        "finite estimate. Each tool was given one more game, a tie spread over its opponents. That "
        "tie sets the distance to those tools and their intervals."
    )
    return [Note("unbounded_ratings", text, methods=text)]


def _typical_skewness(table: Floats, design: Design) -> float:
    """The median, over the rows that vary, of the absolute skewness of their means."""
    residuals = np.nan_to_num(table - weighted_means(table, design.weights[None]).T)
    terms = design.unit_sums(residuals * dataset_shares(~np.isnan(table), design.weights))
    errors = np.hypot.reduce(terms, axis=1)
    scaled = terms[errors > 0] / errors[errors > 0, None]
    return float(np.median(abs((scaled**3).sum(axis=1)))) if len(scaled) else 0.0


def _skewed(sample: Sample, options: Options) -> list[Note]:
    """A note if the scores, or their differences, are too skewed for so many datasets."""
    table = sample.table if options.summary == "mean" else np.log(sample.table + options.shift)
    ordered = table[
        np.argsort(weighted_means(table, sample.design.weights[None])[0], kind="stable")
    ]
    tables = [table, np.diff(ordered, axis=0)] if len(table) > 1 else [table]
    if (skewness := max(_typical_skewness(each, sample.design) for each in tables)) <= MOST_SKEW:
        return []
    text = (
        "The scores, or the differences between tools, are skewed across the datasets, so the "
        "intervals may cover less often than stated. The summaries iqm and median are less "
        "affected."
    )
    methods = "As the scores or their differences were skewed, the intervals may be too narrow."
    return [Note("skewed_scores", text, methods=methods, skewness=skewness)]


def _lopsided(summary: Summary) -> list[Note]:
    """A note if few datasets measure the distance between the stronger tools and the weaker."""
    blocks, order = summary.sample.blocks, np.argsort(-summary.estimates, kind="stable")
    ranks = np.where(blocks.present, blocks.doubled, np.nan)[order]
    worst_above, best_below = np.fmax.accumulate(ranks), np.fmin.accumulate(ranks[::-1])[::-1]
    upsets = (best_below[1:] <= worst_above[:-1]).sum(axis=1)
    if (count := int(upsets.min())) >= FEWEST_UPSETS:
        return []
    tools = [blocks.tools[i] for i in order[upsets.argmin() + 1 :]]
    text = (
        f"The weaker tools ({listed(tools, 5)}) matched or beat a stronger one on only "
        f"{plural(count, 'dataset')}, so the intervals of the Elo ratings may be too narrow."
    )
    return [Note("lopsided_ratings", text, methods=text, tools=tools, n_datasets=count)]


def _over_datasets(summary: Summary) -> list[Note]:
    sample, options = summary.sample, summary.options
    sizes = sample.sizes[sample.sizes > 1]
    notes = (
        few_units(sizes.min(), FEWEST_UNITS[options.summary], sample.design) if len(sizes) else []
    )
    if options.summary in ("mean", "geometric_mean") and not notes:
        return _skewed(sample, options)
    return _lopsided(summary) if options.summary == "elo" and not notes else notes


def _over_runs(sample: Sample, options: Options, resampled: bool) -> list[Note]:
    runs, notes = sample.runs, []
    single = (runs.counts == 1) & (runs.mean_of(runs.last) == 0)
    if (count := int(single.sum())) and options.summary != "solved":
        tools = _names(sample, single.any(axis=1))
        text = (
            f"In {plural(count, 'case')}, a tool had only one run on a dataset "
            f"({listed(tools, 4)}). The intervals take such a score as exact, so they may be too "
            "narrow."
        )
        notes.append(Note("single_runs", text, methods=text, tools=tools, n_cells=count))
    fewest = int(runs.counts[runs.counts > 1].min())
    if resampled and (fewest < FEWEST_RUNS or options.summary != "iqm"):
        reason = (
            f"With as few as {fewest} runs on a dataset"
            if fewest < FEWEST_RUNS
            else f"For the {NOUNS[options.summary][0]}"
        )
        text = (
            f"{reason}, a bootstrap of the runs may cover less often than stated. The interval of "
            f"{option('summary', 'mean')} does not have this fault."
        )
        methods = f"{reason}, the bootstrap intervals may be too narrow."
        notes.append(Note("rough_run_bootstrap", text, methods=methods, n_runs=fewest))
    if options.summary == "geometric_mean" and fewest < FEWEST_RUNS_FOR_LOGS:
        text = (
            f"With as few as {fewest} runs on a dataset, the logarithm of their mean is biased, "
            "and the intervals of the geometric mean may cover less often than stated."
        )
        notes.append(Note("few_runs_for_logarithms", text, methods=text, n_runs=fewest))
    return notes


def _undefined(sample: Sample, options: Options, ends: Interval) -> list[Note]:
    if not (tools := _names(sample, np.isnan(ends.lower))):
        return []
    reason = (
        "only one run on each dataset" if options.over == "runs" else "only one dataset or group"
    )
    text = (
        f"{listed(tools, 5)} {'has' if len(tools) == 1 else 'have'} {reason}, and so no interval."
    )
    return [Note("no_interval", text, tools=tools)]


def leaderboard_notes(methods: tuple[Method, Method], ends: Interval) -> list[Note]:
    """`methods` are those for the tools and for the pairs, and `ends` the tools' intervals."""
    summary, resampled = methods[0].summary, isinstance(methods[0], Bootstrap)
    sample, options = summary.sample, summary.options
    notes = [
        *_not_comparable(sample, options),
        *_unbounded(summary),
        *_undefined(sample, options, ends),
    ]
    if options.over == "runs":
        notes += _over_runs(sample, options, resampled)
    else:
        notes += _over_datasets(summary)
    if isinstance(methods[0], Bootstrap):
        notes += absent_tools(np.isnan(methods[0].resampled), sample.blocks.tools)
    if isinstance(methods[1], Bootstrap):
        notes += few_resamples(options.n_resamples, options.level)
    return notes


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


def proposals(survey: Survey) -> list[Proposal]:
    """How `beam paper` uses this analysis."""
    data = survey.data
    if len(survey.primary) != 1 or len(data.values) < 2 or not survey.has_datasets:
        return []
    (j,) = survey.primary
    one_dataset, reason = data.values.shape[1] == 1, "Each tool's mean, with its interval."
    if one_dataset and not data.replicates:
        return []
    chosen = {"metric": data.metric_ids[j], "summary": "mean", **survey.policy(j)}
    whole = data.all_finished and not data.metrics[j].gaps.any()
    if not one_dataset and not (whole and data.metrics[j].card.comparable):
        chosen["summary"] = "win_rate"
        reason = "Win rates, since a mean would depend on scales, on failures or on gaps."
    trial = {"n_resamples": 100}
    return [Proposal((1, 0, 2), "leaderboard", reason, chosen, {"leaderboard": {}}, trial)]
