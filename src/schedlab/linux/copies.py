# SPDX-License-Identifier: GPL-2.0-only
"""A copy of a user's tree to build in, which follows that tree by content.

Kbuild refuses a tree that was built in place, and make overlooks a changed file with an old date.
The copy has no products of a build, and a file in it gets a new date just when its content changes.
"""

import hashlib
import json
import os
import stat
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

from schedlab import files, git, ui

from .git import untracked_options

_INDEX = ".schedlab-copied"
# A file's dates move in steps, so one that changed this lately can change again unnoticed.
_SETTLED_NS = 2_000_000_000

# By file: a text that differs whenever the content does. An empty one matches nothing.
_Stamps = Mapping[str, str]


def _sources(tree: Path) -> set[str]:
    """The files that git tracks, and the others unless Linux's .gitignore files name them."""
    listing = ["ls-files", "-z", "--cached", *untracked_options(tree)]
    if git.is_repository(tree):
        listed = git.read(tree, *listing)
    else:
        with tempfile.TemporaryDirectory(prefix="schedlab-") as empty:
            git.run(Path(empty), "init", "--quiet", "--bare")
            listed = git.run(tree, f"--git-dir={empty}", "--work-tree=.", *listing)
    return set(os.fsdecode(listed).split("\0")[:-1])


def _stamps(tree: Path, overlay: files.Overlay) -> _Stamps:
    stamps, now = {}, time.time_ns()
    for name in _sources(tree) - overlay.keys():
        try:
            status = os.lstat(f"{tree}/{name}")
        except (FileNotFoundError, NotADirectoryError):
            continue  # removed, and not yet committed
        if stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode):
            unsettled = f" {now}" if now - status.st_ctime_ns < _SETTLED_NS else ""
            stamps[name] = f"{status.st_ino} {status.st_size} {status.st_ctime_ns}{unsettled}"
    for name, content in overlay.items():
        if content:
            stamps[name] = f"{hashlib.sha256(content.data).hexdigest()} {content.executable}"
    return stamps


def _read_index(copy: Path) -> _Stamps:
    index = files.read(copy / _INDEX)
    stamps: _Stamps = json.loads(index.data) if index else {}
    return stamps


def _write_index(copy: Path, stamps: _Stamps) -> None:
    files.write(copy, {_INDEX: files.Content(json.dumps(stamps).encode())})


def _remove(copy: Path, name: str) -> None:
    """With the folders that this leaves empty, since a file may take the name of one."""
    path = copy / name
    if path.is_symlink() or path.is_file():
        path.unlink()
    for folder in path.parents:
        if not folder.is_dir() or any(folder.iterdir()):
            break
        folder.rmdir()


def _copy_link(tree: Path, copy: Path, name: str) -> None:
    end = Path(os.path.realpath(tree / name))
    _remove(copy, name)
    (copy / name).parent.mkdir(parents=True, exist_ok=True)
    (copy / name).symlink_to((tree / name).readlink() if end.is_relative_to(tree) else end)


def _copy_file(content: files.Content | None, path: Path) -> None:
    if content and (path.is_symlink() or files.read(path) != content):
        path.unlink(missing_ok=True)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(0o777 if content.executable else 0o666)
        path.write_bytes(content.data)


def _update(tree: Path, overlay: files.Overlay, copy: Path, wanted: _Stamps) -> None:
    had = _read_index(copy)
    if not had:
        ui.step(f"Copying {tree} to {copy}")
    changed = [name for name, stamp in wanted.items() if had.get(name) != stamp]
    gone = had.keys() - wanted.keys()
    # First, so that a crash hides no change.
    _write_index(copy, {**had, **dict.fromkeys([*changed, *gone], "")})
    for name in gone:
        _remove(copy, name)
    for name in changed:
        if name in overlay:
            _copy_file(overlay[name], copy / name)
        elif (tree / name).is_symlink():
            _copy_link(tree, copy, name)
        else:
            _copy_file(files.read(tree / name), copy / name)
    _write_index(copy, wanted)


@contextmanager
def following(tree: Path, overlay: files.Overlay, copy: Path) -> Iterator[Path]:
    """Yield `copy`, with the tree's sources and the overlay. No command changes it meanwhile."""
    with closing(files.Lock(copy).take(shared=True)) as lock:
        wanted = _stamps(tree, overlay)
        while _read_index(copy) != wanted:
            lock.take()
            _update(tree, overlay, copy, wanted)
            lock.take(shared=True)
        yield copy
