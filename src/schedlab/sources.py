# SPDX-License-Identifier: GPL-2.0-only
"""The sources that get built: the project's own, or a changed copy of them."""

import io
import os
import re
import shutil
import stat
import subprocess
import tarfile
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from . import files, programs
from .errors import BadInput, CommandError
from .layout import PROJECT

MAX_PATCH_BYTES = 16 << 20


class PatchError(BadInput):
    """A patch does not fit the sources."""


@dataclass(frozen=True)
class Patch:
    name: str
    text: str

    @staticmethod
    def read(path: Path) -> "Patch":
        """Undo what editors and shells on other systems do to a saved diff."""
        data = files.read_limited(path, MAX_PATCH_BYTES)
        encoding = "utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig"
        text = re.sub(r"\x1b\[[0-9;]*m", "", data.decode(encoding, errors="replace"))
        return Patch(str(path), text.replace("\r\n", "\n").removesuffix("\n") + "\n")


@dataclass(frozen=True)
class Tree:
    root: Path = PROJECT
    folders: tuple[str, ...] = ("src",)  # what a copy has, and a patch may change

    def relative(self, path: Path) -> str:
        return str(path.relative_to(self.root) if path.is_relative_to(self.root) else path)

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
    def copied(self) -> Iterator[Self]:
        with tempfile.TemporaryDirectory(prefix="schedlab-") as scratch:
            for folder in self.folders:
                shutil.copytree(self.root / folder, Path(scratch) / folder)
            # The originals may be installed read-only.
            for path in Path(scratch).rglob("*"):
                path.chmod(path.stat().st_mode | stat.S_IWUSR)
            yield replace(self, root=Path(scratch))

    @contextmanager
    def patched(self, patch: Patch | None) -> Iterator[Self]:
        """The tree with `patch` applied. Its own files are never touched."""
        if patch is None:
            yield self
            return
        with self.copied() as copy:
            _apply(copy, patch)
            yield copy

    def commit(self, revision: str) -> str:
        """The full name of the commit that `revision` stands for."""
        programs.require({"git": "git"})
        if not (self.root / ".git").exists():
            raise BadInput(f"{self.root} is not a git checkout, so it has no '{revision}'")
        parse = ["git", "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}"]
        try:
            return programs.output(parse, cwd=self.root).decode().strip()
        except CommandError as error:
            raise BadInput(f"there is no commit '{revision}' in {self.root}", error.hint) from None

    @contextmanager
    def with_src_of(self, commit: str) -> Iterator[Self]:
        """A copy whose src/ is that of `commit`."""
        try:
            archive = programs.output(["git", "archive", commit, "src"], cwd=self.root)
        except CommandError as error:
            raise BadInput(f"commit {commit[:12]} has no src/", error.hint) from None
        with self.copied() as copy, tarfile.open(fileobj=io.BytesIO(archive)) as members:
            shutil.rmtree(copy.root / "src")
            for member in members:
                if member.isfile() and (content := members.extractfile(member)):
                    (copy.root / member.name).parent.mkdir(parents=True, exist_ok=True)
                    (copy.root / member.name).write_bytes(content.read())
            yield copy


def uses(folder: Path) -> list[str]:
    listing = folder / "uses.txt"
    return listing.read_text().split() if listing.exists() else []


def _placement(tree: Tree, patch: Patch) -> list[str]:
    """The options for a diff that was made with --no-prefix, or with --relative in a folder."""
    changed = re.findall(r"^--- (\S+).*\n\+\+\+ ", patch.text, re.MULTILINE)
    names = [name for name in changed if name != os.devnull]
    prefixed = [name.partition("/")[2] for name in names]

    def holds(folder: Path, paths: list[str]) -> bool:
        return any((folder / name).is_file() for name in paths)

    folders = sorted(path for path in tree.root.rglob("*") if path.is_dir())
    for candidates in ([tree.root], folders):
        for strip, paths in (("-p1", prefixed), ("-p0", names)):
            homes = [folder for folder in candidates if holds(folder, paths)]
            if homes == [tree.root]:
                return [strip]
            if len(homes) == 1 and all(holds(homes[0], [name]) for name in paths):
                return [strip, f"--directory={tree.relative(homes[0])}"]
    return []


def _apply(tree: Tree, patch: Patch) -> None:
    programs.require({"git": "git"})
    if not patch.text.strip():
        raise BadInput(f"{patch.name} is empty", "`git diff HEAD` also shows what is staged.")
    before = _contents(tree)
    options = [*_placement(tree, patch), *(f"--include={folder}/*" for folder in tree.folders)]
    # Outside any repository, and whatever the user's configuration says about white space.
    env = {"PATH": os.environ.get("PATH", ""), "GIT_CEILING_DIRECTORIES": str(tree.root.parent)}

    def git_apply(*more: str) -> subprocess.CompletedProcess[bytes]:
        return subprocess.run(
            ["git", "apply", "--whitespace=nowarn", *options, *more],
            cwd=tree.root,
            input=patch.text.encode(errors="replace"),
            env=env,
            capture_output=True,
            check=False,
        )

    hint = (
        "A patch is the output of `git diff` in this repository, against the sources as they are."
    )
    if (done := git_apply()).returncode:
        if not git_apply("--reverse", "--check").returncode:
            raise PatchError(
                f"{patch.name} is already applied",
                "The sources have this change. Leave out --patch, or `git stash` first.",
            )
        cause = done.stderr.decode(errors="replace").strip().replace("error: ", "")
        raise PatchError(f"{patch.name} does not apply", f"{cause}\n{hint}")
    if _contents(tree) == before:
        folders = " or ".join(f"{folder}/" for folder in tree.folders)
        raise BadInput(f"{patch.name} changes nothing in {folders}", hint)


def _contents(tree: Tree) -> dict[Path, bytes]:
    found = (path for folder in tree.folders for path in (tree.root / folder).rglob("*"))
    return {path: path.read_bytes() for path in found if path.is_file()}
