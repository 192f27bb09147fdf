# SPDX-License-Identifier: GPL-2.0-only
"""The subcommands that record traces in a guest."""

import os
import sys
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from schedlab import files, ui
from schedlab.errors import BadInput

from . import guest, qemu, recording, validation
from .arch import ARCHES
from .commands import Reply, chosen_machine, chosen_toolchain, chosen_workspace
from .recording import Recording
from .workspace import Workspace

_TIMEOUT = 1800
_INCOMPLETE = 3
_VALIDATION_CPUS = 4


def _check_output(options: Namespace) -> None:
    path = Path(options.output).resolve()
    if options.output == "-":
        if options.json:
            raise BadInput("--json and --output - both want standard output")
    elif path.exists() and not path.is_file():
        raise BadInput(f"--output: {options.output} is not a file", "Standard output is '-'.")
    elif not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
        raise BadInput(f"--output: cannot write in {path.parent}")
    elif path == Path(options.program[0]).resolve():
        raise BadInput(f"--output: {options.output} is the program")


def _say_how_it_went(made: Recording) -> None:
    summary = made.summary
    for name, consequence in summary["missing"].items():
        ui.say(f"This kernel cannot trace {name}, so {consequence}.")
    if summary["exit_code"]:
        ui.say(f"The program exited with {summary['exit_code']}.")
    if summary["lost_events"]:
        ui.say(f"The oldest {summary['lost_events']} events were lost. Try a larger --buffer.")
    ui.say(f"Recorded {summary['events']} events on {summary['cpus']} virtual CPUs.")


def record(options: Namespace) -> Reply:
    if not options.program:
        raise BadInput("record needs a static program to run", "Give it after '--'.")
    workspace, machine = chosen_workspace(options), chosen_machine(options)
    program, *arguments = options.program
    guest.check_program(Path(program), machine.arch)
    _check_output(options)

    command = recording.command(
        (Path(program), *arguments), hrtick=options.hrtick, buffer_mb=options.buffer
    )
    with workspace.build(chosen_toolchain(options), options.debug, options.jobs) as build:
        [made] = recording.record(workspace, build, machine, [command], options.timeout or _TIMEOUT)
    sys.stderr.buffer.write(made.output)
    sys.stderr.flush()
    if options.output == "-":
        sys.stdout.buffer.write(made.trace)
    else:
        path = Path(options.output).resolve()
        files.write(path.parent, {path.name: files.Content(made.trace)})
    _say_how_it_went(made)
    code = 1 if made.summary["exit_code"] else _INCOMPLETE if made.summary["lost_events"] else 0
    return Reply({"output": options.output} | made.summary, "", code)


def _record_loads(kernel: Workspace, options: Namespace, loads: list[str]) -> list[Recording]:
    # A clock that counts instructions keeps switches as frequent, for each tick, as on hardware.
    machine = qemu.Machine(ARCHES[options.arch], _VALIDATION_CPUS, qemu.COUNTING)
    machine.require()
    commands = [recording.command(validation.LOADS[load], hrtick=True) for load in loads]
    with kernel.build(chosen_toolchain(options), debug=False, jobs=options.jobs) as build:
        return recording.record(kernel, build, machine, commands, _TIMEOUT)


def validate(options: Namespace) -> Reply:
    patched, schedlab = chosen_workspace(options), validation.simulator()
    if not {"mm-cid", "hrtick"} <= set(patched.series):
        raise BadInput("--series: the simulator's new code is a kernel with mm-cid and hrtick")
    if options.arch != "x86_64":
        raise BadInput("--arch: the simulator's machine is an x86_64")
    for load in options.loads:
        if load not in validation.LOADS:
            raise BadInput(f"there is no load '{load}'", f"Choose: {', '.join(validation.LOADS)}")
    loads = list(dict.fromkeys(options.loads or validation.LOADS))
    stock = Workspace(replace(patched.project, change=None), patched.cache, ())

    rows = []
    before, after = (_record_loads(kernel, options, loads) for kernel in (stock, patched))
    for load, old, new in zip(loads, before, after, strict=True):
        if options.keep:
            traces = {f"{load}-stock.txt": old.trace, f"{load}-patched.txt": new.trace}
            files.write(options.keep, {name: files.Content(data) for name, data in traces.items()})
        rows += validation.compare(schedlab, load, old, new)
    misses = validation.misses(rows)
    data = {"cpus": _VALIDATION_CPUS, "misses": misses, "counts": validation.as_json(rows)}
    return Reply(data, validation.render(rows, options.markdown), int(misses > 0))
