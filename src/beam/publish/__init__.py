"""From result to paper: methods text, references, tables and the HTML report."""

from beam.analysis._stored import StoredResult
from beam.publish._methods import bibtex, methods_text
from beam.publish._outputs import report
from beam.publish._paper import paper
from beam.publish._project import load_result, read_result, run
from beam.publish._tables import table

__all__ = [
    "StoredResult",
    "bibtex",
    "load_result",
    "methods_text",
    "paper",
    "read_result",
    "report",
    "run",
    "table",
]
