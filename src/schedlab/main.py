# SPDX-License-Identifier: GPL-2.0-only
"""The list of subcommands, and the exit code for each way that one can end."""

import importlib
import os
import signal
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from . import layout, tables, ui
from .errors import BadInput, CommandError, Interrupted, describe

# A module is imported only when its command runs. It has `main(argv) -> int`.
COMMANDS = {
    "tour": ("sim.tour", "a short check, the bundled traces and a benchmark (the default)"),
    "check": ("check.check", "explore every interleaving of a Linux tree's code, or of src/"),
    "reproduce": ("check.reproduce", "put a known bug back, and show its counterexample"),
    "mutate": ("check.mutate", "break the code mechanically, and list what nothing caught"),
    "sim": ("sim.command", "replay a trace or a workload, Linux 6.12 beside the new code"),
    "record": ("sim.record", "trace this machine, or a guest, with the events that sim wants"),
    "bench": ("bench.command", "time old beside new, pinned, with confidence intervals"),
    "inlining": ("bench.inlining.command", "compare compilers, with and without inlining"),
    "compare": ("compare.command", "set saved results side by side, as a table or a plot"),
    "kernel": ("kernel.cli", "patch, build, boot and test Linux, with our series or yours"),
}

_HELP = """\
Example: schedlab sim --workload hackbench --cpus 112

Usage: schedlab [COMMAND [ARGUMENT...]]
       schedlab --version

A workbench for Linux's concurrency IDs, hrtick and TLB shootdown.

Commands:
{commands}

Every command takes --help and --json.
Exit codes: 0 success, 1 a violation or a failed test, 2 bad usage or bad input,
3 incomplete."""
_ASKS_FOR_HELP = ("help", "--help", "-h")
_SEE_HELP = "For the commands, run: schedlab --help"


def _plugins() -> dict[str, Path]:
    """A program named schedlab-NAME, in libexec or else on PATH, is the command NAME."""
    found = {}
    for folder in reversed([layout.LIBEXEC, *map(Path, filter(None, os.get_exec_path()))]):
        for path in folder.glob("schedlab-*"):
            if path.is_file() and os.access(path, os.X_OK):
                found[path.name.removeprefix("schedlab-")] = path
    return found


def _print_help() -> None:
    rows = [[name, summary] for name, (_, summary) in COMMANDS.items()]
    rows += [[name, ""] for name in sorted(_plugins().keys() - COMMANDS.keys())]
    print(_HELP.format(commands="\n".join(f"  {line}" for line in tables.aligned(rows, "ll"))))


def _warn_of_unseen_edits() -> None:
    """Or the user would take a verdict on the installed sources for one on their own."""
    if layout.is_checkout(layout.PROJECT):
        return
    with suppress(FileNotFoundError):  # The working directory may have been removed.
        for folder in filter(layout.is_checkout, (Path.cwd(), *Path.cwd().parents)):
            ui.warn(f"this schedlab uses its installed sources; for those in {folder}, use ./run")


def run_command(name: str, argv: Sequence[str]) -> int:
    if name in COMMANDS:
        _warn_of_unseen_edits()
        return int(importlib.import_module(f"schedlab.{COMMANDS[name][0]}").main(argv))
    if name.startswith("-"):
        raise BadInput(f"unknown option '{name}'", f"Options follow the command. {_SEE_HELP}")
    if program := _plugins().get(name):
        # Python ignores these, and the program would inherit that.
        for number in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(number, signal.SIG_DFL)
        os.execv(program, [str(program), *argv])
    is_file = os.access(name, os.F_OK)
    hint = "To replay a trace, run: schedlab sim FILE" if is_file else _SEE_HELP
    raise BadInput(f"'{name}' is not a command", hint)


def _dispatch(argv: Sequence[str], version: str) -> int:
    if not argv or argv[0] == "--json":
        return run_command("tour", argv)
    if argv[0] == "--version":
        print(f"schedlab {version}")
    elif argv[0] not in _ASKS_FOR_HELP:
        return run_command(argv[0], argv[1:])
    elif len(argv) > 1 and argv[1] not in _ASKS_FOR_HELP:
        return run_command(argv[1], ["--help"])
    else:
        _print_help()
    return 0


def _interrupt(number: int, _: object) -> None:
    """Unwind as for Ctrl-C, which stops children and removes scratch files."""
    raise Interrupted(number)


def guarded(name: str, run: Callable[[], int]) -> int:
    """Turn whatever ends `run` into a message from `name` and an exit code."""
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) is signal.SIG_DFL:  # nohup's choice stands
            signal.signal(number, _interrupt)
    try:
        status = run()
        sys.stdout.flush()
    except CommandError as error:
        ui.error(name, error.problem, error.hint)
        return error.exit_code
    except KeyboardInterrupt as stop:
        ui.error(name, "interrupted")
        return 128 + (stop.number if isinstance(stop, Interrupted) else signal.SIGINT)
    except OSError as error:
        # Python would try to flush stdout again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            return 128 + signal.SIGPIPE
        ui.error(name, describe(error))
        return BadInput.exit_code
    return status


def main(argv: Sequence[str], version: str = "") -> int:
    # The XDG specification ignores a relative one, but ccache would follow it.
    if not os.environ.get("XDG_CACHE_HOME", "/").startswith("/"):
        del os.environ["XDG_CACHE_HOME"]
    # Scripts read the errors of sim, record and tour, which begin with the bare name.
    is_named = argv and argv[0] in COMMANDS and not COMMANDS[argv[0]][0].startswith("sim.")
    name = f"schedlab {argv[0]}" if is_named else "schedlab"
    return guarded(name, lambda: _dispatch(argv, version))
