"""Reading results that were saved as JSON."""

import json
import os
import sys
from typing import Any

from beam._core.documents import check_version
from beam._core.errors import BeamError
from beam._core.files import PathLike, as_path, read_bytes
from beam._core.result import Result
from beam._core.version import RESULT_VERSION
from beam.analysis._stored import restore


def load_result(path: PathLike) -> dict[str, Any]:
    """Read a result that beam saved as JSON, as plain data.

    Every later release reads the files of this one.

    Parameters
    ----------
    path : str or path-like
        The JSON file.

    Returns
    -------
    dict
        The data that the result's ``to_dict()`` gave.

    See Also
    --------
    read_result : Gives the result object in place of plain data.

    Examples
    --------
    >>> import beam, json, pathlib, tempfile
    >>> result = beam.rank([[0.9, 60], [0.8, 5], [0.5, 20]], metrics=["ari", "runtime"])
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = (path := pathlib.Path(folder, "r.json")).write_text(json.dumps(result.to_dict()))
    ...     beam.load_result(path)["top_tool"]
    'tool_2'
    """
    try:
        file = as_path(path, "path")
        # Whatever beam has written must open, so only a stream has a limit.
        data = json.loads(
            read_bytes(file, sys.maxsize) if os.path.isfile(file) else read_bytes(file)
        )
    except (json.JSONDecodeError, UnicodeError, RecursionError) as error:
        raise BeamError(f"{path} is not a JSON file: {error}") from error
    if not isinstance(data, dict) or not {"format_version", "kind"} <= set(data):
        raise BeamError(f"{path} is not a result of beam: it lacks format_version or kind.")
    check_version(data["format_version"], str(path), RESULT_VERSION)
    return data


def read_result(path: PathLike) -> Result | dict[str, Result]:
    """Read a result that beam saved as JSON, as the result object.

    No statistic is computed again, and the input file is not needed, because the JSON holds the
    scores that were used. The object has the same printout, tables, methods text, figures and R
    script as the one that was saved.

    Parameters
    ----------
    path : str or path-like
        The JSON file.

    Returns
    -------
    result or dict
        The result, or a mapping from name to result if the file holds a project. A file without
        scores gives a `StoredResult`, which says what it cannot give.

    Examples
    --------
    >>> import beam, json, pathlib, tempfile
    >>> result = beam.rank([[0.9, 60], [0.8, 5], [0.5, 20]], metrics=["ari", "runtime"])
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = (path := pathlib.Path(folder, "r.json")).write_text(json.dumps(result.to_dict()))
    ...     beam.methods_text(beam.read_result(path)) == beam.methods_text(result)
    True
    """
    data = load_result(path)
    try:
        return restore(data)
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise BeamError(f"{path} is damaged, or was changed by hand: {error!r}.") from error
