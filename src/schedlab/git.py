# SPDX-License-Identifier: GPL-2.0-only
"""git, kept from the surroundings that would change what it does: a hook's variables, or an
enclosing repository."""

import hashlib
import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

from . import programs
from .errors import BadInput, CommandError


def _environment(folder: Path, inherited: Mapping[str, str]) -> dict[str, str]:
    programs.require({"git": "git"})
    return {**inherited, "GIT_CEILING_DIRECTORIES": str(folder.resolve().parent), "LC_ALL": "C"}


def is_repository(folder: Path) -> bool:
    return (folder / ".git").exists()


def run(folder: Path, *arguments: str | Path, stdin: bytes = b"") -> bytes:
    """On the repository in `folder`, if it has one, and on no other."""
    redirections = (
        *("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"),
        *("GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS"),
    )
    env = _environment(folder, {k: v for k, v in os.environ.items() if k not in redirections})
    return programs.output(["git", *arguments], cwd=folder, stdin=stdin, env=env)


def read(checkout: Path, *arguments: str) -> bytes:
    """Whoever owns the files. Not even the index is written."""
    return run(checkout, "--git-dir=.git", "--work-tree=.", "--no-optional-locks", *arguments)


def commit(checkout: Path, revision: str) -> str:
    """The full name of the commit that `revision` stands for."""
    programs.require({"git": "git"})
    try:
        parse = ("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
        return read(checkout, *parse).decode().strip()
    except CommandError as error:
        raise BadInput(f"there is no commit '{revision}' in {checkout}", error.hint) from None


def blob_id(data: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%s" % (len(data), data), usedforsecurity=False).hexdigest()


def attempt(folder: Path, *arguments: str, stdin: bytes) -> subprocess.CompletedProcess[bytes]:
    """In a scratch folder, and whatever the user's configuration says. It may fail."""
    env = _environment(folder, {"PATH": os.environ.get("PATH", ""), "GIT_CONFIG_NOSYSTEM": "1"})
    command = ["git", *arguments]
    return subprocess.run(command, cwd=folder, input=stdin, env=env, capture_output=True)
