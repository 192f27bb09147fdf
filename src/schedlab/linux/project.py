# SPDX-License-Identifier: GPL-2.0-only
"""This project's side: the series, their configs, and the files shared with src/."""

import functools
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from schedlab import layout, ui
from schedlab.errors import BadInput
from schedlab.patches import Patch
from schedlab.sources import DOCS_AND_TESTS, Tree

from . import patching, source
from .patching import SeriesPatch

FIXES = "fixes"
# A series exists once its directory does. They apply in this order.
ORDER = (FIXES, "mm-cid", "hrtick", "tlb", "inline")
STOCK = "none"
ALL = "all"
DEFAULT_RELEASE = "6.12"

Series = tuple[str, ...]


def label(series: Series) -> str:
    return "+".join(series) or STOCK


@dataclass(frozen=True)
class Project:
    root: Path = layout.PROJECT
    change: Patch | None = None  # of this repository, to try without applying it
    release: str = DEFAULT_RELEASE  # whose series these are; it may have none
    taken: frozenset[str] = frozenset()  # fixes that the tree has already

    def for_tree(self, tree: Path) -> "Project":
        """With the series for that tree's version."""
        return replace(self, release=source.release(tree))

    def fitted(self, tree: Path, series: Series) -> "Project":
        """Without the fixes that `tree` has already, as a later point release may."""
        if not series:
            return self
        found = source.version(tree)
        if source.release(tree) != self.release:
            raise BadInput(f"{tree} is Linux {found}, and the series are for {self.release}.y")
        if found != self.base_version:
            ui.warn(f"this is Linux {found}, and the series were tested on {self.base_version}")
        taken = [each.name for each in self.committed(FIXES) if patching.is_in(tree, each)]
        for name in taken if FIXES in series else ():
            ui.say(f"Leaving out {name}: this tree has that change already")
        return replace(self, taken=self.taken.union(taken))

    def releases(self) -> list[str]:
        """Those that have series."""
        return sorted(path.parent.name for path in self.patches_dir.parent.glob("*/base-version"))

    @property
    def patches_dir(self) -> Path:
        return self.root / "kernel/patches" / self.release

    @property
    def base_version(self) -> str:
        return (self.patches_dir / "base-version").read_text().strip()

    def config(self, name: str) -> Path:
        return self.root / f"kernel/configs/{name}.config"

    def series_configs(self, series: Series, name: str) -> list[Path]:
        candidates = (self.patches_dir / each / f"{name}.config" for each in series)
        return [path for path in candidates if path.exists()]

    def all_series(self) -> Series:
        return tuple(name for name in ORDER if (self.patches_dir / name).is_dir())

    def with_needed(self, names: Sequence[str]) -> Series:
        """In order, and with the series that their files `needs` name."""
        lists = (self.patches_dir / name / "needs" for name in names)
        needed = (path.read_text(encoding="utf-8-sig").split() for path in lists if path.exists())
        wanted = set(names).union(*needed)
        return tuple(name for name in self.all_series() if name in wanted)

    def subsets(self) -> Iterator[Series]:
        """Every choice that --series can make, but the stock kernel."""
        known = self.all_series()
        for size in range(1, len(known) + 1):
            choices = itertools.combinations(known, size)
            yield from (each for each in choices if each == self.with_needed(each))

    def named(self, text: str | None) -> Series:
        """Read the argument of --series. Without one, it is all that the release has."""
        known = self.all_series()
        if text is None:
            return known
        names = [name.strip() for name in text.split(",")]
        if names == [STOCK]:
            return ()
        if not known:
            raise BadInput(
                f"--series: there are no series for Linux {self.release}",
                f"There are for {' and '.join(self.releases())}. "
                f"For the stock kernel, give --series {STOCK}.",
            )
        if names == [ALL]:
            return known
        for name in names:
            if name not in known:
                raise BadInput(
                    f"--series: there is no series '{name}' for Linux {self.release}",
                    f"Give a list of {', '.join(known)}; or '{ALL}'; "
                    f"or '{STOCK}' for the stock kernel.",
                )
        return tuple(name for name in known if name in names)

    def select(self, text: str | None) -> Series:
        """The series that --series names, and those that they build on."""
        return self.with_needed(self.named(text))

    def shared_files(self) -> dict[str, str]:
        """Map a path in Linux to its source here."""
        table = self.patches_dir.parent / "shared-files"
        shared = {}
        for number, line in enumerate(table.read_text(encoding="utf-8-sig").splitlines(), 1):
            match line.partition("#")[0].split():
                case []:
                    pass
                case [ours, target] if (self.root / ours).is_file():
                    shared[target] = ours
                case [ours, _]:
                    raise BadInput(f"{table}:{number}: {ours} does not exist")
                case _:
                    raise BadInput(f"{table}:{number}: expected a path here and a path in Linux")
        return shared

    def shared_contents(self) -> dict[str, bytes]:
        """Map a path in Linux to the bytes that belong there."""
        shared = self.shared_files()
        contents = {target: (self.root / ours).read_bytes() for target, ours in shared.items()}
        return contents | self._changed_contents

    @functools.cached_property
    def _changed_contents(self) -> dict[str, bytes]:
        if not self.change:
            return {}
        targets = {ours: target for target, ours in self.shared_files().items()}
        contents = {}
        for path, change in Tree(self.root).changes_of(self.change).items():
            if path.startswith(DOCS_AND_TESTS):
                continue
            if path not in targets:
                raise BadInput(
                    f"{self.change.name} changes {path}, which Linux does not share",
                    "A kernel would get only part of the change. For the glue, see: edit --help",
                )
            if not change.after:
                raise BadInput(f"{self.change.name} removes {path}, which the series need")
            contents[targets[path]] = change.after.data
        if not contents:
            raise BadInput(f"{self.change.name} changes no file that Linux shares")
        return contents

    def committed(self, name: str) -> list[SeriesPatch]:
        """Number 0 is the cover letter, whatever its name ends in."""
        paths = sorted((self.patches_dir / name).glob("*.patch"))
        found = {f"{name}/{path.name}": path for path in paths if not path.match("0000-*")}
        return [SeriesPatch.read(key, path) for key, path in found.items() if key not in self.taken]

    def patches(self, series: Sequence[str]) -> list[SeriesPatch]:
        """The patches in order, with the shared files as src/ has them now."""
        contents = self.shared_contents()
        patches = [each.with_files(contents) for name in series for each in self.committed(name)]
        if self.change and (left := self._changed_contents.keys() - patching.touched(patches)):
            raise BadInput(
                f"{self.change.name} changes {self.shared_files()[min(left)]}, "
                "whose series --series leaves out"
            )
        return patches
