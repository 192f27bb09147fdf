# SPDX-License-Identifier: GPL-2.0-only
"""The options of `schedlab kernel`, in the groups that its commands combine."""

import argparse
from pathlib import Path

from schedlab.building import jobs
from schedlab.linux import source
from schedlab.options import Once, add_against, add_patch, duration, whole_number

from . import arch, flavours, measuring, qemu
from .lab.host import METHODS

_Parser = argparse.ArgumentParser


count = whole_number(1, 1 << 20)


def path(text: str) -> Path:
    """Links are kept, or a pipe such as <(git diff) would lose its name."""
    if text in ("", "-"):
        raise argparse.ArgumentTypeError(f"'{text}' is not a path")
    return Path(text).expanduser().absolute()


def folder(text: str) -> Path:
    return path(text).resolve()


def add_source(parser: _Parser, *, tree: bool = False) -> None:
    add = parser.add_mutually_exclusive_group().add_argument
    if tree:
        add("--tree", action=Once, type=folder, metavar="DIR", help="a Linux tree, as it stands")
    add("--linux", action=Once, metavar="VERSION", help="Debian's Linux, such as 7.3")
    add(
        "--source",
        type=path,
        default=source.DEBIAN_TARBALL,
        metavar="TARBALL",
        help="a stock Linux (default: %(default)s)",
    )


def add_cache(parser: _Parser, *, tree: bool = False) -> None:
    add_source(parser, tree=tree)
    parser.add_argument(
        "--cache",
        type=folder,
        default=source.default_cache(),
        metavar="DIR",
        help="where trees and builds are kept (default: %(default)s)",
    )


def add_tree(parser: _Parser, *, against: bool = True) -> None:
    add_cache(parser, tree=True)
    add_patch(parser)
    if against:
        add_against(parser)
    else:
        parser.set_defaults(against=None)
    parser.add_argument(
        "--linux-patch",
        type=path,
        action="append",
        default=[],
        metavar="FILE",
        help="put this patch of Linux on top of the series, for this command only; may be repeated",
    )


def add_compiler(parser: _Parser) -> None:
    add = parser.add_argument
    add("--arch", choices=arch.ARCHES, default=arch.HOST.name, help="default: %(default)s")
    add("--cc", default="gcc", metavar="COMPILER", help="gcc (default), clang, gcc-13, ...")
    add("-j", "--jobs", type=count, default=jobs(), metavar="N", help="default: every core")


def add_build(parser: _Parser) -> None:
    add_tree(parser)
    add_compiler(parser)
    add = parser.add_argument
    add("--debug", action="store_true", help="add lockdep, KASAN, other checks, debug information")
    add(
        "--with",
        dest="extras",
        action="append",
        default=[],
        choices=flavours.EXTRAS,
        help="add group scheduling, NO_HZ_FULL and core scheduling; or PREEMPT_RT. May be repeated",
    )


def add_guest(parser: _Parser) -> None:
    add_build(parser)
    add = parser.add_argument
    add("--cpus", type=count, default=8, metavar="N", help="virtual CPUs (default: %(default)s)")
    add(
        "--accel",
        choices=qemu.ACCELERATORS,
        default="tcg",
        help="emulate with a thread per CPU or one in all, or use hardware (default: %(default)s)",
    )
    add(
        "--timeout",
        type=duration("seconds"),
        metavar="SECONDS",
        help="for the boot and for each program",
    )
    add(
        "--append",
        type=str.split,
        default=[],
        metavar="WORDS",
        help="for the kernel's command line",
    )


def _add_time_switch(parser: _Parser) -> None:
    text = "add the patch that times finish_task_switch(), to both kernels"
    parser.add_argument("--time-switch", action="store_true", help=text)


def add_package(parser: _Parser) -> None:
    add_tree(parser)
    add_compiler(parser)
    _add_time_switch(parser)
    add = parser.add_argument
    add("--config", type=path, metavar="FILE", help="default: the running kernel's")
    add("--lsmod", type=path, metavar="FILE", help="leave out the modules that this lsmod lacks")
    add("--debug-info", action="store_true", help="keep the config's debug information and BTF")
    add("-o", "--output", type=path, default="packages", metavar="DIR", help="default: packages")
    add("--no-deb", action="store_true", help="make no .deb")
    add("--rpm", action="store_true", help="make an .rpm of each kernel too")
    add("--no-stock", action="store_true", help="make only the patched kernel")
    only = parser.add_mutually_exclusive_group().add_argument
    only("--kit-only", action="store_true", help="make no kernel")
    only("--configure-only", action="store_true", help="stop at the configs, and print their paths")


def _add_hosts(parser: _Parser) -> None:
    add = parser.add_argument_group("other machines").add_argument
    text = "REBOOT this machine into both kernels, over ssh, and compare; may be repeated"
    add("--host", dest="hosts", action="append", default=[], metavar="HOST", help=text)
    add("--dry-run", action="store_true", help="only show the plan")
    add("--yes", action="store_true", help="do not ask")
    add("--undo", action="store_true", help="boot the usual kernel, and remove all that was added")
    add("--boot-by", choices=METHODS, help="default: the first of these that is safe")
    text = "for a host that is silent for --timeout (default: 1200); {} is its name"
    add("--power-cycle", action=Once, metavar="COMMAND", help=text)
    add("--config", type=path, metavar="FILE", help="default: that of the host's running kernel")
    add("--packages", type=folder, metavar="DIR", help="take the kernels of `kernel package`")
    add("--ssh-config", type=path, metavar="FILE", help="for ssh -F")


def add_measure(parser: _Parser) -> None:
    add = parser.add_argument
    parts = f"{', '.join(measuring.PARTS)} (default: all)"
    add("parts", nargs="*", metavar="PART", help=parts)
    output = "a new file, or with --host or --qemu a directory (default: in measurements/)"
    add("-o", "--output", type=path, metavar="PATH", help=output)
    add("--quick", action="store_true", help="short runs, to try it out; implied by emulation")
    add("--samples", type=count, metavar="N", help="of each experiment (default: 7; quick: 3)")
    add("--cpu", metavar="N", help="for switch and slices (default: an isolated one, or the last)")
    add("--platform", choices=("hardware", "virtual", "emulation"), help="if the guess is wrong")
    add("--keep-governor", action="store_true", help="do not set the governor to performance")
    text = "time this program too"
    add("--run", dest="run_program", action=Once, type=path, metavar="PROGRAM", help=text)
    add("--qemu", action="store_true", help="boot the stock and the patched kernel, and compare")
    add("--boots", type=count, metavar="N", help="of each, in turn (default: 4; --qemu: 1)")
    add("--busybox", type=path, metavar="FILE", help="the guest's shell (default: Debian's)")
    _add_time_switch(parser)
    add_guest(parser)
    # The kit flips static keys and sets probes, which multi-threaded emulation may not survive.
    parser.set_defaults(accel="tcg-single", cpus=4)
    _add_hosts(parser)
