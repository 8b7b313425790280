"""R code that recomputes the result of `leaderboard`.

The script defines `estimate(i, d)`, the summary of tool i on the datasets d. Tools and pairs then
share it, as they share their formulas in Python.
"""

import numpy as np

from beam._core.errors import collecting
from beam._core.notes import find_note
from beam.analysis._common.r_check import metric_values, write_blocks, write_scores
from beam.analysis._leaderboard.result import Leaderboard
from beam.analysis._leaderboard.sample import BY_RANKS, Sample, make_sample, positions
from beam.analysis._present import check_in_r
from beam.analysis._stats import r_check as stats_check
from beam.data._scaling import UNIT_SCALES
from beam.r._literals import literal, string
from beam.r._source import Source
from beam.stats._elo import BASE, added_ties

_MOST_PAIR_CELLS = 100_000  # pairs times datasets, which R gets through in seconds
_MEAN = "weighted.mean(means[i, d], w[d])"
_ESTIMATES = {
    "mean": _MEAN,
    "solved": _MEAN,
    "median": "weighted_median(means[i, d], w[d])",
    "iqm": "interquartile_mean(cells[i, d], w[d])",
    "geometric_mean": "exp(weighted.mean(log(means[i, d] + shift), w[d])) - shift",
}
_RELATIVE = "Map(`/`, cells[{0}, d], means[{0}, d] + shift)"
_RUNS = "prop.table(w[d]), overlap, level)"
_SIZE = {
    "datasets": "effective_size(w[d], unit[d])",
    "runs": "1 / sum(prop.table(w[d])^2 / pmin(lengths(cells[i, d]), lengths(cells[{0}, d])))",
}
_DISCORDANT = {
    "datasets": "sum(rowsum(w[d] * (means[i, d] - means[j, d]), unit[d])^2 / "
    "rowsum(w[d], unit[d])) / sum(w[d])",
    "runs": "weighted.mean(means[i, d] + means[j, d] - 2 * means[i, d] * means[j, d], w[d])",
}
# The ends of the interval of tool i, and of the difference of tools i and j, on the datasets d.
_OF_TOOLS = {
    "t": "t_over_datasets(means[i, d], w[d], unit[d], level)",
    "log_t": "exp(t_over_datasets(log(means[i, d] + shift), w[d], unit[d], level)) - shift",
    "welch": f"t_over_runs(estimate(i, d), cells[i, d], {_RUNS}",
    "log_welch": f"exp(t_over_runs(log(estimate(i, d) + shift), {_RELATIVE.format('i')}, {_RUNS})"
    " - shift",
    "wilson": "wilson_interval(estimate(i, d), {size}, level)",
}
_OF_PAIRS = {
    "t": "t_over_datasets(means[i, d] - means[j, d], w[d], unit[d], level)",
    "welch": f"t_over_paired_runs(difference(i, j, d), cells[i, d], cells[j, d], {_RUNS}",
    "log_welch": "t_over_paired_runs(difference(i, j, d),\n"
    f"  lapply({_RELATIVE.format('i')}, `*`, estimate(i, d) + shift),\n"
    f"  lapply({_RELATIVE.format('j')}, `*`, estimate(j, d) + shift), {_RUNS}",
    "agresti_min": "adjusted_wald_interval(difference(i, j, d), {discordant}, {size}, level)",
}


def _write_runs(result: Leaderboard, source: Source) -> str:
    """Leave the runs that count in `r`, and return the code for their table of all cells."""
    data, card = result.prepared, result.prepared.metric.card
    source.add("r <- runs_of(1)")
    if result.statistic == "solved":
        unsolved = 'r$status != "not_applicable"' if data.missing_last else "has_failed(r)"
        source.add(
            f'r <- r[r$status == "ok" | {unsolved}, ]',
            'r$value <- as.numeric(r$status == "ok")',
            "r$last <- FALSE",
        )
        return "cell_means(r, FALSE)"
    if card.polarity == "target_value":
        source.add(f"r$value <- round_12(abs(r$value - {literal(card.target)}))")
    source.add(f"r <- r[{'!is.na(r$value)' if result.uses_numbers else 'is_observed(r)'}, ]")
    return "cell_means(r)" if card.polarity == "target_value" else metric_values(card, 0)


def _write_sample(result: Leaderboard, sample: Sample, source: Source) -> None:
    """Leave `means`, `cells`, `merits`, `w` and `unit` for the part of the table that was used."""
    blocks, options = sample.blocks, result.options
    source.add(f"used <- list({literal(result.tool_names)}, {literal(result.dataset_names)})")
    if result.statistic in BY_RANKS:
        write_blocks(result, blocks, source)
        source.add("x <- x[match(used[[1]], rownames(x)), , drop = FALSE]")
    source.add(
        f"means <- {_write_runs(result, source)}",
        "means <- means[match(used[[1]], rownames(means)), match(used[[2]], colnames(means)), "
        "drop = FALSE]",
        "filling <- means * NA",
    )
    filled = find_note(result.warnings, "gaps_last") is not None
    if filled:
        zero = not result.uses_numbers or options.scale in UNIT_SCALES
        worst = f"apply(means, 2, {'min' if blocks.higher_is_better else 'max'}, na.rm = TRUE)"
        source.add(
            f"filling[] <- ifelse(is.na(means), {0 if zero else worst + '[col(means)]'}, NA)",
            "means[is.na(means)] <- filling[is.na(means)]",
        )
    sign, datasets = (
        "" if blocks.higher_is_better else "-",
        positions(result.dataset_names, blocks.datasets),
    )
    source.add(
        "cells <- split_cells(r, r$value, filling)",
        f"merits <- split_cells(r, ifelse(r$last, -Inf, {sign}round_12(r$value)), filling - Inf)",
        f"w <- {literal(sample.design.weights[datasets])}",
        f"unit <- {literal(sample.design.units[datasets] + 1)}",
        f"level <- {options.level!r}; shift <- {literal(options.shift)}; "
        f"overlap <- {literal(options.test_fraction or 0.0)} / (1 - "
        f"{literal(options.test_fraction or 0.0)})",
        "shared <- function(i, j = i) which(lengths(cells[i, ]) > 0 & lengths(cells[j, ]) > 0)",
    )


def _estimate(result: Leaderboard, sample: Sample, source: Source) -> str | None:
    """The code for the summary of tool i on the datasets d, if R can find it."""
    if result.statistic not in BY_RANKS:
        return _ESTIMATES[result.statistic]
    k, reference = len(result.tool_names), result.options.reference
    if result.statistic == "win_rate":
        if not stats_check.has_one_fit(sample.blocks):
            source.skip(
                "the win rates, since glm's answer is arbitrary where no wins order a pair."
            )
            return None
        source.add(f"fitted <- ({k} - weighted_mean_ranks(x, w)) / {k - 1}")
        return "fitted[i]"
    ties = added_ties(k) if find_note(result.warnings, "unbounded_ratings") else 0.0
    source.add(f"fitted <- 400 / log(10) * log_strengths(x, w, {literal(ties)})")
    anchor = (
        f" - fitted[tolower(used[[1]]) == tolower({string(reference)})][1]"
        if isinstance(reference, str)
        else ""
    )
    return f"{BASE} + fitted[i]{anchor}"


def _tolerance(result: Leaderboard, sample: Sample) -> float:
    if result.statistic in BY_RANKS:
        return 1e-4 if result.statistic == "elo" else 1e-6  # that of glm
    size = (
        np.nanmax(abs(sample.table)) if result.statistic == "mean" else abs(result.estimates).max()
    )
    return float(f"{1e-10 * (size + abs(result.options.shift)):.0e}")


def _check_tools(result: Leaderboard, source: Source, tolerance: float) -> None:
    each = "sapply(seq_len(nrow(means)), function(i) {{ d <- shared(i); {} }})"
    source.check(
        "estimate", result.estimates, each.format("estimate(i, d)"), 1e-10, tolerance, "used[[1]]"
    )
    if not (ends := _OF_TOOLS.get(result.interval_method)):
        source.skip("the bootstrap intervals, which rest on beam's random draws.")
        return
    source.add(f"ends <- {each.format(ends.format(size=_SIZE[result.options.over].format('i')))}")
    for row, name in enumerate(("lower", "upper"), 1):
        source.check(
            f"{name} end", getattr(result, name), f"ends[{row}, ]", 1e-9, tolerance, "used[[1]]"
        )


def _check_pairs(result: Leaderboard, source: Source, tolerance: float | None) -> None:
    pairs, over = result.pairs, result.options.over
    most = max(len(result.tool_names) - 1, _MOST_PAIR_CELLS // len(result.dataset_names))
    rows = np.flatnonzero(pairs.n_datasets)[:most]
    if len(rows) < np.count_nonzero(pairs.n_datasets):
        source.skip(f"the pairs after the first {most:,}.")
    if not len(rows):
        return
    source.add(
        f"pairs <- cbind({literal(pairs.first[rows] + 1)}, {literal(pairs.second[rows] + 1)})",
        "each_pair <- function(f) mapply(function(i, j) f(i, j, shared(i, j)), pairs[, 1], "
        "pairs[, 2])",
    )
    labels = "pair_names(means, pairs)"
    chances = (
        "each_pair(function(i, j, d) probability_of_improvement(merits[i, d], merits[j, d], w[d]))"
    )
    source.check(
        "probability of improvement",
        pairs.probability_of_improvement[rows],
        chances,
        0,
        1e-12,
        labels,
    )
    if tolerance is None:
        return
    source.add("difference <- function(i, j, d) estimate(i, d) - estimate(j, d)")
    source.check(
        "difference", pairs.difference[rows], "each_pair(difference)", 1e-10, tolerance, labels
    )
    if not (ends := _OF_PAIRS.get(result.difference_method)):
        source.skip("the bootstrap intervals of the differences.")
        return
    code = ends.format(size=_SIZE[over].format("j"), discordant=_DISCORDANT[over])
    source.add(f"ends <- each_pair(function(i, j, d) {code})")
    for row, name in enumerate(("lower", "upper"), 1):
        found = getattr(pairs, name)[rows]
        source.check(
            f"{name} end of the difference", found, f"ends[{row}, ]", 1e-9, tolerance, labels
        )


@check_in_r.register
def _(result: Leaderboard, source: Source) -> None:
    write_scores(result, source)
    with collecting():
        sample = make_sample(result.prepared, result.options)
    _write_sample(result, sample, source)
    tolerance = None
    if estimate := _estimate(result, sample, source):
        source.add(f"estimate <- function(i, d) {estimate}")
        _check_tools(result, source, tolerance := _tolerance(result, sample))
    _check_pairs(result, source, tolerance)
