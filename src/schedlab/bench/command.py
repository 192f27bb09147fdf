# SPDX-License-Identifier: GPL-2.0-only
"""The options of `schedlab bench`, and the way from them to a result."""

import argparse
from collections.abc import Sequence

from schedlab import documents
from schedlab.errors import BadInput
from schedlab.files import own_scratch
from schedlab.host import Host
from schedlab.linux import tree
from schedlab.linux.tree import Linux
from schedlab.options import add_patch, new_parser, whole_number
from schedlab.patches import Patch

from . import arms, catalog, compilers, report, sampling, saving
from .sampling import QUICK_SAMPLE_NS, QUICK_SECONDS, SAMPLE_NS, Measurement

_SECONDS, _MAX_SECONDS = 55, 3600

_DESCRIPTION = """\
Time the new code beside a model of Linux 6.12 and other peers, interleaved in one pinned run. With
--linux or --tree, time that kernel's own code, with our series beside without. It takes about a
minute, and wants an idle machine. With --patch or --against, the peer is the same code without the
patch, or that of the commit."""
_EXAMPLES = """\
  schedlab bench --linux 7.3
  schedlab bench --tree ~/linux --against HEAD~3
  schedlab bench --linux 7.3 --patch posted.mbox --cc clang-19
  schedlab bench --filter cid/switch --against HEAD
  schedlab bench --quick --cc clang
  schedlab bench --filter tlb --pin 0,8 --json"""
_EXIT_CODES = "Exit codes: 0 measured; 1 an arm computed a wrong result; 2 bad usage or input."


def _pins(text: str) -> list[int]:
    cpus = [whole_number(0, 2**31 - 1)(word) for word in text.split(",")]
    if len(cpus) > 2 or len(set(cpus)) < len(cpus):
        raise argparse.ArgumentTypeError("it takes one CPU, or two different ones, such as 0,1")
    return cpus


def _parser() -> argparse.ArgumentParser:
    parser = new_parser("bench", _DESCRIPTION, _EXAMPLES)
    names = (f"  {loop}" for family in catalog.FAMILIES for loop in family.loops())
    in_trees = ["Only with --linux or --tree:", *(f"  {loop}" for loop in catalog.SCHED.loops())]
    parser.epilog = "\n".join([_EXIT_CODES, "", *in_trees, "", "Benchmarks:", *names])
    add = parser.add_argument
    add("--filter", metavar="REGEX", help="run those whose names match this extended expression")
    add_patch(parser)
    tree.add_options(parser)
    add("--cc", default="gcc", metavar="COMPILER", help="build every arm with it (default: gcc)")
    add(
        "--pin",
        type=_pins,
        default=[],
        metavar="CPU[,CPU]",
        help="where to run, and where a second thread runs (default: the last usable "
        "CPU of the fastest kind, and a second one at each distance from it)",
    )
    add(
        "--seconds",
        type=whole_number(1, _MAX_SECONDS),
        metavar="N",
        help=f"start no more rounds after this long (default: {_SECONDS})",
    )
    add(
        "--quick",
        action="store_true",
        help=f"shorter samples, {QUICK_SECONDS} seconds, and without --filter only a few rows",
    )
    saving.add_programs_option(add)
    return parser


def _linux(options: argparse.Namespace) -> Linux:
    """Our arm's. Without a change to time, that is the tree with all our series."""
    is_change = options.patch or options.against is not None
    return tree.select(
        tree=options.tree,
        version=options.linux,
        series="all" if options.series is None and not is_change else options.series,
        patch=Patch.read(options.patch) if options.patch else None,
        against=options.against,
    )


@own_scratch()
def main(argv: Sequence[str]) -> int:
    options = _parser().parse_args(argv)
    # Before the builds, whose load would be taken for another program's.
    machine = Host.read(options.pin)
    default_filter = catalog.HEADLINES if options.quick else "."
    pattern = default_filter if options.filter is None else options.filter
    has_tree = tree.is_chosen(options)
    chosen = catalog.select(
        pattern, machine, catalog.TREE_FAMILIES if has_tree else catalog.FAMILIES
    )
    compiler = compilers.find(options.cc)
    if compiler.is_cross and not compiler.emulator:
        hint = "For arm64 or x86-64, on Debian: sudo apt-get install qemu-user"
        raise BadInput(f"--cc {options.cc}: its programs cannot run on this machine", hint)

    runnable = [each for each in chosen if options.programs or not each.lacks_partner]
    families = list(dict.fromkeys(each.family for each in runnable))
    if has_tree:
        built = arms.build_on_linux(families, compiler, _linux(options), options.patch)
    elif options.series is not None:
        raise BadInput("--series needs --tree or --linux")
    elif options.patch or options.against is not None:
        built = arms.build_change(families, compiler, options.patch, options.against)
    else:
        built = arms.build_with_peers(families, compiler)
    if options.programs:
        named = {family.name: path for family, path in built.programs.items()}
        saving.save_programs(options.programs, named, options.json)
        return 0

    measurements = [
        Measurement(b, built.programs[b.family], built.arms[b.family]) for b in runnable
    ]
    skipped = {b.name: "needs two CPUs, and this run has one" for b in chosen if b.lacks_partner}
    no_counters = None
    if emulator := compiler.emulator:
        sampling.check_under(emulator, measurements)
        reason = f"the arms agree under {emulator}, whose times mean nothing"
        skipped |= {each.benchmark.name: reason for each in measurements}
        measurements = []
    elif measurements:
        seconds = options.seconds or (QUICK_SECONDS if options.quick else _SECONDS)
        sample_ns = QUICK_SAMPLE_NS if options.quick else SAMPLE_NS
        no_counters = sampling.measure(measurements, machine, seconds, sample_ns)

    run = report.Run(machine, built, measurements, skipped, no_counters)
    if options.json:
        documents.print_json(run.as_json())
    else:
        print(run.text())
    return 0
