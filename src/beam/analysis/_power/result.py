"""The result of `power`, with its words and its check in R."""

import numpy as np

from beam._core.result import describe, record
from beam._core.table import Table
from beam._core.text import listed, number, plural
from beam._core.types import Floats, Ints, Names
from beam.analysis._verdicts import design_for
from beam.data._wording import data_facts, data_sentences
from beam.data._workflow import Workflow
from beam.r._checks import r_check
from beam.r._source import Check

_PRINTED_PAIRS, _CHECKED_CELLS = 20, 1_000_000


def _span(values: Floats, digits: int) -> str:
    ends = (np.nanmin(values), np.nanmax(values))
    return listed(
        dict.fromkeys(number(x, digits) if digits else f"{x:,.0f}" for x in ends), word="to"
    )


@record
class Power(Workflow):
    """The result of `power`. Its arrays have one entry for each pair of tools.

    Attributes
    ----------
    tool_names : tuple of str
        The tools.
    first, second : ndarray
        The indices of the two tools.
    n : ndarray
        The number of items or datasets that both have.
    standard_error : ndarray
        That of their mean difference. It is NaN if they differ too rarely, or always by as much.
    detectable : ndarray
        The smallest difference that is found with the given power.
    needed : ndarray
        The number of items or datasets that `difference` needs, or NaN if none was given.
    n_units : int
        The number of independent items, clusters, datasets or groups.
    """

    tool_names: Names
    first: Ints
    second: Ints
    n: Ints
    standard_error: Floats
    detectable: Floats
    needed: Floats
    n_units: int

    kind = "power"

    def title(self) -> str:
        return f"Detectable differences in {self.prepared.metric.id}"

    def facts(self) -> list[str]:
        facts = data_facts(self.prepared, numbers=True)
        if self.n_units < self.n.max():
            facts.append(f"independent units: {plural(self.n_units, 'group')} of datasets")
        if self.prepared.gaps.any():
            facts.append("gaps: each pair is taken on the datasets that both tools have")
        if count := int(np.isnan(self.standard_error).sum()):
            facts.append(
                f"{plural(count, 'pair has', 'pairs have')} no standard error: too few of the "
                "differences vary."
            )
        return facts

    def findings(self) -> list[str]:
        if np.isnan(self.detectable).all():
            return ["No power can be estimated, because the tools differ too rarely or too evenly."]
        options = self.options
        varies = ", depending on the pair" if len(self.first) > 1 else ""
        lines = [
            f"A test of one pair at alpha = {options.alpha:g} detects a difference of about "
            f"{_span(self.detectable, 2)} with {100 * options.power:g}% power{varies}."
        ]
        if options.difference:
            size = _span(self.needed, 0)
            lines.append(f"A difference of {options.difference:g} needs about {size} datasets.")
        return lines

    def figures(self) -> list[str]:
        return ["power"]

    def main_table(self) -> Table:
        names = np.array(self.tool_names, object)
        columns = {"tool_a": names[self.first], "tool_b": names[self.second], "n": self.n}
        columns |= {x: getattr(self, x) for x in ("standard_error", "detectable", "needed")}
        return Table("Pairs", columns)

    def tables(self) -> list[Table]:
        table = self.main_table()
        shown = {x: y for x, y in table.columns.items() if x != "needed" or self.options.difference}
        return (
            [Table(table.title, shown, headings={x: x.title() for x in ("detectable", "needed")})]
            if len(table) <= _PRINTED_PAIRS
            else []
        )


@describe.register
def _(result: Power) -> list[str]:
    options = result.options
    groups = ", allowing for related datasets" if result.n_units < result.n.max() else ""
    return [
        *data_sentences(result, numbers=True),
        f"The difference that a two-sided test of one pair detects at alpha = {options.alpha:g} "
        f"with {100 * options.power:g}% power was found from quantiles of the t or the normal "
        f"distribution and the standard error of the pair's mean difference on the datasets "
        f"that both had{groups}.",
    ]


@r_check.register
def _(result: Power) -> Check:
    options, datasets = result.options, result.scores.dataset_names
    design = design_for(result.prepared, datasets, options.dataset_groups)
    rows = slice(max(_CHECKED_CELLS // len(datasets), 1))
    values = {x: getattr(result, x)[rows] for x in ("standard_error", "detectable", "needed")}
    values |= {"first": result.first[rows] + 1, "second": result.second[rows] + 1}
    return Check(
        "check_power",
        values
        | {
            "weights": design.weights,
            "units": design.units + 1,
            "alpha": options.alpha,
            "power": options.power,
            "difference": options.difference or np.nan,
            "n_pairs": len(result.first),
            "binary": result.prepared.metric.is_binary,
        },
    )
