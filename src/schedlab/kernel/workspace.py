# SPDX-License-Identifier: GPL-2.0-only
"""From a choice of series, architecture and compiler to a kernel that is built and booted."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from schedlab import files, ui

from . import guest, patch, qemu, source, usertree
from .kbuild import Build, Toolchain
from .outcome import Transcript
from .project import Project, Series, label


@dataclass(frozen=True)
class Workspace:
    project: Project
    cache: source.Cache
    series: Series
    user_tree: Path | None = None
    # On top of the series, in their tree: only what they touch is built again, now and afterwards.
    linux_patches: tuple[patch.Patch, ...] = ()

    @contextmanager
    def tree(self, prefix: str = "") -> Iterator[Path]:
        """Yield a source tree with the series applied. In the cache, each prefix has its own."""
        if self.user_tree:
            usertree.apply(self.project, self.user_tree, self.series)
            yield self.user_tree
            return
        patches = [*self.project.patches(self.series), *self.linux_patches]
        source.check_version(self.cache.base(), self.project.base_version)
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
    def build(self, toolchain: Toolchain, debug: bool, jobs: int) -> Iterator[Build]:
        """Yield a configured build, which no other command uses meanwhile."""
        toolchain.require()
        with self.tree() as tree:
            parent = self.cache.builds_of(tree) if self.user_tree else tree
            directory = parent / f"build-{toolchain.name}{'-debug' if debug else ''}"
            with closing(files.Lock(directory).take()):
                build = Build(tree, directory, toolchain, jobs)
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


def guest_directory(build: Build) -> Path:
    """Where the guest's programs and the logs of the latest boot are."""
    return build.directory / "guest"
