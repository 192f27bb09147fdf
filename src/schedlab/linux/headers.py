# SPDX-License-Identifier: GPL-2.0-only
"""What Kbuild must make before one file of a tree compiles: generated headers, and the flags.

Kbuild works in one folder for each tree and compiler, so that a second run is short. Its results
are copied out under a digest of all that it read, and no command sees them change.
"""

import hashlib
import itertools
import json
import os
import re
import shlex
import shutil
import threading
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from schedlab import building, cache, files, programs, ui
from schedlab.errors import BadInput, CommandError

from . import mirror
from .tree import Linux

# What a mirror must call its link to Headers.folder, as the flags do.
LINK = ".generated"

# A command's threads take turns here, so that the lock file only ever waits for another command.
_ONE_THREAD = threading.Lock()

_GENERATED = ("include/generated", "arch/x86/include/generated")
# Kbuild records the rest of what it reads.
_RULES = (
    *("Makefile", "Kbuild", "arch/x86/Makefile*", "scripts/Makefile*", "scripts/Kbuild.include"),
    *("arch/x86/entry/syscalls/*.tbl", "arch/x86/include/*/Kbuild", "include/asm-generic/Kbuild"),
)
_TOOLS = {"make": "make", "flex": "flex", "bison": "bison", "bc": "bc", "gcc": "gcc"}
_KEPT_RESULTS, _KEPT_LISTS = 200, 8


@dataclass(frozen=True)
class Headers:
    folder: Path
    flags: tuple[str, ...]  # Kbuild's for a C file, with paths from the top of a mirror


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


def _digests(linux: Linux, names: Iterable[str]) -> dict[str, str]:
    def digest(name: str) -> str:
        if name not in linux.overlay:
            return cache.file_digest(linux.root / name).hex()
        content = linux.overlay[name]
        return hashlib.sha256(content.data).hexdigest() if content else ""

    return {name: digest(name) for name in sorted(names)}


def _by_use(folder: Path) -> list[Path]:
    return sorted(folder.iterdir(), key=lambda path: path.stat().st_mtime)


def _require_compiler(linux: Linux, compiler: building.Compiler) -> None:
    if compiler.architecture != "x86_64":
        hint = "Give --cc x86_64-linux-gnu-gcc, whose programs run under qemu-user."
        raise BadInput(f"a Linux tree is built for x86-64, and {compiler.command} is not", hint)
    is_clang = "clang" in compiler.version
    script = linux.root / "scripts/min-tool-version.sh"
    env = {"PATH": os.environ.get("PATH", ""), "ARCH": "x86", "SRCARCH": "x86"}
    least = programs.output(["sh", script, "llvm" if is_clang else "gcc"], env=env).decode().strip()
    found = compiler.ask("-dumpversion" if is_clang else "-dumpfullversion")
    if [*map(int, re.findall(r"\d+", found))] < [*map(int, least.split("."))]:
        raise BadInput(
            f"Linux {linux.version} needs {'clang' if is_clang else 'gcc'} {least} or later, "
            f"and {compiler.command} is {found}",
            "On Debian: sudo apt-get install clang-19, and give --cc clang-19." if is_clang else "",
        )


class _Kbuild:
    def __init__(self, linux: Linux, compiler: building.Compiler, config: str) -> None:
        self.linux, self.compiler, self.config = linux, compiler, config
        name = _digest(linux.root, compiler.identity, config)
        self.home = cache.home().resolve() / "linux" / f"kbuild-{name}"
        self.source, self.output = self.home / "source", self.home / "output"
        self._record = self.home / "inputs.json"
        self._lists = self.home / "input-lists"

    def last_inputs(self) -> dict[str, str]:
        record = files.read(self._record)
        return json.loads(record.data) if record else {}

    def result_for(self, inputs: dict[str, str]) -> Path:
        return self.home / "results" / _digest(inputs)

    def find(self) -> Path | None:
        """A patch may add to the files that Kbuild reads, so earlier runs' lists are tried too."""
        earlier = (json.loads(path.read_text()) for path in self._lists.glob("*.json"))
        for names in itertools.chain([self.last_inputs()], earlier):
            if (result := self.result_for(_digests(self.linux, names))).exists():
                return result
        return None

    def _make(self, *targets: str) -> None:
        command = ["make", "-C", str(self.source), f"O={self.output}", f"-j{building.jobs()}"]
        command += ["ARCH=x86_64", f"CC={self.compiler.command}", f"LD={self.compiler.tool('ld')}"]
        # Variables such as KBUILD_OUTPUT, KCONFIG_CONFIG and LLVM belong to the user's own builds.
        env = {"PATH": os.environ.get("PATH", ""), "LC_ALL": "C"}
        try:
            programs.run_logged([*command, *targets], self.home / "log", env)
        except CommandError as error:
            hint = error.hint.replace(f"{self.source}/", "")
            raise building.CompileError(f"Kbuild cannot prepare {self.linux.root}", hint) from None

    def _configure(self) -> None:
        wanted = self.home / "wanted.config"
        wanted.write_text(self.config)
        self._make(f"KCONFIG_ALLCONFIG={wanted}", "allnoconfig")
        found = (self.output / ".config").read_text().splitlines()
        settings = [line for line in self.config.splitlines() if line.startswith("CONFIG_")]
        if missing := [line for line in settings if line not in found]:
            raise BadInput(f"Kconfig of {self.linux.root} does not allow {', '.join(missing)}")

    def _inputs(self) -> set[str]:
        names = {str(p.relative_to(self.source)) for rule in _RULES for p in self.source.glob(rule)}
        for record in self.output.rglob("*.cmd"):
            text = record.read_text(errors="replace")
            names.update(re.findall(rf"{re.escape(str(self.source))}/(\S+\.[chSly])\b", text))
            if record.name == "auto.conf.cmd":
                names.update(re.findall(r"^\s*(\S*Kconfig\S*)", text, re.MULTILINE))
        return set(map(os.path.normpath, names))

    def _flags(self) -> list[str]:
        line = (self.output / "kernel/.bounds.s.cmd").read_text().partition("\n")[0]
        words = shlex.split(line.partition(":=")[2].partition(" -fverbose-asm")[0])[1:]
        own_to_the_file = ("-Wp,", "-DKBUILD_", "-D__KBUILD_", "-fmacro-prefix-map")
        kept = (word for word in words if not word.startswith(own_to_the_file))
        in_output = (re.sub(r"^-I\./", f"-I{LINK}/", word) for word in kept)
        return [word.replace(str(self.source), ".") for word in in_output]

    def run(self) -> Path:
        last = self.last_inputs()
        stale = [name for name, now in _digests(self.linux, last).items() if now != last[name]]
        # Without a record, a run was cut short, and nothing says what the output was made from.
        self._record.unlink(missing_ok=True)
        for folder in (self.source, *([] if last else [self.output])):
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
        # make goes by dates, so a file that went back to an older version gets a fresh copy.
        fresh = self.linux.with_files({name: self.linux.read(name) for name in stale})
        mirror.make(fresh.root, fresh.overlay, self.source)
        (self.home / "log").unlink(missing_ok=True)
        try:
            if not last or any("Kconfig" in name for name in stale):
                self._configure()
            # Nothing is linked into a kernel, so objtool need not be built.
            self._make("prepare", "CONFIG_OBJTOOL=")
        except BadInput:
            unknown = last | dict.fromkeys(stale, "?")
            files.write(self.home, {self._record.name: files.Content(json.dumps(unknown).encode())})
            raise

        inputs = _digests(self.linux, self._inputs())
        result = self.result_for(inputs)
        if not result.exists():
            with files.new_directory(result) as partial:
                for name in _GENERATED:
                    shutil.copytree(self.output / name, partial / name)
                (partial / "flags.json").write_text(json.dumps(self._flags()))
        files.write(self.home, {self._record.name: files.Content(json.dumps(inputs).encode())})
        names = json.dumps(list(inputs))
        files.write(self._lists, {f"{_digest(names)}.json": files.Content(names.encode())})
        for unused in _by_use(self._lists)[:-_KEPT_LISTS]:
            unused.unlink()
        for unused in _by_use(result.parent)[:-_KEPT_RESULTS]:
            shutil.rmtree(unused)
        return result


def prepare(linux: Linux, compiler: building.Compiler, config: str) -> Headers:
    """For allnoconfig with the settings in `config`, all of which must take effect."""
    kbuild = _Kbuild(linux, compiler, config)
    with _ONE_THREAD, cache.writing_to(kbuild.home), closing(files.Lock(kbuild.home).take()):
        if not (result := kbuild.find()):
            programs.require(_TOOLS)
            _require_compiler(linux, compiler)
            ui.step(f"Preparing the headers of Linux {linux.version}")
            kbuild.home.mkdir(exist_ok=True)
            result = kbuild.run()
        os.utime(result)
        return Headers(result, tuple(json.loads((result / "flags.json").read_text())))
