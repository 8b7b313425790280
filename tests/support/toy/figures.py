from beam.plot._canvas import rows_canvas
from beam.plot._page import figure


@figure
def firsts(result, page):
    """Draw the number of first places of each tool."""
    order = page.first((-result.counts).argsort(kind="stable"), "tools")
    canvas = rows_canvas(page, 3, [result.tool_names[i] for i in order])
    canvas.ax.barh(range(len(order)), result.counts[order])
    return canvas.finish(result.title())
