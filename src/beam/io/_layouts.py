"""The second stage of the reader: which columns hold labels, and which hold scores."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeAlias

from beam._core.errors import BeamError, Fact, option, warn
from beam._core.text import listed
from beam.data._labels import NO_METRIC, REPLICATE, is_replicate
from beam.io._formats.sheet import Sheet
from beam.io._notation import (
    IDENTIFIER,
    KEY_ROLES,
    header_key,
    is_fraction,
    is_gap,
    is_number,
    is_search,
    is_unfinished,
    resembles_score,
    usual_role,
)
from beam.io._options import ReadOptions, Request

# For each axis, the label of each column of scores along it.
Across = dict[str, dict[int, str]]

_FOLD = re.compile(rf"(?:(.+?)[ _.-])??({REPLICATE})(?:[ _.-](.+))?", re.I)


def level_axes(sheet: Sheet, keys: Collection[str], request: Request) -> Across:
    """Which axis each row of the header labels, given the axes that the rows of scores have."""
    assert sheet.levels is not None
    names, parts = sheet.levels
    columns = [j for j, name in enumerate(sheet.header) if name in parts]
    levels = list(zip(*(parts[sheet.header[j]] for j in columns), strict=True))
    for name, labels in zip(sheet.header, map(parts.get, sheet.header), strict=True):
        if (labels and not all(labels)) or (not labels and name in levels[-1]):
            raise BeamError(
                f"The column {name} lacks a label in one row of the header. Write each upper "
                "label above the first of its columns, or above all of them."
            )
    roles: list[str | None] = []
    for name, labels in zip(names, levels, strict=True):
        role = usual_role(name, weak=True)
        if any(map(request.is_metric, set(labels))):
            role = "metric"
        elif all(map(is_replicate, labels)):
            role = "replicate"
        roles.append(role if role in KEY_ROLES and role not in (*keys, *roles) else None)
    lacking = [axis for axis in KEY_ROLES[:3] if axis not in (*keys, *roles)]
    unnamed = [n for n, role in enumerate(roles) if role is None]
    if len(unnamed) > 1 or (unnamed and not lacking):
        shown = "; ".join(listed(dict.fromkeys(levels[n]), 3) for n in unnamed)
        advice = f"If they include metrics, name one with {option('metrics')}. Otherwise give"
        raise BeamError(
            f"beam cannot tell what these rows of the header hold: {shown}. "
            f"{advice if 'metric' in lacking else 'Give'} the table one row per score."
        )
    pairs = zip(roles, levels, strict=True)
    return {x or lacking[0]: dict(zip(columns, labels, strict=True)) for x, labels in pairs}


def fold_axes(sheet: Sheet, columns: Sequence[int]) -> Across | None:
    """Columns such as fold1, acc_seed2 or split0_test_score hold the replicates of a metric."""
    found = {j: match for j in columns if (match := _FOLD.fullmatch(sheet.header[j]))}
    metrics = {j: "_".join(filter(None, match.group(1, 3))) for j, match in found.items()}
    if is_search(sheet.header):
        metrics = {j: name[5:] for j, name in metrics.items() if name.startswith("test_")}
    if len(set(metrics.values())) == len(metrics):
        return None
    return {
        "metric": {j: name or NO_METRIC for j, name in metrics.items()},
        "replicate": {j: found[j][2] for j in metrics},
    }


AXES = ("tool", "dataset", "metric")
Keys = dict[str, tuple[int, ...]]


@dataclass(frozen=True)
class Layout:
    """The columns that label the rows, and the labels of the columns of scores, by axis.

    An axis with no key columns numbers the rows. The axis "wide" stands for metrics or datasets,
    as the analysis needs.
    """

    keys: Keys
    replicates: list[int]
    values: list[int]
    across: Across
    assumed: str | None = None  # what was taken as the tools, if the table does not say
    status: int | None = None
    limit: int | None = None
    info: dict[str, list[int]] = field(default_factory=dict)  # annotations, by axis
    config: tuple[int, ...] = ()
    items: tuple[int, ...] = ()  # the column of the items, and that of their clusters

    @property
    def labels(self) -> list[int]:
        return [*columns_of(self.keys), *self.replicates, *self.config, *self.items]


def columns_of(groups: Mapping[str, Sequence[int]]) -> list[int]:
    """The columns of all the roles."""
    return [j for columns in groups.values() for j in columns]


def spelled(role: str) -> str:
    return option("metric_column" if role == "metric" else role)


def is_text(sheet: Sheet, j: int) -> bool:
    cells = [cell for cell in sheet.column(j)[:20] if not is_gap(cell)]
    return not any(map(is_number, cells)) and not all(map(is_unfinished, cells))


def _named_for(sheet: Sheet, free: list[int], role: str, weak: bool = False) -> list[int]:
    """The columns with a usual name for the role. Fractions are labels only under a plain name."""
    return [
        j
        for j in free[:1000]
        if usual_role(sheet.header[j], weak) == role
        and (
            role == "score"
            or j == free[0]
            or (role in AXES[:2] and header_key(sheet.header[j]) == role)
            or not any(map(is_fraction, sheet.column(j)[:50]))
        )
    ]


def _distinct(sheet: Sheet, columns: Collection[int]) -> int:
    return len({tuple(row[j] for j in columns if j < len(row)) for row in sheet.sample})


def _weak_dataset(sheet: Sheet, free: list[int], tools: tuple[int, ...]) -> list[int]:
    """A column such as `game` holds datasets if it leads a wide table, or splits a tool's rows."""
    found = [j for j in _named_for(sheet, free, "dataset", weak=True) if j not in tools]
    if not tools:  # Timing harnesses call each thing that they measure a benchmark.
        return [j for j in found if j == free[0] and "benchmark" not in sheet.header[j].casefold()]
    found = [j for j in found if is_text(sheet, j) or j <= max(tools) + 1]
    splits = [j for j in found if _distinct(sheet, (*tools, j)) > _distinct(sheet, tools)]
    found = splits or [j for j in found if _distinct(sheet, [j]) == 1 and len(sheet.sample) >= 20]
    return found if len(found) == 1 else []


def _find_keys(sheet: Sheet, request: Request, free: list[int]) -> Keys:
    header, options = sheet.header, request.options
    keys = {
        role: tuple(sheet.named(name, spelled(role)) for name in names)
        for role in (*AXES, "score")
        if (names := options.columns(role))
    }
    for role in (*AXES, "score"):
        if role in keys or (role == "score" and "metric" not in keys and options.layout != "long"):
            continue
        if role == "metric" and options.score and request.card(options.score):
            continue  # The scores name their metric, so a column "metric" is a setting.
        taken = columns_of(keys)
        found = [j for j in _named_for(sheet, free, role) if j not in taken]
        if role != "score":
            found = [j for j in found if is_text(sheet, j)] or found
        found = [j for j in found if header[j] in sheet.added] or found
        found = [j for j in found if header_key(header[j]) == role] or found
        if not found and role == "tool" and is_search(header) and "params" in header:
            found = [header.index("params")]
        if not found and role == "dataset":
            found = [j for j in _weak_dataset(sheet, free, keys.get("tool", ())) if j not in taken]
        if len(found) > 1:
            names = tuple(header[j] for j in found)
            both = f", or combine them with {option(role, names)}" if role in AXES[:2] else ""
            raise BeamError(
                f"The columns {listed(names)} could each hold the {role}s. Say which with "
                f"{spelled(role)}{both}."
            )
        if found:
            keys[role] = (found[0],)
    return keys


def _lacking(role: str, sheet: Sheet, advice: str = "") -> BeamError:
    return BeamError(
        f"No column is named {role} or the like. Say which holds the {role}s with {spelled(role)}. "
        f"The columns are {sheet.listed()}.{advice}"
    )


def _without_row_numbers(sheet: Sheet, free: list[int]) -> list[int]:
    """The columns from the first in use, less those at the left that only count the rows."""
    while len(free) > 1:
        key, cells = header_key(sheet.header[free[0]]), sheet.column(free[0])
        named = key in ("", "x", "1") or IDENTIFIER.fullmatch(key)
        counts = named and not usual_role(key) and all(map(str.isdecimal, cells))
        labelled = is_text(sheet, free[1]) or _is_named_as_label(sheet.header[free[1]])
        # pandas prints the name of a pivot's columns above its row numbers.
        pivot = {usual_role(key), usual_role(sheet.header[free[1]])} == {"tool", "dataset"}
        pivot &= cells == list(map(str, range(len(cells)))) and len(free) > 3
        if pivot and 1 < _distinct(sheet, free[1:2]) == len(sheet.sample):
            return free[1:]
        if (cells or key) and not (counts and labelled and sheet.column(free[1])):
            break
        free = free[1:]
    return free


def _is_named_as_label(name: str) -> bool:
    key = header_key(name)
    return usual_role(key) in (*AXES, "replicate") or bool(IDENTIFIER.fullmatch(key))


def _can_label(sheet: Sheet, j: int) -> bool:
    """Whether a leading column can hold labels. In a data frame, numbers must be named as ids."""
    cells, name = sheet.column(j), sheet.header[j]
    if not all(is_number(cell) or is_gap(cell) for cell in cells):
        return True
    named = not name or _is_named_as_label(name) or header_key(name).endswith("name")
    return not any(map(is_fraction, cells)) and (named or not sheet.typed)


def _check_wide_replicates(sheet: Sheet, labels: list[int], replicates: list[int]) -> None:
    """In a wide table, a column named like a replicate may be a tool or a dataset instead."""
    name, varies = sheet.header[replicates[0]], _distinct(sheet, replicates[:1]) > 1
    if labels[0] not in replicates and varies and _distinct(sheet, labels) == len(sheet.sample):
        raise BeamError(
            f"The column {name} is named like a replicate, but no label repeats. If it holds "
            f"scores, pass {option('layout', 'wide')}; if not, {option('replicate', name)}."
        )


def _find_replicates(sheet: Sheet, request: Request, free: list[int], keys: Keys) -> list[int]:
    options = request.options
    taken = columns_of(keys)
    found = [sheet.named(name, option("replicate")) for name in options.columns("replicate")]
    if not found and options.layout != "wide":
        found = [j for j in _named_for(sheet, free, "replicate") if j not in taken]
        plain = not sheet.typed or not any(map(request.is_metric, sheet.header[:1000]))
        unsure = [j for j in found if sheet.header[j] not in sheet.added and plain]
        if unsure and not {"tool", "dataset"} <= set(keys) and "score" not in keys:
            if sheet.assumed and _distinct(sheet, taken) == len(sheet.sample):
                return []  # These are the inner keys of a mapping by tool, such as run and walk.
            if not sheet.producer:
                _check_wide_replicates(sheet, taken or free[:1], unsure)
    if len({*taken, *found}) < len(taken) + len(found):
        raise BeamError("One column is named for two roles. Give each role its own column.")
    return found


@dataclass(frozen=True)
class _Clues:
    """What the names of the columns and the options say, from which a layout is recognised."""

    sheet: Sheet
    request: Request
    free: list[int]  # the columns that no option has set aside
    keys: Keys
    replicates: list[int]
    items: tuple[int, ...]

    @cached_property
    def others(self) -> list[int]:
        """The free columns that hold neither keys nor replicates."""
        taken = {*self.replicates, *columns_of(self.keys)}
        return [j for j in self.free if j not in taken]

    @property
    def values(self) -> list[int]:
        """Those that may hold scores, unlike wildcards and a first column without a header."""
        header, first = self.sheet.header, self.free[0]
        added = self.sheet.added
        found = (j for j in self.others if (header[j] if j == first else header[j] not in added))
        return [j for j in found if header[j] not in self.sheet.settings]

    @property
    def lead(self) -> int:
        return next((j for j in self.free if j not in self.replicates), self.free[0])

    @cached_property
    def label(self) -> tuple[int, ...]:
        """The leading column, if it has no role yet and can hold labels."""
        if self.lead not in self.others or not _can_label(self.sheet, self.lead):
            return ()
        named = _is_named_as_label(self.sheet.header[self.lead])
        return (self.lead,) if named or not self.only_replicates_and_numbers else ()

    @cached_property
    def only_replicates_and_numbers(self) -> bool:
        numbers = (not is_text(self.sheet, j) for j in self.others[:1000])
        return not self.keys and bool(self.replicates) and all(numbers)

    @property
    def transposed(self) -> bool:
        return self.request.options.tools_in == "columns"

    @property
    def lacking(self) -> list[str]:
        return [axis for axis in AXES if axis not in self.keys]

    def refuse_lacking_tool(self) -> None:
        """A table without a column of tools has one column per tool, unless something says not."""
        sheet, others = self.sheet, self.others
        texts = [j for j in others[:1000] if sheet.header[j] and is_text(sheet, j)]
        words = [sheet.header[j] for j in texts if not any(map(resembles_score, sheet.column(j)))]
        metrics = [j for j in others[:1000] if self.request.is_metric(sheet.header[j])]
        labels = [*self.items, *self.replicates, *columns_of(self.keys)]
        repeats = 2 * _distinct(sheet, labels) <= len(sheet.sample)
        if (
            "score" in self.keys
            or (metrics and len(metrics) >= len(others) - len(words))
            or repeats
        ):
            words = [name for name in words if not usual_role(name)]
            raise _lacking("tool", sheet, f" Is it {listed(words, 3, 'or')}?" if words else "")
        if words:
            describing = option("dataset_info", words if len(words) > 1 else words[0])
            advice = (
                " Or, if each tool has a column and the text describes datasets, "
                f"pass {describing}."
            )
            raise _lacking("tool", sheet, advice if len(others) - len(words) > 1 else "")


# The layouts of the rows. Each gives the key columns and what it assumed to be the tools, or None
# if the table is not of its kind.
_Rows: TypeAlias = tuple[Keys, str | None]


def _known_producer(clues: _Clues) -> _Rows | None:
    """Each row is a run of one tool, and nothing else is guessed."""
    if clues.sheet.producer and "tool" not in clues.keys:
        raise _lacking("tool", clues.sheet)
    return (clues.keys, None) if clues.sheet.producer else None


def _items_before_tools(clues: _Clues) -> _Rows | None:
    """A header such as item, A, B."""
    if not clues.items or "tool" in clues.keys or clues.sheet.levels:
        return None
    clues.refuse_lacking_tool()
    return clues.keys, None


def _replicates_of_one_dataset(clues: _Clues) -> _Rows | None:
    """A header such as fold, A, B."""
    if not clues.only_replicates_and_numbers or clues.label or clues.sheet.levels:
        return None
    clues.refuse_lacking_tool()
    text = "The rows were taken as replicates on one dataset, and the columns as the tools."
    warn([Fact("one_dataset", text)])
    return {}, None


def _wide_without_keys(clues: _Clues) -> _Rows | None:
    """A first column that does not say what it holds: the tools, unless `tools_in` says not."""
    if clues.keys:
        return None
    if clues.transposed:
        return {"dataset" if clues.sheet.levels else "wide": clues.label}, None
    return {"tool": clues.label}, "rows"


def _one_file_per_key(clues: _Clues) -> _Rows | None:
    """The keys come from the paths, and the first column holds the next axis."""
    sheet, keys = clues.sheet, clues.keys
    in_paths = all(sheet.header[j] in sheet.added for j in columns_of(keys))
    has_both = {"tool", "dataset"} <= set(keys)
    if has_both or not (clues.label and in_paths and is_text(sheet, clues.lead)):
        return None
    axis = "dataset" if clues.transposed or "tool" in keys else "tool"
    if axis not in keys and not any(map(clues.request.is_metric, sheet.column(clues.lead))):
        return keys | {axis: clues.label}, "rows" if axis == "tool" else None
    return (keys if "metric" in keys else keys | {"metric": clues.label}), None


def _datasets_before_metrics(clues: _Clues) -> _Rows | None:
    """With the tools in columns, a first column beside one of metrics holds the datasets."""
    fits = clues.transposed and clues.label and not {"tool", "dataset"} & set(clues.keys)
    return (clues.keys | {"dataset": clues.label}, None) if fits else None


def _corner_may_name_columns(clues: _Clues) -> _Rows | None:
    """A header such as Classifiers:, A, B."""
    corner = clues.sheet.header[clues.lead]
    if (
        clues.keys != {"tool": (clues.lead,)}
        or not corner.endswith(":")
        or clues.request.options.tool
    ):
        return None
    return clues.keys, "rows"


def _named_keys(clues: _Clues) -> _Rows:
    """The header names every key."""
    if "tool" not in clues.keys and not clues.transposed and not clues.sheet.levels:
        clues.refuse_lacking_tool()
    return clues.keys, None


# The layouts of the columns. Each gives the columns of scores and their labels, or None.
_Columns: TypeAlias = tuple[list[int], Across]


def _header_of_several_rows(clues: _Clues) -> _Columns | None:
    if not clues.sheet.levels:
        return None
    across = level_axes(clues.sheet, clues.keys, clues.request)
    if "tool" not in (*clues.keys, *across):
        raise _lacking("tool", clues.sheet)
    return list(next(iter(across.values()))), across


def _long(clues: _Clues) -> _Columns | None:
    """A header such as tool, dataset, metric, score."""
    if not {"tool", "score"} <= set(clues.keys):
        return None
    (j,) = clues.keys["score"]
    return [j], {} if "metric" in clues.keys else {"metric": {j: clues.sheet.header[j]}}


def _replicates_in_columns(clues: _Clues) -> _Columns | None:
    """A header such as tool, dataset, fold1, fold2."""
    header, keys = clues.sheet.header, clues.keys
    may_have_folds = "tool" in keys and ("dataset" in keys or clues.items or is_search(header))
    if not (folds := may_have_folds and fold_axes(clues.sheet, clues.values)):
        return None
    if "metric" in keys:
        return list(folds["replicate"]), {"replicate": folds["replicate"]}
    return clues.values, folds | {"metric": {j: header[j] for j in clues.values} | folds["metric"]}


def _long_with_another_name(clues: _Clues) -> _Columns | None:
    """Columns of tools, datasets and metrics, and one of numbers under any name."""
    if clues.lacking:
        return None
    scored = [j for j in clues.values if clues.sheet.column(j) and not is_text(clues.sheet, j)]
    if len(scored) != 1:
        raise _lacking("score", clues.sheet)
    return scored, {}


def _one_axis_across(clues: _Clues) -> _Columns:
    """Each column is a label of the first axis that the rows lack."""
    axis = clues.lacking[0]
    if clues.lacking == ["dataset", "metric"]:
        axis = "metric" if clues.sheet.producer or clues.items else "wide"
    return clues.values, {axis: {j: clues.sheet.header[j] for j in clues.values}}


# In each list, the first layout that fits is taken.
ROW_LAYOUTS = (
    _known_producer,
    _items_before_tools,
    _replicates_of_one_dataset,
    _wide_without_keys,
    _one_file_per_key,
    _datasets_before_metrics,
    _corner_may_name_columns,
    _named_keys,
)
COLUMN_LAYOUTS = (
    _header_of_several_rows,
    _long,
    _replicates_in_columns,
    _long_with_another_name,
    _one_axis_across,
)


def _clues(sheet: Sheet, request: Request, free: list[int], items: tuple[int, ...]) -> _Clues:
    header, options = sheet.header, request.options
    if len(free) < 2 and not (sheet.typed and free):
        raise BeamError(
            "The table needs a column of labels and one of scores, but has only "
            f"{listed(map(repr, header)) or 'empty rows'}. If its cells are not split, pass "
            f"{option('sep')}."
        )
    added = [j for j in free[1:] if header[j] in sheet.added]
    keys = _find_keys(sheet, request, free[:1] + added if options.layout == "wide" else free)
    replicates = _find_replicates(
        sheet, request, free, keys | {"dataset": items} if items else keys
    )
    needed = {"long": ("tool", "dataset", "score"), "metrics_in_columns": AXES[:2]}
    for role in needed.get(options.layout, ()):
        if role not in keys:
            raise _lacking(role, sheet)
    if (
        options.tools_in == "columns"
        and "tool" in keys
        and header[keys["tool"][0]] not in sheet.added
    ):
        if "dataset" in keys or "score" in keys:
            raise BeamError(
                f"{option('tools_in', 'columns')} is for wide tables, but the column "
                f"{header[keys['tool'][0]]} holds the tools."
            )
        del keys["tool"]
    return _Clues(sheet, request, free, keys, replicates, items)


_CASES = ("case", "instance", "problem")


def _find_items(sheet: Sheet, options: ReadOptions, free: list[int]) -> tuple[int, ...]:
    """A column of cases holds items only beside another column of datasets."""
    named = {sheet.find(x) for role in (*AXES, "score", "replicate") for x in options.columns(role)}
    free = [j for j in free[:1000] if j not in named]
    found = [sheet.named(options.item, option("item"))] if options.item else []
    if not found and options.layout != "wide":
        found = _named_for(sheet, free, "item")
        found = [j for j in found if sheet.header[j].casefold().endswith("id")] or found
        cases = [
            j for j in free if re.sub("_?(name|id)$", "", header_key(sheet.header[j])) in _CASES
        ]
        datasets = {*_named_for(sheet, free, "dataset")} - {*cases}
        datasets |= {j for j in map(sheet.find, options.columns("dataset")) if j is not None}
        # They must split a dataset, as opposed to being another name for it.
        if not found and datasets:
            found = [
                j for j in cases if _distinct(sheet, {*datasets, j}) > _distinct(sheet, datasets)
            ]
    if len(found) > 1:
        names = listed(sheet.header[j] for j in found)
        raise BeamError(
            f"The columns {names} could each hold the items. Say which with {option('item')}."
        )
    if options.cluster and not found and len(found := _named_for(sheet, free, "dataset")) != 1:
        raise BeamError(
            f"{option('cluster')} groups items, so name their column with {option('item')}. For "
            f"groups of datasets, use {option('dataset_groups')} in the analysis."
        )
    return (*found, *(sheet.named(x, option("cluster")) for x in options.columns("cluster")))


def find_layout(sheet: Sheet, request: Request, info: dict[str, list[int]]) -> Layout:
    """`info` are the columns that describe the tools and the datasets."""
    options, status, limit = request.options, None, None
    for name, count in Counter(sheet.header).items():
        if name and count > 1:
            raise BeamError(f"The header names the column {name!r} {count} times. Rename them.")
    if options.status is not None:
        status = sheet.named(options.status, option("status"))
    if isinstance(options.limit, str) and options.fixed_limit is None:
        limit = sheet.named(options.limit, option("limit"))
    config = tuple(sheet.named(name, option("config")) for name in options.columns("config"))
    aside = {status, limit, *config, *columns_of(info)}
    free = [j for j, name in enumerate(sheet.header) if j not in aside and name not in sheet.unused]
    items = _find_items(sheet, options, free)
    datasets = [*_named_for(sheet, free, "dataset"), *map(sheet.find, options.columns("dataset"))]
    # Datasets may be the clusters.
    own = {*items[:1], *(j for j in items[1:] if j not in datasets)}
    free = _without_row_numbers(sheet, [j for j in free if j not in own])
    clues = _clues(sheet, request, free, items)
    keys, assumed = next(filter(None, (layout(clues) for layout in ROW_LAYOUTS)))
    clues = replace(clues, keys=keys)
    values, across = next(filter(None, (layout(clues) for layout in COLUMN_LAYOUTS)))
    axes = {axis: columns for axis, columns in keys.items() if axis != "score"}
    return Layout(
        axes,
        clues.replicates,
        values,
        across,
        sheet.assumed or assumed,
        status,
        limit,
        info,
        config,
        items,
    )
