# SPDX-License-Identifier: GPL-2.0-only
"""The guest's programs: where their sources are, and how they become a job for its init."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from schedlab import files, layout
from schedlab.errors import CommandError
from schedlab.linux import patching
from schedlab.linux.project import FIXES, Project

from . import guest
from .kbuild import Build
from .workspace import guest_directory

SELFTEST_DIR = "tools/testing/selftests"
_OWN_SOURCES = layout.PROJECT / "kernel/guest"


def _lend(path: str, directory: Path) -> Path:
    """Write the file that a fix, of any version, adds to Linux."""
    projects = (Project(release=release) for release in Project().releases())
    adding = [each for project in projects for each in project.committed(FIXES) if each.adds(path)]
    if not adding:
        raise CommandError(f"no patch of the series {FIXES} adds {path}")
    with patching.staged(directory, []) as empty:
        files.write(directory, patching.result(empty, patching.restricted(adding[-1:], [path])))
    return directory / path


@dataclass(frozen=True)
class Program:
    """One of Linux's selftests."""

    name: str
    sources: tuple[str, ...]  # below the kernel's selftests
    flags: tuple[str, ...] = ()
    runs: tuple["Program", ...] = ()  # the others that it starts with system()
    of_fix: bool = False  # the series `fixes` adds its first source, and lends it to other trees

    @property
    def paths(self) -> list[str]:
        return [f"{SELFTEST_DIR}/{source}" for source in self.sources]

    def compile(self, build: Build, directory: Path) -> Path:
        sources = [build.tree / path for path in self.paths]
        flags = ["-D_GNU_SOURCE=", *self.flags, "-isystem", f"{build.directory}/usr/include"]
        folders = (sources[0].parent, build.tree / SELFTEST_DIR, build.tree / "tools/include")
        # The timer tests of some versions include the kernel's headers by their whole paths.
        flags += [f"-I{folder}" for folder in (*folders, build.tree)]
        if self.of_fix and not sources[0].exists():
            sources[0] = _lend(self.paths[0], directory / "lent")
        sources += [_OWN_SOURCES / "no_shell.c"] if self.runs else []
        return guest.compile_program(build.arch, directory / self.name, sources, flags)


@dataclass(frozen=True)
class OwnProgram:
    """kernel/guest/NAME.c, with the library beside it. It needs nothing from Linux's tree."""

    name: str
    library: str | None = None  # another folder of this project that it is built with

    def compile(self, build: Build, directory: Path) -> Path:
        sources = [_OWN_SOURCES / f"{self.name}.c", *sorted(_OWN_SOURCES.glob("lib/*.c"))]
        flags = ["-Wextra", "-D_GNU_SOURCE="]
        if self.library:
            sources += sorted((layout.PROJECT / self.library).glob("*.c"))
            flags.append(f"-I{layout.PROJECT / self.library}")
        return guest.compile_program(build.arch, directory / self.name, sources, flags)


@dataclass(frozen=True)
class Module:
    path: str  # in the build directory


# A word of a command line. A program or a module is installed, and stands for its path there.
Word = str | Path | Program | OwnProgram | Module


def prepared(command: Sequence[Word], *options: str) -> tuple[Word, ...]:
    """The command, after guest/prepare.c has set the machine up with these options."""
    return (OwnProgram("prepare"), *options, *command) if options else tuple(command)


@dataclass
class JobMaker:
    """Compiles each program once."""

    build: Build
    _built: dict[Program | OwnProgram, Path] = field(default_factory=dict)

    def job(self, command: Sequence[Word], timeout: float) -> guest.Job:
        words = [
            word if isinstance(word, str) else guest.path_inside(self._file(word))
            for word in command
        ]
        needed = [word for word in command if not isinstance(word, str)]
        needed += [other for each in needed if isinstance(each, Program) for other in each.runs]
        program, *others = map(self._file, needed)
        return guest.Job(program, tuple(words[1:]), timeout, tuple(others))

    def _file(self, item: Path | Program | OwnProgram | Module) -> Path:
        if isinstance(item, Path):
            return item
        if isinstance(item, Module):
            return self.build.directory / item.path
        if item not in self._built:
            self._built[item] = item.compile(self.build, guest_directory(self.build))
        return self._built[item]
