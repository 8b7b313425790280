"""Families of tests that cannot reach alpha whatever the scores, and what could."""

import math
from typing import TYPE_CHECKING

import numpy as np

from beam._core.errors import option
from beam._core.notes import Note
from beam._core.text import listed, plural
from beam._core.types import Floats
from beam._ext.normal_range import NormalRange
from beam.stats._adjust import p_adjust
from beam.stats._caveats import name_of_test

if TYPE_CHECKING:
    from beam.stats._family import Family


def _strictest_level(family: "Family", n_tests: int) -> float:
    """A level that is enough for the smallest of the p-values, whatever the others are."""
    if family.adjust == "none" and family.test != "nemenyi":
        return family.alpha
    return family.alpha / n_tests / (1 + math.log(n_tests) if family.adjust == "by" else 1)


def _test_that_can(family: "Family", n_tests: int) -> str | None:
    """Another test that could be significant on this design. Ranks among many tools say more."""
    blocks, k = family.blocks, family.blocks.k
    if not blocks.has_gaps and family.control is None and family.sides == 2 and k > 2:
        widest = (k - 1) * math.sqrt(12 * blocks.n / (k * (k + 1)))
        if family.test != "nemenyi" and widest >= NormalRange(k).isf(family.alpha):
            return "nemenyi"
    best = family.shared.argmax()
    sizes = blocks.sizes[blocks.present[family.first[best]] & blocks.present[family.second[best]]]
    smallest = family.sides * np.prod(1 / (sizes * (sizes - 1.0)))
    reaches = family.test != "exact_rank_sums" and smallest <= _strictest_level(family, n_tests)
    return "exact_rank_sums" if reaches else None


def _remedies(family: "Family", least: float, n_tests: int) -> dict[str, str]:
    """What would let some pair reach alpha, by a key for programs and in words."""
    found = {}
    if test := _test_that_can(family, n_tests):
        found[test] = f"use {name_of_test(test)}"
    may_have_control = family.control is None and family.test != "nemenyi"
    if may_have_control and least <= _strictest_level(family, family.blocks.k - 1):
        found["control"] = f"compare the tools with one of them ({option('control')})"
    found["datasets"] = "add datasets"
    return found


def power_note(family: "Family", smallest_p: Floats) -> list[Note]:
    """A note if the least p-values that the pairs can get stay above alpha once adjusted."""
    n_tests = int(np.count_nonzero(~np.isnan(smallest_p)))
    if not n_tests or np.nanmax(smallest_p) <= _strictest_level(family, n_tests):
        return []
    hopeless = p_adjust(smallest_p, family.adjust) > family.alpha
    if not (count := int(hopeless.sum())):
        return []
    remedies = {}
    if count == n_tests:
        remedies = _remedies(family, float(np.nanmin(smallest_p)), n_tests)
        text = (
            f"No pair can reach alpha = {family.alpha:g} with so few datasets, whatever the "
            "scores, so finding no difference says nothing. To make it possible, "
            f"{listed(remedies.values(), word='or')}."
        )
    else:
        text = (
            f"{plural(count, 'pair')} of tools {'shares' if count == 1 else 'share'} too few "
            f"datasets to reach alpha = {family.alpha:g}, whatever the scores: "
            f"{family.named(hopeless)}."
        )
    methods = (
        f"{'Here' if count == n_tests else f'For {count:,} of the pairs'} the datasets were too "
        "few for any outcome to be significant, so the absence of a difference is uninformative."
    )
    return [Note("cannot_reach_alpha", text, methods=methods, n_pairs=count, remedies=[*remedies])]
