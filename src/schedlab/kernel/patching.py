# SPDX-License-Identifier: GPL-2.0-only
"""One patch in the format of git format-patch."""

import codecs
import email
import email.policy
import hashlib
import os
import re
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from schedlab import files
from schedlab.errors import BadInput, CommandError

from . import git

_DIFF_START = re.compile(rb"^(?=diff --git )", re.MULTILINE)
_DIFF_PATH = re.compile(rb"diff --git a/(\S+) b/\1\n")
_PATH_RULE = "A path lies inside the tree and has no spaces."


@dataclass(frozen=True)
class Patch:
    name: str
    message: bytes  # the mail header and the changelog
    diffs: Mapping[str, bytes]  # by path in Linux

    @property
    def subject(self) -> str:
        header = email.message_from_bytes(self.message, policy=email.policy.default)["Subject"]
        return re.sub(r"^\[[^]]*\]\s*", "", str(header))

    @property
    def diff(self) -> bytes:
        return b"".join(self.diffs.values())

    def adds(self, path: str) -> bool:
        return self.diffs.get(path, b"").partition(b"\n")[2].startswith(b"new file")

    def with_files(self, contents: Mapping[str, bytes]) -> "Patch":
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


def _unix_lines(text: bytes) -> bytes:
    return text.replace(b"\r\n", b"\n") if text.partition(b"\n")[0].endswith(b"\r") else text


def _inside_tree(path: bytes) -> bool:
    return not (path.startswith(b"/") or b".." in path.split(b"/") or re.search(rb"\s", path))


def parse(name: str, text: bytes) -> Patch:
    head, *sections = _DIFF_START.split(_unix_lines(text))
    message, separator, _ = head.partition(b"\n---\n")
    if not (separator and sections and b"\nSubject: " in message):
        raise BadInput(f"{name} is not a patch in the format of git format-patch")
    diffs = {}
    for section in sections:
        match = _DIFF_PATH.match(section)
        if not match or not _inside_tree(match[1]):
            line = section.partition(b"\n")[0].decode(errors="replace")
            raise BadInput(
                f"{name}: cannot use '{line}'", f"{_PATH_RULE} Renames are not supported."
            )
        diffs[match[1].decode()] = section
    return Patch(name, message + b"\n", diffs)


def read_plain(path: Path) -> Patch:
    """Read any unified diff of Linux that applies with -p1. It needs no mail header."""
    text = _unix_lines(path.read_bytes().removeprefix(codecs.BOM_UTF8))
    try:
        with tempfile.TemporaryDirectory() as empty:
            listings = [
                git.run(Path(empty), "apply", "--numstat", "-z", *direction, stdin=text)
                for direction in ((), ("--reverse",))
            ]
    except BadInput:
        raise
    except CommandError as error:
        raise BadInput(f"{path} is not a patch", error.hint) from None
    # A rename lists one name in each direction.
    entries = (entry for listing in listings for entry in listing.split(b"\0") if entry)
    names = sorted({entry.split(b"\t", 2)[-1] for entry in entries})
    for name in names:
        if not _inside_tree(name):
            raise BadInput(f"{path}: cannot use '{os.fsdecode(name)}'", _PATH_RULE)
    # It is only ever applied whole, so the first path may as well hold all of it.
    diffs = {os.fsdecode(name): b"" if index else text for index, name in enumerate(names)}
    return Patch(str(path), b"", diffs)


def _new_file_diff(path: str, data: bytes) -> bytes:
    if not data.endswith(b"\n"):
        raise BadInput(f"the source of {path} does not end with a newline")
    blob = hashlib.sha1(b"blob %d\0" % len(data) + data, usedforsecurity=False).hexdigest()
    lines = data.split(b"\n")[:-1]
    header = (
        f"diff --git a/{path} b/{path}\nnew file mode 100644\nindex {'0' * 12}..{blob[:12]}\n"
        f"--- /dev/null\n+++ b/{path}\n@@ -0,0 +1,{len(lines)} @@\n"
    )
    return header.encode() + b"".join(b"+" + line + b"\n" for line in lines)


def touched(patches: Sequence[Patch]) -> list[str]:
    return sorted({path for patch in patches for path in patch.diffs})


def result(tree: Path, patches: Sequence[Patch], *, reverse: bool = False) -> files.Overlay:
    """What the patches would make of the files they touch. No fuzz; `tree` is only read."""
    paths = touched(patches)
    with tempfile.TemporaryDirectory() as scratch:
        stage = Path(scratch)
        files.write(stage, {path: files.read(tree / path) for path in paths})
        for patch in reversed(patches) if reverse else patches:
            try:
                git.run(stage, "apply", *(["--reverse"] if reverse else []), stdin=patch.diff)
            except BadInput:
                raise
            except CommandError as error:
                raise BadInput(f"{patch.name} does not apply to {tree}", error.hint) from None
        return {path: files.read(stage / path) for path in paths}
