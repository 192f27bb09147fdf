# SPDX-License-Identifier: GPL-2.0-only
"""From a choice of series, architecture and compiler to a kernel that is built and booted."""

import functools
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from schedlab import files, ui
from schedlab.errors import CommandError
from schedlab.linux import copies, source, tree
from schedlab.linux.project import Project, Series, label
from schedlab.linux.tree import Linux
from schedlab.patches import Patch

from . import guest, outcome, qemu
from .flavours import Flavour
from .kbuild import Build, Toolchain
from .outcome import Transcript

BASE = "base"


@dataclass(frozen=True)
class Workspace:
    project: Project
    cache: source.Cache
    series: Series
    user_tree: Path | None = None  # in place of the cache's tarball
    # On top of all else, in the same tree: only what they touch is built again, now and afterwards.
    linux_patches: tuple[Patch, ...] = ()
    # These name the change, as they do for `check`.
    patch: Patch | None = None
    against: str | None = None
    is_base: bool = False  # without the change

    @functools.cached_property
    def _with_change(self) -> Linux:
        root = self.user_tree or self.cache.base()
        choice = tree.Choice(str(root) if self.user_tree else None, against=self.against)
        return tree.of(root, choice, self.project, self.series, self.patch)

    @functools.cached_property
    def linux(self) -> Linux:
        linux = self._with_change.base() if self.is_base else self._with_change
        return functools.reduce(Linux.patched, self.linux_patches, linux)

    @property
    def stock(self) -> "Workspace":
        """The same source, with nothing on top."""
        return Workspace(replace(self.project, change=None), self.cache, (), self.user_tree)

    @property
    def baseline(self) -> "Workspace":
        """What it is compared with: itself without the change, or else without the series."""
        if self.against or self._with_change.changes or (self.linux_patches and not self.series):
            return replace(self, is_base=True, linux_patches=())
        return self.stock

    @property
    def is_edited(self) -> bool:
        """It is more than the series as the checkout has them."""
        return bool(self.user_tree or self.project.change or self.patch or self.linux_patches)

    @property
    def label(self) -> str:
        if self.is_base:
            return BASE
        return label(("tree", *self.series) if self.user_tree else self.series)

    def tree(self, prefix: str = "") -> AbstractContextManager[Path]:
        """Yield its source, in the cache. Each prefix has its own, and so has the base."""
        name = prefix + (f"{BASE}-" if self.is_base else "") + label(self.series)
        if self.user_tree:
            copy = self.cache.copies_of(self.user_tree) / name
            return copies.following(self.user_tree, self.linux.overlay, copy)
        return self.cache.with_files(name, self.linux.overlay)

    def _series_configs(self, series: Series, flavour: Flavour) -> list[Path]:
        names = ("common", *flavour.configs)
        return [path for name in names for path in self.project.series_configs(series, name)]

    def configure(self, build: Build, flavour: Flavour, more: Sequence[Path] = ()) -> None:
        """As the guest's kernel. A user's tree may have any of the series without saying so."""
        project = self.project
        own = map(project.config, ("common", build.arch.name, *flavour.configs))
        wanted = [*own, *self._series_configs(() if self.user_tree else self.series, flavour)]
        if_present = self._series_configs(project.all_series(), flavour)
        build.configure("tinyconfig", [*wanted, *more], [project.config("if-present"), *if_present])

    @contextmanager
    def build_in(
        self, name: str, toolchain: Toolchain, jobs: int, prefix: str = ""
    ) -> Iterator[Build]:
        """Yield a build that is yet to be configured, and that no other command uses meanwhile."""
        with self.tree(prefix) as top, locked_build(top, top / name, toolchain, jobs) as build:
            yield build

    @contextmanager
    def build(self, toolchain: Toolchain, flavour: Flavour, jobs: int) -> Iterator[Build]:
        """Yield the guest's kernel, configured."""
        toolchain.require()
        with self.build_in(f"build-{toolchain.name}{flavour.suffix}", toolchain, jobs) as build:
            self.configure(build, flavour)
            yield build

    def boot(
        self,
        build: Build,
        machine: qemu.Machine,
        jobs: Sequence[guest.Job],
        listener: qemu.Listener,
        trace_events: Sequence[str] = (),
    ) -> Transcript:
        directory = guest_directory(build)
        init_source = self.project.root / "kernel/guest/init.c"
        init = guest.compile_program(build.arch, directory / "init", [init_source], ["-Wextra"])
        guest.write_initramfs(directory / "initramfs", init, jobs)
        ui.step(f"Booting {self.label} on {machine.cpus} virtual {build.arch.name} CPUs")
        timeouts = [machine.boot_timeout, *(job.timeout for job in jobs)]
        return qemu.run(machine.command(build.image, trace_events), directory, timeouts, listener)

    def run_jobs(
        self,
        build: Build,
        machine: qemu.Machine,
        jobs: Sequence[guest.Job],
        listener: qemu.Listener = qemu.ignore,
    ) -> list[outcome.Stage]:
        """Boot once, for jobs that all have to pass."""
        outcomes = outcome.judge(self.boot(build, machine, jobs, listener))
        for each in outcomes:
            if each.status is not outcome.Status.PASS:
                problem = f"{each.status} on {self.label}; see {guest_directory(build)}"
                raise CommandError(problem, each.evidence)
        return [each.stage for each in outcomes[1:]]


@contextmanager
def locked_build(top: Path, directory: Path, toolchain: Toolchain, jobs: int) -> Iterator[Build]:
    with closing(files.Lock(directory).take()):
        build = Build(top, directory, toolchain, jobs)
        build.log.unlink(missing_ok=True)
        yield build


def guest_directory(build: Build) -> Path:
    """Where the guest's programs and the logs of the latest boot are."""
    return build.directory / "guest"
