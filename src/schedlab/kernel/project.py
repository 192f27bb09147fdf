# SPDX-License-Identifier: GPL-2.0-only
"""This project's side: the series, their configs, and the files shared with src/."""

import functools
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from schedlab import layout
from schedlab.errors import BadInput
from schedlab.patches import Patch
from schedlab.sources import DOCS_AND_TESTS, Tree

from . import patching
from .patching import SeriesPatch

# A series exists once its directory does. Any subset applies, always in this order.
ORDER = ("mm-cid", "hrtick", "tlb", "inline")
STOCK = "none"

Series = tuple[str, ...]


def label(series: Series) -> str:
    return "+".join(series) or STOCK


@dataclass(frozen=True)
class Project:
    root: Path = layout.PROJECT
    change: Patch | None = None  # of this repository, to try without applying it

    @property
    def patches_dir(self) -> Path:
        return self.root / "kernel/patches"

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

    def subsets(self) -> Iterator[Series]:
        known = self.all_series()
        for size in range(1, len(known) + 1):
            yield from itertools.combinations(known, size)

    def select(self, text: str | None) -> Series:
        """Read the argument of --series."""
        known = self.all_series()
        if text is None:
            return known
        names = [name.strip() for name in text.split(",")]
        if names == [STOCK]:
            return ()
        for name in names:
            if name not in known:
                raise BadInput(
                    f"--series: there is no series '{name}'",
                    f"Give a list of {', '.join(known)}, or '{STOCK}' alone for the stock kernel.",
                )
        return tuple(name for name in known if name in names)

    def shared_files(self) -> dict[str, str]:
        """Map a path in Linux to its source here."""
        table = self.patches_dir / "shared-files"
        shared = {}
        for number, line in enumerate(table.read_text(encoding="utf-8-sig").splitlines(), 1):
            match line.partition("#")[0].split():
                case []:
                    pass
                case [source, target] if (self.root / source).is_file():
                    shared[target] = source
                case [source, _]:
                    raise BadInput(f"{table}:{number}: {source} does not exist")
                case _:
                    raise BadInput(f"{table}:{number}: expected a path here and a path in Linux")
        return shared

    def shared_contents(self) -> dict[str, bytes]:
        """Map a path in Linux to the bytes that belong there."""
        shared = self.shared_files()
        contents = {target: (self.root / source).read_bytes() for target, source in shared.items()}
        return contents | self._changed_contents

    @functools.cached_property
    def _changed_contents(self) -> dict[str, bytes]:
        if not self.change:
            return {}
        targets = {source: target for target, source in self.shared_files().items()}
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
        paths = sorted((self.patches_dir / name).glob("*.patch"))
        return [SeriesPatch.read(f"{name}/{path.name}", path) for path in paths]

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
