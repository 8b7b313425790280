"""The words that say how a run ended, in a column of their own or in place of a score."""

import re
from collections.abc import Collection, Mapping

from beam._core.errors import option, warn
from beam._core.notes import Note
from beam._core.text import listed
from beam.stats._runs import CRASH, MEMORY, NOT_APPLICABLE, NOT_RUN, OK, STATUSES, TIMEOUT, UNKNOWN

# Spelled without case, spaces and punctuation, so that "to" stands for T/O as well.
_USUAL = {
    OK: "ok success successful succeeded finished complete completed done solved sat unsat",
    TIMEOUT: "timeout timedout to tle oot outoftime timelimit timelimitexceeded timeouterror",
    MEMORY: "memory memout oom mo mle outofmemory memorylimit memorylimitexceeded memoryerror",
    CRASH: "crash crashed error exception fail failed failure dnf didnotfinish",
    NOT_RUN: "notrun skip skipped",
    NOT_APPLICABLE: "notapplicable",
    UNKNOWN: "unknown",
}
_WORDS = {word: status for status, words in _USUAL.items() for word in words.split()}
# In a column with one of these names, yes means that the run finished.
_AFFIRMATIVE = ("succeeded", "success", "solved", "finished", "completed", "ok")
_ANSWERS = {"true": OK, "yes": OK, "1": OK, "1.0": OK} | dict.fromkeys(
    ("false", "no", "0", "0.0"), CRASH
)
_MEANINGS = (
    "a finished run",
    "a time-out",
    "a lack of memory",
    "a crash",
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
        if column in _AFFIRMATIVE and word in _ANSWERS:
            return _ANSWERS[word]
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
        warn([Note("statuses_read", text, column=column, words=words)])


def how_to_declare(word: str) -> str:
    """The advice for an unknown word. It shows a placeholder, since only the user knows."""
    names = listed(STATUSES, word="or")
    return f"{option('statuses', {word: 'STATUS'})}, where STATUS is {names}"
