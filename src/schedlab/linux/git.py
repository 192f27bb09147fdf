# SPDX-License-Identifier: GPL-2.0-only
"""git, kept from the surroundings that would change what it does to a patch."""

from pathlib import Path

from schedlab import git


def run(directory: Path, *arguments: str | Path, stdin: bytes = b"") -> bytes:
    """Run git on `directory` alone, never on a repository that happens to enclose it."""
    settings = ("apply.whitespace=nowarn", "apply.ignoreWhitespace=no", "core.autocrlf=false")
    options = [word for setting in settings for word in ("-c", setting)]
    return git.run(directory, *options, *arguments, stdin=stdin)


def text(directory: Path, *arguments: str | Path) -> str:
    return run(directory, *arguments).decode(errors="replace").rstrip("\n")


def is_repository(directory: Path) -> bool:
    return (directory / ".git").exists()
