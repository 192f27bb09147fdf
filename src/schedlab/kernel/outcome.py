# SPDX-License-Identifier: GPL-2.0-only
"""Judging a boot from the guest's reports and the kernel's console."""

import json
import re
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from schedlab import programs

from .guest import Report

KSFT_SKIP = 4
_NEXT_JOB = re.compile(r"^.*schedlab: next job\n", re.M)
_PANIC = re.compile(r"Kernel panic|Oops|Internal error:|kernel BUG at|Unable to handle kernel")
_WARNING = re.compile(
    r"\bWARNING:|\bBUG:|\bUBSAN:|\bODEBUG:|\bINFO: (?:task|rcu_|trying|possible)|cut here"
    r"|detected (?:expedited )?stall"
)
# Machine check, bad page, oops, warning, soft lockup. Test modules set other, harmless bits.
_BAD_TAINTS = sum(1 << bit for bit in (4, 5, 7, 9, 14))


class Status(StrEnum):
    PASS = "pass"
    SKIP = "skip"
    FAIL = "fail"
    FAIL_ON_STOCK_TOO = "fails-on-stock-too"
    WARNING = "warning"
    PANIC = "panic"
    HANG = "hang"
    NOT_RUN = "not-run"


KERNEL_FAULTS = (Status.WARNING, Status.PANIC, Status.HANG)


@dataclass
class Stage:
    """The boot, or one job."""

    stdout: bytearray = field(default_factory=bytearray)
    stderr: bytearray = field(default_factory=bytearray)
    exit_code: int | None = None

    def last_object(self) -> dict[str, Any]:
        """The line of JSON that the guest's own programs end with."""
        found: dict[str, Any] = json.loads(self.stdout.rstrip().rpartition(b"\n")[2])
        del found["format_version"]
        return found


@dataclass
class Transcript:
    """All that one run of QEMU produced. Stage 0 is the boot, and stage N is job N."""

    stages: list[Stage]
    current: int = 0
    release: str = ""
    online_cpus: int = 0
    taint: int | None = None
    timed_out: bool = False
    console: str = ""

    def record(self, kind: Report, payload: bytes) -> None:
        match kind:
            case Report.BOOTED:
                release, _, cpus = payload.decode().rpartition(" ")
                self.release, self.online_cpus = release, int(cpus)
                self._end_stage(0)
            case Report.STDOUT:
                self.stages[self.current].stdout += payload
            case Report.STDERR:
                self.stages[self.current].stderr += payload
            case Report.EXIT:
                self._end_stage(payload[0])
            case Report.DONE:
                self.taint = int(payload)

    def _end_stage(self, exit_code: int) -> None:
        self.stages[self.current].exit_code = exit_code
        self.current += 1


@dataclass(frozen=True)
class Outcome:
    status: Status
    stage: Stage
    console: str = ""  # for a warning, panic or hang: the part that shows it

    @property
    def evidence(self) -> str:
        return self.console or programs.tail(self.stage.stderr.decode(errors="replace"))


def judge(transcript: Transcript) -> list[Outcome]:
    """One outcome for each stage. The last one to start also answers for the power-off."""
    last = min(transcript.current, len(transcript.stages) - 1)
    consoles = _NEXT_JOB.split(transcript.console, maxsplit=last) if last else [transcript.console]
    # Lost markers must not hide a message, so any text belongs to some stage.
    consoles += [""] * (last + 1 - len(consoles))
    outcomes = [_judge_stage(*pair) for pair in zip(transcript.stages, consoles, strict=False)]

    ending = _judge_ending(transcript, outcomes)
    if ending:
        excerpt = outcomes[last].console or programs.tail(transcript.console)
        outcomes[last] = Outcome(ending, outcomes[last].stage, excerpt)
    return outcomes + [Outcome(Status.NOT_RUN, stage) for stage in transcript.stages[last + 1 :]]


def _judge_stage(stage: Stage, console: str) -> Outcome:
    for status, pattern in ((Status.PANIC, _PANIC), (Status.WARNING, _WARNING)):
        if pattern.search(console):
            return Outcome(status, stage, _excerpt(console))
    by_code: dict[int | None, Status] = {0: Status.PASS, KSFT_SKIP: Status.SKIP}
    return Outcome(by_code.get(stage.exit_code, Status.FAIL), stage)


def _judge_ending(transcript: Transcript, outcomes: list[Outcome]) -> Status | None:
    """QEMU exits with 0 after a crash too, so only the guest's last report shows a clean end."""
    if outcomes[-1].status is Status.PANIC:
        return None
    if transcript.timed_out:
        return Status.HANG
    if transcript.taint is None:
        return Status.PANIC
    if transcript.taint & _BAD_TAINTS and not any(outcome.console for outcome in outcomes):
        return Status.WARNING
    return None


def _excerpt(console: str) -> str:
    """The start of the first complaint, and the end of the log."""
    lines = console.splitlines()
    first = next(i for i, line in enumerate(lines) if _PANIC.search(line) or _WARNING.search(line))
    lines = lines[first:]
    if len(lines) > 2 * programs.TAIL_LINES:
        lines[programs.TAIL_LINES : -programs.TAIL_LINES] = ["..."]
    return "\n".join(lines)
