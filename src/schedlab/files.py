# SPDX-License-Identifier: GPL-2.0-only
"""Changing files safely: whole or not at all, and one command at a time."""

import fcntl
import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from . import ui
from .errors import BadInput


@dataclass(frozen=True)
class Content:
    data: bytes
    executable: bool = False


# The wanted state of some files, by relative path. None is a file that must not exist.
Overlay = Mapping[str, Content | None]


def read(path: Path) -> Content | None:
    if not path.is_file():
        return None
    return Content(path.read_bytes(), bool(path.stat().st_mode & 0o100))


def read_limited(path: Path, limit: int) -> bytes:
    """A file that the user named. It may be a pipe, or without end."""
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}") from None
    if len(data) > limit:
        raise BadInput(f"{path}: larger than the limit of {limit >> 20} MB")
    return data


def rows(listing: Path) -> list[list[str]]:
    """The words of each line of one of the project's lists, less comments and blank lines."""
    lines = listing.read_text(encoding="utf-8-sig").splitlines()
    return [line.split() for line in lines if line.strip() and not line.startswith("#")]


def differences(root: Path, overlay: Overlay) -> dict[str, Content | None]:
    return {name: wanted for name, wanted in overlay.items() if read(root / name) != wanted}


def _replace(path: Path, content: Content | None) -> None:
    """Never write in place: the file may be a hard link into another tree."""
    if content is None:
        path.unlink(missing_ok=True)
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    # Always this name, so that the next try takes over what a killed one has left.
    partial = path.with_name(f".{path.name}.schedlab")
    try:
        partial.touch(0o777 if content.executable else 0o666)
        partial.write_bytes(content.data)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write(root: Path, overlay: Overlay) -> list[str]:
    """Write all of `overlay` or none. Files that are right already keep their time stamps."""
    changes = differences(root, overlay)
    before = {name: read(root / name) for name in changes}
    try:
        for name, content in changes.items():
            _replace(root / name, content)
    except BaseException:
        for name, content in differences(root, before).items():
            _replace(root / name, content)
        raise
    return sorted(changes)


@contextmanager
def new_directory(path: Path) -> Iterator[Path]:
    """Yield a directory to fill. It takes the name `path` only once it is complete."""
    partial = path.with_name(f".{path.name}.partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir(parents=True)
    try:
        yield partial
        partial.rename(path)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


class Lock:
    """An advisory lock on `path`, kept in a file beside it until close() or exit."""

    def __init__(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self._path = path
        self._file: IO[str] = path.with_name(f".{path.name}.lock").open("w")

    def take(self, *, shared: bool = False) -> "Lock":
        kind = fcntl.LOCK_SH if shared else fcntl.LOCK_EX
        try:
            fcntl.flock(self._file, kind | fcntl.LOCK_NB)
        except BlockingIOError:
            ui.step(f"Waiting for another command that uses {self._path}")
            fcntl.flock(self._file, kind)
        return self

    def close(self) -> None:
        self._file.close()


def made_once(path: Path, fill: Callable[[Path], None]) -> Path:
    """A directory that the first command to need it fills, while the others wait."""
    with closing(Lock(path).take()):
        if not path.exists():
            with new_directory(path) as partial:
                fill(partial)
    return path


@contextmanager
def own_scratch() -> Iterator[None]:
    """One parent for a command's scratch folders, since a signal can cut their removal short."""
    with tempfile.TemporaryDirectory(prefix="schedlab-") as parent:
        before, tempfile.tempdir = tempfile.tempdir, parent
        try:
            yield
        finally:
            tempfile.tempdir = before
