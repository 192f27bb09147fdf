# SPDX-License-Identifier: GPL-2.0-only
"""git, kept from the surroundings that would change what it does to a patch."""

from pathlib import Path

from schedlab import files, git

# Debian's .gitignore ends with this rule, which ignores the whole tree.
IGNORE_ALL = b"\n/*\n"


def run(directory: Path, *arguments: str | Path, stdin: bytes = b"") -> bytes:
    """Run git on `directory` alone, never on a repository that happens to enclose it."""
    settings = ("apply.whitespace=nowarn", "apply.ignoreWhitespace=no", "core.autocrlf=false")
    options = [word for setting in settings for word in ("-c", setting)]
    return git.run(directory, *options, *arguments, stdin=stdin)


def text(directory: Path, *arguments: str | Path) -> str:
    return run(directory, *arguments).decode(errors="replace").rstrip("\n")


def untracked_options(tree: Path) -> list[str]:
    """For ls-files: the sources that git does not track, without the products of a build."""
    rules = files.read(tree / ".gitignore")
    hidden = ("*/", "Makefile", "Kbuild", "Kconfig") if rules and IGNORE_ALL in rules.data else ()
    return ["--others", "--exclude-standard", *(f"--exclude=!/{name}" for name in hidden)]
