# SPDX-License-Identifier: GPL-2.0-only
"""`package`: a stock and a patched kernel from the user's config, and the kit to measure them."""

import os
import shutil
from argparse import Namespace
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from schedlab import files, programs, ui
from schedlab.errors import BadInput

from . import kbuild, kit, source, user_config
from .commands import Reply, chosen_toolchain
from .kbuild import Build, Toolchain
from .measuring import stock_and_patched
from .project import label
from .user_config import UserConfig
from .workspace import Workspace

_DEB_TOOLS = {"dpkg-buildpackage": "dpkg-dev", "dh_builddeb": "debhelper", "rsync": "rsync"}


def release_suffix(side: str, kernel: Workspace, options: Namespace) -> str:
    """kit/measure.sh reads the series back from this."""
    if side == "stock":
        suffix = "-schedlab-stock"
    else:
        edited = options.patch or options.linux_patch or options.tree
        suffix = f"-schedlab-{label(kernel.series)}" + (".edited" if edited else "")
    return suffix + (".timed" if options.time_switch else "")


@contextmanager
def _build_of(kernel: Workspace, toolchain: Toolchain, jobs: int) -> Iterator[Build]:
    """It may take hours, so it has a tree of its own and holds up no other command."""
    with kernel.tree(prefix="package-") as tree:
        parent = kernel.cache.builds_of(tree) if kernel.user_tree else tree
        directory = parent / f"package-{toolchain.name}"
        with closing(files.Lock(directory).take()):
            yield Build(tree, directory, toolchain, jobs)


def _configure(build: Build, config: UserConfig, lsmod: Path | None) -> user_config.Settings:
    ui.step(f"Configuring {build.directory}")
    build.directory.mkdir(parents=True, exist_ok=True)
    build.log.write_text("")
    path = build.directory / ".config"
    path.write_text(config.render())
    build.make("olddefconfig")
    if lsmod:
        # Linux would run it as a program if it were executable, and splits its path at spaces.
        (build.directory / "lsmod.txt").write_text(lsmod.read_text(encoding="utf-8-sig"))
        build.make(f"LSMOD={build.directory}/lsmod.txt", "localmodconfig")
    return kbuild.settings(path.read_text())


def _write_plain(build: Build, settings: user_config.Settings, target: Path) -> None:
    with files.new_directory(target.with_name(f".{target.name}.new")) as partial:
        shutil.copy(build.image, partial)
        shutil.copy(build.directory / "System.map", partial)
        shutil.copy(build.directory / ".config", partial / "config")
        # Staged in the build, since make cannot cope with every path that a user may choose.
        stage = build.directory / "stage"
        shutil.rmtree(stage, ignore_errors=True)
        stage.mkdir()
        if settings.get("CONFIG_MODULES") == "y":
            where = (f"INSTALL_MOD_PATH={stage}", "INSTALL_MOD_STRIP=1")
            build.make(*where, "modules_install")
            for link in stage.glob("lib/modules/*/build"):
                link.unlink()
        if build.arch.name != "x86_64":
            build.make(f"INSTALL_DTBS_PATH={stage}/dtbs", "dtbs_install")
        for each in stage.iterdir():
            shutil.move(each, partial)
    shutil.rmtree(target, ignore_errors=True)
    target.with_name(f".{target.name}.new").rename(target)


def _write_deb(build: Build, release: str, output: Path) -> Path:
    ui.step(f"Packaging {release}")
    profiles = "pkg.linux-upstream.nokernelheaders,pkg.linux-upstream.nokerneldbg"
    version = f"{source.version(build.tree)}-1"
    build.make(
        f"KDEB_PKGVERSION={version}",
        f"KBUILD_DEBARCH={build.arch.debian}",
        "KDEB_CHANGELOG_DIST=unstable",
        # The tools were looked for already, and need not have come from dpkg.
        f"DPKG_FLAGS=--no-check-builddeps --build-profiles={profiles}",
        "bindeb-pkg",
    )
    # Its linux-libc-dev stays behind: installing that would replace the system's headers.
    name = f"linux-image-{release}_{version}_{build.arch.debian}.deb"
    files.write(output, {name: files.read(build.directory.parent / name)})
    (build.directory.parent / name).unlink()
    return output / name


def _package(build: Build, config: UserConfig, options: Namespace) -> dict[str, str]:
    settings = _configure(build, config, options.lsmod)
    for shortcoming in user_config.shortcomings(settings):
        ui.warn(shortcoming)
    if options.configure_only:
        return {"config": str(build.directory / ".config")}

    tools = user_config.tools(settings)
    # It is in sbin, where Linux's build looks too.
    if shutil.which("depmod", path="/sbin:/usr/sbin"):
        tools.pop("depmod", None)
    programs.require(tools)
    ui.step(f"Building {build.image} and its modules")
    build.make("all", build.image.name)
    release = (build.directory / "include/config/kernel.release").read_text().strip()
    _write_plain(build, settings, options.output / release)
    made = {"release": release, "directory": str(options.output / release)}
    if not options.no_deb:
        made["deb"] = str(_write_deb(build, release, options.output))
    return made


def _check_lsmod(path: Path) -> None:
    """An empty or a wrong list would quietly give a kernel without its disk driver."""
    words = files.read_limited(path, 1 << 20).decode("utf-8-sig", errors="replace").split()
    if words[:2] != ["Module", "Size"]:
        raise BadInput(f"{path}:1: not the output of lsmod", "On the target: lsmod > FILE")


def _write_kit(toolchain: Toolchain, options: Namespace) -> Path:
    archive = kit.build(toolchain.arch, source.Cache(options.cache, options.source))
    name = kit.file_name(toolchain.arch)
    files.write(options.output, {name: files.Content(archive.read_bytes())})
    return Path(options.output, name)


def _make_output_directory(path: Path) -> None:
    path.mkdir(parents=True, exist_ok=True)
    if not os.access(path, os.W_OK):
        raise BadInput(f"--output: cannot write in {path}")


def package(options: Namespace) -> Reply:
    toolchain, kernels = chosen_toolchain(options), stock_and_patched(options)
    if options.kit_only:
        _make_output_directory(options.output)
        path = str(_write_kit(toolchain, options))
        return Reply({"arch": options.arch, "kit": path}, path)
    if options.no_stock:
        del kernels["stock"]
    if not kernels:
        raise BadInput("--no-stock with --series none leaves nothing to build")

    config = user_config.read(options.config or user_config.running(), toolchain.arch)
    config = user_config.adapt(config, options.debug_info)
    if options.lsmod:
        _check_lsmod(options.lsmod)
    toolchain.require()
    ui.step(f"Starting from {config.path}")
    ui.detail("\n".join(config.changes))

    data: dict[str, object] = {"arch": options.arch, "config": str(config.path)}
    paths = []
    if not options.configure_only:
        programs.require({} if options.no_deb else _DEB_TOOLS)
        _make_output_directory(options.output)
        paths.append(str(_write_kit(toolchain, options)))
        data["kit"] = paths[0]
    made = {}
    for side, kernel in kernels.items():
        with _build_of(kernel, toolchain, options.jobs) as build:
            own = user_config.named(config, release_suffix(side, kernel, options))
            made[side] = _package(build, own, options)
        paths += [path for key, path in made[side].items() if key != "release"]
    return Reply(data | {"changes": config.changes, "kernels": made}, "\n".join(paths))
