# SPDX-License-Identifier: GPL-2.0-only
"""Recording traces in a guest, with the recorder of `schedlab record`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from . import qemu
from .jobs import JobMaker, OwnProgram, Word, prepared
from .kbuild import Build
from .outcome import Stage
from .workspace import Workspace

_RECORDER = OwnProgram("record", library="sim/record")


@dataclass(frozen=True)
class Recording:
    trace: bytes
    output: bytes  # of the program
    summary: dict[str, Any]  # see guest/record.c

    @staticmethod
    def of(job: Stage) -> "Recording":
        trace, newline, _ = bytes(job.stdout).rstrip().rpartition(b"\n")
        return Recording(trace + newline, bytes(job.stderr), job.last_object())


def command(program: Sequence[Word], *, hrtick: bool, buffer_mb: int | None = None) -> list[Word]:
    """Without `hrtick`, the kernel keeps its own default."""
    recorded = (_RECORDER, str(buffer_mb or "auto"), *program)
    return list(prepared(recorded, *(["--hrtick"] if hrtick else [])))


def record(
    workspace: Workspace,
    build: Build,
    machine: qemu.Machine,
    commands: Sequence[Sequence[Word]],
    timeout: float,
) -> list[Recording]:
    """One boot for all of the commands."""
    build.compile()
    maker = JobMaker(build)
    jobs = [maker.job(each, timeout) for each in commands]
    return [Recording.of(each) for each in workspace.run_jobs(build, machine, jobs)]
