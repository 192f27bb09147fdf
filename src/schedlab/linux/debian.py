# SPDX-License-Identifier: GPL-2.0-only
"""Files from Debian's packages, for any architecture, without installing them."""

import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from schedlab import programs
from schedlab.errors import CommandError


def unpack(packages: Sequence[str], arch: str, root: Path, sources: Sequence[str] = ()) -> None:
    """With apt's keys, its sources or these, and lists of its own, so it needs no root."""
    programs.require({"apt-get": "apt", "dpkg-deb": "dpkg"})
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        (scratch / "lists/partial").mkdir(parents=True)
        (scratch / "status").touch()
        settings = {
            "APT::Architecture": arch,
            "APT::Architectures": arch,
            "Acquire::Languages": "none",
            "Dir::Cache": scratch,
            "Dir::State::Lists": scratch / "lists",
            "Dir::State::Status": scratch / "status",
        }
        if sources:
            (scratch / "sources.list").write_text("\n".join(sources) + "\n")
            settings |= {"Dir::Etc::SourceList": scratch / "sources.list"}
            settings |= {"Dir::Etc::SourceParts": scratch / "lists/partial"}
        # The system's hooks would act on its own lists. A file can clear them, and -o cannot.
        lines = [f"#clear APT::Update::{hook};" for hook in ("Pre-Invoke", "Post-Invoke")]
        lines += ["#clear APT::Update::Post-Invoke-Success;", "#clear APT::Architectures;"]
        lines += [f'{key} "{value}";' for key, value in settings.items()]
        (scratch / "apt.conf").write_text("\n".join(lines) + "\n")
        apt: list[str | Path] = ["apt-get", "--config-file", scratch / "apt.conf"]
        # One source that is broken, or lacks the architecture, need not stop the download.
        with suppress(CommandError):
            programs.output([*apt, "update"])
        programs.output([*apt, "download", *packages], cwd=scratch)
        for package in scratch.glob("*.deb"):
            programs.output(["dpkg-deb", "--extract", package, root])
