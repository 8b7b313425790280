"""Labels that are probably not what they claim to be."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from beam._core.errors import Note
from beam._core.text import listed
from beam._core.types import Ints, Names
from beam.cards import Registry

# The labels of an axis that a table does not have.
NO_DATASET = "all"
NO_METRIC = "score"

REPLICATE = r"(?:fold|split|seed|run|rep|replicate|repeat|trial)[ _.-]?\d+"
EMPTY = "empty"  # what the reader says of a row that has a label and nothing else
DOUBTS = ("similar_labels", "summary_labels", "empty_labels", "replicate_labels", "tuple_labels")

_SPREADS = "sd|std|stdev|stddev|se|sem|var"
_SUMMARIES = f"totals?|sum|mean|average|avg|ave|median|geomean|overall|all|ranks?|wins|{_SPREADS}"
_QUALIFIERS = "grand|geometric|geo|geom|adjusted|of|number|scores?|error|dev|deviation|standard"
_ANY_SUMMARY = re.compile(f"{_SUMMARIES}|min|max|best")
_SPREAD_OF = re.compile(rf"(.*[^\W_])[\W_]+({_SPREADS})\W*")
_MARKS = re.compile(r"\.$|^\*\*|\*\*$")
_REPLICATE = re.compile(REPLICATE, re.I)


def is_summary(name: str, noun: str) -> bool:
    """'Total', 'AvgRank' and 'Mean AUC' are; 'mean_shift' is not, nor is a metric 'mean_auc'."""
    if not _ANY_SUMMARY.search(name.casefold()):
        return False
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())
    summaries = _ANY_SUMMARY.pattern if noun == "replicate" else _SUMMARIES
    others = [word for word in words if not re.fullmatch(summaries, word)]
    if len(others) == len(words) or noun == "metric":
        return bool(words) and not others
    rest = [word for word in others if not re.fullmatch(_QUALIFIERS, word)]
    return not rest or Registry().find("_".join(rest)) is not None


def is_replicate(name: str) -> bool:
    return bool(_REPLICATE.fullmatch(name.strip()))


def _squeezed(name: str) -> str:
    return "".join(name.replace("_", " ").split())


def doubts(names: Sequence[str], noun: str, suspects: Mapping[str, str]) -> Iterator[Note]:
    """Warnings about the labels of one axis. `suspects` says what the numbers of some amount to."""
    if len(names) < 2:
        return
    spellings = defaultdict(list)
    for name in names:
        key = unicodedata.normalize("NFKC", name).casefold()
        spellings[_squeezed(_MARKS.sub("", key) if "*" in key or "." in key else key)].append(name)
    if alike := [group for group in spellings.values() if len(group) > 1][:5]:
        shown = "; ".join(listed(map(repr, group)) for group in alike)
        text = f"These {noun}s differ only in case or spacing, and are kept apart: {shown}."
        yield Note(DOUBTS[0], f"{text} If they are one, spell them alike.", noun=noun, labels=alike)

    def is_spread(name: str) -> bool:
        stem = _SPREAD_OF.fullmatch(name[:200].casefold())
        key = _squeezed(stem[1]) if stem else None
        return key in spellings or f"{key}mean" in spellings

    computed = {name: suspects[name] for name in names if suspects.get(name, EMPTY) != EMPTY}
    likely = (x for x in names if x in computed or _ANY_SUMMARY.search(x.casefold()))
    if found := [x for x in likely if x in computed or is_summary(x, noun) or is_spread(x)]:
        shown = listed(repr(x) + (f" ({computed[x]})" if x in computed else "") for x in found)
        text = (
            f"The {noun} {shown} looks like a total, an average or a spread, but is analysed like "
            f"any other {noun}. If it is one, leave it out."
            if len(found) == 1
            else f"The {noun}s {shown} look like totals, averages or spreads, but are analysed "
            f"like any other {noun}. Leave out those that are."
        )
        yield Note(DOUBTS[1], text, noun=noun, labels=found[:100])
    if found := [name for name in names if suspects.get(name) == EMPTY]:
        text = (
            f"Rows without any score were taken as {noun}s with gaps: "
            f"{listed(map(repr, found), 3)}. Leave out any that is a heading or a footnote."
        )
        yield Note(DOUBTS[2], text, noun=noun, labels=found[:100])
    if noun != "tool" and len(found := list(filter(is_replicate, names))) > 1:
        text = (
            f"The {noun}s {listed(found, 3)} look like replicates. Folds and seeds of one dataset "
            "are not independent, and a test that counts them as datasets finds too much."
        )
        methods = f"Folds or seeds, which are not independent, were counted as {noun}s."
        yield Note(DOUBTS[3], text, methods=methods, noun=noun, labels=found[:100])
    if all(name.startswith("('") and name.endswith(")") and "', " in name for name in names):
        text = (
            f"Each {noun} is a tuple of labels, such as {names[0]}, which is how pandas writes a "
            "MultiIndex as Markdown or JSON. If its parts are tools, datasets or metrics, save the "
            "table as CSV."
        )
        yield Note(DOUBTS[4], text, noun=noun)


def indices_of(names: Names, among: Names) -> Ints:
    index = {name: i for i, name in enumerate(among)}
    return np.array([index[name] for name in names], np.int64)
