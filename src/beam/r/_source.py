"""An R script under construction."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from beam.analysis._registry import bundled_files
from beam.r._literals import array, literal, string

_DEFINITION = re.compile(r"^([\w.]+) <- ", re.M)
_NOT_CODE = re.compile(r'"(?:[^"\\]|\\.)*"|#.*|\n[-+\d.eNA, ]+,(?=\n)')


def _library(paths: Iterable[Path]) -> list[str]:
    """The paragraphs of beam's R files; each defines something."""
    texts = (path.read_text(encoding="utf-8") for path in paths)
    return [part for text in texts for part in re.split(r"\n\n(?=\S)", text.strip())]


def words_in(parts: Iterable[str]) -> set[str]:
    """The words of R source outside strings, comments and lines of numbers. Packages end in ::."""
    return {
        word for part in parts for word in re.findall(r"[\w.]+(?:::)?", _NOT_CODE.sub("", part))
    }


class Source:
    """The lines of a script, and the numbers that it leaves unchecked."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.unchecked: list[str] = []
        self.prefix = ""  # put before the name of each quantity

    def add(self, *lines: str) -> None:
        self.lines += lines

    def skip(self, what: str) -> None:
        """Record numbers that the script cannot check."""
        self.unchecked.append(self.prefix + what)

    def data(self, name: str, values: np.ndarray, *labels: Sequence[str]) -> None:
        """Define a labelled array, and check that R has read it as it was written."""
        finite = values.ravel(order="F")[np.isfinite(values.ravel(order="F"))]
        terms = np.arcsinh(finite) * (1 + np.arange(1, len(finite) + 1) / max(len(finite), 1))
        self.add(f"{name} <- {array(values, *labels)}")
        self.check(
            "checksum of the data",
            terms.sum(),
            f"checksum({name})",
            0,
            float(f"{1e-13 * abs(terms).sum():.0e}"),
        )

    def check(
        self,
        quantity: str,
        beam: Any,
        r: str,
        relative: float = 1e-10,
        absolute: float = 0,
        labels: str | None = None,
    ) -> None:
        """Compare beam's values with the R expression `r`. A matrix is read column by column."""
        values = beam.T if isinstance(beam, np.ndarray) else beam
        arguments = [string(self.prefix + quantity), f"beam = {literal(values)}", f"r = {r}"]
        arguments.append(f"relative = {relative:g}")
        if absolute:
            arguments.append(f"absolute = {absolute:g}")
        if labels:
            arguments.append(f"labels = {labels}")
        self.add(f"check({', '.join(arguments)})")

    def functions(self) -> list[str]:
        """The definitions that the lines use, directly or not."""
        parts, chosen = _library(bundled_files("*.R")), set[int]()
        words = words_in(self.lines)
        while True:
            used = {i for i, part in enumerate(parts) if words & set(_DEFINITION.findall(part))}
            if used <= chosen:
                return [
                    *_library([Path(__file__).with_name("checks.R")]),
                    *(parts[i] for i in sorted(chosen)),
                ]
            words = words_in(parts[i] for i in used - chosen)
            chosen |= used
