# SPDX-License-Identifier: GPL-2.0-only
"""What the subcommands share: the kernels, builds and guests that options choose, and a reply."""

from argparse import Namespace
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from pathlib import Path

from schedlab import ui
from schedlab.errors import BadInput
from schedlab.linux import patching, releases, source
from schedlab.linux.project import DEFAULT_RELEASE, STOCK, Project
from schedlab.patches import Patch

from . import kit, models, qemu
from .arch import ARCHES, Arch
from .flavours import EXTRAS, ISOLATION, Flavour
from .kbuild import Build, Toolchain
from .workspace import Workspace


@dataclass(frozen=True)
class Reply:
    data: dict[str, object]
    text: str = ""
    exit_code: int = 0


def chosen_tarball(options: Namespace) -> Path:
    default: Path = options.source
    return default if options.linux is None else releases.tarball(options.linux)


def _release(options: Namespace, cache: source.Cache) -> str:
    """Without unpacking, where the options tell."""
    if options.tree:
        release = source.release(options.tree)
    elif cache.tarball == source.DEBIAN_TARBALL:
        release = DEFAULT_RELEASE
    else:
        release = options.linux or source.release(cache.base())
    if [*map(int, release.split("."))] < [*map(int, DEFAULT_RELEASE.split("."))]:
        raise BadInput(f"this is Linux {release}, and the oldest that works is {DEFAULT_RELEASE}")
    return release


def chosen_workspace(options: Namespace, series_on_tree: str = STOCK) -> Workspace:
    """`series_on_tree` is the default of --series with --tree."""
    if options.against is not None and not options.tree:
        raise BadInput("--against needs --tree, with a git checkout")
    patch = Patch.read(options.patch) if options.patch else None
    on_top = tuple(map(Patch.read, options.linux_patch))
    of_linux, ours = (patch, None) if options.tree or options.linux else (None, patch)
    # A bad patch is refused before anything is unpacked.
    patching.touched([*on_top, *filter(None, [of_linux])])
    project = Project(change=ours)
    project.shared_contents()

    cache = source.Cache(options.cache, chosen_tarball(options))
    project = replace(project, release=_release(options, cache))
    series = project.select(
        series_on_tree if options.tree and options.series is None else options.series
    )
    project.patches(series)
    workspace = Workspace(project, cache, series, options.tree, on_top, of_linux, options.against)
    if edits := unchecked(workspace):
        ui.warn("the kernel lacks the edits of these models, which Linux does not compile:")
        ui.detail("\n".join([*(str(each["file"]) for each in edits), models.REMEDY]))
    return workspace


def chosen_sides(options: Namespace) -> dict[str, Workspace]:
    """The kernel and what it is compared with. With nothing to tell them apart, there is one."""
    patched = chosen_workspace(options)
    # A patch that does not fit is refused now, and not after the other side has been built.
    _ = patched.linux
    sides = {"stock": patched.baseline, "patched": patched}
    if patched == sides["stock"]:
        del sides["stock" if options.tree else "patched"]
    return sides


def stock_and_patched(options: Namespace) -> dict[str, Workspace]:
    """Only --time-switch goes into both."""
    timing = (Patch.read(kit.TIME_SWITCH_PATCH),) if options.time_switch else ()
    return {
        side: replace(kernel, linux_patches=(*kernel.linux_patches, *timing))
        for side, kernel in chosen_sides(options).items()
    }


def chosen_kit(options: Namespace, arch: Arch) -> Path:
    """Its selftests are those of the default release, whichever --linux names."""
    tarball = releases.tarball(DEFAULT_RELEASE) if options.linux else options.source
    return kit.build(arch, source.Cache(options.cache, tarball))


def inputs(options: Namespace) -> list[Path | None]:
    """The files that no output may replace."""
    named = (vars(options).get(name) for name in ("patch", "source", "config", "lsmod"))
    return [*named, *options.linux_patch, *map(Path, vars(options).get("program", [])[:1])]


def unchecked(workspace: Workspace) -> list[dict[str, object]]:
    edited = models.edited(workspace.project) if workspace.series else []
    return [{"file": name, "line": None, "reason": models.WHY} for name in edited]


def chosen_toolchain(options: Namespace) -> Toolchain:
    return Toolchain(ARCHES[options.arch], options.cc)


def chosen_flavour(options: Namespace) -> Flavour:
    extras = tuple(name for name in EXTRAS if name in options.extras)
    return Flavour(extras, options.debug, options.debug or vars(options).get("gdb", False))


def chosen_build(workspace: Workspace, options: Namespace) -> AbstractContextManager[Build]:
    return workspace.build(chosen_toolchain(options), chosen_flavour(options), options.jobs)


def on_both_sides(run: Callable[[Workspace, Namespace], Reply]) -> Callable[[Namespace], Reply]:
    """With --against, the command runs on that commit first. The exit code is the tree's."""

    def command(options: Namespace) -> Reply:
        workspace = chosen_workspace(options)
        if not options.against:
            return run(workspace, options)
        base, own = (run(each, options) for each in (workspace.baseline, workspace))
        text = "\n".join(filter(None, (base.text, own.text)))
        return Reply(own.data | {"against": base.data}, text, own.exit_code)

    return command


def chosen_machine(options: Namespace) -> qemu.Machine:
    machine = qemu.Machine(ARCHES[options.arch], options.cpus, options.accel)
    parameters = " ".join(options.append)
    machine = replace(machine, isolated=ISOLATION in options.extras, parameters=parameters)
    machine.require()
    return replace(machine, boot_timeout=options.timeout or machine.boot_timeout)
