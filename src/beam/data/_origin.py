"""Where scores came from. It is stored with them, so its fields are part of a file format."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from beam._core.text import plural
from beam._core.types import Names


@dataclass(frozen=True)
class Origin:
    """Where scores came from, for the manifest."""

    path: Path | None = None
    sha256: str | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    replicates: tuple[int, int] | None = None  # the fewest and the most behind one score
    left_out: Mapping[str, Names] = field(default_factory=dict)  # the table's other labels, by axis
    undecided: bool = False  # a wide table that did not say whether it holds metrics or datasets

    files: tuple[tuple[str, str], ...] = ()  # the name and the SHA-256 of every file that was read
    assumed_tools: str | None = None  # what was taken as the tools, if the table did not say
    # By axis, the labels whose numbers look like a summary or a heading, with what they equal.
    suspects: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    _paths: tuple[Path, ...] = ()  # where the files are, which is never stored

    @property
    def name(self) -> str | None:
        if self.path or len(self.files) < 2:
            return self.path.name if self.path else None
        return f"{self.files[0][0]} and {plural(len(self.files) - 1, 'other file')}"
