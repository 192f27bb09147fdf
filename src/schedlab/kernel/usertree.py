# SPDX-License-Identifier: GPL-2.0-only
"""The user's own kernel tree: changed completely or not at all."""

import fcntl
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from schedlab import files, programs, ui
from schedlab.errors import BadInput, CommandError
from schedlab.git import is_repository
from schedlab.linux import git, patching, source, survey
from schedlab.linux.patching import SeriesPatch
from schedlab.linux.project import Project, Series


def require_clean(tree: Path, paths: Sequence[str] = ()) -> None:
    for state in ("rebase-apply", "rebase-merge", "MERGE_HEAD", "CHERRY_PICK_HEAD"):
        if (tree / git.text(tree, "rev-parse", "--git-path", state)).exists():
            raise BadInput(
                f"{tree} is in the middle of a git am, rebase, merge or cherry-pick",
                "Finish or abort it. After a killed apply, that is: git am --abort",
            )
    changes = git.text(tree, "--no-optional-locks", "status", "--porcelain", "-uno", "--", *paths)
    if changes:
        raise BadInput(
            f"{tree} has uncommitted changes", f"{programs.tail(changes)}\nCommit or stash them."
        )


@contextmanager
def _locked(tree: Path) -> Iterator[None]:
    """On the directory itself, which leaves no file in it."""
    descriptor = os.open(tree, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def apply(project: Project, tree: Path, series: Series) -> None:
    """Give `tree` what it lacks of the series: as commits under git, else as changed files."""
    with _locked(tree):
        project = project.fitted(tree, series)
        present = survey.series_in(project, tree)
        for name in present:
            if name not in series:
                raise BadInput(f"{tree} already has the series {name}, which --series leaves out")
        patches = survey.lacking(project, tree, series, present)
        try:
            overlay = patching.result(tree, patches)
        except BadInput as error:
            order = f"The series go in this order: {', '.join(project.all_series())}."
            had = f"\n{order} The tree has {', '.join(present)}." if present else ""
            raise BadInput(error.problem, error.hint + had) from None
        stale = survey.stale_shared_files(project, tree, present)
        if is_repository(tree):
            _commit_all(tree, patches, stale)
        else:
            files.write(tree, {**overlay, **_unedited(project, tree, stale)})
    if patches:
        ui.step(f"Applied {len(patches)} patches to {tree}")
    for name, found in present.items():
        if found.edited:
            ui.say(f"{tree} has {name} with edits of its own, in {', '.join(found.edited)}")


def _identity(tree: Path) -> list[str]:
    """git refuses to commit for a user who has not told it who they are."""
    with suppress(CommandError):
        git.run(tree, "var", "GIT_COMMITTER_IDENT")
        return []
    return ["-c", "user.name=schedlab", "-c", "user.email=schedlab@localhost"]


def _commit(tree: Path, patches: Sequence[SeriesPatch]) -> None:
    if not patches:
        return
    mailbox = b"\n".join(each.render() for each in patches)
    try:
        git.run(tree, *_identity(tree), "am", "--no-3way", stdin=mailbox)
    except BaseException as error:
        with suppress(CommandError):
            git.run(tree, *_identity(tree), "am", "--abort")
        if isinstance(error, CommandError):
            raise BadInput(f"git am failed in {tree}, which is unchanged", error.hint) from None
        raise


def _unedited(project: Project, tree: Path, stale: Mapping[str, files.Overlay]) -> files.Overlay:
    """Without git, a shared file may be replaced only if kernel/patches still has its content."""
    wanted = {path: content for changes in stale.values() for path, content in changes.items()}
    committed = [each for name in project.all_series() for each in project.committed(name)]
    with patching.staged(tree, []) as empty:
        known = patching.result(empty, patching.restricted(committed, wanted))
    for path in files.differences(tree, known):
        raise BadInput(
            f"{tree / path} differs from {project.shared_files()[path]}, and no git keeps it",
            "Move it away to let the tree follow src/.",
        )
    return wanted


def _commit_all(
    tree: Path, patches: Sequence[SeriesPatch], stale: Mapping[str, files.Overlay]
) -> None:
    if patches:
        require_clean(tree)
    for changes in stale.values():
        require_clean(tree, list(changes))
    _commit(tree, patches)
    _follow_src(tree, stale)


def _follow_src(tree: Path, stale: Mapping[str, files.Overlay]) -> None:
    """Commit the update, so that what the files held before stays in the history."""
    for subject, changes in stale.items():
        before = {path: files.read(tree / path) for path in changes}
        files.write(tree, changes)
        try:
            git.run(tree, *_identity(tree), "commit", "-m", f"fixup! {subject}", "--", *changes)
        except BaseException:
            files.write(tree, before)
            raise
        ui.step(f"Committed {', '.join(changes)} from src/ to {tree}")


def _unhide_new_files(tree: Path) -> None:
    if rules := files.read(tree / ".gitignore"):
        files.write(tree, {".gitignore": files.Content(rules.data.replace(git.IGNORE_ALL, b"\n"))})


def create(project: Project, tarball: Path, tree: Path, series: Series) -> None:
    """Make a git tree with one commit for the tarball and one for each patch."""
    if tree.exists():
        raise BadInput(f"{tree} exists", "To use a tree of your own: apply --tree DIR")
    with files.new_directory(tree) as partial:
        ui.step(f"Unpacking {tarball} into a new git repository")
        source.unpack(tarball, partial)
        patches = project.fitted(partial, series).patches(series)
        _unhide_new_files(partial)
        git.run(partial, "init", "--quiet")
        git.run(partial, "config", "gc.auto", "0")
        # The tarball holds files that its own .gitignore matches.
        git.run(partial, "-c", "core.looseCompression=0", "add", "--force", ".")
        git.run(partial, *_identity(partial), "commit", "-qm", f"Linux {source.version(partial)}")
        _commit(partial, patches)
