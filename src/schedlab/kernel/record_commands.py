# SPDX-License-Identifier: GPL-2.0-only
"""The subcommands that record traces in a guest."""

import sys
from argparse import Namespace
from collections.abc import Iterable
from pathlib import Path

from schedlab import outputs
from schedlab.errors import BadInput
from schedlab.options import choice
from schedlab.sim.record import exit_code, say_outcome

from . import guest, qemu, recording, validation
from .arch import ARCHES
from .chosen import (
    Reply,
    chosen_build,
    chosen_machine,
    chosen_sides,
    chosen_toolchain,
    inputs,
)
from .flavours import PLAIN
from .recording import Recording
from .workspace import BASE, Workspace

_TIMEOUT = 1800
_VALIDATION_CPUS = 4


def _trace_name(workspace: Workspace, options: Namespace) -> str:
    """The base's trace lies beside the tree's."""
    path = Path(options.output)
    return str(path.with_stem(f"{path.stem}-{BASE}") if workspace.is_base else options.output)


def record(workspace: Workspace, options: Namespace) -> Reply:
    if not options.program:
        raise BadInput("record needs a static program to run", "Give it after '--'.")
    machine = chosen_machine(options)
    program, *arguments = options.program
    guest.check_program(Path(program), machine.arch)
    if outputs.Output("--output", options.output, inputs(options)).is_stdout:
        if options.json:
            raise BadInput("--json and --output - both want standard output")
        if options.against:
            raise BadInput("--against makes two traces, so --output must name a file")
    name = _trace_name(workspace, options)
    output = outputs.Output("--output", name, inputs(options))

    command = recording.command(
        (Path(program), *arguments), hrtick=options.hrtick, buffer_mb=options.buffer
    )
    with chosen_build(workspace, options) as build:
        [made] = recording.record(workspace, build, machine, [command], options.timeout or _TIMEOUT)
    sys.stderr.buffer.write(made.output)
    sys.stderr.flush()
    output.write(made.trace)
    output.commit()
    say_outcome(made.summary, "virtual CPUs")
    return Reply({"output": name} | made.summary, "", exit_code(made.summary))


def _record_loads(kernel: Workspace, options: Namespace, loads: list[str]) -> dict[str, Recording]:
    # A clock that counts instructions keeps switches as frequent, for each tick, as on hardware.
    machine = qemu.Machine(ARCHES[options.arch], _VALIDATION_CPUS, qemu.COUNTING)
    machine.require()
    commands = [recording.command(validation.LOADS[load], hrtick=True) for load in loads]
    with kernel.build(chosen_toolchain(options), PLAIN, options.jobs) as build:
        made = recording.record(kernel, build, machine, commands, _TIMEOUT)
    return dict(zip(loads, made, strict=True))


def _kept_traces(
    options: Namespace, loads: list[str], sides: Iterable[str]
) -> dict[tuple[str, str], outputs.Output]:
    options.keep.mkdir(parents=True, exist_ok=True)
    return {
        (load, side): outputs.Output("--keep", options.keep / f"{load}-{side}.txt", inputs(options))
        for side in sides
        for load in loads
    }


def validate(options: Namespace) -> Reply:
    kernels = chosen_sides(options)
    if options.arch != "x86_64":
        raise BadInput("--arch: the simulator's machine is an x86_64")
    named = [choice("load", load, validation.LOADS) for load in options.loads]
    loads = list(dict.fromkeys(named or validation.LOADS))
    kept = _kept_traces(options, loads, kernels) if options.keep else {}

    made = {side: _record_loads(kernel, options, loads) for side, kernel in kernels.items()}
    for (load, side), output in kept.items():
        output.write(made[side][load].trace)
        output.commit()
    rows = []
    for load in loads:
        sides = {side: (kernel.linux, made[side][load]) for side, kernel in kernels.items()}
        rows += validation.compare(load, sides)
    misses = validation.misses(rows)
    data = {"cpus": _VALIDATION_CPUS, "misses": misses, "counts": validation.as_json(rows)}
    return Reply(data, validation.render(rows, options.markdown), int(misses > 0))
