"""Tables of runs, typed in or drawn at random."""

import io

import numpy as np
import pandas as pd

import beam


def typed(text, **options):
    """Scores from a table in which " / " ends a row."""
    return beam.load_scores(io.StringIO(text.replace(" / ", "\n")), **options)


def random_runs(seed, k=4, n=5, r=3, failed=0.15, missing=0.1, limits=(100,), metrics=("runtime",)):
    """A long data frame with ties, failures, blank rows and absent rows. Tool A always finishes."""
    rng = np.random.default_rng(seed)
    index = pd.MultiIndex.from_product(
        [list("ABCDEFGH"[:k]), [f"d{d}" for d in range(n)], range(r)],
        names=["tool", "dataset", "fold"],
    )
    frame = index.to_frame(index=False)
    for metric in metrics:
        frame[metric] = rng.integers(1, 10, len(frame)) / (1 if metric == "runtime" else 10)
    frame["limit"] = np.repeat(rng.choice(limits, k), n * r)
    frame.loc[frame.tool == "A", "limit"] = max(limits)
    fate = np.where(frame.tool == "A", 1, rng.random(len(frame)))
    frame["status"] = np.where(fate < failed, rng.choice(["timeout", "crash"], len(frame)), "ok")
    if "runtime" in metrics:
        frame.loc[frame.runtime > frame.limit, "status"] = "timeout"
    lost = (fate >= failed) & (fate < failed + missing)
    frame.loc[lost, "status"] = "not run"
    frame.loc[frame.status != "ok", list(metrics)] = np.nan
    return frame[~lost | (rng.random(len(frame)) < 0.5)]


def loaded(frame, **options):
    return beam.load_scores(frame, limit="limit" if "limit" in frame else None, **options)


def remark(result, code):
    """What a result said of a step that it took."""
    (found,) = (each for each in result.remarks if each.code == code)
    return found
