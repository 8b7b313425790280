"""The figures as Markdown."""

import math
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from statistics import median
from string import Template

from benchmarks.speed.measure import Comparison
from benchmarks.speed.peers import ROOT
from benchmarks.speed.rows import ROWS

PAGE = ROOT / "docs" / "performance.md"
TEMPLATE = Path(__file__).with_name("page.md")


def _figure(value: float) -> str:
    """Two significant digits, or a whole number."""
    return f"{value:,.{max(0, 1 - math.floor(math.log10(float(f'{value:.2g}'))))}f}"


def markdown(header: str, rows: Iterable[Sequence[str]]) -> str:
    """A table, or nothing if it has no rows. Titles that end in > are aligned to the right."""
    titles = header.split("|")
    rule = ["--:" if title.endswith(">") else "---" for title in titles]
    if not (body := list(rows)):
        return ""
    lines = [[title.rstrip(">") for title in titles], rule, *body]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _cells(name: str, found: Comparison) -> list[str]:
    row = ROWS[name]
    return [
        row.title,
        "×".join(f"{length:,}" for length in row.shape),
        _figure(1000 * median(found.ours)),
        f"{_figure(found.ratio(found.by_hand))}×",
        f"{_figure(found.ratio(found.package))}× {row.package.name}" if row.package else "",
    ]


def table(found: Mapping[str, Comparison]) -> str:
    return markdown("Work|Size|ms>|NumPy>|Package", (_cells(*each) for each in found.items()))


def write(**values: str) -> None:
    text = Template(TEMPLATE.read_text(encoding="utf-8")).substitute(values)
    PAGE.write_text(text, encoding="utf-8")
