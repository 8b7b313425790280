"""What the caller asks of the reader. Python, the command line and beam.yaml share the options."""

import codecs
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from os.path import exists
from typing import Annotated, Any

import msgspec

from beam._core import checks, limits
from beam._core.errors import BeamError, option
from beam._core.options import About, split_items
from beam.cards import Registry
from beam.cards._card import Card, bare_name, name_key, own_key
from beam.io._notation import KEY_ROLES
from beam.stats._runs import STATUSES

LAYOUTS = ("auto", "long", "metrics_in_columns", "wide")


def _column(what: str, *flags: str) -> About:
    text = f"The column of {what}, if it has none of the usual names."
    return About(text, flags=flags or None, metavar="COLUMN")


def _key(what: str) -> About:
    text = f"The column of {what}, or several columns that together name them."
    return About(text, metavar="COLUMNS")


def _columns_or_files(typed: Sequence[str]) -> tuple[str, ...]:
    return tuple(x for text in typed for x in ([text] if exists(text) else split_items([text])))


def _info(what: str) -> About:
    text = f"The columns that describe the {what}, or a file that does."
    return About(text, metavar="COLUMNS|FILE", parse=_columns_or_files, path=True)


def _conditions(typed: Sequence[str]) -> dict[str, tuple[str, ...]]:
    """In 'split=test,task=a,b', each COLUMN= starts a list of values."""
    found: dict[str, tuple[str, ...]] = {}
    column = None
    for item in split_items(typed):
        column, value = map(str.strip, item.split("=", 1)) if "=" in item else (column, item)
        if column is None:
            raise checks.refuse("--where", "COLUMN=VALUE, such as split=test", item)
        found[column] = (*found.get(column, ()), value)
    return found


class ReadOptions(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """See `load_scores`."""

    layout: Annotated[str, About("How the table is laid out.", among=LAYOUTS)] = "auto"
    tool: Annotated[str | tuple[str, ...] | None, _key("tools")] = None
    dataset: Annotated[str | tuple[str, ...] | None, _key("datasets")] = None
    metric: Annotated[str | None, _column("metrics", "--metric-column")] = None
    score: Annotated[str | None, _column("scores")] = None
    replicate: Annotated[
        str | tuple[str, ...], About("The columns that tell replicates apart.", metavar="COLUMNS")
    ] = ()
    item: Annotated[str | None, _column("items, such as questions or cases")] = None
    cluster: Annotated[
        str | None, About("The column that puts the items into related sets.", metavar="COLUMN")
    ] = None
    tools_in: Annotated[
        str | None, About("Where a wide table has its tools.", among=("rows", "columns"))
    ] = None
    where: Annotated[
        dict[str, str | tuple[str, ...]] | None,
        About(
            "Keep the rows whose columns have these values, such as split=test.",
            metavar="COLUMN=VALUE",
            parse=_conditions,
        ),
    ] = None
    config: Annotated[
        str | tuple[str, ...],
        About("The columns that tell a tool's configurations apart.", metavar="COLUMNS"),
    ] = ()
    tune_on: Annotated[
        str | None, About("The metric that chooses among the configurations.", metavar="ID")
    ] = None
    leave_out: Annotated[
        str | tuple[str, ...], About("Columns and labels to leave out, such as a total.")
    ] = ()
    keep: Annotated[
        str | tuple[str, ...], About("Columns and labels to take as they are, where beam doubts.")
    ] = ()
    na_values: Annotated[
        str | float | tuple[str | float, ...], About("Further words that mean a gap.")
    ] = ()
    status: Annotated[str | None, _column("statuses, which say how each run ended")] = None
    statuses: Annotated[
        dict[str, str] | None,
        About(
            "Further words for how a run ended, each with its status, such as KILLED=memory.",
            metavar="WORD=STATUS",
        ),
    ] = None
    limit: Annotated[
        float | str | None,
        About("The time limit: a number, or the column that holds it.", metavar="LIMIT"),
    ] = None
    empty_runs: Annotated[
        str, About("What a run without any score counts as.", among=("gap", "failed"))
    ] = "gap"
    label_pattern: Annotated[
        str | None,
        About("How to split one column of labels, such as {dataset}/{tool}.", metavar="PATTERN"),
    ] = None
    tool_info: Annotated[str | tuple[str, ...] | None, _info("tools")] = None
    dataset_info: Annotated[str | tuple[str, ...] | None, _info("datasets")] = None
    rename: Annotated[
        dict[str, str] | None, About("New names for columns and labels.", metavar="OLD=NEW")
    ] = None
    sep: Annotated[str | None, About('The separator, or "tab", if it is not found.')] = None
    decimal: Annotated[
        str | None, About("The decimal mark, where it is ambiguous.", metavar="MARK")
    ] = None
    skiprows: Annotated[int | None, About("The lines above the header, if it is not found.")] = None
    encoding: Annotated[str | None, About("The encoding of a file that is not UTF-8.")] = None
    sheet: Annotated[
        str | int | None, About("The sheet of a workbook, or the table of a document.")
    ] = None

    def __post_init__(self) -> None:
        checks.choice(self.layout, LAYOUTS, "layout")
        checks.choice(self.tools_in or "rows", ("rows", "columns"), "tools_in")
        if bool(self.config) != bool(self.tune_on):
            raise BeamError(
                f"{option('config')} names the columns of the configurations, and "
                f"{option('tune_on')} the metric that chooses among them. Give both."
            )
        checks.choice(self.empty_runs, ("gap", "failed"), "empty_runs")
        for name in ("statuses", "rename"):
            if not isinstance(value := getattr(self, name), dict | None):
                raise checks.refuse(option(name), "pairs of names, such as A=B", value)
        for word, status in (self.statuses or {}).items():
            checks.choice(status, STATUSES, f"The status of {word!r}")
        fixed = self.fixed_limit
        if isinstance(self.limit, list | tuple) or not (fixed is None or 0 < fixed < math.inf):
            raise checks.refuse("limit", "a positive number or the name of a column", self.limit)
        if self.decimal is not None:
            checks.choice(self.decimal, (".", ","), "decimal")
        if self.skiprows is not None:
            checks.whole(self.skiprows, "skiprows")
        sep = self.separator
        if sep is not None and (len(sep) != 1 or not sep.isascii() or sep in '"\r\n\0'):
            raise checks.refuse("sep", 'one ASCII character or "tab"', sep)
        try:
            "".encode(codecs.lookup(self.encoding or "utf-8").name)
        except (LookupError, ValueError) as error:
            raise BeamError(
                f"encoding must be a name such as cp1252 or utf-16, not {self.encoding!r}."
            ) from error

    @property
    def separator(self) -> str | None:
        return "\t" if self.sep in ("tab", "\\t") else self.sep

    @property
    def fixed_limit(self) -> float | None:
        try:
            return None if self.limit is None else float(self.limit)
        except (ValueError, TypeError):
            return None

    @property
    def declared_words(self) -> set[str]:
        return {word.strip().casefold() for word in self.statuses or ()}

    def columns(self, role: str) -> tuple[str, ...]:
        """The columns that the user named for a role."""
        given = getattr(self, role) or ()
        return (given,) if isinstance(given, str) else tuple(given)

    @property
    def gap_words(self) -> tuple[str, ...]:
        given = self.na_values if isinstance(self.na_values, tuple) else (self.na_values,)
        return tuple(str(word).strip() for word in given)


@dataclass(frozen=True)
class Request:
    options: ReadOptions
    registry: Registry
    wanted: Sequence[str] = ()  # the metrics to keep, if not all
    wide: str | None = None  # whether the analysis expects a wide table of "metric" or "dataset"
    polarity: Any = None
    dropped: Sequence[str] = ()  # the tools and datasets that the analysis will leave out

    @cached_property
    def named_keys(self) -> dict[str, str]:
        """The role of each column that the user named as a key."""
        return {name: role for role in KEY_ROLES for name in self.options.columns(role)}

    @cached_property
    def _claimed(self) -> set[str]:
        directed = self.polarity if isinstance(self.polarity, Mapping) else ()
        tuned = self.options.columns("tune_on")
        return {name_key(str(name)) for name in (*self.wanted, *directed, *tuned)}

    def claims(self, name: str) -> bool:
        """Whether the user speaks of a metric of this name."""
        return bool(self._claimed) and bool(
            {name_key(name), own_key(name), bare_name(name)} & self._claimed
        )

    def card(self, name: str) -> Card | None:
        """The card that says what kind of metric a column holds, whatever its unit."""
        return self.registry.find(name) or self.registry.find(bare_name(name))

    def is_metric(self, name: str) -> bool:
        return self.claims(name) or self.card(name) is not None

    def wide_axis(self, names: Sequence[str]) -> str:
        """Whether the labels of a wide table that are not its tools are metrics or datasets."""
        known = any(map(self.is_metric, names[: limits.METRICS]))
        of_one_metric = len(self.wanted) == 1 and self.registry.find(self.wanted[0])
        if not known and (of_one_metric or self.options.dataset_info is not None):
            return "dataset"
        by_position = isinstance(self.polarity, list | tuple)
        return self.wide or ("metric" if known or by_position else "dataset")
