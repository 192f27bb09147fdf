# SPDX-License-Identifier: GPL-2.0-only
"""The change that a verdict on a Linux tree must cover."""

import re
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from schedlab import files
from schedlab.check import change
from schedlab.check.builder import Compiler, Program
from schedlab.check.coverage.changes import Edit
from schedlab.check.explorer import Search
from schedlab.check.sources import Tree
from schedlab.linux.tree import Linux

from . import build

_NOT_CODE = re.compile(r"(Documentation|LICENSES|tools|samples)/|(MAINTAINERS|CREDITS|README)$|\.")


def change_in(tree: Tree, linux: Linux | None, compiler: Compiler) -> change.Change:
    """Without a Linux tree, that of the project's own sources."""
    if linux:
        return LinuxChange(tree, linux, compiler)
    return change.Change(tree, compiler, change.own_edits(tree))


class LinuxChange(change.Change):
    def __init__(self, tree: Tree, linux: Linux, compiler: Compiler) -> None:
        edits = [
            Edit(path, change.text_of(each.before), change.text_of(each.after))
            for path, each in sorted(linux.changes.items())
            if not _NOT_CODE.match(path)
        ]
        super().__init__(tree, compiler, edits)
        self._linux = linux

    def _probed_files(self) -> files.Overlay:
        with tempfile.TemporaryDirectory(prefix="schedlab-") as scratch:
            root = Path(scratch)
            files.write(root, {path: self._linux.read(path) for path in self._probes.hunks})
            self._probes.write(root)
            written = (path for path in root.rglob("*") if path.is_file())
            return {str(path.relative_to(root)): files.read(path) for path in written}

    def _programs(self, subsystems: Sequence[str], *, probed: bool) -> list[Program]:
        overlay = self._probed_files() if probed else {}
        return [
            build.build(self._tree, self._linux, name, self._compiler, overlay)
            for name in subsystems
        ]

    def on_base(self, search: Search) -> Search | None:
        if not self._linux.changes:
            return None
        subsystem = search.scenario.subsystem
        program = build.build(self._tree, self._linux.base(), subsystem, self._compiler)
        return replace(search, scenario=replace(search.scenario, program=program))
