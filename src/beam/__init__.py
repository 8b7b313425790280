"""Rank benchmarked tools and test their differences when the score table has gaps.

Names are imported on first use, so that ``import beam`` is quick.
"""

import importlib
from typing import TYPE_CHECKING, Any

from beam._core.errors import BeamError, BeamWarning, IncompleteMatrixError
from beam._core.version import VERSION

if TYPE_CHECKING:
    from beam import cards, mcda, plot, r, stats
    from beam.analysis import (
        Comparison,
        DifficultyReport,
        GapsReport,
        RunResult,
        compare,
        difficulty,
        gaps,
        rank,
    )
    from beam.io import Scores, load_scores
    from beam.publish import bibtex, load_result, methods_text, report, run, table

__version__ = VERSION
__all__ = [
    "BeamError",
    "BeamWarning",
    "Comparison",
    "DifficultyReport",
    "GapsReport",
    "IncompleteMatrixError",
    "RunResult",
    "Scores",
    "bibtex",
    "cards",
    "compare",
    "difficulty",
    "gaps",
    "load_result",
    "load_scores",
    "mcda",
    "methods_text",
    "plot",
    "r",
    "rank",
    "report",
    "run",
    "stats",
    "table",
]

_SUBPACKAGES = ("analysis", "cards", "io", "mcda", "plot", "publish", "r", "stats")
_HOMES = {
    "analysis": (
        "Comparison",
        "DifficultyReport",
        "GapsReport",
        "RunResult",
        "compare",
        "difficulty",
        "gaps",
        "rank",
    ),
    "io": ("Scores", "load_scores"),
    "publish": ("bibtex", "load_result", "methods_text", "report", "run", "table"),
}


def __getattr__(name: str) -> Any:
    if name in _SUBPACKAGES:
        return importlib.import_module(f"beam.{name}")
    for home, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(f"beam.{home}"), name)
    raise AttributeError(f"module 'beam' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
