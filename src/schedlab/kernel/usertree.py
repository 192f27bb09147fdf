# SPDX-License-Identifier: GPL-2.0-only
"""The user's own kernel tree: changed completely or not at all."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from schedlab import files, programs, ui
from schedlab.errors import BadInput, CommandError

from . import git, patch, source
from .project import Project, Series

# How far back to look for a series that an earlier command applied.
HISTORY_DEPTH = 1000


def history(tree: Path) -> dict[str, str]:
    """Map the subjects of the latest commits to their hashes, newest first."""
    log = git.text(tree, "log", f"-{HISTORY_DEPTH}", "--no-show-signature", "--format=%H %s")
    return {line.partition(" ")[2]: line.partition(" ")[0] for line in log.splitlines()}


def require_clean(tree: Path, paths: Sequence[str] = ()) -> None:
    for state in ("rebase-apply", "rebase-merge", "MERGE_HEAD", "CHERRY_PICK_HEAD"):
        if (tree / git.text(tree, "rev-parse", "--git-path", state)).exists():
            raise BadInput(f"{tree} is in the middle of a git am, rebase, merge or cherry-pick")
    changes = git.text(tree, "--no-optional-locks", "status", "--porcelain", "-uno", "--", *paths)
    if changes:
        raise BadInput(
            f"{tree} has uncommitted changes", f"{programs.tail(changes)}\nCommit or stash them."
        )


def apply(project: Project, tree: Path, series: Series) -> None:
    """Give `tree` the series that it lacks: as commits under git, else as changed files."""
    source.check_version(tree, project.base_version)
    present = [name for name in project.all_series() if _has(project, tree, name)]
    for name in present:
        if name not in series:
            raise BadInput(f"{tree} already has the series {name}, which --series leaves out")

    patches = project.patches([name for name in series if name not in present])
    overlay = patch.result(tree, patches)
    if not git.is_repository(tree):
        files.write(tree, overlay)
    else:
        if patches:
            require_clean(tree)
        stale = _stale_shared_files(tree, project.patches(present), project.shared_contents())
        _commit(tree, patches)
        _follow_src(tree, stale)
    if patches:
        ui.step(f"Applied {len(patches)} patches to {tree}")


def _has(project: Project, tree: Path, name: str) -> bool:
    patches = project.patches([name])
    if git.is_repository(tree):
        subjects = history(tree)
        lacking = [each for each in patches if each.subject not in subjects]
        if lacking and len(lacking) < len(patches):
            raise BadInput(f"{tree} has only part of the series {name}: it lacks {lacking[0].name}")
        return not lacking
    try:
        patch.result(tree, patches, reverse=True)
    except BadInput:
        return False
    return True


def _identity(tree: Path) -> list[str]:
    """git refuses to commit for a user who has not told it who they are."""
    with suppress(CommandError):
        git.run(tree, "var", "GIT_COMMITTER_IDENT")
        return []
    return ["-c", "user.name=schedlab", "-c", "user.email=schedlab@localhost"]


def _commit(tree: Path, patches: Sequence[patch.Patch]) -> None:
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


def _stale_shared_files(
    tree: Path, patches: Sequence[patch.Patch], contents: dict[str, bytes]
) -> dict[str, files.Overlay]:
    """The shared files that differ from src/, under the subject of the patch that adds them."""
    stale: dict[str, files.Overlay] = {}
    for each in patches:
        wanted = {path: files.Content(contents[path]) for path in each.diffs if path in contents}
        if changes := files.differences(tree, wanted):
            require_clean(tree, list(changes))
            stale[each.subject] = changes
    return stale


def _follow_src(tree: Path, stale: dict[str, files.Overlay]) -> None:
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
    """Debian's .gitignore ends with a rule that ignores the whole tree."""
    if rules := files.read(tree / ".gitignore"):
        files.write(tree, {".gitignore": files.Content(rules.data.replace(b"\n/*\n", b"\n"))})


def create(project: Project, tarball: Path, tree: Path, series: Series) -> None:
    """Make a git tree with one commit for the tarball and one for each patch."""
    if tree.exists():
        raise BadInput(f"{tree} exists", "To use a tree of your own: apply --tree DIR")
    with files.new_directory(tree) as partial:
        ui.step(f"Unpacking {tarball} into a new git repository")
        source.unpack(tarball, partial)
        source.check_version(partial, project.base_version)
        _unhide_new_files(partial)
        git.run(partial, "init", "--quiet")
        git.run(partial, "config", "gc.auto", "0")
        # The tarball holds files that its own .gitignore matches.
        git.run(partial, "-c", "core.looseCompression=0", "add", "--force", ".")
        git.run(partial, *_identity(partial), "commit", "-qm", f"Linux {source.version(partial)}")
        _commit(partial, project.patches(series))
