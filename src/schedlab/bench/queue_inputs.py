# SPDX-License-Identifier: GPL-2.0-only
"""What the timer queue's benchmarks take from outside src/: Linux's files, Boost and a capture."""

from contextlib import suppress
from pathlib import Path

from schedlab import cache, layout, programs, ui
from schedlab.errors import CommandError
from schedlab.linux import source
from schedlab.sources import Tree

from . import linking
from .compilers import Compiler

_LINUX_HEADERS = ("rbtree", "rbtree_augmented", "rbtree_types", "timerqueue", "timerqueue_types")
_LINUX_FILES = (
    "lib/rbtree.c",
    "lib/timerqueue.c",
    *(f"include/linux/{n}.h" for n in _LINUX_HEADERS),
)
_BOOST_PROBE = b"""\
#if !__has_include(<boost/intrusive/set.hpp>) || !__has_include(<new>)
#error
#endif
"""
_TRACE = layout.TRACES / "pipe-counted-time.txt.zst"


def linux_files() -> Path | None:
    """A folder with Linux 6.12's timer queue, as it is, if Debian's source is installed."""
    if not source.DEBIAN_TARBALL.exists():
        return None
    status = source.DEBIAN_TARBALL.stat()
    folder = cache.home() / f"timerqueue-{status.st_size}-{status.st_mtime_ns}"
    if not folder.exists():
        ui.progress("Unpacking Linux's timer queue")
        with cache.workshop() as scratch:
            (draft := scratch / "linux").mkdir()
            source.unpack(source.DEBIAN_TARBALL, draft, _LINUX_FILES)
            with suppress(OSError):  # Another command may have been quicker.
                draft.rename(folder)
    return folder


def has_boost(compiler: Compiler) -> bool:
    command = [compiler.command, *compiler.target_flags, "-xc++", "-E", "-"]
    try:
        programs.output(command, stdin=_BOOST_PROBE)
    except CommandError:
        return False
    return True


def capture(compiler: Compiler) -> Path:
    """An object with what a bundled trace does to each CPU's queue."""
    converter = layout.LIBEXEC / "bench-capture"

    def convert(output: Path) -> None:
        output.write_bytes(programs.output([converter, _TRACE]))

    table = cache.cached([converter.read_bytes(), _TRACE.read_bytes()], ".c", convert)
    sources = linking.group(compiler, [table], [layout.PROJECT / "bench/queue"], [])
    return linking.compile_all(Tree(), compiler, [sources])[0]
