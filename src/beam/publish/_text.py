"""The main text of a paper as LaTeX and as Markdown, and its supplement."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import quote

from beam._core.document import Document
from beam._core.nouns import Reword, reworded
from beam._core.table import Table
from beam._core.text import listed, written
from beam.publish import _escape, _latex, _tables

Figure = tuple[str, str]  # its path and its caption
_ANEW = "beam writes this file anew on every run, so copy what you want to edit."
_MOST_ROWS, _MOST_DETAILS = 500, 150


@dataclass(frozen=True)
class MainText:
    """The methods and the results, with the tables and the figures that they refer to."""

    document: Document
    tables: Mapping[str, Table]
    figures: Mapping[str, Figure]
    reword: Reword

    def _numbered(self) -> dict[str, tuple[str, int]]:
        kinds = {"Table": self.tables, "Figure": self.figures}
        return {key: (noun, n) for noun, keys in kinds.items() for n, key in enumerate(keys, 1)}

    def _written(
        self, text: str, escape: Callable[[str], str], citation: str, reference: str
    ) -> str:
        """The two patterns take the keys of a citation, and a noun, a number and a key."""
        numbered = self._numbered()

        def refer(keys: list[str]) -> str:
            found = [reference.format(*numbered[key], key) for key in keys if key in numbered]
            return f" ({listed(found)})" if found else ""

        def cite_keys(keys: list[str]) -> str:
            return citation.format(",".join(keys), "; @".join(keys))

        return written(text, lambda words: escape(self.reword(words)), cite_keys, True, refer)

    def _in_latex(self, text: str) -> str:
        return self._written(text, _escape.latex, r"~\cite{{{0}}}", r"{0}~\ref{{main:{2}}}")

    def latex_methods(self) -> str:
        return f"% {_ANEW}\n{self._in_latex(' '.join(self.document.methods()))}\n"

    def latex_results(self, warnings: Sequence[str]) -> str:
        head = [
            _ANEW,
            "It needs booktabs, float, graphicx and longtable.",
            *(f"Warning: {x}" for x in warnings),
        ]

        tables = [
            _latex.in_section(reworded(x, self.reword), f"main:{key}")
            for key, x in self.tables.items()
        ]
        figures = [_latex.figure(*each, f"main:{key}") for key, each in self.figures.items()]
        early = int(sum(map(len, self.tables.values())) > 30)  # A figure fills the first page.
        parts = [
            *map(self._in_latex, self.document.findings),
            *figures[:early],
            *tables,
            *figures[early:],
        ]
        return "\n\n".join(["\n".join(f"% {_escape.latex(x)}" for x in head), *parts]) + "\n"

    def markdown(self, bibliography: str | None) -> str:
        """With pandoc's citations, which Quarto reads too."""

        def paragraph(text: str) -> str:
            return _escape.paragraph(self._written(text, _escape.markdown, " [@{1}]", "{0} {1}"))

        numbered = {key: f"{noun} {n}." for key, (noun, n) in self._numbered().items()}
        parts = [f"---\nbibliography: {json.dumps(bibliography)}\n---"] if bibliography else []
        parts += ["# Methods", paragraph(" ".join(self.document.methods()))]
        parts += ["# Results", *map(paragraph, self.document.findings)]
        for key, table in self.tables.items():
            parts.append(
                _tables.captioned_markdown(reworded(table, self.reword), f"{numbered[key]} ")
            )
        for key, (path, caption) in self.figures.items():
            parts.append(f"![{_escape.markdown(f'{numbered[key]} {caption}')}]({quote(path)})")
        return "\n\n".join([*parts, "# References"]) + "\n"


def _subsection(
    key: str, document: Document, figures: Sequence[Figure], reword: Reword, details: bool
) -> list[str]:
    table = document.table().head(_MOST_ROWS)
    others = [x for x in document.details()[1:] if len(x) <= _MOST_DETAILS] if details else []
    if not table.stands_alone:
        table = replace(table, title=f"{document.title}. {table.title}")
    labels = [f"fig:{key}-{n + 1}" for n in range(len(figures))]
    references = [rf"Table~\ref{{tab:{key}}}", *(rf"Figure~\ref{{{x}}}" for x in labels)]
    answer = written(
        " ".join(document.findings), lambda x: _escape.latex(reword(x)), for_print=True
    )
    caveats = [f"% Warning: {_escape.latex(note)}" for note in document.notes]
    return [
        "\n".join([rf"\subsection{{{_escape.latex(reword(document.title))}}}", *caveats]),
        f"{answer} See {listed(references, 50)}.".strip(),
        _latex.in_section(reworded(table, reword), f"tab:{key}"),
        *(_latex.in_section(reworded(each, reword), "") for each in others),
        *(_latex.figure(*each, label) for each, label in zip(figures, labels, strict=True)),
    ]


def section(
    documents: Mapping[str, Document],
    figures: Mapping[str, Sequence[Figure]],
    reword: Reword,
    details: bool = False,
) -> str:
    """Every analysis with its answer, its tables and its figures."""
    parts, keys = [f"% {_ANEW}\n% It needs booktabs, float, graphicx and longtable."], set()
    for name, document in documents.items():
        key = re.sub(r"[^A-Za-z0-9]+", "-", name)
        while key in keys:
            key += "x"
        keys.add(key)
        parts += _subsection(key, document, figures[name], reword, details)
    return "\n\n".join(parts) + "\n"


def supplement(
    methods: str, tables: Sequence[Table], results: str, bibliography: str | None
) -> str:
    """A document of its own, with the preamble of main.tex."""
    main = Path(__file__).with_name("main.tex").read_text(encoding="utf-8")
    preamble = main[main.index(r"\documentclass") : main.index(r"\begin{document}")]
    numbers = "".join(
        rf"\renewcommand{{\the{x}}}{{S\arabic{{{x}}}}}" for x in ("section", "table", "figure")
    )
    parts = [
        f"% {_ANEW}\n{preamble}{numbers}",
        r"\begin{document}",
        r"\section{Methods in full}",
        methods,
    ]
    parts += [r"\section{All results}", *(_latex.in_section(x, "") for x in tables), results]
    if bibliography:
        parts.append(
            rf"\bibliographystyle{{plain}}\bibliography{{{bibliography.removesuffix('.bib')}}}"
        )
    return "\n\n".join([*parts, r"\end{document}"]) + "\n"
