"""How people write the names of columns, the ends of runs, and scores."""

import functools
import math
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from beam._core.errors import Fact, option, warn
from beam._core.text import listed
from beam.cards import Registry
from beam.io._latex import joined, latex_text
from beam.stats._runs import CRASH, MEMORY, NOT_APPLICABLE, NOT_RUN, OK, STATUSES, TIMEOUT, UNKNOWN

# Where several of a role's names are present, the role's own name wins.
_ROLE_NAMES = {
    "tool": "tool method model algorithm algo framework classifier estimator solver system learner",
    "dataset": "dataset data_set task problem instance data",
    "metric": "metric measure criterion variable",
    "score": "score value result metric_value",
    "status": "status runstatus run_status state outcome succeeded",
    "replicate": "replicate seed fold run rep repeat repetition resample trial random_seed "
    "random_state",
    "item": "item question doc example sample",
}
# These names have other meanings too, so they count only where no other column has the role.
_WEAK_NAMES = {"dataset": "scenario game env environment benchmark case", "replicate": "iteration"}
_ROLES, _WEAK_ROLES = (
    {name: role for role, names in table.items() for name in names.split()}
    for table in (_ROLE_NAMES, _WEAK_NAMES)
)
KEY_ROLES = ("tool", "dataset", "metric", "replicate")

# Whole numbers under these names count the rows, or describe the datasets.
IDENTIFIER = re.compile(r"(.*_)?(.?id|no|nr|idx)|#|nº|number|index|level_0|unnamed_\d+|year")
SIZE = re.compile(r"(n|num)_.+|#.+|n|size|samples|features|classes|instances|attributes")


# Under these names a table holds how a run was set up, or when it was made.
_SETTINGS = (
    r"lr|learning_rate|batch_size|weight_decay|n(um)?_(few)?shots?|config(uration)?s?|hparams"
    r"|hyperparameters?|settings"
)
BOOKKEEPING = re.compile(rf"{_SETTINGS}|timestamp|date|(start|end)_time|version|(.+_)?stderr")
SETTING = re.compile(
    rf"{_SETTINGS}|(params?|config)_.+|dropout|momentum|optimi[sz]er|max_depth|n_estimators"
    r"|hidden_(size|dim)|alpha|gamma|lambda|c|temperature|epoch|step|checkpoint"
)
# Beside the scores, the tables of papers give sizes and comparisons. GAIN is a method.
ASIDE = re.compile(
    r"\W*((?!GAIN)(?i:improv(ement)?|gain|diff(erence)?|delta|δ|speed.?up|p.?value|(1st|best).count"
    r"|(n.|num.)?param(eter)?s|[gmt]?flops|macs|(model.)?size)|(?<=[# ])[Bb]est)\W*(\(.*\))?"
)
SPLITS = re.compile(r"train(ing)?|test(ing)?|val(id|idation)?|dev|eval|holdout", re.I)
# Experiment trackers put this before the names that their users chose.
_TRACKED = re.compile(r"^(params?|tags|config|user_attrs)_")


def header_key(name: str) -> str:
    return re.sub(r"[\s_.:-]+", "_", name.casefold()).strip("_")


@functools.lru_cache(4096)
def usual_role(name: str, weak: bool = False) -> str | None:
    """What a column of this name usually holds: 'Method', 'tool_id' and 'models' hold tools."""
    key, roles = re.sub(r"_?(name|id)$", "", _TRACKED.sub("", header_key(name))), _ROLES
    if weak and key.removesuffix("s") in _WEAK_ROLES:
        roles = _WEAK_ROLES
    if key in ("doc", "example", "sample") and not header_key(name).endswith("id"):
        return None
    plural = roles.get(key.removesuffix("s"))
    # "seeds", "runs" and "folds" are counts, or the names of datasets.
    return roles.get(key) or (None if plural in ("replicate", "status", "item") else plural)


_SEARCH_FOLD = re.compile(r"split\d+_test_.+")


def is_search(header: Sequence[str]) -> bool:
    """Whether the table is the cv_results_ of scikit-learn."""
    return sum(bool(_SEARCH_FOLD.fullmatch(name)) for name in header[:1000]) > 1


# Spelled without case, spaces and punctuation, so that "to" stands for T/O as well.
_USUAL = {
    OK: "ok success successful succeeded finished complete completed done solved sat unsat "
    "converged",
    TIMEOUT: "timeout timedout to tle oot outoftime timelimit timelimitexceeded timeouterror",
    MEMORY: "memory memout oom mo mle outofmemory outofme memorylimit memorylimitexceeded "
    "memoryerror",
    CRASH: "crash crashed error exception fail failed failure dnf didnotfinish unsolved "
    "notconverged didnotconverge diverged",
    NOT_RUN: "notrun skip skipped running pending waiting scheduled queued",
    NOT_APPLICABLE: "notapplicable",
    UNKNOWN: "unknown",
}
_WORDS = {word: status for status, words in _USUAL.items() for word in words.split()}
# States of SLURM, Optuna, MLflow and Weights & Biases, and verdicts of BenchExec. Only the user
# knows whether the tool was at fault.
UNSETTLED = re.compile(
    r"cancell?ed(\+| by .+)?|killed|pruned|preempt(ed|ing)|(node|boot)_fail|deadline|suspended"
    r"|stopped|revoked|requeued|correct-unconfirmed",
    re.I,
)

_VERDICTS = {"correct": OK, "wrong": CRASH, "unknown": CRASH}  # in BenchExec's `category`
ANSWERS = dict.fromkeys(("true", "yes", "1", "1.0"), True)
ANSWERS |= dict.fromkeys(("false", "no", "0", "0.0"), False)
_MEANINGS = (
    "a finished run",
    "a time-out",
    "a lack of memory",
    "a failure",
    "a run that was not made",
    "a run that does not apply",
    "a gap",
)


def usual_status(text: str) -> int | None:
    return _WORDS.get(re.sub(r"[\W_]+", "", text.casefold())) if len(text) < 40 else None


class StatusWords:
    """The usual words and the user's own. It remembers those that the table used."""

    def __init__(self, declared: Mapping[str, str], gap_words: Collection[str]) -> None:
        self.declared = {word.casefold(): UNKNOWN for word in gap_words} | {
            word.strip().casefold(): STATUSES.index(name) for word, name in declared.items()
        }
        self._gap_words = {word.casefold() for word in gap_words}
        self.seen: dict[str, int] = {}

    def remember(self, text: str, status: int) -> None:
        if text.strip().casefold() not in self._gap_words:
            self.seen[text.strip()] = status

    def find(self, text: str, column: str = "") -> int | None:
        """The status that a word stands for. `column` is the name of a column of statuses."""
        word = text.strip().casefold()
        if word in self.declared:
            return self.declared[word]
        asked = usual_status(re.sub("^(is|has|was)_", "", column)) if word in ANSWERS else None
        if asked is not None and not column.endswith("sat"):  # such as `solved` or `timed_out`
            return asked if ANSWERS[word] else CRASH if asked == OK else OK
        if column == "category" and word in _VERDICTS:
            return _VERDICTS[word]
        if (column, word) == ("runstatus", "other"):  # ASlib's word for any other aborted run
            return CRASH
        return usual_status(word)

    def report(self, column: str | None, numbers_unused: bool) -> None:
        """Say how the words were read, unless they speak for themselves and cost no number."""
        others = [x for x, status in self.seen.items() if status != OK and x != STATUSES[status]]
        bounds = column is not None and all(word.startswith(">") for word in others)
        if set(self.seen.values()) <= {OK} or (bounds and not numbers_unused):
            return
        parts = [
            f"{listed((repr(word) for word in self.seen if self.seen[word] == status), 4)} as "
            f"{_MEANINGS[status]}"
            for status in sorted(set(self.seen.values()))
        ]
        source = f"With the statuses in the column {column}" if column else "In place of scores"
        text = f"{source}, beam read {listed(parts)}."
        if numbers_unused:
            text += " The numbers recorded for runs that did not finish are not used as scores."
        words = {word: STATUSES[status] for word, status in self.seen.items()}
        warn([Fact("statuses_read", text, column=column, words=words)])


def how_to_declare(word: str) -> str:
    """The advice for an unknown word. It shows a placeholder, since only the user knows."""
    names = listed(STATUSES, word="or")
    return f"{option('statuses', {word: 'STATUS'})}, where STATUS is {names}"


GAPS = ("", "NA", "NaN", "nan", "N/A", "n/a", "#N/A", "null", "NULL", "None", "<NA>", "-", "--")
_GAP = re.compile(
    r"(?:|n/?a|n\.a\.|-?nan|null|none|<na>|:?[-—]+:?|#(?:n/?[abdv]|[\w¡¿/]{3,12}[!?]))"
    r"(?: ?(?:±|\+/?-?) ?nan?)?"
)
_NUMBER_WORDS = {"true": 1.0, "false": 0.0} | {
    sign + word: float(sign + "inf") for sign in ("", "+", "-") for word in ("inf", "infinity", "∞")
}
_LONGEST = 400  # characters in a score

_SPELLING = str.maketrans("−–\xa0\u202f\u2009＞", "--   >")
_TAG = re.compile(r"</?(?:b|i|u|em|strong|sup|sub|ins|mark)>")
# Emphasis and the marks of footnotes. Between two digits they are left, and so refused.
_MARK = r"(?:\^ ?)?[*`†‡§¶↑↓]"
_MARKS = re.compile(rf"(?<!\d)(?:{_MARK})+|(?:{_MARK})++(?!\d)|^_+|_+$|\^(?:[a-z]|\[\w+\])$")
# `beam.results` counts the runs of a cell that have no score: 0.91 (2T,1C).
_COUNTS = re.compile(r"(?<=.)[ ^]*\((?:\d+[tmcna],?)+\)$")
_DIGITS = r"[\d.,][\d.,'’ ]*"
_SPREAD = rf"(?:{_DIGITS}(?:e[-+]?\d+)? ?%?|nan?)"
_SCORE = re.compile(
    rf"(?P<sign>[-+]?) ?(?P<digits>{_DIGITS})"
    r"(?:(?:e|[×x] ?10\^)(?P<exponent>[-+]?\d{1,4}))? ?%? ?"
    rf"(?P<spread>[_^]? ?(?:(?:±|\+/?-?) ?{_SPREAD}|\((?:±|\+/?-)? ?{_SPREAD}\) ?%?)"
    r"|_ ?\d*\.\d+|\[[-\d. ]+[,;][-\d. ]+\])?",
    re.ASCII,
)
# In 9.0 ± 0.1e-4, whose parts have the same decimals, the exponent may be that of both.
_SHARED_EXPONENT = re.compile(r"[-+]?\d+([.,]\d*|) ?(?:±|\+/?-?) ?\d+([.,]\d*|)e[-+]?0*[1-9]\d*")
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
    percent: bool = False


@functools.lru_cache(2**14)
def _parse(typed: str) -> _Parsed:
    if len(text := typed.strip()) > _LONGEST:
        return _Parsed(text, {})
    if "<" in text:
        text = joined(_TAG.split(text.replace("<sup>", "^").replace("<sub>", "_")))
    if re.search(r"[\\${]", text):
        text = latex_text(text)
    text, counts = _COUNTS.subn("", text.translate(_SPELLING).casefold().strip())
    text = _MARKS.sub("", text).strip() or text
    shared = _SHARED_EXPONENT.fullmatch(text)
    is_open = shared and len(shared[1]) == len(shared[2])
    match, readings = None if is_open else _SCORE.fullmatch(text), {}
    # In 120 (95%), the sign belongs to the number in brackets.
    percent = "%" in re.sub(r"\(.*\)", "", text)
    for mark, form in _FORMS.items():
        if match and (parts := form.fullmatch(match["digits"].strip())) and any(parts.groups()):
            # Shifting the exponent makes 83.1% the very same number as 0.831.
            exponent = int(match["exponent"] or 0) - (2 if percent else 0)
            whole = re.sub(r"\D", "", parts[1])
            readings[mark] = float(f"{match['sign']}0{whole}.{parts[2] or 0}e{exponent}")
    return _Parsed(text, readings, bool(match and match["spread"]), bool(counts), percent)


def is_gap(text: str) -> bool:
    return bool(_GAP.fullmatch(_parse(text).text))


def is_number(text: str) -> bool:
    return bool((parsed := _parse(text)).readings) or parsed.text in _NUMBER_WORDS


def is_quantity(text: str) -> bool:
    """Whether the text is a number, or one with a unit or a bound such as 12s or <0.01."""
    return text.isdecimal() or is_number(text) or bool(_QUANTITY.fullmatch(_parse(text).text))


def resembles_score(text: str) -> bool:
    """Whether the text could be a score that beam cannot read, such as 12s or 0.91!."""
    return is_quantity(text) or bool(re.fullmatch(r"\W*\d*[.,]\d+(\D*| ?[/±].*)", text[:_LONGEST]))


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
    text, readings, spread, counts, percent = _parse(typed)
    status = words.find(typed)
    if (status := words.find(text) if status is None else status) not in (None, OK):
        return Entry(status=status)  # type: ignore[arg-type]
    if _GAP.fullmatch(text):
        return Entry()
    if (limit := time_limit(typed, decimal or likely)) is not None:
        return Entry(status=TIMEOUT, limit=limit)
    if text in _NUMBER_WORDS:
        return Entry(_NUMBER_WORDS[text])
    if text in ("yes", "no"):
        return Entry(float(text == "yes"))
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
    return Entry(value, percent=percent, spread=spread, counts=counts)


_SPREADS = "sd|std|stdev|stddev|se|sem|var"


_SUMMARIES = (
    f"(?:sub)?totals?|sum|mean|average|avg|ave|median|geomean|overall|all|ranks?|wins|{_SPREADS}"
)


_QUALIFIERS = "grand|geometric|geo|geom|adjusted|of|number|scores?|error|dev|deviation|standard"


_ANY_SUMMARY = re.compile(f"{_SUMMARIES}|min|max|best")


def is_summary(name: str, noun: str) -> bool:
    """'Total', 'AvgRank' and 'Mean AUC' are; 'mean_shift' is not, nor is a metric 'mean_auc'."""
    if not _ANY_SUMMARY.search(name.casefold()):
        return False
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())
    summaries = _ANY_SUMMARY.pattern if noun == "replicate" else _SUMMARIES
    others = [word for word in words if not re.fullmatch(summaries, word)]
    if len(others) == len(words) or noun == "metric":
        return bool(words) and not others
    qualifiers = _QUALIFIERS + "|weighted|macro|micro" * (noun == "dataset")
    rest = [word for word in others if not re.fullmatch(qualifiers, word)]
    return not rest or Registry().find("_".join(rest)) is not None
