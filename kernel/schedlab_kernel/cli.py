# SPDX-License-Identifier: GPL-2.0-only
"""The command line of `schedlab kernel`."""

import argparse
import json
import math
import os
import signal
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NoReturn

from schedlab_support import sources, ui
from schedlab_support.errors import BadInput, CommandError

from . import (
    arch,
    commands,
    matrix,
    measuring,
    packaging,
    qemu,
    record_commands,
    source,
    validation,
)

FORMAT_VERSION = 1

_OVERVIEW = """\
example: schedlab kernel test --arch arm64 --series mm-cid,inline

Patch, build, boot and test Linux 6.12. Each command does the earlier steps that it needs.
Exit codes: 0 success, 1 a failed build or test, 2 bad usage or input."""

_Parser = argparse.ArgumentParser


class _RaisingParser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise BadInput(message, f"See: {self.prog} --help")


def _path(text: str) -> Path:
    if not text:
        raise argparse.ArgumentTypeError("the path is empty")
    return Path(text).expanduser().resolve()


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number above 0")
    return int(text)


def _duration(text: str, unit: str, limit: float) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not 0 < value < math.inf:
        raise argparse.ArgumentTypeError(f"'{text}' is not a number of {unit} above 0")
    if value > limit:
        raise argparse.ArgumentTypeError(f"'{text}' is more than {limit} {unit}")
    return value


def _seconds(text: str) -> float:
    return _duration(text, "seconds", math.inf)


def _minutes(text: str) -> float:
    return _duration(text, "minutes", limit=365 * 24 * 60)


def _source_option(parser: _Parser) -> None:
    parser.add_argument(
        "--source",
        type=_path,
        default=source.DEBIAN_TARBALL,
        metavar="TARBALL",
        help="the stock Linux 6.12.y (default: %(default)s)",
    )


def _cache_options(parser: _Parser) -> None:
    _source_option(parser)
    parser.add_argument(
        "--cache",
        type=_path,
        default=source.default_cache(),
        metavar="DIR",
        help="where trees and builds are kept (default: %(default)s)",
    )


def _tree_options(parser: _Parser) -> None:
    _cache_options(parser)
    add = parser.add_argument
    add("--tree", type=_path, metavar="DIR", help="patch and use this tree, not a cached one")
    add("--patch", type=_path, metavar="FILE", help="try a git diff of src/ without applying it")
    add(
        "--linux-patch",
        type=_path,
        action="append",
        default=[],
        metavar="FILE",
        help="put this patch of Linux on top of the series, for this command only; may be repeated",
    )


def _compiler_options(parser: _Parser) -> None:
    add = parser.add_argument
    add("--arch", choices=arch.ARCHES, default=arch.HOST.name, help="default: %(default)s")
    add("--cc", default="gcc", metavar="COMPILER", help="gcc (default), clang, gcc-13, ...")
    cores = len(os.sched_getaffinity(0))
    add("-j", "--jobs", type=_count, default=cores, metavar="N", help="default: every core")


def _build_options(parser: _Parser) -> None:
    _tree_options(parser)
    _compiler_options(parser)
    parser.add_argument("--debug", action="store_true", help="add lockdep, KASAN and other checks")


def _guest_options(parser: _Parser) -> None:
    _build_options(parser)
    add = parser.add_argument
    add("--cpus", type=_count, default=8, metavar="N", help="virtual CPUs (default: %(default)s)")
    add(
        "--accel",
        choices=qemu.ACCELERATORS,
        default="tcg",
        help="emulate with a thread per CPU or one in all, or use hardware (default: %(default)s)",
    )
    add("--timeout", type=_seconds, metavar="SECONDS", help="for the boot and for each program")


def _time_switch_option(parser: _Parser) -> None:
    text = "add the patch that times finish_task_switch(), to both kernels"
    parser.add_argument("--time-switch", action="store_true", help=text)


def _package_options(parser: _Parser) -> None:
    _tree_options(parser)
    _compiler_options(parser)
    _time_switch_option(parser)
    add = parser.add_argument
    add("--config", type=_path, metavar="FILE", help="default: the running kernel's")
    add("--lsmod", type=_path, metavar="FILE", help="build only the modules in this lsmod output")
    add("--debug-info", action="store_true", help="keep the config's debug information and BTF")
    add("-o", "--output", type=_path, default="packages", metavar="DIR", help="default: packages")
    add("--no-deb", action="store_true", help="make only the plain images and modules")
    add("--no-stock", action="store_true", help="make only the patched kernel")
    only = parser.add_mutually_exclusive_group().add_argument
    only("--kit-only", action="store_true", help="make no kernel")
    only("--configure-only", action="store_true", help="stop at the configs, and print their paths")


def _measure_options(parser: _Parser) -> None:
    add = parser.add_argument
    parts = f"{', '.join(measuring.PARTS)} (default: all)"
    add("parts", nargs="*", metavar="PART", help=parts)
    output = "a new file, or with --qemu a directory (default: in measurements/)"
    add("-o", "--output", type=_path, metavar="PATH", help=output)
    add("--quick", action="store_true", help="short runs, to try it out; implied by emulation")
    add(
        "--samples", type=_count, metavar="N", help="of each experiment (default: 7; quick: 3)"
    )
    add("--cpu", metavar="N", help="for switch and slices (default: an isolated one, or the last)")
    add("--platform", choices=("hardware", "virtual", "emulation"), help="if the guess is wrong")
    add("--keep-governor", action="store_true", help="do not set the governor to performance")
    add("--qemu", action="store_true", help="boot the stock and the patched kernel, and compare")
    add("--boots", type=_count, metavar="N", help="of each, in turn (default: 1)")
    add("--busybox", type=_path, metavar="FILE", help="the guest's shell (default: Debian's)")
    _time_switch_option(parser)
    _guest_options(parser)
    # The kit flips static keys and sets probes, which multi-threaded emulation may not survive.
    parser.set_defaults(accel="tcg-single", cpus=4)


def _parser() -> _Parser:
    layout = argparse.RawDescriptionHelpFormatter
    top = _RaisingParser(prog="schedlab kernel", description=_OVERVIEW, formatter_class=layout)
    top.set_defaults(run=None)
    subparsers = top.add_subparsers(title="commands", metavar="COMMAND")

    def command(
        name: str, run: Callable[[argparse.Namespace], commands.Reply], job: str, example: str
    ) -> _Parser:
        text = f"example: schedlab kernel {name} {example}\n\n{job[0].upper()}{job[1:]}."
        parser = subparsers.add_parser(
            name, help=job, description=text, formatter_class=layout, allow_abbrev=False
        )
        parser.set_defaults(run=run)
        parser.add_argument("--json", action="store_true", help="print one JSON object")
        parser.add_argument(
            "--series", metavar="LIST", help="comma-separated, or 'none' (default: all)"
        )
        return parser

    parser = command("apply", commands.apply, "patch a kernel tree", "--tree ~/linux")
    _tree_options(parser)

    parser = command("build", commands.build, "build a kernel", "--arch arm kernel/sched/core.o")
    _build_options(parser)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help="build only these objects")

    parser = command("boot", commands.boot, "boot it in QEMU and run a program", "-- ./hello you")
    _guest_options(parser)
    parser.add_argument("--gdb", action="store_true", help="wait for a debugger before booting")
    parser.add_argument(
        "program", nargs="*", metavar="PROGRAM", help="after --: a static program and its arguments"
    )

    parser = command("test", commands.test, "run the selftests in QEMU", "--arch arm64 --debug")
    _guest_options(parser)
    parser.add_argument("--long", action="store_true", help="add the tests that take minutes")
    parser.add_argument(
        "--stress", type=_minutes, metavar="MINUTES", help="instead, run all kinds of load at once"
    )
    parser.add_argument("patterns", nargs="*", metavar="PATTERN", help="only tests named like this")

    job = "count device writes and instructions on one emulated CPU"
    parser = command("count", commands.count, job, "--arch arm64 none hrtick all")
    _tree_options(parser)
    _compiler_options(parser)
    parser.add_argument(
        "kernels",
        nargs="*",
        metavar="KERNEL",
        help="none, all or a list of series (default: none, each series alone, and all; "
        "with --series, --tree or a patch: none and that kernel)",
    )

    job = "trace a guest while a program runs, as schedlab record --qemu"
    parser = command("record", record_commands.record, job, "--series none -- ./hello")
    _guest_options(parser)
    # Probes patch the kernel's text, which multi-threaded emulation may not survive.
    parser.set_defaults(accel="tcg-single")
    add = parser.add_argument
    add("-o", "--output", default="trace.txt", metavar="FILE", help="default: %(default)s")
    add("--buffer", type=_count, metavar="MB", help="for each CPU")
    add("--hrtick", action="store_true", help="turn the hrtick on, whatever the kernel's default")
    add("program", nargs="*", metavar="PROGRAM", help="after --: a static program, with arguments")

    job = "hold the simulator's predictions against what booted kernels count"
    parser = command("validate", record_commands.validate, job, "pipes unmap")
    _tree_options(parser)
    _compiler_options(parser)
    add = parser.add_argument
    add("--keep", type=_path, metavar="DIR", help="save the traces there")
    add("--markdown", action="store_true", help="print the tables as Markdown")
    add("loads", nargs="*", metavar="LOAD", help=f"{', '.join(validation.LOADS)} (default: all)")

    job = "build a stock and a patched kernel for a real machine, with a kit to measure them"
    example = "--arch arm64 --config config-of-the-target"
    _package_options(command("package", packaging.package, job, example))

    job = "test and measure the running kernel, or two in QEMU"
    _measure_options(command("measure", measuring.measure, job, "--qemu --arch arm64"))

    job = "compile the touched files in other configurations"
    parser = command("matrix", commands.compile_matrix, job, "no-smp clang")
    parser.set_defaults(tree=None, patch=None, linux_patch=[])
    _cache_options(parser)
    _compiler_options(parser)
    parser.add_argument("variants", nargs="*", metavar="VARIANT", help=", ".join(matrix.NAMES))

    job = "make a git tree of Linux with a commit for each patch"
    parser = command("edit", commands.edit, job, "--series mm-cid ~/linux-mm-cid")
    _source_option(parser)
    parser.add_argument("directory", type=_path, metavar="DIR", help="must not exist yet")

    job = "write kernel/patches again, from src/ or from a git tree"
    parser = command("export", commands.export_series, job, "--series mm-cid --tree ~/linux-mm-cid")
    add = parser.add_argument
    add("--tree", type=_path, metavar="DIR", help="take the series from its latest commits")
    add("--since", metavar="COMMIT", help="those after this one (default: from its first patch)")
    add("--check", action="store_true", help="write nothing; exit with 1 if something would change")
    return top


def _run(arguments: Sequence[str], words: Sequence[str]) -> commands.Reply:
    """`words` follow the first '--'. argparse would drop any further '--' among them."""
    parser = _parser()
    options = parser.parse_args(arguments)
    if not options.run:
        return commands.Reply({}, parser.format_help().rstrip())
    if words and "program" not in options:
        raise BadInput(f"only boot and record take a program after '--': {words[0]}")
    if words:
        options.program = [*options.program, *words]
    try:
        sources.warn_of_unseen_edits()
        reply: commands.Reply = options.run(options)
    except BrokenPipeError:
        raise
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        raise BadInput(f"{place}{error.strerror or error}") from None
    return reply


def main(arguments: Sequence[str]) -> int:
    # Unwind as for Ctrl-C, which stops QEMU and undoes a half-applied series.
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda received, _: sys.exit(128 + received))
    end = arguments.index("--") if "--" in arguments else len(arguments)
    as_json = "--json" in arguments[:end]
    try:
        try:
            reply = _run(arguments[:end], arguments[end + 1 :])
        except CommandError as error:
            ui.say(f"schedlab kernel: {error.problem}")
            ui.detail(error.hint)
            reply = commands.Reply(
                {"error": error.problem, "hint": error.hint}, "", error.exit_code
            )
        text = (
            json.dumps({"format_version": FORMAT_VERSION} | reply.data) if as_json else reply.text
        )
        if text:
            print(text, flush=True)
    except KeyboardInterrupt:
        ui.say("schedlab kernel: interrupted")
        return 128 + signal.SIGINT
    except BrokenPipeError:
        sys.stdout = None  # or Python would complain when it flushes at exit
        return 128 + signal.SIGPIPE
    return reply.exit_code
