"""From result to paper: methods text, references, tables and the HTML report."""

from beam.publish._methods import bibtex, methods_text
from beam.publish._outputs import load_result, report, run
from beam.publish._tables import table

__all__ = ["bibtex", "load_result", "methods_text", "report", "run", "table"]
