# SPDX-License-Identifier: GPL-2.0-only
"""The sources that get checked: the project's own, or a changed copy of them."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from schedlab_support import programs
from schedlab_support.errors import BadInput

PROJECT = Path(__file__).resolve().parents[3]
CHECKED_FOLDERS = ("src", "sim/check/layer", "sim/check/explorer", "sim/check/scenarios")
MAX_PATCH_BYTES = 16 << 20


@dataclass(frozen=True)
class Tree:
    root: Path = PROJECT

    def subsystems(self) -> list[str]:
        folders = (self.root / "sim/check/scenarios").glob("*/uses.txt")
        order = {"cid": 0, "timer": 1, "tlb": 2}
        return sorted((path.parent.name for path in folders), key=lambda n: (order.get(n, 3), n))

    def select_subsystems(self, named: list[str]) -> list[str]:
        known = self.subsystems()
        for name in named:
            if name not in known:
                raise BadInput(
                    f"there is no subsystem '{name}'", f"Choose from {', '.join(known)}."
                )
        return [name for name in known if name in named] or known

    def components(self, scenarios: Path) -> list[Path]:
        """The folders of src/ that a folder of scenarios needs, as src/Modules.cmake finds them."""
        found = [self.root / "src/env"]
        pending = [scenarios]
        while pending:
            uses = pending.pop(0) / "uses.txt"
            for name in uses.read_text().split() if uses.exists() else []:
                folder = self.root / "src" / name
                if not folder.is_dir():
                    raise BadInput(f"{uses}: there is no component src/{name}")
                if folder not in found:
                    found.append(folder)
                    pending.append(folder)
        return found


@contextmanager
def copied(tree: Tree) -> Iterator[Tree]:
    with tempfile.TemporaryDirectory(prefix="schedlab-") as scratch:
        for folder in CHECKED_FOLDERS:
            shutil.copytree(tree.root / folder, Path(scratch) / folder)
        yield Tree(Path(scratch))


@dataclass(frozen=True)
class Patch:
    name: str
    text: str

    @staticmethod
    def read(path: Path) -> "Patch":
        """Undo what editors and shells on other systems do to a saved diff."""
        try:
            with path.open("rb") as file:
                data = file.read(MAX_PATCH_BYTES + 1)
        except OSError as error:
            raise BadInput(f"{path}: {error.strerror}") from None
        if len(data) > MAX_PATCH_BYTES:
            raise BadInput(f"{path}: larger than the limit of {MAX_PATCH_BYTES >> 20} MB")
        encoding = "utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig"
        text = re.sub(r"\x1b\[[0-9;]*m", "", data.decode(encoding, errors="replace"))
        return Patch(str(path), text.replace("\r\n", "\n").removesuffix("\n") + "\n")


def apply_patch(tree: Tree, patch: Patch) -> None:
    programs.require({"git": "git"})
    folders = [tree.root / folder for folder in CHECKED_FOLDERS]
    before = _contents(folders)
    only = [f"--include={folder}/*" for folder in CHECKED_FOLDERS]
    # Outside any repository, and whatever the user's configuration says about white space.
    env = {"PATH": os.environ.get("PATH", ""), "GIT_CEILING_DIRECTORIES": str(tree.root.parent)}
    done = subprocess.run(
        ["git", "apply", "--whitespace=nowarn", *only],
        cwd=tree.root,
        input=patch.text.encode(errors="replace"),
        env=env,
        capture_output=True,
        check=False,
    )
    hint = (
        "A patch is the output of `git diff` in this repository, against the sources as they are."
    )
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().replace("error: ", "")
        raise BadInput(f"{patch.name} does not apply", f"{cause}\n{hint}")
    if _contents(folders) == before:
        raise BadInput(f"{patch.name} changes nothing in src/ or in the checker", hint)


def _contents(folders: list[Path]) -> dict[Path, bytes]:
    return {p: p.read_bytes() for folder in folders for p in folder.rglob("*") if p.is_file()}


@contextmanager
def patched(patch: Patch | None) -> Iterator[Tree]:
    """The project with `patch` applied. The checkout is never touched."""
    if patch is None:
        yield Tree()
        return
    with copied(Tree()) as tree:
        apply_patch(tree, patch)
        yield tree
