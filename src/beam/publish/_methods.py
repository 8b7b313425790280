"""The methods paragraph of a result, and its references."""

from collections.abc import Callable

from beam._core import checks
from beam._core.nouns import rewording
from beam._core.references import SOFTWARE, short, works
from beam._core.result import BaseResult, Results, named
from beam._core.text import cite, cited, written
from beam.analysis._runner import versions
from beam.data._options import Preparation
from beam.publish import _escape


def entry(key: str) -> str:
    """The BibTeX entry. Titles keep their capitals."""
    work = dict(works()[key])
    kind, authors = work.pop("type"), work.pop("author")
    names = map(_escape.bibtex, authors)
    fields = {"author": " and ".join(a if "," in a or a == "others" else f"{{{a}}}" for a in names)}
    fields |= {k: str(v) if k == "doi" else _escape.bibtex(str(v)) for k, v in work.items()}
    fields["title"] = f"{{{fields['title']}}}"
    if "pages" in fields:
        fields["pages"] = fields["pages"].replace("-", "--")
    return f"@{kind}{{{key},\n" + "".join(f"  {k} = {{{v}}},\n" for k, v in fields.items()) + "}\n"


_ESCAPES: dict[str, Callable[[str], str]] = {
    "text": str,
    "markdown": _escape.markdown,
    "latex": _escape.latex,
}


def _preparation(result: BaseResult) -> list[object]:
    options = getattr(result, "manifest", {}).get("options", {})
    return [options.get("missing") == "worst", *map(options.get, Preparation.__struct_fields__)]


def _in_brief(several: list[BaseResult], texts: list[list[str]], i: int) -> list[str]:
    """The sentences of result i, without those that the reader has been given already.

    They are what the result just before it says of the same data and, if all the results so far
    were prepared alike, what holds for every result of its kind.
    """
    said = set(texts[i - 1]) if i and texts[i][:1] == texts[i - 1][:1] else set()
    peers = [j for j, other in enumerate(several) if other.kind == several[i].kind]
    closing = []
    if peers[0] < i and all(_preparation(x) == _preparation(several[i]) for x in several[:i]):
        said |= set.intersection(*(set(texts[j]) for j in peers))
        # With fewer sentences than the first of its kind, some step was not taken here.
        if said and len(texts[i]) >= len(texts[peers[0]]):
            first = several[peers[0]].title()
            closing = [f"In other respects, the procedure was as under “{first}”."]
    return [line for line in texts[i] if line not in said] + closing


def _paragraphs(results: Results) -> list[str]:
    """One paragraph per result. If there are several, each starts with its title."""
    several = list(named(results).values())
    texts = [list(result.document().methods()) for result in several]
    paragraphs = [
        " ".join([*([f"{result.title()}."] if several[1:] else []), *_in_brief(several, texts, i)])
        for i, result in enumerate(several)
    ]
    used = getattr(several[0], "manifest", {}).get("versions") or versions()
    software = (
        f"All computations used beam {used['beam']}{cite(SOFTWARE)} with Python {used['python']}, "
        f"NumPy {used['numpy']} and SciPy {used['scipy']}."
    )
    *others, last = filter(None, paragraphs)
    return [*others, f"{last} {software}"]


def citations(result: Results) -> list[str]:
    return cited(" ".join(_paragraphs(result)))


def methods_text(
    result: Results, format: str = "text", *, tool_noun: str = "tool", dataset_noun: str = "dataset"
) -> str:
    """Write the methods text of a paper, from what was really run.

    Parameters
    ----------
    result : result, sequence of results, or mapping from name to result
        The result of an analysis or of a single test. Several results give one paragraph each.
    format : {"text", "markdown", "latex"}, default "text"
        LaTeX cites the keys of `bibtex`.
    tool_noun, dataset_noun : str, default "tool" and "dataset"
        What to call tools and datasets, such as ``"method"`` and ``"case"``. Give an irregular
        plural after a slash: ``"corpus/corpora"``. Your own names are never changed.

    Returns
    -------
    str
        The text, which includes the caveats that change how a number should be read.

    Examples
    --------
    >>> import beam
    >>> result = beam.rank([[0.9, 60], [0.8, 5], [0.5, 20]], metrics=["ari", "runtime"])
    >>> "simple additive weighting (Fishburn, 1967)" in beam.methods_text(result)
    True
    """
    escape = _ESCAPES[checks.choice(format, _ESCAPES, "format")]
    reword = rewording(result, tool_noun, dataset_noun)

    def citation(keys: list[str]) -> str:
        if format == "latex":
            return f"~\\cite{{{','.join(keys)}}}"
        return f" ({'; '.join(map(short, keys))})"

    return "\n\n".join(
        written(paragraph, lambda words: escape(reword(words)), citation)
        for paragraph in _paragraphs(result)
    )


def bibtex(result: Results | None = None) -> str:
    """Write the BibTeX entries of the works that `methods_text` cites.

    Parameters
    ----------
    result : result, sequence of results, or mapping from name to result, optional
        Without a result, the entry is that of beam itself.

    Returns
    -------
    str
        The entries, each once.

    Examples
    --------
    >>> import beam
    >>> beam.bibtex().splitlines()[0]
    '@misc{beam,'
    """
    return "\n".join(map(entry, [SOFTWARE] if result is None else citations(result)))
