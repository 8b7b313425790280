"""Figures of results.

Each function takes a result and returns a matplotlib Figure, which ``figure.savefig("name.pdf")``
saves. All of them also take `ax`, `width`, `top` and `title`. `caption` gives a figure's caption.
"""

import importlib.util
from collections.abc import Callable
from typing import Any

from beam._core.registry import ANALYSES
from beam.plot._page import caption


def _functions() -> dict[str, Callable[..., Any]]:
    """The shared figures and those in the folders of the analyses, by name."""
    folders = [*(each.package for each in ANALYSES.values()), "beam.analysis._by_group"]
    paths = ["beam.plot._coverage", "beam.plot._ranks", *(f"{x}.figures" for x in folders)]
    modules = (importlib.import_module(path) for path in paths if importlib.util.find_spec(path))
    return {x.__name__: x for m in modules for x in vars(m).values() if hasattr(x, "is_figure")}


def __dir__() -> list[str]:
    return sorted([*_functions(), caption.__name__])


def __getattr__(name: str) -> Any:
    if name == "__all__":
        return __dir__()
    if not name.startswith("_") and (function := _functions().get(name)):
        return function
    raise AttributeError(f"module 'beam.plot' has no attribute {name!r}")
