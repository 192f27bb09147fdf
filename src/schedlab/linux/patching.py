# SPDX-License-Identifier: GPL-2.0-only
"""The patches of kernel/patches, file by file, and what patches would make of a tree."""

import email
import email.policy
import re
import tempfile
from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from schedlab import files
from schedlab.errors import BadInput, CommandError
from schedlab.git import blob_id
from schedlab.patches import Patch

from . import git

_DIFF_START = re.compile(rb"^(?=diff --git )", re.MULTILINE)
_HUNK_START = re.compile(rb"^(?=@@ )", re.MULTILINE)
_DIFF_PATH = re.compile(rb"diff --git a/([\w.,+/-]+) b/\1\n")


@dataclass(frozen=True)
class SeriesPatch:
    """One commit as git format-patch writes it. A user's patches are `Patch`es instead."""

    name: str
    message: bytes  # the mail header and the changelog
    diffs: Mapping[str, bytes]  # by path in Linux

    @staticmethod
    def read(name: str, path: Path) -> "SeriesPatch":
        text = Patch.read(path).text.encode(errors="surrogateescape")
        head, *sections = _DIFF_START.split(text)
        message, separator, _ = head.partition(b"\n---\n")
        if not (separator and sections and len(re.findall(rb"\nSubject: \[PATCH", text)) == 1):
            raise BadInput(f"{name} is not one patch in the format of git format-patch")
        diffs: dict[str, bytes] = {}
        for section in sections:
            match = _DIFF_PATH.match(section)
            target = match[1].decode() if match else ""
            if {"", ".."} & set(target.split("/")) or target in diffs:
                line = section.partition(b"\n")[0].decode(errors="replace")
                rule = "A patch names each path once, inside the tree, and renames nothing."
                raise BadInput(f"{name}: cannot use '{line}'", rule)
            diffs[target] = section
        return SeriesPatch(name, message + b"\n", diffs)

    @property
    def subject(self) -> str:
        header = email.message_from_bytes(self.message, policy=email.policy.default)["Subject"]
        return re.sub(r"^\[[^]]*\]\s*", "", str(header))

    @property
    def paths(self) -> list[str]:
        return list(self.diffs)

    @property
    def diff(self) -> bytes:
        return b"".join(self.diffs.values())

    def adds(self, path: str) -> bool:
        return self.diffs.get(path, b"").partition(b"\n")[2].startswith(b"new file")

    def with_files(self, contents: Mapping[str, bytes]) -> "SeriesPatch":
        """Where this patch adds one of the given files, make it add these bytes."""
        diffs = dict(self.diffs)
        for path in diffs.keys() & contents.keys():
            if not self.adds(path):
                raise BadInput(
                    f"{self.name} changes the shared file {path}",
                    "One patch adds each shared file, whole. Make the change in src/.",
                )
            diffs[path] = _new_file_diff(path, contents[path])
        return replace(self, diffs=diffs)

    def render(self) -> bytes:
        with tempfile.TemporaryDirectory() as empty:
            statistics = git.run(Path(empty), "apply", "--stat", "--summary", stdin=self.diff)
        return self.message + b"---\n" + statistics + b"\n" + self.diff


def _new_file_diff(path: str, data: bytes) -> bytes:
    if not data.endswith(b"\n"):
        raise BadInput(f"the source of {path} does not end with a newline")
    blob = blob_id(data)
    lines = data.split(b"\n")[:-1]
    header = (
        f"diff --git a/{path} b/{path}\nnew file mode 100644\nindex {'0' * 12}..{blob[:12]}\n"
        f"--- /dev/null\n+++ b/{path}\n@@ -0,0 +1,{len(lines)} @@\n"
    )
    return header.encode() + b"".join(b"+" + line + b"\n" for line in lines)


def touched(patches: Sequence[SeriesPatch | Patch]) -> list[str]:
    return sorted({path for patch in patches for path in patch.paths})


def restricted(patches: Sequence[SeriesPatch], paths: Container[str]) -> list[SeriesPatch]:
    """What the patches do to these files."""
    parts = (
        replace(each, diffs={path: diff for path, diff in each.diffs.items() if path in paths})
        for each in patches
    )
    return [each for each in parts if each.diffs]


@contextmanager
def staged(tree: Path, paths: Sequence[str]) -> Iterator[Path]:
    """A scratch copy of some of a tree's files."""
    with tempfile.TemporaryDirectory() as scratch:
        files.write(Path(scratch), {path: files.read(tree / path) for path in paths})
        yield Path(scratch)


def applies(stage: Path, diff: bytes, *options: str) -> bool:
    try:
        git.run(stage, "apply", *options, stdin=diff)
    except BadInput:
        raise
    except CommandError:
        return False
    return True


def is_in(tree: Path, patch: SeriesPatch) -> bool:
    with staged(tree, patch.paths) as stage:
        return applies(stage, patch.diff, "--reverse")


def _misfit(stage: Path, patch: SeriesPatch) -> str:
    """Why it does not apply, hunk by hunk."""
    reasons = []
    for path, diff in patch.diffs.items():
        if applies(stage, diff, "--check"):
            continue
        if applies(stage, diff, "--check", "--reverse"):
            reasons.append(f"{path} has this change already.")
        elif patch.adds(path) or not (stage / path).exists():
            reasons.append(f"{path} {'exists already' if patch.adds(path) else 'is gone'}.")
        else:
            header, *hunks = _HUNK_START.split(diff)
            for hunk in (each for each in hunks if not applies(stage, header + each, "--check")):
                place = hunk.partition(b"\n")[0].decode(errors="replace")
                is_there = applies(stage, header + hunk, "--check", "--reverse")
                why = "has this change already" if is_there else "has other lines there"
                reasons.append(f"{path} {why}: {place}")
    return "\n".join(reasons)


def result(tree: Path, patches: Sequence[SeriesPatch]) -> files.Overlay:
    """What the patches would make of the files they touch. No fuzz; `tree` is only read."""
    paths = touched(patches)
    with staged(tree, paths) as stage:
        for patch in patches:
            try:
                git.run(stage, "apply", stdin=patch.diff)
            except BadInput:
                raise
            except CommandError as error:
                problem = f"{patch.name} does not apply to {tree}"
                raise BadInput(problem, f"{_misfit(stage, patch)}\n{error.hint}") from None
        return {path: files.read(stage / path) for path in paths}
