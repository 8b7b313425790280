"""A check is data, so that the live suite, the replay without R and the docs share one definition.

Every module ``r_validation/checks_*.py`` is picked up. It must import without R, and defines
``CHECKS``, a list of `Check`. For example::

    Check(
        name="row_means",
        reference="rowMeans(na.rm=TRUE)",
        package="base",
        case=lambda rng: {"x": rng.normal(size=(3, 4)), "skip": True},
        beam=lambda x, skip: {"mean": np.nanmean(x, axis=1)},
        r="function(x, skip) list(mean = rowMeans(x, na.rm = skip))",
        tolerance=Tolerance(absolute=1e-14),
    )

A case is a dict of arguments, which both sides receive by name. An array keeps its shape in R, and
NaN becomes NA. Numbers, booleans, strings and lists of one of these become vectors; None is NULL.
Both sides return the same named quantities: numbers, booleans or arrays of them. Shapes (apart from
axes of length 1), NaN patterns and infinities must match exactly.

``python -m pytest r_validation`` runs every case against R. ``python -m r_validation.regenerate``
rewrites docs/validation.md and the subset in r_validation/stored that tests/ replays. Given the
names of modules, such as ``checks_pairwise``, it rewrites only their stored values.
"""

import importlib
import warnings
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from beam import BeamWarning


@dataclass(frozen=True)
class Tolerance:
    """Two numbers agree if they are within `absolute`, or within `relative` of the reference."""

    relative: float = 0.0
    absolute: float = 0.0

    def __str__(self):
        parts = (("rel", self.relative), ("abs", self.absolute))
        return " or ".join(f"{kind} {size:g}" for kind, size in parts if size) or "exact"


@dataclass(frozen=True)
class Check:
    """One statistic against one R reference."""

    name: str  # unique; it also seeds the cases
    reference: str  # the R function
    package: str  # the R package that provides it, whose version the docs show
    case: Callable[[np.random.Generator], dict]
    beam: Callable[..., Mapping]
    r: str  # the source of an R function that returns a named list
    tolerance: Tolerance | Mapping[str, Tolerance]  # one for all, or one for each quantity
    n_cases: int = 100
    note: str = ""  # Markdown: where beam differs from R on purpose
    own_code: bool = False  # whether the R side is a formula written here, not a function of R
    row: str = ""  # its row in the docs, if that is not the name up to the first comma

    @property
    def against_own_code(self):
        """Whether the reference is R code of this project, and so no independent authority."""
        return self.own_code or self.package == "base"

    def cases(self):
        key = zlib.crc32(self.name.encode())
        return (self.case(np.random.default_rng([key, i])) for i in range(self.n_cases))

    def tolerance_of(self, quantity):
        return self.tolerance if isinstance(self.tolerance, Tolerance) else self.tolerance[quantity]

    def verify(self, case, expected, label=""):
        """Assert that beam agrees with R on a case, and return each quantity's largest error."""
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", BeamWarning)
            found = self.beam(**case)
        if not expected or set(found) != set(expected):
            raise AssertionError(f"{self.name}: beam gives {set(found)}, R {set(expected)}")
        return {
            name: largest_error(
                found[name], expected[name], self.tolerance_of(name), f"{self.name} {label}, {name}"
            )
            for name in expected
        }


def largest_error(found, expected, tolerance, label):
    """Assert agreement. The error is relative where that tolerance governs, else absolute."""
    found, expected = (np.squeeze(np.asarray(side, float)) for side in (found, expected))
    if found.shape != expected.shape:
        raise AssertionError(f"{label}: shape {found.shape}, but R has {expected.shape}")
    finite = np.isfinite(expected) & np.isfinite(found)
    if not np.array_equal(found[~finite], expected[~finite], equal_nan=True):
        raise AssertionError(f"{label}: NaN or Inf differ:\n{found}\nR has\n{expected}")
    found, expected = found[finite], expected[finite]
    error, allowed = abs(found - expected), tolerance.relative * abs(expected)
    if (wrong := error > np.maximum(allowed, tolerance.absolute)).any():
        raise AssertionError(
            f"{label}: {found[wrong][:5].tolist()}, but R has {expected[wrong][:5].tolist()} "
            f"({tolerance})"
        )
    if tolerance.relative:
        governed = allowed > tolerance.absolute
        error = error[governed] / abs(expected[governed])
    return float(error.max(initial=0))


def run_live(check, r):
    """Yield each case with R's answer and beam's errors; `r` is a `session.Session`."""
    function = r.function(check.r)
    informative = False
    for i, case in enumerate(check.cases()):
        expected = function(**case)
        informative = informative or any(np.isfinite(v).any() for v in expected.values())
        yield case, expected, check.verify(case, expected, f"case {i}")
    if not informative:
        raise AssertionError(f"{check.name}: R gave no finite number in any case")


def modules():
    """The modules that define checks, those of beam.mcda last."""
    names = sorted(path.stem for path in Path(__file__).parent.glob("checks_*.py"))
    names.sort(key=lambda name: "mcda" in name)
    return [importlib.import_module(f"r_validation.{name}") for name in names]


def all_checks():
    checks = [check for module in modules() for check in module.CHECKS]
    if len({check.name for check in checks}) < len(checks):
        raise ValueError("Two checks have the same name.")
    return checks
