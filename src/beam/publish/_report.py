"""The HTML report."""

import base64
import hashlib
import json
import math
import re
import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup
from matplotlib.figure import Figure

from beam._core.document import WeightedSum
from beam._core.errors import BeamError
from beam._core.nouns import Reword, reworded, rewording
from beam._core.references import full
from beam._core.result import BaseResult, Results, named
from beam._core.table import Table, printable
from beam._core.version import VERSION
from beam.analysis._results.compute import score_tables
from beam.analysis._runner import versions
from beam.analysis._stored import StoredResult
from beam.data._workflow import Workflow
from beam.plot._page import LOCK, caption, to_bytes
from beam.publish import _latex, _tables
from beam.publish._figures import find_figure
from beam.publish._methods import bibtex, citations, methods_text

_MOST_ROWS = 2000
_MOST_SCORES = 30_000
_MOST_IN_FULL = 6  # results


def _address(content: str | bytes, media: str) -> str:
    raw = content.encode() if isinstance(content, str) else content
    return f"data:{media};base64,{base64.b64encode(raw).decode()}"


def _file_name(title: str) -> str:
    return re.sub(r"\W+", "_", title.partition("(")[0].lower())[:60].strip("_") or "table"


def _figure(name: str, draw: Callable[[], Figure]) -> dict[str, Any]:
    try:
        with LOCK, warnings.catch_warnings():
            # The browser draws the text, with its own fonts.
            warnings.filterwarnings("ignore", "Glyph .* missing")
            figure = draw()
            svg = to_bytes(figure, "svg", live_text=True)
    except BeamError as error:
        return {"name": name, "problem": str(error)}
    return {
        "name": name,
        "caption": caption(figure),
        "address": _address(svg, "image/svg+xml"),
        "inches": figure.get_figwidth(),
    }


def _figures(
    result: BaseResult, names: Sequence[str], asked: Sequence[Any]
) -> list[dict[str, Any]]:
    """The figures that are written beside the report, and the result's own that are named."""
    named_too = [(find_figure(job.settings["name"], {}), job) for job in asked]
    own = [find_figure(name, {}) for name in names]
    own = [draw for draw in own if all(draw is not x for x, _ in named_too)]
    return [
        *(_figure(draw.__name__, partial(getattr, job, "figure")) for draw, job in named_too),
        *(_figure(draw.__name__, partial(draw, result, title=False)) for draw in own),
    ]


def _table(whole: Table, data: Table | None = None) -> dict[str, Any]:
    table = whole.head(_MOST_ROWS)
    panels = _latex.page_panels(table)
    files = {"csv": _tables.csv(data or table), "tex": _latex.captioned(table)}
    return {
        "title": table.title,
        "scores": table.scores,
        "name": _file_name(table.title),
        "html": Markup(table.html(len(table))),
        "printed": [Markup(table.pick(x).html(len(table))) for x in panels if panels[1:]],
        "files": {suffix: _address(text, "text/plain") for suffix, text in files.items()},
    }


def _sliders(found: WeightedSum | None) -> str | None:
    if found is None or len(found.tools) > _MOST_ROWS:
        return None
    rows = sorted(zip(found.tools, found.parts.tolist(), strict=True))
    tools = [[printable(name), [None if math.isnan(x) else x for x in row]] for name, row in rows]
    return json.dumps({"names": found.names, "weights": found.weights.tolist(), "tools": tools})


def _section(
    name: str, result: BaseResult, asked: Sequence[Any], most: int | None
) -> dict[str, Any]:
    manifest = getattr(result, "manifest", None) or {
        "analysis": result.kind,
        "versions": versions(),
    }
    document = result.document()
    return {
        "name": name,
        "title": document.title,
        "input": manifest.get("input", {}).get("name"),
        "facts": [line[0].upper() + line[1:] for line in document.facts],
        "answer": document.answer,
        "warnings": document.notes,
        "figures": _figures(result, document.figures[: 0 if most and asked else most], asked),
        "no_figures": result.lacks("figures") if isinstance(result, StoredResult) else None,
        "sliders": _sliders(document.weighted_sum),
        "tables": [_table(x, document.data() if x.scores else None) for x in document.details()],
        "manifest": json.dumps(manifest, indent=1, ensure_ascii=False),
    }


def _scores(results: Sequence[BaseResult], shown: set[str]) -> dict[str, Any]:
    """The scores behind the results, each table once, unless there are too many."""
    tables, too_many, seen = [], False, set()
    for result in (each for each in results if isinstance(each, Workflow)):
        scores, cards = result.scores, list(result.prepared.cards)
        if scores.values.size > _MOST_SCORES:
            too_many = True
            continue
        for j, metric in enumerate(scores.metric_ids):
            key = metric, scores.tool_names, scores.dataset_names, scores.values[:, :, j].tobytes()
            cards[j] = None if key in seen else cards[j]
            seen.add(key)
        tables += [_table(*x) for x in score_tables(scores, cards) if x[0].title not in shown]
    return {"scores": tables, "most_scores": _MOST_SCORES if too_many else None}


def _methods(results: Results, nouns: Mapping[str, str]) -> dict[str, Any]:
    try:
        paragraphs = methods_text(results, "text", **nouns).split("\n\n")
    except BeamError as error:  # A stored result may have no methods text.
        return {"methods": [str(error)], "references": [], "bibtex": bibtex()}
    references = sorted(map(full, citations(results)))
    return {"methods": paragraphs, "references": references, "bibtex": bibtex(results)}


def _text_of(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


def _opening(story: BaseResult, figures: Sequence[Any], reword: Reword) -> dict[str, Any]:
    document = story.document()
    return {
        "answer": list(map(reword, document.answer)),
        "table": _table(reworded(story.main_table(), reword)),
        "figures": _figures(story, (), figures),
    }


def render(
    results: Results,
    nouns: Mapping[str, str],
    asked: Mapping[str, Sequence[Any]],
    opening: tuple[BaseResult, Sequence[Any]] | None,
) -> str:
    """`asked` holds the jobs that write figures of each result. `opening` is a story with one."""
    by_name = named(results)
    # A paper has only its own figures, and a long report one per section, to be quick to write.
    most = 0 if opening and any(asked.values()) else 1 if len(by_name) > _MOST_IN_FULL else None
    asked = {
        x: [job for job in own if not opening or job not in opening[1]] for x, own in asked.items()
    }
    sections = [_section(name, result, asked[name], most) for name, result in by_name.items()]
    drawn: dict[object, object] = {}
    for section in sections:  # Several analyses of the same scores can have the same figure.
        section["figures"] = [
            x for x in section["figures"] if drawn.setdefault(x.get("address", id(x)), x) is x
        ]
    shown = {table["title"] for section in sections for table in section["tables"]}
    script = _text_of("report.js")
    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined
    )
    return environment.from_string(_text_of("report.html")).render(
        sections=sections,
        opening=opening and _opening(*opening, rewording(results, **nouns)),
        version=VERSION,
        style=Markup(_text_of("report.css")),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        **_scores(list(by_name.values()), shown),
        **_methods(results, nouns),
    )
