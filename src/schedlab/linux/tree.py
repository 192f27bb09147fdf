# SPDX-License-Identifier: GPL-2.0-only
"""The Linux tree that the options choose, and the change that is to be judged in it."""

import argparse
import os
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from schedlab import files, git, options, ui
from schedlab.errors import BadInput
from schedlab.patches import Change, Patch

from . import mirror, patching, releases, source, survey
from .git import untracked_options
from .project import Project, Series

_REGULAR_FILE = "100"  # how git's mode for one begins


@dataclass(frozen=True)
class Choice:
    """The options that chose a tree."""

    tree: str | None = None
    linux: str | None = None
    series: str | None = None
    against: str | None = None

    def words(self) -> list[str]:
        given = {name: value for name, value in asdict(self).items() if value is not None}
        return [word for name, value in given.items() for word in (f"--{name}", value)]


@dataclass(frozen=True)
class Linux:
    root: Path  # only ever read
    overlay: files.Overlay = field(default_factory=dict)  # what differs from the files there
    changes: Mapping[str, Change] = field(default_factory=dict)
    series: tuple[str, ...] = ()
    choice: Choice = Choice()

    @property
    def version(self) -> str:
        return source.version(self.root)

    @property
    def release(self) -> str:
        return source.release(self.root)

    def read(self, name: str) -> files.Content | None:
        return self.overlay[name] if name in self.overlay else files.read(self.root / name)

    def has(self, name: str, word: str = "") -> bool:
        """That file exists, with this word in it."""
        content = self.read(name)
        return content is not None and word.encode() in content.data

    def with_files(self, overlay: files.Overlay) -> "Linux":
        return replace(self, overlay={**self.overlay, **overlay})

    def base(self) -> "Linux":
        """The tree without the change. Our series belong to it."""
        before = {name: change.before for name, change in self.changes.items()}
        return replace(self.with_files(before), changes={})

    def patched(self, patch: Patch) -> "Linux":
        """With `patch` as the change. All that was there before is its base."""
        with self.mirrored() as folder:
            changes = patch.changes(folder)
        after = {name: change.after for name, change in changes.items()}
        return replace(self.with_files(after), changes=changes)

    @contextmanager
    def mirrored(self) -> Iterator[Path]:
        """A scratch folder that reads as this tree, and as one that was never built in."""
        with tempfile.TemporaryDirectory(prefix="schedlab-") as scratch:
            mirror.make(self.root, self.overlay, Path(scratch))
            yield Path(scratch)


def _changes_since(root: Path, revision: str) -> dict[str, Change]:
    commit = git.commit(root, revision)
    # `git diff` would refresh the index. This may list a file that was only touched.
    listed = os.fsdecode(git.read(root, "diff-index", "--raw", "-z", commit, "--")).split("\0")
    new = os.fsdecode(git.read(root, "ls-files", "-z", *untracked_options(root), "*.[chS]"))

    before: dict[str, files.Content | None] = dict.fromkeys(filter(None, new.split("\0")))
    for header, name in zip(listed[::2], listed[1::2], strict=False):
        old_mode, new_mode, blob, *_ = header.removeprefix(":").split()
        if old_mode.startswith(_REGULAR_FILE):
            before[name] = files.Content(
                git.read(root, "cat-file", "blob", blob), old_mode == "100755"
            )
        elif new_mode.startswith(_REGULAR_FILE):
            before[name] = None
    changes = {name: Change(old, files.read(root / name)) for name, old in before.items()}
    return {name: change for name, change in changes.items() if change.before != change.after}


def _with_series(linux: Linux, project: Project, series: Series) -> Linux:
    """One that the tree has already stays as it stands there."""
    project = project.fitted(linux.root, series)
    present = survey.series_in(project, linux.root) if linux.choice.tree else {}
    patches = survey.lacking(project, linux.root, series, present)
    for stale in survey.stale_shared_files(project, linux.root, present).values():
        ui.warn(f"the tree's {', '.join(stale)} differs from src/; `kernel apply` updates it")
    overlay = patching.result(linux.root, patches)
    # The series are on both sides of an edit, so that they are no part of the change.
    changes = dict(linux.changes)
    if shared := changes.keys() & overlay.keys():
        with linux.base().mirrored() as folder:
            base = patching.result(folder, patches)
        changes |= {name: Change(base[name], overlay[name]) for name in shared}
    return replace(linux, overlay=overlay, changes=changes, series=series)


def of(root: Path, choice: Choice, project: Project, series: Series, patch: Patch | None) -> Linux:
    """The change is `patch`, or the diff from `choice.against`, or else the uncommitted edits."""
    if patch and choice.against:
        raise BadInput("--patch and --against both name the change", "Leave out one of them.")
    linux = Linux(root, choice=choice)
    is_checkout = git.is_repository(root)
    if choice.against and not is_checkout:
        raise BadInput(f"--against needs a git checkout, and {root} is none")
    if is_checkout and not patch:
        linux = replace(linux, changes=_changes_since(root, choice.against or "HEAD"))
    if series:
        linux = _with_series(linux, project, series)
    try:
        return linux.patched(patch) if patch else linux
    except BadInput as error:
        if not series:
            raise
        below = f"It goes on top of the series {', '.join(series)}. For stock Linux: --series none"
        raise type(error)(error.problem, f"{error.hint}\n{below}") from None


def select(
    *,
    tree: Path | None = None,
    version: str | None = None,
    series: str | None = None,
    patch: Patch | None = None,
    against: str | None = None,
) -> Linux:
    root = tree.resolve() if tree else releases.unpacked(version or "")
    project = Project().for_tree(root)
    choice = Choice(str(root) if tree else None, version, series, against)
    return of(root, choice, project, () if series is None else project.select(series), patch)


def add_options(parser: argparse.ArgumentParser, *, against: bool = True) -> None:
    """All but --patch, which a command has for the project's own sources too."""
    add = parser.add_mutually_exclusive_group().add_argument
    add("--tree", action=options.Once, type=Path, metavar="DIR", help="a Linux tree, as it stands")
    add("--linux", action=options.Once, metavar="VERSION", help="Debian's Linux, such as 7.3")
    parser.add_argument(
        "--series", action=options.Once, metavar="LIST", help="our series on top of it, or all"
    )
    if against:
        options.add_against(parser)
    else:
        parser.set_defaults(against=None)


def is_chosen(arguments: argparse.Namespace) -> bool:
    return arguments.tree is not None or arguments.linux is not None


def from_options(arguments: argparse.Namespace, patch: Patch | None) -> Linux | None:
    """None stands for the project's own sources."""
    if not is_chosen(arguments):
        options.refuse(arguments, ("series", "against"), "needs --tree or --linux")
        return None
    return select(
        tree=arguments.tree,
        version=arguments.linux,
        series=arguments.series,
        patch=patch,
        against=arguments.against,
    )
