# SPDX-License-Identifier: GPL-2.0-only
"""The kernel source: its version, and the cache of unpacked and patched trees."""

import functools
import hashlib
import os
import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from schedlab import cache, files, programs, ui
from schedlab.errors import BadInput, CommandError

from . import patching
from .patching import SeriesPatch

DEBIAN_TARBALL = Path("/usr/src/linux-source-6.12.tar.xz")
_PATCHED_LIST = ".schedlab-patched"


def default_cache() -> Path:
    return cache.home() / "kernel"


def version(tree: Path) -> str:
    makefile = files.read(tree / "Makefile")
    text = makefile.data.decode(errors="replace") if makefile else ""
    match = re.search(r"^VERSION = (\d+)\s+PATCHLEVEL = (\d+)\s+SUBLEVEL = (\d+)", text, re.M)
    if not match:
        raise BadInput(f"{tree} is not the top of a Linux source tree")
    return ".".join(match.groups())


def release(tree: Path) -> str:
    """Such as 7.3, for every 7.3.y."""
    return version(tree).rpartition(".")[0]


def unpack(tarball: Path, directory: Path, members: Sequence[str] = ()) -> None:
    """Unpack all of `tarball`, or the given paths in Linux, without its top directory."""
    programs.require({"tar": "tar", "xz": "xz-utils"})
    options = ["--strip-components=1", "--no-same-owner", "--wildcards"]
    options += ["--no-wildcards-match-slash", *(f"*/{member}" for member in members)]
    try:
        programs.output(["tar", "-xf", tarball.resolve(), "-C", directory, *options])
    except CommandError as error:
        raise BadInput(f"cannot unpack {tarball}", error.hint) from None


def release_in(tarball: Path) -> str:
    if named := re.fullmatch(r"linux-source-(\d+\.\d+)\.tar\.xz", tarball.name):
        return named[1]
    with tempfile.TemporaryDirectory() as scratch:
        unpack(tarball, Path(scratch), ["Makefile"])
        return release(Path(scratch))


@dataclass(frozen=True)
class Cache:
    """CACHE/ID/base is a tarball, unpacked. Its siblings are hard links to it, plus patches."""

    root: Path
    tarball: Path = DEBIAN_TARBALL

    @functools.cached_property
    def directory(self) -> Path:
        """Named after the tarball's content: two tarballs can have one size and one date."""
        if not self.tarball.is_file():
            raise BadInput(
                f"cannot find the kernel source tarball {self.tarball}",
                "On Debian: sudo apt-get install linux-source-6.12, which Debian 12 has in "
                "bookworm-security. Or give --source TARBALL, or --tree DIR.",
            )
        with self.tarball.open("rb") as file:
            return self.root / hashlib.file_digest(file, "sha256").hexdigest()[:12]

    def copies_of(self, user_tree: Path) -> Path:
        return self.root / f"tree-{hashlib.sha256(os.fsencode(user_tree)).hexdigest()[:12]}"

    def base(self) -> Path:
        return files.made_once(self.directory / "base", self._unpack)

    def _unpack(self, folder: Path) -> None:
        ui.step(f"Unpacking {self.tarball}")
        unpack(self.tarball, folder)
        version(folder)
        # An edit in place would reach every tree that links to the file.
        programs.output(["find", folder, "-type", "f", "-exec", "chmod", "a-w", "{}", "+"])

    def tree(self, name: str, patches: Sequence[SeriesPatch]) -> AbstractContextManager[Path]:
        return self.with_files(name, patching.result(self.base(), patches))

    @contextmanager
    def with_files(self, name: str, patched: files.Overlay) -> Iterator[Path]:
        """Yield the tree `name` with just these changes. No other command changes it meanwhile."""
        base = self.base()
        tree = base.with_name(name)
        with closing(files.Lock(tree).take(shared=True)) as lock:
            while not tree.exists() or files.differences(tree, _wanted(base, tree, patched)):
                lock.take()
                _update(base, tree, patched)
                lock.take(shared=True)
            yield tree


def _wanted(base: Path, tree: Path, patched: files.Overlay) -> files.Overlay:
    """The patched files, and the originals of those that only earlier patches touched."""
    listing = files.read(tree / _PATCHED_LIST)
    earlier = os.fsdecode(listing.data).splitlines() if listing else []
    wanted = {name: files.read(base / name) for name in earlier} | dict(patched)
    # First in the order of writing, and only ever growing, so that a crash hides no change.
    return {_PATCHED_LIST: files.Content(os.fsencode("\n".join(sorted(wanted))))} | wanted


def _update(base: Path, tree: Path, patched: files.Overlay) -> None:
    if not tree.exists():
        with files.new_directory(tree) as partial:
            programs.output(["cp", "-al", f"{base}/.", partial])
    changed = set(files.write(tree, _wanted(base, tree, patched))) - {_PATCHED_LIST}
    if changed:
        ui.step(f"Updated {len(changed)} of the files in {tree}")
