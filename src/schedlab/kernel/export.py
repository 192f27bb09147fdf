# SPDX-License-Identifier: GPL-2.0-only
"""Writing kernel/patches: from src/, and from the commits of a kernel tree."""

import re
import shlex
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from schedlab import files
from schedlab.errors import BadInput
from schedlab.git import commit, is_repository
from schedlab.linux import git, patching
from schedlab.linux.patching import SeriesPatch
from schedlab.linux.project import ALL, Project

from . import usertree

# Everything that a user's git configuration could otherwise change.
_FORMAT = shlex.split(
    "--zero-commit --no-signature --no-numbered --no-renames --no-cover-letter --no-thread "
    "--no-base --no-signoff --no-to --no-cc --no-notes --no-attach --no-from --abbrev=12 "
    "--unified=3 --diff-algorithm=histogram --src-prefix=a/ --dst-prefix=b/ "
    "--subject-prefix=PATCH --suffix=.patch --filename-max-length=64 -O/dev/null"
)
_HISTORY_DEPTH = 1000
# Not *.patch, so that `git am *.patch` leaves it alone.
COVER_LETTER = "0000-cover-letter.txt"


def _series_files(project: Project, name: str, patches: Sequence[SeriesPatch]) -> files.Overlay:
    """By path in kernel/patches: the patches, quilt's list, and the list in the cover letter."""
    wanted: dict[str, files.Content | None] = {each.name: None for each in project.committed(name)}
    wanted |= {each.name: files.Content(each.render()) for each in patches}
    listing = "".join(f"{Path(each.name).name}\n" for each in patches)
    wanted[f"{name}/series"] = files.Content(listing.encode())
    if letter := files.read(project.patches_dir / name / COVER_LETTER):
        prose = letter.data.replace(b"\r\n", b"\n").partition(b"\n---\n")[0]
        prose = re.sub(rb"(?<=\[PATCH 0/)\d+", b"%d" % len(patches), prose, count=1)
        subjects = "".join(f"{at:3}  {each.subject}\n" for at, each in enumerate(patches, 1))
        wanted[f"{name}/{COVER_LETTER}"] = files.Content(prose + b"\n---\n" + subjects.encode())
    return {f"{project.release}/{path}": content for path, content in wanted.items()}


def from_sources(project: Project, names: str | None = None) -> files.Overlay:
    """The series that --series names, of every release that has them."""
    projects = [replace(project, release=release) for release in project.releases()]
    chosen = max(projects, key=lambda each: len(each.all_series())).named(names)
    wanted: dict[str, files.Content | None] = {}
    for each in projects:
        for name in set(chosen).intersection(each.all_series()) if names else each.all_series():
            wanted |= _series_files(each, name, each.patches([name]))
    return wanted


def from_tree(project: Project, tree: Path, names: str | None, since: str | None) -> files.Overlay:
    """Take the commits after `since`, by default from the series' first, as the series."""
    project = project.for_tree(tree)
    if len(series := project.named(names or ALL)) != 1:
        raise BadInput("export --tree takes one series at a time", "Give --series NAME.")
    name = series[0]
    if not is_repository(tree):
        raise BadInput(f"{tree} is not a git repository", "Make one with: schedlab kernel edit DIR")
    usertree.require_clean(tree)
    since = since or _before_series(project, tree, name)
    patches = _format_patches(tree, name, since)
    _check_commits(project, tree, name, patches)

    contents = project.shared_contents()
    for path in contents.keys() & set(patching.touched(patches)):
        if files.read(tree / path) != files.Content(contents[path]):
            raise BadInput(
                f"{tree / path} differs from {project.shared_files()[path]}",
                f"Keep the change in src/, then run: schedlab kernel apply --series {name} "
                f"--tree {tree}",
            )
    wanted = _series_files(project, name, [each.with_files(contents) for each in patches])
    _check_subsets(project, wanted, tree, since)
    return wanted


def _before_series(project: Project, tree: Path, name: str) -> str:
    """A series that was reverted and applied again counts where it is newest."""
    subjects, commits = {each.subject for each in project.committed(name)}, []
    log = git.text(tree, "log", f"-{_HISTORY_DEPTH}", "--no-show-signature", "--format=%H %s")
    for each, _, subject in (line.partition(" ") for line in log.splitlines()):
        if subject in subjects:
            subjects.remove(subject)
            commits.append(each)
    if not commits:
        raise BadInput(f"{tree} has no commit of the series {name}", "Give --since COMMIT.")
    return f"{commits[-1]}^"


def _format_patches(tree: Path, name: str, since: str) -> list[SeriesPatch]:
    start = commit(tree, since)
    with tempfile.TemporaryDirectory() as scratch:
        git.run(tree, "format-patch", *_FORMAT, "-o", scratch, f"{start}..HEAD")
        paths = sorted(Path(scratch).iterdir())
        return [SeriesPatch.read(f"{name}/{path.name}", path) for path in paths]


def _check_commits(project: Project, tree: Path, name: str, patches: list[SeriesPatch]) -> None:
    if not patches:
        raise BadInput(f"{tree} has no commits to export")
    others = [other for other in project.all_series() if other != name]
    foreign = {each.subject for other in others for each in project.committed(other)}
    for each in patches:
        if each.subject.startswith(("fixup! ", "squash! ", "amend! ")):
            raise BadInput(
                f"{tree} has the commit '{each.subject}'",
                "Fold it with git rebase -i --autosquash.",
            )
        if each.subject in foreign:
            raise BadInput(
                f"the commit '{each.subject}' belongs to another series",
                f"Export from a tree whose latest commits are those of {name}.",
            )


def _check_subsets(project: Project, wanted: files.Overlay, tree: Path, since: str) -> None:
    """The series must still combine, on the tree as it was below any of their commits."""
    with tempfile.TemporaryDirectory() as scratch:
        trial = replace(project, root=Path(scratch) / "project")
        shutil.copytree(project.patches_dir, trial.patches_dir)
        files.write(trial.patches_dir.parent, wanted)
        ours = [each for name in trial.all_series() for each in trial.committed(name)]
        subjects = {each.subject for each in ours}
        while git.text(tree, "show", "--no-patch", "--format=%s", since) in subjects:
            since += "^"

        base = Path(scratch) / "base"
        paths = git.text(tree, "ls-tree", "--name-only", since, *patching.touched(ours)).split()
        blobs = {path: git.run(tree, "cat-file", "blob", f"{since}:{path}") for path in paths}
        files.write(base, {path: files.Content(data) for path, data in blobs.items()})
        for subset in trial.subsets():
            try:
                patching.result(base, [each for name in subset for each in trial.committed(name)])
            except BadInput as error:
                problem = f"--series {','.join(subset)} would no longer apply; nothing was written"
                raise BadInput(problem, error.hint) from None
