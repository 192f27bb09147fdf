# SPDX-License-Identifier: GPL-2.0-only
"""--lsmod: cutting a config down to a target's modules, without losing its root or its network.

lsmod is silent about what the target's kernel builds in, and the config may make a module of that.
So everything unlisted is cut only if the list shows that it is complete for this config.
"""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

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
_FOREIGN_FILE_SYSTEMS = {"zfs"}


@dataclass(frozen=True)
class ModuleList:
    path: Path
    loaded: frozenset[str]
    drivers: frozenset[str]  # those that no other uses. Kconfig finds what they need in turn
    built_in: frozenset[str]  # empty unless modules.builtin follows lsmod's output


def _module_name(file: str) -> str:
    return Path(file).stem.replace("-", "_")


def read(path: Path) -> ModuleList:
    lines = files.read_limited(path, 1 << 20).decode("utf-8-sig", errors="replace").splitlines()
    how = "On the target: lsmod | cat - /lib/modules/$(uname -r)/modules.builtin > FILE"
    if not lines or lines[0].split()[:2] != ["Module", "Size"]:
        raise BadInput(f"{path}:1: not the output of lsmod", how)
    loaded, drivers, built_in = set(), set(), set()
    for number, line in enumerate(lines[1:], 2):
        match line.split():
            case []:
                pass
            case [file] if file.endswith(".ko"):
                built_in.add(_module_name(file))
            case [name, size, *users] if size.isdecimal():
                loaded.add(name)
                if not any(word[0].isalnum() for word in users[1:]):
                    drivers.add(name)
            case _:
                raise BadInput(f"{path}:{number}: not a line of lsmod or of modules.builtin", how)
    return ModuleList(path, frozenset(loaded), frozenset(drivers), frozenset(built_in))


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
    if modular := {name for name in listed.built_in if modules.states(name, settings) == {"m"}}:
        return f"the config is not the target's, which builds in {_some(modular)}"
    if unknown := listed.drivers - modules.options.keys():
        return f"another driver may have to stand in for {_some(unknown)}"
    return None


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
    kept = []
    if reason := doubt(listed, modules, given):
        ui.say(f"Keeping every module that a root or a network could need: {reason}.")
        kept = all_but_dispensable(build.tree, build.tree)
    # Linux would run the user's file if it were executable, and splits its path at spaces.
    plain = build.directory / "lsmod.txt"
    plain.write_text("".join(f"{name}\n" for name in sorted(listed.loaded)))
    build.make(f"LSMOD={plain}", f"LMC_KEEP={':'.join(kept)}", "localmodconfig")
    require_essentials(listed, modules, kbuild.settings(config.read_text()))
