"""`script`: R source that recomputes a result."""

import inspect
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import cast

from beam._core.codec import jsonable
from beam._core.errors import collecting
from beam._core.result import BaseResult, Results, named
from beam._core.text import listed
from beam._core.version import VERSION
from beam.data._table import Prepared
from beam.data._workflow import Workflow, runs_of
from beam.r._checks import checksum, preparation, r_check
from beam.r._source import Code, Items, Source

_BASE_R = {"base", "stats", "utils", "methods", "tools"}


_DEFINITION = re.compile(r"^([\w.]+) <- ", re.M)
_NOT_CODE = re.compile(r'"(?:[^"\\]|\\.)*"|#.*|\$[\w.]+')


def words_in(parts: Iterable[str]) -> set[str]:
    """The words of R source, without strings, comments and the names of list items.

    The name of a package ends in ::.
    """
    codes = (_NOT_CODE.sub("", part) for part in parts)
    return {word for code in codes for word in re.findall(r"[\w.]+(?:::)?", code)}


def _definitions(names: set[str], folders: Iterable[Path]) -> list[str]:
    """The paragraphs of the R files that define these names, and whatever those use in turn."""
    texts = (path.read_text("utf-8") for folder in folders for path in sorted(folder.glob("*.R")))
    parts = [part for text in texts for part in re.split(r"\n\n(?=\S)", text.strip())]
    chosen = set[int]()
    while new := {i for i, x in enumerate(parts) if names & set(_DEFINITION.findall(x))} - chosen:
        chosen |= new
        names = words_in(parts[i] for i in new)
    return [parts[i] for i in sorted(chosen)]


class _Script(Source):
    """The runs once, each distinct preparation of them once, and one call for each result."""

    def __init__(self, results: Collection[BaseResult]) -> None:
        super().__init__()
        self.store, self.folders = runs_of(results), {Path(__file__).parent: None}
        self._prepared: dict[str, Code] = {}
        if tables := self.store.tables():
            self.add(
                Items(Code("read_runs", (x, checksum(x["value"]))) for x in tables), "run_tables"
            )

    def _under(self, names: Sequence[str], call: Code) -> Code:
        return Code("under", (": ".join(names), call)) if names else call

    def prepared(self, data: Prepared, names: Sequence[str]) -> Code:
        options = preparation(data, self.store)
        key = repr(jsonable(options))
        if key not in self._prepared:
            call = Code("prepare", (Code("run_tables"), options))
            self._prepared[key] = self.add(
                self._under(names, call), f"data_{len(self._prepared) + 1}"
            )
        return self._prepared[key]

    def check(self, result: BaseResult, names: Sequence[str]) -> None:
        """`names` stand before the quantities."""
        for group, each in result.items() if isinstance(result, Mapping) else ():
            self.check(each, [*names, group])
        self.folders[Path(inspect.getfile(type(result))).parent] = None
        found = r_check(result)
        data = found.data or self.prepared(cast(Workflow, result).prepared, names)
        call = self._under(names, Code(found.function, (data, found.beam)))
        self.statements.append(f"invisible({self.expression(call)})")


def computation(result: Results) -> tuple[str, list[str]]:
    """R source that makes the checks, and the packages that it may call."""
    results = named(result)
    with collecting():
        source = _Script(results.values())
        for name, each in results.items():
            source.check(each, [name] if len(results) > 1 else [])
    functions = _definitions(source.names | {"report"}, source.folders)
    parts = ["# ---- Functions ----", *functions, "# ---- Data and checks ----"]
    called = {word[:-2] for word in words_in(functions) if word.endswith("::")}
    return "\n\n".join([*parts, "\n".join(source.statements)]), sorted(called - _BASE_R)


def script(result: Results) -> str:
    """Write an R script that recomputes a result, with the data inside.

    When ``Rscript`` runs it, the script prints beam's and R's values side by side, and names the
    numbers that it cannot check. It exits with an error if any pair differs by more than the
    tolerance that is stated beside it. Writing the script does not need R.

    Parameters
    ----------
    result : result, sequence of results, or mapping from name to result
        The result of an analysis or of a single test.

    Returns
    -------
    str
        R source, to be saved as UTF-8. Its second line names the R packages that it needs.

    Examples
    --------
    >>> import beam
    >>> result = beam.stats.friedman([[3, 3, 2, 3], [2, 1, 3, 2], [1, 2, 1, 1]])
    >>> print(beam.r.script(result).splitlines()[1])
    # Run it with Rscript. It needs base R alone.
    """
    code, packages = computation(result)
    needs = (
        f"It needs the R {'packages' if len(packages) > 1 else 'package'} {listed(packages)}."
        if packages
        else "It needs base R alone."
    )
    return (
        f"# Recomputes a result of beam {VERSION} in R, and fails if the two differ.\n"
        f"# Run it with Rscript. {needs}\n\n{code}\n\nreport()\n"
    )
