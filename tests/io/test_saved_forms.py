"""Every layout, in every form that people save it in, gives the same scores."""

import gzip
import io

import numpy as np
import pandas as pd
import polars
import pyarrow
import pytest

import beam

NAN = np.nan
LAYOUTS = {
    "long": (
        [
            ["tool", "dataset", "metric", "score"],
            *(["A", "x", "ari", 0.831], ["A", "y", "ari", 0.25], ["B", "x", "ari", 0.5]),
            *(["B", "y", "ari", NAN], ["C", "x", "ari", 0.125], ["C", "y", "ari", 0.75]),
        ],
        {},
    ),
    "metrics in columns": (
        [
            ["tool", "dataset", "ari"],
            *(["A", "x", 0.831], ["A", "y", 0.25], ["B", "x", 0.5]),
            *(["B", "y", NAN], ["C", "x", 0.125], ["C", "y", 0.75]),
        ],
        {},
    ),
    "replicates": (
        [
            ["tool", "dataset", "replicate", "ari"],
            *(["A", "x", "1", 0.832], ["A", "x", "2", 0.83], ["A", "y", "1", 0.25]),
            *(["B", "x", "1", 0.5], ["B", "y", "1", NAN], ["C", "x", "1", 0.125]),
            ["C", "y", "2", 0.75],
        ],
        {},
    ),
    "wide": (
        [["tool", "x", "y"], ["A", 0.831, 0.25], ["B", 0.5, NAN], ["C", 0.125, 0.75]],
        {"metrics": "ari"},
    ),
    "wide, no corner": (
        [["", "x", "y"], ["A", 0.831, 0.25], ["B", 0.5, NAN], ["C", 0.125, 0.75]],
        {"metrics": "ari", "tools_in": "rows"},
    ),
    "tools in columns": (
        [["name", "A", "B", "C"], ["x", 0.831, 0.5, 0.125], ["y", 0.25, NAN, 0.75]],
        {"metrics": "ari", "tools_in": "columns"},
    ),
}
ALIASES = {"tool": "Method", "dataset": "TASK", "score": "Value", "replicate": "seed", "ari": "ARI"}


def text(rows, sep=",", end="\n", gap="", number=str, label=str):
    def cell(x):
        return label(x) if isinstance(x, str) else gap if np.isnan(x) else number(x)

    return "".join(sep.join(map(cell, row)) + end for row in rows)


def comma(x):
    return str(x).replace(".", ",")


def quoted(x):
    return f'"{x}"'


def row_names(rows, corner=("",)):
    return [[*corner, *rows[0]], *([str(i), *row] for i, row in enumerate(rows[1:], 1))]


FORMS = {
    "clean": text,
    "tabs": lambda rows: text(rows, "\t"),
    "semicolons": lambda rows: text(rows, ";"),
    "decimal commas": lambda rows: text(rows, ";", number=comma),
    "quoted decimal commas": lambda rows: text(rows, number=lambda x: quoted(comma(x))),
    "BOM and CRLF": lambda rows: "\ufeff" + text(rows, end="\r\n"),
    "CR": lambda rows: text(rows, end="\r"),
    "padded": lambda rows: text(rows, " , "),
    "trailing separators": lambda rows: text(rows, end=",,\n"),
    "write.csv": lambda rows: text(row_names(rows), gap="NA", label=quoted),
    "write.csv2": lambda rows: text(row_names(rows), ";", gap="NA", label=quoted, number=comma),
    "write.table": lambda rows: text(row_names(rows, ()), " ", gap="NA", label=quoted),
    "title": lambda rows: "Results, December\n\n" + text(rows),
    "padded title": lambda rows: "Table 2;;\n;;\n" + text(rows, ";", number=comma),
    "comments": lambda rows: "# by method, and dataset\n" + text(rows) + "# the end\n",
    "empty rows": lambda rows: "\n" + text(rows, end="\n,,\n\n"),
    "empty columns": lambda rows: text([["", row[0], "", *row[1:]] for row in rows]),
    "usual names": lambda rows: text([[f" {ALIASES.get(x, x)} " for x in rows[0]], *rows[1:]]),
    "extra column": lambda rows: text([[*rows[0], "note"], *([*row, "ok"] for row in rows[1:])]),
    "repeated header": lambda rows: text([*rows[:2], rows[0], *rows[2:]]),
    "percentages": lambda rows: text(rows, number=lambda x: f"{100 * x:.1f}%"),
    "European percentages": lambda rows: text(
        rows, ";", number=lambda x: comma(f"{100 * x:.1f}\xa0%")
    ),
    "plus-minus": lambda rows: text(rows, number=lambda x: f"{x} ± 0.02"),
    "brackets": lambda rows: text(rows, number=lambda x: f"{x}(0.1)"),
    "scientific": lambda rows: text(rows, number=lambda x: f"{x:.2E}"),
    **{
        f"gap as {gap}": lambda rows, gap=gap: text(rows, gap=gap)
        for gap in ("NA", "NaN", "N/A", "#N/A", "null", "-", "–", " na ")
    },
}


def check(scores):
    assert (scores.tool_names, scores.dataset_names) == (("A", "B", "C"), ("x", "y"))
    assert scores.metric_ids in (("ari",), ("ARI",))
    np.testing.assert_array_equal(
        scores.values[:, :, 0], [[0.831, 0.25], [0.5, NAN], [0.125, 0.75]]
    )


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_text(layout, form):
    rows, options = LAYOUTS[layout]
    scores = beam.load_scores(io.BytesIO(FORMS[form](rows).encode()), **options)
    check(scores)
    assert ("the mean" in str(scores)) == (form in ("plus-minus", "brackets"))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_containers(layout, tmp_path):
    rows, options = LAYOUTS[layout]
    frame = pd.DataFrame(rows[1:], columns=rows[0])
    (tmp_path / "a.tsv.gz").write_bytes(gzip.compress(text(rows, "\t").encode()))
    frame.to_parquet(tmp_path / "a.parquet")
    with pd.ExcelWriter(tmp_path / "a.XLSX", engine="openpyxl") as book:
        pd.DataFrame([["Read me"]]).to_excel(book, sheet_name="Notes")
        pd.DataFrame([["A title"], [], *rows]).to_excel(
            book, sheet_name="Scores", header=False, index=False, startcol=1
        )
    before = frame.copy()
    for source in (
        tmp_path / "a.tsv.gz",
        str(tmp_path / "a.parquet"),
        frame,
        frame.set_index(rows[0][0]),
        frame.convert_dtypes(),
        frame.astype("category"),
        polars.from_pandas(frame),
        pyarrow.Table.from_pandas(frame),
    ):
        check(beam.load_scores(source, **options))
    check(beam.load_scores(tmp_path / "a.XLSX", sheet="scores", **options))
    pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_options(layout):
    rows, options = LAYOUTS[layout]
    raw = ("é: 1:2:3\n" + text(rows, ":", gap="timeout", number=comma)).encode("utf-16")
    given = {"sep": ":", "decimal": ",", "skiprows": 1, "na_values": "Timeout"}
    check(beam.load_scores(io.BytesIO(raw), encoding="utf-16", **given, **options))
    with pytest.raises(beam.BeamError, match="not UTF-8.*encoding"):
        beam.load_scores(io.BytesIO(raw), **given, **options)
