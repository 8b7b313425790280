"""What every figure shares: its options, its caption, and how it is saved."""

import functools
import inspect
import io
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import matplotlib
from matplotlib.axes import Axes
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

from beam._core import checks, nouns
from beam._core.errors import BeamError
from beam._core.result import BaseResult

# Matplotlib's settings and its caches of fonts are shared by all threads.
LOCK = threading.RLock()
# Without hinting, text has the same width at every resolution, so one layout suits them all.
UNHINTED = {"text.hinting": "no_hinting"}


@contextmanager
def using_settings(values: dict[str, Any]) -> Iterator[None]:
    """Change these settings for a while. ``rc_context`` would also undo other threads' changes."""
    settings: Any = matplotlib.rcParams
    with LOCK:
        before = {key: settings[key] for key in values}
        settings.update(values)
        try:
            yield
        finally:
            settings.update(before)


class PrintFigure(Figure):
    """A figure that embeds TrueType fonts, and shows in Jupyter without pyplot."""

    def savefig(self, fname: Any, **options: Any) -> None:  # type: ignore[override]
        # PdfPages embeds its fonts when it is closed, under the settings of that moment.
        fonts: dict[str, Any] = (
            {} if isinstance(fname, PdfPages) else {"pdf.fonttype": 42, "ps.fonttype": 42}
        )
        with using_settings(fonts | UNHINTED):
            super().savefig(fname, **options)

    def draw(self, renderer: Any) -> None:
        with using_settings(UNHINTED):
            super().draw(renderer)

    def _repr_png_(self) -> bytes:
        self.savefig(buffer := io.BytesIO(), format="png", dpi=120)
        return buffer.getvalue()


def to_bytes(figure: Figure, kind: str, live_text: bool = False) -> bytes:
    """The same figure gives the same bytes. Live text is left for the viewer's fonts to draw."""
    undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(kind)
    with using_settings({"svg.hashsalt": "beam", "svg.fonttype": "none" if live_text else "path"}):
        figure.savefig(buffer := io.BytesIO(), format=kind, dpi=300, metadata=undated)
    return buffer.getvalue()


_T = TypeVar("_T")
_Rows = TypeVar("_Rows", bound=Any)

COLUMN_WIDTH, PAGE_WIDTH = 3.3, 6.9  # inches
_MOST_ROWS = 1000
_ROWS_ON_A_PAGE = 80

_reword: ContextVar[Callable[[str], str]] = ContextVar("reword", default=str)

_SHARED = """\
ax : matplotlib.axes.Axes, optional
    The axes to draw on. By default, a new figure is made that fits its labels and a page.
width : float, optional
    1 for one column of a journal (3.3 inches) or 2 for two (6.9 inches). A larger number is a
    width in inches. By default, the figure is as wide as it needs to be, up to two columns.
top : int, optional
    Show only this many of the leading tools or rows. Nothing is computed again, and the caption
    says what was left out. By default, as many are shown as stay legible on a page.
title : bool or str, default True
    False leaves the title out, and a string replaces it. `caption` gives the text in any case.

Returns
-------
matplotlib.figure.Figure
    The figure, which ``savefig`` writes to a file.
"""


@dataclass
class Page:
    """Where a figure is drawn, and how much of it."""

    ax: Axes | None = None
    width: float | None = None  # inches
    top: int | None = None
    title: bool | str = True
    notes: list[str] = field(default_factory=list)
    reword: Callable[[str], str] = field(default_factory=_reword.get)

    @property
    def widest(self) -> float:
        """The most inches that the figure can be wide."""
        if self.ax is not None:
            return float(self.ax.bbox.width / self.ax.figure.dpi)
        return self.width or PAGE_WIDTH

    def first(self, order: _Rows, noun: str = "tools", most: int = _ROWS_ON_A_PAGE) -> _Rows:
        """The leading items that are to be shown. The caption will say if some are left out."""
        shown = self.top or most
        if shown < len(order):
            self.notes.append(f"Only the first {shown} of the {len(order):,} {noun} are shown.")
        return order[:shown]


@contextmanager
def rewording(function: Callable[[str], str]) -> Iterator[None]:
    """Pass the labels of axes, the legends, the titles and the captions through a function."""
    token = _reword.set(function)
    try:
        yield
    finally:
        _reword.reset(token)


def _inches(width: object) -> float | None:
    if width is None:
        return None
    number = checks.real(width, "width")
    if number not in (1, 2) and not 2 < number <= 50:
        raise checks.refuse("width", "1 or 2 columns, or between 2 and 50 inches", width)
    return {1.0: COLUMN_WIDTH, 2.0: PAGE_WIDTH}.get(number, number)


def _page(ax: object, width: object, top: object, title: object) -> Page:
    if ax is not None and not isinstance(ax, Axes):
        raise checks.refuse("ax", "a matplotlib Axes", ax)
    if ax is not None and width is not None:
        raise BeamError("`width` sizes a new figure, so it cannot be given together with `ax`.")
    count = None if top is None else checks.whole(top, "top")
    if count is not None and not 1 <= count <= _MOST_ROWS:
        raise checks.refuse("top", f"between 1 and {_MOST_ROWS:,}", top)
    heading = title if isinstance(title, str) else checks.flag(title, "title")
    return Page(ax, _inches(width), count, heading)


def _documented(text: str | None) -> str:
    """The docstring with the shared parameters and the return value after its own parameters."""
    text = inspect.cleandoc(text or "")
    later = [
        text.find(f"\n\n{name}\n---") for name in ("See Also", "Notes", "References", "Examples")
    ]
    end = min((place for place in later if place >= 0), default=len(text))
    opening = "\n" if "Parameters\n---" in text else "\n\nParameters\n----------\n"
    return f"{text[:end]}{opening}{_SHARED.rstrip()}{text[end:]}"


def figure(draw: Callable[..., Figure]) -> Callable[..., Figure]:
    """Make a public figure of ``draw(result, page, *, own options)``.

    The figure's signature is ``(result, ax=None, *, own options, width, top, title)``. The
    docstring of `draw` documents only the result and its own options, and has no Returns.
    """

    def public(
        result: object,
        ax: Axes | None = None,
        *,
        width: float | None = None,
        top: int | None = None,
        title: bool | str = True,
        **own: object,
    ) -> Figure:
        if not isinstance(result, BaseResult):
            raise BeamError(f"A figure needs scores or a result, not a {type(result).__name__}.")
        page = _page(ax, width, top, title)
        if page.reword is str:  # Items have their noun without being asked.
            page = replace(page, reword=nouns.rewording(result))
        with using_settings(UNHINTED if ax is None else {}):
            return draw(result, page, **own)

    _, ax, *shared, _ = inspect.signature(public).parameters.values()
    first, _, *own = inspect.signature(draw).parameters.values()
    signature = inspect.Signature([first, ax, *own, *shared], return_annotation=Figure)
    functools.update_wrapper(public, draw)
    vars(public).update(__signature__=signature, is_figure=True)
    public.__doc__ = _documented(draw.__doc__)
    return public


def caption(figure: Figure | Axes) -> str:
    """Give the caption of a figure as plain text.

    Parameters
    ----------
    figure : matplotlib.figure.Figure or matplotlib.axes.Axes
        A figure that a function of `beam.plot` returned, or axes that it drew on.

    Returns
    -------
    str
        The title, how to read the marks, and the caveats, for each panel in turn.

    Examples
    --------
    >>> import beam
    >>> result = beam.rank([[0.9, 60], [0.8, 5], [0.5, 20]], metrics=["ari", "runtime"])
    >>> "first 2 of the 3 tools" in beam.plot.caption(beam.plot.ranking(result, top=2))
    True
    """
    panels = figure.axes if isinstance(figure, Figure) else [figure]
    if not (texts := [vars(ax)["caption"] for ax in panels if hasattr(ax, "caption")]):
        raise checks.refuse("figure", "a figure or axes that beam.plot drew on", figure)
    return " ".join(texts)


def part_of(result: BaseResult, kind: type[_T], needs: str) -> _T:
    """The result if it is of this class, or else its part that is."""
    if (found := result.find(kind)) is None:
        raise BeamError(
            f"This figure needs {needs}, but got a {type(result).__name__} without one."
        )
    return found
