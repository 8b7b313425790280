"""The folder of a project, in which beam replaces and removes only what it wrote.

`beam paper` keeps a list of its files there, with their hashes, and `beam run` keeps it up to date.
"""

import hashlib
import json
import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from beam._core.errors import BeamError
from beam._core.files import Content, as_bytes, read_bytes, uninterrupted, with_folders, write_files

LEDGER = ".beam-files.json"


def _digest(content: Content) -> str:
    return hashlib.sha256(as_bytes(content)).hexdigest()


def _is_unchanged(path: Path, digest: str | None) -> bool:
    return path.is_file() and not path.is_symlink() and _digest(path.read_bytes()) == digest


def _ledger(folder: Path) -> dict[str, str]:
    path = folder / LEDGER
    try:
        return dict(json.loads(read_bytes(path))) if path.exists() else {}
    except (ValueError, TypeError) as error:
        raise BeamError(f"{path} is damaged. Remove it, or use another folder.") from error


@contextmanager
def _alone(folder: Path) -> Iterator[None]:
    """Keep two runs from writing into one folder at once."""
    lock = folder / ".beam-lock"
    with uninterrupted():
        try:
            lock.mkdir()
        except FileExistsError:
            raise BeamError(
                f"Another run of beam is writing into {folder}. If none is, remove {lock}."
            ) from None
        try:
            yield
        finally:
            lock.rmdir()


def write_project(
    folder: Path, contents: Mapping[Path, Content], own: Collection[Path] | None = None
) -> None:
    """Write the files of one run, making the folders that they need.

    `beam paper` gives `own`, the files that it may replace although they are not on its list. It
    then replaces no other file that the user wrote or changed, and removes its files that are
    stale.
    """
    with with_folders(path.parent for path in contents):
        if own is None and not (folder / LEDGER).exists():
            return write_files(contents)
        with _alone(folder):
            before = _ledger(folder)
            names = {path: Path(os.path.relpath(path, folder)).as_posix() for path in contents}
            for path, name in names.items() if own is not None else ():
                ours = path in (own or ()) or _is_unchanged(path, before.get(name))
                if os.path.lexists(path) and not ours:
                    how = (
                        "has your own changes"
                        if name in before
                        else "exists, and beam did not write it"
                    )
                    raise BeamError(f"{path} {how}. Move it, or name another folder with --out.")
            after = {name: _digest(contents[path]) for path, name in names.items()}
            listed = before | after if own is None else after
            write_files({**contents, folder / LEDGER: json.dumps(listed, indent=1) + "\n"})
            for name in before.keys() - listed.keys() - {"main.tex"}:
                inside = (folder / name).resolve().is_relative_to(folder.resolve())
                if inside and _is_unchanged(folder / name, before[name]):
                    (folder / name).unlink()
