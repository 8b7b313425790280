"""Figures of results.

Each function takes a result and, if you like, a matplotlib `ax`, and returns the Figure; save it
with ``figure.savefig("name.pdf")``. Without `ax`, the figure sizes itself to its labels.
"""

from beam.plot._critical_difference import critical_difference
from beam.plot._datasets import coverage, difficulty, discrimination
from beam.plot._pairs import pairwise, rank_intervals
from beam.plot._ranking import ranking, smaa

__all__ = [
    "coverage",
    "critical_difference",
    "difficulty",
    "discrimination",
    "pairwise",
    "rank_intervals",
    "ranking",
    "smaa",
]
