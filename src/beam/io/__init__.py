"""Score tables: the `Scores` container, and the reader of files and data frames."""

from beam.io._load import load_scores
from beam.io._scores import Scores

__all__ = ["Scores", "load_scores"]
