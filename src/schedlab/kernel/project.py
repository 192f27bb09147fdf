# SPDX-License-Identifier: GPL-2.0-only
"""This project's side: the series, their configs, and the files shared with src/."""

import itertools
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from schedlab import files, layout
from schedlab.errors import BadInput, CommandError

from . import git, patch

# A series exists once its directory does. Any subset applies, always in this order.
ORDER = ("mm-cid", "hrtick", "tlb", "inline")
STOCK = "none"

Series = tuple[str, ...]


def label(series: Series) -> str:
    return "+".join(series) or STOCK


@dataclass(frozen=True)
class Project:
    root: Path = layout.PROJECT
    change: Path | None = None  # a git diff of this repository, to try without applying it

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
        sources = {source: (self.root / source).read_bytes() for source in shared.values()}
        if self.change:
            sources = _changed(sources, self.change)
        return {target: sources[source] for target, source in shared.items()}

    def committed(self, name: str) -> list[patch.Patch]:
        paths = sorted((self.patches_dir / name).glob("*.patch"))
        return [patch.parse(f"{name}/{path.name}", path.read_bytes()) for path in paths]

    def patches(self, series: Sequence[str]) -> list[patch.Patch]:
        """The patches in order, with the shared files as src/ has them now."""
        contents = self.shared_contents()
        patches = [each.with_files(contents) for name in series for each in self.committed(name)]
        if self.change and patches == Project(self.root).patches(series):
            raise BadInput(
                f"{self.change} changes no file that these series share with Linux",
                f"The shared files are listed in {self.patches_dir / 'shared-files'}.",
            )
        return patches


def _changed(sources: Mapping[str, bytes], change: Path) -> dict[str, bytes]:
    with tempfile.TemporaryDirectory() as scratch:
        stage = Path(scratch)
        files.write(stage, {name: files.Content(data) for name, data in sources.items()})
        diff = change.read_bytes()
        only = [f"--include={name}" for name in sources]
        try:
            listing = git.run(stage, "apply", "--numstat", stdin=diff).decode(errors="replace")
            git.run(stage, "apply", *only, stdin=diff)
        except CommandError as error:
            raise BadInput(f"{change} does not apply to src/", error.hint) from None
        for name in (line.split("\t")[-1] for line in listing.splitlines()):
            if name.startswith(("src/", "kernel/")) and name not in sources:
                raise BadInput(
                    f"{change} changes {name}, which Linux does not share",
                    "A kernel would get only part of the change. For glue, see: edit --help",
                )
        return {name: (stage / name).read_bytes() for name in sources}
