"""Delimited text, which pandas parses, and ARFF, whose string attributes SciPy cannot read."""

import codecs
import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import pandas as pd

from beam._core import limits
from beam._core.errors import BeamError, option
from beam.io._formats.header import Rows, count_keys, find_head, has_names, holds_scores
from beam.io._formats.sheet import SAMPLED_ROWS, Grid, Sheet, frame_of, from_grid
from beam.io._notation import GAPS, is_fraction
from beam.io._options import ReadOptions

_SAMPLED_CHARACTERS = 2**18
# pandas spends some 15 kB on each column, which only long columns repay.
_WIDE, _SHORT = 1000, 400


@contextmanager
def text_errors(name: str, options: ReadOptions, above: int = 0) -> Iterator[None]:
    """`above` is the number to add to the parser's own line numbers."""
    try:
        yield
    except UnicodeError as error:
        raise BeamError(
            f"{name} is not {options.encoding or 'UTF-8'} text. Name its encoding, for example "
            f"{option('encoding', 'cp1252')} or {option('encoding', 'utf-16')}."
        ) from error
    except (csv.Error, pd.errors.ParserError) as error:
        if long := re.search(r"Expected (\d+) fields in line (\d+), saw (\d+)", str(error)):
            raise BeamError(
                f"Row {int(long[2]) + above} of {name} has {long[3]} cells, where the rows above "
                f"have {long[1]}. Put quotes around any cell that holds the separator."
            ) from error
        quote = " Look for an unclosed quote." if re.search("EOF|field limit", str(error)) else ""
        raise BeamError(f"{name} cannot be read as a table ({error}).{quote}") from error


def _split(lines: Iterable[str], sep: str) -> Any:
    if sep == " ":
        lines = (line.rstrip() + "\n" for line in lines)
    return csv.reader(lines, delimiter=sep, skipinitialspace=True)


def _find_separator(lines: Sequence[str], options: ReadOptions) -> str:
    """The separator that lays bare the most key names, and then the most rows of one width."""

    def merit(sep: str) -> tuple[bool, int, int]:
        try:
            rows = [row for row in _split(lines, sep) if len(row) > 1]
        except csv.Error:
            return False, 0, 0
        even = max(Counter(map(len, rows)).values(), default=0)
        keys = max((count_keys(row, options) for row in rows[:20]), default=0)
        return len(rows) > 1 or (sep != " " and keys > 1), keys, even

    best = max("\t;,|", key=merit)
    quoted = bool(lines) and lines[0].startswith('"') and '" "' in lines[0]  # R's write.table
    return " " if merit(" ")[0] and (quoted or not merit(best)[0]) else best


def _is_plain(rows: Rows, sep: str, options: ReadOptions) -> bool:
    """Whether the short row is no title, and the long row holds no number such as 0,5."""
    return sep != "," if count_keys(rows[0], options) else not has_names(rows[1])


def _add_corner(rows: list[list[str]], sep: str, options: ReadOptions) -> None:
    """R's write.table and printed frames give the column of row names no cell in the header."""
    filled = [row for row in rows if "".join(row).strip()]
    at = next((i for i, row in enumerate(filled) if len(row) >= len(filled[-1]) - 1), 0)
    names = [row[0].strip() for row in filled[at + 1 :]]
    if (
        names
        and {len(row) for row in filled[at + 1 :]} == {len(filled[at]) + 1}
        and any(row[-1].strip() for row in filled[at + 1 :])
        and len(set(names)) == len(names)
        and holds_scores(filled[at + 1])
        and not count_keys(filled[at + 1][:1], options)
        and (
            sep == " "
            or all(map(str.isdecimal, names))
            or _is_plain(filled[at : at + 2], sep, options)
        )
    ):
        filled[at].insert(0, "")


def _check_aligned(rows: Rows, first: int, width: int, name: str) -> None:
    """Between spaces a blank cell leaves no trace, and the cells after it would move left."""
    for number, row in enumerate(rows, first):
        if len(row) != width and holds_scores(row) and row[0][:1] not in "#[":
            raise BeamError(
                f"Row {number} of {name} has {len(row)} cells between spaces, where the table has "
                f"{width} columns. Write NA in each blank cell, and put quotes around any name "
                "that has a space."
            )


def _lines(raw: bytes) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(raw), "utf-8-sig", newline="")


def _body_reader(
    raw: bytes, start: int, first_row: int, width: int, name: str, options: ReadOptions, sep: str
) -> Callable[[Collection[int], str], pd.DataFrame]:
    gaps = [word for word in GAPS if word.casefold() not in options.declared_words]

    def read(labels: Collection[int], decimal: str) -> pd.DataFrame:
        # A first row of words keeps pandas from taking labels such as 007 for numbers.
        words = sep.join('"label"' if j in labels else '""' for j in range(width))
        missing: Any = {j: [] if j in labels else gaps for j in range(width)}
        with text_errors(name, options, first_row - 2):
            frame = pd.read_csv(
                io.BytesIO(b"".join([f"{words}\n".encode(), memoryview(raw)[start:]])),
                sep=sep,
                decimal=decimal,
                names=list(range(width)),
                index_col=False,
                dtype=dict.fromkeys(labels, "category"),
                na_values=missing,
                keep_default_na=False,
                skip_blank_lines=False,
                skipinitialspace=True,
                low_memory=False,
            )
        return frame.iloc[1:]

    return read


def _refuse_cut_off(raw: bytes, rows: Rows, sep: str, name: str) -> None:
    """A file whose writing was interrupted ends within its last row."""
    tail = raw[-_SAMPLED_CHARACTERS:].rstrip(b"\r\n").splitlines()[1:]
    if sep == " " or not tail or b'"' in tail[-1]:
        return
    last = tail[-1].decode(errors="replace").split(sep)
    others = [row for row in rows[:-1] if holds_scores(row)]
    short = all(len(last) < len(row) for row in others) and not raw.endswith((b"\n", b"\r"))
    open_ended = [bool(re.fullmatch(r"-?\d+\.", row[-1].strip())) for row in (last, *others)]
    if others and holds_scores(last) and (short or (open_ended[0] and not any(open_ended[1:]))):
        raise BeamError(
            f"The last row of {name} seems to be cut short: {sep.join(last)!r}. Complete it, or "
            "remove it."
        )


def from_text(raw: bytes, name: str, options: ReadOptions) -> Sheet:
    skipped = min(options.skiprows or 0, len(raw))
    with text_errors(name, options):
        if options.encoding:
            raw = raw.decode(options.encoding).encode()
        if b"\0" in raw:
            raise UnicodeError
        stream, start = _lines(raw), len(codecs.BOM_UTF8) if raw.startswith(codecs.BOM_UTF8) else 0
        start += sum(len(line.encode()) for line in itertools.islice(stream, skipped))
        lines = list(itertools.islice(stream, 20)) + stream.readlines(_SAMPLED_CHARACTERS)
        lines = lines[:SAMPLED_ROWS]
        sep = options.separator or _find_separator([line[:20_000] for line in lines], options)
        reader, pins = _split(lines, sep), {"sep": "tab" if sep == "\t" else sep}
        rows, ends = zip(*[(row, reader.line_num) for row in reader] or [([], 0)], strict=True)
        _add_corner(list(rows), sep, options)
        width = max(map(len, rows))
        limits.within(width, limits.COLUMNS, "columns")
        # pandas pads every row to the full width, so short rows under a long header cost memory.
        n_lines = max(raw.count(b"\n"), raw.count(b"\r")) if width > 20 else 0
        limits.within(n_lines * width, 4 * limits.CELLS, f"cells in {name}")
        if n_lines * width > max(20 * len(raw), 10**7):
            raise BeamError(f"A row of {name} has {width:,} cells, and most others have far fewer.")
        if width > _WIDE and n_lines < _SHORT and sep != " ":
            rest = itertools.islice(_split(_lines(raw[start:]), sep), len(rows), None)
            grid = Grid([*rows, *rest], [])
            grid.numbers.extend(range(skipped + 1, skipped + len(grid.rows) + 1))
            return from_grid(grid, name, options, pins)
        if sep == " ":  # A row that has moved would hide the header too.
            scored: Rows = [row if any(map(is_fraction, row[1:50])) else [] for row in rows]
            _check_aligned(scored[1:], skipped + 2, max(map(len, scored)), name)
        head = find_head(rows, range(skipped + 1, skipped + len(rows) + 1), width, options, name)
        start += sum(len(line.encode()) for line in lines[: ends[head.n_rows - 1]])
        first_row = skipped + head.n_rows + 1
        _refuse_cut_off(raw, rows[head.n_rows :], sep, name)
        if sep == " ":
            columns = len(rows[head.n_rows - 1])
            if columns == 1 and not head.levels:  # pandas prints the name of its index alone.
                columns = len(rows[max(head.n_rows - 2, 0)])
            _check_aligned(_split(_lines(raw[start:]), sep), first_row, columns, name)
    return Sheet(
        head.names,
        [row for row in rows[head.n_rows :] if "".join(row).strip()],
        _body_reader(raw, start, first_row, width, name, options, sep),
        lambda i: str(first_row + i),
        levels=head.levels,
        skipped=head.skipped,
        pins=pins,
    )


_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)", re.I)
_VALUE = re.compile(rf"\s*+({_QUOTED}|(?!['\"])[^,%]*+)\s*+(,|%.*|$)")


def _arff_text(text: str) -> str:
    if text[:1] in ("'", '"'):
        return re.sub(r"\\(.)", r"\1", text[1:-1])
    return "" if text.strip() == "?" else text.strip()


def _arff_values(line: str) -> list[str]:
    """The values of a row, or none if a quote is not closed."""
    if not re.search("['\"%?]", line):
        return [value.strip() for value in line.split(",")]
    values, at = [], 0
    while found := _VALUE.match(line, at):
        values.append(_arff_text(found[1]))
        if found[2] != ",":
            return values
        at = found.end()
    return []


def from_arff(text: str, name: str) -> Sheet:
    header, grid = [], Grid([], [])
    for number, line in enumerate(map(str.strip, re.split(r"\r\n?|\n", text)), 1):
        if not grid.rows and (found := _ATTRIBUTE.match(line)):
            header.append(_arff_text(found[1]).strip())
        elif line and line[0] != "%" and (grid.rows or line[0] != "@"):
            if line[0] == "{":
                raise BeamError(f"{name} is a sparse ARFF file, which beam does not read.")
            line = re.sub(r"[,\t] *\{[\d.]+\}$", "", line)  # the weight of the row
            line = line if "," in re.sub(_QUOTED, "", line) else re.sub(r"\t+", ",", line)
            if len(values := _arff_values(line)) != len(header):
                raise BeamError(
                    f"Row {number} of {name} does not have one value for each of the "
                    f"{len(header)} attributes. Look for a missing comma or an unclosed quote."
                )
            grid.rows.append(values)
            grid.numbers.append(number)
    body = frame_of(grid.rows, len(header))
    return Sheet(header, grid.sample(), lambda *_: body, lambda i: str(grid.numbers[i]))
