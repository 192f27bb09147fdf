# SPDX-License-Identifier: GPL-2.0-only
"""The kit for a machine under test: its scripts and static programs, as one tar file."""

import hashlib
import shutil
import tarfile
import tempfile
from collections.abc import Sequence
from pathlib import Path

from schedlab import files, layout, programs, ui
from schedlab.cache import cached
from schedlab.linux import patching, source
from schedlab.linux.patching import SeriesPatch
from schedlab.linux.project import DEFAULT_RELEASE, Project

from . import guest, suite
from .arch import Arch
from .jobs import SELFTEST_DIR, Program
from .kbuild import Build, Toolchain

DIRECTORY = "schedlab-kit"
SCRIPT = f"{DIRECTORY}/measure.sh"
SOURCES = layout.PROJECT / "kernel/kit"
TIME_SWITCH_PATCH = SOURCES / "time-switch.patch"

_KERNEL = SOURCES.parent
_FROM_GUEST = ("pipe_load", "count_timers", "wakeups", "fair_slices")
_SELFTESTS = (
    *("basic_test", "param_test_mm_cid", "mm_cid_test", "stale_tlb_test"),
    *("membarrier_test_single_thread", "membarrier_test_multi_thread"),
)
_SELFTEST_FOLDERS = (f"{SELFTEST_DIR}/rseq", f"{SELFTEST_DIR}/membarrier")
# The C library's copies may be too old for the selftests. These two work as they stand.
_HEADERS = ("include/uapi/linux/auxvec.h", "include/uapi/linux/membarrier.h")
_FROM_LINUX = (
    *("Makefile", "tools/include", *_HEADERS),
    *(*_SELFTEST_FOLDERS, f"{SELFTEST_DIR}/kselftest.h"),
)


def file_name(arch: Arch) -> str:
    return f"{DIRECTORY}-{arch.name}.tar.gz"


def _selftest_patches() -> list[SeriesPatch]:
    """Those of every series: the kit is the same for all kernels."""
    folders = (*_SELFTEST_FOLDERS, f"{SELFTEST_DIR}/tlb")
    patches = Project().patches(Project().all_series())
    paths = {path for path in patching.touched(patches) if path.startswith(folders)}
    return patching.restricted(patches, paths)


def _linux_files(cache: source.Cache) -> Path:
    """The whole source if it is unpacked already. Otherwise only the little that is needed."""

    def unpack(folder: Path) -> None:
        ui.step(f"Taking the selftests out of {cache.tarball}")
        source.unpack(cache.tarball, folder, _FROM_LINUX)

    whole = cache.directory / "base"
    return whole if whole.exists() else files.made_once(cache.directory / "kit-files", unpack)


def _of_default_release(cache: source.Cache) -> source.Cache:
    """Every kernel gets the selftests of one version."""
    is_default = source.release(_linux_files(cache)) == DEFAULT_RELEASE
    return cache if is_default else source.Cache(cache.root)


def _compile_selftests(arch: Arch, cache: source.Cache, scratch: Path) -> list[Path]:
    linux, tree = _linux_files(cache), scratch / "linux"
    for name in _FROM_LINUX:
        target = tree / name.replace("include/uapi", "usr/include")
        target.parent.mkdir(parents=True, exist_ok=True)
        (shutil.copytree if (linux / name).is_dir() else shutil.copy)(linux / name, target)
    files.write(tree, patching.result(tree, _selftest_patches()))

    build = Build(tree, tree, Toolchain(arch), jobs=1)
    harmless = (test.program for test in suite.TESTS if not test.shows_bug)
    known = {program.name: program for program in harmless if isinstance(program, Program)}
    return [known[name].compile(build, scratch) for name in _SELFTESTS]


def _compile_own(arch: Arch, scratch: Path) -> list[Path]:
    mains = sorted(_KERNEL.glob("kit/*.c")) + [_KERNEL / f"guest/{name}.c" for name in _FROM_GUEST]
    library = sorted([*_KERNEL.glob("guest/lib/*.c"), *_KERNEL.glob("kit/lib/*.c")])
    return guest.compile_programs(arch, scratch, mains, library, ["-Wextra", "-D_GNU_SOURCE="])


def _pack(target: Path, contents: dict[str, Path]) -> None:
    def anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo:
        member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
        # A board without a clock would find any other time to be in the future.
        member.mtime = 1
        member.mode = 0o644 if member.name.endswith("/about") else 0o755
        return member

    with tarfile.open(target, "w:gz", compresslevel=6) as tar:
        for name, path in contents.items():
            tar.add(path.resolve(), f"{DIRECTORY}/{name}", filter=anonymous)


def _digest(parts: Sequence[bytes]) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:12]


def measuring_sources() -> list[Path]:
    """Those that bear on the results."""
    sources = [
        *_KERNEL.glob("kit/**/*.[ch]"),
        *_KERNEL.glob("guest/lib/*.[ch]"),
        *(_KERNEL / f"guest/{name}.c" for name in _FROM_GUEST),
        *(SOURCES / name for name in ("measure.sh", "settings.sh")),
    ]
    return sorted(sources)


def build(arch: Arch, cache: source.Cache) -> Path:
    """Return the kit's tar file, which is made again only when something in it would change."""
    libc = guest.static_libc(arch)
    # Results are comparable if this is equal. The selftests have no bearing on them.
    compiler = programs.output([arch.gcc, "--version"])
    identity = _digest([compiler, *(path.read_bytes() for path in measuring_sources())])
    # This package has the compiler's flags.
    others = [*SOURCES.glob("*.sh"), *Path(__file__).parent.glob("*.py"), libc]
    key: list[str | bytes] = ["kit", identity, *(path.read_bytes() for path in sorted(others))]
    if cache.tarball != source.DEBIAN_TARBALL and cache.tarball.is_file():
        cache = _of_default_release(cache)
    with_selftests = cache.tarball.is_file()
    if with_selftests:
        key += [cache.directory.name, *(each.diff for each in _selftest_patches())]
    else:
        ui.warn(f"without {cache.tarball}, the kit lacks Linux's selftests; see --source")

    def make(target: Path) -> None:
        ui.step(f"Building the kit for {arch.name}")
        with tempfile.TemporaryDirectory() as name:
            scratch = Path(name)
            built = _compile_own(arch, scratch)
            built += _compile_selftests(arch, cache, scratch) if with_selftests else []
            (scratch / "about").write_text(f"{arch.name} {identity}\n")
            contents = {path.name: path for path in (*SOURCES.glob("*.sh"), scratch / "about")}
            _pack(target, contents | {f"bin/{path.name}": path for path in built})

    return cached(key, ".tar.gz", make)
