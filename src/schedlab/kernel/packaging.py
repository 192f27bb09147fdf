# SPDX-License-Identifier: GPL-2.0-only
"""`package`: a stock and a patched kernel from the user's config, and the kit to measure them."""

import os
import shutil
import tempfile
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from schedlab import files, layout, outputs, programs, ui
from schedlab.errors import BadInput
from schedlab.linux import source
from schedlab.linux.project import STOCK

from . import kbuild, kit, module_list, user_config
from .arch import ARCHES, Arch
from .chosen import Reply, chosen_kit, chosen_toolchain, inputs, stock_and_patched, unchecked
from .kbuild import Build, Settings, Toolchain
from .module_list import ModuleList
from .user_config import UserConfig
from .workspace import Workspace

_NO_PROBE = (
    "bcc's offcputime, offwaketime and cpudist, and samples/bpf/offwaketime, cannot attach then.\n"
    "To keep them, give --series a list without inline."
)
_DEB_TOOLS = {"dpkg-buildpackage": "dpkg-dev", "dh_builddeb": "debhelper", "rsync": "rsync"}


def release_suffix(side: str, kernel: Workspace, options: Namespace) -> str:
    """kit/measure.sh reads the series back from this."""
    if side == "stock" and kernel.label == STOCK:
        suffix = "-schedlab-stock"
    else:
        edited = side != "stock" and (options.patch or options.linux_patch or options.tree)
        # A release has at most 64 characters.
        suffix = f"-schedlab-{kernel.label.removeprefix('tree+')}" + (".edited" if edited else "")
    return suffix + (".timed" if options.time_switch else "")


def _configure(build: Build, config: UserConfig, listed: ModuleList | None) -> Settings:
    ui.step(f"Configuring {build.directory}")
    path = build.directory / ".config"
    files.write(build.directory, {path.name: files.Content(config.render().encode())})
    build.make("olddefconfig")
    if listed:
        module_list.cut_down(build, listed, config.settings)
    return kbuild.settings(path.read_text())


def _plain_directory(release: str, options: Namespace) -> Path:
    """It is replaced whole, so it may hold only what an earlier `package` has put there."""
    target = Path(options.output, release).resolve()
    if any(path and path.resolve().is_relative_to(target) for path in inputs(options)):
        raise BadInput(f"--output: {target} holds an input", "Choose another directory.")
    ours = {"config", "System.map", "lib", "dtbs", Path(ARCHES[options.arch].image).name}
    if target.exists() and (foreign := {path.name for path in target.iterdir()} - ours):
        raise BadInput(f"--output: {target / min(foreign)} would be lost", "Move it away.")
    return target


def _write_plain(build: Build, settings: Settings, target: Path) -> None:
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


def _write_deb(build: Build, release: str, options: Namespace) -> Path:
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
    made, target = build.directory.parent / name, Path(options.output, name)
    outputs.save("--output", target, made.read_bytes(), inputs(options))
    made.unlink()
    return target


def _write_rpm(directory: Path, release: str, arch: Arch, options: Namespace) -> Path:
    """From the plain directory. Linux's own spec would link the kernel again, as another build."""
    ui.step(f"Packaging {release} as an .rpm")
    with tempfile.TemporaryDirectory() as scratch:
        macros = {"_topdir": scratch, "_tmppath": scratch, "_dbpath": f"{scratch}/database"}
        macros |= {"kernel_release": release, "kernel_image": Path(arch.image).name}
        command = ["rpmbuild", "-bb", "--nodeps", f"--target={arch.uname}-linux"]
        command += [f"--define={name} {value}" for name, value in macros.items()]
        environment = os.environ | {"SCHEDLAB_KERNEL": str(directory)}
        programs.output([*command, layout.PROJECT / "kernel/package.spec"], env=environment)
        [made] = Path(scratch).rglob("*.rpm")
        target = Path(options.output, made.name)
        outputs.save("--output", target, made.read_bytes(), inputs(options))
    return target


def _package(build: Build, settings: Settings, options: Namespace) -> dict[str, str]:
    for shortcoming in user_config.shortcomings(settings, build.tree):
        ui.warn(shortcoming)
    if options.configure_only:
        return {"config": str(build.directory / ".config")}

    tools = user_config.tools(settings)
    # It is in sbin, where Linux's build looks too.
    if shutil.which("depmod", path="/sbin:/usr/sbin"):
        tools.pop("depmod", None)
    programs.require(tools)
    build.make("include/config/kernel.release")
    release = (build.directory / "include/config/kernel.release").read_text().strip()
    target = _plain_directory(release, options)
    ui.step(f"Building {build.image} and its modules")
    build.make("all", build.image.name)
    _write_plain(build, settings, target)
    made = {"release": release, "directory": str(options.output / release)}
    if not options.no_deb:
        made["deb"] = str(_write_deb(build, release, options))
    if options.rpm:
        made["rpm"] = str(_write_rpm(target, release, build.arch, options))
    return made


def _write_kit(toolchain: Toolchain, options: Namespace) -> str:
    options.output.mkdir(parents=True, exist_ok=True)
    target = options.output / kit.file_name(toolchain.arch)
    output = outputs.Output("--output", target, inputs(options))
    archive = chosen_kit(options, toolchain.arch)
    output.write(archive.read_bytes())
    output.commit()
    return str(target)


def package(options: Namespace) -> Reply:
    toolchain = chosen_toolchain(options)
    if options.kit_only:
        path = _write_kit(toolchain, options)
        return Reply({"arch": options.arch, "kit": path}, path)
    kernels = stock_and_patched(options)
    if options.no_stock:
        kernels.pop("stock", None)
    if not kernels:
        raise BadInput("--no-stock with --series none leaves nothing to build")

    config = user_config.read(options.config or user_config.running(), toolchain.arch)
    config = user_config.unnamed(user_config.adapt(config, options.debug_info))
    listed = module_list.read(options.lsmod) if options.lsmod else None
    toolchain.require()
    ui.step(f"Starting from {config.path}")
    ui.detail("\n".join(config.changes))
    if any("inline" in kernel.series for kernel in kernels.values()):
        ui.warn("the series inline removes the symbol finish_task_switch")
        ui.detail(_NO_PROBE)

    data: dict[str, object] = {"arch": options.arch, "config": str(config.path)}
    data["unchecked"] = [each for kernel in kernels.values() for each in unchecked(kernel)]
    paths = []
    if not options.configure_only:
        programs.require({} if options.no_deb else _DEB_TOOLS)
        programs.require({"rpmbuild": "rpm"} if options.rpm else {})
        paths.append(_write_kit(toolchain, options))
        data["kit"] = paths[0]
    made = {}
    for side, kernel in kernels.items():
        # It may take hours, so it has a tree of its own and holds up no other command.
        name = f"package-{toolchain.name}"
        with kernel.build_in(name, toolchain, options.jobs, prefix="package-") as plain:
            build = replace(plain, suffix=release_suffix(side, kernel, options))
            made[side] = _package(build, _configure(build, config, listed), options)
        paths += [path for key, path in made[side].items() if key != "release"]
    return Reply(data | {"changes": config.changes, "kernels": made}, "\n".join(paths))
