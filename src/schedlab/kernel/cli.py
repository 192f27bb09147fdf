# SPDX-License-Identifier: GPL-2.0-only
"""The command line of `schedlab kernel`."""

import argparse
from collections.abc import Callable, Sequence
from typing import NoReturn

from schedlab import documents
from schedlab.errors import BadInput, CommandError, describe
from schedlab.options import Once, duration

from . import commands, matrix, packaging, record_commands, validation
from . import option_groups as groups
from .chosen import Reply, on_both_sides
from .lab.command import measure
from .lab.table import table

_OVERVIEW = """\
example: schedlab kernel test --arch arm64 --series mm-cid,inline

Patch, build, boot and test Linux, by default 6.12. Each command does the earlier steps that it
needs. With --tree or --linux, --patch is a patch of Linux. Only apply writes to your tree.
Exit codes: 0 success, 1 a failed build or test, 2 bad usage or input, 3 incomplete."""

_Parser = argparse.ArgumentParser


class _RaisingParser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise BadInput(message, f"See: {self.prog} --help")


def _parser() -> _Parser:
    layout = argparse.RawDescriptionHelpFormatter
    top = _RaisingParser(prog="schedlab kernel", description=_OVERVIEW, formatter_class=layout)
    top.set_defaults(run=None)
    subparsers = top.add_subparsers(title="commands", metavar="COMMAND")

    def command(
        name: str,
        run: Callable[[argparse.Namespace], Reply],
        job: str,
        example: str,
        series: bool = True,
    ) -> _Parser:
        text = f"example: schedlab kernel {name} {example}\n\n{job[0].upper()}{job[1:]}."
        parser = subparsers.add_parser(
            name, help=job, description=text, formatter_class=layout, allow_abbrev=False
        )
        parser.set_defaults(run=run)
        parser.add_argument("--json", action="store_true", help="print one JSON object")
        if series:
            text = "comma-separated, 'all' or 'none' (default: all; to build a --tree: none)"
            parser.add_argument("--series", action=Once, metavar="LIST", help=text)
        return parser

    parser = command("apply", commands.apply, "patch a kernel tree", "--tree ~/linux")
    groups.add_tree(parser, against=False)

    parser = command(
        "build",
        on_both_sides(commands.build),
        "build a kernel",
        "--arch arm kernel/sched/core.o",
    )
    groups.add_build(parser)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help="build only these objects")

    parser = command(
        "boot",
        on_both_sides(commands.boot),
        "boot it in QEMU and run a program",
        "-- ./hello you",
    )
    groups.add_guest(parser)
    parser.add_argument("--gdb", action="store_true", help="wait for a debugger before booting")
    parser.add_argument(
        "program", nargs="*", metavar="PROGRAM", help="after --: a static program and its arguments"
    )

    parser = command("test", commands.test, "run the selftests in QEMU", "--arch arm64 --debug")
    groups.add_guest(parser)
    parser.add_argument("--long", action="store_true", help="add the tests that take minutes")
    minutes = duration("minutes", limit=365 * 24 * 60)
    parser.add_argument(
        "--stress", type=minutes, metavar="MINUTES", help="instead, run all kinds of load at once"
    )
    parser.add_argument("patterns", nargs="*", metavar="PATTERN", help="only tests named like this")

    job = "count device writes and instructions on one emulated CPU"
    parser = command("count", commands.count, job, "--arch arm64 none hrtick all")
    groups.add_tree(parser)
    groups.add_compiler(parser)
    parser.add_argument(
        "kernels",
        nargs="*",
        metavar="KERNEL",
        help="none, all or a list of series (default: none, each series alone, and all; "
        "with --series, --tree or a patch: that kernel and its base)",
    )

    job = "trace a guest while a program runs, as schedlab record --qemu"
    parser = command(
        "record", on_both_sides(record_commands.record), job, "--series none -- ./hello"
    )
    groups.add_guest(parser)
    # Probes patch the kernel's text, which multi-threaded emulation may not survive.
    parser.set_defaults(accel="tcg-single")
    add = parser.add_argument
    add("-o", "--output", default="trace.txt", metavar="FILE", help="default: %(default)s")
    add("--buffer", type=groups.count, metavar="MB", help="for each CPU")
    add("--hrtick", action="store_true", help="turn the hrtick on, whatever the kernel's default")
    add("program", nargs="*", metavar="PROGRAM", help="after --: a static program, with arguments")

    job = "hold the simulator's predictions against what booted kernels count"
    parser = command("validate", record_commands.validate, job, "pipes unmap")
    groups.add_tree(parser)
    groups.add_compiler(parser)
    add = parser.add_argument
    add("--keep", type=groups.folder, metavar="DIR", help="save the traces there")
    add("--markdown", action="store_true", help="print the tables as Markdown")
    add("loads", nargs="*", metavar="LOAD", help=f"{', '.join(validation.LOADS)} (default: all)")

    job = "build a stock and a patched kernel for a real machine, with a kit to measure them"
    example = "--arch arm64 --config config-of-the-target"
    groups.add_package(command("package", packaging.package, job, example))

    job = "test and measure the running kernel, or two on other machines or in QEMU"
    groups.add_measure(command("measure", measure, job, "--host root@box --dry-run"))

    job = "turn results from hardware into rows of the manual's table"
    parser = command("table", table, job, "measurements/box-1f2e3d4c", series=False)
    text = "with the results of one machine, in a folder for each kernel"
    parser.add_argument("directories", nargs="+", type=groups.path, metavar="DIR", help=text)

    job = "compile the touched files in other configurations"
    parser = command("matrix", commands.compile_matrix, job, "no-smp clang")
    parser.set_defaults(tree=None, patch=None, against=None, linux_patch=[])
    groups.add_cache(parser)
    groups.add_compiler(parser)
    parser.add_argument("variants", nargs="*", metavar="VARIANT", help=", ".join(matrix.NAMES))

    job = "make a git tree of Linux with a commit for each patch"
    parser = command("edit", commands.edit, job, "--series mm-cid ~/linux-mm-cid")
    groups.add_source(parser)
    parser.add_argument("directory", type=groups.folder, metavar="DIR", help="must not exist yet")

    job = "write kernel/patches again, from src/ or from a git tree"
    parser = command("export", commands.export_series, job, "--series mm-cid --tree ~/linux-mm-cid")
    add = parser.add_argument
    add("--tree", type=groups.folder, metavar="DIR", help="take the series from its latest commits")
    add("--since", metavar="COMMIT", help="those after this one (default: from its first patch)")
    add("--ported", action="store_true", help="record that the series have the edits of src/model")
    add("--check", action="store_true", help="write nothing; exit with 1 if something would change")
    return top


def _run(arguments: Sequence[str], words: Sequence[str]) -> Reply:
    """`words` follow the first '--'. argparse would drop any further '--' among them."""
    parser = _parser()
    options = parser.parse_args(arguments)
    if not options.run:
        return Reply({}, parser.format_help().rstrip())
    if words and "program" not in options:
        raise BadInput(f"only boot and record take a program after '--': {words[0]}")
    if words:
        options.program = [*options.program, *words]
    try:
        reply: Reply = options.run(options)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise BadInput(describe(error)) from None
    return reply


def main(arguments: Sequence[str]) -> int:
    end = arguments.index("--") if "--" in arguments else len(arguments)
    as_json = "--json" in arguments[:end]
    try:
        reply = _run(arguments[:end], arguments[end + 1 :])
    except CommandError as error:
        if as_json:
            documents.print_json({"error": error.problem, "hint": error.hint})
        raise
    if as_json:
        documents.print_json(reply.data)
    elif reply.text:
        print(reply.text)
    return reply.exit_code
