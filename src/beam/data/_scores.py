"""`Scores`: the runs of a benchmark with their labels, their annotations and their origin."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from beam._core import checks, foreign, limits
from beam._core.arrays import as_floats
from beam._core.errors import BeamError, Remark, option
from beam._core.result import BaseResult, record
from beam._core.table import Table
from beam._core.text import listed, percent, plural
from beam._core.types import POLARITIES, Floats, Labels, Names
from beam.cards._registry import Registry, by_metric, find_metric, metric_positions
from beam.data._labels import NO_DATASET, NO_METRIC, run_keys
from beam.stats._runs import OK, STATUSES, UNKNOWN, Runs

if TYPE_CHECKING:
    import pandas as pd

# For each descriptive column, its entries by label.
Annotations: TypeAlias = Mapping[str, Mapping[str, str | float]]


def entry_text(entry: str | float) -> str:
    """An entry of the annotations as a name. Distinct numbers get distinct names."""
    return entry if isinstance(entry, str) else repr(entry).removesuffix(".0")


def _info_frame(info: Annotations, labels: Names, noun: str) -> "pd.DataFrame":
    import pandas as pd

    columns = {name: [entries.get(label) for label in labels] for name, entries in info.items()}
    return pd.DataFrame(columns, pd.Index(labels, name=noun))


@dataclass(frozen=True)
class Origin:
    """Where scores came from. It is stored with them, so its fields are part of a file format."""

    path: Path | None = None
    sha256: str | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    left_out: Mapping[str, Names] = field(default_factory=dict)  # the table's other labels, by axis
    undecided: bool = False  # a wide table that did not say whether it holds metrics or datasets

    files: tuple[tuple[str, str], ...] = ()  # the name and the SHA-256 of every file that was read
    assumed_tools: str | None = None  # what was taken as the tools, if the table did not say
    remarks: tuple[Remark, ...] = ()  # how the table was read, where its reader should know
    n_folds: int | None = None  # of the cross-validation, if replicates are named as folds
    # "within" if the datasets have items, and "across" once these take the place of the datasets.
    items: str | None = None
    _paths: tuple[str, ...] = ()  # where the files are, which is never stored

    @property
    def name(self) -> str | None:
        if self.path or len(self.files) < 2:
            return self.path.name if self.path else None
        return f"{self.files[0][0]} and {plural(len(self.files) - 1, 'other file')}"


def read_polarity(polarity: Any, metrics: Names) -> dict[str, str]:
    entries = zip(metrics, checks.per_label(polarity, metrics, "polarity"), strict=True)
    return {
        metric: checks.choice(entry, POLARITIES, f"The polarity of {metric}")
        for metric, entry in entries
        if entry is not None
    }


def _entries(labels: Any, noun: str) -> list[Any]:
    single = isinstance(labels, int | float | np.integer)
    return [labels] if single else checks.items(labels, f"{noun}s")


def _info_of(info: Annotations, labels: Names) -> Annotations:
    return {name: {x: each[x] for x in labels if x in each} for name, each in info.items()}


@record
class Scores(BaseResult):
    """The results of a benchmark, by tool, dataset and metric.

    `load_scores` makes one from a file, and then it also holds every run and the annotations. You
    can build one from an array too.

    Attributes
    ----------
    values : ndarray of shape (n_tools, n_datasets, n_metrics)
        The mean of the finished runs in each cell, with NaN where there is none. It is a read-only
        copy. Scores that are given other values no longer hold the runs.
    tool_names : tuple of str
        The labels of the first axis.
    dataset_names : tuple of str
        The labels of the second axis.
    metric_ids : tuple of str
        The labels of the third axis.
    polarity : mapping
        The direction of each metric that has no card, or whose card is overridden.
    warnings : tuple of str
        What the reader noticed. Results that use these scores repeat them.

    Examples
    --------
    >>> scores = Scores([[[0.9], [0.7]], [[0.8], [None]]], ["A", "B"], ["x", "y"], ["ari"])
    >>> scores.drop(datasets="y").values.ravel().tolist()
    [0.9, 0.8]
    """

    values: Floats
    tool_names: Names
    dataset_names: Names
    metric_ids: Names
    polarity: Mapping[str, str] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    _origin: Origin = field(default=Origin(), kw_only=True)
    _runs: Runs = field(default=None, kw_only=True)  # type: ignore[assignment]
    _tool_info: Annotations = field(default_factory=dict, kw_only=True)
    _dataset_info: Annotations = field(default_factory=dict, kw_only=True)

    kind = "scores"

    def __post_init__(self) -> None:
        runs, values = self._runs, self.values
        if runs is None or values is not runs.table:
            values = as_floats(values, "values", 3, "tool by dataset by metric")
            if not values.size:
                raise BeamError(f"The scores are empty: their shape is {values.shape}.")
            if runs is None or not np.array_equal(values, runs.table, equal_nan=True):
                runs = Runs.of_table(values)
        limits.within(len(values), limits.TOOLS, "tools")
        plain = not runs.is_detailed and self._origin.items != "within"
        if plain and (runs.status.any() or runs.replicate_names != ("1",)):
            runs = Runs.of_table(values)  # Whether a table lists its gaps then makes no difference.
        object.__setattr__(self, "_runs", runs)
        object.__setattr__(self, "values", runs.table)
        axes = ("tool_names", "dataset_names", "metric_ids")
        for name, size in zip(axes, values.shape, strict=True):
            object.__setattr__(self, name, checks.labels(getattr(self, name), size, name))
        object.__setattr__(self, "polarity", read_polarity(self.polarity, self.metric_ids))

    @property
    def _replicates(self) -> tuple[int, int] | None:
        """The fewest and the most finished runs behind a score, if any score is of several."""
        if not self._runs.has_replicates:
            return None
        counts = self._runs.count(self._runs.status == OK)
        return int(counts[counts > 0].min()), int(counts.max())

    @property
    def tool_info(self) -> "pd.DataFrame":
        """What describes the tools: a data frame with one row per tool, indexed by label."""
        return _info_frame(self._tool_info, self.tool_names, "tool")

    @property
    def dataset_info(self) -> "pd.DataFrame":
        """What describes the datasets: a data frame with one row per dataset, indexed by label."""
        return _info_frame(self._dataset_info, self.dataset_names, "dataset")

    @property
    def _run_axes(self) -> dict[str, Names]:
        """The labels that tell the runs of a cell apart."""
        if self._origin.items != "within":
            return {"replicate": self._runs.replicate_names}
        runs, datasets = self._runs, self.dataset_names
        _, (items, item), (replicates, _) = run_keys(runs.replicate_names)
        pairs = np.unique(runs.dataset * len(items) + item[runs.replicate]).tolist()
        own = (divmod(pair, len(items)) for pair in pairs)
        items = tuple(f"{datasets[d]}/" * bool(datasets[1:]) + items[i] for d, i in own)
        return {"item": items, "replicate": replicates}

    @property
    def _axes(self) -> dict[str, Names]:
        return {"tool": self.tool_names, "dataset": self.dataset_names, "metric": self.metric_ids}

    def _positions(self, noun: str, labels: Any) -> list[int]:
        entries = _entries(labels, noun)
        if noun == "metric":
            return metric_positions(entries, self.metric_ids, Registry())
        return list(dict.fromkeys(checks.positions(entries, self._axes[noun], noun)))

    def _take(self, index: Sequence[Sequence[int]]) -> "Scores":
        """The scores at these positions of the three axes."""
        labels, left_out = [], {}
        for (noun, names), wanted in zip(self._axes.items(), index, strict=True):
            if not len(wanted):
                raise BeamError(f"No {noun} is left. Keep at least one.")
            labels.append(tuple(names[i] for i in wanted))
            kept, before = set(labels[-1]), self._origin.left_out.get(noun, ())
            left_out[noun] = tuple(x for x in dict.fromkeys((*before, *names)) if x not in kept)
        runs = self._runs
        if labels != list(self._axes.values()):
            runs = runs.take(index[2], index[0], index[1])
        return replace(
            self,
            values=runs.table,
            tool_names=labels[0],
            dataset_names=labels[1],
            metric_ids=labels[2],
            polarity={name: way for name, way in self.polarity.items() if name in labels[2]},
            _origin=replace(self._origin, left_out=left_out),
            _runs=runs,
            _tool_info=_info_of(self._tool_info, labels[0]),
            _dataset_info=_info_of(self._dataset_info, labels[1]),
        )

    def select(
        self,
        *,
        tools: Labels | None = None,
        datasets: Labels | None = None,
        metrics: Labels | None = None,
    ) -> "Scores":
        """Keep some tools, datasets and metrics, with their runs and annotations.

        Parameters
        ----------
        tools, datasets, metrics : label or list of labels, optional
            What to keep, in the order given. By default all are kept. An integer is a position
            from 0, unless it is also a label.

        Returns
        -------
        Scores
            The part that was asked for.

        Examples
        --------
        >>> scores = Scores([[[0.9], [0.7]]], ["A"], ["3", "6"], ["ari"])
        >>> scores.select(datasets=6).values.ravel().tolist()
        [0.7]
        """
        axes = zip(self._axes.items(), (tools, datasets, metrics), strict=True)
        return self._take(
            [
                range(len(names)) if wanted is None else self._positions(noun, wanted)
                for (noun, names), wanted in axes
            ]
        )

    def drop(self, *, tools: Labels = (), datasets: Labels = (), metrics: Labels = ()) -> "Scores":
        """Leave out some tools, datasets and metrics, with their runs and annotations.

        Parameters
        ----------
        tools, datasets, metrics : label or list of labels, optional
            What to leave out. An integer is a position from 0, unless it is also a label.

        Returns
        -------
        Scores
            The rest.

        Examples
        --------
        >>> Scores([[[0.9], [0.7]]], ["A"], ["x", "y"], ["ari"]).drop(datasets="x").dataset_names
        ('y',)
        """
        index = []
        for (noun, names), gone in zip(self._axes.items(), (tools, datasets, metrics), strict=True):
            entries = _entries(() if gone is None else gone, noun)
            before = set(self._origin.left_out.get(noun, ())) - set(names)
            dropped = set(self._positions(noun, [x for x in entries if str(x) not in before]))
            index.append([i for i in range(len(names)) if i not in dropped])
        return self._take(index)

    def table(self, metric: str | int | None = None) -> "pd.DataFrame":
        """Return one metric as a table of tools by datasets, which is what `beam.stats` takes.

        Parameters
        ----------
        metric : str or int, optional
            The metric. It may be left out if there is only one.

        Returns
        -------
        pandas.DataFrame
            The means of the finished runs, with one row per tool and NaN where there is none.

        Examples
        --------
        >>> float(Scores([[[0.9], [0.7]]], ["A"], ["x", "y"], ["ari"]).table().loc["A", "y"])
        0.7
        """
        import pandas as pd

        if metric is None and len(self.metric_ids) > 1:
            raise BeamError(f"Name the metric: {listed(self.metric_ids, 15, 'or')}.")
        j = 0 if metric is None else self._positions("metric", [metric])[0]
        tools = pd.Index(self.tool_names, name="tool")
        return pd.DataFrame(self.values[:, :, j].copy(), tools, pd.Index(self.dataset_names))

    def runs(self) -> "pd.DataFrame":
        """Return every run, with how it ended.

        Returns
        -------
        pandas.DataFrame
            One row per run and metric, with the columns ``tool``, ``dataset``, ``replicate``,
            ``metric``, ``value`` and ``status``, and ``limit`` if a time limit is known. A table
            with items also has ``item``, and ``cluster`` if there are clusters. The value is NaN
            unless the status is ``"ok"``. If the scores have neither replicates nor statuses, each
            cell is one run, and a gap has the status ``"unknown"``.

        Examples
        --------
        >>> import io, beam
        >>> text = "tool,dataset,seed,ari\\nA,x,1,0.5\\nA,x,2,timeout"
        >>> beam.load_scores(io.StringIO(text)).runs()
          tool dataset replicate metric  value   status
        0    A       x         1    ari    0.5       ok
        1    A       x         2    ari    NaN  timeout
        """
        import pandas as pd

        runs = self._runs
        if not runs.is_detailed and self._origin.items != "within":
            flat = np.moveaxis(self.values, 2, 0).ravel()
            runs = Runs.of(runs.shape, np.arange(len(flat)), flat, np.isnan(flat) * UNKNOWN)
        metric, cell = np.divmod(runs.cell, math.prod(runs.shape[1:]))
        labels = {
            "tool": (self.tool_names, runs.tool),
            "dataset": (self.dataset_names, runs.dataset),
        }
        if self._origin.items == "within":
            keys = zip(
                ("cluster", "item", "replicate"), run_keys(runs.replicate_names), strict=True
            )
            labels |= {x: (names, at[runs.replicate]) for x, (names, at) in keys if any(names)}
        labels.setdefault("replicate", (runs.replicate_names, runs.replicate))
        labels["metric"] = self.metric_ids, metric
        columns: dict[str, Any] = {x: pd.Index(names).take(at) for x, (names, at) in labels.items()}
        columns |= {"value": runs.value, "status": pd.Index(STATUSES).take(runs.status)}
        frame = pd.DataFrame(columns | {"limit": runs.limit} if runs.has_limits else columns)
        return frame.take(np.lexsort([runs.replicate, cell])).reset_index(drop=True)

    def title(self) -> str:
        return f"Scores from {self._origin.name}" if self._origin.name else "Scores"

    def facts(self) -> list[str]:
        lines = [_size_text(self), *(f"{noun}s: {listed(x)}" for noun, x in self._axes.items())]
        lines += [f"{noun}s: {listed(x)}" for noun, x in self._run_axes.items() if x[1:]]
        if self._runs.status.any():
            counts = enumerate(np.bincount(self._runs.status).tolist())
            lines.append(f"statuses: {listed(f'{n:,} {STATUSES[i]}' for i, n in counts if n)}")
        return [*lines, _orientation_text(self)] if self._origin.assumed_tools else lines

    def remarked(self) -> Sequence[Remark]:
        return self._origin.remarks

    def main_table(self) -> Table:
        index = np.indices(self.values.shape).reshape(3, -1)
        columns = {
            noun: np.array(names, dtype=object)[where]
            for (noun, names), where in zip(self._axes.items(), index, strict=True)
        }
        return Table("Scores", {**columns, "score": self.values.flatten()})

    def tables(self) -> list[Table]:
        return []


def reading_text(scores: Scores) -> str:
    """One line on what was taken as tools, datasets, metrics and replicates."""
    axes = scores._axes | scores._run_axes
    parts = [
        f"{plural(len(names), noun)} ({listed(names, 3)})"
        for noun, names in axes.items()
        if len(names) > (noun == "replicate") and names not in ((NO_DATASET,), (NO_METRIC,))
    ]
    return f"Read {listed(parts)}. {_orientation_text(scores)}".strip()


def _orientation_text(scores: Scores) -> str:
    if not (assumed := scores._origin.assumed_tools):
        return ""
    other = "columns" if assumed == "rows" else "inner keys"
    turn = option("tools_in", "columns")
    return f"The {assumed} were taken as the tools; if the {other} are, pass {turn}."


def _size_text(scores: Scores) -> str:
    sizes = listed(
        plural(len(names), noun) for noun, names in scores._axes.items() if names != (NO_DATASET,)
    )
    gaps = np.isnan(scores.values)
    noun = "empty cell" if scores._runs.failed.any() else "gap"
    share = f"{plural(int(gaps.sum()), noun)} ({percent(gaps.mean())})"
    return f"{sizes}; {share if gaps.any() else 'no gaps'}"


def _named(scores: Scores, metric: str) -> Scores:
    """A table of one metric that had no name, with this name."""
    ids = (metric,)
    polarity = dict(zip(ids, scores.polarity.values(), strict=False))
    origin = replace(scores._origin, undecided=False)
    return replace(scores, metric_ids=ids, polarity=polarity, _origin=origin)


def with_polarity(scores: Scores, polarity: Any, registry: Registry) -> Scores:
    """The scores with these directions added. A mapping may also name metrics left out."""
    if isinstance(polarity := foreign.as_argument(polarity), Mapping):
        if scores.metric_ids == (NO_METRIC,) and len(polarity) == 1:
            scores = _named(scores, str(next(iter(polarity))))
        tuned = scores._origin.options.get("tune_on")
        others = [*{*scores._origin.left_out.get("metric", ()), *filter(None, [tuned])}]
        polarity = {
            name: way
            for name, way in polarity.items()
            if find_metric(name, scores.metric_ids, registry) is not None
            or find_metric(name, others, registry) is None
        }
    given = read_polarity(by_metric(polarity, scores.metric_ids, registry), scores.metric_ids)
    return replace(scores, polarity={**scores.polarity, **given}) if given else scores


def resolve_wide_axis(scores: Scores, wide: str, metric: str | None, registry: Registry) -> Scores:
    """The scores as an analysis needs them, if their table did not say what its columns are.

    `wide` is "metric" or "dataset", and `metric` the one metric that is asked for, if any.
    """
    by_dataset = scores.dataset_names != (NO_DATASET,)
    if by_dataset and metric and registry.find(metric):
        wide = "dataset"
    if scores._origin.undecided and by_dataset != (wide == "dataset"):
        ways = set(scores.polarity.values())
        runs = scores._runs  # One of the two axes has a single label.
        across = runs.cell // runs.shape[1] if runs.shape[2] == 1 else runs.dataset
        shape = runs.shape[::-1]
        index = (across, runs.tool, 0) if by_dataset else (0, runs.tool, across)
        columns = runs.value, runs.status, runs.replicate, runs.replicate_names, runs.limit
        runs = Runs.of(shape, np.ravel_multi_index(index, shape), *columns)
        scores = replace(
            scores,
            values=runs.table,
            _runs=runs,
            dataset_names=(NO_DATASET,) if by_dataset else scores.metric_ids,
            metric_ids=scores.dataset_names if by_dataset else (NO_METRIC,),
            polarity=ways.pop() if len(ways) == 1 else {},  # type: ignore[arg-type]
        )
    return _named(scores, metric) if metric and scores.metric_ids == (NO_METRIC,) else scores
