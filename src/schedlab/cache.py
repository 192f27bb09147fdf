# SPDX-License-Identifier: GPL-2.0-only
"""Files that are made once, and found again by a digest of all that went into them."""

import atexit
import fcntl
import functools
import hashlib
import os
import shutil
import stat
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from .errors import BadInput

# Beyond this, only what was used since the oldest running command began is kept.
CACHE_BYTES = 2 << 30
_PRUNE_EVERY_SECONDS = 60
_SETTLED_SECONDS = 3

Key = Sequence[str | bytes]

_command_marks: dict[Path, Path] = {}
_digests: dict[tuple[int, ...], bytes] = {}


def home() -> Path:
    """The folder of all schedlab's caches. The XDG specification ignores a relative path."""
    base = Path(os.environ.get("XDG_CACHE_HOME", ""))
    return (base if base.is_absolute() else Path.home() / ".cache") / "schedlab"


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        problem = f"cannot write to the cache {folder}: {error.strerror}"
        raise BadInput(problem, "Point XDG_CACHE_HOME elsewhere.") from None


def _new_mark(marks: Path) -> tuple[int, Path]:
    """While this file is locked, nothing is dropped that was used after its date."""
    with writing_to(marks):
        descriptor, name = tempfile.mkstemp(dir=marks)
        fcntl.flock(descriptor, fcntl.LOCK_EX)
    return descriptor, Path(name)


@functools.cache
def cache_dir() -> Path:
    path, marks = home() / "built", home() / "running"
    with writing_to(path):
        path.mkdir(parents=True, exist_ok=True)
        marks.mkdir(exist_ok=True)
    _, _command_marks[path] = _new_mark(marks)
    atexit.register(_command_marks[path].unlink, missing_ok=True)
    return path


@contextmanager
def next_job() -> Iterator[None]:
    """For a long command: it is done with all that it asked for, but in jobs that still run."""
    descriptor, mark = _new_mark(cache_dir().with_name("running"))
    try:
        _command_marks[cache_dir()].touch()
        yield
    finally:
        mark.unlink(missing_ok=True)
        os.close(descriptor)


def _oldest_command_began() -> float:
    oldest = time.time()
    for mark in cache_dir().with_name("running").iterdir():
        with suppress(FileNotFoundError), mark.open("rb") as file:
            began = os.fstat(file.fileno()).st_mtime
            with suppress(BlockingIOError):
                # A new mark may not be locked yet.
                if time.time() - began > _PRUNE_EVERY_SECONDS:
                    fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
                    mark.unlink()
                    continue
            oldest = min(oldest, began)
    return oldest


def prune() -> None:
    """Drop what was used longest ago, but nothing that a running command may have asked for."""
    in_use_since = _oldest_command_began()
    entries = []
    for path in cache_dir().iterdir():
        with suppress(FileNotFoundError):
            entries.append((path.stat(), path))
    total = 0
    # The results of searches are small and dear, so they go last.
    entries.sort(key=lambda entry: (entry[1].suffix != ".json", -entry[0].st_mtime))
    for status, path in entries:
        total += status.st_size
        if status.st_mtime >= in_use_since:
            continue
        if stat.S_ISDIR(status.st_mode):  # The workshop of a command that was killed.
            shutil.rmtree(path, ignore_errors=True)
        elif total > CACHE_BYTES:
            with suppress(FileNotFoundError):
                # A command may have asked for it since the listing.
                if path.stat().st_mtime < in_use_since:
                    path.unlink()


def _prune_if_due() -> None:
    stamp = cache_dir().with_name("pruned")
    if not stamp.exists() or abs(time.time() - stamp.stat().st_mtime) > _PRUNE_EVERY_SECONDS:
        stamp.touch()
        prune()


def file_digest(path: Path) -> bytes:
    """Empty if it cannot be read. A thousand mutants have nearly all of their files in common."""
    try:
        status = path.stat()
        version = (status.st_dev, status.st_ino, status.st_size, status.st_ctime_ns)
        if version in _digests:
            return _digests[version]
        digest = hashlib.sha256(path.read_bytes()).digest()
    except OSError:
        return b""
    # Dates are coarse, so a file that has just been written can change again and keep its date.
    if time.time() - status.st_ctime > _SETTLED_SECONDS:
        _digests[version] = digest
    return digest


def path_for(key: Key, suffix: str) -> Path:
    digest = hashlib.sha256()
    for part in map(os.fsencode, key):
        digest.update(b"%d:%s" % (len(part), part))
    return cache_dir() / f"{digest.hexdigest()[:32]}{suffix}"


def has(path: Path) -> bool:
    """Asking counts as a use. An empty file is what a power cut leaves of a new one."""
    with writing_to(cache_dir()):
        try:
            os.utime(path)
            return path.stat().st_size > 0
        except FileNotFoundError:
            return False


@contextmanager
def workshop() -> Iterator[Path]:
    """A folder from which a file enters the cache whole, as another command may be looking."""
    with writing_to(cache_dir()):
        _prune_if_due()
        scratch = tempfile.TemporaryDirectory(dir=cache_dir())
    with scratch as name:
        yield Path(name)


def cached(key: Key, suffix: str, make: Callable[[Path], None]) -> Path:
    path = path_for(key, suffix)
    if not has(path):
        with workshop() as scratch:
            make(scratch / path.name)
            (scratch / path.name).replace(path)
    return path
