# SPDX-License-Identifier: GPL-2.0-only
"""How CMake built an arm, as bench/FinishArms.cmake wrote it down, and building it again."""

import os
import shlex
from dataclasses import dataclass
from pathlib import Path

from schedlab import building
from schedlab.building import Compiler, Group
from schedlab.errors import BadInput
from schedlab.sources import Tree

FORMAT_VERSION = "1"
PADDING_SOURCE = "bench/loops/padding.c"
MODULE_FLAGS = ("-fPIC", "-fvisibility=hidden")


@dataclass(frozen=True)
class Recipe:
    lists: dict[str, list[str]]
    libexec: Path  # two levels below what the build directory has become

    @staticmethod
    def read(path: Path) -> "Recipe":
        lines = (line.partition(" ") for line in path.read_text().splitlines())
        lists = {name: [item for item in items.split(";") if item] for name, _, items in lines}
        if lists.get("format_version") != [FORMAT_VERSION]:
            raise BadInput(f"{path}: from another version of schedlab", "Build it again.")
        return Recipe(lists, path.parent.resolve())

    def _located(self, name: str, tree: Tree) -> list[Path]:
        """CMake's paths say where things were. Each is now in the tree, or beside the program."""
        build, project, folder = (Path(self.lists[k][0]) for k in ("build", "project", "folder"))

        def locate(path: Path) -> Path:
            if path.is_relative_to(build):
                return self.libexec.parents[1] / path.relative_to(build)
            if not path.is_relative_to(project):
                return path
            relative = path.relative_to(project)
            in_tree = any(relative.is_relative_to(each) for each in tree.folders)
            return (tree if in_tree else Tree()).root / relative

        return [locate(Path(os.path.normpath(folder / item))) for item in self.lists[name]]

    def _group(self, tree: Tree) -> Group:
        """The components are looked up anew, since a change may add a file or use another."""
        names = self.lists["components"]
        stale = [tree.root / Tree().relative(folder) for folder in Tree().components(names)]
        components = tree.components(names)

        includes = self._located("includes", tree)
        first = min((includes.index(each) for each in stale if each in includes), default=0)
        includes[first:] = components + [each for each in includes[first:] if each not in stale]
        listed = self._located("sources", tree)
        sources = [each for each in listed if each.suffix == ".c" and each.parent not in stale]

        flags = [*building.KERNEL_CODE_FLAGS, *MODULE_FLAGS, *self._shared_flags()]
        flags += [f"-D{definition}" for definition in self.lists["definitions"]]
        return Group([*sources, *building.sources_in(components)], includes, flags)

    def _shared_flags(self) -> list[str]:
        """An experiment need not be free of warnings."""
        options = [option for option in self.lists["options"] if option != "-Werror"]
        return [*shlex.split(";".join(self.lists["flags"])), *options]

    def build(self, tree: Tree) -> list[Path]:
        """A module for each layout."""
        compiler = Compiler(self.lists["compiler"][0])
        count, step = map(int, self.lists["layouts"])
        paddings = [
            Group([tree.root / PADDING_SOURCE], [], [f"-DPADDING={layout * step}"])
            for layout in range(count)
        ]
        objects = building.compile_groups(tree, compiler, [*paddings, self._group(tree)])
        flags = [*self._shared_flags(), "-shared", "-Wl,--no-undefined"]
        flags += ["-Xlinker", f"-rpath={self.libexec}"]
        rest = [*objects[count:], *self._located("libraries", tree)]
        return [building.link(tree, compiler, [*flags, p, *rest], ".so") for p in objects[:count]]
