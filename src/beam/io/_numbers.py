"""Scores as people type them: with decimal commas, percent signs, spreads, bold type and stars."""

import functools
import math
import re
from collections.abc import Iterable
from typing import NamedTuple

from beam._core.errors import option
from beam.io._latex import latex_text
from beam.io._statuses import StatusWords, how_to_declare, usual_status
from beam.stats._runs import OK, TIMEOUT

GAPS = ("", "NA", "NaN", "nan", "N/A", "n/a", "#N/A", "null", "NULL", "None", "<NA>", "-", "--")
_GAP = re.compile(r"(?:|n/?a|n\.a\.|#n/a|-?nan|null|none|<na>|:?[-—]+:?)(?: ?(?:±|\+/?-?) ?nan?)?")
_WORDS = {"true": 1.0, "false": 0.0} | {
    sign + word: float(sign + "inf") for sign in ("", "+", "-") for word in ("inf", "infinity", "∞")
}
_LONGEST = 400  # characters in a score

_SPELLING = str.maketrans("−–\xa0\u202f\u2009＞", "--   >")
_TAG = re.compile(r"</?(?:b|i|u|em|strong|sup|sub|ins|mark)>")
# Emphasis and the marks of footnotes. Between two digits they are left, and so refused.
_MARK = r"(?:\^ ?)?[*`†‡§¶↑↓]"
_MARKS = re.compile(rf"(?<!\d)(?:{_MARK})+|(?:{_MARK})++(?!\d)|^_+|_+$|\^[a-z]$")
# `beam.results` counts the runs of a cell that have no score: 0.91 (2T,1C).
_COUNTS = re.compile(r"(?<=.)[ ^]*\((?:\d+[tmcn],?)+\)$")
_DIGITS = r"[\d.,][\d.,'’ ]*"
_SPREAD = rf"(?:{_DIGITS}(?:e[-+]?\d+)? ?%?|nan?)"
_SCORE = re.compile(
    rf"(?P<sign>[-+]?) ?(?P<digits>{_DIGITS})"
    r"(?:(?:e|[×x] ?10\^)(?P<exponent>[-+]?\d{1,4}))? ?%? ?"
    rf"(?P<spread>[_^]? ?(?:(?:±|\+/?-?) ?{_SPREAD}|\((?:±|\+/?-)? ?{_SPREAD}\) ?%?)"
    r"|_ ?\d*\.\d+|\[[-\d. ]+[,;][-\d. ]+\])?",
    re.ASCII,
)
# Whole part, perhaps in groups of three, then the decimal mark and the fraction.
_FORMS = {
    mark: re.compile(rf"(\d*|[1-9]\d{{0,2}}(?:[{other}'’ ]\d{{3}})+)(?:[{mark}](\d*))?", re.ASCII)
    for mark, other in (".,", ",.")
}
_ABOVE = re.compile(r"(?:>=?|≥) ?([\d.,]+(?:e\+?\d\d?)?) ?(s|sec|ms|m|min|h|d)?", re.ASCII)
_QUANTITY = re.compile(r"[<>~≈≤≥]?=? ?[-+]?[.,]?\d[\d.,]* ?[a-zµ]{0,3}")


class Entry(NamedTuple):
    """What a cell holds. `problem` is set if it is neither a score, nor a status, nor a gap."""

    value: float = math.nan
    status: int = OK  # unless a word says how the run ended
    limit: float = math.nan
    percent: bool = False
    spread: bool = False
    counts: bool = False
    problem: str | None = None


class _Parsed(NamedTuple):
    text: str  # in lower case and without markup
    readings: dict[str, float]  # the value under each decimal mark that it can be read with
    spread: bool = False
    counts: bool = False


@functools.lru_cache(2**14)
def _parse(typed: str) -> _Parsed:
    if len(text := typed.strip()) > _LONGEST:
        return _Parsed(text, {})
    if "<" in text:
        text = _TAG.sub(lambda tag: "^" if tag[0] == "<sup>" else " ", text)
    if re.search(r"[\\${]", text):
        text = latex_text(text)
    text, counts = _COUNTS.subn("", text.translate(_SPELLING).casefold().strip())
    text = _MARKS.sub("", text).strip() or text
    match, readings = _SCORE.fullmatch(text), {}
    for mark, form in _FORMS.items():
        if match and (parts := form.fullmatch(match["digits"].strip())) and any(parts.groups()):
            # Shifting the exponent makes 83.1% the very same number as 0.831.
            exponent = int(match["exponent"] or 0) - (2 if "%" in text else 0)
            whole = re.sub(r"\D", "", parts[1])
            readings[mark] = float(f"{match['sign']}0{whole}.{parts[2] or 0}e{exponent}")
    return _Parsed(text, readings, bool(match and match["spread"]), bool(counts))


def is_gap(text: str) -> bool:
    return bool(_GAP.fullmatch(_parse(text).text))


def is_number(text: str) -> bool:
    return bool((parsed := _parse(text)).readings) or parsed.text in _WORDS


def is_quantity(text: str) -> bool:
    """Whether the text is a number, or one with a unit or a bound such as 12s or <0.01."""
    return text.isdecimal() or is_number(text) or bool(_QUANTITY.fullmatch(_parse(text).text))


def resembles_score(text: str) -> bool:
    """Whether the text could be a score that beam cannot read, such as 12s or 0.91!."""
    return is_quantity(text) or bool(re.fullmatch(r"\W*\d*[.,]\d+\D*", text[:_LONGEST]))


def is_fraction(text: str) -> bool:
    """Whether the text is a number that no one would use as a label."""
    return any(value % 1 for value in _parse(text).readings.values())


def time_limit(text: str, decimal: str | None) -> float | None:
    """The limit in a cell such as '>3600'. It is NaN if its unit or decimal mark is in doubt."""
    match = _ABOVE.fullmatch(_parse(text).text)
    readings = _parse(match[1]).readings if match else {}
    if not match or not readings or max(readings.values()) < 1:
        return None
    found = {value for mark, value in readings.items() if decimal in (None, mark)}
    return found.pop() if len(found) == 1 and match[2] in (None, "s", "sec") else math.nan


def is_unfinished(text: str) -> bool:
    """Whether the text is one of the usual ways to say that a run has no score."""
    return usual_status(_parse(text).text) not in (None, OK) or time_limit(text, None) is not None


def decimal_marks(texts: Iterable[str]) -> set[str]:
    """The marks that some cell can only be read with."""
    return {mark for text in texts if len(found := _parse(text).readings) == 1 for mark in found}


def _advice(text: str) -> str:
    """What to do about a cell. A cell with a digit may be a score, and must not become a gap."""
    if re.search(r"\d", text) and not text.startswith("#"):
        return "Write the score alone, as a number in the same unit as the others."
    return f"If it stands for a run without a score, pass {how_to_declare(text)}."


def read_cell(typed: str, words: StatusWords, decimal: str | None, likely: str | None) -> Entry:
    """Read one cell. `likely` is the decimal mark for a cell such as 1.234, if one is known."""
    text, readings, spread, counts = _parse(typed)
    status = words.find(typed)
    if (status := words.find(text) if status is None else status) not in (None, OK):
        return Entry(status=status)  # type: ignore[arg-type]
    if _GAP.fullmatch(text):
        return Entry()
    if (limit := time_limit(typed, decimal or likely)) is not None:
        return Entry(status=TIMEOUT, limit=limit)
    if text in _WORDS:
        return Entry(_WORDS[text])
    if not readings:
        return Entry(problem=f"is not a number. {_advice(typed.strip())}")
    if decimal is None and len(set(readings.values())) > 1:
        if likely is None or likely not in re.split("[±+(_[]", text.lstrip("+"))[0]:
            low, high = sorted(readings.values(), key=abs)
            return Entry(
                problem=f"could be {low:g} or {high:g}. Say which mark is the decimal one: "
                f"{option('decimal', '.')} or {option('decimal', ',')}."
            )
        decimal = likely
    if decimal is not None and decimal not in readings:
        return Entry(problem=f"is not a number with {option('decimal', decimal)}.")
    value = readings[decimal or next(iter(readings))]
    return Entry(value, percent="%" in text, spread=spread, counts=counts)
