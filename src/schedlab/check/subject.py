# SPDX-License-Identifier: GPL-2.0-only
"""The code of one subsystem that `mutate` works on: our own, or a Linux tree's."""

import functools
from dataclasses import dataclass

from schedlab import files
from schedlab.linux.tree import Linux

from . import builder, mutants
from .builder import Compiler, Program
from .change import text_of
from .coverage.changes import Edit
from .coverage.probes import Probes
from .linux import areas, build
from .sources import Tree


@dataclass(frozen=True)
class Subject:
    subsystem: str
    compiler: Compiler
    linux: Linux | None = None

    @functools.cached_property
    def texts(self) -> dict[str, str]:
        if self.linux is None:
            return Tree().code_of(self.subsystem)
        names = areas.files_of(self.subsystem, self.linux.root, self.linux.overlay)
        return {name: text for name in names if (text := text_of(self.linux.read(name)))}

    def owns(self, file: str, function: str) -> bool:
        return self.linux is None or self.subsystem in areas.owners(file, function)

    @functools.cached_property
    def all_mutants(self) -> list[mutants.Mutant]:
        found = (m for file, text in self.texts.items() for m in mutants.mutants_of(file, text))
        return [each for each in found if self.owns(each.file, each.function)]

    def _as_new(self, file: str, text: str) -> Edit:
        if self.linux is None:
            return Edit(file, None, text)
        return Edit(file, mutants.without_functions(text, lambda f: self.owns(file, f)), text)

    def probes(self) -> Probes:
        """For all of its code, as if that were new."""
        return Probes([self._as_new(file, text) for file, text in self.texts.items()])

    def build(self, overlay: files.Overlay) -> Program:
        if self.linux:
            return build.build(Tree(), self.linux, self.subsystem, self.compiler, overlay)
        with Tree().copied(overlay) as copy:
            return builder.build_subsystem(copy, self.subsystem, self.compiler)

    @property
    def folder(self) -> str:
        """Of its lists, in sim/check/bugs."""
        return f"linux-{self.linux.release}/{self.subsystem}" if self.linux else self.subsystem
