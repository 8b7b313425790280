"""Reading a file within a size limit, and writing files whole or not at all."""

import io
import os
import secrets
import shutil
import signal
import stat
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import current_thread, main_thread
from typing import TypeAlias

from beam._core import checks, limits
from beam._core.errors import BeamError

PathLike: TypeAlias = str | os.PathLike[str]
Content: TypeAlias = str | bytes


def as_path(value: object, name: str) -> Path:
    if not isinstance(value, str | os.PathLike) or "\0" in str(value) or not str(value):
        raise checks.refuse(name, "a path", value)
    return Path(os.path.expanduser(value))


def read_bytes(path: PathLike, limit: int = limits.FILE_BYTES) -> bytes:
    try:
        with open(path, "rb", io.DEFAULT_BUFFER_SIZE) as stream:
            size = os.fstat(stream.fileno()).st_size  # It is 0 for a pipe or a device.
            raw = stream.read(size or limit + 1) if size <= limit else b""
    except OSError as error:
        raise BeamError(f"Cannot read {path}: {error.strerror}.") from error
    limits.within(max(size, len(raw)), limit, f"bytes in {path}", "Split the file.")
    return raw


def _same(a: Path, b: Path) -> bool:
    if os.path.exists(a) and os.path.exists(b):
        return a.samefile(b)
    return os.path.realpath(a) == os.path.realpath(b)


def check_outputs(outputs: Sequence[Path], inputs: Iterable[Path], folders: bool = False) -> None:
    """Refuse outputs that cannot be written, or would replace an input or each other.

    `folders` says that missing folders will be made.
    """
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
        if os.path.exists(path) and not path.stat().st_mode & stat.S_IWUSR:
            raise BeamError(f"{path} is read-only, and beam will not write over it.")
        if not os.path.isdir(path.parent) and not folders:
            raise BeamError(f"Cannot write {path}: there is no folder {path.parent}.")


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Hold back Ctrl-C and SIGTERM until the end of the block."""
    caught: list[int] = []
    numbers = (signal.SIGINT, signal.SIGTERM) if current_thread() is main_thread() else ()
    before = {x: signal.signal(x, lambda number, _: caught.append(number)) for x in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, signal.SIG_DFL if handler is None else handler)
        if caught:
            signal.raise_signal(caught[0])


@contextmanager
def with_folders(folders: Iterable[Path]) -> Iterator[None]:
    """Make the folders that are missing, and remove them again if the block fails."""
    wanted = (x for folder in folders for x in (*reversed(folder.parents), folder))
    made = [path for path in dict.fromkeys(wanted) if not os.path.lexists(path)]
    try:
        for path in made:
            path.mkdir(exist_ok=True)
        yield
    except BaseException as error:
        for path in reversed(made):
            with suppress(OSError):
                path.rmdir()
        if isinstance(error, OSError):
            raise BeamError(f"Cannot write {error.filename}: {error.strerror}.") from error
        raise


def as_bytes(content: Content) -> bytes:
    return content.encode() if isinstance(content, str) else content


def write_files(contents: Mapping[Path, Content], inputs: Iterable[Path] = ()) -> None:
    """Write every file beside its place, and move them all there once all are whole."""
    check_outputs(list(contents), inputs)
    drafts: dict[Path, Path] = {}
    with uninterrupted():
        try:
            for path, content in contents.items():
                target = Path(os.path.realpath(path))
                drafts[target] = target.with_name(f".beam-{secrets.token_hex(8)}.tmp")
                drafts[target].write_bytes(as_bytes(content))
                if target.exists():
                    shutil.copymode(target, drafts[target])
            for path, draft in drafts.items():
                draft.replace(path)
        except OSError as error:
            raise BeamError(f"Cannot write {path}: {error.strerror}.") from error
        finally:
            for draft in drafts.values():
                draft.unlink(missing_ok=True)
