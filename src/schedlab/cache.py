# SPDX-License-Identifier: GPL-2.0-only
"""Files that are made once, and found again by a digest of all that went into them."""

import functools
import hashlib
import os
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from .errors import BadInput

CACHE_BYTES = 512 << 20
CACHE_GRACE_SECONDS = 24 * 3600

Key = Sequence[str | bytes]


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


@functools.cache
def cache_dir() -> Path:
    path = home() / "built"
    with writing_to(path):
        path.mkdir(parents=True, exist_ok=True)
    return path


@functools.cache
def _prune_once() -> None:
    """Drop what was used longest ago. Recent files may belong to a command that still runs."""
    entries = []
    for path in cache_dir().iterdir():
        with suppress(FileNotFoundError):
            entries.append((path.stat(), path))
    total = 0
    for status, path in sorted(entries, key=lambda entry: -entry[0].st_mtime):
        total += status.st_size
        if total > CACHE_BYTES and time.time() - status.st_mtime > CACHE_GRACE_SECONDS:
            with suppress(FileNotFoundError, IsADirectoryError):
                path.unlink()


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
        _prune_once()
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
