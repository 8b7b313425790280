"""Numbers, lists and citations in sentences."""

import difflib
import math
import secrets
import textwrap
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    pass

SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻"
_RAISE = str.maketrans("0123456789-", SUPERSCRIPTS)


def plural(count: int, noun: str, several: str | None = None) -> str:
    """'1 tool', '2 tools'."""
    return f"{count:,} {noun if count == 1 else several or noun + 's'}"


def listed(items: Iterable[object], most: int = 10, word: str = "and") -> str:
    """'a, b and c', cut short after `most` items unless that would hide only one."""
    names = [str(item) for item in items]
    if len(names) > most + 1:
        return f"{', '.join(names[:most])} and {len(names) - most:,} more"
    return f"{', '.join(names[:-1])} {word} {names[-1]}" if len(names) > 1 else "".join(names)


def number(value: float, digits: int = 4) -> str:
    """A number to a few significant digits, with R's spelling of NA and Inf."""
    if math.isnan(value):
        return "NA"
    if math.isinf(value):
        return "Inf" if value > 0 else "-Inf"
    if 10**digits <= abs(value) < 1e9:
        return f"{value:.0f}"
    return f"{value + 0.0:.{digits}g}"


def p_text(p: float, name: str = "p", digits: int = 3) -> str:
    """'p = 0.0123'. A p that underflows is given as a bound, never as zero."""
    return f"{name} < 1e-300" if p < 1e-300 else f"{name} = {number(p, digits)}"


def p_in_prose(p: float) -> str:
    """'p = 0.041', or 'p = 6.1 × 10⁻⁵', for a methods paragraph."""
    if math.isnan(p):
        return "p is undefined"
    if p >= 0.001:
        return f"p = {number(p, 3 if p >= 0.01 else 2)}"
    if p < 1e-300:
        return "p < 10⁻³⁰⁰"
    digits, exponent = f"{p:.1e}".split("e")
    return f"p = {digits} × 10{str(int(exponent)).translate(_RAISE)}"


def percent(share: float, decimals: int = 0) -> str:
    """A share as a rounded percentage, which is 0% or 100% only if it really is."""
    if 1e-9 < share < 0.005:
        return "under 1%"
    return "over 99%" if 0.995 <= share < 1 - 1e-9 else f"{round(100 * share, decimals):g}%"


def suggestion(name: object, known: Iterable[str]) -> str:
    """' Did you mean ...?' if some known names are near, else ''."""
    by_key = {item.casefold(): item for item in known}
    near = difflib.get_close_matches(str(name).casefold()[:200], by_key, n=3, cutoff=0.65)
    return f" Did you mean {listed((by_key[key] for key in near), word='or')}?" if near else ""


# Sentences carry citations and p-values between two of these marks, which no label can hold, so
# that each format can write them in its own way.
_MARK = secrets.token_hex(16)
Piece: TypeAlias = str | list[str]  # words, the keys of a citation, or ["p", value, digits]


def cite(*keys: str) -> str:
    """A citation, with the space before it, to put into a sentence."""
    return f"{_MARK}{','.join(keys)}{_MARK}" if keys else ""


def p_marked(p: float, digits: int = 3) -> str:
    """A p-value to put into a finding."""
    return cite("p", repr(float(p)), str(digits))


def see(*keys: str) -> str:
    """A reference to those of these tables and figures that the output has."""
    return cite("see", *keys)


def aside(advice: str) -> str:
    """Advice to the user, with the space before it, which is left out in print."""
    return cite("aside", f" {advice}")


def pieces(text: str) -> list[Piece]:
    return [part.split(",") if i % 2 else part for i, part in enumerate(text.split(_MARK))]


def joined(parts: Iterable[Piece]) -> str:
    """The text that has these pieces."""
    return "".join(x if isinstance(x, str) else cite(*x) for x in parts)


def cited(text: str) -> list[str]:
    marks = (x for x in pieces(text) if isinstance(x, list) and x[0] not in ("p", "see", "aside"))
    return list(dict.fromkeys(key for keys in marks for key in keys))


def written(
    text: str,
    words: Callable[[str], str] = str,
    citation: Callable[[list[str]], str] = lambda keys: "",
    for_print: bool = False,
    reference: Callable[[list[str]], str] = lambda keys: "",
) -> str:
    """A sentence in one format. In print, a tiny p-value has a power of ten."""

    def write(piece: Piece) -> str:
        if isinstance(piece, str):
            return words(piece)
        if piece[0] == "aside":
            return "" if for_print else words(",".join(piece[1:]))
        if piece[0] != "p":
            return reference(piece[1:]) if piece[0] == "see" else citation(piece)
        p = float(piece[1])
        return words(p_in_prose(p) if for_print and p < 1e-4 else p_text(p, "p", int(piece[2])))

    return "".join(map(write, pieces(text)))


_WIDTH = 100


def wrap(line: str) -> str:
    """One paragraph of a printout."""
    return textwrap.fill(
        line, _WIDTH, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
    )
