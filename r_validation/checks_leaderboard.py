"""The summaries and intervals of `leaderboard`, against functions of R's stats package."""

import numpy as np
import pandas as pd

import beam
from beam.stats._bootstrap import Design
from beam.stats._mean_intervals import student
from r_validation.harness import Check, Tolerance


def _case(rng):
    k, n = rng.integers(2, 5), rng.integers(4, 16)
    return {"x": rng.lognormal(size=(k, n)).round(4) + 0.01, "level": rng.choice([0.8, 0.95, 0.99])}


def _board(x, level, **options):
    return beam.leaderboard(x, higher_is_better=True, level=float(level), n_resamples=1, **options)


def _ends(board):
    return np.array([board.lower, board.upper])


def _t(x, level):
    """The t intervals, which a leaderboard then widens by its own draws."""
    best, n = np.argsort(-x.mean(axis=1)), x.shape[1]

    def ends(rows):
        design, sizes = Design(np.ones(n), np.arange(n)), np.full(len(rows), n)
        return np.array(student(rows.mean(axis=1), rows, design, sizes, float(level))[1:])

    return {
        "mean": ends(x),
        "difference": ends(x[best[:1]] - x[best[1]])[:, 0],
        "geometric_mean": np.exp(ends(np.log(x))),
    }


def _solved(x, level):
    tool, dataset = np.indices(x.shape).reshape(2, -1)
    status = np.where(x.ravel() > 1.5, "timeout", "ok")
    frame = pd.DataFrame({"tool": tool, "dataset": dataset, "score": x.ravel(), "status": status})
    return {"solved": _ends(_board(frame, level, summary="solved"))}


CHECKS = [
    Check(
        name="leaderboard_t_intervals",
        reference="t.test, on scores, differences and logarithms",
        package="stats",
        case=_case,
        beam=_t,
        r="""function(x, level) {
          ends <- function(v) c(t.test(v, conf.level = level)$conf.int)
          best <- order(-rowMeans(x))
          list(mean = apply(x, 1, ends), difference = ends(x[best[1], ] - x[best[2], ]),
               geometric_mean = exp(apply(log(x), 1, ends)))
        }""",
        tolerance=Tolerance(1e-10, 1e-12),
        n_cases=40,
    ),
    Check(
        name="leaderboard_share_solved",
        reference="prop.test(correct=FALSE)",
        package="stats",
        case=_case,
        beam=_solved,
        r="""function(x, level) list(solved = sapply(rowSums(x <= 1.5), function(solved) {
          suppressWarnings(prop.test(solved, ncol(x), conf.level = level, correct = FALSE))$conf.int
        }))""",
        tolerance=Tolerance(absolute=1e-12),
        n_cases=15,
    ),
    Check(
        name="leaderboard_interquartile_mean",
        reference="mean(trim=0.25)",
        package="base",
        case=_case,
        beam=lambda x, level: {"iqm": _board(x, level, summary="iqm").estimates},
        r="function(x, level) list(iqm = apply(x, 1, mean, trim = 0.25))",
        tolerance=Tolerance(1e-12),
        n_cases=20,
    ),
]
