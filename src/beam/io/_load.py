"""`load_scores`."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
import numpy as np

from beam._core import checks, foreign
from beam._core.errors import announce
from beam._core.types import Labels, PerLabel, TableSource
from beam.cards._registry import CardSource, Registry
from beam.data._scores import Scores


def _plain(value: Any) -> Any:
    """An option as plain data, whatever sequence or kind of number it came as."""
    if isinstance(value := foreign.as_argument(value), np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(_plain(key)): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | set):
        return [_plain(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


def load_scores(
    source: TableSource | Sequence[TableSource] | Mapping[str, object],
    layout: str = "auto",
    *,
    tool: str | Sequence[str] | None = None,
    dataset: str | Sequence[str] | None = None,
    metric: str | None = None,
    score: str | None = None,
    replicate: str | Sequence[str] | None = None,
    metrics: Labels | None = None,
    tools_in: str | None = None,
    polarity: PerLabel[str] | None = None,
    na_values: str | float | Sequence[str | float] | None = None,
    sep: str | None = None,
    decimal: str | None = None,
    skiprows: int | None = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
    status: str | None = None,
    statuses: Mapping[str, str] | Mapping[int, str] | None = None,
    limit: float | str | None = None,
    empty_runs: str = "gap",
    label_pattern: str | None = None,
    tool_info: TableSource | Sequence[str] | None = None,
    dataset_info: TableSource | Sequence[str] | None = None,
    rename: Mapping[str, str] | None = None,
    item: str | None = None,
    cluster: str | None = None,
    where: Mapping[str, object] | None = None,
    config: str | Sequence[str] | None = None,
    tune_on: str | None = None,
    leave_out: Labels | None = None,
    keep: Labels | None = None,
    cards: CardSource | Sequence[CardSource] | None = None,
) -> Scores:
    """Read the results of a benchmark, keeping every run and how it ended.

    Parameters
    ----------
    source : path, list of paths, open file, data frame or mapping
        A CSV, TSV, xlsx, parquet, JSON, JSON Lines, ARFF, Markdown, LaTeX or HTML file, which may
        be gzipped, or ``"-"`` for standard input. A path may be a glob, and may have wildcards
        that name keys, as in ``"results/{tool}/scores.csv"``. A data frame may come from pandas,
        polars, Arrow or R. A mapping is read as JSON is, and may be the ``cv_results_`` of
        scikit-learn. A folder holds the files of a program that beam knows, such as MTEB.
    layout : {"auto", "long", "metrics_in_columns", "wide"}
        A long table has the columns tool, dataset, metric and score. With metrics in columns it
        has tool, dataset and one column per metric. A wide table has a column of labels and then
        one column per metric or per dataset. By default the header decides.
    tool, dataset : str or list of str, optional
        The column of tools or of datasets, if it has none of the usual names. Several columns
        together make one label, with slashes between its parts.
    metric, score : str, optional
        The column of metrics or of scores in a long table, if it has none of the usual names.
    replicate : str or list of str, optional
        The columns that tell replicates apart, if they have none of the usual names.
    metrics : str or list of str, optional
        The metrics to keep. The cells of the others are not checked. For a table that does not
        name its metric, this gives the name.
    tools_in : {"rows", "columns"}, optional
        Whether a wide table has one row or one column per tool. A file whose header does not say
        so needs it. A data frame has one row per tool.
    polarity : str, list or mapping, optional
        The direction of each metric, such as ``"higher_is_better"``. It is needed for metrics
        without a card, and it overrides a card.
    na_values : str, float or list, optional
        Further words or numbers that mean a gap.
    sep : str, optional
        The separator of a text file, or ``"tab"``, if beam does not find it.
    decimal : {".", ","}, optional
        The decimal mark, where the numbers leave it open.
    skiprows : int, optional
        The number of lines above the header, if beam does not find it.
    encoding : str, optional
        The encoding of a text file that is not UTF-8.
    sheet : str or int, optional
        The sheet of a workbook, or the table of a document, by name or by position from 0.
    status : str, optional
        The column that says how each run ended, if it has none of the usual names.
    statuses : mapping, optional
        Further words for how a run ended, in that column or in place of a score, as in
        ``{"KILLED": "memory"}``. The statuses are ``"ok"``, the failures ``"timeout"``,
        ``"memory"`` and ``"crash"``, and the gaps ``"not_run"``, ``"not_applicable"`` and
        ``"unknown"``.
    limit : float or str, optional
        The time limit, or the column that holds it. A time past it is a time-out, and so is one
        at it unless its status is ok. A cell such as ``>3600`` has its own limit.
    empty_runs : {"gap", "failed"}
        Whether a run that has no score for any loaded metric is a gap or a crash.
    label_pattern : str, optional
        A pattern that splits one column of labels into keys, as in ``"/{dataset}/metrics/{tool}"``.
    tool_info, dataset_info : str, list of str, path or data frame, optional
        The columns of the table that describe the tools or the datasets, or another table that
        does so with one row per label.
    rename : mapping, optional
        New names for columns, tools, datasets and metrics, by their old names. The other
        arguments use the new names.
    item : str, optional
        The column of the questions, cases or instances within a dataset, if it has none of the
        usual names. Items are paired between the tools.
    cluster : str, optional
        The column, or the wildcard of `label_pattern`, that puts the items into related sets.
    where : mapping, optional
        Keep the rows whose columns have these values, as in ``{"split": "test"}``. A list gives
        several values of one column.
    config : str or list of str, optional
        The columns that tell the configurations of a tool apart.
    tune_on : str, optional
        The metric that chooses among them, which cannot be reported too. For each tool and dataset,
        the configuration with its best mean is kept, and the first wins a tie.
    leave_out : str or list of str, optional
        Columns, tools and datasets that are not to be read, such as a row of totals.
    keep : str or list of str, optional
        Columns, tools and datasets to take as they are, although they look like totals, folds,
        settings, statuses or other spellings of a label.
    cards : path, Card, mapping or list of these, optional
        Your own metric cards, which tell the reader what is a metric and what is a time.

    Returns
    -------
    Scores
        The runs, and the mean of the finished runs of each tool, dataset and metric. An absent row
        is a gap.

    Examples
    --------
    >>> import io
    >>> scores = load_scores(io.StringIO("Method;Task;ARI\\nA;x;0,5\\nB;x;NA\\nB;y;75%"))
    >>> scores.metric_ids, scores.values[:, :, 0].tolist()
    (('ARI',), [[0.5, nan], [nan, 0.75]])
    """
    given = locals().copy()
    # These import pandas, which building a Scores from an array does not need.
    from beam._core.yaml_files import convert
    from beam.io._options import ReadOptions
    from beam.io._runs.scores import read_table

    tables = {name: given[name] for name in ("tool_info", "dataset_info")}
    plain = {x: _plain(given[x]) for x in ReadOptions.__struct_fields__ if x not in tables}
    if isinstance(plain["where"], dict):
        plain["where"] = {
            name: list(map(str, x if isinstance(x, list) else [x]))
            for name, x in plain["where"].items()
        }
    options = msgspec.structs.replace(convert(plain, ReadOptions, "load_scores"), **tables)
    wanted = None if metrics is None else [str(name) for name in checks.items(metrics, "metrics")]
    polarity = foreign.as_argument(polarity)
    return announce(read_table(source, options, wanted, polarity=polarity, cards=Registry(cards)))
