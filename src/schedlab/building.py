# SPDX-License-Identifier: GPL-2.0-only
"""The one builder: it compiles and links a tree's sources, with any compiler, through the cache."""

import functools
import hashlib
import os
import re
import shlex
import shutil
import subprocess
import time
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from . import cache, programs
from .errors import BadInput
from .sources import Tree

# As src/Modules.cmake builds a component.
KERNEL_CODE_FLAGS = (
    *("-std=gnu11", "-D_GNU_SOURCE", "-fno-strict-aliasing", "-fno-strict-overflow"),
    *("-Werror=implicit-function-declaration", "-Werror=incompatible-pointer-types"),
    *("-idirafter", "src/env/absent", "-include", "src/env/linux/kconfig.h"),
)
_PACKAGE_OF_HEADER = {"xxhash.h": "libxxhash-dev"}
_SEARCH_VARIABLES = ("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH")


class CompileError(BadInput):
    """The sources do not build."""


def jobs() -> int:
    return len(os.sched_getaffinity(0))


@dataclass(frozen=True)
class Compiler:
    command: str = "gcc"

    def ask(self, *arguments: str) -> str:
        return _ask(self.command, arguments)

    @property
    def version(self) -> str:
        return self.ask("--version").splitlines()[0]

    @property
    def identity(self) -> str:
        """All that decides its output, but for the command line and the files that it reads."""
        version = self.version
        program = Path(shutil.which(self.command) or self.command).stat()
        paths = [os.environ.get(name) for name in _SEARCH_VARIABLES]
        return repr((version, program.st_size, program.st_mtime_ns, paths))

    @property
    def architecture(self) -> str:
        return self.ask("-dumpmachine").split("-")[0]

    @property
    def is_cross(self) -> bool:
        return self.architecture != os.uname().machine

    def tool(self, name: str) -> str:
        tool = f"{self.ask('-dumpmachine')}-{name}" if self.is_cross else name
        programs.require({tool: "binutils"})
        return tool

    def accepts(self, *flags: str) -> bool:
        return _accepts(self.command, flags)


@functools.cache
def _ask(command: str, arguments: tuple[str, ...]) -> str:
    programs.require({command: "gcc"})
    return programs.output([command, *arguments]).decode().strip()


@functools.cache
def _accepts(command: str, flags: tuple[str, ...]) -> bool:
    programs.require({command: "gcc"})
    probe = [command, "-Werror", *flags, "-fsyntax-only", "-xc", os.devnull]
    return subprocess.run(probe, capture_output=True, check=False).returncode == 0


@dataclass(frozen=True)
class Group:
    """Sources that are compiled alike."""

    sources: list[Path]
    includes: list[Path]
    flags: list[str]
    suffix: str = ".o"
    objcopy: tuple[str, ...] = ()  # options for a pass over each object


@dataclass(frozen=True)
class Object:
    path: Path  # its name depends on all that went into it
    inputs: tuple[str, ...]  # what the compiler read; the tree's own files are relative to it


def sources_in(folders: Sequence[Path], pattern: str = "*.c") -> list[Path]:
    return [path for folder in folders for path in sorted(folder.glob(pattern))]


def machine(
    tree: Tree,
    components: Sequence[str],
    flags: Sequence[str],
    sources: Sequence[Path] = (),
    includes: Sequence[Path] = (),
) -> Group:
    """Components of src/ as kernel code, with the caller's `sources`. Its `includes` come first."""
    folders = tree.components(components)
    all_sources = [*sources, *sources_in(folders)]
    return Group(all_sources, [*includes, *folders], [*KERNEL_CODE_FLAGS, *flags])


def _run(command: Sequence[str], root: Path) -> None:
    done = subprocess.run(command, cwd=root, capture_output=True, errors="replace", check=False)
    if not done.returncode:
        return
    for header, package in _PACKAGE_OF_HEADER.items():
        if re.search(rf"fatal error: .*{header}", done.stderr):
            raise BadInput(f"cannot find {header}", f"On Debian: sudo apt-get install {package}")
    errors = [line for line in done.stderr.splitlines() if "warning" not in line]
    raise CompileError("the code does not build", "\n".join(errors[: programs.TAIL_LINES]))


def digest(tree: Tree, includes: Sequence[Path]) -> str:
    """Of the sources and headers in these folders, to tell one version of them from another."""
    found = sorted({path for folder in includes for path in folder.rglob("*.[chS]")})
    named = [(tree.relative(path), path.read_bytes()) for path in found]
    return hashlib.sha256(repr(named).encode()).hexdigest()


class _Build:
    """One look at a tree, in which each file is read once.

    An object is found again by the contents of the files that the compiler said it read, and by
    their namesakes in the folders that it searched, since a new header can hide one of them.
    """

    def __init__(self, tree: Tree, compiler: Compiler) -> None:
        self.tree, self.compiler, self.identity = tree, compiler, compiler.identity
        self.started = time.time_ns()
        self._digest = functools.cache(self._read_digest)
        self._names = functools.cache(self._read_names)

    def _read_digest(self, name: str) -> bytes:
        return cache.file_digest(self.tree.root / name)

    def _read_names(self, folder: Path) -> list[tuple[str, str]]:
        """Each file's name, and the folder that it is in."""
        if folder == cache.cache_dir():  # Its files are named for their contents.
            return []
        walked = ((self.tree.relative(Path(parent)), names) for parent, _, names in os.walk(folder))
        return [(name, parent) for parent, names in walked for name in names]

    def _object(self, group: Group, key: cache.Key, inputs: Sequence[str]) -> Object:
        contents = b"".join(map(self._digest, inputs))
        read = {name.rpartition("/")[2] for name in inputs}
        folders = {*group.includes, (self.tree.root / inputs[0]).parent}
        namesakes = {each for folder in folders for each in self._names(folder) if each[0] in read}
        whole = [*key, "\0".join(inputs), contents, repr(sorted(namesakes))]
        return Object(cache.path_for(whole, group.suffix), tuple(inputs))

    def _was_edited(self, inputs: Sequence[str]) -> bool:
        """Then the compiler and _digest() may have seen different contents."""
        paths = (self.tree.root / name for name in inputs)
        return any(
            path.stat().st_ctime_ns >= self.started and path.parent != cache.cache_dir()
            for path in paths
        )

    def flags(self, group: Group) -> list[str]:
        return [*group.flags, *(f"-I{self.tree.relative(folder)}" for folder in group.includes)]

    def key(self, group: Group) -> list[str]:
        return [self.identity, shlex.join([*self.flags(group), *group.objcopy])]

    def find(self, group: Group, key: cache.Key) -> Object | None:
        try:
            inputs = os.fsdecode(cache.path_for(key, ".inputs").read_bytes()).split("\0")
        except OSError:
            return None
        found = self._object(group, key, inputs)
        return found if cache.has(found.path) else None

    def compile(self, group: Group, key: cache.Key, source: str) -> Object:
        root = self.tree.root
        with cache.workshop() as scratch:
            output, rule = scratch / f"object{group.suffix}", scratch / "rule"
            command = [self.compiler.command, *self.flags(group), "-c", source, "-o", str(output)]
            depend = ["-MD", "-MT", "inputs", "-MF", str(rule)]
            _run([*command, "-pipe", *depend, f"-fdebug-prefix-map={root}=."], root)
            if group.objcopy:
                _run([self.compiler.tool("objcopy"), *group.objcopy, str(output)], root)

            inputs = _prerequisites(os.fsdecode(rule.read_bytes()))
            if self._was_edited(inputs):
                key = [*key, os.urandom(16)]
            made = self._object(group, key, inputs)
            output.replace(made.path)
            rule.write_bytes(os.fsencode("\0".join(inputs)))
            rule.replace(cache.path_for(key, ".inputs"))
        return made


def _prerequisites(rule: str) -> list[str]:
    words = re.findall(r"(?:\\.|[^\s\\])+", rule.replace("\\\n", " "))[1:]
    names = (re.sub(r"\\([ #])|\$(\$)", r"\1\2", word) for word in words)
    return list(dict.fromkeys(name if name[0] == "/" else os.path.normpath(name) for name in names))


def compile_groups(tree: Tree, compiler: Compiler, groups: Sequence[Group]) -> list[Object]:
    """An object for each source, in order."""
    build = _Build(tree, compiler)
    pool = ThreadPoolExecutor(jobs())
    try:
        objects: list[Object | Future[Object]] = []
        for group in groups:
            group_key = build.key(group)
            for source in map(tree.relative, group.sources):
                key = [*group_key, source]
                found = build.find(group, key)
                objects.append(found or pool.submit(build.compile, group, key, source))
        return [each if isinstance(each, Object) else each.result() for each in objects]
    finally:
        pool.shutdown(cancel_futures=True)


def link(
    tree: Tree,
    compiler: Compiler,
    arguments: Sequence[str | Path | Object],
    suffix: str = "",
    also_reads: Sequence[Path] = (),
) -> Path:
    """`also_reads` has the inputs that are not from the cache, such as a linker script."""
    words = (each.path if isinstance(each, Object) else each for each in arguments)
    command = [compiler.command, *map(str, words)]
    key: list[str | bytes] = [compiler.identity, *command, *map(Path.read_bytes, also_reads)]
    return cache.cached(key, suffix, lambda out: _run([*command, "-o", str(out)], tree.root))
