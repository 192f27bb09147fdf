# SPDX-License-Identifier: GPL-2.0-only
"""The one intake of patches: a diff, a mail or an mbox is applied whole, or refused.

git splits and decodes the mails, and applies the diffs. It passes over whatever it takes for
prose, so this file looks through that for parts of a change.
"""

import functools
import itertools
import os
import re
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from . import files, git
from .errors import BadInput

MAX_BYTES = 16 << 20

_SEPARATOR = b"From schedlab Mon Sep 17 00:00:00 2001\n"
_HUNK = re.compile(rb"@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@")
_GIT_HEADER = re.compile(
    rb"(old|new|deleted file|new file) mode |(rename|copy) (from|to) |(dis)?similarity |index "
)
_BARE_HEADER = re.compile(rb"diff --git .*\n(index .*\n)?")
_BINARY = re.compile(rb"GIT binary patch|Binary files ")
_UNREADABLE = {
    rb"diff --(cc|combined) ": "the diff of a merge",
    rb"\*{15}$|\d+(,\d+)?[acd]\d+(,\d+)?$": "a diff that is not unified",
    rb"Binary files .* differ$|Only in .*: ": "a file whose content the diff leaves out",
    rb"@@ -\d+.* @@": "a hunk without the name of its file",
    rb"[^\w>]+@@ -\d+.* @@": "an indented hunk",
    rb".*\x00": "binary data, such as a compressed patch",
    rb"(?i:content-transfer-encoding:\s*(base64|quoted-printable))": "a mail without a From line",
}
_HOW_TO_MAKE = "Make it with `git diff HEAD` or `git format-patch`, at the top of the tree."


class PatchError(BadInput):
    """A patch cannot be read, or does not fit the sources."""


@dataclass(frozen=True)
class Change:
    """None is a file that does not exist."""

    before: files.Content | None
    after: files.Content | None


@dataclass(frozen=True)
class _Diff:
    """Of one or more files, whose paths all start with a prefix such as a/, or all do not."""

    where: str
    text: bytes
    has_prefix: bool

    def git_apply(self, folder: Path, *options: str) -> subprocess.CompletedProcess[bytes]:
        strip = f"-p{int(self.has_prefix)}"
        return git.attempt(folder, "apply", "--whitespace=nowarn", strip, *options, stdin=self.text)

    def paths(self, folder: Path) -> Iterator[str]:
        # A rename lists one name in each direction.
        for direction in ([], ["--reverse"]):
            listed = self.git_apply(folder, "--numstat", "-z", *direction)
            if listed.returncode:
                raise PatchError(f"{self.where} is not a patch", _cause(listed))
            for entry in listed.stdout.split(b"\0")[:-1]:
                path = os.fsdecode(entry.split(b"\t", 2)[-1])
                if path.startswith("/") or {"..", ".git"} & set(path.split("/")):
                    raise PatchError(f"{self.where}: '{path}' is outside the tree", _HOW_TO_MAKE)
                yield os.path.normpath(path)


def _cause(done: subprocess.CompletedProcess[bytes]) -> str:
    return done.stderr.decode(errors="replace").strip().replace("error: ", "")


def _bodies(name: str, data: bytes) -> Iterator[tuple[str, bytes, bytes]]:
    """Each mail's place, subject and decoded text. A plain diff is one without a subject."""
    with tempfile.TemporaryDirectory(prefix="schedlab-") as scratch:
        folder = Path(scratch)
        # git splits only a file that starts as an mbox does.
        split = git.attempt(folder, "mailsplit", "-d9", "-o.", stdin=_SEPARATOR + data)
        if split.returncode:
            raise PatchError(f"{name} is not a patch", _cause(split))
        parts = [path.read_bytes().partition(b"\n")[2] for path in sorted(folder.iterdir())]
        mails = [part for part in parts if part.strip()]
        for number, mail in enumerate(mails, 1):
            where = f"{name} (mail {number})" if len(mails) > 1 else name
            mail = mail.lstrip(b"\n")
            if not re.match(rb"(?:[!-9;-~]+:.*\n(?:[ \t].+\n)*)+\n", mail):
                yield where, b"", mail
                continue
            info = git.attempt(
                folder, "mailinfo", "-k", "-n", "--quoted-cr=strip", "m", "p", stdin=mail
            )
            if info.returncode:
                raise PatchError(f"{where}: git cannot read this mail", _cause(info))
            subject = re.search(rb"^Subject: (.*)", info.stdout, re.MULTILINE)
            text = (folder / "m").read_bytes() + (folder / "p").read_bytes()
            yield f"{where}, body", subject[1] if subject else b"", text


def _top_folders(header: Sequence[bytes]) -> set[bytes]:
    named = [line[4:] for line in header if line.startswith((b"--- ", b"+++ "))]
    return {name.lstrip(b'"').partition(b"/")[0] for name in named if b"/" in name[1:]} - {b""}


def _has_prefix(header: Sequence[bytes], prefixes: set[bytes]) -> bool:
    """Two prefixes differ, or are known ones. The tree is not asked, so nothing is guessed."""
    if moved := [line for line in header if re.match(rb"(rename|copy) from ", line)]:
        return not header[0].startswith(b"diff --git " + moved[0].split(b" ", 2)[2].rstrip(b"\n"))
    if header[0].startswith(b"diff --git "):
        both = header[0].removeprefix(b"diff --git ").rstrip(b"\n")
        return both[: len(both) // 2] != both[len(both) // 2 + 1 :]
    tops = _top_folders(header)
    return len(tops) > 1 or bool(tops & prefixes)


class _Scanner:
    """Finds each file's diff in a text, and refuses a change that would be left over."""

    def __init__(self, where: str, text: bytes) -> None:
        self.where, self.at = where, 0
        self.lines = [line + b"\n" for line in text.removesuffix(b"\n").split(b"\n")]
        # quilt gives a new file only one name. The files that have two show its prefix.
        pairs = map(_top_folders, itertools.pairwise(self.lines))
        self.prefixes = {b"a", b"b"}.union(*(tops for tops in pairs if len(tops) > 1))

    def _line(self, ahead: int = 0) -> bytes:
        return self.lines[self.at + ahead] if self.at + ahead < len(self.lines) else b""

    def _refuse(self, cause: str) -> PatchError:
        return PatchError(f"{self.where}:{self.at + 1}: {cause}", _HOW_TO_MAKE)

    def _has_names(self, ahead: int) -> bool:
        return self._line(ahead).startswith(b"--- ") and self._line(ahead + 1).startswith(b"+++ ")

    def _at_file(self) -> bool:
        return self._has_names(0) or self._line().startswith(b"diff --git ")

    def _header(self) -> list[bytes]:
        length = int(not self._has_names(0))
        while _GIT_HEADER.match(self._line(length)):
            length += 1
        return self.lines[self.at : self.at + length + 2 * self._has_names(length)]

    def _skip_binary(self) -> None:
        self.at += 1
        while self._line().startswith((b"literal ", b"delta ")):
            while self._line().strip():
                self.at += 1
            self.at += 1

    def _skip_hunk(self, old: int, new: int) -> None:
        self.at += 1
        while old or new or self._line().startswith(b"\\"):
            kind = self._line()[:1]
            old -= kind in (b" ", b"\n", b"-")
            new -= kind in (b" ", b"\n", b"+")
            if kind not in (b" ", b"\n", b"-", b"+", b"\\") or min(old, new) < 0:
                raise self._refuse("this hunk is cut short, or a line of it was wrapped")
            self.at += 1

    def _refuse_overlong_hunk(self) -> None:
        """A diff that was edited by hand may go on past the count in its @@ line."""
        end = self.at
        while self._line()[:1] in (b" ", b"\n", b"+", b"-") and not self._at_file():
            if re.fullmatch(rb"--+ ?\n", self._line()):  # a signature follows
                break
            if self._line()[:1] in b"+-":
                raise self._refuse("this line is past the end that its hunk's @@ line gives")
            self.at += 1
        self.at = end

    def _skip_prose(self) -> None:
        while self._line() and not self._at_file():
            for pattern, what in _UNREADABLE.items():
                if re.match(pattern, self._line()):
                    raise self._refuse(f"cannot apply {what}")
            self.at += 1

    def _skip_changes(self) -> None:
        if self._line() == b"GIT binary patch\n":
            self._skip_binary()
        while hunk := _HUNK.match(self._line()):
            self._skip_hunk(int(hunk[1] or 1), int(hunk[2] or 1))
        self._refuse_overlong_hunk()

    def diffs(self) -> Iterator[_Diff]:
        """Neighbours stay together, but for a rename: git would take its file as it first was."""
        self._skip_prose()
        while self._line():
            start, has_prefix = self.at, _has_prefix(self._header(), self.prefixes)
            while self._at_file():
                header = self._header()
                is_rename = any(line.startswith(b"rename ") for line in header)
                is_alike = _has_prefix(header, self.prefixes) == has_prefix
                if self.at > start and (is_rename or not is_alike):
                    break
                self.at += len(header)
                if header[-1].startswith(b"+++ ") and not _HUNK.match(self._line()):
                    raise self._refuse("expected a hunk, such as @@ -1,4 +1,5 @@")
                if _BARE_HEADER.fullmatch(b"".join(header)) and not _BINARY.match(self._line()):
                    raise self._refuse("this file's diff ends before its first change")
                self._skip_changes()
            place = self.where.removesuffix(", body")
            yield _Diff(place, b"".join(self.lines[start : self.at]), has_prefix)
            self._skip_prose()


def _is_cover_letter(subject: bytes) -> bool:
    return bool(re.match(rb"\[[^]]*\b0+/\d", subject))


def _promises_a_diff(subject: bytes) -> bool:
    """A cover letter and a reply have none."""
    return bool(re.match(rb"\[[^]]*PATCH[^]]*\]", subject)) and not _is_cover_letter(subject)


def _without_interdiff(subject: bytes, text: bytes) -> bytes:
    """It compares two versions of a series. It ends a cover letter, and is indented elsewhere."""
    line = rb".*" if _is_cover_letter(subject) else rb"(?:  .*)?"
    interdiff = rb"(?m)^Interdiff(?: against \S+)?:\n(?:%s\n)*" % line
    return re.sub(interdiff, lambda found: b"\n" * found[0].count(b"\n"), text)


@dataclass(frozen=True)
class Patch:
    name: str
    text: str

    @staticmethod
    def read(path: Path) -> "Patch":
        """Undo what terminals, editors and shells on other systems do to a saved diff."""
        data = files.read_limited(path, MAX_BYTES)
        if data.startswith((b"\xff\xfe", b"\xfe\xff")):
            data = data.decode("utf-16", errors="replace").encode()
        text = data.decode(errors="surrogateescape")
        text = re.sub(r"\x1b\[[0-9;]*m|^\ufeff", "", text, flags=re.MULTILINE)
        return Patch(str(path), re.sub(r"\r+\n", "\n", text).removesuffix("\n") + "\n")

    @functools.cached_property
    def _diffs(self) -> list[_Diff]:
        if not self.text.strip():
            raise PatchError(f"{self.name} is empty", "`git diff HEAD` also shows what is staged.")
        diffs = []
        for where, subject, text in _bodies(self.name, self.text.encode(errors="surrogateescape")):
            found = list(_Scanner(where, _without_interdiff(subject, text)).diffs())
            if not found and _promises_a_diff(subject):
                title = subject.decode(errors="replace")
                raise PatchError(f"{where}: there is no diff in '{title}'", _HOW_TO_MAKE)
            diffs += found
        if not diffs:
            raise PatchError(f"{self.name} is not a patch", _HOW_TO_MAKE)
        return diffs

    @functools.cached_property
    def paths(self) -> list[str]:
        """Every file that it reads, changes, makes or removes."""
        with tempfile.TemporaryDirectory(prefix="schedlab-") as empty:
            return sorted({path for diff in self._diffs for path in diff.paths(Path(empty))})

    def changes(
        self,
        root: Path,
        *,
        moved: Mapping[str, str] | None = None,
        leaving_out: Sequence[str] = (),
    ) -> dict[str, Change]:
        """What it would do to the tree at `root`, which is only read.

        `moved` has today's path of files that had another. `leaving_out` has paths to pass over.
        """
        homes = {path: (moved or {}).get(path, path) for path in self.paths}
        if len(set(homes.values())) < len(homes):
            raise PatchError(
                f"{self.name} names one file by its old and its new path", _HOW_TO_MAKE
            )
        before = {path: files.read(root / home) for path, home in homes.items()}
        options = [f"--exclude={path}" for path in leaving_out]
        with tempfile.TemporaryDirectory(prefix="schedlab-") as scratch:
            stage = Path(scratch)
            files.write(stage, before)
            for diff in self._diffs:
                if (done := diff.git_apply(stage, *options)).returncode:
                    raise self._misfit(diff, done, before, options)
            for path in homes:
                if (stage / path).is_symlink():
                    raise PatchError(f"{self.name} makes the symbolic link {path}")
            after = {path: files.read(stage / path) for path in homes}
        changed = (path for path in homes if before[path] != after[path])
        return {homes[path]: Change(before[path], after[path]) for path in changed}

    def _misfit(
        self,
        diff: _Diff,
        done: subprocess.CompletedProcess[bytes],
        before: files.Overlay,
        options: Sequence[str],
    ) -> PatchError:
        with tempfile.TemporaryDirectory(prefix="schedlab-") as scratch:
            files.write(Path(scratch), before)
            undone = (e.git_apply(Path(scratch), "--reverse", *options) for e in self._diffs[::-1])
            if not any(each.returncode for each in undone):
                return PatchError(
                    f"{self.name} is already applied",
                    "The sources have this change. Leave out --patch, or `git stash` first.",
                )
        return PatchError(f"{diff.where} does not apply", f"{_cause(done)}\n{_HOW_TO_MAKE}")
