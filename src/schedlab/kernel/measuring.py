# SPDX-License-Identifier: GPL-2.0-only
"""`measure`: run the kit on this machine, or in guests of the stock and the patched kernel."""

import platform
import shutil
import subprocess
import sys
import tempfile
import time
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from schedlab import outputs, programs, reports, ui
from schedlab.documents import FORMAT_VERSION, Fields
from schedlab.errors import BadInput, CommandError
from schedlab.linux.project import STOCK, Project
from schedlab.options import choice, refuse
from schedlab.reports import Side

from . import busybox, guest, kit, outcome, qemu
from .arch import ARCHES, HOST
from .chosen import Reply, chosen_build, chosen_kit, chosen_machine, stock_and_patched
from .kbuild import Build
from .measure_results import MeasureResults
from .workspace import Workspace, guest_directory

PARTS = (
    *("tests", "switch", "hackbench", "timers", "threads"),
    *("pgbench", "madvise", "wakeups", "slices", "run", "counters"),
)
_TIMEOUT = 3600
_KERNEL_OPTIONS = (
    *("boots", "time_switch", "append"),
    *("tree", "linux", "patch", "linux_patch", "against"),
)

# What a user does on a machine with nothing but busybox. $0 is the kit's tar file.
_IN_GUEST = f"""\
export PATH=/bin && /bin/busybox --install -s /bin && cd /tmp && tar -xzf "$0" &&
exec sh {kit.SCRIPT} --json "$@"
"""


def script_arguments(options: Namespace) -> list[str]:
    for part in options.parts:
        choice("part", part, PARTS)
    if "run" in options.parts and not options.run_program:
        raise BadInput("the part run needs --run PROGRAM")
    words = [
        f"--{name.replace('_', '-')}" for name in ("quick", "keep_governor") if vars(options)[name]
    ]
    for name in ("samples", "cpu", "platform"):
        words += [] if vars(options)[name] is None else [f"--{name}={vars(options)[name]}"]
    return [*words, *options.parts]


def _report(sides: Sequence[Side]) -> tuple[dict[str, object], str]:
    """What `schedlab compare` prints for them, as JSON and as text."""
    kind = MeasureResults()
    report = kind.compare(*sides) if len(sides) == 2 else kind.show(*sides)
    document = {"format_version": FORMAT_VERSION} | reports.as_json(kind, sides, report)
    return document, reports.plain(report)


def _run_script(command: Sequence[str | Path]) -> tuple[int, bytes]:
    """Whatever stops this process, the script gets the time to put its settings back."""
    with subprocess.Popen(command, stdout=subprocess.PIPE) as script:
        try:
            output = script.communicate()[0]
        finally:
            script.terminate()
            script.wait()
    return script.returncode, output


def _running_project() -> Project:
    """With the series for the running kernel, if its version has any."""
    release = ".".join(platform.release().split(".")[:2])
    return Project(release=release) if release in Project().releases() else Project()


def _measure_here(options: Namespace) -> Reply:
    refuse(options, ("busybox", "debug"), "needs --qemu")
    refuse(options, _KERNEL_OPTIONS, "needs --qemu or --host")
    if options.extras:
        raise BadInput("--with needs --qemu")
    if not ARCHES[options.arch].native:
        raise BadInput(f"--arch: this machine is {HOST.name}", "To emulate another, add --qemu.")
    arguments = script_arguments(options)
    if options.series:
        arguments.append(f"--series={','.join(_running_project().select(options.series)) or STOCK}")
    if options.run_program:
        arguments.append(f"--run={options.run_program}")
    if options.output:
        arguments.append(f"--output={options.output}")

    archive = chosen_kit(options, ARCHES[options.arch])
    with tempfile.TemporaryDirectory() as scratch:
        programs.output(["tar", "-xzf", archive, "-C", scratch])
        code, output = _run_script(["sh", Path(scratch) / kit.SCRIPT, *arguments])
    if not output:
        kind = BadInput if code == BadInput.exit_code else CommandError
        raise kind("the measurement did not finish")
    path = Path(output.decode(errors="surrogateescape").removesuffix("\n"))
    ui.say(f"The result is in {path}")
    result = Fields.read(path)
    return Reply(result.document, _report([[result]])[1], code)


def kit_job(archive: Path, shell: Path, arguments: Sequence[str], timeout: float) -> guest.Job:
    words = ("sh", "-c", _IN_GUEST, guest.path_inside(archive), *arguments)
    return guest.Job(shell, words, timeout, (archive,))


def boot_and_measure(
    kernel: Workspace, build: Build, machine: qemu.Machine, job: guest.Job
) -> tuple[bytes, bool]:
    """Return the result file, and whether all in it passed."""

    def pass_progress_on(_: int, kind: guest.Report, payload: bytes) -> None:
        if kind is guest.Report.STDERR:
            sys.stderr.buffer.write(payload)
            sys.stderr.flush()

    outcomes = outcome.judge(kernel.boot(build, machine, [job], pass_progress_on))
    for each in outcomes:
        if each.status in outcome.KERNEL_FAULTS:
            problem = f"{each.status} in the guest; see {guest_directory(build)}"
            raise CommandError(problem, each.console)
    script = outcomes[-1].stage
    if not script.stdout:
        raise CommandError("the measurement did not finish in the guest")
    return bytes(script.stdout), not script.exit_code


def _results_directory(options: Namespace) -> Path:
    stamp = time.strftime("%Y%m%d-%H%M%S", time.gmtime())
    path: Path = options.output or Path(f"measurements/qemu-{options.arch}-{stamp}")
    if path.exists() and not (path.is_dir() and not any(path.iterdir())):
        raise BadInput(f"--output: {path} exists already", "Name a new or empty directory.")
    path.mkdir(parents=True, exist_ok=True)
    return path


def _measure_in_guests(options: Namespace) -> Reply:
    kernels, machine = stock_and_patched(options), chosen_machine(options)
    arguments, emulated = script_arguments(options), machine.accelerator != "kvm"
    if options.run_program:
        raise BadInput("--run does not go with --qemu", "To run a program there: kernel boot")
    if options.platform:
        raise BadInput("--platform: with --qemu, it follows from --accel")
    if options.cpu not in (None, *map(str, range(machine.cpus))):
        raise BadInput(f"--cpu: the guest has CPUs 0 to {machine.cpus - 1}")
    # Longer runs would only make better times, and those of emulation are withheld.
    arguments += ["--platform=emulation", "--quick"] if emulated else ["--platform=virtual"]
    shell = options.busybox or busybox.find(machine.arch, options.cache)
    guest.check_program(shell, machine.arch)
    directory = _results_directory(options)

    passed, sides = True, {side: list[Fields]() for side in kernels}
    with tempfile.TemporaryDirectory() as scratch:
        # It answers only to this name.
        shell = Path(shutil.copy(shell, Path(scratch) / "busybox"))
        archive = chosen_kit(options, machine.arch)
        # In turn, so that a drift of the host falls on both sides.
        for boot in range(1, (options.boots or 1) + 1):
            for side, kernel in kernels.items():
                series = f"--series={kernel.label.replace('+', ',')}"
                job = kit_job(archive, shell, [series, *arguments], options.timeout or _TIMEOUT)
                with chosen_build(kernel, options) as build:
                    build.compile()
                    result, ok = boot_and_measure(kernel, build, machine, job)
                path = directory / side / f"boot-{boot}.json"
                path.parent.mkdir(exist_ok=True)
                outputs.save("--output", path, result)
                sides[side].append(Fields.read(path))
                passed &= ok

    ui.say(f"The results are in {directory}")
    data = {"output": str(directory), "verdict": "pass" if passed else "fail"}
    comparison, text = _report(list(sides.values()))
    return Reply(data | {"comparison": comparison}, text, int(not passed))


def measure(options: Namespace) -> Reply:
    return _measure_in_guests(options) if options.qemu else _measure_here(options)
