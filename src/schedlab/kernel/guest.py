# SPDX-License-Identifier: GPL-2.0-only
"""What goes into the guest and what comes out. guest/init.c is the other side."""

import os
import shutil
import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from elftools.common.exceptions import ELFError
from elftools.elf.elffile import ELFFile

from schedlab import programs
from schedlab.errors import BadInput

from .arch import Arch

_REPORT_HEADER = struct.Struct("<cI")


@dataclass(frozen=True)
class Job:
    program: Path  # on the host
    arguments: tuple[str, ...]
    timeout: float
    files: tuple[Path, ...] = ()  # further programs and modules that it needs


def path_inside(file: Path) -> str:
    return f"/bin/{file.name}"


class Report(Enum):
    BOOTED = b"B"
    STDOUT = b"O"
    STDERR = b"E"
    EXIT = b"X"
    DONE = b"D"


def take_reports(received: bytearray) -> Iterator[tuple[Report, bytes]]:
    """Remove and yield the reports that have arrived whole."""
    while len(received) >= _REPORT_HEADER.size:
        kind, length = _REPORT_HEADER.unpack_from(received)
        end = _REPORT_HEADER.size + length
        if len(received) < end:
            return
        payload = bytes(received[_REPORT_HEADER.size : end])
        del received[:end]
        yield Report(kind), payload


def static_libc(arch: Arch) -> Path:
    """Name whatever is missing to compile the guest's programs."""
    programs.require({arch.gcc: arch.package_of("gcc"), "ccache": "ccache"})
    libc = programs.output([arch.gcc, "-print-file-name=libc.a"])
    if not libc.startswith(b"/"):
        hint = f"On Debian: sudo apt-get install {arch.libc_package}"
        raise BadInput(f"{arch.gcc} has no static C library", hint)
    return Path(os.fsdecode(libc.rstrip()))


def _compile(arch: Arch, prefix: Path, sources: Sequence[Path], flags: Sequence[str]) -> list[Path]:
    """Apart from linking, since ccache keeps only objects."""
    prefix.parent.mkdir(parents=True, exist_ok=True)
    objects = [prefix.with_name(f"{prefix.name}-{source.stem}.o") for source in sources]
    for source, target in zip(sources, objects, strict=True):
        programs.output(["ccache", arch.gcc, "-O2", "-Wall", *flags, "-c", source, "-o", target])
    return objects


def _link(arch: Arch, program: Path, objects: Sequence[Path]) -> Path:
    programs.output([arch.gcc, "-static", "-pthread", "-s", *objects, "-lm", "-o", program])
    return program


def compile_program(
    arch: Arch, program: Path, sources: Sequence[Path], flags: Sequence[str] = ()
) -> Path:
    return _link(arch, program, _compile(arch, program, sources, flags))


def compile_programs(
    arch: Arch,
    directory: Path,
    mains: Sequence[Path],
    library: Sequence[Path],
    flags: Sequence[str],
) -> list[Path]:
    """A program named after each of `mains`. They share the library's objects."""
    shared = _compile(arch, directory / "lib", library, flags)
    own = _compile(arch, directory / "main", mains, flags)
    return [
        _link(arch, directory / main.stem, [start, *shared])
        for main, start in zip(mains, own, strict=True)
    ]


def check_program(path: Path, arch: Arch) -> None:
    """The guest has no loader and no shell, and could only say 'not found'."""
    hint = f"Build it with: {arch.gcc} -static"
    with path.open("rb") as file:
        try:
            program = ELFFile(file)
            is_dynamic = any(program.iter_segments("PT_INTERP"))
        except ELFError:
            raise BadInput(f"{path} is not an ELF program", hint) from None
    if program["e_machine"] != arch.elf_machine:
        raise BadInput(f"{path} is not a program for {arch.name}", hint)
    if is_dynamic:
        raise BadInput(f"{path} is linked dynamically", hint)


def write_initramfs(archive: Path, init: Path, jobs: Sequence[Job]) -> None:
    root = archive.with_suffix(".d")
    shutil.rmtree(root, ignore_errors=True)
    (root / "bin").mkdir(parents=True)
    needed = (file for job in jobs for file in (job.program, *job.files))
    installed = {init: "init"} | {file: path_inside(file).lstrip("/") for file in needed}
    for program, name in installed.items():
        shutil.copyfile(program, root / name)
        (root / name).chmod(0o755)

    fields = []
    for job in jobs:
        fields += [str(1 + len(job.arguments)), path_inside(job.program), *job.arguments]
    (root / "jobs").write_bytes(b"".join(os.fsencode(field) + b"\0" for field in fields))

    # The same jobs give the same archive, or a counted run would not repeat exactly.
    names = ("bin", "jobs", *installed.values())
    for name in names:
        os.utime(root / name, (0, 0))
    cpio = ["cpio", "--create", "--null", "--format=newc", "--owner=0:0", "--reproducible"]
    listing = b"".join(os.fsencode(name) + b"\0" for name in names)
    archive.write_bytes(programs.output(cpio, cwd=root, stdin=listing))
    shutil.rmtree(root)
