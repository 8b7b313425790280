"""The axes of one figure, with the labels, keys and title that make it fit a printed page."""

import functools
import itertools
import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import QuadMesh
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.textpath import text_to_path
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Bbox, ScaledTranslation

from beam._core.table import printable
from beam._core.types import Floats
from beam.plot._page import PAGE_WIDTH, Page, PrintFigure

SIZE = 8.0  # points
SMALLEST = 5.5
_FALLBACK_FONTS = (
    "Noto Sans CJK SC", "Noto Sans CJK JP", "Source Han Sans SC", "WenQuanYi Zen Hei",
    "Droid Sans Fallback", "Microsoft YaHei", "PingFang SC", "Hiragino Sans GB", "Arial Unicode MS",
)  # fmt: skip


@functools.cache
def _fonts() -> list[str]:
    installed = set(font_manager.get_font_names())
    fallback = [name for name in _FALLBACK_FONTS if name in installed][:1]
    return ["DejaVu Sans", *fallback, "sans-serif"]


def literal(size: float = SIZE) -> dict[str, Any]:
    """Properties of text that must come out as typed, also if it looks like mathematics."""
    return {"parse_math": False, "usetex": False, "fontfamily": _fonts(), "fontsize": size}


def clean(text: str) -> str:
    """The text without control characters, but with its line breaks."""
    return "\n".join(map(printable, text.split("\n")))


@functools.lru_cache(maxsize=4096)
def _width(line: str) -> float:
    """The width of a line in inches, per point of font size."""
    font = font_manager.FontProperties(family=_fonts(), size=10)
    return text_to_path.get_text_width_height_descent(line, font, False)[0] / 720


def text_width(texts: Sequence[str], size: float = SIZE) -> float:
    """The width of the widest line, in inches."""
    lines = (line for text in texts for line in clean(text).split("\n"))
    return size * max(map(_width, lines), default=0)


def wrapped(text: str, inches: float, size: float = SIZE) -> str:
    """The text broken at spaces into lines that fit a width."""
    lines: list[str] = []
    for word in re.split(r"(?<![=<]) +(?![=<])", printable(text)):
        if lines and text_width([f"{lines[-1]} {word}"], size) <= inches:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return "\n".join(lines)


def _elided(label: str, inches: float, size: float) -> str:
    short, kept = label, min(len(label), 200)
    while text_width([short], size) > inches and kept > 8:
        kept = int(0.93 * kept)
        short = f"{label[: kept - kept // 2]}…{label[-(kept // 2) :]}"
    return short


def fitted(labels: Sequence[str], inches: float, size: float = SIZE) -> tuple[list[str], float]:
    """Labels and a font size that fit a width.

    The font shrinks first. Labels that are still too long lose their middle, unless two of them
    would then look alike but for a number at their end.
    """
    labels = list(map(printable, labels))
    needed = text_width(labels, size)
    if needed <= inches:
        return labels, size
    size = max(size * inches / needed * 0.999, min(size, SMALLEST))
    short = [_elided(label, inches, size) for label in labels]
    names = [{re.sub(r"(  +\S+| \([^(]*\))$", "", x) for x in each} for each in (short, labels)]
    return short if len(names[0]) == len(names[1]) else labels, size


# Okabe and Ito's colours, which stay apart under colour blindness. Shape or lightness always
# carries the same information, for print in grey.
PALETTE = ("#0072B2", "#E69F00", "#000000", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#999999")
BLUE, ORANGE, GREY = PALETTE[0], PALETTE[1], "#666666"
SAND, PALE = "#F5C563", "#E4E4E4"
ROW = 0.19  # inches
_TALLEST = 8.3  # which leaves room for a caption on a page
_PAD = 0.05


def styles() -> Iterator[dict[str, Any]]:
    """A colour and a marker for each series. The first 88 combinations differ."""
    for colour, marker in zip(itertools.cycle(PALETTE), itertools.cycle("osD^v<>PX*h")):
        yield {"color": colour, "marker": marker}


def rank_ticks(k: int, inches: float = 4) -> list[int]:
    step = next((s for s in (1, 2, 5, 10, 20, 50) if inches * s / k >= 0.2), 100)
    return sorted({1, *range(step, k + 1, step)} - ({2} if step == 2 else set()))


class Canvas:
    """The axes to draw on: the user's, or new ones of about this size in inches.

    `margin` is the room that the labels on the left will take. The attributes `width` and `height`
    give the size that the axes really have, and `size` is the font size.
    """

    def __init__(
        self,
        page: Page | Axes | None,
        width: float,
        height: float,
        margin: float = 0.5,
        square: bool = False,
    ) -> None:
        self.page = page = page if isinstance(page, Page) else Page(page)
        self.own = page.ax is None
        if page.ax is None:
            self.total = page.width or min(width + margin + 2 * _PAD, PAGE_WIDTH)
            inner = max(self.total - margin - 2 * _PAD, 0.3 * self.total)
            sheet = PrintFigure(figsize=(inner, inner if square else height), dpi=200)
            sheet.set_layout_engine("none")
            FigureCanvasAgg(sheet)
        self.ax = ax = page.ax or sheet.add_axes((0, 0, 1, 1))
        self.figure: Any = ax.figure and ax.figure.figure
        self.width, self.height = (float(x / self.figure.dpi) for x in ax.bbox.size)
        # In the user's axes, the text shrinks if they are smaller than asked for.
        fit = 1 if self.own else min(self.width / width, self.height / height)
        self.scale = float(np.clip(fit, 0.3, 1))
        self.size = SIZE * self.scale
        self._legend: tuple[Sequence[Any], Sequence[str]] | None = None
        self._key: tuple[Any, str, Sequence[float], Sequence[str]] | None = None
        self._n_rows = 0
        ax.spines[["top", "right"]].set_visible(False)
        ax.tick_params(labelsize=self.size)
        ax.grid(False)
        if ax.get_xscale() == "linear":
            room = max(int(self.width / (0.6 * self.scale)), 2)
            ax.xaxis.set_major_locator(MaxNLocator(room, steps=[1, 2, 5, 10]))

    def text(self, x: float, y: float, text: str, factor: float = 1, **options: Any) -> Text:
        style = {"ha": "center", "va": "center", **literal(self.size * factor), **options}
        return self.ax.text(x, y, clean(text), **style)

    def note(self, at: Any, offset: tuple[float, float], text: str, **options: Any) -> Text:
        """Small text at an offset in points from a place, which may lie outside the axes."""
        size = min(0.9 * self.size, 62 * self.height / max(self._n_rows, 1) + 0.5)
        style = {"ha": "center", "va": "center", "textcoords": "offset points", **literal(size)}
        return self.ax.annotate(clean(text), at, offset, annotation_clip=False, **style | options)

    def labels(self, x: str = "", y: str = "") -> None:
        """Name the axes."""
        for axis, label, room in ((self.ax.xaxis, x, self.width), (self.ax.yaxis, y, self.height)):
            if label := self.page.reword(label):
                axis.set_label_text(wrapped(label, max(room, 1.2), self.size), **literal(self.size))

    def rows(self, labels: Sequence[str], size: float = SIZE) -> None:
        """One row per label, the first at the top."""
        self._n_rows = n = len(labels)
        size = min(size, self.size, 60 * self.height / n)
        self.ax.set_yticks(range(n), list(map(printable, labels)), **literal(size))
        self.ax.set_ylim(n - 0.5, -0.5)
        self.ax.tick_params(axis="y", length=0)

    def columns(
        self, labels: Sequence[str], step: float | None = None, at: Sequence[float] | None = None
    ) -> None:
        """One column per label, which stands upright if the labels do not fit side by side.

        The columns share the width equally, unless their places and their least distance in inches
        are given.
        """
        step = step if at and step else self.width / len(labels)
        upright = text_width(labels, max(0.8 * self.size, SMALLEST)) > step - 0.05
        size = min(self.size, 56 * step) if upright else self.size
        labels, size = fitted(labels, 2.1 if upright else step - 0.05, size)
        places = at or range(len(labels))
        self.ax.set_xticks(places, labels, rotation=90 if upright else 0, **literal(size))
        self.ax.set_xlim(-0.5, len(labels) - 0.5)
        self.ax.tick_params(axis="x", length=0)

    def rank_axis(self, k: int, label: str) -> None:
        ticks = rank_ticks(k, self.width)
        self.ax.set_xticks(ticks, list(map(str, ticks)), **literal(self.size))
        self.ax.set_xlim(0.5, k + 0.5)
        self.labels(x=label)

    def legend(self, handles: Sequence[Any], labels: Sequence[str]) -> None:
        """Ask for a legend, which `finish` puts beneath everything else."""
        self._legend = (handles, list(map(self.page.reword, labels))) if len(handles) else None

    def colour_key(
        self,
        image: Any,
        label: str,
        ticks: Sequence[float] = (0, 0.5, 1),
        texts: Sequence[str] = ("0%", "50%", "100%"),
    ) -> None:
        """Ask for a key to the colours of an image, which `finish` puts beneath the axes."""
        self._key = image, self.page.reword(label), ticks, texts

    def _extent(self) -> Any:
        """The box around everything drawn, in inches from the lower left corner of the axes."""
        ax = self.ax
        others = [ax.title, ax.xaxis.label, ax.yaxis.label, *(a.xaxis.label for a in ax.child_axes)]
        # Titles and axis labels take no part in the width of the tight box.
        boxes: list[Any] = [ax.bbox, ax.get_tightbbox()]
        boxes += [text.get_window_extent() for text in others if text.get_text()]
        corners = (Bbox.union(boxes).get_points() - ax.bbox.p0) / self.figure.dpi
        return Bbox(corners)

    def _at(self, x: float, y: float, corner: tuple[int, int] = (0, 0)) -> Any:
        """The transform to inches from a point, which is given in inches from a corner."""
        shift = ScaledTranslation(x, y, self.figure.dpi_scale_trans)
        origin = ScaledTranslation(*corner, self.ax.transAxes)  # type: ignore[arg-type]
        return self.figure.dpi_scale_trans + shift + origin

    def _add_key(
        self, image: Any, label: str, ticks: Sequence[float], texts: Sequence[str]
    ) -> None:
        place = self._at(0, self._extent().y0 - 0.17)
        key = self.ax.inset_axes((0.12, 0, min(1.5, self.width - 0.3), 0.08), transform=place)
        self.figure.colorbar(image, cax=key, orientation="horizontal")
        key.set_xticks(ticks, list(map(clean, texts)), **literal(0.9 * self.size))
        key.set_xlabel(wrapped(label, self.width, self.size), loc="left", **literal(self.size))

    def _add_legend(self, handles: Sequence[Any], labels: Sequence[str]) -> None:
        box = self._extent()
        left, room = (box.x0, self.total - 2 * _PAD) if self.own else (0, self.width)
        labels, size = fitted([x.replace("\n", " ") for x in labels], room - 0.45, 0.9 * self.size)
        entry = size / 72 * 3.3
        in_a_row = sum(text_width([label], size) + entry for label in labels) <= room
        n_columns = len(labels) if in_a_row else int(room / (text_width(labels, size) + entry))
        legend = self.ax.legend(
            handles,
            ["x"] * len(labels),  # set below, because a label that starts with _ would be hidden
            loc="upper left",
            bbox_to_anchor=(0, 0),
            bbox_transform=self._at(left, box.y0 - 0.07),
            ncols=max(n_columns, 1),
            frameon=False,
            fontsize=size,
            **_TIGHT_LEGEND,
        )
        for text, label in zip(legend.get_texts(), labels, strict=True):
            text.set(text=label, **literal(size))

    def _add_title(self, lines: Sequence[str]) -> None:
        box = self._extent()
        left, room = (box.x0, self.total - 3 * _PAD) if self.own else (0, self.width)
        text = "\n".join(wrapped(line, 0.98 * room, self.size) for line in lines)
        title = self.ax.set_title(text, y=0, ha="left", va="bottom", **literal(self.size))
        title.set(x=0, transform=self._at(left, box.y1 - self.height + 0.08, (0, 1)))

    def _resize(self, width: float, height: float) -> None:
        self.width, self.height = width, height
        self.figure.set_size_inches(width, height)

    def fit_width(self) -> None:
        """Stretch the axes until they and their labels have the width that was asked for."""
        for _ in range(3 if self.own else 0):
            spare = self.total - 2 * _PAD - self._extent().width
            if abs(spare) < 0.005:
                break
            self._resize(max(self.width + spare, 0.25 * self.total), self.height)

    def _fit_height(self) -> None:
        """Move the rows together if the figure would not fit on a page."""
        excess = self._extent().height + 2 * _PAD - _TALLEST
        if excess > 0 and self._n_rows:
            height = max(self.height - excess, min(self.height, self._n_rows * SMALLEST / 66))
            self._resize(self.width, height)
            for label in self.ax.get_yticklabels():
                label.set_fontsize(min(float(label.get_fontsize()), 62 * height / self._n_rows))

    def _crop(self) -> None:
        """Grow the figure around the axes until it holds everything."""
        box = self._extent()
        width, height = box.width + 2 * _PAD, box.height + 2 * _PAD
        width = self.total if width < self.total + _PAD else width
        self.figure.set_size_inches(width, height)
        x, y = (_PAD - box.x0) / width, (_PAD - box.y0) / height
        self.ax.set_position((x, y, self.width / width, self.height / height))

    def finish(self, title: str, *notes: str, caption: str = "") -> Figure:
        """Add the keys and the title, and fit the figure to its width.

        `title` is a short phrase, and `notes` are sentences without which the figure would be
        misread. Both stand above the figure unless the user turns the title off. `caption` says
        how to read the marks. The caption that the user gets consists of all three.
        """
        title, caption, *remarks = map(
            self.page.reword, [title, caption, *filter(None, notes), *self.page.notes]
        )
        text = " ".join(filter(None, [title.rstrip(".") + ".", caption, *remarks]))
        vars(self.ax)["caption"] = printable(text)
        self.fit_width()
        if self._key:
            self._add_key(*self._key)
        if self._legend:
            self._add_legend(*self._legend)
        if self.page.title:
            self._add_title([title if self.page.title is True else self.page.title, *remarks])
        if self.own:
            self._fit_height()
            self._crop()
        return self.figure


_TIGHT_LEGEND: dict[str, Any] = {
    "borderaxespad": 0,
    "borderpad": 0,
    "handlelength": 1.6,
    "handletextpad": 0.5,
    "columnspacing": 1.1,
    "labelspacing": 0.3,
}


def rows_canvas(
    page: Page | Axes | None,
    width: float,
    labels: Sequence[str],
    row: float = ROW,
    beside: float = 0,
) -> Canvas:
    """A canvas with one row per label. Pass the rows through `Page.first` beforehand.

    `beside` is the room, in inches, that will be used to the right of the axes.
    """
    page = page if isinstance(page, Page) else Page(page)
    labels, size = fitted(labels, 0.6 * (page.width or 0.75 * PAGE_WIDTH) - beside / 2)
    n = len(labels)
    height = max(min(row * n, max(_TALLEST - 0.8, n * SMALLEST / 66)), 0.7)
    size = min(size, 62 * height / n)
    canvas = Canvas(page, width, height, text_width(labels, size) + 0.06 + beside)
    canvas.rows(labels, size)
    return canvas


_UNDEFINED = "#BBBBBB"
_NARROWEST_NUMBERED = 0.26  # inches


def signed_cells(
    canvas: Canvas, values: Floats, reach: float, form: str, negative_is_blue: bool = False
) -> QuadMesh:
    """Colour each cell on a scale from -reach to reach, and write its number if it fits."""
    colours = [BLUE, "white", ORANGE] if negative_is_blue else [ORANGE, "white", BLUE]
    scale = LinearSegmentedColormap.from_list("signed", colours).with_extremes(bad=_UNDEFINED)
    rows, columns = (np.arange(size + 1) - 0.5 for size in values.shape)
    image = canvas.ax.pcolormesh(
        columns, rows, values, cmap=scale, vmin=-reach, vmax=reach, rasterized=values.size > 2000
    )
    canvas.ax.spines[:].set_visible(False)
    if canvas.width / values.shape[1] >= _NARROWEST_NUMBERED:
        for y, x in np.argwhere(~np.isnan(values)):
            text = format(values[y, x], form.replace(".", "z.")).replace("-", "−")
            dark = (-values[y, x] if negative_is_blue else values[y, x]) > 0.7 * reach
            canvas.text(x, y, text, 0.75, color="white" if dark else "black", in_layout=False)
    return image
