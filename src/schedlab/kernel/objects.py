# SPDX-License-Identifier: GPL-2.0-only
"""Which object a C file goes into, in one configuration.

Kbuild compiles any file that it is asked for by name, even one that the configuration leaves out
and that cannot compile in it. So make evaluates the lists in the directories' makefiles first.
"""

from dataclasses import dataclass, field
from pathlib import PurePosixPath

from schedlab import programs

from .kbuild import Build

_PRINT_LIST = """\
include {config}
include {makefile}
schedlab-list := $(obj-y) $(obj-m) $(lib-y)
schedlab-parts = $(foreach kind,y m objs,$($(1:.o=-$(kind))))
$(info $(schedlab-list) $(foreach each,$(schedlab-list),$(call schedlab-parts,$(each))))
schedlab-nothing: ;
"""


@dataclass
class Objects:
    build: Build
    _lists: dict[PurePosixPath, set[PurePosixPath]] = field(default_factory=dict)

    def is_foreign(self, name: str) -> bool:
        """The file belongs to userspace or to another architecture."""
        own = f"{self._arch_directory}/"
        return name.startswith(("arch/", "tools/", "scripts/")) and not name.startswith(own)

    def of(self, name: str) -> list[str]:
        """The C file's own object, or those of its neighbours that include it, or none."""
        path = PurePosixPath(name)
        source = self.build.tree / path
        if self.is_foreign(name) or not source.exists():
            return []
        if self._is_built(path.with_suffix(".o")):
            return [str(path.with_suffix(".o"))]
        mention = f'include "{path.name}"'.encode()
        hosts = (each for each in source.parent.glob("*.c") if mention in each.read_bytes())
        objects = (path.with_name(f"{host.stem}.o") for host in hosts)
        return sorted(str(each) for each in objects if self._is_built(each))

    def reads(self, target: str, header: str) -> bool:
        """Whether the header went into an object that has been compiled."""
        path = self.build.directory / target
        return f"/{header} " in path.with_name(f".{path.name}.cmd").read_text()

    @property
    def _arch_directory(self) -> PurePosixPath:
        return PurePosixPath(*PurePosixPath(self.build.arch.image).parts[:2])

    def _is_built(self, path: PurePosixPath) -> bool:
        """A makefile may list objects and directories at any depth below its own."""
        if len(path.parts) == 1 or path in (self._arch_directory, self._arch_directory / "lib"):
            return True
        above = path.parents[:-1]
        return any(path in self._listed(each) and self._is_built(each) for each in above)

    def _listed(self, directory: PurePosixPath) -> set[PurePosixPath]:
        if directory not in self._lists:
            self._lists[directory] = {directory / word for word in self._evaluate(directory)}
        return self._lists[directory]

    def _evaluate(self, directory: PurePosixPath) -> list[str]:
        tree = self.build.tree
        candidates = (tree / directory / name for name in ("Kbuild", "Makefile"))
        makefile = next((each for each in candidates if each.is_file()), None)
        if not makefile:
            return []
        script = _PRINT_LIST.format(config=self.build.directory / ".config", makefile=makefile)
        variables = [f"srctree={tree}", f"src={tree / directory}", f"obj={directory}"]
        bits = 32 if self.build.arch.name == "arm" else 64
        command = ["make", "-srRf-", *variables, f"BITS={bits}", "schedlab-nothing"]
        listing = programs.output(command, cwd=self.build.directory, stdin=script.encode())
        return listing.decode().split()
