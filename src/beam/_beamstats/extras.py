"""What R asks for that is not a public function of beam."""

import io
from pathlib import Path
from typing import TYPE_CHECKING, Any

import beam
from beam._core import checks
from beam._core.errors import BeamError
from beam._core.files import as_path, write_files
from beam._core.result import BaseResult, Results
from beam._core.text import listed
from beam.data._scores import Scores
from beam.publish._outputs import to_json

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

__all__ = ["cells", "example_file", "figure_file", "figure_image", "runs", "write_result"]


def example_file(name: str) -> str:
    folder = Path(beam.__file__).with_name("example")
    names = sorted(path.name for path in folder.iterdir() if path.is_file())
    return str(folder / checks.choice(name, names, "name"))


def runs(result: BaseResult) -> "pd.DataFrame":
    scores = getattr(result, "scores", result)
    if not isinstance(scores, Scores):
        raise BeamError("The runs belong to the result of beam_load_scores() or of an analysis.")
    return scores.runs()


def cells(result: BaseResult, metric: str | None) -> dict[str, Any]:
    from beam.analysis._results.figures import cell_data

    return cell_data(result, metric)


def write_result(result: Results, path: str, store_scores: bool) -> None:
    write_files(
        {as_path(path, "path"): to_json(result, checks.flag(store_scores, "store_scores"))}, ()
    )


def _figure(result: BaseResult, which: str | int, options: dict[str, Any]) -> "Figure":
    from beam.publish._figures import drawn, find_figure, main_figure

    main_figure(result)  # This refuses a result that has no figure.
    if not isinstance(which, str):
        names = result.figures()
        if checks.whole(which, "which", 1) > len(names):
            raise checks.refuse("which", f"a position among {listed(names)}", which)
        which = names[which - 1]
    return drawn(find_figure(which, options), result, options, str)


def figure_image(result: BaseResult, which: str | int, **options: Any) -> dict[str, Any]:
    """A figure as a PNG file, with its size in inches and its caption."""
    figure = _figure(result, which, options)
    inches = figure.get_size_inches()
    figure.savefig(image := io.BytesIO(), format="png", dpi=300)
    return {"png": image.getvalue(), "inches": inches, "caption": beam.plot.caption(figure)}


def figure_file(result: BaseResult, which: str | int, path: str, **options: Any) -> str:
    """Write a figure, and return its caption."""
    from beam.plot._page import to_bytes

    target = as_path(path, "path")
    suffix = checks.choice(target.suffix.lower(), (".pdf", ".svg", ".png"), "The suffix of path")
    figure = _figure(result, which, options)
    write_files({target: to_bytes(figure, suffix[1:])}, ())
    return beam.plot.caption(figure)
