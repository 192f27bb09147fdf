# SPDX-License-Identifier: GPL-2.0-only
"""Files from Debian's packages, for any architecture, without installing them."""

import shutil
import tempfile
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path

from schedlab import files, programs, ui
from schedlab.errors import BadInput, CommandError

from . import guest
from .arch import Arch


def unpack(packages: Sequence[str], arch: Arch, root: Path, sources: Sequence[str] = ()) -> None:
    """With apt's keys, its sources or these, and lists of its own, so it needs no root."""
    programs.require({"apt-get": "apt", "dpkg-deb": "dpkg"})
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        (scratch / "lists/partial").mkdir(parents=True)
        (scratch / "status").touch()
        settings = {
            "APT::Architecture": arch.debian,
            "APT::Architectures": arch.debian,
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


def busybox(arch: Arch, cache_root: Path) -> Path:
    """The guest's shell: the host's if that suits it, or else Debian's, which is fetched once."""
    if own := shutil.which("busybox"):
        with suppress(BadInput):
            guest.check_program(Path(own), arch)
            return Path(own)

    root = cache_root / f"busybox-static-{arch.name}"
    with closing(files.Lock(root).take()):
        if not root.exists():
            ui.step(f"Downloading busybox-static for {arch.debian}, as the guest's shell")
            try:
                with files.new_directory(root) as partial:
                    unpack(["busybox-static"], arch, partial)
            except CommandError as error:
                raise BadInput(
                    f"cannot download busybox-static for {arch.debian}",
                    f"{error.hint}\nGive a static busybox for {arch.name} with --busybox FILE.",
                ) from None
    return next(root.glob("**/bin/busybox"))
