"""A tool-by-dataset table, checked and labelled, with its ranks and wins within datasets."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import compress
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from beam._core import checks, foreign, limits
from beam._core.arrays import Matrix, as_floats, as_matrix, best_first
from beam._core.errors import BeamError, IncompleteMatrixError, option
from beam._core.parallel import BATCH_CELLS, map_chunks, use_vector
from beam._core.text import listed, plural
from beam._core.types import Floats, Ints, Mask, Names
from beam._ext import design, points, ranks

if TYPE_CHECKING:
    import pandas as pd

# The names of the columns that hold the tools, the datasets and the scores.
Columns: TypeAlias = tuple[str | None, str | None, str | None]


def _keys(column: "pd.Series", noun: str) -> tuple[Ints, Names]:
    """The position of each row's label among the labels, which are in order of appearance."""
    codes, labels = column.factorize()
    if (codes < 0).any():
        row = column.index[int(codes.argmin())]
        raise BeamError(f"Row {row} of scores names no {noun} in the column {column.name!r}.")
    return codes, checks.labels(labels, len(labels), f"the {noun} names")


def widen(scores: object, columns: Columns) -> Matrix:
    """The table with tools in rows. A combination that has no row is a gap."""
    arguments = ("tool", "dataset", "score")
    if absent := [name for name, given in zip(arguments, columns, strict=True) if given is None]:
        raise BeamError(f"Long data needs tool, dataset and score. Also give {listed(absent)}.")
    frame = foreign.as_frame(scores)
    if frame is None:
        raise BeamError("tool, dataset and score name columns, so scores must be a data frame.")
    if any(name is not None for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    names = [str(name) for name in frame.columns]
    places = [checks.position(str(name), names, "column") for name in columns]
    if len(set(places)) < 3:
        raise BeamError("tool, dataset and score must name three different columns.")
    rows, tools = _keys(frame.iloc[:, places[0]], "tool")
    blocks, datasets = _keys(frame.iloc[:, places[1]], "dataset")
    limits.within(len(tools) * len(datasets), limits.CELLS, "cells in scores")
    counts = np.bincount(rows * len(datasets) + blocks)
    if counts.max(initial=0) > 1:
        i, b = divmod(int(counts.argmax()), len(datasets))
        raise BeamError(
            f"{tools[i]} has {counts.max()} rows for {datasets[b]}, but the test takes one score "
            "per tool and dataset. Keep the rows of one metric and average the replicates, or "
            "use beam.compare, which does both."
        )
    values = np.full((len(tools), len(datasets)), np.nan)
    values[rows, blocks] = as_floats(frame.iloc[:, places[2:]], "scores", 2)[:, 0]
    return Matrix(values, tools, datasets, bool(np.isnan(values).any()))


def _padded(rows: Ints, kind: DTypeLike) -> Ints:
    """The rows in another type, padded with zeros to a multiple of 32 columns."""
    out = np.zeros((len(rows), -(-rows.shape[1] // 32) * 32), kind)
    out[:, : rows.shape[1]] = rows
    return out


def narrow_ranks(doubled: Ints) -> Ints:
    """The order on each dataset in the narrowest type, whose lowest value marks a gap."""
    limits.within(len(doubled), limits.PAIRED_TOOLS, "tools")
    kind, lowest = (np.int8, -(2**7)) if len(doubled) < 256 else (np.int16, -(2**15))
    return _padded((doubled >> 1) + lowest, kind)


def rank_points(order: Ints, counts: Ints, ties: bool, n_threads: int | None) -> Ints:
    """The points from `narrow_ranks`. Without `ties`, a tie gives none."""
    k, most = len(order), 256**order.itemsize // 2 - 1
    if counts.max(initial=0) > most:
        high, low = (rank_points(order, x, ties, n_threads) for x in np.divmod(counts, most))
        return most * high + low
    times, vector = _padded(counts, order.dtype), use_vector()
    out = np.zeros((len(times), k, k), np.int32)
    map_chunks(
        lambda start, stop: points.from_ranks(order, times, ties, start, stop, out, vector),
        len(times) * k,
        order.size / 16,
        "Counting wins",
        n_threads,
    )
    return out


def outcome_points(outcomes: Ints, counts: Ints, n_threads: int | None) -> Ints:
    """The points from int8 outcomes by dataset, tool and tool: 1 is a win, and 0 a tie."""
    if counts.max(initial=0) >= 2**15:
        high, low = (outcome_points(outcomes, x, n_threads) for x in np.divmod(counts, 2**15))
        return 2**15 * high + low
    n, k, _ = outcomes.shape
    flat, times = outcomes.reshape(n, k * k), np.ascontiguousarray(counts, np.int32)
    out, vector = np.zeros((len(counts), k * k), np.int32), use_vector()
    map_chunks(
        lambda start, stop: points.from_outcomes(flat, times, start, stop, out, vector),
        k * k,
        counts.size / 25,
        "Counting wins",
        n_threads,
    )
    return out.reshape(len(counts), k, k)


def rank_columns(
    values: Floats, out: Ints | None, n_threads: int | None, negate: bool = False
) -> tuple[Ints, int]:
    """Each row's sum of centred ranks, and the sum of their squares. `out` receives the ranks.

    A centred rank is 2 (rank - (s + 1) / 2), ascending with the value; a gap has 0.
    """
    (k, n), vector = values.shape, use_vector()
    if values.size <= BATCH_CELLS // 2 and n_threads is None:
        return ranks.rank_blocks(values, 0, n, out, vector, negate)
    parts = map_chunks(
        lambda a, b: ranks.rank_blocks(values, 8 * a, min(8 * b, n), out, vector, negate),
        -(-n // 8),
        16 * k,
        "Ranking",
        n_threads,
    )
    return tuple(map(sum, zip(*parts, strict=True)))  # type: ignore[return-value]


def centred_ranks(values: Floats, n_threads: int | None = None) -> Ints:
    """The centred ranks within each column."""
    out = np.empty(values.shape, np.int32)
    rank_columns(np.ascontiguousarray(values), out, n_threads)
    return out


def bit_rows(present: Mask) -> Ints:
    """Each row as a bit mask in 64-bit words."""
    packed = np.zeros((len(present), 8 * max(1, -(-present.shape[1] // 64))), np.uint8)
    packed[:, : -(-present.shape[1] // 8)] = np.packbits(present, axis=1)
    return packed.view(np.uint64)


def shared_counts(present: Mask, n_threads: int | None = None) -> Ints:
    """For each two rows, the number of columns that both have."""
    k, bits, vector = len(present), bit_rows(present), use_vector()
    out = np.empty((k, k), np.int64)
    map_chunks(
        lambda start, stop: design.shared_counts(bits, start, stop, out, vector),
        k,
        bits.size,
        "Counting shared datasets",
        n_threads,
    )
    return out


def components(linked: Mask) -> list[Ints]:
    """The connected components of a graph, in order of their first member."""
    if linked[0, 1:].all():
        return [np.arange(len(linked))]
    unseen = np.ones(len(linked), bool)
    found: list[Ints] = []
    while unseen.any():
        members = frontier = np.arange(len(linked)) == unseen.argmax()
        while frontier.any():
            frontier = linked[frontier].any(axis=0) & ~members
            members = members | frontier
        unseen &= ~members
        found.append(np.flatnonzero(members))
    return found


def describe_groups(groups: Sequence[Any], names: Names) -> str:
    return listed((f"{{{listed((names[i] for i in group), 6)}}}" for group in groups), 6)


def describe_gaps(present: Mask, rows: Sequence[str], columns: Sequence[str]) -> str:
    """'A lacks d1 and d2; B lacks d3'."""
    lacking = np.flatnonzero(~present.all(axis=1)).tolist()
    parts = [f"{rows[i]} lacks {listed(compress(columns, ~present[i]), 4)}" for i in lacking[:10]]
    if len(lacking) > 10:
        parts.append(f"and {plural(len(lacking) - 10, 'more tool')} with gaps")
    return "; ".join(parts)


@dataclass(frozen=True, eq=False, repr=False)
class Blocks:
    """Scores with tools in rows. Derived arrays are worked out on first use."""

    values: Floats
    higher_is_better: bool
    tool_labels: Names | None
    dataset_labels: Names | None
    has_gaps: bool
    n_threads: int | None = None

    if TYPE_CHECKING:  # Every function that takes an array of scores takes this too.

        def __array__(self) -> Floats: ...

    @property
    def k(self) -> int:
        return self.values.shape[0]

    @property
    def n(self) -> int:
        return self.values.shape[1]

    @property
    def tools(self) -> Names:
        return self.tool_labels or checks.numbered("tool", self.k)

    @cached_property
    def datasets(self) -> Names:
        return self.dataset_labels or checks.numbered("dataset", self.n)

    @cached_property
    def present(self) -> Mask:
        return self.values == self.values

    @cached_property
    def sizes(self) -> Ints:
        """The number of scores on each dataset."""
        # Adding in a narrow type is several times faster.
        narrow = np.min_scalar_type(self.k)
        return self.present.view(np.uint8).sum(axis=0, dtype=narrow).astype(np.int64)

    @cached_property
    def centred(self) -> Ints:
        """Centred ranks with the best score lowest."""
        out = np.empty(self.values.shape, np.int32)
        rank_columns(np.ascontiguousarray(self.values), out, self.n_threads, self.higher_is_better)
        return out

    @cached_property
    def doubled(self) -> Ints:
        """Twice the mid-rank among the scores present, rank 1 being best; 0 for a gap."""
        return (self.centred + (self.sizes + 1).astype(np.int32)) * self.present

    @cached_property
    def totals(self) -> tuple[Ints, int]:
        """Each tool's sum of centred ranks (best lowest), and the sum of all their squares."""
        return rank_columns(self.values, None, self.n_threads, self.higher_is_better)

    @property
    def mean_ranks(self) -> Floats:
        """Mean ranks of a complete table."""
        k, n = self.values.shape
        return (self.totals[0] + n * (k + 1)) / (2 * n)

    @cached_property
    def shared(self) -> Ints:
        if self.present.all():
            return np.full((self.k, self.k), self.n, np.int64)
        return shared_counts(self.present, self.n_threads)

    @cached_property
    def components(self) -> list[Ints]:
        return components(self.shared > 0)

    @cached_property
    def _narrow_ranks(self) -> Ints:
        return narrow_ranks(self.doubled)

    @cached_property
    def differ(self) -> Mask:
        """The datasets on which some tool beats another."""
        return np.count_nonzero(self.centred, axis=0) > 0

    def leads(self, sets: Ints, n_sets: int) -> Ints:
        """Set by tool by dataset: a tool's wins less its losses against the tools of each set."""
        out = np.empty((n_sets, self.k, self.n), np.int16)
        fill = partial(design.leads, self.doubled, sets, out=out)
        map_chunks(fill, n_sets, self.values.size, "Counting wins", self.n_threads)
        return out

    def wins(self) -> Ints:
        """wins[i, j]: the number of datasets on which i beats j."""
        once = np.ones((1, self.n), np.int8)
        return rank_points(self._narrow_ranks, once, False, self.n_threads)[0] >> 1

    def points(self, counts: Ints | None = None) -> Ints:
        """points[d, i, j]: 2 for each dataset on which i beats j, and 1 for each tie.

        Each dataset is counted as often as row d of `counts` says; by default once.
        """
        times = np.ones((1, self.n), np.int8) if counts is None else counts
        return rank_points(self._narrow_ranks, times, True, self.n_threads)

    def paired(self, first: Ints, second: Ints) -> tuple[Floats, Ints, Ints]:
        """A matrix, and two of its rows for each pair, whose difference is that of the pair.

        Tests of differences go through this, so that a table that knows its runs can compare each
        pair on the runs that both tools have.
        """
        return self.values, first, second

    def take(self, tools: Any, datasets: Any) -> "Blocks":
        """The sub-table of these tools and datasets, given by index."""
        values = np.ascontiguousarray(self.values[np.ix_(tools, datasets)])
        return Blocks(
            values,
            self.higher_is_better,
            tuple(self.tools[i] for i in tools),
            tuple(self.datasets[j] for j in datasets),
            bool(np.isnan(values).any()),
            self.n_threads,
        )

    def with_logs(self) -> "Blocks":
        """The logarithms of positive scores. A gap that was put last stays there."""
        return replace(self, values=np.copysign(1, self.values) * np.log(abs(self.values)))

    def canonical(self) -> tuple["Blocks", Ints, Ints]:
        """The table sorted by label, and the two orders.

        Random draws and searches work on it, so that reordering a labelled table changes nothing.
        """
        tools, datasets = (
            np.array(sorted(range(size), key=names.__getitem__)) if names else np.arange(size)
            for names, size in ((self.tool_labels, self.k), (self.dataset_labels, self.n))
        )
        labelled = self.tool_labels or self.dataset_labels
        return self.take(tools, datasets) if labelled else self, tools, datasets

    def best_first(self, ranks: Floats) -> Ints:
        """The tools' indices by ascending rank, tied tools by name."""
        return np.array(best_first(ranks, self.tools))

    @property
    def gap_figures(self) -> list[str]:
        """The figure of the coverage, if there are gaps to show."""
        return ["coverage"] if self.has_gaps else []

    def gap_text(self) -> str:
        count = int((~self.present).sum())
        return f"{plural(count, 'gap')} ({describe_gaps(self.present, self.tools, self.datasets)})"

    def require_complete(self, test: str, advice: str) -> None:
        if self.has_gaps:
            raise IncompleteMatrixError(
                f"{test} needs every tool on every dataset, but the table has {self.gap_text()}. "
                f"{advice}"
            )

    def require_connected(self, what: str) -> None:
        if self.has_gaps and len(self.components) > 1:
            raise IncompleteMatrixError(
                f"{what} need a connected design, but these groups of tools share no dataset: "
                f"{describe_groups(self.components, self.tools)}. Analyse each group on its own, "
                "leave out the tools that never ran beside another, or use rank_bounds."
            )

    def size_text(self) -> str:
        gaps = f", {plural(int((~self.present).sum()), 'gap')}" if self.has_gaps else ""
        return f"{plural(self.k, 'tool')} on {plural(self.n, 'dataset')}{gaps}"

    def direction_text(self) -> str:
        return f"{'higher' if self.higher_is_better else 'lower'} is better"


def _check_orientation(tools: Any, datasets: Any) -> None:
    """Refuse a data frame whose own labels say that the tools are elsewhere."""
    for labels, taken_as, words in (
        (tools, "tools", ("dataset", "task")),
        (datasets, "datasets", ("tool", "method")),
    ):
        if (name := str(getattr(labels, "name", None))).lower() in words:
            raise BeamError(
                f"The axis named {name!r} would be taken as the {taken_as}. Change tools_in, or "
                "rename it."
            )
        if labels is not None and words[0] in labels:
            raise BeamError(
                f"{words[0]!r} would be taken as one of the {taken_as}. Make that column the "
                "index or, for long data, name the columns with tool, dataset and score."
            )


def read_blocks(
    scores: Any,
    higher_is_better: object = True,
    tool_names: Any = None,
    tools_in: str = "rows",
    n_threads: int | None = None,
    *,
    paired: bool = True,
    columns: Columns = (None, None, None),
) -> Blocks:
    """Check the arguments that every tool-by-dataset function shares.

    `paired` says that the caller builds tool-by-tool arrays, which have a lower size limit.
    `columns` names the columns of long data: those of the tools, the datasets and the scores.
    """
    if isinstance(scores, Blocks):
        blocks = scores
    else:
        transpose = checks.choice(tools_in, ("rows", "columns"), "tools_in") == "columns"
        if not columns[0] is columns[1] is columns[2] is None:
            values, tools, datasets, has_gaps = widen(scores, columns)
        else:
            values, tools, datasets, has_gaps = as_matrix(
                scores, "scores", "tool by dataset", transpose, n_threads
            )
            if tools is not None or datasets is not None:
                _check_orientation(tools, datasets)
        k, n = values.shape
        blocks = Blocks(
            values,
            checks.flag(higher_is_better, "higher_is_better"),
            checks.renamed(tool_names, tools, k, "tool_names"),
            None if datasets is None else checks.labels(datasets, n, "the dataset names"),
            has_gaps,
            n_threads,
        )
    most = limits.PAIRED_TOOLS if paired else limits.TOOLS
    if not (2 <= len(blocks.values) <= most and blocks.values.size):
        advice = f"If the tools are in columns, pass {option('tools_in', 'columns')}."
        limits.within(blocks.k, most, "tools", advice)
        raise BeamError(
            f"scores must hold at least 2 tools and 1 dataset, but has {blocks.size_text()}. "
            f"{advice}"
        )
    return blocks
