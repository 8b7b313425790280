import numpy as np

from beam._core.result import record
from beam._core.table import Table
from beam._core.types import Ints, Names
from beam.analysis._common.facts import data_facts
from beam.analysis._workflow import Workflow


@record
class Firsts(Workflow):
    """The result of `firsts`."""

    tool_names: Names
    counts: Ints

    kind = "firsts"

    def title(self):
        return "First places"

    def summary(self):
        leader = self.tool_names[self.counts.argmax()]
        return [*data_facts(self.prepared), f"No tool is best more often than {leader}."]

    def main_table(self):
        table = Table("First places", {"tool": self.tool_names, "count": self.counts})
        return table.take(np.argsort(-self.counts, kind="stable"))
