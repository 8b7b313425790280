"""The figures as Markdown."""

import math
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from string import Template

from benchmarks.speed import machine
from benchmarks.speed.files import MOST_TIMES_PANDAS, Reading
from benchmarks.speed.measure import Comparison, Scaled
from benchmarks.speed.rows import ROWS, Row

PAGE = Path(__file__).parents[2] / "docs" / "performance.md"
TEMPLATE = Path(__file__).with_name("page.md")


def _figure(value: float, digits: int = 3) -> str:
    return f"{value:,.{max(0, digits - 1 - math.floor(math.log10(value)))}f}"


def _ms(seconds: float) -> str:
    return _figure(1000 * seconds)


def _mb(count: int | None) -> str:
    return "" if count is None else _figure(count / 1e6, 2)


def _times(ratio: float | None) -> str:
    if ratio is None:
        return ""
    return f"{ratio:,}×" if isinstance(ratio, int) else f"{_figure(ratio, 2)}×"


def _markdown(header: str, rows: Iterable[Sequence[str]]) -> str:
    """A table, or nothing if it has no rows. Titles that end in > are aligned to the right."""
    titles = header.split("|")
    rule = ["--:" if title.endswith(">") else "---" for title in titles]
    if not (body := list(rows)):
        return ""
    lines = [[title.rstrip(">") for title in titles], rule, *body]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _verdict(row: Row, ratio: float) -> str:
    if row.floor is None or row.aim is None:
        return "" if ratio >= 1 else "**slower**"
    return "aim met" if ratio >= row.aim else "floor met" if ratio >= row.floor else "**missed**"


def speed_table(comparisons: Mapping[str, Comparison]) -> str:
    lines = []
    for name, (one_thread, ours, costs) in comparisons.items():
        row = ROWS[name]
        rival = min((peer.name for peer in row.rivals), key=lambda peer: costs[peer].seconds)
        theirs = costs[rival].seconds
        ratio = theirs / ours.seconds
        times = [_ms(theirs), _ms(one_thread), _ms(ours.seconds)]
        ratios = map(_times, (theirs / one_thread, ratio, row.floor, row.aim))
        lines.append([row.title, str(row.size), rival, *times, *ratios, _verdict(row, ratio)])
    return _markdown(
        "Work|Size|Peer|Peer, ms>|beam, 1 thread, ms>|beam, 2 threads, ms>|Ratio, 1 thread>|"
        "Ratio, 2 threads>|Floor>|Aim>|Result",
        lines,
    )


def peer_table(comparisons: Mapping[str, Comparison]) -> str:
    return _markdown(
        "Work|Size|Peer|Peer, ms>|Ratio, 2 threads>|Peer, MB>|beam, MB>",
        (
            [
                ROWS[name].title,
                str(ROWS[name].size),
                peer,
                _ms(cost.seconds),
                _times(cost.seconds / ours.seconds),
                _mb(cost.peak_bytes),
                _mb(ours.peak_bytes),
            ]
            for name, (_, ours, costs) in comparisons.items()
            for peer, cost in costs.items()
        ),
    )


def _growth_cells(row: Row, base: Scaled, at: Scaled) -> list[str]:
    assert row.steps
    growth = [
        at.seconds / base.seconds,
        row.steps(at.size) / row.steps(base.size),
        at.peak_bytes / base.peak_bytes,
    ]
    time, steps, memory = (_times(None if at is base else ratio) for ratio in growth)
    return [
        row.title if at is base else "",
        str(at.size),
        *(_ms(at.seconds), time, steps),
        *(_mb(at.peak_bytes), memory),
        *(_mb(at.data_bytes), _times(at.peak_bytes / at.data_bytes)),
    ]


def growth_table(growth: Mapping[str, list[Scaled]]) -> str:
    return _markdown(
        "Work|Size|ms>|Time grows>|Steps grow>|Peak, MB>|Peak grows>|Input + output, MB>|"
        "Peak ÷ (input + output)>",
        (_growth_cells(ROWS[name], each[0], at) for name, each in growth.items() for at in each),
    )


def file_table(readings: Iterable[Reading]) -> str:
    return _markdown(
        "Work|Peer|beam, ms>|Peer, ms>|beam ÷ peer>|At most>|Result",
        (
            [
                *(title, peer, _ms(ours), _ms(theirs)),
                *(f"{ours / theirs:.2f}×", _times(MOST_TIMES_PANDAS)),
                "met" if ours <= MOST_TIMES_PANDAS * theirs else "**missed**",
            ]
            for title, peer, ours, theirs in readings
        ),
    )


def write(tables: Mapping[str, str]) -> None:
    template = Template(TEMPLATE.read_text(encoding="utf-8"))
    text = template.substitute(tables, hardware=machine.hardware(), versions=machine.versions())
    PAGE.write_text(text, encoding="utf-8")
