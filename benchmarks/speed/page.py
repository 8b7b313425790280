"""The figures as Markdown. Every sentence that depends on them is written here."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from statistics import median
from string import Template
from typing import NamedTuple

from benchmarks.speed.files import MOST_TIMES_PANDAS, Reading
from benchmarks.speed.measure import Comparison
from benchmarks.speed.peers import ROOT, Peer
from benchmarks.speed.rows import ROWS
from benchmarks.speed.scale import WORKS, Scaled, Work

PAGE = ROOT / "docs" / "performance.md"
TEMPLATE = Path(__file__).with_name("page.md")


class Figures(NamedTuple):
    comparisons: dict[str, Comparison]
    scaled: dict[str, Scaled]
    readings: list[Reading]


def _figure(value: float) -> str:
    """Two significant digits, or a whole number."""
    return f"{value:,.{max(0, 1 - math.floor(math.log10(float(f'{value:.2g}'))))}f}"


def _span(values: Sequence[float], unit: str = "") -> str:
    return f"{_figure(median(values))}{unit} ({_figure(min(values))}–{_figure(max(values))})"


def _size(shape: Iterable[int]) -> str:
    return " × ".join(f"{length:,}" for length in shape)


def markdown(header: str, rows: Iterable[Sequence[str]]) -> str:
    """A table, or nothing if it has no rows. Titles that end in > are aligned to the right."""
    titles = header.split("|")
    rule = ["--:" if title.endswith(">") else "---" for title in titles]
    if not (body := list(rows)):
        return ""
    lines = [[title.rstrip(">") for title in titles], rule, *body]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _sides(name: str, found: Comparison) -> list[tuple[Peer, list[float]]]:
    return [(ROWS[name].by_hand, found.by_hand), (ROWS[name].package, found.package)]


def _verdict(peer: Peer, ratio: float) -> str:
    least, *aims = peer.goal
    text = f"{least:,}× {peer.name}: {'met' if ratio >= least else '**missed**'}"
    return text + "".join(f", aim {x:,}× {'met' if ratio >= x else 'not met'}" for x in aims)


def _peer_cells(name: str, found: Comparison) -> list[str]:
    row, sides = ROWS[name], _sides(name, found)
    return [
        row.title,
        _size(row.shape),
        " / ".join(_figure(1000 * median(times)) for times in (found.ours, found.one_thread)),
        _span(found.ratios(found.by_hand), "×"),
        f"{row.package.name} {_span(found.ratios(found.package), '×')}",
        "; ".join(_verdict(peer, found.ratio(times)) for peer, times in sides if peer.goal),
    ]


def _scale_goal(work: Work) -> str:
    goals = {" s": work.seconds, " GB": work.gigabytes}
    return ", ".join(f"{value}{unit}" for unit, value in goals.items() if value) or "finishes"


def _scale_cells(name: str, found: Scaled) -> list[str]:
    work, ours = WORKS[name], _span([each.seconds for each in found.ours], " s")
    if any(each.status for each in found.ours):
        ours = "did not finish"
    verdict = f"{_scale_goal(work)}: {'met' if found.meets(work) else '**missed**'}"
    return [work.title, _size(work.shape), ours, f"{found.gigabytes:.2f}", verdict]


def _reading_cells(found: Reading) -> list[str]:
    verdict = f"{MOST_TIMES_PANDAS}×: {'met' if found.met else '**missed**'}"
    return [found.title, _span(found.ours, " s"), found.peer, _span(found.ratios, "×"), verdict]


def _headline(comparisons: Mapping[str, Comparison]) -> str:
    if not comparisons:
        return ""
    packages = [found.ratio(found.package) for found in comparisons.values()]
    by_hand = [found.ratio(found.by_hand) for found in comparisons.values()]
    fastest = list(map(min, packages, by_hand))

    def extent(ratios: list[float]) -> str:
        low, middle, high = (_figure(pick(ratios)) for pick in (min, median, max))
        return f"{low}× to {high}× (median {middle}×)"

    return (
        f"Over the {len(fastest)} rows below, beam runs at {extent(fastest)} the speed of the "
        f"fastest\nother way to get the same numbers, and is the slower in "
        f"{sum(ratio < 1 for ratio in fastest) or 'none'} of them.\nIt runs at {extent(packages)} "
        "the speed of the package that people use."
    )


def _friedman_costs(comparisons: Mapping[str, Comparison]) -> str:
    costs = [
        f"{_figure(1e9 * median(found.ours) / math.prod(shape))} ns at {_size(shape)}"
        for name, found in comparisons.items()
        if name.startswith("friedman") and math.prod(shape := ROWS[name].shape) >= 1e6
    ]
    return f"The cost of one score in `friedman` is {'; '.join(costs)}." if costs else ""


def _misses(figures: Figures) -> Iterator[tuple[str, str, str]]:
    for name, found in figures.comparisons.items():
        shortfalls = [
            f"{_figure(ratio)}× {peer.name}, "
            + (f"not {peer.goal[0]:,}×" if peer.goal else "a loss")
            for peer, times in _sides(name, found)
            if (ratio := found.ratio(times)) < (*peer.goal, 1)[0]
        ]
        if shortfalls:
            title = f"{ROWS[name].title}, {_size(ROWS[name].shape)}"
            yield title, "; ".join(shortfalls), found.profile
    for name, scaled in figures.scaled.items():
        if not scaled.meets(work := WORKS[name]):
            yield f"{work.title}, {_size(work.shape)}", f"not {_scale_goal(work)}", scaled.profile
    for each in figures.readings:
        if not each.met:
            yield each.title, f"{_figure(median(each.ratios))}× the time", each.profile


def parts(figures: Figures) -> dict[str, str]:
    return {
        "headline": _headline(figures.comparisons),
        "peers": markdown(
            "Work|Size|beam, ms on 2 / 1 threads>|Vectorised code>|Package|Goal",
            (_peer_cells(*each) for each in figures.comparisons.items()),
        ),
        "friedman": _friedman_costs(figures.comparisons),
        "scale": markdown(
            "Work|Size|Time>|Peak, GB>|Goal",
            (_scale_cells(*each) for each in figures.scaled.items()),
        ),
        "files": markdown(
            "Work|Time>|Peer|beam ÷ peer>|At most", map(_reading_cells, figures.readings)
        ),
        "misses": markdown("Work|Shortfall|Where the time goes", _misses(figures))
        or "No goal was missed, and no peer was faster.",
    }


def write(values: Mapping[str, str]) -> None:
    template = Template(TEMPLATE.read_text(encoding="utf-8"))
    text = template.substitute(values)
    PAGE.write_text(text, encoding="utf-8")
