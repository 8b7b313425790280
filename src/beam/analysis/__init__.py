"""Whole, labelled workflows, from a table to a result with its manifest."""

from beam.analysis._compare import compare
from beam.analysis._comparison import Comparison, Omnibus
from beam.analysis._difficulty import DifficultyReport, difficulty
from beam.analysis._gaps import GapsReport, gaps
from beam.analysis._metric_gaps import MetricGaps
from beam.analysis._rank import RunResult, rank
from beam.analysis._sensitivity import Sensitivity

__all__ = [
    "Comparison",
    "DifficultyReport",
    "GapsReport",
    "MetricGaps",
    "Omnibus",
    "RunResult",
    "Sensitivity",
    "compare",
    "difficulty",
    "gaps",
    "rank",
]
