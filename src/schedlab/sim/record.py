# SPDX-License-Identifier: GPL-2.0-only
"""schedlab record: trace this machine while a command runs."""

import itertools
import os
import signal
from collections.abc import Sequence

from schedlab import documents, layout, outputs, ui
from schedlab.documents import Json
from schedlab.errors import BadInput

from . import engine, text
from .arguments import Parser, number

_DEFAULT_OUTPUT = "trace.txt"
_MAX_BUFFER_MB = 16384
_SENT_BY_KERNEL = 0x80  # SI_KERNEL
_PASSED_ON = {signal.SIGINT, signal.SIGQUIT, signal.SIGTERM, signal.SIGHUP}

_EXAMPLES = (
    f"sudo schedlab record -- make -j8 && schedlab sim {_DEFAULT_OUTPUT}",
    "schedlab record --qemu --series none --hrtick -- ./static-program",
)
_ABOUT = """\
Traces the whole machine while COMMAND runs, with the events that schedlab sim
wants. It needs root. Under sudo, COMMAND runs as you, and the trace is yours."""


def _new_parser() -> Parser:
    usage = "%(prog)s [OPTION...] -- COMMAND [ARGUMENT...]"
    parser = Parser("record", _EXAMPLES, usage, _ABOUT, operands_last=True)
    parser.epilog = "Exit codes: 1 if COMMAND failed and 3 if events were lost; the trace is kept."
    parser.add_argument(
        "-o",
        "--output",
        metavar="FILE",
        default=_DEFAULT_OUTPUT,
        help=f"by default {_DEFAULT_OUTPUT}; - is stdout",
    )
    parser.add_argument(
        "--buffer",
        metavar="MB",
        help="for each CPU; by default they share an eighth of the free memory, "
        "with at most 128 MB each",
    )
    parser.add_argument(
        "--qemu", action="store_true", help="record in a guest; see: schedlab record --qemu --help"
    )
    return parser


def _wait_passing_signals_on(pid: int) -> int:
    """They are meant for the command. The engine then stops, saves the trace and cleans up."""
    while not (ended := os.waitpid(pid, os.WNOHANG))[0]:
        sent = signal.sigwaitinfo({*_PASSED_ON, signal.SIGCHLD})
        # What the terminal sends has reached the command too.
        if sent.si_signo in _PASSED_ON and sent.si_code != _SENT_BY_KERNEL:
            os.kill(pid, sent.si_signo)
    return ended[1]


def _record(command: Sequence[str], trace: int, buffer_mb: int, stdout: int) -> Json:
    """Signals stay blocked afterwards, so that none costs the user a finished recording."""
    signal.pthread_sigmask(signal.SIG_BLOCK, {*_PASSED_ON, signal.SIGCHLD})
    ours, theirs = os.pipe()
    pid = engine.spawn("record", [trace, theirs, buffer_mb, *command], [trace, theirs], stdout)
    os.close(theirs)
    with os.fdopen(ours, "rb") as report:
        status = _wait_passing_signals_on(pid)
        if status:
            raise engine.sudden_end("record", status)
        message = engine.decode(report.readline())
    if "error" in message:
        raise engine.refusal(message["error"])
    return dict(message["answer"])


def say_outcome(recording: Json, cpus: str = "CPUs") -> None:
    for source, consequence in recording["missing"].items():
        ui.say(f"This kernel cannot trace {source}, so {consequence}.")
    if recording["exit_code"]:
        ui.say(f"The command exited with {recording['exit_code']}.")
    if recording["lost_events"]:
        ui.say(
            f"The oldest {recording['lost_events']} events were lost. Record for less time, "
            f"or with more than --buffer {recording['buffer_mb']}."
        )
    ui.say(f"Recorded {recording['events']} events on {recording['cpus']} {cpus}.")


def exit_code(recording: Json) -> int:
    return 1 if recording["exit_code"] else 3 if recording["lost_events"] else 0


def main(argv: Sequence[str]) -> int:
    if "--qemu" in itertools.takewhile("--".__ne__, argv):
        # `kernel record` takes the same options, and those of a guest.
        rest = list(argv)
        rest.remove("--qemu")
        os.execv(layout.PROGRAM, [str(layout.PROGRAM), "kernel", "record", *rest])

    parser = _new_parser()
    given = parser.parse(argv)
    if given.help:
        parser.print_help()
        return 0
    if given.qemu:
        raise BadInput("--qemu cannot be cut short")
    buffer_mb = 0 if given.buffer is None else number("--buffer", given.buffer, 1, _MAX_BUFFER_MB)
    if not given.operands:
        raise BadInput("record needs a command to run", "For example: schedlab record -- sleep 1")
    output = outputs.Output("--output", given.output)
    if given.json and output.is_stdout:
        raise BadInput(f"--json and --output {given.output} both want standard output")

    stdout = engine.STDERR if given.json or output.is_stdout else engine.STDOUT
    recording = _record(given.operands, output.draft.fileno(), buffer_mb, stdout)
    output.commit(owner=recording.pop("sudo_user", None))
    if given.json:
        with text.printing():
            documents.print_json({"output": engine.text_of(given.output), **recording})
    else:
        say_outcome(recording)
    return exit_code(recording)
