"""The figures that the outputs ask for by name."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

from matplotlib.figure import Figure

from beam import plot
from beam._core import checks
from beam._core.errors import BeamError
from beam._core.nouns import Reword
from beam._core.result import BaseResult, Results, named
from beam._core.text import listed
from beam.analysis._stored import StoredResult
from beam.plot._page import rewording, to_bytes

__all__ = ["to_bytes"]

_Draw = Callable[..., Figure]


def find_figure(name: str, options: Mapping[str, Any]) -> _Draw:
    """The function of beam.plot that has this name and takes these options."""
    names = [each for each in dir(plot) if each != plot.caption.__name__]
    draw = getattr(plot, checks.choice(name.replace("-", "_"), names, "The name of a figure"))
    known = list(inspect.signature(draw).parameters)[2:]
    if stray := [key for key in options if key not in known]:
        raise BeamError(f"The figure {name} has no option {stray[0]}. It takes {listed(known)}.")
    return draw


def main_figure(result: BaseResult) -> _Draw:
    for name in result.figures():
        return getattr(plot, name)
    if isinstance(result, StoredResult):
        raise BeamError(result.lacks("figures"))
    raise BeamError(f"A {type(result).__name__} has no figure.")


def drawn(draw: _Draw, results: Results, options: Mapping[str, Any], reword: Reword) -> Figure:
    """The figure of the first of the results that has it."""
    errors = []
    for result in named(results).values():
        try:
            if isinstance(result, StoredResult):
                raise BeamError(result.lacks("figures"))
            with rewording(reword):
                return draw(result, **options)
        except BeamError as error:
            errors.append(error)
    raise BeamError(f"Cannot draw {draw.__name__}. {errors[0]}") from errors[0]
