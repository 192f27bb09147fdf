# SPDX-License-Identifier: GPL-2.0-only
"""Running a kernel in QEMU, with no network and always with a time-out."""

import os
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from schedlab import programs, ui
from schedlab.errors import BadInput, CommandError

from . import guest, host_clock
from .arch import X86_64, Arch
from .outcome import Stage, Transcript

ACCELERATORS = {"tcg": "tcg,thread=multi", "tcg-single": "tcg,thread=single", "kvm": "kvm"}
# One instruction is one nanosecond, and nothing comes from the host: on one CPU, a run repeats.
COUNTING = "icount"
_COUNTING_OPTIONS = (
    *("-accel", "tcg", "-icount", "shift=0,sleep=off"),
    *("-rtc", "base=2024-01-01,clock=vm", "-seed", "1"),
    # Or another thread of QEMU takes each report, and the guest spins for as long as that needs.
    *("-global", "virtio-serial-pci.ioeventfd=off"),
)
CONSOLE_LOG = "console.log"
_POLL_SECONDS = 0.05

# Multi-threaded emulation of x86 can run a stale breakpoint when one CPU patches code that
# another is executing. So the kernel boots on one CPU and init starts the rest, and the trace
# events that tests need are switched on during that boot.
_BOOT_ARGUMENTS = ("maxcpus=1", "panic=-1", "oops=panic", "printk.devkmsg=on", "loglevel=7")

# Called with each report, and the number of the stage that it belongs to.
Listener = Callable[[int, guest.Report, bytes], None]


def ignore(*_: object) -> None:
    """The listener of a quiet run."""


def show_progress(names: Sequence[str]) -> Listener:
    """The listener that names each job as it starts."""

    def listen(stage: int, kind: guest.Report, _: bytes) -> None:
        if kind in (guest.Report.BOOTED, guest.Report.EXIT) and stage < len(names):
            ui.progress(f"[{stage + 1}/{len(names)}] {names[stage]}")

    return listen


@dataclass(frozen=True)
class Machine:
    arch: Arch
    cpus: int = 8
    accelerator: str = "tcg"
    boot_timeout: float = 300
    gdb_socket: Path | None = None
    isolated: bool = False  # CPUs are pairs of siblings, and only the first keeps its tick
    parameters: str = ""  # the user's, for the kernel's command line

    def require(self) -> None:
        if self.cpus > self.arch.max_cpus:
            raise BadInput(f"--cpus: a guest on {self.arch.name} has at most {self.arch.max_cpus}")
        if self.isolated and self.cpus % 2:
            raise BadInput("--cpus: with isolation they come in pairs, so give an even number")
        if self.accelerator == "kvm" and not self.arch.native:
            raise BadInput(f"--accel kvm: this host is not {self.arch.name}")
        if self.accelerator == "kvm" and not os.access("/dev/kvm", os.R_OK | os.W_OK):
            raise BadInput("--accel kvm: cannot open /dev/kvm", "Join the group kvm, or emulate.")
        programs.require({self.arch.qemu: self.arch.qemu_package, "cpio": "cpio"})
        guest.static_libc(self.arch)

    def _accelerator_options(self) -> Sequence[str]:
        if self.accelerator == COUNTING:
            return _COUNTING_OPTIONS
        return ("-accel", ACCELERATORS[self.accelerator])

    def command(self, image: Path, trace_events: Sequence[str]) -> list[str]:
        """The command line, to be run in the directory of the run's files."""
        boot_arguments = [f"console={self.arch.console}", *_BOOT_ARGUMENTS]
        if trace_events:
            boot_arguments.append(f"trace_event={','.join(trace_events)}")
        if self.accelerator != "kvm":
            boot_arguments += self.arch.emulation_arguments
        if self.arch is X86_64 and self.accelerator not in ("kvm", COUNTING):
            boot_arguments += host_clock.boot_arguments()
        cpu, smp = "host" if self.accelerator == "kvm" else self.arch.cpu, str(self.cpus)
        if self.isolated:
            boot_arguments.append(f"nohz_full=1-{self.cpus - 1}")
            smp += ",threads=2"
            cpu += self.arch.sibling_options if self.accelerator != "kvm" else ""
        boot_arguments += [self.parameters] if self.parameters else []
        command = [
            self.arch.qemu,
            *("-nodefaults", "-nic", "none", "-display", "none", "-no-reboot"),
            *self._accelerator_options(),
            *("-machine", self.arch.machine, "-cpu", cpu, "-smp", smp, "-m", "1G"),
            *("-serial", f"file:{CONSOLE_LOG}", "-chardev", "file,id=reports,path=reports"),
            *("-device", self.arch.serial_bus, "-device", "virtserialport,chardev=reports"),
            *("-kernel", str(image), "-initrd", "initramfs", "-append", " ".join(boot_arguments)),
        ]
        if self.gdb_socket:
            path = str(self.gdb_socket).replace(",", ",,")
            command += ["-S", "-gdb", f"unix:{path},server=on,wait=off"]
        return command


def run(
    command: Sequence[str], directory: Path, timeouts: Sequence[float], listener: Listener
) -> Transcript:
    """Run QEMU once. `timeouts` has one entry for the boot and one for each job."""
    transcript = Transcript([Stage() for _ in timeouts])
    console, reports, errors = (directory / name for name in (CONSOLE_LOG, "reports", "qemu.log"))
    for path in (console, reports):
        path.write_bytes(b"")
    with (
        errors.open("wb") as log,
        subprocess.Popen(
            command, cwd=directory, stdin=subprocess.DEVNULL, stdout=log, stderr=log
        ) as process,
    ):
        try:
            _follow(process, reports, timeouts, transcript, listener)
        finally:
            process.kill()
    ui.progress("")
    if process.returncode and not transcript.timed_out:
        problem = f"{command[0]} failed with status {process.returncode}"
        raise CommandError(problem, programs.tail(errors.read_text(errors="replace")))
    transcript.console = console.read_text(errors="replace")
    return transcript


def _follow(
    process: subprocess.Popen[bytes],
    reports: Path,
    timeouts: Sequence[float],
    transcript: Transcript,
    listener: Listener,
) -> None:
    limits = [*timeouts, timeouts[0]]  # powering off may take as long as booting
    received = bytearray()
    started = time.monotonic()
    with reports.open("rb") as file:
        while True:
            ended = process.poll() is not None
            received += file.read()
            for kind, payload in guest.take_reports(received):
                stage = transcript.current
                transcript.record(kind, payload)
                listener(stage, kind, payload)
                if transcript.current != stage:
                    started = time.monotonic()
            if ended:
                return
            if time.monotonic() - started > limits[transcript.current]:
                transcript.timed_out = True
                return
            time.sleep(_POLL_SECONDS)
