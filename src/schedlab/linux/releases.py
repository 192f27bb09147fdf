# SPDX-License-Identifier: GPL-2.0-only
"""Debian's source of a Linux version, fetched once."""

import re
from pathlib import Path

from schedlab import cache, files, programs, ui
from schedlab.errors import BadInput, CommandError

from . import debian, source

BACKPORTS = "trixie-backports"
KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"


def _sources() -> list[str]:
    """The system's Debian archives, and the backports on its mirror."""
    programs.require({"apt-get": "apt"})
    fields = "$(LABEL) $(REPO_URI) $(RELEASE)"
    listed = programs.output(["apt-get", "indextargets", "--format", fields, "Origin: Debian"])
    archives = sorted({tuple(line.split()[-3:]) for line in listed.decode().splitlines()})
    suites = [(uri, suite) for _, uri, suite in archives]
    suites += [(uri, BACKPORTS) for label, uri, _ in archives if label == "Debian"][:1]
    if not suites:
        hint = "Run `sudo apt-get update`, or give a tree of your own with --tree DIR."
        raise BadInput("apt knows of no Debian mirror to fetch Linux from", hint)
    return [f"deb [signed-by={KEYRING}] {uri} {suite} main" for uri, suite in dict.fromkeys(suites)]


def _places(version: str) -> tuple[Path, Path]:
    """The tarball of the installed package, and the folder that the package is fetched into."""
    package = f"linux-source-{version}"
    return Path(f"/usr/src/{package}.tar.xz"), cache.home() / "linux" / package


def is_fetched(version: str) -> bool:
    return any(path.exists() for path in _places(version))


def tarball(version: str) -> Path:
    if not re.fullmatch(r"[0-9]+\.[0-9]+", version):
        hint = "Debian has one point release of each. Give another with --tree DIR."
        raise BadInput(f"--linux: '{version}' is not a version such as 6.12 or 7.3", hint)
    installed, root = _places(version)
    package = root.name
    if installed.is_file():
        return installed

    def download(folder: Path) -> None:
        sources = _sources()
        ui.step(f"Downloading Debian's {package}")
        try:
            debian.unpack([package], "amd64", folder, sources)
        except CommandError as error:
            hint = f"{error.hint}\nGive a tree of your own with --tree DIR."
            raise BadInput(f"cannot download Debian's {package}", hint) from None

    with cache.writing_to(root.parent):
        return files.made_once(root, download) / installed.relative_to("/")


def unpacked(version: str) -> Path:
    """The top of its tree, in the cache that `schedlab kernel` uses too."""
    return source.Cache(source.default_cache(), tarball(version)).base()
