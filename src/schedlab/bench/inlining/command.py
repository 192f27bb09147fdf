# SPDX-License-Identifier: GPL-2.0-only
"""The options of `schedlab inlining`."""

import argparse
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from schedlab import documents, stats
from schedlab.bench import saving
from schedlab.bench.compilers import Compiler
from schedlab.errors import BadInput
from schedlab.files import own_scratch
from schedlab.host import Host
from schedlab.kernel.arch import ARCHES
from schedlab.linux import source, tree
from schedlab.linux.tree import Linux
from schedlab.options import add_patch, new_parser, refuse, whole_number
from schedlab.patches import Patch
from schedlab.sources import Tree

from . import function, kernel, matrix, render, selection, timing
from .selection import Skipped
from .variants import LEVELS

_DESCRIPTION = """\
Compare compilers on the context switch's tail and on the CID and timer fast paths: as the
compiler chooses, out of line, and always inline. It prints times, sizes and calls. With
--tree or --linux, do that for any function of that kernel."""
_EXAMPLES = """\
  schedlab inlining --cc gcc-12,clang-14
  schedlab inlining --cc gcc-12,/opt/llvm/bin/clang --opt O2 --json
  schedlab inlining --cc gcc --arch arm64,arm
  schedlab inlining --cc gcc-12,clang-14 --kernel
  schedlab inlining --tree ~/linux --function finish_task_switch --cc gcc,clang-19"""

# The options that only some forms have, and their defaults.
_MATRIX_DEFAULTS = {
    "layouts": 24,
    "rounds": 8,
    "seed": 1,
    "pin": None,
    "cold": None,
    "branches": 65536,
    "programs": None,
}
_QUICK_DEFAULTS = {"layouts": 8, "rounds": 2}
_THE_TAIL = "finish_task_switch"
_KERNEL_DEFAULTS = {
    "config": [kernel.DEFCONFIG],
    "all_objects": False,
    "image": False,
    "source": source.DEBIAN_TARBALL,
    "cache": source.default_cache(),
}


def _list_of(choices: Collection[str] = ()) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        names = [name.strip() for name in text.split(",")]
        for name in names:
            if not name:
                raise argparse.ArgumentTypeError(f"'{text}' has an empty name")
            if choices and name not in choices:
                raise argparse.ArgumentTypeError(f"'{name}' is not one of {', '.join(choices)}")
        return list(dict.fromkeys(names))

    return parse


def _add_matrix_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("timing", argument_default=argparse.SUPPRESS).add_argument

    def number(name: str, low: int, high: int, text: str) -> None:
        text = f"{text} (default: {_MATRIX_DEFAULTS[name]})"
        add(f"--{name}", type=whole_number(low, high), metavar="N", help=text)

    number("layouts", stats.MIN_PAIRS, 200, "code layouts of each arm")
    number("rounds", 1, 10_000, "visits to each layout")
    number("seed", 0, 2**32 - 1, "for the layouts and the order")
    add("--pin", type=whole_number(0, 2**31 - 1), metavar="CPU", help="default: as for bench")
    add(
        "--cold",
        choices=(timing.IBPB, timing.THRASH),
        help="how to make the predictor cold (default: ibpb where that works)",
    )
    number("branches", 64, 1 << 22, "in a thrash")
    saving.add_programs_option(add)


def _add_kernel_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group(
        "with --kernel", argument_default=argparse.SUPPRESS
    ).add_argument
    add(
        "--config",
        type=_list_of(kernel.CONFIGS),
        metavar="LIST",
        help="defconfig (the default), or core-nohz, which adds SCHED_CORE and NO_HZ_FULL",
    )
    add("--all-objects", action="store_true", help="all of kernel/sched, not only core.o")
    add("--image", action="store_true", help="build whole kernels too, for .text and image sizes")
    add("--source", type=Path, metavar="TARBALL", help="as for schedlab kernel")
    add("--cache", type=Path, metavar="DIR", help="as for schedlab kernel")


def _parser() -> argparse.ArgumentParser:
    parser = new_parser("inlining", _DESCRIPTION, _EXAMPLES)
    add = parser.add_argument
    add(
        "--cc",
        type=_list_of(),
        default=[],
        metavar="LIST",
        help="names or paths, comma-separated (default: each gcc and clang on PATH)",
    )
    add(
        "--arch",
        type=_list_of(ARCHES),
        default=[],
        metavar="LIST",
        help=f"of {', '.join(ARCHES)} (default: each compiler's own)",
    )
    add(
        "--opt",
        type=_list_of(LEVELS),
        metavar="LIST",
        help="of O2, Os (default: both; with --kernel, O2)",
    )
    add("--kernel", action="store_true", help="report on Linux's objects, stock against patched")
    add("--verbose", action="store_true", help="show the controls' rows and every function")
    add("--quick", action="store_true", help="fewer samples, and one level or one benchmark")
    add_patch(parser)
    tree.add_options(parser, against=False)
    add("--function", metavar="NAME", help=f"with --tree or --linux (default: {_THE_TAIL})")
    _add_matrix_options(parser)
    _add_kernel_options(parser)
    return parser


def _with_defaults(given: argparse.Namespace) -> argparse.Namespace:
    if tree.is_chosen(given):
        of_the_models = (name for name in _MATRIX_DEFAULTS if name != "pin")
        foreign = ("kernel", "arch", "opt", "verbose", *of_the_models, *_KERNEL_DEFAULTS)
        refuse(given, foreign, "has no effect with --tree or --linux")
    elif given.kernel:
        foreign = (*_MATRIX_DEFAULTS, "quick", "patch", "function")
        refuse(given, foreign, "has no effect with --kernel")
    else:
        refuse(given, _KERNEL_DEFAULTS, "needs --kernel")
        refuse(given, ["function"], "needs --tree or --linux")
    defaults = _MATRIX_DEFAULTS | _KERNEL_DEFAULTS | (_QUICK_DEFAULTS if given.quick else {})
    return argparse.Namespace(**defaults | vars(given))


def _require_builds(builds: Sequence[object]) -> None:
    if not builds:
        raise BadInput("no compiler could build the code")


def _print(as_json: bool, document: dict[str, object], text: str, skipped: Skipped) -> None:
    if as_json:
        documents.print_json(document | {"skipped": skipped.entries})
    else:
        print(text, *map(render.skipped_text, skipped.entries), sep="\n")


def _patch(options: argparse.Namespace) -> Patch | None:
    return Patch.read(options.patch) if options.patch else None


def _machine(options: argparse.Namespace) -> Host:
    """Call it before the builds, whose load would be taken for another program's."""
    return Host.read([] if options.pin is None else [options.pin])


def _run_function(
    options: argparse.Namespace, linux: Linux, cc: list[Compiler], skipped: Skipped
) -> int:
    name = _THE_TAIL if options.function is None else options.function
    report = function.run(linux, name, cc, _machine(options), skipped, quick=options.quick)
    _require_builds(report.builds)
    words = {
        "notes": render.function_notes(report),
        "conclusion": render.function_conclusion(report),
    }
    _print(options.json, report.as_json() | words, render.function_text(report), skipped)
    if not options.json:
        print(*render.function_ending(report), sep="\n")
    return 0


def _run_matrix(options: argparse.Namespace, cc: list[Compiler], skipped: Skipped) -> int:
    machine = _machine(options)
    settings = matrix.Settings(
        levels=options.opt or (LEVELS[:1] if options.quick else LEVELS),
        layouts=options.layouts,
        rounds=options.rounds,
        seed=options.seed,
        cold=options.cold,
        branches=options.branches,
    )
    with Tree(folders=("src", "bench")).patched(_patch(options)) as sources:
        builds = matrix.build_all(sources, cc, settings, skipped)
    _require_builds(builds)
    if options.programs:
        named = {each.variant.file_name: each.program for each in builds if each.program}
        saving.save_programs(options.programs, named, options.json)
        return 0

    report = matrix.measure(builds, machine, settings, skipped)
    document = report.as_json() | {"notes": render.matrix_notes(report)}
    _print(options.json, document, render.matrix_text(report, options.verbose), skipped)
    return int(report.has_wrong_result)


def _run_kernel(options: argparse.Namespace, cc: list[Compiler], skipped: Skipped) -> int:
    settings = kernel.Settings(
        cache=source.Cache(options.cache.absolute(), options.source),
        levels=options.opt or LEVELS[:1],
        configs=options.config,
        all_objects=options.all_objects,
        image=options.image,
    )
    report = kernel.run(cc, settings, skipped)
    _require_builds(report.builds)
    _print(options.json, report.as_json(), render.kernel_text(report, options.verbose), skipped)
    return 0


@own_scratch()
def main(argv: Sequence[str]) -> int:
    options, skipped = _with_defaults(_parser().parse_args(argv)), Skipped()
    chosen = selection.select(options.cc, [ARCHES[name] for name in options.arch], skipped)
    if not chosen:
        raise BadInput("there is no compiler to compare", "Name one with --cc, such as gcc.")
    if options.series is not None or tree.is_chosen(options):
        linux = tree.from_options(options, _patch(options))
        assert linux
        return _run_function(options, linux, chosen, skipped)
    return (_run_kernel if options.kernel else _run_matrix)(options, chosen, skipped)
