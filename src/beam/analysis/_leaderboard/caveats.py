"""The warnings of a leaderboard."""

import numpy as np

from beam._core.errors import option
from beam._core.notes import Note
from beam._core.text import listed, plural
from beam._core.types import Floats, Mask
from beam.analysis._common.resampling import absent_tools, few_resamples, few_units
from beam.analysis._leaderboard.intervals import Bootstrap, Method
from beam.analysis._leaderboard.options import Options
from beam.analysis._leaderboard.sample import BY_RANKS, Sample
from beam.analysis._leaderboard.summaries import Elo, Summary
from beam.analysis._leaderboard.wording import NOUNS
from beam.stats._bootstrap import Design
from beam.stats._t_intervals import Interval, dataset_shares
from beam.stats._weighted import weighted_means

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
