"""Reading a file within a size limit, and writing files whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TypeAlias

from beam._core import checks, limits
from beam._core.errors import BeamError

PathLike: TypeAlias = str | os.PathLike[str]
Content: TypeAlias = str | bytes


def as_path(value: object, name: str) -> Path:
    if not isinstance(value, str | os.PathLike) or "\0" in str(value) or not str(value):
        raise checks.refuse(name, "a path", value)
    return Path(os.path.expanduser(value))


def read_bytes(path: Path, limit: int = limits.FILE_BYTES) -> bytes:
    try:
        limits.within(path.stat().st_size, limit, f"bytes in {path}", "Split the file.")
        with path.open("rb") as stream:
            raw = stream.read(-1 if path.is_file() else limit + 1)
    except OSError as error:
        raise BeamError(f"Cannot read {path}: {error.strerror}.") from error
    limits.within(len(raw), limit, f"bytes in {path}", "Split the file.")
    return raw


def _same(a: Path, b: Path) -> bool:
    if os.path.exists(a) and os.path.exists(b):
        return a.samefile(b)
    return os.path.realpath(a) == os.path.realpath(b)


def check_outputs(outputs: Sequence[Path], inputs: Iterable[Path]) -> None:
    """Refuse outputs that cannot be written, or would replace an input or each other."""
    inputs = list(inputs)
    for i, path in enumerate(outputs):
        if any(_same(path, source) for source in inputs):
            raise BeamError(f"{path} is an input, and beam will not write over it.")
        if any(_same(path, other) for other in outputs[:i]):
            raise BeamError(f"{path} is named for two outputs. Give each its own file.")
        if os.path.exists(path) and not os.path.isfile(path):
            raise BeamError(f"Cannot write {path}: it is a folder or a device. Name a file.")
        if os.path.islink(os.path.realpath(path)):
            raise BeamError(f"Cannot write {path}: it is a loop of symbolic links.")
        if not os.path.isdir(path.parent):
            raise BeamError(f"Cannot write {path}: there is no folder {path.parent}.")


def write_files(contents: Mapping[Path, Content], inputs: Iterable[Path] = ()) -> None:
    """Write every file beside its place, and move them all there once all are whole."""
    check_outputs(list(contents), inputs)
    drafts: dict[Path, Path] = {}
    try:
        for path, content in contents.items():
            target = Path(os.path.realpath(path))
            drafts[target] = target.with_name(f".beam-{secrets.token_hex(8)}.tmp")
            drafts[target].write_bytes(content.encode() if isinstance(content, str) else content)
            if target.exists():
                shutil.copymode(target, drafts[target])
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        raise BeamError(f"Cannot write {path}: {error.strerror}.") from error
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)
