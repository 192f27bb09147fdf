# SPDX-License-Identifier: GPL-2.0-only
"""Builds the simulator's machines: the driver of sim/replay/machine around a choice of code.

The build runs this file for the pair that plain `sim` loads: modules.py DEPFILE CC [FLAG...]
"""

import os
import re
import shutil
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from schedlab import building, layout, main, ui
from schedlab.building import CompileError, Compiler
from schedlab.documents import Json
from schedlab.errors import BadInput
from schedlab.files import own_scratch
from schedlab.patches import Patch
from schedlab.sources import FROZEN_LIST, Tree

from .engine import text_of
from .simulation import BUILT_MODULES

_DRIVER = "sim/replay/machine"
_SOURCES = Tree(folders=("src", "sim/replay", "sim/trace"))
# Not -I src, or every new file below it would count as one that may hide a header.
_FLAGS = ("-O2", "-g", "-fPIC", "-fvisibility=hidden", "-idirafter", "src")


def _build(
    tree: Tree, variant: str, compiler: Compiler, flags: Sequence[str] = ()
) -> tuple[Path, set[str]]:
    """The module, and the files and folders that it came from."""
    listing = f"{_DRIVER}/{variant}.txt"
    group = building.machine(
        tree,
        (tree.root / listing).read_text().split(),
        [*_FLAGS, *flags],
        building.sources_in([tree.root / _DRIVER]),
        [tree.root / "sim/trace"],
    )
    objects = building.compile_groups(tree, compiler, [group])
    folders = [_DRIVER, *map(tree.relative, group.includes)]
    inputs = {listing, *folders, *(f"{folder}/uses.txt" for folder in folders)}
    inputs.update(*(each.inputs for each in objects))
    # A sanitizer's functions are the engine's, and stay undefined until the module is loaded.
    link_flags = flags or ["-Wl,--no-undefined"]
    return building.link(tree, compiler, ["-shared", *link_flags, *objects], ".so"), inputs


def _build_baseline(compiler: Compiler, flags: Sequence[str] = ()) -> tuple[Path, set[str]]:
    with _SOURCES.frozen() as tree:
        return _build(tree, "baseline", compiler, flags)


def _build_new(tree: Tree, compiler: Compiler, what: str) -> Path:
    ui.progress(f"building {what}")
    try:
        module, inputs = _build(tree, "new", compiler)
    except CompileError as error:
        raise CompileError(f"{what} does not build", error.hint) from None
    for name, change in tree.changes.items():
        if tree.holds(name) and change.after and name not in inputs:
            ui.warn(f"the patch changes {name}, which is not part of the new code's machine")
    return module


@own_scratch()
def build_sides(
    cc: str | None, patch_file: Path | None, revision: str | None
) -> tuple[dict[str, Path], Json | None]:
    """The module of each variant, and what sets "before" and "new" apart."""
    compiler = Compiler() if cc is None else Compiler(cc)
    patch = Patch.read(patch_file) if patch_file else None
    commit = None if revision is None else _SOURCES.commit(revision)
    if compiler.is_cross:
        raise BadInput(f"{compiler.command} builds for {compiler.architecture}, not this machine")

    modules = dict(BUILT_MODULES)
    with _SOURCES.patched(patch) as tree:
        modules["new"] = _build_new(tree, compiler, "the patched code" if patch else "the new code")
    if cc is not None:
        ui.progress("building Linux 6.12's code")
        modules["baseline"] = _build_baseline(compiler)[0]
    if commit:
        with _SOURCES.with_src_of(commit) as tree:
            before = _build_new(tree, compiler, f"the code of commit {commit[:12]}")
    elif patch:
        before = _build_new(_SOURCES, compiler, "the unpatched code")
    else:
        return modules, None

    # One file can be loaded only once.
    if before != modules["new"]:
        modules["before"] = before
    patch_name = text_of(patch.name) if patch else None
    return modules, {"patch": patch_name, "against": commit, "changes_code": "before" in modules}


def _write_depfile(path: Path, inputs: Iterable[str]) -> None:
    def escaped(file: Path) -> str:
        return re.sub(r"[ #]", r"\\\g<0>", str(file)).replace("$", "$$")

    files = sorted(layout.PROJECT / name for name in inputs)
    words = " ".join(escaped(file) for file in files if file.exists())
    path.write_bytes(os.fsencode(f"{escaped(BUILT_MODULES['baseline'])}: {words}\n"))


def _build_default_pair(depfile: str, cc: str, *flags: str) -> int:
    compiler = Compiler(cc)
    built = {
        "baseline": _build_baseline(compiler, flags),
        "new": _build(_SOURCES, "new", compiler, flags),
    }
    layout.LIBEXEC.mkdir(parents=True, exist_ok=True)
    for variant, (module, _) in built.items():
        # A new file, since a replay may have the old one mapped.
        BUILT_MODULES[variant].unlink(missing_ok=True)
        shutil.copy(module, BUILT_MODULES[variant])
    _write_depfile(Path(depfile), {FROZEN_LIST}.union(*(inputs for _, inputs in built.values())))
    return 0


if __name__ == "__main__":
    sys.exit(main.guarded("schedlab", lambda: _build_default_pair(*sys.argv[1:])))
