"""The files of known programs. Each module recognises its own by their keys, and guesses nothing.

A reader returns None for a file that is not its own.
"""

from beam.io._producers import google_benchmark, inspect_ai, lm_eval, mteb, trackers, tsml

JSON_READERS = (
    lm_eval.results,
    lm_eval.samples,
    inspect_ai.log,
    mteb.task_result,
    google_benchmark.report,
)
TABLE_READERS = (
    trackers.mlflow,
    trackers.optuna,
    trackers.wandb,
    tsml.resamples,
    google_benchmark.table,
)
