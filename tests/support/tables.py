"""Labelled tables and results for the tests of the workflows and of what presents them."""

import functools
from pathlib import Path

import numpy as np

import beam
from beam import mcda, stats

EXAMPLE = Path(beam.__file__).with_name("example")
AWKWARD = ("<b>x</b>", "a_b & 50%", "$x$", "=1+1", '"); x <- ("', "方法", "_[y]\\ #~^{}")
METRICS = ("accuracy", "runtime", "logloss")


def benchmark(tools=AWKWARD, n=12, gaps=0.1, seed=0):
    """Three metrics, on which the first tools are the better ones. A gap takes a whole run."""
    rng = np.random.default_rng(seed)
    quality = np.linspace(1, 0, len(tools))[:, None, None] + rng.normal(0, 0.2, (len(tools), n, 3))
    quality += rng.normal(0, 0.2, (1, n, 1))
    values = np.exp(-quality).round(2) + 0.01
    values[:, :, 0] = (1 / (1 + values[:, :, 0])).round(2)
    values[rng.random((len(tools), n)) < gaps] = np.nan
    return beam.Scores(values, tools, [f"d{b}" for b in range(n)], METRICS)


def one_metric(table, tools=None, metric="m", polarity="higher_is_better"):
    values = np.array(table, float)[:, :, None]
    datasets = [f"d{b + 1}" for b in range(values.shape[1])]
    tools = tools or "ABCDEFGHIJKLMNOPQRST"[: len(values)]
    return beam.Scores(values, list(tools), datasets, [metric], {metric: polarity})


def _matrix(scores):
    return np.nanmean(scores.values, axis=1), [
        "higher_is_better",
        "lower_is_better",
        "lower_is_better",
    ]


def _families(scores):
    return [("_<i>", "=f")[i % 2] for i in range(len(scores.tool_names))]


# One maker for each kind of result; `s` has gaps and `c` has none.
_MAKERS = {
    "rank": lambda s, c: beam.rank(s, n_samples=50),
    "rank by ranks": lambda s, c: beam.rank(
        s, "critic", "vikor", across_datasets="rank", n_samples=50
    ),
    "compare": lambda s, c: beam.compare(c, "accuracy"),
    "compare available": lambda s, c: beam.compare(
        s, "runtime", missing="available", intervals=True, n_resamples=200
    ),
    "compare complete": lambda s, c: beam.compare(s, "accuracy", missing="complete", method="f"),
    "compare worst": lambda s, c: beam.compare(
        s, "logloss", missing="worst", posthoc="conover", adjust="bh"
    ),
    "compare control": lambda s, c: beam.compare(c, "accuracy", control=2),
    "compare two": lambda s, c: beam.compare(
        s.select(tools=[0, 1]), "accuracy", missing="available"
    ),
    "gaps": lambda s, c: beam.gaps(s),
    "gaps of one metric": lambda s, c: beam.gaps(s, "runtime"),
    "difficulty": lambda s, c: beam.difficulty(s, _families(s)),
    "friedman": lambda s, c: stats.friedman(c.table(0), tie_correction=False),
    "permutation": lambda s, c: stats.friedman(c.table(0), method="permutation", n_resamples=99),
    "skillings_mack": lambda s, c: stats.skillings_mack(s.table(0), tie_correction=True),
    "exact_rank_sums": lambda s, c: stats.exact_rank_sums(s.table(0), adjust="hommel"),
    "wilcoxon": lambda s, c: stats.wilcoxon(s.table(0), method="normal", control=0),
    "spearman": lambda s, c: stats.spearman(*s.values[:2, :, 0]),
    "spearman_matrix": lambda s, c: stats.spearman_matrix(s.table(0).T),
    "rank_bounds": lambda s, c: stats.rank_bounds(s.table(0)),
    "rank_intervals": lambda s, c: stats.rank_intervals(s.table(0), n_resamples=200),
    "complete_block": lambda s, c: stats.complete_block(s.table(0)),
    "critical_difference": lambda s, c: mcda.critical_difference(c.table(0)),
    "run": lambda s, c: mcda.run(*_matrix(s), "merec", "comet", tool_names=s.tool_names),
    "leave_one_metric_out": lambda s, c: mcda.leave_one_metric_out(*_matrix(s), [3, 2, 1]),
    "discrimination": lambda s, c: mcda.dataset_discrimination(s.values, _matrix(s)[1]),
    "concordance": lambda s, c: mcda.difficulty_concordance(s.values, _matrix(s)[1], _families(s)),
}
KINDS = tuple(_MAKERS)


@functools.cache
def result(kind, tools=AWKWARD):
    return _MAKERS[kind](benchmark(tools), benchmark(tools, gaps=0))


# The reader's arguments for each table of the external data, and a metric to compare.
REAL = {
    "duo2018.csv": ({}, "ari"),
    "openproblems_batch.csv": ({}, "ari"),
    "ucr_bakeoff.csv.gz": ({}, "accuracy"),
    "as_saved/ucr_datasets_in_rows.csv": (
        {"tools_in": "columns", "metrics": "accuracy"},
        "accuracy",
    ),
    "as_saved/automl_folds.csv": ({"metrics": ["acc", "auc", "logloss"]}, "auc"),
}


def real_results(shared, name):
    options, metric = REAL[name]
    scores = beam.load_scores(shared / "data" / name, **options)
    families = shared / "data" / f"{name.partition('.')[0]}_families.csv"
    return {
        "rank": beam.rank(scores, missing="worst"),
        "compare": beam.compare(scores, metric, missing="available"),
        "gaps": beam.gaps(scores),
        "difficulty": beam.difficulty(scores, families if families.exists() else None),
    }
