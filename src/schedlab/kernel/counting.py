# SPDX-License-Identifier: GPL-2.0-only
"""Running the pipe loads on one CPU whose clock counts instructions."""

import json
from collections.abc import Sequence
from dataclasses import replace

from schedlab import ui
from schedlab.errors import CommandError

from . import guest, outcome, qemu
from .counts import Row
from .jobs import JobMaker, OwnProgram, prepared
from .kbuild import Toolchain
from .outcome import Outcome, Status
from .project import label
from .workspace import Workspace, guest_directory

ALL = "all"
_TIMEOUT = 900
_PING_PONG = (OwnProgram("pipe_load"), "ping-pong", "20000")
# Two groups of 8 senders and 8 receivers, with hackbench's message size.
_GROUPS = (OwnProgram("count_timers"), OwnProgram("pipe_load"), "groups", "2", "8", "1000", "100")


def choose_kernels(chosen: Workspace, names: Sequence[str], series_given: bool) -> list[Workspace]:
    """The named kernels as they are committed, then the one that the options describe, if any."""
    project = replace(chosen.project, change=None)
    described = series_given or chosen.user_tree or chosen.project.change or chosen.linux_patches
    if names:
        wanted = [project.select(None if name == ALL else name) for name in names]
    elif described:
        wanted = [()]
    else:
        wanted = [(), *((name,) for name in project.all_series()), project.all_series()]
    kernels = [Workspace(project, chosen.cache, series) for series in dict.fromkeys(wanted)]
    return [*kernels, chosen] if described and chosen not in kernels else kernels


def _name(kernel: Workspace) -> str:
    if kernel.user_tree:
        return str(kernel.user_tree)
    changed = kernel.project.change or kernel.linux_patches
    return label(kernel.series) + (" (patched)" if changed else "")


def measure(kernel: Workspace, toolchain: Toolchain, jobs: int, machine: qemu.Machine) -> list[Row]:
    """One boot gives a row with the hrtick off and one with it on."""
    # The instructions are counted first, before any probe has touched the kernel.
    commands = [
        prepared(load, option)
        for load in (_PING_PONG, _GROUPS)
        for option in ("--no-hrtick", "--hrtick")
    ]

    def show_progress(stage: int, kind: guest.Report, _: bytes) -> None:
        if kind in (guest.Report.BOOTED, guest.Report.EXIT) and stage < len(commands):
            ui.progress(f"[{stage + 1}/{len(commands)}] {_name(kernel)}")

    with kernel.build(toolchain, debug=False, jobs=jobs) as build:
        build.compile()
        maker = JobMaker(build)
        guest_jobs = [maker.job(command, _TIMEOUT) for command in commands]
        outcomes = outcome.judge(kernel.boot(build, machine, guest_jobs, show_progress))
    for each in outcomes:
        if each.status is not Status.PASS:
            problem = f"{each.status} while counting {_name(kernel)}; see {guest_directory(build)}"
            raise CommandError(problem, each.evidence)
    trips_off, trips_on, timers_off, timers_on = map(_last_object, outcomes[1:])
    return [
        Row(_name(kernel), hrtick=False, ping_pong=trips_off, groups=timers_off),
        Row(_name(kernel), hrtick=True, ping_pong=trips_on, groups=timers_on),
    ]


def _last_object(job: Outcome) -> dict[str, int]:
    found: dict[str, int] = json.loads(job.stage.stdout.splitlines()[-1])
    del found["format_version"]
    return found
