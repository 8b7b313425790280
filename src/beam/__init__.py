"""Rank benchmarked tools and test their differences when the score table has gaps.

Names are imported on first use, so that ``import beam`` is quick.
"""

import importlib
import sys
from typing import TYPE_CHECKING, Any

from beam import analysis
from beam._core.errors import BeamError as BeamError
from beam._core.errors import BeamWarning as BeamWarning
from beam._core.errors import IncompleteMatrixError as IncompleteMatrixError
from beam._core.errors import Note as Note
from beam._core.version import VERSION

if TYPE_CHECKING:
    from beam import cards as cards
    from beam import mcda as mcda
    from beam import plot as plot
    from beam import r as r
    from beam import stats as stats
    from beam.analysis import *  # noqa: F403
    from beam.io import *  # noqa: F403
    from beam.publish import *  # noqa: F403

__version__ = VERSION

if "rpytools" in sys.modules:
    # This is R's reticulate, which garbles the text that pandas keeps in Arrow arrays.
    _pandas = importlib.import_module("pandas")
    if _pandas.get_option("mode.string_storage") == "auto":
        _pandas.set_option("mode.string_storage", "python")

_CLASSES = ("BeamError", "BeamWarning", "IncompleteMatrixError", "Note")
_SUBPACKAGES = ("cards", "mcda", "plot", "r", "stats")
_HOMES = {
    "analysis": ("ByGroup",),
    "io": ("Scores", "load_scores"),
    "publish": (
        "StoredResult",
        "bibtex",
        "load_result",
        "methods_text",
        "paper",
        "read_result",
        "report",
        "run",
        "table",
    ),
}


def _homes() -> dict[str, str]:
    """The subpackage of each function and class."""
    homes = {name: home for home, names in _HOMES.items() for name in names}
    for each in analysis.ANALYSES.values():
        homes |= {each.name: "analysis", each.classes[0]: "analysis"}
    return homes


def __getattr__(name: str) -> Any:
    if name == "__all__":
        return sorted([*_CLASSES, *_SUBPACKAGES, *_homes()])
    if name in _SUBPACKAGES or name in _HOMES:
        return importlib.import_module(f"beam.{name}")
    if home := _homes().get(name):
        return getattr(importlib.import_module(f"beam.{home}"), name)
    raise AttributeError(f"module 'beam' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__getattr__("__all__"), "__version__"]
