# SPDX-License-Identifier: GPL-2.0-only
"""What the timer queue's benchmarks take from outside src/: Boost and a capture."""

from pathlib import Path

from schedlab import cache, layout, programs
from schedlab.errors import CommandError
from schedlab.sources import Tree

from . import linking
from .compilers import Compiler

_BOOST_PROBE = b"""\
#if !__has_include(<boost/intrusive/set.hpp>) || !__has_include(<new>)
#error
#endif
"""
_TRACE = layout.TRACES / "pipe-counted-time.txt.zst"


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
