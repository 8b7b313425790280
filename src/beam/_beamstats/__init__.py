"""The Python half of the R package beamstats, whose R half is in r-package/.

reticulate's own conversions lose names, logical NA and 64-bit integers. So the two halves exchange
only plain descriptions of R objects: `arguments` reads them, and `values` writes them.
"""

import operator
from collections.abc import Callable, Mapping
from typing import Any

import beam
from beam._beamstats import extras
from beam._beamstats.arguments import python_arguments, reader_arguments
from beam._beamstats.values import note_object, r_value, transported
from beam._core.errors import BeamError, collecting, spelling
from beam._core.registry import ANALYSES
from beam.r._objects import r_object

# The version of the descriptions. The R half refuses any other than its own.
PROTOCOL = 3


def _run(name: str, given: Mapping[str, Any]) -> Any:
    function: Callable[..., Any] = (
        getattr(extras, name) if name in extras.__all__ else operator.attrgetter(name)(beam)
    )
    if name in ANALYSES and (reading := reader_arguments(name, given)):
        own = {key: node for key, node in given.items() if key not in reading.values()}
        shared = {"source": given["scores"], "cards": given.get("cards")}
        with collecting():  # The analysis gives the reader's warnings.
            scores = _run("load_scores", shared | {x: given[key] for x, key in reading.items()})
        given = own | {"scores": {"mode": "python", "value": scores}}
    return function(**python_arguments(name, function, given, _run))


def call(name: str, given: Mapping[str, Any]) -> dict[str, Any]:
    """Call the function `beam.NAME` for R. The answer is a list of value, notes and error."""
    answer: dict[str, object] = {}
    with spelling("r"), collecting() as notes:
        try:
            value = _run(name, given or {})
            with collecting():  # Presenting a result may repeat steps that have warned already.
                answer["value"] = r_value(value)
        except BeamError as error:
            answer["error"] = {"message": str(error), "type": type(error).__name__}
    answer["notes"] = {str(i): note_object(note) for i, note in enumerate(notes)}
    return transported(r_object(answer))
