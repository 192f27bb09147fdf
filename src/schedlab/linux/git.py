# SPDX-License-Identifier: GPL-2.0-only
"""git, kept from the surroundings that would change what it does to a patch."""

import os
from pathlib import Path

from schedlab import programs


def run(directory: Path, *arguments: str | Path, stdin: bytes = b"") -> bytes:
    """Run git on `directory` alone, never on a repository that happens to enclose it."""
    programs.require({"git": "git"})
    redirections = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
    env = {name: value for name, value in os.environ.items() if name not in redirections}
    env |= {"GIT_CEILING_DIRECTORIES": str(directory.resolve().parent), "LC_ALL": "C"}
    settings = ("apply.whitespace=nowarn", "apply.ignoreWhitespace=no", "core.autocrlf=false")
    options = [word for setting in settings for word in ("-c", setting)]
    return programs.output(["git", *options, *arguments], cwd=directory, stdin=stdin, env=env)


def text(directory: Path, *arguments: str | Path) -> str:
    return run(directory, *arguments).decode(errors="replace").rstrip("\n")


def is_repository(directory: Path) -> bool:
    return (directory / ".git").exists()
