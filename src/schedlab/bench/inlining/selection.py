# SPDX-License-Identifier: GPL-2.0-only
"""The compilers to compare: finding them, and leaving out those that do not work."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from schedlab import tables, ui
from schedlab.bench import compilers
from schedlab.bench.compilers import Compiler
from schedlab.errors import CommandError
from schedlab.kernel.arch import Arch


@dataclass
class Skipped:
    """What was left out, and why."""

    entries: list[dict[str, str]] = field(default_factory=list)

    @contextmanager
    def on_failure(self, name: str) -> Iterator[None]:
        try:
            yield
        except CommandError as error:
            self._add(name, error.problem, error.hint)
        except OSError as error:
            self._add(name, str(error), "")

    def _add(self, name: str, reason: str, detail: str) -> None:
        ui.warn(tables.printable(f"skipping {name}: {reason}"))
        ui.detail(detail)
        self.entries.append({"name": name, "reason": reason, "detail": detail})


def _installed() -> list[str]:
    """gcc-12 and its like come before the plain names, which are mostly links to them."""
    folders = [Path(folder) for folder in os.get_exec_path() if os.access(folder, os.R_OK)]
    names = {path.name for folder in folders for path in folder.glob("[gc][cl][ca]*")}
    found = [match for name in names if (match := compilers.USUAL_NAME.fullmatch(name))]
    found.sort(key=lambda match: (match[1] != "gcc", not match[2], int(match[2] or 0)))
    return [match[0] for match in found]


def select(names: Sequence[str], arches: Sequence[Arch], skipped: Skipped) -> list[Compiler]:
    """Each of `names`, or else each installed version, for each of `arches`."""
    chosen: dict[object, Compiler] = {}
    targets: Sequence[Arch | None] = arches or [None]
    for arch in targets:
        for name in names or _installed():
            with skipped.on_failure(f"{name} for {arch.name}" if arch else name):
                compiler = compilers.find(name, arch)
                identity = name if names else compiler.macro("__VERSION__")
                chosen.setdefault((identity, compiler.arch), compiler)
    return list(chosen.values())
