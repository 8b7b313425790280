"""The files that results can be saved as."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import msgspec

from beam._core.errors import BeamError, option
from beam._core.files import Content, PathLike, as_path, check_outputs, write_files
from beam._core.nouns import Reword, checked_noun, reworded, rewording
from beam._core.options import About, checked, split_items
from beam._core.result import BaseResult, Results, named
from beam._core.text import listed
from beam.data._workflow import store_results
from beam.publish import _tables, _text
from beam.publish._methods import bibtex, methods_text

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from beam.analysis._paper.story import Story

_WORDS = {"true": True, "false": False}


def _option(key: str, text: str) -> Any:
    """The value of an option. Those that name tools or metrics stay text."""
    if key in ("width", "top"):
        try:
            return float(text)
        except ValueError:
            return text
    return _WORDS.get(text.lower(), text)


def typed_plots(values: Sequence[str]) -> dict[str, dict[str, Any]]:
    """From 'pareto=p.pdf,x=runtime', the same mapping as beam.yaml has."""
    plots: dict[str, dict[str, Any]] = {}
    for value in values:
        pairs = [item.partition("=") for item in split_items([value])]
        if not pairs or not all(key and text for key, _, text in pairs):
            raise BeamError(
                f"--plot takes NAME=FILE and then the figure's options, as in "
                f"pareto=front.pdf,x=runtime, but got {value!r}."
            )
        (name, _, file), *others = pairs
        options = {key: _option(key, text) for key, _, text in others}
        plots[f"{name} {len(plots)}"] = {"file": file, "kind": name, **options}
    return plots


def read_request(name: str, entry: str | Mapping[str, Any]) -> tuple[str, Any, dict[str, Any]]:
    """The name of the figure, its file and its options."""
    options = {"file": entry} if isinstance(entry, str) else dict(entry)
    if "file" not in options:
        raise BeamError(f"The figure {name} needs a `file`, such as `file: {name}.pdf`.")
    return str(options.pop("kind", name)), options.pop("file"), options


FORMATS = ("text", "json", *_tables.FORMATS)
_TABLES = {".csv": "csv", ".md": "markdown", ".tex": "latex", ".html": "html", ".xlsx": "xlsx"}
_FIGURES = (".pdf", ".svg", ".png")
_SUFFIXES = {
    **dict.fromkeys(("figure", "plot"), _FIGURES),
    **dict.fromkeys(("section", "main_methods", "main_results", "supplement"), (".tex",)),
    "main_markdown": (".md", ".qmd"),
    "table": tuple(_TABLES),
}
_NOT_TEXT = (*_FIGURES, ".xlsx", ".xls", ".ods", ".docx", ".parquet", ".gz", ".zip", ".rds")


def _file(text: str, flag: bool = True) -> About:
    return About(text, flags=None if flag else (), metavar="FILE", path=True)


def _noun(text: str) -> About:
    return About(text, check=checked_noun, metavar="NOUN")


class Style(msgspec.Struct, frozen=True, kw_only=True):
    """How the outputs look. In beam.yaml, each analysis inherits this from the top of the file."""

    figure_width: Annotated[
        float | None, About("The width of figures: 1 or 2 columns, or more inches.", metavar="N")
    ] = None
    figure_top: Annotated[
        int | None, About("Show only this many of the leading tools in figures.", metavar="N")
    ] = None
    figure_title: Annotated[bool, About("Whether figures have a title.")] = True
    tool_noun: Annotated[str, _noun("What the paper's text calls a tool, such as method.")] = "tool"
    dataset_noun: Annotated[str, _noun("What it calls a dataset, such as case.")] = "dataset"
    store_scores: Annotated[
        bool, About("Whether the JSON holds the scores, which its figures and R script need.")
    ] = True

    def chosen(self) -> dict[str, Any]:
        """The settings of the style that are not at their defaults."""
        defaults = msgspec.structs.asdict(Style())
        return {name: x for name in defaults if (x := getattr(self, name)) != defaults[name]}


class Outputs(Style, frozen=True, kw_only=True):
    """The keys of `outputs` in beam.yaml, which are also flags."""

    result: Annotated[str | None, _file("Write the result as JSON.", flag=False)] = None
    table: Annotated[
        str | list[str] | None,
        _file("Also write the main table (.tex, .md, .html, .csv or .xlsx)."),
    ] = None
    report: Annotated[str | None, _file("Also write an HTML report.")] = None
    r_script: Annotated[str | None, _file("Also write an R script that checks the result.")] = None
    methods: Annotated[str | None, _file("Also write the methods text (.txt, .md or .tex).")] = None
    bibtex: Annotated[str | None, _file("Also write the references of the methods text.")] = None
    figure: Annotated[str | None, _file("Also write the main figure (.pdf, .svg or .png).")] = None
    plots: Annotated[
        dict[str, str | dict[str, Any]] | None,
        About(
            "Also write any figure of beam.plot, with its options: pareto=front.pdf,x=runtime.",
            flags=("--plot",),
            parse=typed_plots,
            metavar="NAME=FILE",
        ),
    ] = None
    captions: Annotated[str | None, _file("Also write the captions of the figures.")] = None
    section: Annotated[
        str | None, _file("Also write a LaTeX results section with the tables and figures.")
    ] = None
    main_methods: Annotated[str | None, _file("Write a paper's short methods (.tex).", False)] = (
        None
    )
    main_results: Annotated[str | None, _file("Write a paper's short results (.tex).", False)] = (
        None
    )
    main_markdown: Annotated[str | None, _file("Write both as Markdown.", False)] = None
    supplement: Annotated[str | None, _file("Write all else as a LaTeX document.", False)] = None
    control: Annotated[
        str | None, About("The tool that the main text sets against the others.", flags=())
    ] = None

    def inheriting(self, shared: Style) -> "Outputs":
        return msgspec.structs.replace(self, **shared.chosen() | self.chosen())

    def jobs(self, result: Any, folder: Path) -> list["Job"]:
        """The files to write. Their paths are relative to the folder."""
        checked(Style(**self.chosen()))
        wanted: list[tuple[str, Any, dict[str, Any]]] = [
            (kind, name, {})
            for kind in _RENDERERS
            if (names := getattr(self, kind, None)) is not None
            for name in (names if isinstance(names, list) else [names])
        ]
        for kind, name, _ in wanted:
            if name.lower() in ("true", "false", "yes", "no", "on", "off"):
                raise BeamError(f"{option(kind)} takes the name of a file, not {name}.")
        for request in (self.plots or {}).items():
            name, files, options = read_request(*request)
            settings = {"name": name, "options": options, "drawn": []}  # once for all its files
            wanted += [
                ("plot", x, settings) for x in (files if isinstance(files, list) else [files])
            ]
        return [
            Job(kind, folder / as_path(name, f"The file of the {kind}"), result, self, settings)
            for kind, name, settings in wanted
        ]


@dataclass(frozen=True, eq=False)
class Job:
    """One file to write."""

    kind: str
    path: Path
    result: Any  # one result, or several
    outputs: Outputs = field(default_factory=Outputs)
    settings: Mapping[str, Any] = field(default_factory=dict)

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    @property
    def is_figure(self) -> bool:
        return self.kind in ("figure", "plot")

    @property
    def nouns(self) -> dict[str, str]:
        return {"tool_noun": self.outputs.tool_noun, "dataset_noun": self.outputs.dataset_noun}

    @cached_property
    def reword(self) -> Reword:
        return rewording(self.result, **self.nouns)

    @cached_property
    def story(self) -> "Story | None":
        from beam.analysis._paper.story import story_of

        return story_of(self.result, self.outputs.control)

    def told(self) -> list[str]:
        """The paragraphs of the story, as plain text."""
        return list(map(self.reword, self.story.document().answer)) if self.story else []

    @cached_property
    def figure(self) -> "Figure":
        if not (found := self.settings.get("drawn", [])):
            found.append(self._drawn())
        return found[0]

    @property
    def source(self) -> Any:
        """What the figure is drawn from: the story of several results, if it has this figure."""
        story = None if isinstance(self.result, BaseResult) else self.story
        own = self.settings.get("options", {}).keys() & {"x", "y"}
        return (
            story
            if story and self.settings.get("name") in story.figures() and not own
            else self.result
        )

    def _drawn(self) -> "Figure":
        from beam.publish._figures import drawn, find_figure, main_figure

        style, own = self.outputs, self.settings.get("options", {})
        options = {
            "width": style.figure_width,
            "top": style.figure_top,
            "title": style.figure_title,
        }
        if self.kind == "plot":
            draw = find_figure(self.settings["name"], own)
        else:
            draw = main_figure(_one(self.result, "The main figure"))
        return drawn(draw, self.source, options | own, self.reword)


def to_json(result: Results, scores: bool = True) -> bytes:
    """A large result is not indented, which would give each number a line of its own."""
    text = msgspec.json.encode(store_results(result, scores))
    return msgspec.json.format(text, indent=1) + b"\n" if len(text) < 2**20 else text


def all_warnings(result: Results) -> list[str]:
    return list(dict.fromkeys(note for each in named(result).values() for note in each.warnings))


def _one(result: Results, what: str) -> BaseResult:
    first, *others = named(result).values()
    if others:
        raise BeamError(
            f"{what} belongs to one analysis, but there are several. Ask for it under the "
            "`outputs` of that analysis in beam.yaml."
        )
    return first


def render(
    result: Results, format: str, outputs: Outputs, view: str | None = None, warnings: bool = True
) -> Content:
    """The result in one of `FORMATS`. `view` names a part to show in place of the whole."""
    if format == "json":
        return to_json(result, outputs.store_scores)
    if view is not None:
        result = _tables.view_of(_one(result, "A part"), view)
    if format != "text":
        reword = rewording(result, outputs.tool_noun, outputs.dataset_noun)
        return _tables.write_table(_one(result, "The main table").document(), format, reword)
    if isinstance(result, BaseResult):
        return result.to_text(warnings) + "\n"
    parts = (f"== {name} ==\n{each.to_text(warnings)}\n" for name, each in named(result).items())
    return "\n".join(parts)


# These import matplotlib, jinja2 and the R writer only if their output is asked for.


def _report(job: Job, others: Sequence[Job]) -> str:
    from beam.publish._report import render

    asked = [each for each in _one_file_each(others, _FIGURES) if each.kind == "plot"]
    story = None if len(named(job.result)) == 1 else job.story
    opening = (story, list(_main_figures(job, asked).values())[:1]) if story else None
    return render(job.result, job.nouns, _figures_by_name(job, asked), opening)


def _figure(job: Job, others: Sequence[Job]) -> bytes:
    from beam.plot._page import to_bytes

    return to_bytes(job.figure, job.suffix[1:])


def _one_file_each(jobs: Sequence[Job], suffixes: Sequence[str]) -> list[Job]:
    """Of the files of each figure, the one whose suffix comes first among these."""
    found: dict[int, Job] = {}
    for each in (job for job in jobs if job.is_figure and job.suffix in suffixes):
        rival = found.setdefault(key := id(each.settings), each)
        found[key] = min(rival, each, key=lambda job: suffixes.index(job.suffix))
    return list(found.values())


def _main_figures(job: Job, figures: Sequence[Job]) -> dict[str, Job]:
    """Those of the figures that the main text shows."""
    found: dict[str, Job] = {}
    for key, (result, names) in job.story.shown_figures().items() if job.story else ():
        for each in figures:
            source = job.story if each.source is not each.result else each.result
            if source is result and each.settings.get("name") in names:
                found.setdefault(key, each)
    return found


def _figures_by_name(job: Job, others: Sequence[Job]) -> dict[str, list[Job]]:
    """The figures that are written, under the name of their result, or else of the first."""
    results = named(job.result)
    found: dict[str, list[Job]] = {name: [] for name in results}
    for each in (other for other in others if other.is_figure):
        own = named(each.result).values()
        for name in [name for name in results if any(results[name] is x for x in own)][:1]:
            found[name].append(each)
    return found


def _captioned(job: Job, figures: Sequence[Job]) -> list[tuple[str, str]]:
    from beam.plot import caption

    paths = (Path(os.path.relpath(each.path, job.path.parent)).as_posix() for each in figures)
    return [(path, caption(each.figure)) for path, each in zip(paths, figures, strict=True)]


def _captions(job: Job, others: Sequence[Job]) -> str:
    by_name = _figures_by_name(job, _one_file_each(others, _FIGURES))
    figures = [each for own in by_name.values() for each in own]
    return "\n".join(f"{path}\n{text}\n" for path, text in _captioned(job, figures))


def _section(job: Job, others: Sequence[Job]) -> str:
    figures, details = _one_file_each(others, (".pdf", ".png")), job.kind == "supplement"
    if details:
        main = _main_figures(job, figures).values()
        figures = [each for each in figures if each not in main]
    captioned = {name: _captioned(job, own) for name, own in _figures_by_name(job, figures).items()}
    documents = {name: result.document() for name, result in named(job.result).items()}
    return _text.section(documents, captioned, job.reword, details)


def _bibliography(job: Job, others: Sequence[Job]) -> str | None:
    paths = (each.path for each in others if each.kind == "bibtex" and each.result is job.result)
    return next((Path(os.path.relpath(x, job.path.parent)).as_posix() for x in paths), None)


def _supplement(job: Job, others: Sequence[Job]) -> str:
    methods, results = methods_text(job.result, "latex", **job.nouns), _section(job, others)
    tables = [reworded(x, job.reword) for x in job.story.long_tables()] if job.story else []
    return _text.supplement(methods, tables, results, _bibliography(job, others))


def _main_text(job: Job, others: Sequence[Job]) -> str:
    if not (story := job.story):
        raise BeamError(
            f"`{job.kind}` needs the result of compare or leaderboard, with its scores."
        )
    suffixes = _FIGURES[::-1] if job.kind == "main_markdown" else (".pdf", ".png")
    shown = _main_figures(job, _one_file_each(others, suffixes))
    figures = dict(zip(shown, _captioned(job, list(shown.values())), strict=True))
    text = _text.MainText(story.document(), story.shown_tables(), figures, job.reword)
    if job.kind == "main_markdown":
        return text.markdown(_bibliography(job, others))
    return (
        text.latex_methods()
        if job.kind == "main_methods"
        else text.latex_results(all_warnings(job.result))
    )


def _r_script(job: Job, others: Sequence[Job]) -> str:
    from beam.r import script

    return script(job.result)


def _methods(job: Job, others: Sequence[Job]) -> str:
    kind = {".tex": "latex", ".md": "markdown"}.get(job.suffix, "text")
    return methods_text(job.result, kind, **job.nouns) + "\n"


def _format_of(job: Job) -> str:
    by_suffix = _TABLES | {".json": "json", ".html": "report", ".htm": "report"}
    return job.settings.get("format") or by_suffix.get(job.suffix, "text")


def _out(job: Job, others: Sequence[Job]) -> Content:
    if (format := _format_of(job)) == "report":
        return _report(job, others)
    return render(job.result, format, job.outputs, job.settings.get("view"))


# Each is given its job, and all the jobs that are saved with it.
_RENDERERS: dict[str, Callable[[Job, Sequence[Job]], Content]] = {
    "out": _out,
    "result": lambda job, _: to_json(job.result, job.outputs.store_scores),
    "table": lambda job, _: render(job.result, _TABLES[job.suffix], job.outputs),
    "report": _report,
    "figure": _figure,
    "plot": _figure,
    "captions": _captions,
    "section": _section,
    **dict.fromkeys(("main_methods", "main_results", "main_markdown"), _main_text),
    "supplement": _supplement,
    "r_script": _r_script,
    "methods": _methods,
    "bibtex": lambda job, _: bibtex(job.result),
}


def _check_suffix(job: Job) -> None:
    is_workbook = job.kind == "out" and _format_of(job) == "xlsx"
    if suffixes := [".xlsx"] if is_workbook else _SUFFIXES.get(job.kind):
        if job.suffix not in suffixes:
            noun, choices = "workbook" if is_workbook else job.kind, listed(suffixes, word="or")
            raise BeamError(f"The {noun}'s file must end in {choices}, not {job.path.name}.")
    elif job.suffix in _NOT_TEXT:
        raise BeamError(
            f"{job.path.name} would hold text, which is not what {job.suffix} means. Choose "
            "another suffix."
        )


def check_jobs(jobs: Sequence[Job], inputs: Iterable[Path], folders: bool = False) -> None:
    """Refuse a file whose suffix promises another format, or that would replace an input."""
    for job in jobs:
        _check_suffix(job)
        if job.kind == "plot":
            from beam.publish._figures import find_figure

            find_figure(job.settings["name"], job.settings["options"])
    check_outputs([job.path for job in jobs], inputs, folders)


def _inputs_of(jobs: Sequence[Job]) -> set[Path]:
    """The files that the results came from. A stored result knows them only by their names."""
    found: set[Path] = set()
    for result in (each for job in jobs for each in named(job.result).values()):
        found.update(files := getattr(result, "input_files", ()))
        if not files and (manifest := getattr(result, "manifest", None)):
            given = [x["name"] for x in manifest["input"].get("files", ())]
            given += [manifest["input"]["name"], manifest["options"].get("families")]
            names = {Path(name).name for name in given if isinstance(name, str)}
            found.update(job.path for job in jobs if job.path.name in names and job.path.exists())
    return found


def rendered(jobs: Sequence[Job], inputs: Iterable[Path] = ()) -> dict[Path, Content]:
    """The content of each file, once it is clear that none would replace an input."""
    check_jobs(jobs, {*inputs, *_inputs_of(jobs)}, folders=True)
    return {job.path: _RENDERERS[job.kind](job, jobs) for job in jobs}


def save(jobs: Sequence[Job], inputs: Iterable[Path] = ()) -> None:
    """Write all of the files, or none of them."""
    write_files(rendered(jobs, inputs))


def report(result: Results, path: PathLike) -> Path:
    """Write results as one self-contained HTML file.

    The report leads with the answer and its caveats. The figures, tables, scores, methods text and
    manifest follow. It reads and prints without JavaScript, which adds sorting, filters and, for a
    weighted sum, sliders for the weights.

    Parameters
    ----------
    result : result, sequence of results, or mapping from name to result
        What to report. Several results share one methods section and one bibliography.
    path : str or path-like
        The file to write. It is written whole or not at all, and never over an input.

    Returns
    -------
    pathlib.Path
        The path of the report.

    Examples
    --------
    >>> import beam, tempfile
    >>> result = beam.rank([[0.9, 60], [0.8, 5], [0.5, 20]], metrics=["ari", "runtime"])
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     "tool_2 ranks first" in beam.report(result, f"{folder}/report.html").read_text()
    True
    """
    target = as_path(path, "path")
    save([Job("report", target, result)])
    return target
