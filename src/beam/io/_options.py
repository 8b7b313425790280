"""The reader's options, which Python, the command line and beam.yaml share."""

import codecs

import msgspec

from beam._core import checks
from beam._core.errors import BeamError

LAYOUTS = ("auto", "long", "metrics_in_columns", "wide")


class ReadOptions(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """See `load_scores`."""

    layout: str = "auto"
    tool: str | None = None
    dataset: str | None = None
    metric: str | None = None
    score: str | None = None
    replicate: str | tuple[str, ...] = ()
    tools_in: str = "rows"
    na_values: str | float | tuple[str | float, ...] = ()
    sep: str | None = None
    decimal: str | None = None
    skiprows: int | None = None
    encoding: str | None = None
    sheet: str | int | None = None

    def __post_init__(self) -> None:
        checks.choice(self.layout, LAYOUTS, "layout")
        checks.choice(self.tools_in, ("rows", "columns"), "tools_in")
        if self.decimal is not None:
            checks.choice(self.decimal, (".", ","), "decimal")
        if self.skiprows is not None:
            checks.whole(self.skiprows, "skiprows")
        sep = self.separator
        if sep is not None and (len(sep) != 1 or not sep.isascii() or sep in '"\r\n\0'):
            raise checks.refuse("sep", 'one ASCII character or "tab"', sep)
        try:
            "".encode(codecs.lookup(self.encoding or "utf-8").name)
        except (LookupError, ValueError) as error:
            raise BeamError(
                f"encoding must be a name such as cp1252 or utf-16, not {self.encoding!r}."
            ) from error

    @property
    def separator(self) -> str | None:
        return "\t" if self.sep in ("tab", "\\t") else self.sep

    @property
    def replicates(self) -> tuple[str, ...]:
        return (self.replicate,) if isinstance(self.replicate, str) else self.replicate

    @property
    def gap_words(self) -> tuple[str, ...]:
        given = self.na_values if isinstance(self.na_values, tuple) else (self.na_values,)
        return tuple(str(word).strip() for word in given)
