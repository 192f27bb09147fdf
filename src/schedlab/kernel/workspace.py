# SPDX-License-Identifier: GPL-2.0-only
"""From a choice of series, architecture and compiler to a kernel that is built and booted."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from schedlab import files, programs, ui
from schedlab.errors import CommandError
from schedlab.linux import source
from schedlab.linux.patching import SeriesPatch
from schedlab.linux.project import Project, Series, label
from schedlab.patches import Patch

from . import guest, outcome, qemu, usertree
from .kbuild import Build, Toolchain
from .outcome import Transcript


@dataclass(frozen=True)
class Workspace:
    project: Project
    cache: source.Cache
    series: Series
    user_tree: Path | None = None
    # On top of the series, in their tree: only what they touch is built again, now and afterwards.
    linux_patches: tuple[Patch, ...] = ()

    @property
    def stock(self) -> "Workspace":
        return Workspace(replace(self.project, change=None), self.cache, ())

    @property
    def is_edited(self) -> bool:
        """It is more than the series as the checkout has them."""
        return bool(self.user_tree or self.project.change or self.linux_patches)

    @contextmanager
    def tree(self, prefix: str = "") -> Iterator[Path]:
        """Yield a source tree with the series applied. In the cache, each prefix has its own."""
        if self.user_tree:
            usertree.apply(self.project, self.user_tree, self.series)
            yield self.user_tree
            return
        project = self.project.fitted(self.cache.base(), self.series)
        patches: list[SeriesPatch | Patch] = [*project.patches(self.series), *self.linux_patches]
        with self.cache.tree(prefix + label(self.series), patches) as tree:
            yield tree

    def fragments(self, toolchain: Toolchain, debug: bool) -> list[Path]:
        project = self.project
        fragments = [project.config("common"), project.config(toolchain.arch.name)]
        fragments += project.series_configs(self.series, "common")
        if debug:
            fragments += [project.config("debug"), *project.series_configs(self.series, "debug")]
        return fragments

    @contextmanager
    def build_in(
        self, name: str, toolchain: Toolchain, jobs: int, prefix: str = ""
    ) -> Iterator[Build]:
        """Yield a build that is yet to be configured, and that no other command uses meanwhile."""
        with self.tree(prefix) as tree:
            directory = (self.cache.builds_of(tree) if self.user_tree else tree) / name
            with locked_build(tree, directory, toolchain, jobs) as build:
                if self.user_tree:
                    _drop_if_backdated(build)
                yield build

    @contextmanager
    def build(self, toolchain: Toolchain, debug: bool, jobs: int) -> Iterator[Build]:
        """Yield the guest's kernel, configured."""
        toolchain.require()
        name = f"build-{toolchain.name}{'-debug' if debug else ''}"
        with self.build_in(name, toolchain, jobs) as build:
            build.configure("tinyconfig", self.fragments(toolchain, debug))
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
        ui.step(f"Booting {label(self.series)} on {machine.cpus} virtual {build.arch.name} CPUs")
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
                problem = f"{each.status} on {label(self.series)}; see {guest_directory(build)}"
                raise CommandError(problem, each.evidence)
        return [each.stage for each in outcomes[1:]]


@contextmanager
def locked_build(tree: Path, directory: Path, toolchain: Toolchain, jobs: int) -> Iterator[Build]:
    with closing(files.Lock(directory).take()):
        build = Build(tree, directory, toolchain, jobs)
        build.log.unlink(missing_ok=True)
        yield build


def _drop_if_backdated(build: Build) -> None:
    """make overlooks a file that has changed but bears an old date, as after tar or `cp -p`."""
    stamp = build.directory / ".schedlab-started"
    backdated: programs.Command = ["-type", "f", "-cnewer", stamp, "!", "-newer", stamp]
    search = ["find", build.tree, "-name", ".git", "-prune", "-o", *backdated, "-print", "-quit"]
    if stamp.exists() and programs.output(search):
        shutil.rmtree(build.directory)
    build.directory.mkdir(exist_ok=True)
    stamp.touch()


def guest_directory(build: Build) -> Path:
    """Where the guest's programs and the logs of the latest boot are."""
    return build.directory / "guest"
