"""The labelled tensor of scores."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from beam._core import checks, limits
from beam._core.arrays import as_floats
from beam._core.errors import BeamError
from beam._core.notes import as_note
from beam._core.result import Result, record
from beam._core.table import Table
from beam._core.text import listed
from beam._core.types import Floats, Labels, Names
from beam._core.vocabulary import POLARITIES
from beam.cards._registry import Registry, metric_positions
from beam.data._frames import Annotations, info_frame, runs_frame
from beam.data._labels import DOUBTS, NO_DATASET, NO_METRIC, doubts
from beam.data._origin import Origin
from beam.data._overview import reading_text, summary_lines, uneven_replicates
from beam.data._runs import Runs

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["NO_DATASET", "NO_METRIC", "Scores", "read_polarity"]


def read_polarity(polarity: Any, metrics: Names) -> dict[str, str]:
    entries = zip(metrics, checks.per_label(polarity, metrics, "polarity"), strict=True)
    return {
        metric: checks.choice(entry, POLARITIES, f"The polarity of {metric}")
        for metric, entry in entries
        if entry is not None
    }


def _info_of(info: Annotations, labels: Names) -> Annotations:
    return {name: {x: each[x] for x in labels if x in each} for name, each in info.items()}


@record
class Scores(Result):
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
    _runs: Runs | None = field(default=None, kw_only=True)
    _tool_info: Annotations = field(default_factory=dict, kw_only=True)
    _dataset_info: Annotations = field(default_factory=dict, kw_only=True)

    kind = "scores"

    def __post_init__(self) -> None:
        values = as_floats(self.values, "values", 3, "tool by dataset by metric")
        if not values.size:
            raise BeamError(f"The scores are empty: their shape is {values.shape}.")
        limits.within(len(values), limits.TOOLS, "tools")
        values.flags.writeable = False
        object.__setattr__(self, "values", values)
        axes = ("tool_names", "dataset_names", "metric_ids")
        for name, size in zip(axes, values.shape, strict=True):
            object.__setattr__(self, name, checks.labels(getattr(self, name), size, name))
        object.__setattr__(self, "polarity", read_polarity(self.polarity, self.metric_ids))
        if self._runs is not None and not self._runs.stand_behind(values):
            object.__setattr__(self, "_runs", None)  # `replace` gave the scores other values
            object.__setattr__(self, "_origin", replace(self._origin, replicates=None))

    @property
    def _all_runs(self) -> Runs:
        return Runs.of_values(self.values) if self._runs is None else self._runs

    @property
    def tool_info(self) -> "pd.DataFrame":
        """What describes the tools: a data frame with one row per tool, indexed by label."""
        return info_frame(self._tool_info, self.tool_names, "tool")

    @property
    def dataset_info(self) -> "pd.DataFrame":
        """What describes the datasets: a data frame with one row per dataset, indexed by label."""
        return info_frame(self._dataset_info, self.dataset_names, "dataset")

    def _reading_text(self) -> str:
        return reading_text(self)

    @property
    def _axes(self) -> dict[str, Names]:
        return {"tool": self.tool_names, "dataset": self.dataset_names, "metric": self.metric_ids}

    @property
    def _doubts(self) -> list[str]:
        axes, suspects = self._axes.items(), self._origin.suspects
        return [note for x, names in axes for note in doubts(names, x, suspects.get(x, {}))]

    @property
    def _remarks(self) -> list[str]:
        """The warnings that depend on which tools, datasets and metrics are kept."""
        return self._doubts + uneven_replicates(self)

    def _with_fresh_remarks(self) -> "Scores":
        """What the reader said of labels that are gone no longer holds."""
        others = [x for x in self.warnings if as_note(x).code not in (*DOUBTS, "uneven_replicates")]
        if len(others) == len(self.warnings):
            return self
        return replace(self, warnings=(*others, *self._remarks))

    def _positions(self, noun: str, labels: Any) -> list[int]:
        single = isinstance(labels, int | float | np.integer)
        entries = [labels] if single else checks.items(labels, f"{noun}s")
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
            left_out[noun] = (*before, *(name for name in names if name not in kept))
        runs, counts = self._runs, self._origin.replicates
        if runs and labels != list(self._axes.values()):
            runs = runs.select(self.values.shape, index)
            counts = runs.counts_range(math.prod(map(len, index)))
        part = replace(
            self,
            values=self.values[np.ix_(*index)],
            tool_names=labels[0],
            dataset_names=labels[1],
            metric_ids=labels[2],
            polarity={name: way for name, way in self.polarity.items() if name in labels[2]},
            _origin=replace(self._origin, left_out=left_out, replicates=counts),
            _runs=runs,
            _tool_info=_info_of(self._tool_info, labels[0]),
            _dataset_info=_info_of(self._dataset_info, labels[1]),
        )
        return part._with_fresh_remarks() if part.values.size < self.values.size else part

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
            dropped = set(self._positions(noun, () if gone is None else gone))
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
            ``metric``, ``value`` and ``status``, and ``limit`` if a time limit is known. The value
            is NaN unless the status is ``"ok"``. If the scores have neither replicates nor
            statuses, each cell is one run, and a gap has the status ``"unknown"``.

        Examples
        --------
        >>> import io, beam
        >>> text = "tool,dataset,seed,ari\\nA,x,1,0.5\\nA,x,2,timeout"
        >>> beam.load_scores(io.StringIO(text)).runs()
          tool dataset replicate metric  value   status
        0    A       x         1    ari    0.5       ok
        1    A       x         2    ari    NaN  timeout
        """
        return runs_frame(self)

    def title(self) -> str:
        return f"Scores from {self._origin.name}" if self._origin.name else "Scores"

    def summary(self) -> list[str]:
        return summary_lines(self)

    def main_table(self) -> Table:
        index = np.indices(self.values.shape).reshape(3, -1)
        columns = {
            noun: np.array(names, dtype=object)[where]
            for (noun, names), where in zip(self._axes.items(), index, strict=True)
        }
        return Table("Scores", {**columns, "score": self.values.flatten()})

    def tables(self) -> list[Table]:
        return []
