"""Keeping text as text in LaTeX, Markdown and spreadsheets."""

import html
import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from beam._core.table import printable
from beam._core.text import SUPERSCRIPTS

_RAISED = str.maketrans(SUPERSCRIPTS, "0123456789-")
_GREEK = {
    letter: unicodedata.name(letter).split()[-1].replace("LAMDA", "LAMBDA")
    for letter in "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"
}
_SYMBOLS = {
    **{c: name.lower() if c.islower() else name.title() for c, name in _GREEK.items()},
    **{"×": "times", "≤": "leq", "≥": "geq", "±": "pm", "≈": "approx", "≠": "neq", "∞": "infty"},
}
_LATEX = {
    **{c: rf"\ensuremath{{\{name}}}" for c, name in _SYMBOLS.items()},
    "−": r"\ensuremath{-}",
    **{c: f"\\{c}" for c in "&%$#_{}"},
    **{c: f"{{{c}}}" for c in "[]*"},  # which would be options of a preceding \\
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\textquotedbl{}",
    "`": r"\textasciigrave{}",
}


# BibTeX counts bytes when it shortens a name, so it needs these as commands within braces.
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308", "`'^~=u.\"", strict=True))
_ACCENTS |= {"\u030a": "r", "\u030b": "H", "\u030c": "v", "\u0327": "c", "\u0328": "k"}
_LETTERS = dict(zip("łŁøØßıæÆ", ("l", "L", "o", "O", "ss", "i", "ae", "AE"), strict=True))


@lru_cache(1 << 14)  # A table is written several times, with the same few texts.
def latex(text: str) -> str:
    if text.isascii() and text.replace(".", "").isalnum():  # as are most cells of a table
        return text
    text = "".join(_LATEX.get(c, c) for c in printable(text))
    text = re.sub(r"([-,])(?=\1)", r"\1{}", text)  # no ligatures
    text = re.sub(r"(?<![^\W\d_])'|'(?!s?\b|\s)", r"\\textquotesingle{}", text)
    return re.sub(
        f"[{SUPERSCRIPTS}]+", lambda m: rf"\textsuperscript{{{m[0].translate(_RAISED)}}}", text
    )


def beyond_pdflatex(names: Iterable[str]) -> str:
    """The first name with a letter that pdflatex may not have, or an empty string."""
    return next(
        (name for name in names if re.search("[^\x00-\u017f–—‘’“”…]|[ĦħĸĿŀŉŦŧſ]", latex(name))), ""
    )


def bibtex(text: str) -> str:
    """LaTeX in which every accented letter is written in ASCII."""

    def spelled(letter: str) -> str:
        base, *marks = list(unicodedata.normalize("NFD", letter))
        if letter in _LETTERS:
            return rf"{{\{_LETTERS[letter]}}}"
        if len(marks) == 1 and marks[0] in _ACCENTS:
            return rf"{{\{_ACCENTS[marks[0]]}{{{base}}}}}"
        return letter

    return "".join(map(spelled, latex(text)))


def markdown(text: str) -> str:
    text = re.sub(r"[\\`*\[\]|$~#^@]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", printable(text))
    # pandoc's default route to PDF has no minus sign.
    return html.escape(text, quote=False).replace("−", "-")


def paragraph(text: str) -> str:
    """Markdown whose first word, which may be a name, starts no list."""
    return re.sub(r"^(\w*)([-+:.()])(?=\s|\w\))", r"\1\\\2", text)


def spreadsheet(text: str) -> str:
    """A leading apostrophe keeps a spreadsheet from taking the text for a formula."""
    return "'" + text if re.match(r"[\t\r]|\s*[-+=@]", text) else text
