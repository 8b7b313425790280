"""The analyses that beam offers. Each is one folder, whose modules are imported on first use.

docs/contributing.md describes the modules of a folder.
"""

import importlib
import importlib.util
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Analysis:
    """An analysis: its name, its package, and the classes of its result, the main one first."""

    name: str
    package: str
    classes: tuple[str, ...]

    def _member(self, module: str, name: str) -> Any:
        return getattr(importlib.import_module(f"{self.package}.{module}"), name)

    @property
    def summary(self) -> str:
        """What the analysis is for, in one sentence."""
        return str(importlib.import_module(self.package).__doc__).splitlines()[0]

    @property
    def options(self) -> Any:
        """The struct that declares the options."""
        return self._member("compute", "Options")

    @property
    def function(self) -> Callable[..., Any]:
        """The public function."""
        return self._member("compute", self.name)

    @property
    def compute(self) -> Callable[..., Any]:
        """The function from prepared data and options to a result."""
        return self._member("compute", "compute")

    def result_class(self, name: str | None = None) -> Any:
        """One of the public classes, by default that of the result itself."""
        return self._member("result", name or self.classes[0])


ANALYSES: dict[str, Analysis] = {}


def register(name: str, package: str, *classes: str) -> None:
    ANALYSES[name] = Analysis(name, package, classes)


register("rank", "beam.analysis._rank", "RunResult", "Sensitivity")
register("leaderboard", "beam.analysis._leaderboard", "Leaderboard")
register("compare", "beam.analysis._compare", "Comparison", "Omnibus")
register("bayes", "beam.analysis._bayes", "BayesComparison")
register("power", "beam.analysis._power", "Power")
register("robustness", "beam.analysis._robustness", "Robustness")
register("results", "beam.analysis._results", "ResultsTable")
register("gaps", "beam.analysis._gaps", "GapsReport", "MetricGaps")
register("plan", "beam.analysis._plan", "RunPlan")
register("difficulty", "beam.analysis._difficulty", "DifficultyReport")
register("heterogeneity", "beam.analysis._heterogeneity", "Heterogeneity")
register("agreement", "beam.analysis._agreement", "Agreement")
