"""A heat map of numbers that may have either sign."""

import numpy as np
from matplotlib.collections import QuadMesh
from matplotlib.colors import LinearSegmentedColormap

from beam._core.types import Floats
from beam.plot._canvas import BLUE, ORANGE, Canvas

__all__: list[str] = []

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
