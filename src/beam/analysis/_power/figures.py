"""The curve of the detectable difference against the size of a benchmark."""

import numpy as np
from matplotlib import ticker
from matplotlib.figure import Figure

from beam._core.errors import BeamError
from beam.analysis._power.result import Power
from beam.plot._canvas import BLUE, GREY, PALE, Canvas
from beam.plot._page import Page, figure, part_of


@figure
def power(result: Power, page: Page) -> Figure:
    """Draw the difference that can be detected against the number of items or datasets.

    Parameters
    ----------
    result : Power
        The result of `beam.power`.

    Examples
    --------
    >>> import beam
    >>> result = beam.power([[1, 1, 0, 1] * 25, [0, 1, 1, 0] * 25], "accuracy")
    >>> beam.plot.caption(beam.plot.power(result))[:22]
    'Detectable differences'
    """
    result = part_of(result, Power, "the result of power")
    if np.isnan(result.detectable).all():
        raise BeamError("The tools differ too rarely for a curve to be drawn.")
    canvas, n = Canvas(page, 3.0, 1.9), result.n.max()
    sizes = np.geomspace(max(n / 4, 2), np.nanmax([16 * n, *result.needed]), 50)
    spreads = np.nanquantile(result.detectable * np.sqrt(result.n), [0, 0.5, 1])
    low, middle, high = spreads[:, None] / np.sqrt(sizes)
    canvas.ax.fill_between(sizes, low, high, color=PALE, linewidth=0)
    canvas.ax.plot(sizes, middle, color=BLUE)
    canvas.ax.axvline(n, color=GREY, linewidth=0.6, linestyle="--")
    canvas.ax.set(xscale="log", ylim=(0, None))
    canvas.ax.xaxis.set_major_formatter(ticker.StrMethodFormatter("{x:,.0f}"))
    canvas.ax.xaxis.set_minor_formatter(ticker.NullFormatter())
    canvas.labels(x="number of datasets", y="detectable difference")
    caption = (
        f"The line is the median over the pairs at {100 * result.options.power:g}% power, and the "
        "band is their range. The dashed line marks the size of this benchmark."
    )
    return canvas.finish(result.title(), caption=caption)
