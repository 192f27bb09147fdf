# SPDX-License-Identifier: GPL-2.0-only
"""The sources that get built: the project's own, or a changed copy of them."""

import io
import shutil
import tarfile
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from . import files, git, layout, programs, ui
from .errors import BadInput, CommandError
from .patches import Change, Patch

# No build reads these, and an installed copy does not have them.
DOCS_AND_TESTS = ("README.md", "docs/", "test/")
FROZEN_LIST = "src/model/linux-6.12/frozen.txt"

_NOT_BUILT = shutil.ignore_patterns("schedlab", "__pycache__", ".*")


def uses(folder: Path) -> list[str]:
    listing = folder / "uses.txt"
    return listing.read_text().split() if listing.exists() else []


def moved_files() -> dict[str, str]:
    """Today's path of each file that a released version had elsewhere."""
    return {old: new for old, new in files.rows(Path(__file__).with_name("moved-files.txt"))}


def _frozen_content(name: str, blob: str) -> files.Content:
    """It is kept with the build's data, so that an install needs no repository."""
    kept = layout.DATA / "frozen" / blob
    if content := files.read(kept):
        return content
    try:
        data = programs.output(["git", "cat-file", "blob", blob], cwd=layout.PROJECT)
    except CommandError:
        raise BadInput(
            f"{name} has changed, and git does not have the version that models Linux 6.12",
            f"Work in a full clone, or give the change as --patch. See {FROZEN_LIST}.",
        ) from None
    files.write(kept.parent, {blob: files.Content(data)})
    return files.Content(data)


@dataclass(frozen=True)
class Tree:
    root: Path = layout.PROJECT
    folders: tuple[str, ...] = ("src",)  # what a copy has
    # Every file that patched() changed, in those folders or not.
    changes: Mapping[str, Change] = field(default_factory=dict, compare=False)

    def relative(self, path: Path) -> str:
        return str(path).removeprefix(f"{self.root}/")

    def holds(self, name: str) -> bool:
        return name.startswith(tuple(f"{folder}/" for folder in self.folders))

    def components(self, names: Sequence[str]) -> list[Path]:
        """These folders of src/ and all that they use, in the order of src/Modules.cmake."""
        found: list[Path] = []
        pending = [(name, self.root) for name in names]
        while pending:
            name, user = pending.pop(0)
            folder = self.root / "src" / name
            if not folder.is_dir():
                raise BadInput(f"{user}: there is no component src/{name}")
            if folder not in found:
                found.append(folder)
                pending += [(used, folder / "uses.txt") for used in uses(folder)]
        return found

    @contextmanager
    def copied(self, overlay: files.Overlay | None = None) -> Iterator[Self]:
        with tempfile.TemporaryDirectory(prefix="schedlab-") as scratch:
            root = Path(scratch)
            for folder in self.folders:
                # Without the modes, as the originals may be installed read-only.
                copy = shutil.copyfile
                shutil.copytree(self.root / folder, root / folder, False, _NOT_BUILT, copy)
            for directory in root.rglob("*/"):
                directory.chmod(0o700)
            files.write(root, overlay or {})
            yield replace(self, root=root)

    def changes_of(self, patch: Patch, *, stored: bool = False) -> dict[str, Change]:
        """What `patch` would do here. It may name files by the paths of an earlier version.

        A `stored` one is from a saved result, which only its parts in these folders went into.
        """
        moved = {old: new for old, new in moved_files().items() if not (self.root / old).exists()}
        if stored:
            moved |= self._homes_of_relative_paths(patch, moved)
            left_out = [path for path in patch.paths if not self.holds(moved.get(path, path))]
        elif layout.is_checkout(self.root):
            left_out = []
        else:
            left_out = [path for path in patch.paths if path.startswith(DOCS_AND_TESTS)]
        return patch.changes(self.root, moved=moved, leaving_out=left_out)

    def _homes_of_relative_paths(self, patch: Patch, moved: Mapping[str, str]) -> dict[str, str]:
        """Version 0.1 saved diffs from `git diff --relative`, where one folder had their files."""
        present = (self.relative(p) for name in self.folders for p in (self.root / name).rglob("*"))
        known = {name: name for name in set(present) - set(moved.values())} | dict(moved)
        homes = [
            folder
            for name in known
            if (folder := name.removesuffix(f"/{patch.paths[0]}")) != name
            and all(f"{folder}/{path}" in known for path in patch.paths)
        ]
        if len(homes) != 1:
            return {}
        return {path: known[f"{homes[0]}/{path}"] for path in patch.paths}

    @contextmanager
    def patched(self, patch: Patch | None, *, stored: bool = False) -> Iterator[Self]:
        """The tree with `patch` applied. Its own files are never touched."""
        if patch is None:
            yield self
            return
        changes = self.changes_of(patch, stored=stored)
        if not any(map(self.holds, changes)):
            folders = " or ".join(f"{folder}/" for folder in self.folders)
            raise BadInput(f"{patch.name} changes nothing in {folders}")
        for name in changes:
            if not (self.holds(name) or name.startswith(DOCS_AND_TESTS)):
                ui.warn(f"{patch.name} also changes {name}, which this command does not build")
        with self.copied({name: change.after for name, change in changes.items()}) as copy:
            yield replace(copy, changes=changes)

    @contextmanager
    def frozen(self) -> Iterator[Self]:
        """The tree to build Linux 6.12 from: what it shares with the new code is as listed."""
        overlay: dict[str, files.Content | None] = {}
        common = (self.root / "src/model/common").rglob("*")
        overlay |= {self.relative(path): None for path in common if path.suffix in (".c", ".h")}
        for _, blob, _, name in files.rows(self.root / FROZEN_LIST):
            present = files.read(self.root / name)
            if present and git.blob_id(present.data) == blob:
                overlay.pop(name, None)
            else:
                overlay[name] = _frozen_content(name, blob)
        if not overlay:
            yield self
            return
        with self.copied(overlay) as copy:
            yield copy

    def commit(self, revision: str) -> str:
        """The full name of the commit that `revision` stands for."""
        if not git.is_repository(self.root):
            raise BadInput(f"{self.root} is not a git checkout, so it has no '{revision}'")
        return git.commit(self.root, revision)

    @contextmanager
    def with_src_of(self, commit: str) -> Iterator[Self]:
        """A copy whose src/ is that of `commit`."""
        try:
            archive = git.read(self.root, "archive", commit, "src")
        except CommandError as error:
            raise BadInput(f"commit {commit[:12]} has no src/", error.hint) from None
        with tarfile.open(fileobj=io.BytesIO(archive)) as members:
            contents = {
                member.name: files.Content(content.read())
                for member in members
                if member.isfile() and (content := members.extractfile(member))
            }
        if FROZEN_LIST not in contents:
            raise BadInput(
                f"commit {commit[:12]} is older than src/model, so it cannot be built here",
                "Run the command in a checkout of that commit, and compare the results.",
            )
        with self.copied() as copy:
            shutil.rmtree(copy.root / "src")
            files.write(copy.root, contents)
            yield copy
