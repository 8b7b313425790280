"""Running a beam.yaml, and reading the results that were saved."""

import json
import os
import sys
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from beam._core.errors import BeamError, collecting, spelling, warn
from beam._core.files import PathLike, as_path, read_bytes
from beam._core.result import BaseResult
from beam._core.version import RESULT_VERSION
from beam._core.yaml_files import check_version, convert
from beam.analysis._stored import restore
from beam.data._workflow import Workflow
from beam.publish._folder import write_project
from beam.publish._outputs import Job, Outputs, Style, all_warnings, check_jobs, rendered


def run_file(
    path: Path,
    content: bytes | None = None,
    source: Path | None = None,
    refused: dict[str, BeamError] | None = None,
) -> tuple[Workflow | dict[str, Workflow], list[Job], Style]:
    """The results that a beam.yaml describes, the files that it asks for, and their style.

    `content` and `source` stand in for the file and its input, if these are not yet written.
    """
    from beam.analysis._project import read_project, run_project

    with spelling("yaml"), collecting():
        project = read_project(path, content)
        shared = convert(project.outputs or {}, Outputs, f"{path}, outputs")
        own = {
            name: convert(step.outputs or {}, Outputs, f"{path}, outputs of {name}")
            for name, step in project.steps.items()
        }
        if not all(x.store_scores for x in own.values()):  # The analyses share their scores.
            shared = msgspec.structs.replace(shared, store_scores=False)
        own = {name: x.inheriting(shared) for name, x in own.items()}

        def jobs(whole: Any, results: Mapping[str, Any]) -> list[Job]:
            parts = (job for name in own for job in own[name].jobs(results[name], path.parent))
            return [*shared.jobs(whole, path.parent), *parts]

        sources = project.source if isinstance(project.source, list) else [project.source]
        check_jobs(jobs(None, defaultdict(lambda: None)), [path, *sources], folders=True)
        results = run_project(replace(project, source=source or project.source), refused)
    if refused:
        return results, [], shared
    whole = results["rank"] if project.single else results
    return whole, jobs(whole, results), shared


def run(path: PathLike = "beam.yaml") -> Workflow | dict[str, Workflow]:
    """Run the analyses that a beam.yaml describes, and write its outputs.

    The input is read once. The outputs are all written, or none of them is.

    Parameters
    ----------
    path : str or path-like, default "beam.yaml"
        The project file. The paths in it are relative to it.

    Returns
    -------
    dict or RunResult
        For a file with `analyses`, a mapping from the name of each to its result. A file without
        them describes one ranking, which is returned.

    Examples
    --------
    >>> import beam, pathlib, tempfile
    >>> text = "inputs: {scores: s.csv}\\nanalyses: {best: {kind: rank, weights: [3, 1]}}"
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = pathlib.Path(folder, "s.csv").write_text("tool,ari,runtime\\nA,0.9,60\\nB,0.8,5")
    ...     _ = (path := pathlib.Path(folder, "beam.yaml")).write_text(text)
    ...     beam.run(path)["best"].top_tool
    'A'
    """
    result, jobs, _ = run_file(file := as_path(path, "path"))
    write_project(file.parent, rendered(jobs))
    warn(all_warnings(result))
    return result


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


def read_result(path: PathLike) -> BaseResult | dict[str, BaseResult]:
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
