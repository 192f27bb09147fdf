# SPDX-License-Identifier: GPL-2.0-only
"""Which series a tree has, judged by the content of its files alone.

A commit may have been reverted, and a run may have been killed between two files, so neither the
history nor a stamp can tell. A file has a series if the series' changes to it can be taken out.
That is tried on a copy, last series first, since a later one may alter an earlier one's context.
"""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from schedlab import files
from schedlab.errors import BadInput
from schedlab.git import is_repository

from . import patching
from .patching import SeriesPatch
from .project import Project, Series


@dataclass
class Found:
    """The files of one series, by what they hold."""

    applied: list[str] = field(default_factory=list)
    lacking: list[str] = field(default_factory=list)
    edited: list[str] = field(default_factory=list)  # neither, so changed where the series does
    lacking_patches: list[str] = field(default_factory=list)  # among those of the edited files


def _take_out(
    stage: Path,
    patches: Sequence[SeriesPatch],
    below: Sequence[SeriesPatch],
    shared: Container[str],
) -> Found:
    found = Found()
    for path in patching.touched(patches):
        diff = b"".join(each.diffs.get(path, b"") for each in patches)
        if path in shared:  # It follows src/, so any version of it counts.
            (found.applied if (stage / path).exists() else found.lacking).append(path)
        elif patching.applies(stage, diff, "--reverse"):
            found.applied.append(path)
        else:
            # The file may lack the series that this one builds on, too.
            diffs = (diff, b"".join(each.diffs.get(path, b"") for each in below) + diff)
            fits = any(patching.applies(stage, each, "--check") for each in diffs)
            (found.lacking if fits else found.edited).append(path)
    for each in patches:
        if set(each.paths) <= set(found.edited) and patching.applies(stage, each.diff, "--check"):
            found.lacking_patches.append(each.name)
    return found


def series_in(project: Project, tree: Path) -> dict[str, Found]:
    """Those of which the tree has anything."""
    patches = {name: project.committed(name) for name in reversed(project.all_series())}
    paths = patching.touched([each for series in patches.values() for each in series])
    shared = project.shared_files()
    with patching.staged(tree, paths) as stage:
        every = {}
        for name, series in patches.items():
            below = [each for other in project.with_needed([name])[:-1] for each in patches[other]]
            every[name] = _take_out(stage, series, below, shared)
    return {name: found for name, found in reversed(every.items()) if found.applied}


def lacking(
    project: Project, tree: Path, series: Series, present: Mapping[str, Found]
) -> list[SeriesPatch]:
    """Whole series, and without git also the files that a killed `apply` did not reach."""
    every, patches = project.patches(series), []
    for name in series:
        whole = [each for each in every if each.name.startswith(f"{name}/")]
        if not (found := present.get(name)):
            patches += whole
        elif gaps := found.lacking_patches + (found.lacking if is_repository(tree) else []):
            raise BadInput(f"{tree} has only part of the series {name}: see {gaps[0]}")
        else:
            patches += patching.restricted(whole, found.lacking)
    return patches


def stale_shared_files(
    project: Project, tree: Path, present: Mapping[str, Found]
) -> dict[str, files.Overlay]:
    """The shared files that differ from src/, under the subject of the patch that adds them."""
    contents, stale = project.shared_contents(), dict[str, files.Overlay]()
    for name, found in present.items():
        for each in patching.restricted(project.committed(name), contents.keys() & found.applied):
            wanted = {path: files.Content(contents[path]) for path in each.paths}
            if changes := files.differences(tree, wanted):
                stale[each.subject] = changes
    return stale
