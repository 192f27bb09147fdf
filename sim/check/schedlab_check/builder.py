# SPDX-License-Identifier: GPL-2.0-only
"""Builds one subsystem, its scenarios and the explorer into a program, through a cache."""

import functools
import hashlib
import os
import re
import shlex
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from schedlab_support import programs
from schedlab_support.errors import BadInput

from .sources import Tree

HEADERS = (".h", ".inc", ".ld")
CACHE_BYTES = 512 << 20
CACHE_GRACE_SECONDS = 24 * 3600

# Fixed addresses keep states equal from run to run, and let a story look names up.
COMMON_FLAGS = (
    *("-std=gnu11", "-g", "-gdwarf-4", "-D_GNU_SOURCE", "-U_FORTIFY_SOURCE", "-fno-pie"),
    *("-fno-strict-aliasing", "-fno-strict-overflow", "-fcf-protection=none"),
    *("-Werror=implicit-function-declaration", "-Werror=incompatible-pointer-types"),
)
# For all that runs on a checked stack: nothing but the state may decide what it leaves there.
STATE_FLAGS = ("-mgeneral-regs-only", "-fno-stack-protector", "-fno-builtin")
# Validators and modelled hardware: their plain accesses are not the kernel's, and never race.
UNHOOKED_COMPONENTS = ("src/invariants/", "src/env/mmu")
HOOKED_CALLS = ("memset", "memcpy", "memmove")


class CompileError(BadInput):
    """The sources do not build."""


def jobs() -> int:
    return len(os.sched_getaffinity(0))


@dataclass(frozen=True)
class Compiler:
    command: str = "gcc"
    optimisation: str = "-O1"  # for checked code: higher levels merge and drop accesses
    extra_flags: tuple[str, ...] = ()  # for checked code

    def ask(self, *arguments: str) -> str:
        return _ask(self.command, arguments)

    @property
    def version(self) -> str:
        return self.ask("--version").splitlines()[0]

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

    def state_flags(self) -> list[str]:
        fill = "-ftrivial-auto-var-init=pattern"
        return [*STATE_FLAGS, *([fill] if _accepts(self.command, fill) else [])]

    def checked_flags(self) -> list[str]:
        flags = [self.optimisation, "-fsanitize=thread", *self.extra_flags]
        if "clang" not in self.version:
            return [*flags, "--param=tsan-instrument-func-entry-exit=0"]
        options = ("-tsan-instrument-read-before-write=1", "-tsan-instrument-func-entry-exit=0")
        return flags + [word for option in options for word in ("-mllvm", option)]

    def explorer_flags(self) -> list[str]:
        """Most of the explorer's time goes into hashing, which wide vectors speed up."""
        has_avx2 = not self.is_cross and " avx2 " in Path("/proc/cpuinfo").read_text()
        return ["-O2", *(["-mavx2"] if has_avx2 else []), *(["-flto"] if self.has_lto else [])]

    @property
    def has_lto(self) -> bool:
        """Clang's needs a linker plugin that may not be installed."""
        return "clang" not in self.version


@functools.cache
def _ask(command: str, arguments: tuple[str, ...]) -> str:
    programs.require({command: "gcc"})
    return programs.output([command, *arguments]).decode().strip()


@functools.cache
def _accepts(command: str, flag: str) -> bool:
    programs.require({command: "gcc"})
    probe = [command, "-Werror", flag, "-fsyntax-only", "-xc", os.devnull]
    return subprocess.run(probe, capture_output=True, check=False).returncode == 0


@dataclass(frozen=True)
class Program:
    path: Path
    compiler: Compiler
    source_digest: str

    def command(self) -> list[str]:
        if not self.compiler.is_cross:
            return [str(self.path)]
        emulator = f"qemu-{self.compiler.architecture}"
        programs.require({emulator: "qemu-user"})
        return [emulator, str(self.path)]


@functools.cache
def cache_dir() -> Path:
    base = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    path = base / "schedlab/check"
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}", "Point XDG_CACHE_HOME elsewhere.") from None
    _prune(path)
    return path


def _prune(cache: Path) -> None:
    """Drop what was used longest ago. Recent files may belong to a command that still runs."""
    entries = []
    for path in cache.iterdir():
        try:
            entries.append((path.stat(), path))
        except FileNotFoundError:
            continue
    total = 0
    for status, path in sorted(entries, key=lambda entry: -entry[0].st_mtime):
        total += status.st_size
        if total > CACHE_BYTES and time.time() - status.st_mtime > CACHE_GRACE_SECONDS:
            path.unlink(missing_ok=True)


def cached(key: Sequence[str | bytes], suffix: str, make: Callable[[Path], None]) -> Path:
    digest = hashlib.sha256()
    for part in key:
        digest.update((part if isinstance(part, bytes) else os.fsencode(part)) + b"\0")
    path = cache_dir() / f"{digest.hexdigest()[:32]}{suffix}"
    try:
        os.utime(path)
    except FileNotFoundError:
        with tempfile.TemporaryDirectory(prefix="schedlab-") as scratch:
            made = Path(scratch) / path.name
            make(made)
            # Another command may be making the same file, so it must appear whole.
            partial = path.with_name(f"{Path(scratch).name}.partial")
            shutil.move(made, partial)
            partial.replace(path)
    return path


def _run(command: Sequence[str], root: Path) -> None:
    done = subprocess.run(command, cwd=root, capture_output=True, errors="replace", check=False)
    if "xxhash.h" in done.stderr and done.returncode:
        raise BadInput("cannot find xxhash.h", "On Debian: sudo apt-get install libxxhash-dev")
    if done.returncode:
        errors = [line for line in done.stderr.splitlines() if "warning" not in line]
        raise CompileError("the checked code does not build", "\n".join(errors[:25]))


@dataclass(frozen=True)
class _Group:
    """Sources that are compiled alike."""

    sources: list[Path]
    includes: list[Path]
    flags: list[str]
    suffix: str = ".state.o"  # state.ld makes the statics of these part of the state
    hooked: bool = False


def _relative(path: Path, tree: Tree) -> str:
    return str(path.relative_to(tree.root) if path.is_relative_to(tree.root) else path)


def _contents(folders: Sequence[Path], suffixes: tuple[str, ...]) -> dict[Path, bytes]:
    """The files that a compiler can find through these include paths."""
    found = (
        p for folder in folders for glob in ("*", "linux/*", "asm/*") for p in folder.glob(glob)
    )
    return {path: path.read_bytes() for path in sorted(found) if path.suffix in suffixes}


def _digest(tree: Tree, contents: dict[Path, bytes]) -> str:
    named = [(_relative(path, tree), data) for path, data in contents.items()]
    return hashlib.sha256(repr(named).encode()).hexdigest()


def _include_structure(tree: Tree, group: _Group) -> str:
    """While this stays the same, so do the headers that each source of the group reads."""
    headers = _contents(group.includes, HEADERS)
    return _digest(tree, {path: _directives(data) for path, data in headers.items()})


def _directives(source: bytes) -> bytes:
    return b"".join(re.findall(rb"^[ \t]*#.*\n", source, re.MULTILINE))


def _compile(tree: Tree, compiler: Compiler, group: _Group, structure: str, source: Path) -> Path:
    includes = [f"-I{_relative(folder, tree)}" for folder in group.includes]
    command = [compiler.command, *COMMON_FLAGS, *group.flags, *includes, _relative(source, tree)]

    def list_inputs(output: Path) -> None:
        _run([*command, "-MM", "-MT", "inputs", "-MF", str(output)], tree.root)

    def make(output: Path) -> None:
        _run([*command, "-c", f"-fdebug-prefix-map={tree.root}=.", "-o", str(output)], tree.root)
        if group.hooked:
            renames = [f"--redefine-sym={name}=check_{name}" for name in HOOKED_CALLS]
            _run([compiler.tool("objcopy"), *renames, str(output)], tree.root)

    key = [compiler.version, shlex.join(command)]
    rule = cached([*key, structure, _directives(source.read_bytes())], ".d", list_inputs)
    inputs = shlex.split(rule.read_text().replace("\\\n", " "))[1:]
    return cached([*key, *((tree.root / name).read_bytes() for name in inputs)], group.suffix, make)


def _sources(folders: Sequence[Path], pattern: str = "*.c") -> list[Path]:
    return [path for folder in folders for path in sorted(folder.glob(pattern))]


def _groups(
    tree: Tree, compiler: Compiler, scenarios: Path, checked_scenarios: bool
) -> list[_Group]:
    layer, explorer = tree.root / "sim/check/layer", tree.root / "sim/check/explorer"
    shared = tree.root / "sim/check/scenarios"
    components = tree.components(scenarios)
    includes = [layer, shared, scenarios, *components]
    unhooked = [f for f in components if _relative(f, tree).startswith(UNHOOKED_COMPONENTS)]
    checked = [folder for folder in components if folder not in unhooked]
    unchecked = [layer, shared, *unhooked]
    (checked if checked_scenarios else unchecked).append(scenarios)

    state = compiler.state_flags()
    # Debian keeps xxhash.h, which is all that the explorer uses of it, with the host's headers.
    host = [*compiler.explorer_flags(), "-idirafter", "/usr/include"]
    return [
        _Group(_sources(checked), includes, [*state, *compiler.checked_flags()], hooked=True),
        _Group(_sources(unchecked), includes, [*state, "-O1"]),
        _Group(_sources([explorer], "*.[cS]"), [layer, explorer, components[0]], host, ".o"),
    ]


def _optimise_together(tree: Tree, compiler: Compiler, objects: list[str]) -> list[str]:
    """Inline across the explorer's files once, so that linking a patch or a mutant stays quick."""
    if not compiler.has_lto:
        return objects
    flags = [*COMMON_FLAGS, *compiler.explorer_flags(), "-r", "-flinker-output=nolto-rel"]
    command = [compiler.command, *flags, "-flto-partition=one", *objects]
    return [str(cached(command, ".o", lambda to: _run([*command, "-o", str(to)], tree.root)))]


def build(
    tree: Tree, scenarios: Path, compiler: Compiler, *, checked_scenarios: bool = False
) -> Program:
    """With `checked_scenarios`, the scenarios' own plain accesses are scheduling points too."""
    groups = _groups(tree, compiler, scenarios, checked_scenarios)
    with ThreadPoolExecutor(jobs()) as pool:
        pending = []
        for group in groups:
            structure = _include_structure(tree, group)
            pending += [
                pool.submit(_compile, tree, compiler, group, structure, source)
                for source in group.sources
            ]
        objects = [str(each.result()) for each in pending]
    explorer = slice(-len(groups[-1].sources), None)
    objects[explorer] = _optimise_together(tree, compiler, objects[explorer])

    script = tree.root / "sim/check/explorer/state.ld"
    # Lazy binding would run the dynamic linker on a checked stack.
    flags = ["-no-pie", "-static" if compiler.is_cross else "-Wl,-z,now"]

    def link(output: Path) -> None:
        _run([compiler.command, *flags, f"-Wl,-T,{script}", *objects, "-o", str(output)], tree.root)

    path = cached([*flags, *objects, script.read_bytes()], "", link)
    return Program(path, compiler, _digest(tree, _contents(groups[0].includes, (".c", *HEADERS))))


def build_subsystem(tree: Tree, subsystem: str, compiler: Compiler) -> Program:
    return build(tree, tree.root / "sim/check/scenarios" / subsystem, compiler)
