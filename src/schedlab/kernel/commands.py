# SPDX-License-Identifier: GPL-2.0-only
"""The subcommands. Each returns what to print, as JSON or as text, and its exit code."""

import sys
import tempfile
from argparse import Namespace
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

from schedlab import files, ui
from schedlab.errors import BadInput
from schedlab.layout import is_checkout
from schedlab.linux import source
from schedlab.linux.project import ALL, Project

from . import (
    counting,
    counts,
    export,
    guest,
    matrix,
    models,
    outcome,
    qemu,
    results,
    suite,
    usertree,
)
from .arch import ARCHES
from .chosen import (
    Reply,
    chosen_build,
    chosen_flavour,
    chosen_machine,
    chosen_tarball,
    chosen_toolchain,
    chosen_workspace,
    unchecked,
)
from .outcome import Status
from .testrun import TestRun
from .workspace import Workspace, guest_directory

INCOMPLETE = 3
_PROGRAM_TIMEOUT = 600
_GDB_TIMEOUT = 3600


def _kernel(workspace: Workspace, options: Namespace) -> dict[str, object]:
    on_top = [each.name for each in workspace.linux_patches]
    return {
        "version": workspace.linux.version,
        "series": workspace.series,
        "linux_patches": on_top,
        "arch": options.arch,
        "cc": options.cc,
        "unchecked": unchecked(workspace),
    }


def _flavour(options: Namespace) -> dict[str, object]:
    return {"debug": options.debug, "with": chosen_flavour(options).extras}


def _guest(options: Namespace) -> dict[str, object]:
    return _flavour(options) | {"cpus": options.cpus, "accel": options.accel}


def _verdict(data: dict[str, object], found: Sequence[results.Result]) -> Reply:
    if not results.passed(found):
        verdict, colour, exit_code = "fail", ui.RED, 1
    elif data["unchecked"]:
        verdict, colour, exit_code = "incomplete", ui.YELLOW, INCOMPLETE
    else:
        verdict, colour, exit_code = "pass", ui.GREEN, 0
    lacking = ", on a kernel that lacks the edits of the models" if data["unchecked"] else ""
    ui.say(f"{ui.paint(verdict.upper(), colour)}: {results.summary(found)}{lacking}")
    tests = [results.as_json(result) for result in found]
    return Reply(data | {"verdict": verdict, "tests": tests}, results.ktap(found), exit_code)


def apply(options: Namespace) -> Reply:
    if options.tree and (options.patch or options.linux_patch):
        option = "--patch" if options.patch else "--linux-patch"
        raise BadInput(f"{option} is for one command, and would stay in your tree", "Use git am.")
    workspace = chosen_workspace(options, series_on_tree=ALL)
    if options.tree:
        usertree.apply(workspace.project, options.tree, workspace.series)
    with nullcontext(options.tree) if options.tree else workspace.tree() as tree:
        data = {"series": workspace.series, "tree": str(tree), "version": source.version(tree)}
        return Reply({**data, "unchecked": unchecked(workspace)}, str(tree))


def build(workspace: Workspace, options: Namespace) -> Reply:
    with chosen_build(workspace, options) as kernel:
        kernel.compile(options.targets)
    image = None if options.targets else str(kernel.image)
    data = _flavour(options) | {"directory": str(kernel.directory), "image": image}
    return Reply(_kernel(workspace, options) | data, image or str(kernel.directory))


def _pass_output_on(_: int, kind: guest.Report, payload: bytes) -> None:
    stream = {guest.Report.STDOUT: sys.stdout, guest.Report.STDERR: sys.stderr}.get(kind)
    if stream:
        stream.buffer.write(payload)
        stream.buffer.flush()


def _run_program(workspace: Workspace, options: Namespace) -> tuple[outcome.Transcript, Path]:
    machine, jobs = chosen_machine(options), []
    timeout = options.timeout or (_GDB_TIMEOUT if options.gdb else _PROGRAM_TIMEOUT)
    if options.program:
        program, *arguments = options.program
        guest.check_program(Path(program), machine.arch)
        jobs.append(guest.Job(Path(program), tuple(arguments), timeout))

    with (
        chosen_build(workspace, options) as kernel,
        tempfile.TemporaryDirectory() as private,
    ):
        kernel.compile()
        if options.gdb:
            machine = replace(machine, gdb_socket=Path(private) / "gdb", boot_timeout=timeout)
            ui.step("The guest will wait for a debugger:")
            ui.detail(f"gdb {kernel.directory}/vmlinux -ex 'target remote {machine.gdb_socket}'")
        listener = qemu.ignore if options.json else _pass_output_on
        return workspace.boot(kernel, machine, jobs, listener), guest_directory(kernel)


def boot(workspace: Workspace, options: Namespace) -> Reply:
    transcript, logs = _run_program(workspace, options)
    outcomes = outcome.judge(transcript)
    stage = outcomes[-1].stage
    faults = [each for each in outcomes if each.status in outcome.KERNEL_FAULTS]
    for fault in faults:
        ui.say(f"schedlab kernel: {ui.paint(fault.status, ui.RED)} in the guest; see {logs}")
        ui.detail(fault.console)

    data = _kernel(workspace, options) | _guest(options)
    data |= {
        "release": transcript.release,
        "status": faults[-1].status if faults else Status.FAIL if stage.exit_code else Status.PASS,
        "exit_code": stage.exit_code,
        "stdout": stage.stdout.decode(errors="replace"),
        "stderr": stage.stderr.decode(errors="replace"),
        "console": "\n".join(fault.console for fault in faults),
        "logs": str(logs),
    }
    booted = f"Linux {transcript.release} booted on {transcript.online_cpus} CPUs"
    text = "" if options.program or faults else booted
    return Reply(data, text, 1 if faults else stage.exit_code or 0)


def test(options: Namespace) -> Reply:
    workspace = chosen_workspace(options)
    if not options.stress:
        tests = suite.select(options.long, options.patterns)
    elif options.long or options.patterns:
        raise BadInput("--stress runs alone, without --long or a pattern")
    else:
        tests = [suite.stress(options.stress)]
    tests = [replace(each, timeout=options.timeout or each.timeout) for each in tests]
    toolchain, flavour = chosen_toolchain(options), chosen_flavour(options)
    run = TestRun(workspace, toolchain, flavour, options.jobs, chosen_machine(options))
    found, logs = run.run(tests)
    ui.say(f"The console log is {logs / qemu.CONSOLE_LOG}")
    return _verdict(_kernel(workspace, options) | _guest(options) | {"logs": str(logs)}, found)


def count(options: Namespace) -> Reply:
    chosen = chosen_workspace(options)
    kernels = counting.choose_kernels(chosen, options.kernels, bool(options.series))
    machine = qemu.Machine(ARCHES[options.arch], cpus=1, accelerator=qemu.COUNTING)
    machine.require()
    rows = [
        row
        for kernel in kernels
        for row in counting.measure(kernel, chosen_toolchain(options), options.jobs, machine)
    ]
    data = {"arch": options.arch, "cc": options.cc, "unchecked": unchecked(chosen)}
    stock = counting.name(chosen.baseline)
    return Reply(data | counts.as_json(rows, stock), counts.table(rows, options.arch, stock))


def compile_matrix(options: Namespace) -> Reply:
    workspace = chosen_workspace(options)
    if not workspace.series:
        raise BadInput("--series none touches no file")
    found = matrix.Matrix(workspace, chosen_toolchain(options), options.jobs).run(
        options.variants or matrix.NAMES
    )
    return _verdict(_kernel(workspace, options), found)


def edit(options: Namespace) -> Reply:
    tarball = chosen_tarball(options)
    project = Project(release=options.linux or source.release_in(tarball))
    series = project.select(options.series)
    usertree.create(project, tarball, options.directory, series)
    return Reply({"series": series, "tree": str(options.directory)}, str(options.directory))


def export_series(options: Namespace) -> Reply:
    project = Project()
    if options.check and options.ported:
        raise BadInput("--check writes nothing, so it cannot go with --ported")
    if not options.check and not is_checkout(project.root):
        raise BadInput(
            "export rewrites kernel/patches, so it needs a checkout", "There: ./run kernel export"
        )
    if options.tree:
        wanted = export.from_tree(project, options.tree, options.series, options.since)
    elif options.since:
        raise BadInput("--since needs --tree")
    else:
        wanted = export.from_sources(project, options.series)

    folder = project.patches_dir.parent
    if options.check:
        changed = sorted(files.differences(folder, wanted))
    else:
        changed = files.write(folder, wanted)
    if options.ported:
        models.record(project)
    unported = models.edited(project) if wanted else []
    verb = "out of date" if options.check else "updated"
    lines = [f"{verb}: kernel/patches/{name}" for name in changed]
    lines += [f"not in the kernel: the edit of {name}, which is only a model" for name in unported]
    if unported:
        lines.append(models.REMEDY)
    stale = bool(unported or (options.check and changed))
    text = "\n".join(lines) or "The patches are up to date."
    return Reply({"changed": changed, "unported": unported}, text, int(stale))
