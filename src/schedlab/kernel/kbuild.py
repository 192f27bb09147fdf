# SPDX-License-Identifier: GPL-2.0-only
"""Configuring and building one kernel."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from schedlab import programs, ui
from schedlab.errors import BadInput

from .arch import Arch

Settings = Mapping[str, str]

_TOOLS = {name: name for name in ("make", "gcc", "ccache", "flex", "bison", "bc", "perl")}

# Nothing about the time or the user enters a build, so that ccache and make can reuse it.
_ENVIRONMENT = {
    # ccache's depend mode overlooks .incbin, and would wrap an older kernel in the new zImage.
    "CCACHE_NODEPEND": "1",
    "CCACHE_NAMESPACE": "schedlab-kernel",
    "KBUILD_BUILD_HOST": "schedlab",
    "KBUILD_BUILD_TIMESTAMP": "Thu Jan  1 00:00:00 UTC 1970",
    "KBUILD_BUILD_USER": "schedlab",
    "KBUILD_BUILD_VERSION": "1",
    "LC_ALL": "C",
}


@dataclass(frozen=True)
class Toolchain:
    arch: Arch
    compiler: str = "gcc"

    @property
    def cc(self) -> str:
        """gcc needs the target's prefix; Kbuild tells clang the target itself."""
        prefix = self.arch.cross_compile if self.compiler.startswith("gcc") else ""
        return prefix + self.compiler

    @property
    def name(self) -> str:
        return f"{self.arch.name}-" + re.sub(r"[^\w.+-]", "_", self.compiler)

    def require(self) -> None:
        own = {self.cc: self.arch.package_of(Path(self.compiler).name)}
        programs.require(_TOOLS | {self.arch.gcc: self.arch.package_of("gcc")} | own)


def settings(text: str) -> dict[str, str]:
    """Read a config. A later line overrides an earlier one, and 'is not set' reads as n."""
    found = re.findall(r"^(?:(CONFIG_\w+)=(.*?)|# (CONFIG_\w+) is not set)\s*$", text, re.M)
    return {name or unset: value if name else "n" for name, value, unset in found}


def _joined(fragments: Sequence[Path]) -> str:
    return "".join(path.read_text(encoding="utf-8-sig") + "\n" for path in fragments)


def unmet(wanted: str, config: str) -> list[str]:
    """Kconfig drops a setting whose dependencies are missing, and does not say so."""
    actual = settings(config)
    return [
        f"{name}={value}"
        for name, value in settings(wanted).items()
        if actual.get(name, "n") != value
    ]


@dataclass(frozen=True)
class Build:
    """Directly inside its tree, a build uses relative paths, so ccache hits across trees."""

    tree: Path
    directory: Path
    toolchain: Toolchain
    jobs: int
    # It ends the release. In the config, it would reach every object and make ccache miss.
    suffix: str = ""

    def __post_init__(self) -> None:
        for path in (self.tree, self.directory):
            if re.search(r"[\s:]", str(path)):
                raise BadInput(f"Linux cannot be built in '{path}', which has a space or a colon")

    @property
    def arch(self) -> Arch:
        return self.toolchain.arch

    @property
    def image(self) -> Path:
        return self.directory / self.arch.image

    @property
    def log(self) -> Path:
        return self.directory / "build.log"

    def make(self, *arguments: str) -> str:
        command = [
            "make",
            f"--directory={self.tree}",
            f"--jobs={self.jobs}",
            "--no-print-directory",
            f"O={self.directory}",
            f"ARCH={self.arch.name}",
            f"CROSS_COMPILE={self.arch.cross_compile}",
            f"CC=ccache {self.toolchain.cc}",
            "HOSTCC=ccache gcc",
            *arguments,
        ]
        # It is set even if empty, or a git tree would add a plus sign.
        environment = os.environ | _ENVIRONMENT | {"LOCALVERSION": self.suffix}
        self.directory.mkdir(parents=True, exist_ok=True)
        return programs.run_logged(command, self.log, environment)

    def configure(
        self, start: str, fragments: Sequence[Path], if_present: Sequence[Path] = ()
    ) -> None:
        """Run the make target `start`, then merge the fragments. Those `if_present` may be dropped.

        Every time, since a patch or a compiler can change what Kconfig makes of the same input.
        Kbuild compiles again only what depends on an option that has changed.
        """
        wanted, config = _joined(fragments), self.directory / ".config"
        ui.step(f"Configuring {self.directory}")
        self.make(start)
        config.write_text(config.read_text() + _joined(if_present) + wanted)
        self.make("olddefconfig")
        if lost := unmet(wanted, config.read_text()):
            raise BadInput(
                f"this kernel cannot be configured with {', '.join(lost)}",
                f"See the option's dependencies, and {', '.join(map(str, fragments))}.",
            )

    def compile(self, targets: Sequence[str] = ()) -> None:
        ui.step(f"Building {' '.join(targets) or self.image}")
        output = self.make(*(targets or (self.image.name, "modules", "headers")))
        for line in output.splitlines():
            if "warning:" in line:
                ui.detail(line)
