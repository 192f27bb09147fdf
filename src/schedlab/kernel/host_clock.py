# SPDX-License-Identifier: GPL-2.0-only
"""Telling an emulated x86 guest the rate of its TSC, which is the host's.

Left to itself, the kernel times the TSC against the PIT. On a loaded host it can be wrong thirty
times over, and then its clock races and it reports stalls that never happened.
"""

import functools
import tempfile
from pathlib import Path

from schedlab import layout, programs

from . import guest
from .arch import X86_64

_HZ = 250  # as in configs/common.config


@functools.cache
def boot_arguments() -> tuple[str, ...]:
    if not X86_64.native:
        return ()
    source = layout.PROJECT / "kernel/host/tsc_khz.c"
    with tempfile.TemporaryDirectory() as directory:
        program = guest.compile_program(X86_64, Path(directory) / "tsc_khz", [source])
        khz = int(programs.output([program]))
    # With lpj, the other CPUs do not time their delay loops either, which takes seconds each.
    return (f"tsc_early_khz={khz}", f"lpj={khz * 1000 // _HZ}")
