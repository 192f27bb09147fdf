# SPDX-License-Identifier: GPL-2.0-only
"""Files that are made once, and found again by a digest of all that went into them."""

import functools
import hashlib
import os
import shutil
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from .errors import BadInput

CACHE_BYTES = 512 << 20
CACHE_GRACE_SECONDS = 24 * 3600


@functools.cache
def cache_dir() -> Path:
    base = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    path = base / "schedlab/built"
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}", "Point XDG_CACHE_HOME elsewhere.") from None
    _prune(path)
    return path


def _prune(cache: Path) -> None:
    """Drop what was used longest ago. Recent files may belong to a command that still runs."""
    entries = []
    for path in cache.iterdir():
        try:
            entries.append((path.stat(), path))
        except FileNotFoundError:
            continue
    total = 0
    for status, path in sorted(entries, key=lambda entry: -entry[0].st_mtime):
        total += status.st_size
        if total > CACHE_BYTES and time.time() - status.st_mtime > CACHE_GRACE_SECONDS:
            path.unlink(missing_ok=True)


def cached(key: Sequence[str | bytes], suffix: str, make: Callable[[Path], None]) -> Path:
    digest = hashlib.sha256()
    for part in key:
        digest.update((part if isinstance(part, bytes) else os.fsencode(part)) + b"\0")
    path = cache_dir() / f"{digest.hexdigest()[:32]}{suffix}"
    try:
        os.utime(path)
    except FileNotFoundError:
        with tempfile.TemporaryDirectory(prefix="schedlab-") as scratch:
            made = Path(scratch) / path.name
            make(made)
            # Another command may be making the same file, so it must appear whole.
            partial = path.with_name(f"{Path(scratch).name}.partial")
            shutil.move(made, partial)
            partial.replace(path)
    return path
