import numpy as np

from beam._core.result import describe, record
from beam._core.table import Table
from beam._core.text import cite
from beam._core.types import Ints, Names
from beam.data._wording import data_facts, data_sentences
from beam.data._workflow import Workflow
from beam.r._checks import r_check
from beam.r._source import Check


@record
class Firsts(Workflow):
    """The result of `firsts`."""

    tool_names: Names
    counts: Ints

    kind = "firsts"

    def title(self):
        return "First places"

    def facts(self):
        return data_facts(self.prepared)

    def findings(self):
        return [f"No tool is best more often than {self.tool_names[self.counts.argmax()]}."]

    def figures(self):
        return ["firsts"]

    def main_table(self):
        table = Table("First places", {"tool": self.tool_names, "count": self.counts})
        return table.take(np.argsort(-self.counts, kind="stable"))


@describe.register
def _(result: Firsts):
    return [*data_sentences(result), f"First places were counted{cite('beam')}."]


@r_check.register
def _(result: Firsts):
    return Check("check_firsts", {"margin": result.options.margin, "counts": result.counts})
