# SPDX-License-Identifier: GPL-2.0-only
"""A user's kernel config: finding it, reading it, and making it buildable away from its home."""

import gzip
import lzma
import platform
import re
import zlib
from dataclasses import dataclass
from pathlib import Path

from schedlab import files
from schedlab.errors import BadInput

from . import kbuild
from .arch import Arch
from .kbuild import Settings

MAX_BYTES = 8 << 20
_LINE = re.compile(r"\s*(#.*|CONFIG_\w+=\S.*)?\s*")
_DECOMPRESSORS = {b"\x1f\x8b": gzip.decompress, b"\xfd7zXZ": lzma.decompress}
# The first of these that a config sets gives its architecture. schedlab has no 32-bit x86.
_ARCH_MARKS = {"X86_64": "x86_64", "ARM64": "arm64", "ARM": "arm", "X86": "i386"} | {
    name: name.lower() for name in ("RISCV", "PPC", "S390", "LOONGARCH", "MIPS")
}

# These name files of the tree that the config was built in, such as a distribution's certificates.
_FILE_OPTIONS = (
    *("SYSTEM_TRUSTED_KEYS", "SYSTEM_REVOCATION_KEYS", "SYSTEM_BLACKLIST_HASH_LIST"),
    *("MODULE_SIG_KEY", "INITRAMFS_SOURCE", "EXTRA_FIRMWARE", "UNUSED_KSYMS_WHITELIST"),
    *("BOOT_CONFIG_EMBED_FILE", "IPE_BOOT_POLICY", "ACPI_CUSTOM_DSDT_FILE"),
)
_OWN_KEY = "certs/signing_key.pem"  # which the build makes

_TOOLS = {
    "KERNEL_ZSTD": ("zstd", "zstd"),
    "KERNEL_LZ4": ("lz4", "lz4"),
    "KERNEL_LZO": ("lzop", "lzop"),
    "KERNEL_BZIP2": ("bzip2", "bzip2"),
    "MODULE_COMPRESS_ZSTD": ("zstd", "zstd"),
    "MODULE_SIG": ("openssl", "openssl"),
    "MODULES": ("depmod", "kmod"),
    "DEBUG_INFO_BTF": ("pahole", "dwarves"),
}
# What the series or the kit can do only with an option.
_WANTED = {
    "SMP": "mm-cid and tlb have no effect",
    "RSEQ": "mm-cid has no effect",
    "HIGH_RES_TIMERS": "there is no hrtick",
    "PREEMPTION": "tlb cannot shorten a wakeup",
    "SCHED_DEBUG": "the kit cannot switch the hrtick",
    "KPROBE_EVENTS": "the kit cannot count device writes",
}


@dataclass(frozen=True)
class UserConfig:
    path: Path
    settings: Settings
    changes: tuple[str, ...] = ()  # what adapt() did, for the user to read

    def render(self) -> str:
        return "".join(
            f"# {name} is not set\n" if value == "n" else f"{name}={value}\n"
            for name, value in self.settings.items()
        )


def running() -> Path:
    places = [Path(f"/boot/config-{platform.release()}"), Path("/proc/config.gz")]
    for path in places:
        if path.exists():
            return path
    raise BadInput(
        f"the running kernel's config is in neither {places[0]} nor {places[1]}",
        "Give --config FILE. On a Raspberry Pi, `sudo modprobe configs` makes the second.",
    )


def _text(path: Path) -> str:
    data = files.read_limited(path, MAX_BYTES)
    for magic, decompress in _DECOMPRESSORS.items():
        if data.startswith(magic):
            try:
                data = decompress(data)
            except (OSError, EOFError, zlib.error, lzma.LZMAError):
                raise BadInput(f"{path}: the compressed file is damaged or cut short") from None
    encoding = "utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig"
    return data.decode(encoding, errors="replace")


def read(path: Path, arch: Arch) -> UserConfig:
    lines = _text(path).splitlines()
    for number, line in enumerate(lines, 1):
        if not _LINE.fullmatch(line) or ('="' in line and line.count('"') == 1):
            raise BadInput(f"{path}:{number}: not a line of a kernel config")
    settings = kbuild.settings("\n".join(line.strip() for line in lines))
    if not settings:
        raise BadInput(f"{path}: sets no option of a kernel")
    # A defconfig names no architecture.
    marks = (name for mark, name in _ARCH_MARKS.items() if settings.get(f"CONFIG_{mark}") == "y")
    if (found := next(marks, arch.name)) != arch.name:
        raise BadInput(
            f"{path} is a config for {found}, and --arch is {arch.name}",
            "Give the target machine's config with --config, and its architecture with --arch.",
        )
    return UserConfig(path, settings)


def _missing_file(settings: Settings, option: str) -> str | None:
    words = settings.get(f"CONFIG_{option}", "").strip('"').split()
    base = settings.get("CONFIG_EXTRA_FIRMWARE_DIR", "") if option == "EXTRA_FIRMWARE" else ""
    for word in words:
        path = Path(base.strip('"'), word)
        if word != _OWN_KEY and not (path.is_absolute() and path.exists()):
            return word
    return None


def adapt(config: UserConfig, keep_debug_info: bool) -> UserConfig:
    """Change only what would stop the build, or the modules from loading."""
    settings, changes = dict(config.settings), []
    for option in _FILE_OPTIONS:
        if missing := _missing_file(settings, option):
            del settings[f"CONFIG_{option}"]
            changes.append(f"CONFIG_{option} is back at its default: there is no {missing} here")
    # A distribution signs its modules in a later step of its own.
    if settings.get("CONFIG_MODULE_SIG") == "y" and settings.get("CONFIG_MODULE_SIG_ALL") == "n":
        settings["CONFIG_MODULE_SIG_ALL"] = "y"
        changes.append("CONFIG_MODULE_SIG_ALL is on, or a locked-down kernel would load no module")

    debug_info = [name for name in settings if name.startswith("CONFIG_DEBUG_INFO")]
    if not keep_debug_info and any(settings[n] == "y" for n in debug_info if "NONE" not in n):
        settings = {name: value for name, value in settings.items() if name not in debug_info}
        settings["CONFIG_DEBUG_INFO_NONE"] = "y"
        changes.append("debug information is off, and with it BTF and sched_ext")
    return UserConfig(config.path, settings, tuple(changes))


def unnamed(config: UserConfig) -> UserConfig:
    """It adds nothing to the release."""
    release = {"CONFIG_LOCALVERSION": '""', "CONFIG_LOCALVERSION_AUTO": "n"}
    return UserConfig(config.path, {**config.settings, **release}, config.changes)


def tools(settings: Settings) -> dict[str, str]:
    """The further programs that this config's build runs, and their Debian packages."""
    return dict(tool for option, tool in _TOOLS.items() if settings.get(f"CONFIG_{option}") == "y")


def shortcomings(settings: Settings, tree: Path) -> list[str]:
    # Where Linux has no such option, it always has the files.
    options = files.read(tree / "lib/Kconfig.debug")
    if options and b"config SCHED_DEBUG\n" not in options.data:
        settings = {**settings, "CONFIG_SCHED_DEBUG": "y"}
    return [
        f"CONFIG_{option} is off, so {consequence}"
        for option, consequence in _WANTED.items()
        if settings.get(f"CONFIG_{option}") != "y"
    ]
