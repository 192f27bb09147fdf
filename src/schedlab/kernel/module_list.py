# SPDX-License-Identifier: GPL-2.0-only
"""--lsmod: cutting a config down to a target's modules, without losing its root or its network.

lsmod is silent about what the target's kernel builds in, and the config may make a module of that.
So everything unlisted is cut only if the list shows that it is complete for this config. Another
version of Linux has renamed some modules, and the list's paths show where their heirs may be.
"""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from schedlab import files, ui
from schedlab.errors import BadInput

from . import kbuild
from .kbuild import Build, Settings

_TOP_FOLDERS = ("arch", "block", "crypto", "drivers", "fs", "lib", "net", "security", "sound")
_RULE = re.compile(r"^\s*obj-\$\((?:subst \S+,\$\()?(CONFIG_\w+)\)+\s*[+:]?=(.*)", re.MULTILINE)

# No root and no network lies behind the modules in these folders.
_DISPENSABLE = (
    *("sound", "drivers/media", "drivers/gpu", "drivers/iio", "drivers/comedi", "drivers/isdn"),
    *("drivers/nfc", "drivers/accessibility", "drivers/net/can", "net/can"),
    *("drivers/input/joystick", "drivers/input/touchscreen"),
)
# One that the target has loaded from these may be the way to either.
_ESSENTIAL = (
    *("fs/", "drivers/ata/", "drivers/block/", "drivers/md/", "drivers/mmc/", "drivers/net/"),
    *("drivers/nvme/", "drivers/scsi/", "drivers/usb/host/", "drivers/usb/storage/"),
    "drivers/virtio/",
)
# A driver that leaves staging may turn up anywhere.
_UNSETTLED = "drivers/staging/"
_FOREIGN_FILE_SYSTEMS = {"zfs"}
# Of modules.builtin, or with the colon of modules.dep.
_MODULE_LINE = re.compile(r"(\S*\.ko)(?:\.\w+)?(:.*)?")


@dataclass(frozen=True)
class ModuleList:
    path: Path
    loaded: frozenset[str]
    drivers: frozenset[str]  # those that no other uses. Kconfig finds what they need in turn
    built_in: frozenset[str]  # empty unless modules.builtin follows lsmod's output
    folders: Mapping[str, str]  # in the target's Linux, from that file and modules.dep

    def is_harmless(self, name: str) -> bool:
        """It is known to be no disk's, file system's or network's own driver."""
        return not f"{self.folders.get(name, _UNSETTLED)}/".startswith((*_ESSENTIAL, _UNSETTLED))


def _module_name(file: str) -> str:
    return Path(file).stem.replace("-", "_")


def read(path: Path) -> ModuleList:
    lines = files.read_limited(path, 8 << 20).decode("utf-8-sig", errors="replace").splitlines()
    how = "On the target: lsmod | cat - /lib/modules/$(uname -r)/modules.{builtin,dep} > FILE"
    if not lines or lines[0].split()[:2] != ["Module", "Size"]:
        raise BadInput(f"{path}:1: not the output of lsmod", how)
    loaded, drivers, built_in, folders = set(), set(), set(), {}
    for number, line in enumerate(lines[1:], 2):
        match line.split():
            case []:
                pass
            case _ if found := _MODULE_LINE.fullmatch(line.strip()):
                name, (top, *folder) = _module_name(found[1]), PurePosixPath(found[1]).parts
                if not found[2]:
                    built_in.add(name)
                if top == "kernel" and ".." not in folder:
                    folders[name] = "/".join(folder[:-1])
            case [name, size, *users] if size.isdecimal():
                loaded.add(name)
                if not any(word[0].isalnum() for word in users[1:]):
                    drivers.add(name)
            case _:
                problem = "not a line of lsmod, modules.builtin or modules.dep"
                raise BadInput(f"{path}:{number}: {problem}", how)
    return ModuleList(path, frozenset(loaded), frozenset(drivers), frozenset(built_in), folders)


class Modules:
    """The modules that a tree's makefiles can build."""

    def __init__(self, tree: Path) -> None:
        self.options: defaultdict[str, set[str]] = defaultdict(set)
        self.essential: set[str] = set()
        for path in (each for top in _TOP_FOLDERS for each in (tree / top).rglob("[MK]*")):
            if path.name not in ("Makefile", "Kbuild"):
                continue
            text = path.read_text(errors="replace").replace("\\\n", " ")
            for option, objects in _RULE.findall(text):
                for name in map(_module_name, re.findall(r"[\w-]+\.o\b", objects)):
                    self.options[name].add(option)
                    if str(path.relative_to(tree)).startswith(_ESSENTIAL):
                        self.essential.add(name)

    def states(self, name: str, settings: Settings) -> set[str]:
        """Any of y and m."""
        return {settings.get(option, "n") for option in self.options.get(name, ())} - {"n"}


def _some(names: set[str] | frozenset[str]) -> str:
    shown = sorted(names)[:6]
    return ", ".join(shown) + (f" and {len(names) - 6} more" if len(names) > 6 else "")


def doubt(listed: ModuleList, modules: Modules, settings: Settings) -> str | None:
    """Why the target may need more than the list names. `settings` are as the user gave them."""
    if not listed.built_in:
        return f"{listed.path} has no modules.builtin, to show what the target builds in"
    modular = {name for name in listed.built_in if modules.states(name, settings) == {"m"}}
    if vital := {name for name in modular if not listed.is_harmless(name)}:
        return f"the config is not the target's, which builds in {_some(vital)}"
    unknown = listed.drivers - modules.options.keys()
    if vital := {name for name in unknown if not listed.is_harmless(name)}:
        return f"another driver may have to stand in for {_some(vital)}"
    return None


def homes_of_heirs(listed: ModuleList, modules: Modules, tree: Path) -> set[Path]:
    """For each loaded module that this Linux lacks, the nearest folder that has a Kconfig."""
    homes = set()
    for name in listed.drivers - modules.options.keys():
        if not listed.folders[name].startswith(_DISPENSABLE):
            place = tree / listed.folders[name] / name
            homes.add(next(each for each in place.parents if (each / "Kconfig").exists()))
    return homes


def require_essentials(listed: ModuleList, modules: Modules, settings: Settings) -> None:
    needed = listed.drivers & (modules.essential | _FOREIGN_FILE_SYSTEMS)
    if lost := {name for name in needed if not modules.states(name, settings)}:
        raise BadInput(
            f"this kernel would lack {_some(lost)}, which the target may need to mount its root "
            "or reach its network",
            f"Use a config that has it. If it is not needed, take it out of {listed.path}.",
        )


def all_but_dispensable(tree: Path, folder: Path) -> list[str]:
    """The start of the path of every Kconfig file that is to be kept whole."""
    kept = []
    for path in sorted(folder.iterdir()):
        name = str(path.relative_to(tree))
        if any(each.startswith(f"{name}/") for each in _DISPENSABLE):
            kept += all_but_dispensable(tree, path)
        elif name not in _DISPENSABLE and (path.is_dir() or path.name.startswith("Kconfig")):
            kept.append(f"{re.escape(name)}{'/' * path.is_dir()}")
    return kept


def cut_down(build: Build, listed: ModuleList, given: Settings) -> None:
    """Change the build's config."""
    modules, config = Modules(build.tree), build.directory / ".config"
    if reason := doubt(listed, modules, given):
        ui.say(f"Keeping every module that a root or a network could need: {reason}.")
        homes = {build.tree}
    else:
        homes = homes_of_heirs(listed, modules, build.tree)
    kept = [each for home in sorted(homes) for each in all_but_dispensable(build.tree, home)]
    # Linux would run the user's file if it were executable, and splits its path at spaces.
    plain = build.directory / "lsmod.txt"
    plain.write_text("".join(f"{name}\n" for name in sorted(listed.loaded | listed.built_in)))
    build.make(f"LSMOD={plain}", f"LMC_KEEP={':'.join(kept)}", "localmodconfig")
    require_essentials(listed, modules, kbuild.settings(config.read_text()))
