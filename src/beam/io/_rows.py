"""Rows that hold no runs, and rows that cannot be told apart."""

import numpy as np
import pandas as pd

from beam._core.errors import BeamError, option, warn
from beam._core.notes import Note
from beam._core.text import listed
from beam._core.types import Mask
from beam.data._labels import is_replicate, is_summary
from beam.io._columns import Labels, read_labels
from beam.io._names import header_key, usual_role
from beam.io._numbers import is_fraction
from beam.io._reading import NOT_A_LABEL, Reading
from beam.io._replicates import first_repeat
from beam.io._sheet import cell_text

_SAMPLED = 5000  # rows


def drop_repeated_headers(reading: Reading) -> None:
    """Tables that were pasted together repeat their header. It must be the same each time."""
    if not (columns := reading.label_columns):
        return
    first, keys = columns[0], list(map(header_key, reading.header))
    key = next(iter(reading.layout.keys.values()), ())
    as_read = key == (first,) and not reading.options.rename
    names, codes = (
        next(iter(reading.keys.values())) if as_read else read_labels(reading.body[first], "label")
    )
    if not (like := [i for i, name in enumerate(names) if header_key(name) == keys[first]]):
        return
    keep, known = np.ones(len(codes), bool), set(keys)
    own = [j for j, name in enumerate(reading.header) if name not in reading.sheet.added]
    for i in np.flatnonzero(np.isin(codes, like))[:_SAMPLED]:
        cells = [header_key(cell_text(cell)) for cell in reading.body.iloc[i]]
        others = [j for j in own if j != first and cells[j]]
        if all(cells[j] == keys[j] for j in others):
            keep[i] = False
        elif any(cells[j] in known and not cells[j][0].isdigit() for j in others):
            raise BeamError(
                f"Row {reading.row_name(i)} is a second header, with other columns or another "
                "order than the first. Give each table a file of its own, and pass all the files."
            )
    reading.keep_rows(keep)


def drop_summary_replicates(reading: Reading) -> None:
    for j in reading.replicates:
        names, codes = reading.replicates[j]
        found = [x for x in names if not x.isdecimal() and is_summary(x, "replicate")]
        if 0 < len(found) < len(names):
            shown = listed(map(repr, found))
            text = f"Rows with {shown} as their replicate are summaries, and were left out."
            warn([Note("summaries_left_out", text, names=found)])
            reading.keep_rows(~np.isin(codes, list(map(names.index, found))))


def rows_with_labels(reading: Reading, empty: Mask, failed: Mask) -> Mask:
    """Empty rows and comments go. A row that has scores must have its labels.

    A run that failed has no scores, so its row needs no metric.
    """
    keep = np.ones(len(empty), bool)
    for axis, (names, codes) in reading.keys.items():
        if not (odd := [i for i, name in enumerate(names) if NOT_A_LABEL.fullmatch(name)]):
            continue
        rows = np.flatnonzero(np.isin(codes, odd) & ~(failed & (axis == "metric")))
        keep[rows[empty[rows]]] = False
        unnamed = [i for i in rows[~empty[rows]] if not names[codes[i]]]
        for i in unnamed:
            if not any(is_summary(labels.of_row(i), x) for x, labels in reading.keys.items()):
                raise BeamError(
                    f"Row {reading.row_name(i)} has a score but no {axis}. Fill in every label, "
                    "also where it is the same as in the row above."
                )
        if unnamed:
            keep[unnamed] = False
            shown = listed(map(reading.row_name, unnamed))
            text = f"Left out for having no {axis}: row {shown}, which looks like a total."
            warn([Note("summaries_left_out", text, n_rows=len(unnamed))])
    return keep


def _how_to_tell_apart(reading: Reading, pair: tuple[int, int]) -> str:
    """Offer only the columns that could be labels, and say what each choice would mean."""
    spare = {*reading.spare_columns, *(reading.columns if len(reading.columns) > 1 else ())}
    names = []
    for j in sorted(spare)[:1000]:
        cells = {cell_text(reading.body[j].iloc[i]) for i in pair}
        is_score = reading.request.is_metric(reading.header[j]) or any(map(is_fraction, cells))
        is_score = is_score or (j in reading.columns and "metric" not in reading.across)
        if len(cells) > 1 and not is_score:
            names.append(reading.header[j])
    if not names or len(reading.across.keys() & {"tool", "dataset"}) == 2:
        return "If they are replicates, add a column named replicate that numbers them."
    ways = [
        f"{option(axis, [*columns, names[0]])} if it makes another {axis}"
        for axis in ("tool", "dataset")
        if axis not in reading.across
        for columns in [[reading.header[j] for j in reading.layout.keys.get(axis, ())]]
    ]
    labels = [cell_text(reading.body[reading.header.index(names[0])].iloc[i]) for i in pair]
    if all(cell.isdecimal() or is_replicate(cell) for cell in labels):
        repeats = option("replicate", [*(reading.header[j] for j in reading.replicates), names[0]])
        ways.append(f"{repeats} if it only numbers repetitions of the same run")
    return f"They differ in {listed(names, 5)}. For {names[0]}, pass {listed(ways, word='or')}."


def find_iterations(reading: Reading) -> None:
    """A column named iteration holds replicates only if nothing else tells the rows apart."""
    for j, name in enumerate(() if reading.replicates else reading.header[:1000]):
        is_weak = usual_role(name, weak=True) == "replicate" != usual_role(name)
        if is_weak and not reading.request.claims(name) and j not in reading.label_columns:
            keys, iterations = (
                list(reading.keys.values()),
                read_labels(reading.body[j], "replicate"),
            )
            if first_repeat(keys, len(reading.body)) and reading.columns != [j]:
                reading.replicates[j] = iterations
                reading.columns = [k for k in reading.columns if k != j]
                text = f"Rows that differ only in the column {name} were read as replicates."
                warn([Note("replicate_columns", text, columns=[name])])
            return


def refuse_repeats(reading: Reading) -> None:
    keys, wanted = list(reading.keys.values()), reading.wanted().any(axis=1)
    rows = np.flatnonzero(np.broadcast_to(wanted, len(reading.body)))
    columns = [*keys, *reading.replicates.values()]
    if not wanted.all():
        columns = [Labels(names, codes[rows]) for names, codes in columns]
    if found := first_repeat(columns, len(rows)):
        pair = int(rows[found[0]]), int(rows[found[1]])
        labels = ", ".join(x.of_row(pair[0]) for x in (*keys, *reading.replicates.values()))
        raise BeamError(
            f"Rows {listed(map(reading.row_name, pair))} are both for {labels}. "
            f"{_how_to_tell_apart(reading, pair)}"
        )


def check_replicates(reading: Reading) -> None:
    """The runs of one cell must be replicates, and nothing else."""
    replicates, keys = reading.replicates.values(), reading.keys
    if all("" in names for names, _ in replicates):
        blank = np.all([codes == names.index("") for names, codes in replicates], axis=0)
        cells = pd.DataFrame({"all": blank & False} | {x: keys[x].codes for x in keys})
        if (mixed := blank & cells.duplicated(keep=False).to_numpy()).any():
            raise BeamError(
                f"Row {reading.row_name(mixed.argmax())} has no replicate label, unlike the other "
                "rows of its cell. Label it, or remove it if it is their mean."
            )
    cell_of = [codes[:_SAMPLED] for _, codes in keys.values()]
    for j in reading.spare_columns[:100] if keys else ():
        if reading.request.is_metric(name := reading.header[j]):
            continue
        column = reading.body[j].head(_SAMPLED).astype(object).map(cell_text).astype(str)
        levels, count = column.groupby(cell_of).nunique(), column.nunique()
        # A factor such as train and test has few levels, and splits most of the cells.
        if (levels > 1).mean() > 0.5 and count <= 2 * levels.max() and 2 * count <= len(column):
            shown = listed(column.unique(), 4)
            text = f"Rows that differ in the column {name} ({shown}) were read as replicates."
            advice = "If that column matters, keep only one of its values."
            warn([Note("mixed_replicates", f"{text} {advice}", methods=text, subject=name)])
