"""What the rank correlations share: their input, their caveats and their printouts."""

from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from beam._core import checks, foreign, limits
from beam._core.arrays import as_floats, as_matrix
from beam._core.errors import BeamError, Note
from beam._core.result import BaseResult
from beam._core.table import Table
from beam._core.text import listed, plural
from beam._core.types import Floats, Ints, Names
from beam.stats._htest import HTest


class CorrelationTest(HTest):
    """A test of two variables. `coefficient` is the name of the attribute with the correlation."""

    coefficient: ClassVar[str]
    if TYPE_CHECKING:
        n: int
        alternative: str
        variables: Floats

    def data_text(self) -> str:
        dropped = self.variables.shape[1] - self.n
        gaps = f" ({dropped:,} with a gap left out)" if dropped else ""
        return f"{plural(self.n, 'pair')}{gaps}; alternative: {self.alternative}"

    def estimates(self) -> dict[str, float]:
        return {self.coefficient: getattr(self, self.coefficient)}

    def tables(self) -> list[Table]:
        return []


class CorrelationMatrix(BaseResult):
    """The correlations of all pairs of variables, in the attribute that `coefficient` names."""

    coefficient: ClassVar[str]
    _approximation: ClassVar[str]
    if TYPE_CHECKING:
        n: Ints
        names: Names
        variables: Floats

        @property
        def p_value(self) -> Floats: ...

    def facts(self) -> list[str]:
        p, n = self.variables.shape
        return [
            (
                f"data: {plural(p, 'variable')} on {plural(n, 'row')}; each pair is ranked "
                "afresh on the rows that it shares"
            ),
            (f"p-values: two-sided, {self._approximation} approximation, not adjusted"),
        ]

    def main_table(self) -> Table:
        pairs = i, j = np.triu_indices(len(self.names), 1)
        names, values = np.array(self.names, dtype=object), getattr(self, self.coefficient)
        columns = {"x": names[i], "y": names[j], self.coefficient: values[pairs]}
        columns |= {"n": self.n[pairs], "p_value": self.p_value[pairs]}
        return Table("Pairs", columns, {"tau": "Tau"})

    def _exported(self) -> dict[str, Any]:
        return {**super()._exported(), "p_value": self.p_value}


def read_two(x: Any, y: Any) -> Floats:
    """Two variables as the rows of one array. Two pandas Series are joined by their index."""
    both_series = foreign.is_pandas(x, "Series") and foreign.is_pandas(y, "Series")
    if both_series and not x.index.equals(y.index):
        if not (x.index.is_unique and y.index.is_unique and x.index.nlevels == y.index.nlevels):
            raise BeamError(
                "x and y have different indexes that cannot be joined. Give each label once, or "
                "pass arrays to pair the values by position."
            )
        x, y = x.align(y)
    x, y = as_floats(x, "x", 1), as_floats(y, "y", 1)
    if len(x) != len(y):
        raise BeamError(f"x and y must have the same length, not {len(x)} and {len(y)}.")
    return np.stack([x, y])


def read_many(x: Any, n_threads: int | None) -> tuple[Floats, Names, bool]:
    """The columns of a table as rows, their names, and whether there are gaps."""
    variables, labels, _, has_gaps = as_matrix(x, "x", "variables in columns", True, n_threads)
    p, n = variables.shape
    if not variables.size:
        raise BeamError(f"x must have at least one row and one column, but has shape {(n, p)}.")
    limits.within(p, limits.PAIRED_TOOLS, "variables", "Variables go in columns.")
    names = checks.numbered("x", p) if labels is None else checks.labels(labels, p, "the columns")
    return variables, names, has_gaps


def undefined_note(coefficient: str, n: int) -> Note:
    """Why the correlation of two variables with n complete pairs is NaN."""
    few = n < 2
    reason = (
        "there are fewer than 2 complete pairs"
        if few
        else "x or y is constant on the complete pairs"
    )
    return Note(
        "few_shared_rows" if few else "constant_variable",
        f"{coefficient} is undefined, because {reason}.",
        methods="There were too few pairs." if few else "One of the variables was constant.",
    )


def blank_undefined(
    coefficient: str, values: Floats, shared: Ints, least: int, names: Names
) -> tuple[Note, ...]:
    """Put NaN where a pair shares fewer than `least` rows, and say why correlations are NaN."""
    few = shared < max(least, 2)
    reasons = {
        "few_shared_rows": (few, f"they share fewer than {max(least, 2)} rows"),
        "constant_variable": (
            np.isnan(values) & ~few,
            "one side is constant on the rows that they share",
        ),
    }
    notes = []
    for code, (undefined, reason) in reasons.items():
        if undefined.any() and len(pairs := np.argwhere(np.triu(undefined, len(names) > 1))):
            shown = listed(f"{names[i]} with {names[j]}" for i, j in pairs[:3])
            count = plural(len(pairs), "pair")
            text = f"{coefficient} is undefined for {count}, such as {shown}: {reason}."
            methods = f"The correlation is undefined for {count}, because {reason}."
            notes.append(Note(code, text, methods=methods, n_pairs=len(pairs)))
    values[few] = np.nan
    return tuple(notes)
