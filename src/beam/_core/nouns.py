"""Calling tools and datasets by the author's own nouns."""

import dataclasses
import re
from collections.abc import Callable, Iterator, Mapping
from typing import TypeAlias

from beam._core import checks
from beam._core.document import Document
from beam._core.result import BaseResult, Results, named
from beam._core.table import Table

Reword: TypeAlias = Callable[[str], str]

_NOUN = re.compile("tool|dataset|task", re.I)


def checked_noun(value: object, name: str) -> str:
    """A noun, with its plural after a slash if that is irregular."""
    if not isinstance(value, str) or not re.fullmatch(r"\w[\w -]*(/\w[\w -]*)?", value):
        raise checks.refuse(name, "a noun such as method, or a noun/its plural", value)
    return value


def _forms(noun: str) -> tuple[str, str]:
    one, _, several = (part.strip() for part in noun.partition("/"))
    if re.search("[^aeiou]y$", one):
        return one, several or one[:-1] + "ies"
    return one, several or one + ("es" if re.search("(s|x|z|ch|sh)$", one) else "s")


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list | tuple):
        for item in [*value, *value.values()] if isinstance(value, Mapping) else value:
            yield from _strings(item)


def _labels(result: object) -> Iterator[str]:
    """The names that a result and its parts got from the user."""
    stored = getattr(result, "stored", None)
    for name, value in (stored if isinstance(stored, Mapping) else vars(result)).items():
        if re.search("(_names|_ids|_labels|^metric|^by|^feature)$", name):
            yield from _strings(value)
        elif name == "manifest":  # Its options also hold beam's own words, as in over="datasets".
            texts = _strings([list(value.get("options", {}).values()), value.get("cards")])
            yield from (text for text in texts if not _NOUN.fullmatch(text.removesuffix("s")))
        elif name in ("prepared", "scores", "blocks") or isinstance(value, BaseResult):
            yield from _labels(value) if dataclasses.is_dataclass(value) else ()


def rewording(results: Results, tool_noun: str = "tool", dataset_noun: str = "dataset") -> Reword:
    """The function that puts these nouns into a text. It leaves the user's own names alone."""
    nouns = {
        "tool": checked_noun(tool_noun, "tool_noun"),
        "dataset": checked_noun(dataset_noun, "dataset_noun"),
    }
    over_items = [getattr(each, "is_over_items", False) for each in named(results).values()]
    if any(over_items) and dataset_noun != "dataset":  # Beside items, a dataset is called a task.
        nouns["task"] = dataset_noun
    if all(over_items):
        nouns["dataset"] = "item"  # The items stand in the place of the datasets.
    forms = {word: _forms(noun) for word, noun in nouns.items() if noun != word}
    if not forms:
        return str
    names = {x for each in named(results).values() for x in _labels(each) if _NOUN.search(x)}
    kept = "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "(?!)"
    own = rf"(?<!\w)(?:{kept})(?!\w)"
    own += (
        r"|(?<=\w=)\"datasets\"|(?<=--over )datasets|drop-datasets|dataset-(?:weights|groups|info)"
    )
    words = "|".join(f"[{word[0]}{word[0].upper()}]{word[1:]}" for word in forms)
    pattern = re.compile(rf"{own}|(?:\b([Aa]) )?(?!{own})\b({words})(s?)\b")

    def replaced(match: re.Match[str]) -> str:
        article, word, plural = match.groups()
        if not word:
            return match[0]
        noun = forms[word.lower()][bool(plural)]
        noun = noun[0].upper() + noun[1:] if word.istitle() else noun
        vowel = re.match("(?!eu|uni|us[ea])[aeiou]", noun, re.I)
        return f"{article}{'n' if vowel else ''} {noun}" if article else noun

    return lambda text: pattern.sub(replaced, text)


def reworded(table: Table, reword: Reword) -> Table:
    """The table with the nouns in its title, its headings and its legend."""
    return dataclasses.replace(
        table,
        title=reword(table.title),
        headings=dict(zip(table.columns, map(reword, table.header()), strict=True)),
        notes=tuple(map(reword, table.notes)),
    )


def reworded_document(document: Document, reword: Reword) -> Document:
    return dataclasses.replace(
        document,
        title=reword(document.title),
        facts=list(map(reword, document.facts)),
        findings=list(map(reword, document.findings)),
        notes=list(map(reword, document.notes)),
        tables=[reworded(table, reword) for table in document.tables],
        methods=lambda: list(map(reword, document.methods())),
        table=lambda: reworded(document.table(), reword),
        details=lambda: [reworded(table, reword) for table in document.details()],
    )
