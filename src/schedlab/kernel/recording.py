# SPDX-License-Identifier: GPL-2.0-only
"""Recording traces in a guest, with the recorder of `schedlab record`."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from schedlab.errors import CommandError

from . import outcome, qemu
from .jobs import JobMaker, OwnProgram, Word, prepared
from .kbuild import Build
from .outcome import Outcome, Status
from .project import label
from .workspace import Workspace, guest_directory

_RECORDER = OwnProgram("record", library="sim/record")


@dataclass(frozen=True)
class Recording:
    trace: bytes
    output: bytes  # of the program
    summary: dict[str, Any]  # see guest/record.c

    @staticmethod
    def of(job: Outcome) -> "Recording":
        trace, newline, line = bytes(job.stage.stdout).rstrip().rpartition(b"\n")
        summary = json.loads(line)
        del summary["format_version"]
        return Recording(trace + newline, bytes(job.stage.stderr), summary)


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
    outcomes = outcome.judge(workspace.boot(build, machine, jobs, lambda *_: None))
    for each in outcomes:
        if each.status is not Status.PASS:
            where = f"{label(workspace.series)}; see {guest_directory(build)}"
            raise CommandError(f"{each.status} while recording on {where}", each.evidence)
    return [Recording.of(each) for each in outcomes[1:]]
