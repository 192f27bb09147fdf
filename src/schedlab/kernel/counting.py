# SPDX-License-Identifier: GPL-2.0-only
"""Running the pipe loads on one CPU whose clock counts instructions."""

from collections.abc import Sequence
from dataclasses import replace

from . import qemu
from .counts import Row
from .flavours import PLAIN
from .jobs import JobMaker, OwnProgram, prepared
from .kbuild import Toolchain
from .workspace import Workspace

_TIMEOUT = 900
_PING_PONG = (OwnProgram("pipe_load"), "ping-pong", "20000")
# Two groups of 8 senders and 8 receivers, with hackbench's message size.
_GROUPS = (OwnProgram("count_timers"), OwnProgram("pipe_load"), "groups", "2", "8", "1000", "100")


def choose_kernels(chosen: Workspace, names: Sequence[str], series_given: bool) -> list[Workspace]:
    """The named kernels as they are committed, then the one that the options describe, if any."""
    project = chosen.project
    described = series_given or chosen.is_edited
    if names:
        wanted = [project.select(each) for each in names]
    elif described:
        return list(dict.fromkeys([chosen.baseline, chosen]))
    else:
        wanted = [
            (),
            *map(project.select, project.all_series()),
            project.all_series(),
        ]
    kernels = [replace(chosen.stock, series=series) for series in dict.fromkeys(wanted)]
    sides = [chosen.baseline, chosen] if chosen.baseline.is_base else [chosen]
    return list(dict.fromkeys(kernels + sides if described else kernels))


def name(kernel: Workspace) -> str:
    is_patched = kernel.project.change or kernel.patch or kernel.linux_patches
    return kernel.label + (" (patched)" if is_patched and not kernel.is_base else "")


def measure(kernel: Workspace, toolchain: Toolchain, jobs: int, machine: qemu.Machine) -> list[Row]:
    """One boot gives a row with the hrtick off and one with it on."""
    # The instructions are counted first, before any probe has touched the kernel.
    commands = [
        prepared(load, option)
        for load in (_PING_PONG, _GROUPS)
        for option in ("--no-hrtick", "--hrtick")
    ]
    show_progress = qemu.show_progress([name(kernel)] * len(commands))
    with kernel.build(toolchain, PLAIN, jobs) as build:
        build.compile()
        maker = JobMaker(build)
        guest_jobs = [maker.job(command, _TIMEOUT) for command in commands]
        stages = kernel.run_jobs(build, machine, guest_jobs, show_progress)
    trips_off, trips_on, timers_off, timers_on = (each.last_object() for each in stages)
    return [
        Row(name(kernel), hrtick=False, ping_pong=trips_off, groups=timers_off),
        Row(name(kernel), hrtick=True, ping_pong=trips_on, groups=timers_on),
    ]
