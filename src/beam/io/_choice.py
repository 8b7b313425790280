"""Choosing the columns that hold the wanted scores."""

from beam._core import checks, limits
from beam._core.errors import BeamError, option, warn
from beam._core.notes import Note
from beam._core.text import listed
from beam.cards._registry import find_metric, metric_positions
from beam.data._labels import NO_METRIC
from beam.io._columns import Labels
from beam.io._levels import is_search
from beam.io._names import IDENTIFIER, SIZE, header_key, usual_role
from beam.io._numbers import is_gap, is_number, is_unfinished, resembles_score
from beam.io._reading import Reading
from beam.io._sheet import cell_text


def some_cells(reading: Reading, j: int) -> list[str]:
    """Some of the cells of a column that are not gaps."""
    cells = [cell for cell in reading.sheet.column(j) if not is_gap(cell)]
    if not any(map(is_number, cells)) and len(reading.body) > len(reading.sheet.sample):
        column = reading.body[j].dropna()
        later = map(cell_text, column.iloc[:: len(column) // 500 + 1])
        cells += [cell for cell in later if not is_gap(cell)]
    return cells


def holds_numbers(reading: Reading, j: int, share: float = 0.5) -> bool:
    """Whether a column has numbers that, with the words for failed runs, make up this share."""
    cells = some_cells(reading, j)
    numbers = sum(map(is_number, cells))
    words = sum(is_unfinished(cell) or bool(reading.words.find(cell)) for cell in cells)
    return bool(numbers and numbers + words >= share * len(cells))


def _holds_scores(reading: Reading, j: int, axis: str) -> bool:
    sheet, key = reading.sheet, header_key(reading.header[j])
    # Whole numbers under a name such as id or n_samples are about the row, and are no tool's.
    describes = IDENTIFIER.fullmatch(key) or (axis == "tool" and SIZE.fullmatch(key))
    if describes and reading.options.layout != "wide" and not reading.request.is_metric(key):
        cells = sheet.column(j)
        if cells and all(cell.replace(",", "").isdecimal() for cell in cells):
            return False
    if axis != "metric" and any(is_number(row[j]) for row in sheet.sample if j < len(row)):
        return True
    if reading.request.is_metric(key) or holds_numbers(reading, j, 0.5 if axis == "metric" else 0):
        return True
    cells = some_cells(reading, j)
    if axis == "tool" and any(map(resembles_score, cells)):
        return True  # It is refused by its cell, where leaving it out would lose a tool.
    failed = all(is_unfinished(cell) or reading.words.find(cell) for cell in cells)
    return not cells or (failed and axis != "metric")


def _leave_out_other_columns(reading: Reading) -> None:
    """Leave out the columns that are empty or hold text, unless a metric has their name."""
    axis, kept = next(iter(reading.across)), []
    for j in reading.columns:
        if not reading.header[j]:
            column = reading.body[j].dropna()
            column = column[column.astype(bool)] if column.dtype == object else column
            if found := next(
                (x for x in map(cell_text, column.head(10_000)) if is_number(x)), None
            ):
                row = reading.row_name((reading.body[j].map(cell_text) == found).argmax())
                raise BeamError(
                    f"Column {j + 1} has no header, but row {row} has a score in it. Name the "
                    "column, or put quotes around any cell that holds the separator."
                )
        elif len(reading.columns) == 1 or _holds_scores(reading, j, axis):
            kept.append(j)
    if not kept:
        raise BeamError(f"No column holds scores. The columns are {reading.sheet.listed()}.")
    reading.columns = kept


def _settle_wide(reading: Reading) -> None:
    """Decide from their names whether a wide table has metrics or datasets."""
    if labels := reading.across.pop("wide", None):
        names, request = [labels[j] for j in reading.columns], reading.request
        # Replicates of metrics alone, as in tool, fold and accuracy, are the runs on one dataset.
        one_dataset = reading.replicates and all(map(request.is_metric, names))
        reading.across["metric" if one_dataset else request.wide_axis(names)] = labels
    elif "wide" in reading.keys:
        names, codes = reading.keys.pop("wide")
        axis = reading.request.wide_axis(names)
        numbered = not reading.layout.keys["wide"]
        reading.keys[axis] = Labels(
            [*checks.numbered(axis, len(names))] if numbered else names, codes
        )


def _keep_metric_columns(reading: Reading) -> None:
    wanted, registry = reading.request.wanted, reading.request.registry
    labels, folds = reading.across["metric"], reading.across.get("replicate")
    names = list(dict.fromkeys(labels[j] for j in reading.columns))
    # Scores that the table does not name take the one wanted name that it lacks.
    lacking = [name for name in wanted if find_metric(name, names, registry) is None]
    nameless = [x for x in names if usual_role(x) == "score" and (folds or len(names) == 1)]
    if len(lacking) == len(nameless) == 1:
        names[names.index(nameless[0])] = lacking[0]
        labels = {j: lacking[0] if x == nameless[0] else x for j, x in labels.items()}
        reading.across["metric"] = labels
    if wanted:
        chosen = {names[i] for i in metric_positions(wanted, names, registry)}
        reading.other_metrics, reading.unwanted = names, set(names) - chosen
        reading.passed_over = {j for j in reading.columns if labels[j] not in chosen}
        # The others are those that would hold scores if no metric had been asked for.
        if folds:
            others = set(folds) if set(folds) - reading.passed_over else set()
        else:
            others = {
                j for j in reading.passed_over if labels[j] and _holds_scores(reading, j, "metric")
            }
        reading.columns = [j for j in reading.columns if labels[j] in chosen or j in others]
    elif folds:
        if is_search(reading.header):
            reading.passed_over = set(reading.columns) - set(folds)
        reading.columns = [j for j in reading.columns if j in folds]
    elif reading.options.score is None:
        _leave_out_other_columns(reading)
    if folds and not reading.sheet.levels:
        if shown := [
            reading.header[j]
            for j in reading.columns
            if j in folds and labels[j] not in reading.unwanted
        ]:
            text = f"The columns {listed(shown, 4)} were read as replicates."
            warn([Note("replicate_columns", text, columns=shown[: limits.METRICS])])
        else:
            del reading.across["replicate"]


def choose_scores(reading: Reading) -> None:
    """Find the columns of scores, and the metrics among them that are not wanted."""
    wanted = reading.request.wanted
    _settle_wide(reading)
    if reading.across and "metric" not in reading.across and not reading.sheet.levels:
        _leave_out_other_columns(reading)
    if "metric" in reading.keys:
        names = reading.keys["metric"].names
        reading.unwanted = {""}  # A row without a metric can still say that its run failed.
        if wanted:
            chosen = metric_positions(wanted, names, reading.request.registry)
            reading.other_metrics = list(filter(None, names))
            reading.unwanted |= set(names) - {names[i] for i in chosen}
    elif "metric" in reading.across:
        _keep_metric_columns(reading)
    elif len(wanted) > 1:
        raise BeamError(
            f"The table holds one metric on several datasets, not {listed(wanted)}. Name only that "
            f"one with {option('metrics')}."
        )
    else:
        reading.only_metric = wanted[0] if wanted else NO_METRIC
