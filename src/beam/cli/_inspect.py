"""`beam inspect`, which shows how a table is read."""

import json
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from beam._core.options import split_items
from beam._core.parallel import working
from beam._core.table import Table
from beam._core.text import listed, plural, wrap
from beam.cli import _flags
from beam.data._scores import reading_text

if TYPE_CHECKING:
    from beam.io._runs.scores import Account


def _facts(account: "Account", source: str | list[str]) -> dict[str, Any]:
    import numpy as np

    from beam.io._runs.scores import column_roles, pinned_options
    from beam.stats._runs import STATUSES

    scores, reading = account.scores, account.reading
    counts = np.bincount(scores._runs.status, minlength=len(STATUSES)).tolist()
    empty = np.isnan(scores.values).sum(axis=(0, 1)).tolist()
    cards = map(reading.request.registry.find, scores.metric_ids)
    return {
        "files": [{"name": file.name, "format": file.kind} for file in account.files],
        "columns": [{"name": name, "role": role} for name, role in column_roles(account)],
        "skipped": list(reading.sheet.skipped),
        "tools": scores.tool_names,
        "datasets": scores.dataset_names,
        **{f"{noun}s": names for noun, names in scores._run_axes.items()},
        "metrics": [
            {"id": x, "polarity": scores.polarity.get(x) or (card and card.polarity), "n_gaps": n}
            for x, card, n in zip(scores.metric_ids, cards, empty, strict=True)
        ],
        "statuses": {name: n for name, n in zip(STATUSES, counts, strict=True) if n},
        "remarks": [remark.text for remark in scores._origin.remarks],
        "warnings": scores.warnings,
        "inputs": {"scores": source, **pinned_options(account)},
    }


def _text(account: "Account", facts: dict[str, Any], cards: Sequence[str]) -> str:
    import yaml

    scores, files = account.scores, facts["files"]
    kinds = listed(Counter(file["format"] for file in files))
    lines = [reading_text(scores), f"Format of {listed((x['name'] for x in files), 3)}: {kinds}"]
    if facts["skipped"]:
        lines.append(f"Skipped above the header: {listed(facts['skipped'], 5)}")
    if scores._runs.is_detailed:
        shown = listed(f"{count:,} {name}" for name, count in facts["statuses"].items())
        lines.append(f"Statuses, counted once for each metric: {shown}")
    lines += [remark.text for remark in scores._origin.remarks]
    by_role: dict[str, list[str]] = {}
    for column in facts["columns"]:
        by_role.setdefault(column["role"], []).append(column["name"])
    roles = [f"  {role}: {listed(names, 15)}" for role, names in by_role.items()]
    metrics = {
        "Metric": [metric["id"] for metric in facts["metrics"]],
        "Direction": [(x["polarity"] or "not known").replace("_", " ") for x in facts["metrics"]],
        "Cells without a score": [metric["n_gaps"] for metric in facts["metrics"]],
    }
    size = plural(len(scores.tool_names) * len(scores.dataset_names), "cell")
    recipe, request = {"inputs": facts["inputs"]}, account.reading.request
    if request.wanted or request.polarity:
        ways = scores.polarity if request.polarity else {}
        recipe["metrics"] = [
            {"id": x, "polarity": ways[x]} if x in ways else x for x in scores.metric_ids
        ]
    if cards:
        recipe["cards"] = list(cards)
    block = yaml.safe_dump(recipe, sort_keys=False, allow_unicode=True, width=1000)
    parts = [
        "\n".join(map(wrap, lines)),
        "\n".join(["Columns", *(wrap(line).replace("\n  ", "\n    ") for line in roles)]),
        f"Metrics, each with {size}\n{Table('Metrics', metrics).text()}",
        "\n".join(wrap(f"Warning: {note}") for note in scores.warnings),
        f"To read it so in a beam.yaml:\n\n{block}",
    ]
    return "\n\n".join(filter(None, parts))


def _inspect(**flags: Any) -> None:
    from beam.cards import Registry
    from beam.io._options import Request
    from beam.io._runs.scores import account_of

    source, options = _flags.source_of(flags), _flags.read_options(flags)
    wanted, directions = split_items(flags["metrics"]), _flags.directions(flags)
    request = Request(options, Registry(flags["cards"]), wanted, None, directions or None)
    with working("Reading"):
        account = account_of(source, request)
    facts = _facts(account, source)
    if flags["format"] == "json":
        click.echo(json.dumps(facts, indent=1, ensure_ascii=False))
    else:
        click.echo(_text(account, facts, flags["cards"]), nl=False)


inspect = _flags.Command(
    "inspect",
    callback=_inspect,
    help="Show how a table is read, and the inputs of a beam.yaml that read it so.",
    params=[
        _flags.file_argument(),
        click.Option(
            ["--metrics", "--metric"], multiple=True, metavar="A,B", help="The metrics to keep."
        ),
        click.Option(["--cards"], multiple=True, metavar="PATH", help="Your own metric cards."),
        click.Option(["--format"], type=click.Choice(["text", "json"], False), default="text"),
        *_flags.reading_flags(),
    ],
)
