"""Whole, labelled analyses, from a table to a result with its manifest."""

import importlib
from typing import TYPE_CHECKING, Any

from beam._core.registry import ANALYSES

if TYPE_CHECKING:  # Editors and type checkers cannot read the registry.
    from beam.analysis._agreement.compute import agreement as agreement
    from beam.analysis._agreement.result import Agreement as Agreement
    from beam.analysis._bayes.compute import bayes as bayes
    from beam.analysis._bayes.result import BayesComparison as BayesComparison
    from beam.analysis._by_group.result import ByGroup as ByGroup
    from beam.analysis._compare.compute import compare as compare
    from beam.analysis._compare.result import Comparison as Comparison
    from beam.analysis._difficulty.compute import difficulty as difficulty
    from beam.analysis._difficulty.result import DifficultyReport as DifficultyReport
    from beam.analysis._gaps.compute import gaps as gaps
    from beam.analysis._gaps.result import GapsReport as GapsReport
    from beam.analysis._heterogeneity.compute import heterogeneity as heterogeneity
    from beam.analysis._heterogeneity.result import Heterogeneity as Heterogeneity
    from beam.analysis._leaderboard.compute import leaderboard as leaderboard
    from beam.analysis._leaderboard.result import Leaderboard as Leaderboard
    from beam.analysis._plan.compute import plan as plan
    from beam.analysis._plan.result import RunPlan as RunPlan
    from beam.analysis._power.compute import power as power
    from beam.analysis._power.result import Power as Power
    from beam.analysis._rank.compute import rank as rank
    from beam.analysis._rank.result import RunResult as RunResult
    from beam.analysis._results.compute import results as results
    from beam.analysis._results.result import ResultsTable as ResultsTable
    from beam.analysis._robustness.compute import robustness as robustness
    from beam.analysis._robustness.result import Robustness as Robustness


def __dir__() -> list[str]:
    names = (name for each in ANALYSES.values() for name in (each.name, *each.classes))
    return sorted(["ByGroup", *names])


def __getattr__(name: str) -> Any:
    if name == "__all__":
        return __dir__()
    if name == "ByGroup":
        return importlib.import_module("beam.analysis._by_group.result").ByGroup
    for each in ANALYSES.values():
        if name == each.name:
            return each.function
        if name in each.classes:
            return each.result_class(name)
    raise AttributeError(f"module 'beam.analysis' has no attribute {name!r}")
