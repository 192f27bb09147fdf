# SPDX-License-Identifier: GPL-2.0-only
"""Builds our arms from two versions of src/, and has the benchmark program time the two.

Both come from this builder, so they differ in their sources alone.
"""

import argparse
import functools
import signal
import subprocess
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from arm_recipe import Recipe

from schedlab import ui
from schedlab.errors import BadInput, CommandError
from schedlab.main import guarded
from schedlab.patches import Patch
from schedlab.sources import Tree

FOLDERS = ("src", "bench")


def _build(folder: Path, tree: Tree, what: str, recipes: dict[str, Recipe]) -> None:
    folder.mkdir()
    for name, recipe in recipes.items():
        ui.progress(f"building {name} from {what}")
        try:
            layouts = recipe.build(tree)
        except BadInput as error:
            hint = f"{error.hint}\nOther benchmarks may build: choose them with --filter."
            raise BadInput(f"{name}, from {what}: {error.problem}", hint.strip()) from None
        for layout, path in enumerate(layouts):
            (folder / f"bench-{name}{f'.{layout}' if layout else ''}.so").symlink_to(path)
    ui.progress("")


def _warn_if_alike(variants: Path) -> None:
    before, after = (
        [path.readlink() for path in sorted((variants / side).iterdir())]
        for side in ("before", "after")
    )
    if before == after:
        ui.warn("for these benchmarks, the two arms have the same sources")


def _run(libexec: Path, arguments: argparse.Namespace) -> int:
    present = Tree(folders=FOLDERS)
    recipes = {name: Recipe.read(libexec / f"bench-{name}.recipe") for name in arguments.module}
    patch = Patch.read(Path(arguments.patch)) if arguments.patch is not None else None
    commit = present.commit(arguments.against)[:12] if arguments.against is not None else None

    with tempfile.TemporaryDirectory(prefix="schedlab-") as scratch:
        variants = Path(scratch)
        with ExitStack() as stack:
            after = stack.enter_context(present.patched(patch))
            before = stack.enter_context(present.with_src_of(commit)) if commit else present
            _build(variants / "after", after, "the patched src/" if patch else "src/", recipes)
            _build(variants / "before", before, f"commit {commit}" if commit else "src/", recipes)
        _warn_if_alike(variants)

        command = [str(libexec / "schedlab-bench"), f"--variants={variants}", *arguments.rest]
        status = subprocess.run(command, check=False).returncode
    if status == -signal.SIGINT:
        raise KeyboardInterrupt
    if status < 0:
        raise CommandError(f"an arm crashed: {signal.strsignal(-status)}", "Try schedlab check.")
    return status


def main(libexec: Path, argv: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(prog="schedlab bench")
    parser.add_argument("--patch")
    parser.add_argument("--against")
    parser.add_argument("--module", action="append", default=[])
    parser.add_argument("rest", nargs="*", help="the benchmark program's own arguments")
    return guarded(parser.prog, lambda: functools.partial(_run, libexec)(parser.parse_args(argv)))
